"""Where Gemini CLI keeps its files."""

import os


def config_folder() -> str:
    """Return the folder of the person's settings and transcripts. Its variable stands for the home above that."""
    return os.path.abspath(os.path.join(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini"))
