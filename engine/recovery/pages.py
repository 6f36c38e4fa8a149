"""Reads SQLite's file format without SQLite, which gives up at the first damaged page.

Nothing in the file is trusted: a page or a cell that makes no sense is passed over.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO

# Hardwon never changes SQLite's default, so a lost header hides nothing.
PAGE = 4096
TABLE_LEAF, TABLE_INNER, INDEX_LEAF, INDEX_INNER = 13, 5, 10, 2

_FILE_HEADER, _WAL_HEADER, _FRAME_HEADER = 100, 32, 24
_WIDTHS = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)

Value = int | float | str | bytes | None


class Unreadable:
    """Stands for a value that is cut short, or is not the text that it claims to be."""


Record = list[Value | Unreadable]


class Pages:
    """The pages of a database as of the last commit in its WAL."""

    def __init__(self, file: BinaryIO, wal: BinaryIO | None) -> None:
        self._file, self._wal = file, wal
        self._frames, committed = _committed_frames(wal) if wal else ({}, 0)
        held = max([-(-file.seek(0, 2) // PAGE), *self._frames])
        # Pages past a commit's size are from before a purge.
        self.count = min(committed or held, held)

    def read(self, number: int) -> bytes:
        """A page that is missing, or that the disk cannot give, is empty."""
        if not 1 <= number <= self.count:
            return b""
        try:
            if self._wal and number in self._frames:
                self._wal.seek(self._frames[number])
                return self._wal.read(PAGE)
            self._file.seek((number - 1) * PAGE)
            return self._file.read(PAGE)
        except OSError:
            return b""

    def kind(self, number: int) -> int:
        """Return which part of a tree a page is, or 0."""
        return _cells(self.read(number), number)[0]

    def tree(self, root: int) -> tuple[list[int], bool]:
        """Return the pages that can be reached from `root`, and whether that is all of its tree."""
        found, seen, waiting, is_whole = [], set(), [root], True
        while waiting:
            number = waiting.pop()
            page = b"" if number in seen else self.read(number)
            seen.add(number)
            kind, start, cells = _cells(page, number)
            if not kind:
                is_whole = False
                continue
            found.append(number)
            if kind in (TABLE_INNER, INDEX_INNER):
                waiting += [int.from_bytes(page[at : at + 4]) for at in (start + 8, *cells)]
        return found, is_whole

    def records(self, number: int) -> Iterator[tuple[int | None, Record | None]]:
        """Yield each cell's rowid, where it has one, and its record, or None for one that cannot be read."""
        page = self.read(number)
        kind, _, cells = _cells(page, number)
        for at in cells if kind != TABLE_INNER else ():
            try:
                yield self._record(page, at + 4 if kind == INDEX_INNER else at, is_table=kind == TABLE_LEAF)
            except (IndexError, struct.error):
                yield None, None

    def _record(self, page: bytes, at: int, *, is_table: bool) -> tuple[int | None, Record | None]:
        size, at = _varint(page, at)
        rowid, at = _varint(page, at) if is_table else (None, at)
        most = PAGE - 35 if is_table else (PAGE - 12) * 64 // 255 - 23
        if size <= most:
            return rowid, _decoded(page[at : at + size], size)
        least = (PAGE - 12) * 32 // 255 - 23
        local = least + (size - least) % (PAGE - 4)
        local = local if local <= most else least
        payload, seen = bytearray(page[at : at + local]), set()
        following = int.from_bytes(page[at + local : at + local + 4])
        while len(payload) < size and following not in seen and len(more := self.read(following)) == PAGE:
            seen.add(following)
            following = int.from_bytes(more[:4])
            # A page that does not continue or end the chain as it should has been written over.
            is_last = len(payload) + PAGE - 4 >= size
            if (following != 0 if is_last else not 0 < following <= self.count) or not any(more):
                break
            payload += more[4:]
        return rowid, _decoded(bytes(payload[:size]), size)


def _cells(page: bytes, number: int) -> tuple[int, int, tuple[int, ...]]:
    """Return a page's kind, and where its header and each of its cells start."""
    start = _FILE_HEADER if number == 1 else 0
    if len(page) < start + 12 or page[start] not in (TABLE_LEAF, TABLE_INNER, INDEX_LEAF, INDEX_INNER):
        return 0, start, ()
    first = start + (8 if page[start] in (TABLE_LEAF, INDEX_LEAF) else 12)
    count, content = struct.unpack_from(">HH", page, start + 3)
    if not first + 2 * count <= min(content, len(page)) or content > PAGE:
        return 0, start, ()
    return page[start], start, struct.unpack_from(f">{count}H", page, first)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at + 1, at + 9):
        value = value << 7 | data[end - 1] & 127
        if data[end - 1] < 128:
            return value, end
    value = value << 8 | data[at + 8]
    return value - (1 << 64 if value >> 63 else 0), at + 9


def _decoded(payload: bytes, size: int) -> Record | None:
    end, at = _varint(payload, 0)
    record: Record = []
    start = end
    while at < end:
        code, at = (payload[at], at + 1) if payload[at] < 128 else _varint(payload, at)
        width = (code - 12) // 2 if code >= 12 else _WIDTHS[code]
        data, start = payload[start : start + width], start + width
        record.append(_value(code, data) if len(data) == width else Unreadable())
    return record if record and start == size else None


def _value(code: int, data: bytes) -> Value | Unreadable:
    if code >= 12:
        try:
            return data.decode() if code & 1 else data
        except UnicodeDecodeError:
            return Unreadable()
    if code == 7:
        return float(struct.unpack(">d", data)[0])
    return code - 8 if code >= 8 else int.from_bytes(data, signed=True) if code else None


def _committed_frames(wal: BinaryIO) -> tuple[dict[int, int], int]:
    """Return where each page's latest committed copy is, and how many pages the database then had."""
    wal.seek(0)
    header = wal.read(_WAL_HEADER + _FRAME_HEADER)
    # Frames from before the WAL was last reused follow the current ones, and have another salt.
    salt = header[_WAL_HEADER + 8 : _WAL_HEADER + 16]
    if any(header[16:24]) and header[:3] == b"\x37\x7f\x06":
        salt = header[16:24]
    frames: dict[int, int] = {}
    pending: dict[int, int] = {}
    pages = 0
    for at in range(_WAL_HEADER, wal.seek(0, 2) - _FRAME_HEADER - PAGE + 1, _FRAME_HEADER + PAGE):
        wal.seek(at)
        number, size, its_salt = struct.unpack(">II8s", wal.read(16))
        if its_salt == salt and number:
            pending[number] = at + _FRAME_HEADER
            if size:
                frames.update(pending)
                pending, pages = {}, size
    return frames, pages
