"""Pages through the events, the chains and the notes for the console, under a filter.

A page is found by its place in an index, never by an offset, so a million events cost no more than ten.
A filter has no index, and scans the events until its page is full.
"""

import json
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from hardwon.engine.access.caller import Caller
from hardwon.engine.access.visibility import CHAIN_IS_REJECTED
from hardwon.engine.memories.chains import CHAIN_IS_ROUTINE, chains_by_id
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.memories.filters import (
    Filter,
    Term,
    chain_condition,
    event_condition,
    filter_sql,
    note_condition,
    recall_condition,
    statuses_of,
)
from hardwon.engine.memories.notes import notes_by_seq
from hardwon.engine.memories.recalls import recalls_by_seq
from hardwon.engine.memories.records import (
    ChainRecord,
    DroppedCall,
    EventRecord,
    FileChange,
    NoteRecord,
    RecallRecord,
    to_datetime,
)
from hardwon.engine.memories.status import list_drops
from hardwon.engine.store.database import IN_JSON_LIST, Database
from hardwon.engine.store.progress import erasure_count
from hardwon.engine.store.store import Store

T = TypeVar("T")
Entry = EventRecord | RecallRecord | DroppedCall
# A time, an event's seq, and a recall's seq or 0, which puts a recall just after its event.
# A gap has no event, and a negative number.
Key = tuple[int, int, int]
# The events that Live lists. Commits, docs and conversations are for Search.
_ACTIVITY = "events.kind IN ('command', 'edit')"
_FAR = sys.maxsize
_UNDATED = 1 - _FAR


@dataclass(frozen=True, slots=True)
class RowPosition:
    """A row's place. Its key still finds the neighbours once the row itself is gone."""

    id: str
    key: Key = (0, 0, 0)


FIRST = RowPosition("", (-_FAR, 0, 0))
LAST = RowPosition("", (_FAR, 0, 0))


@dataclass(frozen=True, slots=True)
class Row(Generic[T]):
    position: RowPosition
    record: T
    # In Live: the event, or the chain behind the recall, is withheld from agents.
    rejected: bool = False


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    rows: tuple[Row[T], ...]
    # The row that was asked for, or the nearest.
    cursor: int
    more_before: bool
    more_after: bool
    # How many rows precede these, and how many match. Events are too many to count, and leave both 0.
    offset: int = 0
    total: int = 0
    # How many routine chains were left out.
    folded: int = 0


class Fold:
    """Remembers which resolved chains are routine. Judging one parses all of it, which is too slow for each page."""

    def __init__(self) -> None:
        self._verdicts: dict[tuple[int, str], bool] = {}

    def routine_among(self, db: Database, chains: list[tuple[int, str]]) -> set[str]:
        """Each chain is given by its latest time, negated, and its id. So one that has grown is judged again."""
        new = json.dumps([chain for at, chain in chains if (at, chain) not in self._verdicts])
        sql = f"SELECT -last_at, id, {CHAIN_IS_ROUTINE} FROM chains WHERE id {IN_JSON_LIST}"
        for at, chain, is_routine in db.execute(sql, (new,)):
            self._verdicts[at, chain] = bool(is_routine)
        return {chain for at, chain in chains if self._verdicts[at, chain]}


@contextmanager
def interruptible(store: Store, abandoned: Callable[[], bool]) -> Iterator[None]:
    """Make this thread's reads raise `StoreError` soon after `abandoned` turns true."""
    db = store.connection()
    raised = False

    def check() -> bool:
        nonlocal raised
        # Only once, so that the rollback is not interrupted too.
        stop = not raised and abandoned()
        raised = raised or stop
        return stop

    db.set_progress_handler(check, 500_000)
    try:
        yield
    finally:
        db.set_progress_handler(None)


def count_erasures(store: Store) -> int:
    with store.reading() as db:
        return erasure_count(db)


def has_events(store: Store, caller: Caller) -> bool:
    """Say whether there is a command or an edit."""
    with store.reading() as db:
        return bool(db.execute(f"SELECT 1 FROM events WHERE {_listed(store, caller)} LIMIT 1").fetchall())


def has_imports(store: Store, caller: Caller) -> bool:
    """Say whether there is an imported event among the oldest, which is where an import puts them."""
    oldest = f"SELECT live FROM events WHERE {_listed(store, caller)} ORDER BY at LIMIT 100"
    with store.reading() as db:
        return bool(db.execute(f"SELECT 1 FROM ({oldest}) WHERE NOT live LIMIT 1").fetchall())


