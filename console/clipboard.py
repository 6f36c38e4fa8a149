"""Copies to the system's clipboard, for terminals that ignore OSC 52."""

import os
import shutil
import subprocess

# Each program, and the variable that shows its display to be there.
_CLIPBOARDS = (
    ("pbcopy", ""),
    ("wl-copy", "WAYLAND_DISPLAY"),
    ("xclip -selection clipboard", "DISPLAY"),
    ("xsel --input --clipboard", "DISPLAY"),
    ("clip.exe", ""),
)


def copy_to_system_clipboard(text: str) -> None:
    """Do nothing where there is none, or where it is another machine's."""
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
