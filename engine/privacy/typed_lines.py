"""Remembers what the prompts reported, so that importing a history file does not bring it in again.

That includes what the gate kept out and what was later forgotten, so it holds only keyed hashes and times.
Recent lines are rows of the file `typed`. Older ones, and those of a pause, are bits of a Bloom filter of a fixed
size, which can take a new line for one that was reported, but never the other way round.
With 100,000 different lines in it, that happens to about one line in 400.
"""

import os
import time
from typing import TYPE_CHECKING

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home, private_opener, write_private
from hardwon.engine.base.locks import job_lock
from hardwon.engine.privacy.pauses import covers, read_pauses

if TYPE_CHECKING:
    from hardwon.engine.shell.typed import TypedCall

Row = tuple[str, int]

# A history has whole seconds, and a hook reads the clock a moment after the shell did.
SLACK_SECONDS = 2
# About 37,000 rows.
MAX_BYTES = 1 << 20
_ROW_BYTES = 28
_KEPT_SECONDS = 90 * 86_400
_FILTER_BITS = 21
_LOCK_SECONDS = 5


def line_hash(home: Home, shell: str, command: str) -> str:
    """A shell may tidy the blanks of a line before it saves it."""
    return digest(shell, *command.split(), key=home.key)


class BloomFilter:
    """The hashes of the lines that have no row, and the first and last second of those that once had one."""

    def __init__(self, home: Home) -> None:
        self._path = home.path("typed-filter")
        try:
            with open(self._path, "rb") as file:
                data = file.read()
        except FileNotFoundError:
            data = b""
        data = data.ljust(16 + (1 << _FILTER_BITS) // 8, b"\0")
        self.first, self.last = int.from_bytes(data[:8]), int.from_bytes(data[8:16])
        self._bits = bytearray(data[16:])

    def __contains__(self, hashed: str) -> bool:
        return all(self._bits[bit // 8] >> bit % 8 & 1 for bit in _bits_of(hashed))

    def add(self, hashed: str) -> None:
        for bit in _bits_of(hashed):
            self._bits[bit // 8] |= 1 << bit % 8

    def save(self) -> None:
        write_private(self._path, self.first.to_bytes(8) + self.last.to_bytes(8) + self._bits)


def _bits_of(hashed: str) -> list[int]:
    number = int(hashed, 16)
    return [(number >> (part * _FILTER_BITS)) % (1 << _FILTER_BITS) for part in range(3)]


def remember_typed_line(home: Home, call: "TypedCall") -> None:
    hashed = line_hash(home, call.origin.client, call.command)
    started = max(0, call.origin.at - (call.duration_ms or 0)) // 1000
    with job_lock(home, "typed", wait_seconds=_LOCK_SECONDS) as is_ours:
        if is_ours and was_paused(home, started, started + SLACK_SECONDS):
            # The pause has the time, but a history without times could not be matched with that.
            if hashed not in (bloom := BloomFilter(home)):
                bloom.add(hashed)
                bloom.save()
            return
        with open(home.path("typed"), "ab", opener=private_opener) as file:
            file.write(f"{hashed} {started}\n".encode())
            is_full = file.tell() > MAX_BYTES
        if is_ours and is_full:
            _trim(home)


def was_paused(home: Home, first: int, last: int) -> bool:
    """Whether any pause, of any project, covers some of these seconds. A history names no folder."""
    try:
        return any(covers(pause, first * 1000, last * 1000) for pause in read_pauses(home))
    except ConfigError:
        return False


def trim_typed_lines(home: Home) -> None:
    """Move the old rows into the filter."""
    if os.path.exists(home.path("typed")):
        with job_lock(home, "typed", wait_seconds=_LOCK_SECONDS) as is_ours:
            if is_ours:
                _trim(home)


def _trim(home: Home) -> None:
    rows, oldest = read_rows(home), time.time() - _KEPT_SECONDS
    # To half of the bound, so that a trim is rare.
    kept = [row for row in rows if row[1] >= oldest][-MAX_BYTES // 2 // _ROW_BYTES :]
    if len(kept) == len(rows) and os.path.getsize(home.path("typed")) <= MAX_BYTES:
        return
    bloom = BloomFilter(home)
    for hashed, started in set(rows).difference(kept):
        bloom.add(hashed)
        bloom.first, bloom.last = min(bloom.first or started, started), max(bloom.last, started)
    # First, so that a kill leaves a line in both places and never in neither.
    bloom.save()
    write_private(home.path("typed"), "".join(f"{hashed} {started}\n" for hashed, started in kept).encode())


def read_rows(home: Home) -> list[Row]:
    try:
        with open(home.path("typed"), encoding="ascii", errors="replace") as file:
            return [(row[0], int(row[1])) for row in map(str.split, file) if _is_row(row)]
    except FileNotFoundError:
        return []


def _is_row(fields: list[str]) -> bool:
    return (
        len(fields) == 2 and not fields[0].strip("0123456789abcdef") and fields[1].isdecimal() and len(fields[1]) < 13
    )
