"""Background work: one process that imports, syncs, evicts, curates or embeds as its task says, and exits."""

import contextlib
import os
import sys

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.locks import job_lock
from hardwon.engine.capture.job_starter import stamp_file
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import curate_finished
from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.forget.screening import screen_new_rows
from hardwon.engine.git.place import locate
from hardwon.engine.jobs.first_import import run_import
from hardwon.engine.jobs.session_sync import read_hookless_sessions_since, read_session
from hardwon.engine.jobs.sync import sync
from hardwon.engine.jobs.upkeep import catch_up
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.retention.evict import enforce_retention
from hardwon.engine.store.first_run import import_declined_at
from hardwon.engine.store.store import Store

_NICENESS = 10
_LOCK_TIMEOUT_SECONDS = 30


def wait_for_turn(home: Home, root: str) -> bool:
    """Outwait a sync that may have begun before the latest commit. Return False if another job already does."""
    with contextlib.suppress(HardwonError, OSError):
        queue = os.path.relpath(stamp_file(home, root), home.data)
        with job_lock(home, queue) as is_first:
            if not is_first:
                return False
            with job_lock(home, "sync", wait_seconds=_LOCK_TIMEOUT_SECONDS):
                pass
    return True


def run_job(home: Home, root: str, *, sessions: bool = True) -> None:
    """An error is left for `hardwon sync` to meet again and report."""
    store, place = Store(home), locate(root)
    with contextlib.closing(store), contextlib.suppress(HardwonError):
        with job_lock(home, "sync") as is_ours:
            if not is_ours:
                # Another project has the turn, so the next trigger here need not wait.
                with contextlib.suppress(OSError):
                    os.unlink(stamp_file(home, root))
                return
            if Gate(home, place).is_off:
                return
            catch_up(store)
            with store.reading() as db:
                declined_at = import_declined_at(db)
            if sessions and declined_at:
                read_hookless_sessions_since(store, place, declined_at)
            sync(store, place, sessions=sessions and not declined_at)
        # These can take long, and have locks of their own.
        enforce_retention(store)
        curate_finished(store, Caller(place, is_agent=True))
        consolidate(store, Caller(place, is_agent=True), unasked=True)
        embed_pending(store)
        screen_new_rows(store)


def run_session_job(
    home: Home, root: str, client: str, session: str, transcript: str, *, has_ended: bool = True
) -> None:
    """Catch up with one session. If its turn never comes, a later sync does the same."""
    store, place = Store(home), locate(root)
    with contextlib.closing(store), contextlib.suppress(HardwonError):
        with job_lock(home, "sync", wait_seconds=_LOCK_TIMEOUT_SECONDS) as is_ours:
            if not is_ours or Gate(home, place).is_off:
                return
            catch_up(store)
            read_session(store, client, session, transcript, place)
        if has_ended:
            curate_finished(store, Caller(place, is_agent=True), session)
            embed_pending(store)


def run_retention_job(home: Home) -> None:
    """An error is left for `hardwon gc` to meet again and report."""
    store = Store(home)
    with contextlib.closing(store), contextlib.suppress(HardwonError):
        catch_up(store)
        enforce_retention(store)


def run_embedding_job(home: Home) -> None:
    """An error is left for `hardwon sync` to meet again and report."""
    store = Store(home)
    with contextlib.closing(store), contextlib.suppress(HardwonError):
        embed_pending(store)


def run_import_job(home: Home, root: str) -> bool:
    """Return whether this process finished it."""
    store = Store(home)
    with contextlib.closing(store), contextlib.suppress(HardwonError):
        return run_import(store, locate(root))
    return False


def _detach_from_parent() -> None:
    """Hold nothing of the process that started this one."""
    if sys.platform != "win32":
        os.closerange(3, 256)
        with contextlib.suppress(OSError):
            os.setsid()
    os.chdir(os.path.abspath(os.sep))


def _lower_priority() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)


def _run(data: str, config: str, root: str, task: str, *ended: str) -> None:
    """The arguments are those that `job_starter.py` passes."""
    home = Home(data, config)
    # The person is waiting for an import. All else yields to their own work.
    if task == "import" and not run_import_job(home, root):
        return
    _lower_priority()
    if task in ("session", "stop"):
        run_session_job(home, root, *ended, has_ended=task == "session")
    elif task == "bounds":
        run_retention_job(home)
    elif task == "embed":
        run_embedding_job(home)
    elif task != "commit" or wait_for_turn(home, root):
        run_job(home, root, sessions=task == "all")


if __name__ == "__main__":
    _detach_from_parent()
    _run(*sys.argv[1:])
