"""`hardwon-hook git`: its payload is the name of the git hook that calls it.

Like every hook it exits 0. To stop a commit it opens its reply with `STOPPED`, which the calling script looks for.
"""

from __future__ import annotations

import os
import signal
import sys

from hardwon.engine.base.errors import ConfigError, StoreError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.capture.job_starter import sync_after_commit
from hardwon.engine.clients.markers import agent_marker, agent_session
from hardwon.engine.git.place import Place, locate
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.open_sessions import why_off_record
from hardwon.engine.store.git_hook_runs import record_git_hook_run

STOPPED = "hardwon: commit stopped"
_PATIENCE_SECONDS = 0.4
# Longer than a tool call can spare: a commit is rare, and git may have much to read.
_DEADLINE_SECONDS = 5.0


def serve(home: Home, client: str) -> str | None:
    """Return why the hook could not do its work, if it could not."""
    hook = b"" if os.isatty(0) else os.read(0, 100).strip()
    place = locate(os.getcwd())
    if is_switched_off() or not place.repository or _is_off_record(home, place):
        return None
    try:
        if Gate(home, place).is_off:
            return None
    except ConfigError:
        return "the configuration cannot be read"
    record_git_hook_run(home, place.repository)
    if hook == b"pre-commit":
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, _DEADLINE_SECONDS)
        return _precheck(home, place)
    sync_after_commit(home, place)
    return None


def _is_off_record(home: Home, place: Place) -> bool:
    return agent_marker() is not None and bool(why_off_record(home, agent_session(), place.root))


def _precheck(home: Home, place: Place) -> str | None:
    from hardwon.engine.access.caller import Caller
    from hardwon.engine.git.plumbing import GitError
    from hardwon.engine.recall.precheck.review import format_concerns, is_strict, review_staged, stops_commit
    from hardwon.engine.store.store import Store

    store, caller = Store(home, busy_timeout=_PATIENCE_SECONDS), Caller(place, agent_marker() is not None)
    try:
        concerns = review_staged(store, caller)
    except StoreError:
        return "the store could not be read before a commit"
    except GitError:
        return "git could not list the staged files"
    finally:
        store.close()
    if concerns:
        lead = "hardwon: about this commit"
        if stops_commit(concerns) and is_strict(place):
            lead = f"{STOPPED}, since hardwon.strict is set. `git -c hardwon.strict=false commit` makes it anyway."
        sys.stdout.buffer.write(f"{lead}\n{format_concerns(concerns, caller)}\n".encode())
        sys.stdout.flush()
    return None
