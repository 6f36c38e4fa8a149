"""Turns a live session's prompt or answer into a turn, so that the session is current before its transcript is read."""

from __future__ import annotations

from contextlib import suppress

from hardwon.engine.base.calls import Prompt, Stop, Turn
from hardwon.engine.base.errors import StoreError
from hardwon.engine.base.events import Event
from hardwon.engine.base.text import without_middle
from hardwon.engine.clients.words import own_words, turn_key, without_command_name
from hardwon.engine.privacy.gate import MAX_TURN
from hardwon.engine.store.store import Store

# Redacting all of a pasted log would hold up the prompt, so this much is read: twice what is kept of each end.
_MAX_READ = 2 * MAX_TURN
_LATEST_TURNS = "SELECT live, body FROM events WHERE session = ? AND kind = 'turn' ORDER BY at DESC LIMIT 3"


def turn_in(signal: Prompt | Stop) -> Turn | None:
    by_person = isinstance(signal, Prompt)
    words = without_command_name(signal.text) if by_person else own_words(signal.text)
    origin = signal.origin.copy_with(call_id="")
    if not (origin.session and words):
        return None
    # A replayed turn has the id of its transcript.
    if origin.live:
        origin.key = turn_key(origin.session, words, by_person=by_person)
    return Turn(origin, without_middle(words, _MAX_READ), by_person=by_person)


def was_just_imported(store: Store, turn: Event) -> bool:
    """Whether an import read this turn from the transcript before its hook ran."""
    with suppress(StoreError), store.reading() as db:
        return (0, turn.body) in db.execute(_LATEST_TURNS, (turn.session,)).fetchall()
    return False
