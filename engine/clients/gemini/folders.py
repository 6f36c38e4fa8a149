"""Where Gemini CLI keeps its files."""

import os
from pathlib import Path


def config_folder() -> str:
    """Return the folder of the person's settings and transcripts. Its variable stands for the home above that."""
    return os.path.abspath(os.path.join(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini"))


def transcript_files() -> list[str]:
    found = Path(config_folder(), "tmp").glob("*/chats/**/*.json*")
    return sorted(str(file) for file in found if file.suffix in (".json", ".jsonl"))
