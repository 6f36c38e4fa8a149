"""Starts a sync or a look at the bounds in the background, without waiting for it."""

from __future__ import annotations

import os
import sys
import time

from hardwon.engine.base.calls import SessionEnd, Stop
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.git.place import Place
from hardwon.engine.git.runner import run_git
from hardwon.engine.privacy.gate import Gate

INTERVAL_SECONDS = 300


def start_background_sync(home: Home, place: Place, *, sessions: bool = True, at_once: bool = False) -> bool:
    """Return whether a process was started. It never raises, and never waits for the sync.

    Without `sessions`, the agents' transcripts are left unread. With `at_once`, it starts however recent the last was.
    """
    try:
        if not _may_start(home, place):
            return False
        stamp = stamp_file(home, place.root)
        if not at_once and os.path.exists(stamp) and abs(time.time() - os.stat(stamp).st_mtime) < INTERVAL_SECONDS:
            return False
        write_private(stamp, b"")
        _start(home, place, "all" if sessions else "commit" if at_once else "history")
    except (ConfigError, OSError, ValueError):
        return False
    return True


def start_session_job(home: Home, place: Place, end: SessionEnd | Stop) -> bool:
    """Have a session's transcript read, and at its end curated. Return whether a process was started."""
    try:
        if not (end.origin.session and _may_start(home, place)):
            return False
        _start(
            home,
            place,
            "stop" if isinstance(end, Stop) else "session",
            end.origin.client,
            end.origin.session,
            end.transcript,
        )
    except (ConfigError, OSError, ValueError):
        return False
    return True


def start_retention_job(home: Home, place: Place) -> None:
    """Have what is past the bounds evicted. It reads no source, so `sources.background` does not stop it."""
    try:
        if os.environ.get("HARDWON_BACKGROUND_SYNC") != "0":
            _start(home, place, "bounds")
    except (OSError, ValueError):
        return


def start_embedding_job(home: Home, place: Place) -> bool:
    """Have what waits for a vector embedded. Return whether a process was started."""
    return _start_if_allowed(home, place, "embed")


def start_import_job(home: Home, place: Place) -> bool:
    """Have the import that the person asked for carried on. Return whether a process was started."""
    return _start_if_allowed(home, place, "import")


def _start_if_allowed(home: Home, place: Place, task: str) -> bool:
    try:
        if not _may_start(home, place):
            return False
        _start(home, place, task)
    except (ConfigError, OSError, ValueError):
        return False
    return True


def _may_start(home: Home, place: Place) -> bool:
    if os.environ.get("HARDWON_BACKGROUND_SYNC") == "0":
        return False
    gate = Gate(home, place)
    return not gate.is_off and gate.settings["sources.background"]


def _start(home: Home, place: Place, *task: str) -> None:
    # Without -P, a file in the working directory could stand in for any module.
    _detach([sys.executable, "-P", "-m", "hardwon.engine.jobs.background", home.data, home.config, place.root, *task])


def stamp_file(home: Home, root: str) -> str:
    return home.path("cache", f"sync-{digest(root, key=home.key)}")


def _detach(command: list[str]) -> None:
    if sys.platform == "win32":
        import subprocess

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
        nowhere = subprocess.DEVNULL
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, creationflags=flags)
    else:
        # A client waits for its hook's pipes to close. The shell leaves at once, so no caller has a child to reap.
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        shell = ["/bin/sh", "-c", '"$@" &', "sh", *command]
        os.waitpid(os.posix_spawn(shell[0], shell, os.environ, file_actions=quiet, setpgroup=0), 0)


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
