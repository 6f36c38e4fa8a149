"""Has a commit read as soon as it is made."""

from __future__ import annotations

import os

from hardwon.engine.home import Home
from hardwon.engine.projects.git import run_git
from hardwon.engine.projects.place import Place
from hardwon.engine.sources.trigger import start_background_sync


def sync_after_commit(home: Home, place: Place) -> None:
    # A rebase commits many times, and none of those is on a branch yet.
    if place.branch or not _is_rebasing(place):
        # These belong to this one commit, and the sync outlives it.
        for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
            os.environ.pop(name, None)
        start_background_sync(home, place, sessions=False, at_once=True)


def _is_rebasing(place: Place) -> bool:
    private = (run_git(place.root, "rev-parse", "--absolute-git-dir") or "").removesuffix("\n")
    return any(os.path.isdir(os.path.join(private, name)) for name in ("rebase-merge", "rebase-apply"))
