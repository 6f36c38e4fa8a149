"""Streams a JSON Lines file that may be huge, still growing, or saved again by an editor."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

from hardwon.engine.clients.fields import table
from hardwon.engine.quick import loads

# Longer lines hold images, and are passed over.
MAX_LINE = 16 << 20
_MARK = b"\xef\xbb\xbf"


def whole_lines(file: BinaryIO, skipped: Counter[str]) -> Iterator[tuple[bytes, int, int]]:
    """Yield each line that could be an object, with the offsets of its start and end.

    A last line that was cut off is left for the next time, when its writer may have finished it.
    """
    if _is_utf16(file):
        yield from _utf16_lines(file, skipped)
        return
    end = file.tell()
    while raw := file.readline(MAX_LINE):
        start, end = end, end + len(raw)
        if len(raw) == MAX_LINE and not raw.endswith(b"\n"):
            while raw and not raw.endswith(b"\n"):
                raw = file.readline(MAX_LINE)
                end += len(raw)
            skipped["line too long"] += 1
            yield b"", start, end
            continue
        if not raw.endswith(b"\n") and raw.strip() and not parse_object(raw.removeprefix(_MARK)):
            skipped["unfinished line"] += 1
            return
        yield _object_text(raw, skipped), start, end


def parse_object(line: bytes) -> dict[str, Any]:
    try:
        return table(loads(line.decode("utf-8", "replace")))
    except (ValueError, RecursionError):
        return {}


def _object_text(raw: bytes, skipped: Counter[str]) -> bytes:
    line = raw.removeprefix(_MARK).strip()
    if line and not (line.startswith(b"{") and line.endswith(b"}")):
        skipped["broken line"] += 1
        return b""
    return line


def _is_utf16(file: BinaryIO) -> bool:
    position = file.tell()
    file.seek(0)
    mark = file.read(2)
    file.seek(position)
    return mark in (b"\xff\xfe", b"\xfe\xff")


def _utf16_lines(file: BinaryIO, skipped: Counter[str]) -> Iterator[tuple[bytes, int, int]]:
    """PowerShell's `>` saves this way. Such a copy does not grow, so it is read from its start."""
    file.seek(0)
    text = io.TextIOWrapper(file, "utf-16", "replace")
    while line := text.readline(MAX_LINE):
        yield _object_text(line.encode(), skipped), 0, file.tell()
    text.detach()