def live_page(store: Store, caller: Caller, wanted: Filter, position: RowPosition, span: int) -> Page[Entry]:
    """Return commands, edits, recalls and gaps, oldest first: the row at `position`, and up to `span` either side."""
    gaps = _gaps(store, wanted)
    with store.reading() as db:
        before = _keys(store, caller, wanted, gaps, position.key, span + 1, backwards=True)
        after = _keys(store, caller, wanted, gaps, position.key, span + 2, backwards=False)
        keys = [*reversed(before[:span]), *after[: span + 1]]
        events = events_by_seq(store, caller, [seq for _, seq, recall in keys if not recall])
        recalls = recalls_by_seq(store, caller, [recall for _, _, recall in keys if recall > 0])
        recalled_chains = json.dumps([recall.chain for recall in recalls.values()])
        sql = f"SELECT id FROM chains WHERE id {IN_JSON_LIST} AND {CHAIN_IS_REJECTED}"
        rejected_chains = {chain for (chain,) in db.execute(sql, (recalled_chains,))} if recalls else set()
    rows: list[Row[Entry]] = []
    for key in keys:
        entry: Entry = gaps[key] if key[2] < 0 else recalls[key[2]] if key[2] else events[key[1]]
        if isinstance(entry, DroppedCall):
            rows.append(Row(RowPosition(f"gap {key}", key), entry))
        else:
            rejected = entry.rejected if isinstance(entry, EventRecord) else entry.chain in rejected_chains
            rows.append(Row(RowPosition(entry.id, key), entry, rejected))
    cursor = max(0, min(len(before), span, len(rows) - 1))
    return Page(tuple(rows), cursor, len(before) > span, len(after) > span + 1)


def count_live(store: Store, caller: Caller, wanted: Filter) -> tuple[int, int]:
    """Return how many of Live's rows match, and how many there are."""

    def count(wanted: Filter) -> int:
        total = len(_gaps(store, wanted))
        for table, gate, condition in (
            ("events", _listed(store, caller), event_condition),
            ("recalls", caller.visible_recalls(store), recall_condition),
        ):
            sql, values = filter_sql(store, wanted, condition)
            total += db.execute(f"SELECT count(*) FROM {table} WHERE {gate} AND {sql}", values).get
        return total

    with store.reading() as db:
        return count(wanted), count(Filter())


def count_live_after(store: Store, caller: Caller, wanted: Filter, position: RowPosition, most: int) -> int:
    at, seq, recall = position.key
    with store.reading():
        return len(_keys(store, caller, wanted, _gaps(store, wanted), (at, seq, recall + 1), most, backwards=False))


def chains_page(
    store: Store, caller: Caller, wanted: Filter, position: RowPosition, span: int, fold: Fold | None = None
) -> Page[ChainRecord]:
    """Return chains, newest first, around `position`. A chain moves as it grows, so its id is tried first.

    `fold` leaves out the routine ones, but never the one at `position`, nor any that a filter matches.
    """
    sql, values = filter_sql(store, wanted, chain_condition)
    with store.reading() as db:
        listed = f"FROM chains WHERE {caller.visible_chains(store)} AND {sql} ORDER BY last_at DESC, id"
        every = list(db.execute(f"SELECT -last_at, id, status = 'resolved' {listed}", values))
        resolved = [(at, chain) for at, chain, is_resolved in every if is_resolved]
        routine = fold.routine_among(db, resolved) - {position.id} if fold and not wanted else set()
        found = [(at, chain) for at, chain, _ in every if chain not in routine]
        ids = [chain for _, chain in found]
        index = (
            ids.index(position.id)
            if position.id in ids
            else bisect_left(found, position.key[0], key=lambda row: row[0])
        )
        index = max(0, min(index, len(found) - 1))
        start, end = max(0, index - span), index + span + 1
        records = chains_by_id(store, caller, ids[start:end])
    rows = tuple(Row(RowPosition(chain, (at, 0, 0)), records[chain]) for at, chain in found[start:end])
    return Page(rows, index - start, start > 0, end < len(found), start, len(found), len(every) - len(found))


def count_chains(store: Store, caller: Caller, wanted: Filter) -> tuple[int, int]:
    sql, values = filter_sql(store, wanted, chain_condition)
    with store.reading() as db:
        query = f"SELECT count(*) FILTER (WHERE {sql}), count(*) FROM chains WHERE {caller.visible_chains(store)}"
        matching, total = db.execute(query, values).get
    return matching, total


