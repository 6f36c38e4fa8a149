"""Lets the person write a note in their own editor."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from hardwon.console.editors import chosen_editor, editor_words
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import decode
from hardwon.engine.notes.form import from_form, to_form

Result = TypeVar("Result")


def has_editor() -> bool:
    return bool(chosen_editor())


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


def edit_draft(draft: Draft, save: Callable[[Draft], Result]) -> Result:
    """Edit `draft` until `save` takes it. Where it is refused for good, what was typed is printed."""
    text = form = to_form(draft)
    while True:
        text = edit_text(text)
        if not text.strip() or (text == form and not draft.headline):
            raise HardwonError("The note is empty, so nothing was saved.")
        try:
            return save(from_form(text, draft))
        except HardwonError as error:
            if not (sys.stdin.isatty() and click.confirm(f"{error}\nEdit it again?", default=True, err=True)):
                click.echo(f"What you wrote:\n{text}", err=True)
                raise
