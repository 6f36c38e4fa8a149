"""Keeps the capture status current, and does the engine's upkeep while the console is open."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from hardwon.console.context import AppContext, CaptureStatus
from hardwon.console.screen import ConsoleScreen
from hardwon.console.throttle import ThrottledWorker
from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import ConfigError, HardwonError, StoreBusyError
from hardwon.engine.base.text import counted
from hardwon.engine.capture.job_starter import start_background_sync
from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.health.check import Check
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.engine.jobs.sync import find_transcripts
from hardwon.engine.jobs.upkeep import catch_up
from hardwon.engine.memories.notes import count_candidates
from hardwon.engine.memories.pages import has_imports
from hardwon.engine.memories.status import last_live_at, paused_for, recent_drops, why_stopped
from hardwon.engine.store.store import Store

# For what no write to the store announces: the spool, drops, and the settings of the agent.
_POLL_SECONDS = 3
_SYNC_SECONDS = 60
# Some checks parse many files or run git. The first waits until the console is in use.
_FIRST_CHECK_SECONDS, _CHECK_SECONDS = 1.5, 60


class CaptureMonitor:
    def __init__(
        self, screen: ConsoleScreen, context: AppContext, changed: Callable[[], None], reload: Callable[[], None]
    ) -> None:
        self._screen, self._context = screen, context
        self._changed, self._reload = changed, reload
        self._reader = ThrottledWorker(screen, self._read, pause=0.1)
        self._store_changed = True
        # A dialog may have connected an agent.
        self.may_be_connected = True
        self._maintenance = ThrottledWorker(screen, self._maintain)
        self._health_check = ThrottledWorker(screen, self._check_health)
        # The title of each failing check by its name. Health adds those that are too slow to repeat.
        self._failing: dict[str, str] = {}
        context.report_checks = self._report_checks

    def start(self) -> None:
        self._poll()
        screen = self._screen
        screen.set_interval(_POLL_SECONDS, self._poll)
        if not self._context.sample:
            screen.set_timer(_FIRST_CHECK_SECONDS, self._health_check.request)
            screen.set_interval(_CHECK_SECONDS, self._health_check.request)
            screen.run_worker(self._run_startup_tasks())
            screen.run_worker(self._sync())
            # The engine keeps its own interval. Asking again brings in new commits, and a model fetched since.
            screen.set_interval(_SYNC_SECONDS, lambda: screen.run_worker(self._sync()))

    async def _sync(self) -> None:
        backend = self._context.backend
        try:
            # The first import of sessions is the person's to choose.
            sessions = await backend.read(has_imports)
        except HardwonError:
            return  # The header shows the cause.
        await asyncio.to_thread(start_background_sync, backend.store.home, backend.caller.place, sessions=sessions)

    def check(self) -> None:
        self._store_changed = True
        self._reader.request()

    def _poll(self) -> None:
        self._reader.request()
        if not self._context.sample:
            self._maintenance.request()

    async def _read(self) -> None:
        context = self._context
        # Finding the last live event can mean passing every imported one, so it waits for a change.
        known = None if self._store_changed or context.capture.store_error else context.capture
        self._store_changed = False
        try:
            found = await context.backend.read(_read_capture_status, known)
        except HardwonError as error:
            self._set(replace(context.capture, store_error=str(error), busy=isinstance(error, StoreBusyError)))
            return
        if context.capture.failing and (context.capture.store_error or found.stopped != context.capture.stopped):
            self._health_check.request()
        if context.capture.store_error or found.drops != context.capture.drops:
            self._reload()
        context.read_at = context.now()
        last = context.capture
        self._set(replace(found, connected=last.connected, shell_only=last.shell_only, failing=last.failing))

    async def _check_health(self) -> None:
        backend = self._context.backend
        self._report_checks(await asyncio.to_thread(_quick_checks, backend.store, backend.caller))
        await self._check_connection()

    def _report_checks(self, checks: Iterable[Check]) -> None:
        """Show in the header those that fail, and no longer those that have passed."""
        for check in checks:
            self._failing.pop(check.name, None)
            if check.state == "fail":
                self._failing[check.name] = check.title
        self._set(replace(self._context.capture, failing=tuple(sorted(self._failing.values()))))

    async def _check_connection(self) -> None:
        root = self._context.backend.caller.place.root
        connected, shell_only = await asyncio.to_thread(_find_connections, root)
        self._set(replace(self._context.capture, connected=connected, shell_only=shell_only))

    async def _maintain(self) -> None:
        backend, capture = self._context.backend, self._context.capture
        # Nine programs' settings are slow to parse, so the health check takes this over unless a connection is likely.
        if not capture.connected and (capture.last_live_at is None or self.may_be_connected):
            self.may_be_connected = False
            await self._check_connection()
            if capture.connected not in (None, self._context.capture.connected):
                self._health_check.request()
        # The spool keeps its calls for the next round.
        with suppress(HardwonError):
            await backend.write(catch_up, backend.store)

    def _set(self, capture: CaptureStatus) -> None:
        if capture != self._context.capture:
            self._context.capture = capture
            self._changed()

    async def _run_startup_tasks(self) -> None:
        backend, screen = self._context.backend, self._screen
        try:
            if (waiting := await backend.read(_count_unimported_transcripts)) and not screen.status_bar.has_message:
                found, key = counted(waiting, "transcript"), self._context.keymap.key("app.import")
                screen.show_message(f"Your agents have {found} of this project. Press {key} to import.", "told")
            await backend.write(check_fixes, backend.store, backend.caller.place)
        except StoreBusyError:
            pass  # The next start, or the next hook, checks again.
        except HardwonError as error:
            screen.show_error(error)


def _read_capture_status(store: Store, caller: Caller, known: CaptureStatus | None) -> CaptureStatus:
    last = known.last_live_at if known else last_live_at(store, caller)
    stopped, drops = why_stopped(store, caller), len(recent_drops(store.home))
    try:
        paused = paused_for(store, caller)
    except ConfigError:
        paused = None  # `stopped` has the cause.
    return CaptureStatus(last, stopped=stopped, paused=paused, drops=drops, pending=count_candidates(store, caller))


def _count_unimported_transcripts(store: Store, caller: Caller) -> int:
    return 0 if has_imports(store, caller) else len(find_transcripts(store, caller.place))


# These two load every client's setup, with the TOML and YAML libraries. They do so on a thread, after the first frame.


def _find_connections(root: str) -> tuple[bool, bool]:
    """Return whether an agent is connected, and whether only a shell is."""
    from hardwon.hooks.setup.clients import is_connected

    if is_connected(root):
        return True, False
    from hardwon.hooks.doctor import hears_shell

    return False, hears_shell(root)


def _quick_checks(store: Store, caller: Caller) -> list[Check]:
    from hardwon.hooks.doctor import examine

    return list(examine(ReadOnlyStore(store.home), caller, "quick"))
