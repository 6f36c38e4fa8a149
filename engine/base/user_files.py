"""Writes files that belong to the person, whole or not at all. Hardwon's own go through `home.write_private`."""

import os
import stat
from contextlib import suppress


def write_file(path: str, data: bytes, *, is_private: bool = False) -> None:
    """Write the file that `path` leads to, so that its links, mode and owner survive."""
    target = os.path.realpath(path)
    was = os.stat(target) if os.path.exists(target) else None
    if was and (was.st_nlink > 1 or not os.access(os.path.dirname(target), os.W_OK) or os.path.ismount(target)):
        _overwrite(target, data)
    else:
        replace_file(target, data, is_private=is_private, like=was)


def replace_file(path: str, data: bytes, *, is_private: bool = False, like: os.stat_result | None = None) -> None:
    """Put a new file at `path`, with the mode and owner of `like`. A link there is replaced, and never followed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        # Settings may hold keys, so the draft is never more open than the file.
        mode = 0o600 if like or is_private else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if like:
            _match_access(draft, like)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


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
