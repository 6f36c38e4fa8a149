"""Reads one goal's milestones and items."""

from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import MINUTE, now
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

MAX_LEASE_MINUTES = 24 * 60
# Items under no milestone come first.
_WORK = """
SELECT work.id, work.kind, work.milestone, work.title, work.author, work.done_at, work.holder, work.leased_until
FROM work LEFT JOIN work AS head ON head.id = work.milestone WHERE work.goal = (SELECT seq FROM notes WHERE id = ?)
ORDER BY iif(work.kind = 'milestone', work.seq, coalesce(head.seq, 0)), work.kind = 'item', work.seq
"""


@dataclass(frozen=True, slots=True)
class Work:
    """A milestone or an item."""

    id: str
    kind: str
    milestone: str | None
    title: str
    author: str
    # A milestone is done when it has items, and all of them are.
    done: bool
    # `person` or `agent`, while a lease runs.
    held_by: str | None
    held_until: datetime | None

    @property
    def state(self) -> str:
        return "done" if self.done else "claimed" if self.held_by else "open"


def work_of(store: Store, caller: Caller, goal_id: str) -> tuple[Work, ...]:
    """The goal itself must have passed the read gate."""
    with store.reading() as db:
        found = rows(db, _WORK, goal_id)
    if caller.is_agent:
        gate = Gate(store.home, caller.place)
        found = [row for row in found if not gate.withholds(row[3])]
    work = []
    for work_id, kind, milestone, title, author, done_at, holder, until in found:
        ends = [done_at] if kind == "item" else [row[5] for row in found if row[2] == work_id]
        # A lease that outlasts the longest was taken before the clock went back.
        is_held = until is not None and 0 < until - now() <= MAX_LEASE_MINUTES * MINUTE
        lease = ("person" if holder == "person" else "agent", to_datetime(until)) if is_held else (None, None)
        work.append(Work(work_id, kind, milestone, title, author, bool(ends) and None not in ends, *lease))
    return tuple(work)


def checklist(store: Store, caller: Caller, goal_id: str) -> tuple[str, ...]:
    return tuple(
        f"- [{'x' if work.done else ' '}] {work.title}" if work.kind == "item" else f"## {work.title}"
        for work in work_of(store, caller, goal_id)
    )
