"""Keeps the capture status current, and does the engine's upkeep while the console is open."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon.console.context import AppContext, CaptureStatus
from hardwon.console.screen import ConsoleScreen
from hardwon.console.throttle import ThrottledWorker
from hardwon.engine.api.capture import Capture
from hardwon.engine.api.chains import Chains
from hardwon.engine.api.first_run import FirstRun
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.pages import LivePages
from hardwon.engine.api.upkeep import Upkeep
from hardwon.engine.base.errors import ConfigError, HardwonError, StoreBusyError
from hardwon.engine.base.text import counted

if TYPE_CHECKING:
    from hardwon.console.first_run import FirstRunWork
    from hardwon.engine.api.health import Check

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
        self._waiting: dict[str, tuple[str, str]] = {}
        self._first_run_work: FirstRunWork | None = None
        # Nothing is read from the project while the first run's question is open.
        self.is_held = self._has_looked = False
        context.report_checks = self._report_checks

    def start(self) -> None:
        self._poll()
        screen = self._screen
        screen.set_interval(_POLL_SECONDS, self._poll)
        if not self._context.sample:
            screen.set_timer(_FIRST_CHECK_SECONDS, self._health_check.request)
            screen.set_interval(_CHECK_SECONDS, self._health_check.request)
            self._look_at_project()
            # The engine keeps its own interval. Asking again brings in new commits, and a model fetched since.
            screen.set_interval(_SYNC_SECONDS, lambda: screen.run_worker(self._sync()))

    def _look_at_project(self) -> None:
        if not (self.is_held or self._has_looked):
            self._has_looked = True
            self._screen.run_worker(self._run_startup_tasks())
            self._screen.run_worker(self._sync())

    async def _sync(self) -> None:
        if self.is_held:
            return
        # The header shows the cause of a failure.
        with suppress(HardwonError):
            await self._context.backend.read(_start_sync, self._context.handle)

    def check_agents(self) -> None:
        """A dialog that can change their settings has closed."""
        if self._context.sample:
            return
        self._health_check.request()
        if self.is_held:
            self.is_held = False
            self.check()
            self._look_at_project()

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
            found = await context.backend.read(_read_capture_status, context.handle, known)
        except HardwonError as error:
            self._set(replace(context.capture, store_error=str(error), busy=isinstance(error, StoreBusyError)))
            return
        if context.capture.failing and (context.capture.store_error or found.stopped != context.capture.stopped):
            self._health_check.request()
        if context.capture.store_error or found.drops != context.capture.drops:
            self._reload()
        context.read_at = context.now()
        last = context.capture
        self._set(
            replace(
                found, connected=last.connected, shell_only=last.shell_only, failing=last.failing, waiting=last.waiting
            )
        )
        # The next change to the store brings another try.
        with suppress(HardwonError):
            await self.carry_on_first_run()

    async def carry_on_first_run(self) -> None:
        first_run = FirstRun(self._context.handle)
        state, wants_model = await self._context.backend.read(
            lambda: (first_run.import_state(), first_run.is_model_wanted())
        )
        if state or wants_model:
            # Most consoles have nothing to carry on, and need not load it.
            from hardwon.console.first_run import FirstRunWork

            self._first_run_work = self._first_run_work or FirstRunWork(self._screen, self._context, self._changed)
            await self._first_run_work.carry_on(state, is_model_wanted=wants_model)

    async def _check_health(self) -> None:
        self._report_checks(await asyncio.to_thread(_quick_checks, self._context.handle))
        await self._check_connection()

    def _report_checks(self, checks: Iterable["Check"]) -> None:
        """Show in the header those that fail, and no longer those that have passed."""
        for check in checks:
            self._failing.pop(check.name, None)
            self._waiting.pop(check.name, None)
            if check.state == "fail":
                self._failing[check.name] = check.title
            elif check.awaits_approval:
                self._waiting[check.name] = (check.title, check.step_to_take)
        failing, waiting = tuple(sorted(self._failing.values())), tuple(sorted(self._waiting.values()))
        self._set(replace(self._context.capture, failing=failing, waiting=waiting))

    async def _check_connection(self) -> None:
        connected, shell_only = await asyncio.to_thread(_find_connections, self._context.handle.root)
        self._set(replace(self._context.capture, connected=connected, shell_only=shell_only))

    async def _maintain(self) -> None:
        backend, capture = self._context.backend, self._context.capture
        # Nine programs' settings are slow to parse, so the health check takes this over unless a connection is likely.
        if not capture.connected and (capture.last_live_at is None or self.may_be_connected):
            self.may_be_connected = False
            await self._check_connection()
            if capture.connected not in (None, self._context.capture.connected):
                self._health_check.request()
        # An import leaves the chains outdated with each batch, and derives them itself at its end.
        if capture.imported is not None:
            return
        is_approved = await asyncio.to_thread(_is_any_approved, backend.handle.root, list(self._waiting))
        if is_approved:
            self._health_check.request()
        # The spool keeps its calls for the next round.
        with suppress(HardwonError):
            await backend.write(Upkeep(backend.handle).catch_up)

    def _set(self, capture: CaptureStatus) -> None:
        if capture != self._context.capture:
            self._context.capture = capture
            self._changed()

    async def _run_startup_tasks(self) -> None:
        backend, screen = self._context.backend, self._screen
        try:
            waiting = self._context.unimported = await backend.read(_count_unimported_transcripts, backend.handle)
            self._changed()
            is_declined = await backend.read(FirstRun(backend.handle).is_import_declined)
            if waiting and not (is_declined or screen.status_bar.has_message):
                found, key = counted(waiting, "transcript"), self._context.keymap.key("app.import")
                screen.show_message(f"Your agents have {found} of this project. Press {key} to import.", "told")
            await backend.write(Chains(backend.handle).check_fixes)
        except StoreBusyError:
            pass  # The next start, or the next hook, checks again.
        except HardwonError as error:
            screen.show_error(error)


def _read_capture_status(handle: Handle, known: CaptureStatus | None) -> CaptureStatus:
    capture, importing = Capture(handle), FirstRun(handle).import_state()
    try:
        paused = capture.paused_for()
    except ConfigError:
        paused = None  # `stopped` has the cause.
    return CaptureStatus(
        known.last_live_at if known else capture.last_live_at(),
        stopped=capture.why_stopped(),
        paused=paused,
        drops=len(capture.recent_drops()),
        pending=capture.count_candidates(),
        embedded=capture.embedding_percent(),
        imported=importing.percent if importing and importing.is_running else None,
    )


# What follows loads every client's reader and setup. It does so on a thread, after the first frame.


def _start_sync(handle: Handle) -> None:
    from hardwon.engine.api.sync import Sync

    # Nothing is read while the first run is put off, and an import ends with a sync of its own.
    first_run = FirstRun(handle)
    if not (first_run.is_due() or first_run.import_state()):
        # Once it is declined, a sync takes only new sessions.
        Sync(handle).start_in_background(sessions=first_run.is_import_declined() or LivePages(handle).has_imports())


def _count_unimported_transcripts(handle: Handle) -> int:
    from hardwon.engine.api.sync import Sync

    is_begun = FirstRun(handle).import_state() or LivePages(handle).has_imports()
    return 0 if is_begun else Sync(handle).count_transcripts()


def _find_connections(root: str) -> tuple[bool, bool]:
    """Return whether an agent is connected, and whether only a shell is."""
    from hardwon.hooks.setup.targets import is_connected

    if is_connected(root):
        return True, False
    from hardwon.hooks.doctor import is_shell_connected

    return False, is_shell_connected(root)


def _is_any_approved(root: str, names: list[str]) -> bool:
    if not names:
        return False
    from hardwon.hooks.doctor import is_waiting

    return not all(is_waiting(root, name) for name in names)


def _quick_checks(handle: Handle) -> list["Check"]:
    from hardwon.hooks.doctor import run_checks

    return list(run_checks(handle, "quick"))
