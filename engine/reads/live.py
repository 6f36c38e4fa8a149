"""Pages through the events, the chains and the notes for the console, under a filter.

A page is found by its place in an index, never by an offset, so a million events cost no more than ten.
"""

import json
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from hardwon.engine.faults import HardwonError
from hardwon.engine.notes.draft import KINDS
from hardwon.engine.reads.caller import CHAIN_IS_REJECTED, Caller
from hardwon.engine.reads.chains import chains_by_id
from hardwon.engine.reads.events import events_by_seq
from hardwon.engine.reads.notes import notes_by_seq
from hardwon.engine.reads.recalls import recalls_by_seq
from hardwon.engine.reads.records import (
    NOTE_STATUSES,
    STATUSES,
    ChainRecord,
    Drop,
    EventRecord,
    FileChange,
    NoteRecord,
    RecallRecord,
    moment,
)
from hardwon.engine.reads.status import list_drops
from hardwon.engine.store.store import Store

T = TypeVar("T")
Entry = EventRecord | RecallRecord | Drop
# A time, an event's seq, and a recall's seq or 0, which puts a recall just after its event.
# A gap has no event, and a negative number.
Key = tuple[int, int, int]
_Sql = tuple[str, list[str]]

EVENT_FIELDS = ("status", "file", "session", "chain")
NOTE_FIELDS = ("status", "kind", "tag", "file")

# The events that Live lists. Commits, docs and talk are for Search.
_ACTIVITY = "events.kind IN ('command', 'edit')"
_FAR = sys.maxsize
_UNDATED = 1 - _FAR
_TERM = r'(!?)(?:({}):)?(?:"([^"]*)"?|(\S*))'
_ROW_STATUSES = {
    "pass": "events.outcome IS 'passed'",
    "fail": "events.outcome IS 'failed'",
    "ran": "(events.kind = 'command' AND ifnull(events.outcome, '') NOT IN ('passed', 'failed'))",
    "edit": "events.kind = 'edit'",
    "told": "0",
    "gap": "0",
}
_OTHER_SPELLINGS = {"passed": "pass", "failed": "fail", "unknown": "ran"}
_IN_CHAIN = (
    "EXISTS (SELECT 1 FROM chain_events CROSS JOIN chains ON chains.id = chain_events.chain "
    "WHERE chain_events.event = events.seq AND chains.status IS NOT NULL AND {})"
)
_OF_CHAIN = "EXISTS (SELECT 1 FROM chains WHERE chains.id = recalls.chain AND {})"
_HAS_EVENT = (
    "EXISTS (SELECT 1 FROM chain_events CROSS JOIN events ON events.seq = chain_events.event "
    "WHERE chain_events.chain = chains.id AND {})"
)


class FilterError(HardwonError):
    """A filter asks for something that no row can have."""


@dataclass(frozen=True, slots=True)
class Term:
    # One of the list's fields, or empty for a plain word.
    field: str
    value: str
    negated: bool


@dataclass(frozen=True, slots=True)
class Filter:
    terms: tuple[Term, ...] = ()

    @classmethod
    def parse(cls, text: str, fields: Sequence[str] = EVENT_FIELDS) -> "Filter":
        """Read a filter as it is being typed: a term with no value yet is left out."""
        found = re.findall(_TERM.format("|".join(fields)), text)
        return cls(tuple(Term(field, a or b, bool(bang)) for bang, field, a, b in found if a or b))

    def __bool__(self) -> bool:
        return bool(self.terms)


@dataclass(frozen=True, slots=True)
class Spot:
    """A row's place. Its key still finds the neighbours once the row itself is gone."""

    id: str
    key: Key = (0, 0, 0)


FIRST = Spot("", (-_FAR, 0, 0))
LAST = Spot("", (_FAR, 0, 0))


@dataclass(frozen=True, slots=True)
class Row(Generic[T]):
    spot: Spot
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
    """Return a number that grows with every forget and scrub, by any process."""
    with store.reading() as db:
        return db.execute("SELECT position FROM progress WHERE job = 'erasures'").get or 0


