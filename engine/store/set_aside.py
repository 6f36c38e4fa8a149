"""The damaged stores that were set aside."""

import os

from hardwon.engine.base.home import Home, remove_folder
from hardwon.engine.base.locks import job_lock

ASIDE, DRAFT = "damaged", "recovering"
DISCARD = "`hardwon recover --discard` deletes"


def set_aside(home: Home) -> tuple[str, ...]:
    """Return the folder of each, oldest first."""
    try:
        return tuple(home.path(ASIDE, name) for name in sorted(os.listdir(home.path(ASIDE))))
    except OSError:
        return ()


def drop_draft(home: Home) -> None:
    """It holds a copy of the store, which no forget would reach."""
    if os.path.isdir(home.path(DRAFT)):
        with job_lock(home, "recover") as is_ours:
            if is_ours:
                remove_folder(home.path(DRAFT))
