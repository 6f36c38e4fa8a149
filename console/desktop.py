"""Hands things to the person's other programs: the clipboard and the editor."""

import os
import shutil
import subprocess

from hardwon.console.actions import UnavailableError
from hardwon.console.editors import chosen_editor, editor_words

# Each program, and the variable that shows its display to be there.
_CLIPBOARDS = (
    ("pbcopy", ""),
    ("wl-copy", "WAYLAND_DISPLAY"),
    ("xclip -selection clipboard", "DISPLAY"),
    ("xsel --input --clipboard", "DISPLAY"),
    ("clip.exe", ""),
)
_TAKE_PLUS_LINE = {"vi", "vim", "nvim", "gvim", "nano", "emacs", "emacsclient", "micro", "kak", "joe", "mg"}
_TAKE_PATH_AND_LINE = {"hx", "helix", "subl", "zed"}
_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor"}


def copy_natively(text: str) -> None:
    """Put text on the system's clipboard if there is one, for terminals that ignore OSC 52."""
    if os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY"):
        return
    for command, display in _CLIPBOARDS:
        words = command.split()
        if shutil.which(words[0]) and (not display or os.environ.get(display)):
            data = text.encode("utf-16" if command == "clip.exe" else "utf-8", "replace")
            try:
                quiet = subprocess.DEVNULL
                subprocess.run(words, input=data, stdout=quiet, stderr=quiet, timeout=2, check=True)
                return
            except (OSError, subprocess.SubprocessError):
                continue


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


def run_editor(command: list[str]) -> str:
    """Wait for the editor, and return what went wrong, if anything did."""
    try:
        status = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"Cannot start {command[0]} ({error.strerror})."
    return f"{command[0]} ended with status {status}." if status else ""
