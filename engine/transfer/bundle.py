"""The bundle's file: gzipped JSON Lines, with a header first and a checksum last."""

import gzip
import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import private_opener
from hardwon.engine.sync.unpacking import MAX_RATIO, UnpackLimitError, bounded

FORMAT = "hardwon bundle"
VERSION = 2
ENDING = ".hardwon"

Record = dict[str, Any]

_MAX_LINE = 32 << 20
_GZIP = b"\x1f\x8b"
_BOM = b"\xef\xbb\xbf"
_BROKEN = (EOFError, zlib.error, gzip.BadGzipFile)


def write_bundle(path: str, records: Iterable[Record]) -> None:
    """Write a new file for its owner alone. `records` starts with the project's."""
    try:
        with open(path, "xb", opener=private_opener) as raw:
            try:
                _write(raw, records)
            except BaseException:
                with suppress(OSError):
                    raw.close()  # Windows removes no open file.
                os.unlink(path)
                raise
    except OSError as error:
        raise HardwonError(f"Cannot write {path} ({error.strerror}). Name a new file.") from error


def _write(raw: IO[bytes], records: Iterable[Record]) -> None:
    checksum = hashlib.sha256()
    with gzip.GzipFile("", "wb", 6, raw, mtime=0) as file:

        def put(record: Record) -> None:
            line = json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
            checksum.update(line)
            file.write(line + b"\n")

        put({"format": FORMAT, "version": VERSION})
        for record in records:
            put(record)
        put({"type": "end", "sha256": checksum.hexdigest()})
    raw.flush()
    os.fsync(raw.fileno())


def is_bundle(path: str) -> bool:
    """Whether a file is meant as one, however damaged."""
    with open(path, "rb") as file:
        start = file.read(4096)
    if start.startswith(_GZIP):
        try:
            start = zlib.decompressobj(31).decompress(start, 64)
        except zlib.error:
            start = b""
    return path.endswith(ENDING) or f'"format":"{FORMAT}"'.encode() in start[:64]


def read_bundle(path: str) -> Iterator[Record]:
    """Yield each record in its checked shape. Only a reading that reaches the end has shown the file to be whole."""
    from hardwon.engine.transfer.shapes import problem_in

    checksum, is_whole = hashlib.sha256(), False
    for number, line in _lines(path):
        record = _parse(path, number, line)
        if is_whole:
            raise damaged(path, f"line {number} follows its end")
        if number == 1:
            _check_header(path, record)
        elif record.get("type") == "end":
            if record.get("sha256") != checksum.hexdigest():
                raise damaged(path, "its checksum does not match")
            is_whole = True
        elif problem := problem_in(record):
            raise damaged(path, f"line {number} {problem}")
        else:
            yield record
        checksum.update(line)
    if not is_whole:
        raise damaged(path, "it is cut short")


def damaged(path: str, why: str) -> HardwonError:
    return HardwonError(f"{path} is a damaged bundle: {why}. Nothing was imported. Copy or export it again.")


def _lines(path: str) -> Iterator[tuple[int, bytes]]:
    """A bundle that was unpacked to be looked at is still one, whatever its line breaks have become."""
    try:
        with open(path, "rb") as raw, gzip.open(raw) if raw.peek(2).startswith(_GZIP) else raw as stream:
            file = bounded(stream, os.path.getsize(path))
            lines = (line.removeprefix(_BOM).strip() for line in iter(lambda: file.readline(_MAX_LINE), b""))
            yield from enumerate(filter(None, lines), 1)
    except UnpackLimitError:
        raise HardwonError(
            f"{path} unpacks to over {MAX_RATIO} times its size. If you trust it, unpack it with gzip and import that."
        ) from None
    except _BROKEN as error:
        raise damaged(path, "it is cut short" if isinstance(error, EOFError) else "it cannot be unpacked") from error
    except OSError as error:
        raise HardwonError(f"Cannot read {path} ({error.strerror}). Check the path.") from error


def _parse(path: str, number: int, line: bytes) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise damaged(path, f"line {number} is no record")
    return record


def _check_header(path: str, header: Record) -> None:
    version = header.get("version")
    if header.get("format") != FORMAT or type(version) is not int or version < 1:
        raise damaged(path, "it has no header")
    if version > VERSION:
        raise HardwonError(f"{path} is a bundle of version {version}, and this reads up to {VERSION}. Upgrade Hardwon.")
