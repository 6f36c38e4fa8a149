"""Reads and removes other programs' files, and says what writing one would take."""

import os
import re
import stat
from contextlib import suppress

from hardwon.engine.base.errors import HardwonError

# Unlike `splitlines`, it ends a line only where git and TOML do.
LINE = re.compile(r"[^\n]*\n|[^\n]+")
_UTF16_BOMS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def read_file(path: str) -> bytes | None:
    """Return a file's content, or None if there is no such file."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise HardwonError(f"{path} is not a file. Move it aside and try again.")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise HardwonError(f"Cannot read {path}: {error.strerror}. Fix that and try again.") from None


def refusal(path: str, problem: str) -> HardwonError:
    return HardwonError(f"{path} {problem}, so it was left untouched. Fix it and try again.")


def encoding_of(data: bytes | None) -> str:
    """Return a codec that keeps a byte order mark as text, so that encoding gives the same bytes."""
    return _UTF16_BOMS.get((data or b"")[:2], "utf-8")


def missing_folders(path: str) -> list[str]:
    """Return the folders that writing `path` would create, innermost first."""
    missing = []
    folder = os.path.dirname(os.path.realpath(path))
    while not os.path.lexists(folder):
        missing.append(folder)
        folder = os.path.dirname(folder)
    return missing


def is_writable(path: str) -> bool:
    nearest = os.path.realpath(path)
    while not os.path.exists(nearest):
        nearest = os.path.dirname(nearest)
    # The mode counts too: root may write anything, but the person asked that nothing should.
    return os.access(nearest, os.W_OK) and bool(os.stat(nearest).st_mode & 0o222)


def remove_file(path: str, folders: tuple[str, ...]) -> None:
    """Remove the file that `path` leads to, then each of `folders` that is left empty."""
    os.unlink(os.path.realpath(path))
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)
