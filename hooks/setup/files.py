"""Reads and writes other programs' files, so that links, modes and owners survive."""

import os
import re
import stat
from contextlib import suppress

from hardwon.engine.faults import HardwonError

# Unlike `splitlines`, it ends a line only where git and TOML do.
LINE = re.compile(r"[^\n]*\n|[^\n]+")
_UTF16_MARKS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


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
        raise HardwonError(f"Cannot read {path}: {error.strerror}. Mend that and try again.") from None


def refusal(path: str, fault: str) -> HardwonError:
    return HardwonError(f"{path} {fault}, so it was left untouched. Mend it and try again.")


def encoding_of(data: bytes | None) -> str:
    """Return a codec that keeps a byte order mark as text, so that encoding gives the same bytes."""
    return _UTF16_MARKS.get((data or b"")[:2], "utf-8")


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


def write_file(path: str, data: bytes, *, is_private: bool = False) -> None:
    """Write the file that `path` leads to, whole or not at all where its folder allows."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    was = os.stat(target) if os.path.exists(target) else None
    if was and (was.st_nlink > 1 or not os.access(folder, os.W_OK) or os.path.ismount(target)):
        _overwrite(target, data)
        return
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        # Settings may hold keys, so the draft is never more open than the file.
        mode = 0o600 if was or is_private else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if was:
            _match_access(draft, was)
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def remove_file(path: str, folders: tuple[str, ...]) -> None:
    """Remove the file that `path` leads to, then each of `folders` that is left empty."""
    os.unlink(os.path.realpath(path))
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)


def _overwrite(target: str, data: bytes) -> None:
    # A rename would part the file from its hard links, or is not allowed here.
    with open(target, "r+b") as file:
        file.write(data)
        file.truncate()


def _match_access(draft: str, was: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, was.st_uid, was.st_gid)
    os.chmod(draft, stat.S_IMODE(was.st_mode))
