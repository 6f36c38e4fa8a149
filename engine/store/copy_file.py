"""The file of the second copy, which holds what no source could give again.

It has one record for each key of each copied table: that key's rows as JSON, and a checksum, which SQLite lacks.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

import apsw

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home

Key = int | str
# A table's name, a key, and its rows.
Record = tuple[str, Key, str]

# Each copied table, with the column that its changes are logged by. A migration gives each its triggers.
COPIED_TABLES = {
    "projects": "seq",
    "worktrees": "seq",
    "bundle_salts": "project",
    "former_salts": "salt",
    "notes": "seq",
    "note_versions": "note",
    "note_scopes": "note",
    "links": "source",
    "work": "seq",
    "rejections": "memory",
    "proposals": "seq",
    "curated": "mark",
    "tombstones": "id",
    "local_tombstones": "id",
    "stores": "seq",
    "shared_notes": "note",
    "shared_edits": "candidate",
}
_SCHEMA = """
CREATE TABLE records (name TEXT, key, rows TEXT, checksum TEXT, PRIMARY KEY (name, key)) WITHOUT ROWID;
CREATE TABLE position (lineage INTEGER, format INTEGER, seq INTEGER, token INTEGER, checksum TEXT);
"""
_DAMAGE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.ConstraintError, apsw.IOError, UnicodeDecodeError)
_BUSY_MS = 200


class CopyDamagedError(Exception):
    """The copy is missing or unsound. It never leaves the engine, since a sound store makes another."""


class CopyPosition:
    """Which store a copy is of, and the last change in that store's log that it has."""

    def __init__(self, lineage: int, store_format: int, seq: int, token: int) -> None:
        self.lineage = lineage
        self.format = store_format
        self.seq = seq
        self.token = token


def copy_path(home: Home) -> str:
    return home.copy_file


class CopyFile:
    """Every method raises `CopyDamagedError` for damage, so that none is taken for the store's."""

    def __init__(self, path: str) -> None:
        if not os.path.exists(path):
            raise CopyDamagedError("it is missing")
        self._db = apsw.Connection(path, flags=apsw.SQLITE_OPEN_READWRITE)
        self._db.set_busy_timeout(_BUSY_MS)

    def __enter__(self) -> CopyFile:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close(True)

    def begin_read(self) -> None:
        """Keep writers out from the next read until it is closed."""
        self._run("BEGIN")

    def position(self) -> CopyPosition:
        found = self._run("SELECT * FROM position")
        if len(found) != 1 or _checksum(*found[0][:-1]) != found[0][-1]:
            raise CopyDamagedError("its position cannot be read")
        return CopyPosition(*found[0][:-1])

    def has_user_data(self) -> bool:
        """Whether it has more than what hooks and the curator write by themselves."""
        return bool(self._run("SELECT 1 FROM records WHERE name NOT IN ('projects', 'worktrees', 'curated') LIMIT 1"))

    def records(self, *, backwards: bool = False) -> Iterator[Record]:
        """Yield each record in order, up to the first that is damaged."""
        order = "DESC" if backwards else ""
        try:
            for *record, checksum in self._db.execute(f"SELECT * FROM records ORDER BY name {order}, key {order}"):
                if _checksum(*record) != checksum:
                    raise CopyDamagedError("a record does not match its checksum")
                yield tuple(record)
        except _DAMAGE as error:
            raise CopyDamagedError(str(error)) from error

    def verify(self) -> None:
        if self._run("PRAGMA integrity_check(1)") != [("ok",)]:
            raise CopyDamagedError("a page is unsound")
        for _ in self.records():
            pass

    def write(self, position: CopyPosition, outdated: Iterable[tuple[str, Key]], records: Iterable[Record]) -> None:
        """Drop the `outdated` keys and add `records`, all or nothing."""
        self._run("PRAGMA secure_delete=ON; BEGIN IMMEDIATE")
        for name, key in outdated:
            self._run("DELETE FROM records WHERE name = ? AND key = ?", name, key)
        for record in records:
            self._run("INSERT INTO records VALUES (?, ?, ?, ?)", *record, _checksum(*record))
        fields = (position.lineage, position.format, position.seq, position.token)
        self._run("DELETE FROM position; INSERT INTO position VALUES (?, ?, ?, ?, ?)", *fields, _checksum(*fields))
        self._run("COMMIT")

    def compact(self) -> None:
        """Rewrite it, since deleted text can stay in the unused parts of a page."""
        self._run("PRAGMA temp_store=MEMORY; VACUUM")

    def _run(self, sql: str, *values: Key) -> list[tuple]:  # type: ignore[type-arg]
        try:
            return self._db.execute(sql, values).fetchall()
        except _DAMAGE as error:
            raise CopyDamagedError(str(error)) from error


def write_copy(home: Home, position: CopyPosition, records: Iterable[Record]) -> None:
    """Put a new copy in the place of the old one, whole or not at all. The store's write lock must be held."""
    path = copy_path(home)
    draft = f"{path}.new"
    remove_draft(home)
    try:
        os.close(os.open(draft, os.O_CREAT | os.O_RDWR, 0o600))
        with CopyFile(draft) as copy:
            copy._run(f"PRAGMA journal_mode=MEMORY; BEGIN; {_SCHEMA} COMMIT")
            copy.write(position, (), records)
        _remove(f"{path}-journal")
        os.replace(draft, path)
    finally:
        remove_draft(home)


def remove_draft(home: Home) -> None:
    _remove(f"{copy_path(home)}.new")


def _remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def _checksum(*fields: object) -> str:
    return digest(*map(str, fields))
