"""Reads goals with their milestones and items, and words them as plain text."""

from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, one_line, plain
from hardwon.engine.memories.checklists import Work, work_of
from hardwon.engine.memories.notes import notes_where
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

_IS_GOAL = "content ->> 'kind' = 'goal'"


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
        return [Goal(note, work_of(store, caller, note.id)) for note in notes]


def find_work(store: Store, caller: Caller, prefix: str) -> tuple[Goal, Work | None]:
    """Return the goal that an id names; or the milestone or item that it names, with its goal."""
    wanted = plain(prefix).strip().lower()
    starts = "BETWEEN ?1 AND ?1 || 'g'"
    clause = f"{_IS_GOAL} AND (notes.id {starts} OR notes.seq IN (SELECT goal FROM work WHERE work.id {starts}))"
    found: list[tuple[Goal, Work | None]] = []
    with store.reading():
        for note in notes_where(store, caller.with_widest_scope(), clause, wanted) if wanted else []:
            goal = Goal(note, work_of(store, caller, note.id))
            found += [(goal, work) for work in (None, *goal.work) if (work or note).id.startswith(wanted)]
    if len(found) > 1:
        raise HardwonError(f"Several ids start with {wanted}. Give more of it.")
    if not found:
        raise HardwonError(
            f"No goal, milestone or item has the id {one_line(wanted, 40)!r}. List the goals for theirs."
        )
    return found[0]


def work_id(store: Store, prefix: str) -> str | None:
    """Return the id of the one milestone or item that `prefix`, of at least a short id's length, names."""
    wanted = plain(prefix).strip().lower()
    with store.reading() as db:
        found = rows(db, "SELECT id FROM work WHERE id BETWEEN ?1 AND ?1 || 'g'", wanted)
    return found[0][0] if len(found) == 1 and len(wanted) >= SHORT_ID else None


def goal_line(goal: Goal) -> str:
    state = "" if goal.state == "open" else f"{goal.state}, "
    return f"{goal.note.id[:SHORT_ID]} goal: {goal.note.headline} ({state}{goal.progress()})"


def goal_text(goal: Goal, *, with_done: bool = True) -> str:
    lines = [goal_line(goal), *(f"  {line}" for line in goal.note.body.splitlines())]
    for work in goal.work:
        if with_done or not work.done:
            indent = "    " if work.milestone else "  "
            lines.append(indent + work_line(work) + (f" ({goal.progress(work)})" if work.kind == "milestone" else ""))
    return "\n".join(lines)


def work_line(work: Work) -> str:
    label = "milestone" if work.kind == "milestone" else work.state
    remarks = "; ".join(remarks_on(work))
    return f"{work.id[:SHORT_ID]} {label}: {work.title}" + (f" ({remarks})" if remarks else "")


def remarks_on(work: Work) -> list[str]:
    remarks = ["added by an agent"] if work.author == "agent" else []
    if work.held_until:
        who = "the person" if work.held_by == "person" else "an agent"
        remarks.insert(0, f"held by {who} until {work.held_until.astimezone():%H:%M}")
    return remarks
