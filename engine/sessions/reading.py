"""Lists sessions, finds one, and pages through its events."""

from collections.abc import Iterable
from contextlib import closing

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import TITLE
from hardwon.engine.base.text import one_line, plain
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.memories.lookup import memories_by_prefix
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.sessions.filters import NO_FILTER, SessionFilter
from hardwon.engine.sessions.outline import read_span
from hardwon.engine.sessions.ownership import events_of, owner_of
from hardwon.engine.sessions.records import SessionRecord, build_record
from hardwon.engine.store.database import Database, rows, sql_literal
from hardwon.engine.store.store import Store

_FEW = 500
_IS_NO_TITLE = f"NOT (kind = 'turn' AND detail != '' AND detail ->> 'role' IS '{TITLE}')"


def list_sessions(
    store: Store, caller: Caller, wanted: SessionFilter = NO_FILTER, limit: int = 0, before: SessionRecord | None = None
) -> list[SessionRecord]:
    """Return the sessions that were last at work first; all of them if `limit` is 0.

    For the next page, give the last record of this one as `before`.
    """
    found: list[SessionRecord] = []
    with store.reading() as db:
        spans, events, chains = _visible(store, caller)
        # The inner queries' `session_spans` hide the outer one's name, so the same conditions serve all three.
        its_spans = "FROM session_spans INDEXED BY session_spans_by_owner WHERE owner = latest.owner"
        in_scope = f"SELECT owner, ended_at FROM session_spans {_narrowed(db, wanted, spans)} {spans}"
        conditions = [f"ended_at = (SELECT max(ended_at) {its_spans} AND {spans})"]
        if wanted:
            conditions.append(f"EXISTS (SELECT 1 {its_spans} AND {spans} AND {wanted.session_spans()})")
        if wanted.since:
            conditions.append(f"ended_at >= {wanted.since.timestamp() * 1000:.0f}")
        if before:
            conditions.append(f"(ended_at, owner) < ({before.ended.timestamp() * 1000:.0f}, :before)")
        sql = f"SELECT DISTINCT owner, ended_at FROM ({in_scope}) AS latest WHERE {' AND '.join(conditions)}"
        values = {"before": before and before.id}
        with closing(db.execute(f"{sql} ORDER BY ended_at DESC, owner DESC", values)) as cursor:
            for owner, _ in cursor:
                span = read_span(db, spans, owner)
                if span and (record := build_record(db, span, events, chains)):
                    found.append(record)
                if limit and len(found) == limit:
                    break
    return found


def sessions_by_id(store: Store, caller: Caller, ids: Iterable[str]) -> dict[str, SessionRecord]:
    """Return those that the caller may see, by the ids that were given. A fork's id gives the session it counts as."""
    with store.reading() as db:
        spans, events, chains = _visible(store, caller)
        found = {session: read_span(db, spans, owner_of(db, session)) for session in ids}
        records = {session: span and build_record(db, span, events, chains) for session, span in found.items()}
    return {session: record for session, record in records.items() if record}


def session_ids_by_prefix(store: Store, caller: Caller, prefix: str) -> list[str]:
    """Return at most two sessions whose ids, or whose forks' ids, start so. A whole id gives only its own."""
    sql = (
        "SELECT owner, max(?1 IN (session, owner)) AS is_whole FROM session_spans "
        "WHERE (session BETWEEN ?1 AND ?1 || char(1114111) OR owner BETWEEN ?1 AND ?1 || char(1114111)) "
        f"AND +({caller.visible_session_spans(store)}) GROUP BY owner ORDER BY is_whole DESC LIMIT 2"
    )
    with store.reading() as db:
        found = rows(db, sql, prefix) if prefix else []
    return [owner for owner, is_whole in found if is_whole] or [owner for owner, _ in found]


def resolve_session(store: Store, caller: Caller, prefix: str) -> str:
    """Return the id of the one session that starts with `prefix`, or else `prefix`: a shell's session has no record.

    The person may name one of any project.
    """
    wanted = plain(prefix).strip()
    for asker in (caller, caller.with_widest_scope()):
        found = session_ids_by_prefix(store, asker, wanted)
        if len(found) > 1:
            raise HardwonError(f"Several sessions start with {one_line(wanted, 40)!r}. Give more of its id.")
        if found:
            return found[0]
    return wanted


def find_named_session(store: Store, caller: Caller, prefix: str) -> SessionRecord | None:
    """For an id that may be a session's or any other memory's. Return None unless it is a session's."""
    wanted = plain(prefix).strip()
    for asker in (caller, caller.with_widest_scope()):
        found = session_ids_by_prefix(store, asker, wanted)
        if found != [wanted] and memories_by_prefix(store, asker, wanted.lower()):
            if found:
                raise HardwonError(f"Several ids start with {wanted}, such as {found[0]}. Give more of it.")
            return None
        if found:
            session = resolve_session(store, asker, wanted)
            return sessions_by_id(store, asker, [session]).get(session)
    return None


def load_session(store: Store, caller: Caller, prefix: str) -> SessionRecord:
    """Return the session that `resolve_session` finds."""
    session = resolve_session(store, caller, prefix)
    for asker in (caller, caller.with_widest_scope()):
        if found := sessions_by_id(store, asker, [session]):
            return found[session]
    raise HardwonError(f"No session has the id {one_line(plain(prefix), 40)!r}. `hardwon sessions` lists them.")


def session_events(
    store: Store, caller: Caller, session: str, *, after: str = "", before: str = "", limit: int = 0, kind: str = ""
) -> list[EventRecord]:
    """Return a session's events in order, those of its subagents and forks too, apart from its titles.

    `after` and `before` are ids of events. With `before`, the last `limit` of them are returned, and else the first.
    """
    with store.reading() as db:
        conditions = [caller.visible_events(store), _IS_NO_TITLE, "?1 IN ('', kind)"]
        if after:
            conditions.append("(at, seq) > (SELECT at, seq FROM events WHERE id = ?2)")
        if before:
            conditions.append("(at, seq) < (SELECT at, seq FROM events WHERE id = ?3)")
        events = events_of(owner_of(db, session), " AND ".join(conditions))
        sql = f"SELECT at, seq FROM {events} ORDER BY {'at DESC, seq DESC' if before else 'at, seq'} LIMIT ?4"
        found = rows(db, sql, kind, after, before, limit or -1)
        records = events_by_seq(store, caller, (seq for _, seq in found))
    return [records[seq] for _, seq in sorted(found)]


def _narrowed(db: Database, wanted: SessionFilter, visible_spans: str) -> str:
    """Return the start of a WHERE clause. Going through all sessions by time is slow only where few of them pass."""
    if candidates := wanted.candidates(visible_spans):
        found = rows(db, f"{candidates} LIMIT {_FEW + 1}")
        if len(found) <= _FEW:
            owners = ", ".join(sql_literal(owner) for (owner,) in set(found))
            return f"INDEXED BY session_spans_by_owner WHERE owner IN ({owners}) AND" if found else "WHERE 0 AND"
    return "WHERE"


def _visible(store: Store, caller: Caller) -> tuple[str, str, str]:
    return caller.visible_session_spans(store), caller.visible_events(store), caller.visible_chains(store)
