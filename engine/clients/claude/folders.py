"""Where Claude Code keeps its files. The client deletes a transcript after 30 days by default."""

import os

from hardwon.engine.base.folders import files_ending


def config_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def transcript_files() -> list[str]:
    return files_ending(os.path.join(config_folder(), "projects"), ".jsonl")