def has_events(store: Store, caller: Caller) -> bool:
    """Say whether there is a command or an edit."""
    with store.reading() as db:
        return bool(db.execute(f"SELECT 1 FROM events WHERE {_listed(store, caller)} LIMIT 1").fetchall())


def has_imports(store: Store, caller: Caller) -> bool:
    """Say whether there is an imported event among the oldest, which is where an import puts them."""
    oldest = f"SELECT live FROM events WHERE {_listed(store, caller)} ORDER BY at LIMIT 100"
    with store.reading() as db:
        return bool(db.execute(f"SELECT 1 FROM ({oldest}) WHERE NOT live LIMIT 1").fetchall())


def live_page(store: Store, caller: Caller, wanted: Filter, spot: Spot, span: int) -> Page[Entry]:
    """Return commands, edits, recalls and gaps, oldest first: the row at `spot`, and up to `span` either side."""
    gaps = _gaps(store, wanted)
    with store.reading() as db:
        before = _keys(store, caller, wanted, gaps, spot.key, span + 1, backwards=True)
        after = _keys(store, caller, wanted, gaps, spot.key, span + 2, backwards=False)
        keys = [*reversed(before[:span]), *after[: span + 1]]
        events = events_by_seq(store, caller, [seq for _, seq, recall in keys if not recall])
        recalls = recalls_by_seq(store, caller, [recall for _, _, recall in keys if recall > 0])
        told = json.dumps([recall.chain for recall in recalls.values()])
        sql = f"SELECT id FROM chains WHERE id IN (SELECT value FROM json_each(?)) AND {CHAIN_IS_REJECTED}"
        barred = {chain for (chain,) in db.execute(sql, (told,))} if recalls else set()
    rows: list[Row[Entry]] = []
    for key in keys:
        entry: Entry = gaps[key] if key[2] < 0 else recalls[key[2]] if key[2] else events[key[1]]
        if isinstance(entry, Drop):
            rows.append(Row(Spot(f"gap {key}", key), entry))
        else:
            rejected = entry.rejected if isinstance(entry, EventRecord) else entry.chain in barred
            rows.append(Row(Spot(entry.id, key), entry, rejected))
    cursor = max(0, min(len(before), span, len(rows) - 1))
    return Page(tuple(rows), cursor, len(before) > span, len(after) > span + 1)


def count_live(store: Store, caller: Caller, wanted: Filter) -> tuple[int, int]:
    """Return how many of Live's rows match, and how many there are."""

    def count(wanted: Filter) -> int:
        total = len(_gaps(store, wanted))
        for table, gate, condition in (
            ("events", _listed(store, caller), _event_condition),
            ("recalls", caller.recalls(store), _recall_condition),
        ):
            sql, values = _where(wanted, condition)
            total += db.execute(f"SELECT count(*) FROM {table} WHERE {gate} AND {sql}", values).get
        return total

    with store.reading() as db:
        return count(wanted), count(Filter())


def count_live_after(store: Store, caller: Caller, wanted: Filter, spot: Spot, most: int) -> int:
    at, seq, recall = spot.key
    with store.reading():
        return len(_keys(store, caller, wanted, _gaps(store, wanted), (at, seq, recall + 1), most, backwards=False))


def chains_page(store: Store, caller: Caller, wanted: Filter, spot: Spot, span: int) -> Page[ChainRecord]:
    """Return chains, newest first, around `spot`. A chain moves as it grows, so its id is tried first."""
    sql, values = _where(wanted, _chain_condition)
    with store.reading() as db:
        cursor = db.execute(
            f"SELECT -last_at, id FROM chains WHERE {caller.chains(store)} AND {sql} ORDER BY last_at DESC, id",
            values,
        )
        found: list[tuple[int, str]] = list(cursor)
        ids = [chain for _, chain in found]
        index = ids.index(spot.id) if spot.id in ids else bisect_left(found, spot.key[0], key=lambda row: row[0])
        index = max(0, min(index, len(found) - 1))
        start, end = max(0, index - span), index + span + 1
        records = chains_by_id(store, caller, ids[start:end])
    rows = tuple(Row(Spot(chain, (at, 0, 0)), records[chain]) for at, chain in found[start:end])
    return Page(rows, index - start, start > 0, end < len(found), start, len(found))


