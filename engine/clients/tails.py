"""Reads a bounded part of a file that a client may still be writing. A hook has no time for the rest."""

import os
from collections.abc import Callable
from typing import Any

from hardwon.engine.base.calls import MAX_OUTPUT
from hardwon.engine.clients.fields import parse_object

# The second is for a record that holds a long output.
_TAIL_SIZES = (1 << 18, 1 << 23)
_MAX_FIRST_LINE = 1 << 20
_BOM = b"\xef\xbb\xbf"


def read_part(path: str, size: int, *, from_end: bool = False) -> bytes:
    """Return nothing for a file that cannot be read, and for a pipe, which could block."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - size) if from_end else 0)
            return file.read(size)
    except (OSError, ValueError):
        return b""


def read_object(path: str) -> dict[str, Any]:
    """Return what a small JSON file of a client's holds, or nothing."""
    return parse_object(read_part(path, _TAIL_SIZES[-1]).removeprefix(_BOM))


def first_record(path: str) -> dict[str, Any]:
    """Return what the first line of a transcript holds, or nothing."""
    return parse_object(read_part(path, _MAX_FIRST_LINE).partition(b"\n")[0])


def last_record(path: str, hint: str, is_wanted: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
    """Return the latest wanted record among the last lines that hold `hint`, or an empty one."""
    needle = hint.encode("utf-8", "replace")
    for size in _TAIL_SIZES:
        tail = read_part(path, size, from_end=True)
        end = len(tail)
        while needle and (found := tail.rfind(needle, 0, end)) >= 0:
            end, stop = tail.rfind(b"\n", 0, found) + 1, tail.find(b"\n", found)
            record = parse_object(tail[end : stop if stop > 0 else None].removeprefix(_BOM))
            if is_wanted(record):
                return record
        if len(tail) < size:
            break
    return {}


def read_ends(path: str) -> str | None:
    """Return the start and the end of a file of output, or None if it is gone."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            head = file.read(MAX_OUTPUT)
            file.seek(max(len(head), os.path.getsize(path) - MAX_OUTPUT))
            return (head + file.read(MAX_OUTPUT)).decode("utf-8", "replace")
    except (OSError, ValueError):
        return None


def has_unread_middle(path: str) -> bool:
    """Whether `read_ends` leaves out the middle of this file."""
    try:
        return os.path.getsize(path) > 2 * MAX_OUTPUT
    except (OSError, ValueError):
        return False
