"""Who is doing an item, and whether it is done. Each change holds the write lock, so a lease has one holder."""

import os
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import MINUTE, now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.goals.planning import audit_goal_change, require_open
from hardwon.engine.goals.reading import Goal, find_work
from hardwon.engine.memories.checklists import MAX_LEASE_MINUTES, Work
from hardwon.engine.store.database import rows
from hardwon.engine.store.notes import update_note
from hardwon.engine.store.store import Store
from hardwon.engine.store.work import clear_lease, save_lease, set_work_done

LEASE_MINUTES = 30


@dataclass(frozen=True, slots=True)
class LeaseHolder:
    """What shows that a lease is one's own. Subagents share a session, so only the lease itself renews it."""

    session: str = ""
    lease: str = ""


def claim(
    store: Store, caller: Caller, work_id: str, holder: LeaseHolder, minutes: int = LEASE_MINUTES
) -> tuple[Work, str]:
    """Take an item, or the first free one of a goal or milestone. Return it with its lease."""
    if not 0 < minutes <= MAX_LEASE_MINUTES:
        raise HardwonError(f"A lease lasts from 1 to {MAX_LEASE_MINUTES:,} minutes. Renew it to go on for longer.")
    with store.writing() as db:
        goal, named = find_work(store, caller, work_id)
        require_open(goal)
        items = [item for item in goal.items(named) if not item.done]
        renewed = next((item for item in items if item.held_by and _lease(store, item)[0] == holder.lease), None)
        item = renewed or next((item for item in items if not item.held_by), None)
        if item is None:
            raise HardwonError(_why_none(named, items))
        lease = holder.lease if renewed else os.urandom(4).hex()
        save_lease(db, item.id, lease, _name(store, caller, holder), now() + minutes * MINUTE)
        audit_goal_change(db, caller, "claim", goal, [item.id])
        return _item(store, caller, item.id)[1], lease


def release(store: Store, caller: Caller, work_id: str, holder: LeaseHolder) -> Work:
    """The person may release anyone's."""
    with store.writing() as db:
        goal, item = _item(store, caller, work_id)
        _require_own(store, caller, item, holder)
        clear_lease(db, item.id)
        audit_goal_change(db, caller, "release", goal, [item.id])
        return _item(store, caller, item.id)[1]


def finish(store: Store, caller: Caller, work_id: str, holder: LeaseHolder, *, done: bool = True) -> None:
    """Mark an item, all of a milestone's, or a goal as done or not."""
    with store.writing() as db:
        goal, named = find_work(store, caller, work_id)
        if named is None or named.kind == "milestone" or not done:
            caller.require_person("finish a goal or a milestone" if done else "reopen work")
        if named is None:
            update_note(db, goal.note.id, done=done)
        else:
            if caller.is_agent:
                require_open(goal)
                _require_own(store, caller, named, holder)
            for item in goal.items(named):
                if item.done != done:
                    set_work_done(db, item.id, now() if done else None)
        audit_goal_change(db, caller, "done" if done else "reopen", goal, [named.id] if named else [])


def _item(store: Store, caller: Caller, work_id: str) -> tuple[Goal, Work]:
    goal, work = find_work(store, caller, work_id)
    if work is None or work.kind != "item":
        raise HardwonError(f"That is a {work.kind if work else 'goal'}, and only an item has a lease. Name the item.")
    return goal, work


def _lease(store: Store, item: Work) -> tuple[str, str]:
    lease: tuple[str, str] = rows(store.connection(), "SELECT lease, holder FROM work WHERE id = ?", item.id)[0]
    return lease


def _name(store: Store, caller: Caller, holder: LeaseHolder) -> str:
    return holder.session and digest(holder.session, key=store.home.key) if caller.is_agent else "person"


def _require_own(store: Store, caller: Caller, item: Work, holder: LeaseHolder) -> None:
    if not (caller.is_agent and item.held_by):
        return
    lease, name = _lease(store, item)
    if not (lease == holder.lease if holder.lease else name and name == _name(store, caller, holder)):
        raise HardwonError(f"{_held(item)} If that is you, give its lease.")


def _why_none(named: Work | None, unfinished: list[Work]) -> str:
    if named is None or named.kind == "milestone":
        return f"No item is free there: {len(unfinished) or 'none is'} left to do{', all held' if unfinished else ''}."
    return f"{_held(named)} Take another." if unfinished else f"Item {named.id[:SHORT_ID]} is done. Take another."


def _held(item: Work) -> str:
    assert item.held_until is not None
    minutes = max(1, round((item.held_until.timestamp() - now() / 1000) / 60))
    who = "the person" if item.held_by == "person" else "an agent"
    return f"Item {item.id[:SHORT_ID]} is held by {who} for up to {counted(minutes, 'minute')} more."