def count_chains(store: Store, caller: Caller, wanted: Filter) -> tuple[int, int]:
    sql, values = _where(wanted, _chain_condition)
    with store.reading() as db:
        query = f"SELECT count(*) FILTER (WHERE {sql}), count(*) FROM chains WHERE {caller.chains(store)}"
        matching, total = db.execute(query, values).get
    return matching, total


def notes_page(store: Store, caller: Caller, wanted: Filter, spot: Spot, span: int) -> Page[NoteRecord]:
    """Return notes of any status around `spot`: the pinned first, then the newest."""
    sql, values = _where(wanted, _note_condition)
    with store.reading() as db:
        query = f"SELECT -pinned, -created_at, -seq, id FROM notes WHERE {caller.notes(store)} AND {sql}"
        spots = [Spot(row[3], row[:3]) for row in db.execute(f"{query} ORDER BY 1, 2, 3", values)]
        ids = [other.id for other in spots]
        index = ids.index(spot.id) if spot.id in ids else bisect_left(spots, spot.key, key=lambda other: other.key)
        index = max(0, min(index, len(spots) - 1))
        start, end = max(0, index - span), index + span + 1
        records = notes_by_seq(store, caller, [-other.key[2] for other in spots[start:end]])
    rows = tuple(Row(other, records[-other.key[2]]) for other in spots[start:end])
    return Page(rows, index - start, start > 0, end < len(spots), start, len(spots))


def count_notes(store: Store, caller: Caller, wanted: Filter) -> tuple[int, int]:
    sql, values = _where(wanted, _note_condition)
    with store.reading() as db:
        query = f"SELECT count(*) FILTER (WHERE {sql}), count(*) FROM notes WHERE {caller.notes(store)}"
        matching, total = db.execute(query, values).get
    return matching, total


def patches_of(store: Store, caller: Caller, event_id: str) -> tuple[FileChange, ...]:
    """Return the changes of a commit, by path; of any other event, none."""
    sql = (
        "SELECT patch.seq FROM events own JOIN events patch USING (project, commit_hash) "
        "WHERE own.id = ? AND own.kind = 'commit' AND patch.kind = 'patch' AND patch.commit_hash != ''"
    )
    with store.reading() as db:
        patches = events_by_seq(store, caller.widest(), [seq for (seq,) in db.execute(sql, (event_id,))])
    return tuple(sorted((patch.change for patch in patches.values() if patch.change), key=lambda change: change.path))


def _listed(store: Store, caller: Caller) -> str:
    return f"{caller.events(store)} AND {_ACTIVITY}"


