"""Bounds what a compressed file may unpack to, since a few kilobytes can stand for gigabytes."""

import io
from typing import Any, Protocol

MAX_RATIO = 200
# Room for one line of the greatest length, however small the file.
MIN_UNPACKED_BYTES = 32 << 20
# A line costs at least this much, since empty ones take far longer to read than their size says.
_LINE_COST = 64


class UnpackLimitError(Exception):
    """A file unpacks to far more than any real one of its size."""


class _Stream(Protocol):
    def read1(self, size: int, /) -> bytes: ...


class _Bounded(io.RawIOBase):
    def __init__(self, stream: _Stream, room: int) -> None:
        self._stream = stream
        self._room = room

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # A fuller read would lose what it had unpacked on meeting damage.
        data = self._stream.read1(len(buffer))
        self._room -= max(len(data), _LINE_COST * data.count(b"\n"))
        if self._room < 0:
            raise UnpackLimitError
        buffer[: len(data)] = data
        return len(data)


def bounded(stream: _Stream, packed_size: int) -> io.BufferedReader:
    """Return `stream` as a file whose reading raises `UnpackLimitError` once it has gone too far."""
    return io.BufferedReader(_Bounded(stream, MIN_UNPACKED_BYTES + MAX_RATIO * packed_size), 1 << 16)
