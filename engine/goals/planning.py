"""Adds goals, and changes what their lists hold."""

import os
from collections.abc import Sequence
from dataclasses import replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import GOAL, Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.goals.reading import Goal, find_work
from hardwon.engine.memories.checklists import Work
from hardwon.engine.memories.notes import draft_of
from hardwon.engine.notes.write import add_note, admit_draft, edit_note
from hardwon.engine.store.admitted import AdmittedText, admitted_headline
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database
from hardwon.engine.store.notes import note_row
from hardwon.engine.store.store import Store
from hardwon.engine.store.work import delete_work, insert_work, set_work_item_title

MAX_WORK = 200
# A line that starts with this is a milestone, and the items after it are its own.
MILESTONE = "# "


def add_goal(store: Store, caller: Caller, title: str, body: str = "", lines: Sequence[str] = ()) -> Goal:
    """An agent's goal is a candidate: only this reply shows it to an agent before the person accepts it."""
    with store.writing():
        added = add_note(store, caller, Draft(title, body, kind=GOAL, reach="project"))
        person = Caller(caller.place, is_agent=False)
        _add_lines(store, caller, find_work(store, person, added.id)[0], None, lines)
        return find_work(store, person, added.id)[0]


def add_work(store: Store, caller: Caller, parent_id: str, lines: Sequence[str]) -> list[Work]:
    """Add to a goal, or to a milestone. Beside an item means to its milestone. What is there already stays single."""
    with store.writing() as db:
        goal, parent = find_work(store, caller, parent_id)
        if caller.is_agent:
            require_open(goal)
        milestone = None if parent is None else parent.id if parent.kind == "milestone" else parent.milestone
        ids = _add_lines(store, caller, goal, milestone, lines)
        if not ids:
            raise HardwonError("There is nothing to add. Give a title.")
        audit_goal_change(db, caller, "plan", goal, ids)
        return [work for work in find_work(store, caller, goal.note.id)[0].work if work.id in ids]


def rename_work(store: Store, caller: Caller, work_id: str, title: str) -> None:
    caller.require_person("rename a goal or an item")
    with store.writing() as db:
        goal, work = find_work(store, caller, work_id)
        if work is None:
            edit_note(store, caller, goal.note.id, replace(draft_of(goal.note), headline=title))
        else:
            set_work_item_title(db, work.id, _admitted(store, caller, goal, title), "person")
            audit_goal_change(db, caller, "edit", goal, [work.id])


def remove_work(store: Store, caller: Caller, work_id: str) -> Work:
    """Take an item off its list. A milestone's items stay, under no milestone."""
    caller.require_person("remove an item")
    with store.writing() as db:
        goal, work = find_work(store, caller, work_id)
        if work is None:
            raise HardwonError(f"That is a whole goal. `hardwon note archive {goal.note.id[:SHORT_ID]}` sets it aside.")
        delete_work(db, work.id)
        audit_goal_change(db, caller, "remove", goal, [work.id])
    return work


def require_open(goal: Goal) -> None:
    if goal.state != "open":
        state = "waiting for review" if goal.state == "pending" else goal.state
        raise HardwonError(f"Goal {goal.note.id[:SHORT_ID]} is {state}. Choose an open one.")


def audit_goal_change(db: Database, caller: Caller, action: str, goal: Goal, ids: Sequence[str]) -> None:
    note = note_row(db, goal.note.id)
    audit(db, caller.actor, action, note.project if note else None, [goal.note.id, *ids])


def _add_lines(store: Store, caller: Caller, goal: Goal, milestone: str | None, lines: Sequence[str]) -> list[str]:
    lines = [line.strip() for line in lines if line.strip()]
    if len(goal.work) + len(lines) > MAX_WORK:
        raise HardwonError(f"A goal has at most {MAX_WORK} milestones and items. Split it.")
    known = {(work.kind, work.milestone, work.title): work.id for work in goal.work}
    ids = []
    for line in lines:
        kind, under = ("milestone", None) if line.startswith(MILESTONE) else ("item", milestone)
        title = _admitted(store, caller, goal, line.removeprefix(MILESTONE))
        key = kind, under, title
        if key not in known:
            known[key] = os.urandom(8).hex()
            insert_work(store.connection(), known[key], goal.note.id, kind, under, title, caller.actor)
        ids.append(known[key])
        if kind == "milestone":
            milestone = known[key]
    return ids


def _admitted(store: Store, caller: Caller, goal: Goal, title: str) -> AdmittedText:
    """A title passes the write gate as a note's headline would."""
    note = note_row(store.connection(), goal.note.id)
    draft = Draft(title, kind=GOAL, confidence="high", reach="general")
    return admitted_headline(admit_draft(store, caller, draft, note.project if note else None)[0])