def _keys(
    store: Store,
    caller: Caller,
    wanted: Filter,
    gaps: dict[Key, Drop],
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
    events, event_values = _where(wanted, _event_condition)
    recalls, recall_values = _where(wanted, _recall_condition)
    events = f"FROM events WHERE {_listed(store, caller)} AND {events}"
    queries: list[tuple[str, list[str | int]]] = [
        (
            f"SELECT at, seq, 0 {events} AND (at, seq) {beyond} (?, ?) ORDER BY at {order}, seq {order}",
            [*event_values, at, seq],
        ),
        (
            f"SELECT at, ifnull(event, 0), seq FROM recalls WHERE {caller.recalls(store)} AND {recalls} "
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


def _gaps(store: Store, wanted: Filter) -> dict[Key, Drop]:
    def matches(term: Term, drop: Drop) -> bool:
        if term.field == "status":
            return "gap" in _statuses(term)
        return not term.field and term.value.casefold() in f"{drop.client} {drop.reason}".casefold()

    return {
        ((drop.at - moment(0)) // timedelta(milliseconds=1), 0, number - _FAR): drop
        for number, drop in enumerate(list_drops(store.home))
        if all(matches(term, drop) != term.negated for term in wanted.terms)
    }


def _where(wanted: Filter, condition: Callable[[Term], _Sql]) -> _Sql:
    parts, values = ["1"], []
    for term in wanted.terms:
        sql, more = condition(term)
        parts.append(f"{'NOT ' if term.negated else ''}({sql})")
        values += more
    return " AND ".join(parts), values


def _statuses(term: Term, known: tuple[str, ...] = (*_ROW_STATUSES, *STATUSES)) -> list[str]:
    """Return the statuses that start with any of the term's comma-separated words."""
    found = []
    for word in filter(None, term.value.lower().split(",")):
        starts = [status for status in known if status.startswith(word)]
        starts = starts or [s for other, s in _OTHER_SPELLINGS.items() if other.startswith(word) and s in known]
        if not starts:
            raise FilterError(f'There is no {term.field} "{word}" here. Use {", ".join(known)}.')
        found += starts
    return found


def _status_in(statuses: list[str]) -> str:
    return "chains.status IN ({})".format(", ".join(f"'{status}'" for status in statuses))


def _contains(value: str, *columns: str, at_start: bool = False) -> _Sql:
    """Match `value` as plain text, in either case."""
    if value.isascii():
        operator, anything, pattern = "LIKE ? ESCAPE '\\'", "%", re.sub(r"[\\%_]", r"\\\g<0>", value)
    else:
        # LIKE folds only ASCII, so each letter's cases are spelled out.
        cases = ("".join(sorted({c for c in (x, x.lower(), x.upper()) if len(c) == 1})) for x in value)
        operator, anything = "GLOB ?", "*"
        pattern = "".join(f"[{both}]" if len(both) > 1 or both in "*?[" else both for both in cases)
    pattern = ("" if at_start else anything) + pattern + anything
    return " OR ".join(f"{column} {operator}" for column in columns), [pattern] * len(columns)


def _event_condition(term: Term) -> _Sql:
    if term.field == "status":
        statuses = _statuses(term)
        parts = [_ROW_STATUSES[status] for status in statuses if status in _ROW_STATUSES]
        of_chains = [status for status in statuses if status in STATUSES]
        return " OR ".join([*parts, _IN_CHAIN.format(_status_in(of_chains)) if of_chains else "0"]), []
    if term.field == "session":
        return _contains(term.value, "events.session", at_start=True)
    if term.field == "chain":
        sql, values = _contains(term.value, "chains.id", at_start=True)
        return _IN_CHAIN.format(sql), values
    edited, output = (
        "iif(events.kind = 'edit', events.path, '')",
        "iif(events.kind = 'edit', '', events.body)",
    )
    if term.field == "file":
        named = "(SELECT group_concat(value ->> 'path') FROM json_each(events.detail, '$.errors'))"
        return _contains(
            term.value,
            edited,
            f"iif(events.outcome IS 'failed' AND events.detail != '', ifnull({named}, ''), '')",
        )
    return _contains(term.value, "events.command", edited, output)


def _recall_condition(term: Term) -> _Sql:
    if term.field == "status":
        statuses = _statuses(term)
        return "1" if "told" in statuses else _OF_CHAIN.format(_status_in(statuses)), []
    if term.field in ("session", "chain"):
        return _contains(term.value, f"ifnull(recalls.{term.field}, '')", at_start=True)
    return _contains(term.value, "recalls.summary", *(() if term.field else ("recalls.text",)))


def _chain_condition(term: Term) -> _Sql:
    if term.field == "status":
        return _status_in(_statuses(term, STATUSES)), []
    if term.field == "chain":
        return _contains(term.value, "chains.id", at_start=True)
    sql, values = _event_condition(term)
    return _HAS_EVENT.format(f"({sql})"), values


def _note_condition(term: Term) -> _Sql:
    if term.field in ("status", "kind"):
        column, known = ("notes.status", NOTE_STATUSES) if term.field == "status" else ("content ->> 'kind'", KINDS)
        found = _statuses(term, known)
        return f"{column} IN ({', '.join('?' * len(found))})", found
    if term.field == "tag":
        sql, values = _contains(term.value, "value", at_start=True)
        return f"EXISTS (SELECT 1 FROM json_each(content, '$.tags') WHERE {sql})", values
    lists = ("paths",) if term.field else ("paths", "tags", "triggers")
    columns = [f"ifnull((SELECT group_concat(value, char(10)) FROM json_each(content, '$.{n}')), '')" for n in lists]
    return _contains(term.value, *columns, *(() if term.field else ("content ->> 'headline'", "content ->> 'body'")))
