"""Starts a sync in the background. A hook calls this, so it is as cheap as the rest of the hook's path."""

from __future__ import annotations

import os
import sys
import time

from hardwon.engine.faults import ConfigError
from hardwon.engine.home import Home, is_switched_off, write_private
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.quick import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.projects.place import Place
    from hardwon.engine.sources.calls import SessionEnd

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


def start_session_job(home: Home, place: Place, end: SessionEnd) -> bool:
    """Have a session's transcript read and curated. Return whether a process was started."""
    try:
        if not (end.origin.session and _may_start(home, place)):
            return False
        _start(home, place, "session", end.origin.client, end.origin.session, end.transcript)
    except (ConfigError, OSError, ValueError):
        return False
    return True


def start_bounds_job(home: Home, place: Place) -> None:
    """Have what is past the bounds evicted. It reads no source, so `sources.background` does not stop it."""
    try:
        if os.environ.get("HARDWON_BACKGROUND_SYNC") != "0":
            _start(home, place, "bounds")
    except (OSError, ValueError):
        return


def _may_start(home: Home, place: Place) -> bool:
    if os.environ.get("HARDWON_BACKGROUND_SYNC") == "0":
        return False
    gate = Gate(home, place)
    return not is_off(gate) and gate.settings["sources.background"]


def _start(home: Home, place: Place, *task: str) -> None:
    # Without -P, a file in the working directory could stand in for any module.
    _detach([sys.executable, "-P", "-m", "hardwon.engine.sources.job", home.data, home.config, place.root, *task])


def is_off(gate: Gate) -> bool:
    """Whether nothing may be captured at the gate's place just now."""
    moment = time.time_ns() // 1_000_000
    return is_switched_off() or gate.bars("") or gate.was_paused(moment, moment)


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
