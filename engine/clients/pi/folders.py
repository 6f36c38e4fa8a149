"""Where Pi keeps its files."""

import os


def config_folder() -> str:
    """Return the folder of the person's settings, extensions and transcripts, which need not exist."""
    return os.path.abspath(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"))
