"""Reads a project's memories in time order: the latest, or those around a moment."""

import re
from datetime import time

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import END_OF_TIME
from hardwon.engine.base.dates import parse_moment, to_milliseconds
from hardwon.engine.base.drafts import NOTE_KINDS
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line
from hardwon.engine.memories.lookup import Memory, find_memory, memories_by_prefix
from hardwon.engine.memories.records import EVENT_KINDS, to_datetime
from hardwon.engine.search.quoting import time_of
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

_NOTE_TIME = "(SELECT max(at) FROM note_versions WHERE note = notes.seq)"


def timeline(store: Store, caller: Caller, *, kind: str = "", around: str = "", limit: int) -> list[Memory]:
    """Return events and active notes, or memories of one kind, newest first. `around` is an id or an ISO time."""
    with store.reading() as db:
        sources = _sources(store, caller, kind)
        centre = _centre(store, caller, around) if around else (END_OF_TIME, 0)

        def side(comparison: str, order: str) -> list[tuple[int, int, str]]:
            nearest = f"WHERE (at, seq) {comparison} (?, ?) ORDER BY at {order}, seq {order} LIMIT ?"
            queries = [f"SELECT at, seq, id FROM ({source}) {nearest}" for source in sources]
            return sorted((row for sql in queries for row in rows(db, sql, *centre, limit)), reverse=True)

        earlier, later = side("<=", "DESC"), side(">", "ASC")
        # Half on each side, unless one side runs out.
        after = min(len(later), max(limit // 2, limit - len(earlier)))
        chosen = later[len(later) - after :] + earlier[: limit - after]
        return [memory for *_, memory_id in chosen for memory in memories_by_prefix(store, caller, memory_id)]


def _sources(store: Store, caller: Caller, kind: str) -> list[str]:
    events = f"SELECT at, seq, id FROM events WHERE {caller.visible_events(store)}"
    notes = f"SELECT {_NOTE_TIME} AS at, seq, id FROM notes WHERE status = 'active' AND {caller.visible_notes(store)}"
    sources = {
        "": [events, notes],
        "note": [notes],
        **{name: [f"{notes} AND content ->> 'kind' = '{name}'"] for name in NOTE_KINDS},
        "chain": [f"SELECT last_at AS at, 0 AS seq, id FROM chains WHERE {caller.visible_chains(store)}"],
        **{name: [f"{events} AND kind = '{name}'"] for name in EVENT_KINDS},
    }
    if kind not in sources:
        raise HardwonError(f"There is no kind {one_line(kind, 40)!r}. Use {', '.join(filter(None, sources))}.")
    return sources[kind]


def _centre(store: Store, caller: Caller, around: str) -> tuple[int, int]:
    """Return a time, and a number that orders the events of one millisecond."""
    around = around.strip()
    if not re.match(r"\d{4}-", around):
        memory = find_memory(store, caller, around)
        with store.reading() as db:
            seq = db.execute("SELECT seq FROM events WHERE id = ?", (memory.id,)).get
        return to_milliseconds(time_of(memory) or to_datetime(0)), seq or END_OF_TIME
    return to_milliseconds(parse_moment(around, time_of_day=time(12))), END_OF_TIME
