"""Follows a live session: its start, prompts, compactions and end."""

from __future__ import annotations

from hardwon.engine.faults import StoreBusyError
from hardwon.engine.privacy.rules import FORGOTTEN
from hardwon.engine.projects.identity import settle
from hardwon.engine.reads.sight import Sight
from hardwon.engine.recall.ledger import Listener, note_compaction
from hardwon.engine.recall.usage import note_use
from hardwon.engine.sources.calls import Compaction, Prompt, SessionEnd, SessionStart
from hardwon.engine.sources.trigger import start_background_sync, start_session_job
from hardwon.engine.store.events import note_session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.privacy.gate import Gate
    from hardwon.engine.recall.framing import Told
    from hardwon.engine.sources.calls import Origin, Signal
    from hardwon.engine.sources.entries import Scribe
    from hardwon.engine.store.store import Store


def answer(store: Store, scribe: Scribe, signal: Signal) -> str | None:
    """Return what the agent should be told, if anything."""
    origin = signal.origin
    place = scribe.place(origin.directory, origin.launch)
    if isinstance(signal, SessionEnd):
        start_session_job(store.home, place, signal)
        return None
    gate = scribe.gate(place)
    origin.session, origin.agent = gate.clean_id(origin.session), gate.clean_id(origin.agent)
    if gate.bars("") or FORGOTTEN in origin.session + origin.agent:
        return None
    if isinstance(signal, Compaction):
        with store.writing() as db:
            note_compaction(db, origin, is_answered=origin.hears)
    if gate.was_paused(origin.at, origin.at):
        return None
    texts: list[str] = []
    try:
        # Without a session's id, nothing could be told only once.
        if origin.session and isinstance(signal, SessionStart | Compaction):
            texts = _begin(store, gate, origin, compacted=isinstance(signal, Compaction))
        elif origin.session and origin.hears and isinstance(signal, Prompt):
            texts = _prompt(store, gate, signal)
    except StoreBusyError:
        pass  # What the ledger cannot take is not told. It stays owed, for the next prompt.
    if isinstance(signal, SessionStart):
        start_background_sync(store.home, place)
    return "\n".join(texts) or None


def _begin(store: Store, gate: Gate, origin: Origin, *, compacted: bool) -> list[str]:
    with store.writing() as db:
        sight, listener = Sight(db, gate, settle(db, gate.place)[0]), Listener(db, origin)
        note_session(db, sight.project, origin.session, origin.at)
        listener.owe_brief()
        return _brief(sight, listener, compacted=compacted) if origin.hears and listener.needs_brief else []


def _prompt(store: Store, gate: Gate, prompt: Prompt) -> list[str]:
    from hardwon.engine.recall.held import has_held, release_held

    origin = prompt.origin
    # Most prompts are told nothing, and so never wait for the write lock.
    with store.reading() as db:
        if not (Listener(db, origin).needs_brief or has_held(db, origin.session)):
            return []
    with store.writing() as db:
        sight, listener = Sight(db, gate, settle(db, gate.place)[0]), Listener(db, origin)
        note_session(db, sight.project, origin.session, origin.at)
        brief = _brief(sight, listener, compacted=False) if listener.needs_brief else []
        return brief + release_held(sight, origin.session)


def _brief(sight: Sight, listener: Listener, *, compacted: bool) -> list[str]:
    from hardwon.engine.recall.brief import compose_brief

    listener.note_briefed(compacted=compacted)
    return _give(sight, listener, compose_brief(sight, listener.origin.session, listener.origin.at))


def _give(sight: Sight, listener: Listener, told: Told | None) -> list[str]:
    if told is None:
        return []
    note_use(sight.db, told.quoted, "brief" if told.reason == "brief" else "prompt", listener.origin.at)
    return [listener.give(sight.project, told)]
