"""Light indexes of the sessions and of one session's events, so that a reader loads only what is on screen."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.events import TITLE
from hardwon.engine.base.text_matching import comparable, needle_of
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.sessions.outline import ends_with_answer
from hardwon.engine.sessions.ownership import events_of, owner_of
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

# No client reports that it is thinking, so a session counts as at work for this long after its last call or prompt.
AT_WORK = timedelta(minutes=2)

_KIND = """CASE
    WHEN kind != 'turn' THEN 'calls'
    WHEN detail = '' THEN 'answer'
    WHEN detail ->> 'role' != '' THEN detail ->> 'role'
    WHEN detail ->> 'by' IS 'person' THEN 'prompt'
    ELSE 'answer'
END"""


class SessionEnding(NamedTuple):
    """A session's id, and when it was last at work."""

    id: str
    at: datetime


class Passage(NamedTuple):
    """One turn, a run of calls and plans between two turns, or all that one subagent did between them."""

    # `prompt`, `answer`, `calls` or `subagent`.
    kind: str
    # Their ids, in order.
    events: list[str]


def session_endings(store: Store, caller: Caller) -> list[SessionEnding]:
    """Return every session, the latest first."""
    sql = f"SELECT owner, max(ended_at) FROM session_spans WHERE {caller.visible_session_spans(store)} GROUP BY owner"
    with store.reading() as db:
        return [SessionEnding(owner, to_datetime(at)) for owner, at in rows(db, f"{sql} ORDER BY 2 DESC, 1 DESC")]


def last_at_work(store: Store, caller: Caller) -> datetime | None:
    """Return when any session last was, or None if there is no session."""
    with store.reading() as db:
        at = db.execute(f"SELECT max(ended_at) FROM session_spans WHERE {caller.visible_session_spans(store)}").get
    return to_datetime(at) if at else None


def is_any_at_work(store: Store, caller: Caller, now: datetime) -> bool:
    sql = f"SELECT DISTINCT owner FROM session_spans WHERE ended_at > ? AND {caller.visible_session_spans(store)}"
    with store.reading() as db:
        recent = rows(db, sql, int((now - AT_WORK).timestamp() * 1000))
        return not all(ends_with_answer(db, caller.visible_events(store), owner) for (owner,) in recent)


def session_passages(store: Store, caller: Caller, session: str, limit: int = 0) -> list[Passage]:
    """Return a session's passages in order. With a `limit`, only as far as that many events."""
    with store.reading() as db:
        events = events_of(owner_of(db, session), caller.visible_events(store))
        found = rows(db, f"SELECT id, agent, {_KIND} FROM {events} ORDER BY at, seq LIMIT ?", limit or -1)
    passages: list[Passage] = []
    # Those that can still grow, by their agent. Subagents work at the same time, so their events are mixed.
    growing: dict[str, Passage] = {}
    for event, agent, kind in found:
        if kind == TITLE:
            continue
        if kind in ("prompt", "answer") and not agent:
            passages.append(Passage(kind, [event]))
            growing.clear()
        elif agent in growing:
            growing[agent].events.append(event)
        else:
            growing.pop("", None)
            growing[agent] = Passage("subagent" if agent else "calls", [event])
            passages.append(growing[agent])
    return passages


def find_in_session(store: Store, caller: Caller, session: str, text: str) -> Counter[str]:
    """Count the lines that have `text`, in either case, by the id of their event."""
    wanted, found = needle_of(text), Counter[str]()
    with store.reading() as db:
        events = events_of(owner_of(db, session), caller.visible_events(store))
        for event, *parts in db.execute(f"SELECT id, command, iif(kind = 'edit', path, ''), body FROM {events}"):
            whole = comparable("\n".join(parts))
            if wanted in whole:
                found[event] = sum(wanted in line for line in whole.split("\n"))
    return found
