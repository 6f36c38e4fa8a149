"""Keeps the second copy current. Triggers log each change, and the store calls this around the commit.

The copy is written only after the store has committed. So a copy that has more than its store shows that the store
has lost something, and such a store may neither write to the copy nor change what the copy holds.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

import apsw

from hardwon.engine.base.clock import DAY, now
from hardwon.engine.base.errors import StoreDamagedError, StoreError
from hardwon.engine.base.home import Home
from hardwon.engine.store.copy_file import (
    COPIED_TABLES,
    CopyDamagedError,
    CopyFile,
    CopyPosition,
    Record,
    copy_path,
    remove_draft,
    write_copy,
)
from hardwon.engine.store.database import FORMAT, RECOVER_HINT, Database, rows

# A hook copies no more rows than this, which takes it some tens of milliseconds. The next command does the rest.
_MAX_ROWS_IN_A_HOOK = 3000
_UNCOPIED_COLUMNS = {"projects": "disordered"}
_CHANGED = "SELECT DISTINCT name, key FROM copy_log WHERE seq > ? AND name != ''"


def copy_has_user_data(home: Home) -> bool:
    try:
        with CopyFile(copy_path(home)) as copy:
            return copy.has_user_data()
    except (CopyDamagedError, apsw.Error):
        return False


def can_update_copy(home: Home, db: Database, copy: CopyFile) -> bool:
    """Whether the log has every change that the copy lacks. Raises where the copy has what the store lacks."""
    position = copy.position()
    if position.lineage != db.execute("SELECT lineage FROM copy_state").get:
        if copy.has_user_data():
            raise StoreError(f"{copy_path(home)} is the copy of another store than {home.store_file}. Move one away.")
        return False
    if rows(db, "SELECT 1 FROM copy_log WHERE seq = ? AND token = ?", position.seq, position.token):
        return position.format == FORMAT
    if position.seq < db.execute("SELECT coalesce(min(seq), 0) FROM copy_log").get:
        return False
    raise StoreDamagedError(f"{home.store_file} has lost changes that its second copy still holds. {RECOVER_HINT}")


def require_store_not_behind_copy(home: Home, db: Database) -> None:
    """Call it before a commit. A store that has lost changes would give their numbers to new ones."""
    try:
        with CopyFile(copy_path(home)) as copy:
            can_update_copy(home, db, copy)
    except (CopyDamagedError, apsw.BusyError, apsw.CantOpenError):
        pass


def try_update_copy(home: Home, db: Database, *, is_time_limited: bool) -> None:
    """The change itself is committed, so an error only leaves it in the log, for the next writer and for `doctor`."""
    with suppress(apsw.Error, OSError, UnicodeDecodeError, StoreError, CopyDamagedError):
        update_copy(home, db, is_time_limited=is_time_limited, verifies=False)


def update_copy(
    home: Home, db: Database, *, is_time_limited: bool, verifies: bool, compacts: bool = False, remakes: bool = False
) -> None:
    most_rows = _MAX_ROWS_IN_A_HOOK if is_time_limited and not compacts else None
    # The store's write lock is the copy's too.
    db.execute("BEGIN IMMEDIATE")
    try:
        [(modified, checked_on)] = rows(db, "SELECT modified, checked_on FROM copy_state") or [(0, 0)]
        verifies = verifies or (most_rows is None and modified != modified_at(home))
        was_touched = not verifies and modified != modified_at(home)
        _flush_wal(home)
        remove_draft(home)
        try:
            is_current = _update(home, db, most_rows, verifies=verifies, compacts=compacts)
        except CopyDamagedError:
            remakes = True
        if remakes:
            is_current, verifies = _remake(home, db, most_rows), True
        if is_current:
            db.execute("DELETE FROM copy_log WHERE seq < (SELECT max(seq) FROM copy_log)")
            checked_on = today() if verifies else 0 if was_touched else checked_on
            db.execute("UPDATE copy_state SET modified = ?, checked_on = ?", (modified_at(home), checked_on))
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def _update(home: Home, db: Database, most_rows: int | None, *, verifies: bool, compacts: bool) -> bool:
    """Return False if that is too much work. Raises `CopyDamagedError` if only a new copy will do."""
    with CopyFile(copy_path(home)) as copy:
        if not can_update_copy(home, db, copy):
            raise CopyDamagedError("it is out of date")
        since, latest = copy.position().seq, _latest(db)
        if most_rows is not None and latest.seq - since > most_rows:
            return False
        if verifies:
            copy.verify()
        if latest.seq > since:
            changed = rows(db, _CHANGED, since)
            tables = sorted({name for name, _ in changed})
            copy.write(latest, changed, (record for table in tables for record in read_records(db, table, since)))
        if compacts:
            copy.compact()
    return True


def _remake(home: Home, db: Database, most_rows: int | None) -> bool:
    if most_rows is not None:
        sizes = (
            db.execute(f"SELECT count(*) FROM (SELECT 1 FROM {t} LIMIT {most_rows + 1})").get for t in COPIED_TABLES
        )
        if sum(sizes) > most_rows:
            return False
    # What is left of a damaged copy may be all that a damaged store can be recovered from.
    is_sound = all(rows(db, f"PRAGMA integrity_check({table})") == [("ok",)] for table in COPIED_TABLES)
    if not is_sound or rows(db, "SELECT 1 FROM notes WHERE NOT json_valid(content) LIMIT 1"):
        raise StoreDamagedError(f"{home.store_file} is damaged. {RECOVER_HINT}")
    write_copy(home, _latest(db), (record for table in COPIED_TABLES for record in read_records(db, table)))
    return True


def read_records(db: Database, table: str, since: int | None = None) -> Iterator[Record]:
    """Yield a table's records in order: all, or those that changed after a position in the log."""
    columns = rows(db, "SELECT name, pk FROM pragma_table_info(?)", table)
    fields = ", ".join(f"'{name}', {name}" for name, _ in columns if name != _UNCOPIED_COLUMNS.get(table))
    order, key = ", ".join(name for name, is_in_key in columns if is_in_key), COPIED_TABLES[table]
    changed = f"WHERE {key} IN (SELECT key FROM copy_log WHERE seq > {since or 0:d} AND name = '{table}')"
    sql = f"SELECT '{table}', {key}, json_group_array(json_object({fields}) ORDER BY {order}) FROM {table}"
    cursor = db.execute(f"{sql} {'' if since is None else changed} GROUP BY {key} ORDER BY {key}")
    try:
        yield from cursor
    finally:
        cursor.close(True)


def _latest(db: Database) -> CopyPosition:
    found = rows(db, "SELECT lineage, ?, seq, token FROM copy_state, copy_log ORDER BY seq DESC LIMIT 1", FORMAT)
    if not found:
        raise apsw.CorruptError("the log of changes is empty")
    return CopyPosition(*found[0])


def _flush_wal(home: Home) -> None:
    """A commit does not wait for the disk, so a power cut could otherwise leave the copy ahead of its store."""
    if os.path.exists(path := f"{home.store_file}-wal"):
        # SQLite locks no part of this file, so closing it here drops no lock.
        with open(path, "r+b") as wal:
            os.fsync(wal.fileno())


def modified_at(home: Home) -> int:
    try:
        return os.stat(copy_path(home)).st_mtime_ns
    except OSError:
        return -1


def today() -> int:
    return now() // DAY


def has_uncopied_changes(db: Database) -> bool:
    return bool(rows(db, "SELECT 1 FROM copy_log LIMIT 1 OFFSET 1"))
