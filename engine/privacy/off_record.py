"""Which sessions are off the record. A flag is an empty file named by a hash, so a hook consults it with one `stat`."""

import os

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import (
    Home,
    make_private_folder,
    private_opener,
    remove_file,
    touch_private,
    write_private,
)

# The person took the session off the record: nothing of it is captured, recalled or imported.
OFF = "off"
# It ran under HARDWON_OFF, and is never imported. Resumed without the variable, its hooks work again.
NO_IMPORT = "no-import"
# It is a fork, and its client has yet to show of what.
UNKNOWN_PARENT = "fork"

_CALL_LIST = "unheard"
MAX_FLAGS = 10_000
MAX_CALL_LIST_BYTES = 1 << 19


class SessionFlags:
    def __init__(self, home: Home) -> None:
        self._folder = home.path("off-record")

    def exist(self) -> bool:
        return os.path.isdir(self._folder)

    def has(self, session: str, kind: str) -> bool:
        return bool(session) and os.path.exists(self._file(_hashed(session), kind))

    def strongest(self, session: str) -> str | None:
        """Return `OFF` or `NO_IMPORT` for a session that must not be imported."""
        return next((kind for kind in (OFF, NO_IMPORT) if self.has(session, kind)), None)

    def add(self, session: str, kind: str) -> None:
        if session:
            self.add_hashed([_hashed(session)], kind)

    def add_hashed(self, hashes: list[str], kind: str) -> None:
        files = [self._file(hashed, kind) for hashed in hashes]
        is_growing = not all(map(os.path.exists, files))
        for file in files:
            touch_private(file)
        if is_growing:
            self._drop_oldest()

    def remove(self, session: str, kind: str) -> None:
        remove_file(self._file(_hashed(session), kind))

    def _file(self, hashed: str, kind: str) -> str:
        return os.path.join(self._folder, f"{hashed}.{kind}")

    def _drop_oldest(self) -> None:
        """A job that always sets the variable makes many flags, so those go before any that the person asked for."""
        names = os.listdir(self._folder)
        if len(names) > MAX_FLAGS:
            files = [os.path.join(self._folder, name) for name in names]
            files.sort(key=lambda file: (file.endswith(OFF), _changed_at(file)))
            for file in files[: len(files) - MAX_FLAGS * 9 // 10]:
                remove_file(file)


def remember_off_record_calls(home: Home, event_ids: list[str]) -> None:
    """Remember the latest calls that were off the record, since a fork copies them into a session of another name."""
    if not event_ids:
        return
    make_private_folder(home.data)
    with open(home.path(_CALL_LIST), "ab", opener=private_opener) as file:
        file.write(_as_lines(event_ids))
        size = file.tell()
    if size > MAX_CALL_LIST_BYTES:
        _trim_call_list(home)


def read_off_record_calls(home: Home) -> list[str]:
    try:
        with open(home.path(_CALL_LIST), encoding="ascii", errors="replace") as file:
            return file.read().split()
    except (FileNotFoundError, NotADirectoryError):
        return []


def _trim_call_list(home: Home) -> None:
    lines = [line for line in read_off_record_calls(home) if line.isascii() and line.isalnum()]
    # Version 0.1.0 wrote a session's hash here too, once for each of its hooks, so those are the lines that repeat.
    seen: set[str] = set()
    sessions: dict[str, None] = {}
    for line in lines:
        if line in seen:
            sessions[line] = None
        seen.add(line)
    SessionFlags(home).add_hashed(list(sessions)[-MAX_FLAGS:], NO_IMPORT)
    newest = _as_lines(lines)[-MAX_CALL_LIST_BYTES // 2 :]
    write_private(home.path(_CALL_LIST), newest.partition(b"\n")[2])


def _hashed(session: str) -> str:
    return digest("session", session)


def _as_lines(ids: list[str]) -> bytes:
    return "".join(f"{one}\n" for one in ids).encode()


def _changed_at(file: str) -> float:
    try:
        return os.path.getmtime(file)
    except OSError:
        return 0