def notes_page(store: Store, caller: Caller, wanted: Filter, position: RowPosition, span: int) -> Page[NoteRecord]:
    """Return notes of any status around `position`: the pinned first, then the newest."""
    sql, values = filter_sql(store, wanted, note_condition)
    with store.reading() as db:
        query = f"SELECT -pinned, -created_at, -seq, id FROM notes WHERE {caller.visible_notes(store)} AND {sql}"
        spots = [RowPosition(row[3], row[:3]) for row in db.execute(f"{query} ORDER BY 1, 2, 3", values)]
        ids = [other.id for other in spots]
        index = (
            ids.index(position.id)
            if position.id in ids
            else bisect_left(spots, position.key, key=lambda other: other.key)
        )
        index = max(0, min(index, len(spots) - 1))
        start, end = max(0, index - span), index + span + 1
        records = notes_by_seq(store, caller, [-other.key[2] for other in spots[start:end]])
    rows = tuple(Row(other, records[-other.key[2]]) for other in spots[start:end])
    return Page(rows, index - start, start > 0, end < len(spots), start, len(spots))


def count_notes(store: Store, caller: Caller, wanted: Filter) -> tuple[int, int]:
    sql, values = filter_sql(store, wanted, note_condition)
    with store.reading() as db:
        query = f"SELECT count(*) FILTER (WHERE {sql}), count(*) FROM notes WHERE {caller.visible_notes(store)}"
        matching, total = db.execute(query, values).get
    return matching, total


def patches_of(store: Store, caller: Caller, event_id: str) -> tuple[FileChange, ...]:
    """Return the changes of a commit, by path; of any other event, none."""
    sql = (
        "SELECT patch.seq FROM events own JOIN events patch USING (project, commit_hash) "
        "WHERE own.id = ? AND own.kind = 'commit' AND patch.kind = 'patch' AND patch.commit_hash != ''"
    )
    with store.reading() as db:
        patches = events_by_seq(store, caller.with_widest_scope(), [seq for (seq,) in db.execute(sql, (event_id,))])
    return tuple(sorted((patch.change for patch in patches.values() if patch.change), key=lambda change: change.path))


def _listed(store: Store, caller: Caller) -> str:
    return f"{caller.visible_events(store)} AND {_ACTIVITY}"


def _keys(
    store: Store,
    caller: Caller,
    wanted: Filter,
    gaps: dict[Key, DroppedCall],
    start: Key,
    limit: int,
    *,
    backwards: bool,
) -> list[Key]:
    """Return the nearest keys that are before `start`, or else those from it on."""
    beyond, order = ("<", "DESC") if backwards else (">=", "ASC")
    at, seq, recall = start
    # An event's key ends in 0, so it precedes the keys of its own recalls.
    seq += recall > 0
    events, event_values = filter_sql(store, wanted, event_condition)
    recalls, recall_values = filter_sql(store, wanted, recall_condition)
    events = f"FROM events WHERE {_listed(store, caller)} AND {events}"
    queries: list[tuple[str, list[str | int]]] = [
        (
            f"SELECT at, seq, 0 {events} AND (at, seq) {beyond} (?, ?) ORDER BY at {order}, seq {order}",
            [*event_values, at, seq],
        ),
        (
            f"SELECT at, ifnull(event, 0), seq FROM recalls WHERE {caller.visible_recalls(store)} AND {recalls} "
            f"AND (at, ifnull(event, 0), seq) {beyond} (?, ?, ?) ORDER BY 1 {order}, 2 {order}, 3 {order}",
            [*recall_values, *start],
        ),
        # NULL compares with nothing, so the undated events, which come first, need a query of their own.
        (
            f"SELECT {_UNDATED}, seq, 0 {events} AND at IS NULL AND seq {beyond} ? ORDER BY seq {order}",
            [*event_values, seq if at == _UNDATED else _FAR if at > _UNDATED else 0],
        ),
    ]
    keys = [key for key in gaps if (key < start) == backwards]
    with store.reading() as db:
        for sql, values in queries:
            keys.extend(db.execute(f"{sql} LIMIT {limit:d}", values))
    return sorted(keys, reverse=backwards)[:limit]


def _gaps(store: Store, wanted: Filter) -> dict[Key, DroppedCall]:
    def matches(term: Term, drop: DroppedCall) -> bool:
        if term.field == "status":
            return "gap" in statuses_of(term)
        return not term.field and term.value.casefold() in f"{drop.client} {drop.reason}".casefold()

    return {
        ((drop.at - to_datetime(0)) // timedelta(milliseconds=1), 0, number - _FAR): drop
        for number, drop in enumerate(list_drops(store.home))
        if all(matches(term, drop) != term.negated for term in wanted.terms)
    }
