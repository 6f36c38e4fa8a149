"""Removes erased bytes from the store's files. Until that is done, the store remembers that a purge is pending.

Deleting rows is not enough: old pages live on in the WAL, words in the index's inner pages, and
scraps in the unused parts of pages that SQLite has rearranged.
"""

import glob
import os
import time

import apsw

from hardwon.engine.base.errors import StoreBusyError
from hardwon.engine.base.home import remove_folder
from hardwon.engine.base.locks import job_lock
from hardwon.engine.store.copy_upkeep import refresh_copy
from hardwon.engine.store.damaged_stores import DAMAGED_FOLDER
from hardwon.engine.store.database import Database
from hardwon.engine.store.progress import clear_position, erasure_count, position_of, set_position
from hardwon.engine.store.store import Store

_REWRITE, _CHECKPOINT = 2, 1


def schedule_purge(db: Database) -> None:
    set_position(db, "purge", _REWRITE)
    set_position(db, "erasures", erasure_count(db) + 1)
    # This counts as a change to the second copy, so a store that has fallen behind its copy refuses it.
    db.execute("INSERT INTO copy_log (name) VALUES ('')")


def schedule_discard(db: Database) -> None:
    """Have the purge delete the damaged stores that were set aside, since nothing can be erased within one."""
    set_position(db, "discard", 0)


def finish_purge(store: Store, *, wait_seconds: float = 0) -> bool:
    """Return whether no purge is pending any more. Another process's open read can keep that from being so."""
    if not is_purge_pending(store):
        return True
    with job_lock(store.home, "purge", wait_seconds=6 * wait_seconds) as is_ours:
        if not is_ours:
            return False
        db = store.connection()
        try:
            _rewrite(store, db)
            if not _empty_wal(store, db, wait_seconds):
                return False
        except (apsw.BusyError, StoreBusyError):
            return False
        except apsw.Error as error:
            raise store.explain(error) from error
        _remove_drafts(store)
        with store.writing():
            db.execute("DELETE FROM progress WHERE job = 'purge' AND position = ?", (_CHECKPOINT,))
    return not is_purge_pending(store)


def _rewrite(store: Store, db: Database) -> None:
    with store.writing():
        if position_of(db, "purge") != _REWRITE:
            return
        erasures = erasure_count(db)
        db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    # The copy that this makes holds nothing erased, and may be larger than memory.
    db.execute("PRAGMA temp_store=FILE; VACUUM; PRAGMA temp_store=MEMORY").fetchall()
    if store.keeps_copy:
        refresh_copy(store, compacts=True)
    with store.writing():
        if clear_position(db, "discard"):
            remove_folder(store.home.path(DAMAGED_FOLDER))
        db.execute(
            "UPDATE progress SET position = ? WHERE job = 'purge' "
            "AND ? = (SELECT position FROM progress WHERE job = 'erasures')",
            (_CHECKPOINT, erasures),
        )


def _empty_wal(store: Store, db: Database, wait_seconds: float) -> bool:
    """A blocked checkpoint says so in its result, and raises nothing. Hooks wait while it does, so it tries briefly."""
    give_up = time.monotonic() + wait_seconds / 2
    with store.waiting_at_most(0.2 if wait_seconds else 0.02):
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
            if time.monotonic() > give_up:
                return False
            time.sleep(0.05)
    return True


def _remove_drafts(store: Store) -> None:
    """A hook that was killed while it spooled leaves half a file."""
    for path in glob.glob(os.path.join(glob.escape(store.home.path("spool")), "*.tmp")):
        try:
            if abs(time.time() - os.path.getmtime(path)) > 3:
                os.unlink(path)
        except OSError:
            continue


def is_purge_pending(store: Store) -> bool:
    with store.reading() as db:
        return position_of(db, "purge") is not None
