"""Where Claude Code keeps its files."""

import os


def config_folder() -> str:
    """Return the folder of the person's settings and transcripts, which need not exist."""
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))
