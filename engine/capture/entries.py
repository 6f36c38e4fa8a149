"""Turns a call into an entry: gated events that the store, or the spool, can take."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache

from hardwon.engine.base.calls import EditCall, Origin, ShellCall, Turn
from hardwon.engine.base.events import Event, ProseDetail
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home
from hardwon.engine.capture.commands import describe_command
from hardwon.engine.chains.fingerprints import describe_edit, diff_of, main_step
from hardwon.engine.git.place import Place, locate
from hardwon.engine.privacy.gate import Gate, admit_entry
from hardwon.engine.shell.reduce import Execution, reduce_line
from hardwon.engine.store.entry import Entry
from hardwon.engine.store.store import Store
from hardwon.engine.worktree.unobserved import catch_up_with_pauses, withhold_from_edit


def event_id(origin: Origin, *content: str) -> str:
    """A call keeps its id in a transcript and in every fork of it, so its session is no part of this."""
    if origin.key or origin.call_id:
        return digest(origin.client, origin.key or origin.call_id)
    return digest(origin.client, origin.session, str(origin.at), *content)


def session_tombstone_id(session: str) -> str:
    """Stands for a session among event ids, since its turns may be read long after it was barred."""
    return digest("session", session)


class _RawEntry:
    """An event and its place, before the gate. The other fields are those of `Entry`."""

    def __init__(self, place: Place, event: Event) -> None:
        self.place = place
        self.event = event
        self.rewritten: set[str] = set()
        self.add_report: Callable[[], None] = lambda: None


class EntryBuilder:
    """Writes calls up as entries. It remembers places and their gates, so it serves one job only."""

    def __init__(self, home: Home, store: Store | None = None) -> None:
        self.home = home
        self._store = store
        self._places: dict[tuple[str, str], Place] = {}
        self._gates: dict[str, Gate] = {}
        self._real: Callable[[str], str] = lru_cache(2000)(os.path.realpath)
        self._reduced = lru_cache(200)(self._reduce)

    def entry(self, call: ShellCall | EditCall | Turn) -> Entry | None:
        """Return None where the gate admits nothing. Raises `ConfigError`."""
        origin = call.origin
        if isinstance(call, Turn):
            raw = self._turn(call)
        else:
            raw = self._command(call) if isinstance(call, ShellCall) else self._edit(call)
        event, place = raw.event, raw.place
        event.live, event.client, event.call_id = origin.live, origin.client, origin.call_id
        event.session, event.agent = origin.session, origin.agent
        event.branch = place.branch
        if origin.branch is not None:
            # A transcript knows the branch of its own directory only.
            is_own = place.root == self.place(origin.directory, origin.launch).root
            event.branch = origin.branch if is_own else ""
        gate = self.gate(place)
        if gate.policy.denies_any_path and gate.policy.excludes(self._real(origin.directory)):
            return None
        entry = admit_entry(gate, event)
        if entry is not None:
            entry.add_report, entry.rewritten = raw.add_report, raw.rewritten
        return entry

    def place(self, directory: str, launch: str) -> Place:
        if (directory, launch) not in self._places:
            self._places[directory, launch] = self._locate(directory, launch)
        return self._places[directory, launch]

    def gate(self, place: Place) -> Gate:
        if place.root not in self._gates:
            self._gates[place.root] = Gate(self.home, place)
        return self._gates[place.root]

    def _locate(self, directory: str, launch: str) -> Place:
        return locate(directory, launch=launch)

    def _reduce(self, call: tuple[str, str, bool]) -> tuple[str, list[Execution]]:
        line, directory, directory_is_after_cd = call
        start, steps = reduce_line(line, directory, directory_is_after_cd=directory_is_after_cd)
        for step in steps:
            step.directory = self._real(step.directory)
        return start, steps

    def _command(self, call: ShellCall) -> _RawEntry:
        origin = call.origin
        start, steps = self._reduced((call.command, origin.directory, call.directory_is_after_cd))
        place = self.place(main_step(steps).directory, origin.launch or start)
        event = Event(event_id(origin, call.command), "command", origin.at)
        entry, gate = _RawEntry(place, event), self.gate(place)
        entry.add_report = describe_command(event, call, steps, gate, self.home.key)
        if gate.pauses and event.run.steps and not gate.is_place_denied and not gate.was_paused(event.at, event.at):
            catch_up_with_pauses(self._store, gate)
        if call.is_partial and (event.outcome, event.basis) == ("passed", "output"):
            # Its transcript will tell, when the session ends.
            return self._command(ShellCall(origin, call.command, None, remark="output cut short"))
        if not origin.live:
            entry.add_report()
        return entry

    def _turn(self, call: Turn) -> _RawEntry:
        origin = call.origin
        event = Event(event_id(origin, call.text), "turn", origin.at)
        event.body, event.author = call.text, "person" if call.by_person else "agent"
        event.detail = ProseDetail(role=call.role)
        return _RawEntry(self.place(origin.directory, origin.launch), event)

    def _edit(self, call: EditCall) -> _RawEntry:
        origin = call.origin
        file = self._real(os.path.join(origin.directory, call.file))
        place = self.place(os.path.dirname(file), origin.launch or origin.directory)
        event = Event(event_id(origin, file), "edit", origin.at)
        describe_edit(event, place.relative(file), diff_of(call), self.home.key)
        entry, gate = _RawEntry(place, event), self.gate(place)
        if (gate.pauses or gate.withheld) and not gate.is_path_denied(event.path):
            entry.rewritten = withhold_from_edit(self._store, gate, event, is_live=origin.live)
        return entry
