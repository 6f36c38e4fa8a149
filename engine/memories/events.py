"""Reads events."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.access.visibility import EVENT_IS_REJECTED
from hardwon.engine.base.events import Event
from hardwon.engine.memories.records import EventRecord, FileChange, to_datetime
from hardwon.engine.store.database import IN_JSON_LIST
from hardwon.engine.store.event_format import EVENT_COLUMNS, event_from_row
from hardwon.engine.store.events import newest_event_seq
from hardwon.engine.store.store import Store


def list_events(store: Store, caller: Caller, *, limit: int = 0, condition: str = "1") -> list[EventRecord]:
    """Return the newest events that meet an SQL `condition` first; all of them if `limit` is 0."""
    clause = f"1 AND {condition} ORDER BY events.at DESC, events.seq DESC LIMIT ?"
    return list(_select(store, caller, clause, limit or -1).values())


def events_after(store: Store, caller: Caller, seq: int, condition: str = "1") -> dict[int, EventRecord]:
    """Return what was stored after the event numbered `seq`, in that order."""
    return _select(store, caller, f"events.seq > ? AND +({condition}) ORDER BY events.seq LIMIT 1000", seq)


def newest_seq(store: Store) -> int:
    with store.reading() as db:
        return newest_event_seq(db)


def events_by_seq(store: Store, caller: Caller, seqs: Iterable[int]) -> dict[int, EventRecord]:
    return _select(store, caller, f"events.seq {IN_JSON_LIST}", json.dumps(list(seqs)))


def events_by_id(store: Store, caller: Caller, ids: Sequence[str]) -> list[EventRecord]:
    """Return those that the caller may see, in the order given."""
    found = {event.id: event for event in _select(store, caller, f"events.id {IN_JSON_LIST}", json.dumps(ids)).values()}
    return [found[event] for event in ids if event in found]


def events_by_prefix(store: Store, caller: Caller, prefix: str) -> list[EventRecord]:
    return list(_select(store, caller, "events.id BETWEEN ?1 AND ?1 || 'g' LIMIT 2", prefix).values())


def commits_by_hash(store: Store, caller: Caller, prefix: str) -> list[EventRecord]:
    in_any_project = "events.project IN (SELECT seq FROM projects) AND commit_hash != '' AND kind = 'commit'"
    return list(
        _select(store, caller, f"{in_any_project} AND commit_hash BETWEEN ?1 AND ?1 || 'g' LIMIT 2", prefix).values()
    )


def _select(store: Store, caller: Caller, clause: str, *values: str | int) -> dict[int, EventRecord]:
    with store.reading() as db:
        # A look-up by number or id must not be planned as a scan of the project.
        visible = caller.visible_events(store) if clause.startswith("1 ") else f"+({caller.visible_events(store)})"
        rows = db.execute(
            f"""
            SELECT {EVENT_COLUMNS}, projects.name, worktrees.root, {EVENT_IS_REJECTED}, (
                SELECT json_array(chains.id, chains.status)
                FROM chain_events CROSS JOIN chains ON chains.id = chain_events.chain
                WHERE chain_events.event = events.seq AND +({caller.visible_chains(store)})
                ORDER BY chains.last_at DESC LIMIT 1
            )
            FROM events
            LEFT JOIN projects ON projects.seq = events.project
            LEFT JOIN worktrees ON worktrees.seq = events.worktree
            WHERE {visible} AND {clause}
            """,
            values,
        ).fetchall()
    return {event.seq: _record(event, *row[-4:]) for row in rows for event in [event_from_row(row)]}


def _record(event: Event, project: Any, root: Any, rejected: Any, chain: Any) -> EventRecord:
    is_edit, is_command = event.kind in ("edit", "patch"), event.kind == "command"
    chain_id, chain_status = json.loads(chain) if chain else (None, None)
    return EventRecord(
        id=event.id,
        kind=event.kind,
        at=to_datetime(event.at) if event.at else None,
        recorded_at=to_datetime(event.recorded_at),
        live=bool(event.live),
        project=project or "",
        root=root or "",
        branch=event.branch,
        client=event.client,
        session=event.session,
        agent=event.agent,
        call_id=event.call_id,
        command=event.command,
        directory=event.path if is_command else "",
        outcome=event.outcome,
        basis=event.basis,
        exit_code=event.exit_code,
        duration_ms=event.duration_ms,
        remark=event.run.remark,
        errors=tuple(error.text for error in event.run.errors),
        excerpt=event.body if is_command else "",
        change=FileChange(event.path, event.body, event.change.added, event.change.removed) if is_edit else None,
        outside=event.change.is_outside,
        headline=event.headline,
        text="" if is_edit or is_command else event.body,
        commit=event.commit_hash,
        path="" if is_command else event.path,
        said_by=event.author,
        chain=chain_id,
        chain_status=chain_status,
        rejected=bool(rejected),
        role=event.role,
    )
