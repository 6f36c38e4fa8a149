"""Deletes the clones that must not stay."""

import glob
import os
from contextlib import suppress

from hardwon.engine.base.home import CLONES_FOLDER, Home, remove_folder
from hardwon.engine.base.locks import job_lock
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store


def drop_clones(store: Store, *, wait_seconds: float = 0) -> tuple[str, ...]:
    """Delete the clones that must not stay, and what a killed git left. Return those that are still there."""
    if not _unwanted(store):
        return ()
    with job_lock(store.home, "share", wait_seconds=wait_seconds) as is_ours:
        if is_ours:
            drop_unwanted(store)
    return tuple(_unwanted(store))


def drop_unwanted(store: Store) -> None:
    """The same, for the holder of the lock."""
    for path in _unwanted(store):
        remove_folder(path)


def drop_partial_objects(home: Home) -> None:
    """git cannot read what a killed fetch left, so nothing can vouch for it."""
    for path in glob.glob(os.path.join(glob.escape(home.path(CLONES_FOLDER)), "*", "objects", "*", "tmp_*")):
        with suppress(OSError):
            os.unlink(path)


def _unwanted(store: Store) -> list[str]:
    folders = glob.glob(os.path.join(glob.escape(store.home.path(CLONES_FOLDER)), "*"))
    with store.reading() as db:
        wanted = {str(seq) for (seq,) in rows(db, "SELECT seq FROM stores WHERE NOT stained")} if folders else set()
    return sorted(path for path in folders if os.path.basename(path) not in wanted)
