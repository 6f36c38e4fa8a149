"""Where Claude Code keeps its files."""

import os
from pathlib import Path


def config_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def transcript_files() -> list[str]:
    return sorted(str(file) for file in Path(config_folder(), "projects").glob("*/**/*.jsonl"))
