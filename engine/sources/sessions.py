"""Follows a live session: its start, prompts, compactions and end."""

from __future__ import annotations

from hardwon.engine.faults import StoreBusyError
from hardwon.engine.projects.identity import settle
from hardwon.engine.recall.ledger import note_compaction
from hardwon.engine.sources.calls import Compaction, SessionEnd, SessionStart
from hardwon.engine.sources.trigger import start_background_sync, start_session_job
from hardwon.engine.store.events import note_session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.sources.calls import Origin, Signal
    from hardwon.engine.sources.entries import Scribe
    from hardwon.engine.store.store import Store


def answer(store: Store, scribe: Scribe, signal: Signal) -> str | None:
    """Return what the agent should be told, if anything."""
    origin = signal.origin
    if isinstance(signal, Compaction):
        with store.writing() as db:
            note_compaction(db, origin)
    elif isinstance(signal, SessionStart):
        _start(store, scribe, origin)
    elif isinstance(signal, SessionEnd):
        start_session_job(store.home, scribe.place(origin.directory, origin.launch), signal)
    return None


def _start(store: Store, scribe: Scribe, origin: Origin) -> None:
    place = scribe.place(origin.directory, origin.launch)
    gate = scribe.gate(place)
    if not (gate.bars("") or gate.was_paused(origin.at, origin.at)):
        try:
            with store.writing() as db:
                note_session(db, settle(db, place)[0], gate.clean_id(origin.session), origin.at)
        except StoreBusyError:
            pass  # Its first event will stand for it.
        start_background_sync(store.home, place)
