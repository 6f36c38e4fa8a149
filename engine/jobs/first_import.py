"""The import that the console starts: it outlives the console, and ends by looking for what is worth showing."""

import os
from collections.abc import Callable
from contextlib import suppress

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError, StoreBusyError
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.tally import Tally
from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.curator.curate import curate_history
from hardwon.engine.git.place import Place
from hardwon.engine.jobs.past_sessions import import_past_sessions
from hardwon.engine.memories.projects import list_projects
from hardwon.engine.store.first_run import ALL_READ, finish_import, read_import, save_import_percent
from hardwon.engine.store.store import Store

_UNREAD_FILES = ("unreadable file", "damaged file")


def run_import(store: Store, place: Place, check_stop: Callable[[], None] = lambda: None) -> bool:
    """Carry on with the import that the person asked for. Return False if there is none, or another process has it.

    `check_stop` may raise, and the next call then goes on from there.
    """
    with job_lock(store.home, "import") as is_ours:
        with store.reading() as db:
            state = read_import(db)
        if not (is_ours and state and state.is_running):
            return False
        shown, tally = state.percent, Tally()

        def report(done: int, total: int) -> None:
            nonlocal shown
            check_stop()
            # One that was interrupted goes on from its own figure.
            percent = state.percent + (ALL_READ - state.percent) * done // total
            if percent != shown:
                shown = percent
                with store.writing() as db:
                    save_import_percent(db, percent)

        try:
            import_past_sessions(store, place, tally, report)
            has_failed = bool(tally.failed) or any(tally.skipped[reason] for reason in _UNREAD_FILES)
            _look_through_projects(store, place, check_stop)
        except StoreBusyError:
            raise  # It stays unfinished, so the console starts it again.
        except HardwonError:
            has_failed = True  # `hardwon import --agents` meets it again, and reports it.
        with store.writing() as db:
            finish_import(db, has_failed=has_failed)
    return True


def _look_through_projects(store: Store, place: Place, check_stop: Callable[[], None]) -> None:
    for project in list_projects(store, Caller(place, is_agent=False)):
        check_stop()
        if os.path.isdir(project.root) and not project.archived:
            # A project whose settings are broken has failed to import already.
            with suppress(HardwonError):
                check_fixes(store, project.place)
                curate_history(store, Caller(project.place, is_agent=True))
