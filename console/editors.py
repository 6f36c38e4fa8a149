"""Reads $VISUAL or $EDITOR."""

import os
import shlex
import shutil
import sys


def chosen_editor() -> str:
    return os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""


def editor_words(editor: str) -> list[str]:
    """Return the program and its arguments. Raises `ValueError` for an open quote."""
    if os.path.isfile(editor):
        return [editor]
    if sys.platform != "win32":
        return shlex.split(editor)
    # A backslash is no escape there, and only a search finds `code` as `code.cmd`.
    words = [word.strip("\"'") for word in shlex.split(editor, posix=False)]
    return [shutil.which(word) or word for word in words[:1]] + words[1:]
