"""Finds talk that may be about an open chain. It is never taken for a fix."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.terms import query_terms
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.memories.records import ChainRecord, EventRecord
from hardwon.engine.search.keyword import match_rows
from hardwon.engine.store.database import literal
from hardwon.engine.store.store import Store

_COVERAGE = 0.75
_MOST = 2


def possibly_discussed(store: Store, caller: Caller, chain: ChainRecord) -> list[EventRecord]:
    """Return the turns and threads that hold most words of an open chain's error."""
    words = [word for word in query_terms(chain.errors[0]) if not word.isdigit()] if chain.errors else []
    if chain.status != "open" or len(words) < 2:
        return []
    own = f"events.project = (SELECT seq FROM projects WHERE name = {literal(chain.project)})"
    with store.reading() as db:
        matches = match_rows(db, words, "events", f"{caller.events(store)} AND {own} AND kind IN ('turn', 'thread')")
        return list(events_by_seq(store, caller, [m.seq for m in matches if m.coverage >= _COVERAGE][:_MOST]).values())
