"""Reads goals with their milestones and items."""

from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.faults import HardwonError
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.notes import notes_where
from hardwon.engine.reads.records import NoteRecord, moment
from hardwon.engine.store.events import now
from hardwon.engine.store.store import Store, rows
from hardwon.engine.text import one_line, plain

MAX_LEASE_MINUTES = 24 * 60
_IS_GOAL = "content ->> 'kind' = 'goal'"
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


@dataclass(frozen=True, slots=True)
class Goal:
    note: NoteRecord
    # In order, each milestone before its items.
    work: tuple[Work, ...]

    @property
    def state(self) -> str:
        return self.note.status if self.note.status != "active" else "done" if self.note.done else "open"

    def items(self, under: Work | None = None) -> list[Work]:
        """Return every item, or those of a milestone; for an item, itself."""
        return [w for w in self.work if w.kind == "item" and (under is None or under.id in (w.milestone, w.id))]

    def progress(self, under: Work | None = None) -> str:
        items = self.items(under)
        return f"{sum(item.done for item in items)} of {len(items)} done" if items else "no items"


def list_goals(store: Store, caller: Caller, *, finished: bool = False, limit: int = 0) -> list[Goal]:
    """Return the open goals, and for the person the proposed ones. `finished` adds the done and archived ones."""
    which = "status NOT IN ('rejected', 'superseded')" if finished else "status IN ('active', 'pending') AND NOT done"
    order = "ORDER BY done OR status = 'archived', pinned DESC, notes.seq DESC LIMIT ?"
    with store.reading():
        notes = notes_where(store, caller, f"{_IS_GOAL} AND {which} {order}", limit or -1)
        return [goal_of(store, caller, note) for note in notes]


def find_work(store: Store, caller: Caller, prefix: str) -> tuple[Goal, Work | None]:
    """Return the goal that an id names; or the milestone or item that it names, with its goal."""
    wanted = plain(prefix).strip().lower()
    starts = "BETWEEN ?1 AND ?1 || 'g'"
    clause = f"{_IS_GOAL} AND (notes.id {starts} OR notes.seq IN (SELECT goal FROM work WHERE work.id {starts}))"
    found: list[tuple[Goal, Work | None]] = []
    with store.reading():
        for note in notes_where(store, caller.widest(), clause, wanted) if wanted else []:
            goal = goal_of(store, caller, note)
            found += [(goal, work) for work in (None, *goal.work) if (work or note).id.startswith(wanted)]
    if len(found) > 1:
        raise HardwonError(f"Several ids start with {wanted}. Give more of it.")
    if not found:
        raise HardwonError(
            f"No goal, milestone or item has the id {one_line(wanted, 40)!r}. List the goals for theirs."
        )
    return found[0]


def goal_of(store: Store, caller: Caller, note: NoteRecord) -> Goal:
    """`note` must have passed the read gate."""
    with store.reading() as db:
        found = rows(db, _WORK, note.id)
    if caller.is_agent:
        gate = Gate(store.home, caller.place)
        found = [row for row in found if not gate.withholds(row[3])]
    work = []
    for work_id, kind, milestone, title, author, done_at, holder, until in found:
        ends = [done_at] if kind == "item" else [row[5] for row in found if row[2] == work_id]
        # A lease that outlasts the longest was taken before the clock went back.
        is_held = until is not None and 0 < until - now() <= MAX_LEASE_MINUTES * 60_000
        lease = ("person" if holder == "person" else "agent", moment(until)) if is_held else (None, None)
        work.append(Work(work_id, kind, milestone, title, author, bool(ends) and None not in ends, *lease))
    return Goal(note, tuple(work))
