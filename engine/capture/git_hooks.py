"""Has a commit read as soon as it is made."""

from __future__ import annotations

import os

from hardwon.engine.base.home import Home
from hardwon.engine.capture.job_starter import start_background_sync
from hardwon.engine.git.place import Place
from hardwon.engine.git.runner import run_git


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
