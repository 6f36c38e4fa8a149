"""The damaged stores that were set aside."""

import os

from hardwon.engine.base.home import Home, remove_folder
from hardwon.engine.base.locks import job_lock

DAMAGED_FOLDER, RECOVERY_FOLDER = "damaged", "recovering"
DISCARD_HINT = "`hardwon recover --discard` deletes"


def damaged_store_folders(home: Home) -> tuple[str, ...]:
    """Return the folder of each, oldest first."""
    try:
        return tuple(home.path(DAMAGED_FOLDER, name) for name in sorted(os.listdir(home.path(DAMAGED_FOLDER))))
    except OSError:
        return ()


def remove_unfinished_recovery(home: Home) -> None:
    """It holds a copy of the store, which no forget would reach."""
    if os.path.isdir(home.path(RECOVERY_FOLDER)):
        with job_lock(home, "recover") as is_ours:
            if is_ours:
                remove_folder(home.path(RECOVERY_FOLDER))
