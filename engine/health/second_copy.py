"""Compares the store with its second copy, and changes neither."""

import os

from hardwon.engine.base.errors import StoreDamagedError
from hardwon.engine.health.check import Check, Finding, ok, warn
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.engine.store.copy_file import COPIED_TABLES, CopyDamagedError, CopyFile, copy_path
from hardwon.engine.store.copying import can_update_copy, read_records
from hardwon.engine.store.database import RECOVER_HINT, Database, rows


def check_second_copy(store: ReadOnlyStore) -> Check:
    if not store.exists:
        return Check("copy", "Second copy", (ok("There is nothing to copy yet."),), is_idle=True)
    return Check("copy", "Second copy", (compare_copy(store),), {"path": copy_path(store.home)})


def compare_copy(store: ReadOnlyStore) -> Finding:
    """Warns where the copy is at fault, and raises `StoreDamagedError` where the store is."""
    path = copy_path(store.home)
    try:
        with CopyFile(path) as copy:
            # Before the store is read, so that no other writer can take the copy past that reading.
            copy.begin_read()
            since = copy.position().seq
            copy.verify()
            with store.reading() as db:
                if not can_update_copy(store.home, db, copy):
                    raise CopyDamagedError("it is out of date")
                changed = set(rows(db, "SELECT name, key FROM copy_log WHERE seq > ? AND name != ''", since))
                _compare_records(store, db, copy, changed)
    except CopyDamagedError as error:
        return warn(f"{path} cannot be used: {error}.", "Run `hardwon recover`, which makes it again.")
    if changed:
        return warn("It lacks the latest changes.", "Check the disk's free space, then run `hardwon status`.")
    if os.name == "posix" and os.stat(path).st_mode & 0o077:
        return warn("Other users may read it.", f"Run `chmod 600 {path}`.")
    return ok("Notes, goals and decisions have a current second copy.")


def _compare_records(store: ReadOnlyStore, db: Database, copy: CopyFile, changed: set[tuple[str, object]]) -> None:
    own = {hash(record) for table in COPIED_TABLES for record in read_records(db, table) if record[:2] not in changed}
    for record in copy.records():
        if record[:2] not in changed:
            # The copy has checksums, so where the two differ it is right.
            if hash(record) not in own:
                raise StoreDamagedError(f"{store.home.store_file} differs from its second copy. {RECOVER_HINT}")
            own.discard(hash(record))
    if own:
        raise CopyDamagedError("it has lost records")
