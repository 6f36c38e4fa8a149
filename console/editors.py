"""Finds the person's editor from $VISUAL or $EDITOR, and runs it."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hardwon.console.actions import UnavailableError
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import decode

_TAKE_PLUS_LINE = {"vi", "vim", "nvim", "gvim", "nano", "emacs", "emacsclient", "micro", "kak", "joe", "mg"}
_TAKE_PATH_AND_LINE = {"hx", "helix", "subl", "zed"}
_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor"}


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


def editor_command(root: str, path: str, line: int) -> list[str]:
    """Return the command that opens a file of the worktree at `root`."""
    # Absolute, so that no file name can pass for an option.
    file = os.path.abspath(os.path.join(root, path))
    if not os.path.isfile(file):
        raise UnavailableError(f"{path} is no longer in {root}.")
    try:
        words = editor_words(chosen_editor())
    except ValueError as error:
        raise UnavailableError(f"Cannot read $VISUAL or $EDITOR ({error}).") from error
    if not words:
        raise UnavailableError("Set $VISUAL or $EDITOR to open files.")
    if not shutil.which(words[0]):
        raise UnavailableError(f"The editor {words[0]} is not installed. Change $VISUAL or $EDITOR.")
    name = os.path.splitext(os.path.basename(words[0]))[0]
    if name in _TAKE_PLUS_LINE:
        return [*words, f"+{line}", file]
    if name in _TAKE_GOTO:
        return [*words, "--goto", f"{file}:{line}"]
    return [*words, f"{file}:{line}" if name in _TAKE_PATH_AND_LINE else file]


def run_editor(command: list[str]) -> None:
    try:
        status = subprocess.call(command)
    except OSError as error:
        raise UnavailableError(f"Cannot start {command[0]} ({error.strerror}).") from error
    if status:
        raise UnavailableError(f"{command[0]} ended with status {status}.")


def edit_text(text: str) -> str:
    """Return `text` as the person saved it."""
    editor = chosen_editor() or ("notepad" if os.name == "nt" else "vi")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "note.md")
        file.write_text(text, encoding="utf-8")
        try:
            status = subprocess.call([*editor_words(editor), str(file)])
        except (OSError, ValueError) as error:
            raise HardwonError(f"Cannot run the editor {editor!r} ({error}). Set VISUAL or EDITOR.") from error
        if status:
            raise HardwonError(f"The editor exited with status {status}, so nothing was saved.")
        data = file.read_bytes() if file.exists() else b""
    return decode(data, "replace")
