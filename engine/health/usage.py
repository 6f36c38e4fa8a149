"""How a project's memory has been used lately: activity by day, the errors that recur, and recalls with their cost."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from hardwon.engine.access.caller import Caller
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.search.quoting import estimate_tokens
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.store import Store

DAYS = 30
_TOP_ERRORS = 10
_COUNTED = ("kind = 'command'", "outcome = 'failed'", "kind = 'edit'")


@dataclass(frozen=True, slots=True)
class Day:
    date: date
    commands: int
    failures: int
    edits: int
    recalls: int


@dataclass(frozen=True, slots=True)
class RecurringError:
    text: str
    runs: int
    sessions: int
    last_at: datetime
    # The chain of its latest run.
    chain: str | None
    status: str | None


@dataclass(frozen=True, slots=True)
class RecallCost:
    """The recalls that were given for one reason."""

    reason: str
    recalls: int
    tokens: int


@dataclass(frozen=True, slots=True)
class Usage:
    # The oldest first.
    days: tuple[Day, ...]
    errors: tuple[RecurringError, ...]
    spending: tuple[RecallCost, ...]
    # The sessions that were told anything.
    sessions: int


def read_usage(store: Store, caller: Caller, now: datetime) -> Usage:
    """Days are the person's own, and so may differ in length."""
    dates = [now.astimezone().date() - timedelta(days=back) for back in range(DAYS - 1, -2, -1)]
    edges = [int(datetime.combine(day, time()).timestamp()) * 1000 for day in dates]
    events = (
        f"FROM events WHERE {caller.visible_events(store)} AND kind IN ('command', 'edit') AND at >= ?1 AND at < ?2"
    )
    recalls = f"FROM recalls WHERE {caller.visible_recalls(store)} AND at >= ?1 AND at < ?2"
    recalls += " AND seq NOT IN held_recalls"
    counts = ", ".join(f"count(*) FILTER (WHERE {test})" for test in _COUNTED)
    daily, whole = f"SELECT {counts}, (SELECT count(*) {recalls}) {events}", (edges[0], edges[-1])
    given: Counter[str] = Counter()
    cost: Counter[str] = Counter()
    with store.reading() as db:
        days = [Day(day, *db.execute(daily, span).get) for day, span in zip(dates, pairwise(edges), strict=False)]
        for reason, text in db.execute(f"SELECT reason, text {recalls}", whole):
            given[reason] += 1
            cost[reason] += estimate_tokens(text)
        sessions = db.execute(f"SELECT count(DISTINCT session) {recalls}", whole).get
        errors = _recurring(db, events, whole)
    spending = tuple(RecallCost(reason, given[reason], total) for reason, total in cost.most_common())
    return Usage(tuple(days), errors, spending, sessions)


def _recurring(db: Database, events: str, span: tuple[int, int]) -> tuple[RecurringError, ...]:
    """An error that many sessions met ranks above one that a single session ran into many times."""
    failed = f"SELECT seq, at, session, detail {events} AND outcome = 'failed' AND detail != ''"
    found = rows(
        db,
        "SELECT value ->> 'text', count(*), count(DISTINCT session), max(at), seq "
        f"FROM ({failed}), json_each(detail, '$.errors') "
        f"GROUP BY value ->> 'key' HAVING count(*) > 1 ORDER BY 3 DESC, 2 DESC, 4 DESC LIMIT {_TOP_ERRORS}",
        *span,
    )
    chain = "SELECT id, status FROM chain_events CROSS JOIN chains ON id = chain WHERE event = ? LIMIT 1"
    return tuple(
        RecurringError(text, runs, sessions, to_datetime(at), *(db.execute(chain, (seq,)).get or (None, None)))
        for text, runs, sessions, at, seq in found
    )
