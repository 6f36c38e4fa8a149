"""Checks and renews the second copy outside a commit."""

import apsw

from hardwon.engine.store.copy_file import (
    CopyDamagedError,
)
from hardwon.engine.store.copying import has_uncopied_changes, modified_at, today, update_copy
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

_BRIEF_WAIT_SECONDS = 0.02


def maintain_copy(store: Store) -> None:
    """Finish what a killed writer left, and read the whole copy once a day. It waits for no other writer."""
    with store.reading() as db:
        state = rows(db, "SELECT modified, checked_on FROM copy_state")
        if state == [(modified_at(store.home), today())] and not has_uncopied_changes(db):
            return
    with store.waiting_at_most(_BRIEF_WAIT_SECONDS):
        refresh_copy(store, verifies=state != [(modified_at(store.home), today())])


def refresh_copy(store: Store, *, verifies: bool = True, compacts: bool = False, remakes: bool = False) -> None:
    """Bring the copy up to date, or make it again if it is damaged. With `compacts`, no erased byte is left in it."""
    try:
        update_copy(
            store.home,
            store.connection(),
            is_time_limited=store.is_time_limited,
            verifies=verifies,
            compacts=compacts,
            remakes=remakes,
        )
    except (apsw.Error, OSError, UnicodeDecodeError, CopyDamagedError) as error:
        raise store.explain(error) from error
