"""Where Codex keeps its files."""

import os


def config_folder() -> str:
    """Return the folder of the person's settings and transcripts, which need not exist."""
    return os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))
