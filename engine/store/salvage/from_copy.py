"""Lays the second copy over what was read from a damaged store."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from hardwon.engine.base.home import Home
from hardwon.engine.base.text import to_json
from hardwon.engine.store.copy_file import (
    COPIED_TABLES,
    CopyDamagedError,
    CopyFile,
    CopyPosition,
    Key,
    Record,
    copy_path,
)
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows


@dataclass(frozen=True, slots=True)
class RestoredCopy:
    # Whether it was sound and this store's, so that nothing which it covers is lost.
    is_whole: bool
    position: CopyPosition | None


NO_COPY = RestoredCopy(False, None)


def restore_copy(home: Home, db: Database, damaged: set[str]) -> RestoredCopy:
    """The copy has checksums, so it outranks the store, except for a change that the store's log shows to be later."""
    try:
        with CopyFile(copy_path(home)) as copy:
            position = _position(copy)
            is_log_whole = damaged.isdisjoint(("copy_log", "copy_state"))
            if position and is_log_whole and _is_of_no_use(db, position):
                return NO_COPY
            is_whole = position is not None and _is_sound(copy)
            later = _changed_since(db, position)
            keys = _apply_copy_records(db, _readable(copy, is_whole), later, damaged)
    except CopyDamagedError:
        return NO_COPY
    if is_whole and is_log_whole:
        # With its WAL lost, a store still has rows that were deleted since.
        for table, column in COPIED_TABLES.items():
            kept = [key for name, key in keys | later if name == table]
            db.execute(f"DELETE FROM {table} WHERE {column} NOT {IN_JSON_LIST}", (to_json(kept),))
    return RestoredCopy(is_whole, position)


def continue_copy_log(db: Database, position: CopyPosition | None) -> None:
    """Make the new store the old copy's later self, so that its first use replaces that copy."""
    db.execute("DELETE FROM copy_log")
    first = position.seq + 1 if position else 1
    db.execute("INSERT INTO copy_log (seq, name) VALUES (?1, ''), (?1 + 1, '')", (first,))
    if position:
        db.execute("UPDATE copy_state SET lineage = ?", (position.lineage,))


def _position(copy: CopyFile) -> CopyPosition | None:
    try:
        return copy.position()
    except CopyDamagedError:
        return None


def _is_sound(copy: CopyFile) -> bool:
    try:
        copy.verify()
    except CopyDamagedError:
        return False
    return True


def _is_of_no_use(db: Database, position: CopyPosition) -> bool:
    """Whether it is another store's copy, or an old one that was put back."""
    is_foreign = rows(db, "SELECT 1 FROM found_copy_state WHERE lineage != ?", position.lineage)
    return bool(is_foreign or db.execute("SELECT ? < min(seq) FROM found_copy_log", (position.seq,)).get)


def _changed_since(db: Database, position: CopyPosition | None) -> set[tuple[str, "Key"]]:
    """Return what a writer committed before it was killed, or before the disk was full."""
    since = position.seq if position else 0
    return set(rows(db, "SELECT name, key FROM found_copy_log WHERE seq > ? AND name != ''", since))


def _readable(copy: CopyFile, is_whole: bool) -> Iterator["Record"]:
    for backwards in (False,) if is_whole else (False, True):
        try:
            yield from copy.records(backwards=backwards)
        except CopyDamagedError:
            continue


def _apply_copy_records(
    db: Database, records: Iterator["Record"], later: set[tuple[str, "Key"]], damaged: set[str]
) -> set[tuple[str, "Key"]]:
    """Return the keys that the copy has."""
    keys = set()
    for table, key, text in records:
        keys.add((table, key))
        which = f"FROM {table} WHERE {COPIED_TABLES[table]} = ?"
        if (table, key) in later and (table not in damaged or rows(db, f"SELECT 1 {which}", key)):
            continue
        # These have one row for a key, and triggers that would take its deletion for a real one.
        if table not in ("notes", "projects"):
            db.execute(f"DELETE {which}", (key,))
        for row in json.loads(text):
            marks = ", ".join("?" * len(row))
            db.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", tuple(row.values()))
    return keys
