"""Remembers what a file lacked before setup, which its text cannot tell an undo."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home, write_private


@dataclass(frozen=True, slots=True)
class Receipt:
    """Holds none of the file's content, which may include keys."""

    created: bool = False
    # The folders that were created for the file, innermost first.
    folders: list[str] = field(default_factory=list)
    # For each part of the file that was there but empty, the white space that it held.
    empty: dict[str, str] = field(default_factory=dict)


def load_receipt(path: str) -> Receipt:
    """Return the receipt for a file. Without one, an undo still removes every entry of ours."""
    try:
        with open(_location(path), "rb") as file:
            fields = json.load(file)
        return Receipt(created=fields["created"], folders=fields["folders"], empty=fields["empty"])
    except (OSError, ValueError, TypeError, KeyError):
        return Receipt()


def save_receipt(path: str, receipt: Receipt) -> None:
    fields = {"created": receipt.created, "folders": receipt.folders, "empty": receipt.empty}
    write_private(_location(path), json.dumps(fields).encode())


def drop_receipt(path: str) -> None:
    with suppress(OSError):
        os.unlink(_location(path))


def _location(path: str) -> str:
    return Home.locate().path("setup", f"{digest(os.path.realpath(path))}.json")
