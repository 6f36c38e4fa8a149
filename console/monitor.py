"""Keeps the desk's pulse current, and does the engine's chores while the console is open."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from hardwon.console.desk import Desk, Pulse
from hardwon.console.job import Job
from hardwon.console.screens.base import ConsoleScreen
from hardwon.engine.faults import ConfigError, HardwonError, StoreBusyError
from hardwon.engine.privacy.switches import paused_for
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.live import has_imports
from hardwon.engine.reads.notes import count_candidates
from hardwon.engine.reads.status import last_live_at, list_drops, why_stopped
from hardwon.engine.sources.trigger import start_background_sync
from hardwon.engine.store.store import Store
from hardwon.engine.text import counted
from hardwon.engine.upkeep import catch_up

# For what no write to the store announces: the spool, drops, and the settings of the agent.
_ROUND_SECONDS = 3
_SYNC_SECONDS = 60


class Monitor:
    def __init__(
        self, screen: ConsoleScreen, desk: Desk, changed: Callable[[], None], reload: Callable[[], None]
    ) -> None:
        self._screen, self._desk = screen, desk
        self._changed, self._reload = changed, reload
        self._reader = Job(screen, self._read, rest=0.1)
        self._store_changed = True
        self._chores = Job(screen, self._do_chores)

    def start(self) -> None:
        self._round()
        self._screen.set_interval(_ROUND_SECONDS, self._round)
        if not self._desk.sample:
            self._screen.run_worker(self._once())
            self._screen.run_worker(self._sync())
            # The engine keeps its own interval. Asking again brings in new commits, and a model fetched since.
            self._screen.set_interval(_SYNC_SECONDS, lambda: self._screen.run_worker(self._sync()))

    async def _sync(self) -> None:
        backend = self._desk.backend
        try:
            # The first import of sessions is the person's to choose.
            sessions = await backend.read(has_imports)
        except HardwonError:
            return  # The pulse shows the cause.
        await asyncio.to_thread(start_background_sync, backend.store.home, backend.caller.place, sessions=sessions)

    def check(self) -> None:
        self._store_changed = True
        self._reader.request()

    def _round(self) -> None:
        self._reader.request()
        if not self._desk.sample:
            self._chores.request()

    async def _read(self) -> None:
        desk = self._desk
        # Finding the last live event can mean passing every imported one, so it waits for a change.
        known = None if self._store_changed or desk.pulse.trouble else desk.pulse
        self._store_changed = False
        try:
            found = await desk.backend.read(_read_pulse, known)
        except HardwonError as error:
            self._set(replace(desk.pulse, trouble=str(error), busy=isinstance(error, StoreBusyError)))
            return
        if desk.pulse.trouble or found.drops != desk.pulse.drops:
            self._reload()
        desk.read_at = desk.now()
        self._set(replace(found, connected=desk.pulse.connected))

    async def _do_chores(self) -> None:
        backend = self._desk.backend
        connected = await asyncio.to_thread(_is_connected, backend.caller.place.root)
        self._set(replace(self._desk.pulse, connected=connected))
        try:
            await backend.write(catch_up, backend.store)
        except HardwonError:
            pass  # The spool keeps its calls for the next round.

    def _set(self, pulse: Pulse) -> None:
        if pulse != self._desk.pulse:
            self._desk.pulse = pulse
            self._changed()

    async def _once(self) -> None:
        backend, footer = self._desk.backend, self._screen.footer
        try:
            if (waiting := await backend.read(_never_imported)) and not footer.is_speaking:
                offer = f"Press {self._desk.keymap.key('app.import')} to import"
                footer.say(f"Claude Code has {counted(waiting, 'transcript')} of this project. {offer}.", "told")
            await backend.write(_check_fixes, backend.store, backend.caller)
        except StoreBusyError:
            pass  # The next start, or the next hook, checks again.
        except HardwonError as error:
            footer.say(str(error), "bad")


def _read_pulse(store: Store, caller: Caller, known: Pulse | None) -> Pulse:
    last = known.last_live_at if known else last_live_at(store, caller)
    stopped, drops = why_stopped(store, caller), len(list_drops(store.home))
    try:
        paused = paused_for(store, caller)
    except ConfigError:
        paused = None  # `stopped` has the cause.
    return Pulse(last, stopped=stopped, paused=paused, drops=drops, pending=count_candidates(store, caller))


# These import on their own threads, after the first frame.


def _is_connected(root: str) -> bool:
    from hardwon.hooks.setup.clients import is_connected

    return is_connected(root)


def _never_imported(store: Store, caller: Caller) -> int:
    if has_imports(store, caller):
        return 0
    from hardwon.engine.sources.sync import find_transcripts

    return len(find_transcripts(store, caller.place))


def _check_fixes(store: Store, caller: Caller) -> None:
    from hardwon.engine.chains.checking import check_fixes

    check_fixes(store, caller.place)
