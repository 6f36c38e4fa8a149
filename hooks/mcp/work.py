"""Answers the `work` tool."""

import os
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, shorten
from hardwon.engine.goals import leases
from hardwon.engine.goals.planning import add_goal, add_work
from hardwon.engine.goals.reading import find_work, list_goals
from hardwon.engine.goals.wording import goal_text, work_line
from hardwon.engine.memories.checklists import Work
from hardwon.engine.search.full_text import MAX_QUOTED
from hardwon.engine.search.quoting import framed
from hardwon.engine.store.store import Store

# A client starts one server for each session.
_SESSION = os.urandom(8).hex()
_NEEDS = {"list": "", "propose": "title"}


def answer_work(store: Store, caller: Caller, action: str, **given: Any) -> dict[str, Any]:
    if (needed := _NEEDS.get(action, "id")) and needed not in given:
        raise HardwonError(f"`work` needs `{needed}` to {action}.")
    work_id, holder = given.get("id", ""), leases.LeaseHolder(_SESSION, given.get("lease", "").strip())
    if action == "list":
        goals = [find_work(store, caller, work_id)[0]] if work_id else list_goals(store, caller)
        text = "\n".join(goal_text(goal, with_done=bool(work_id)) for goal in goals)
        return {
            "text": framed(shorten(text, MAX_QUOTED)) if goals else "There are no open goals.",
            "goals": [{"id": goal.note.id, "status": goal.state} for goal in goals],
        }
    if action == "propose":
        goal = add_goal(store, caller, given["title"], given.get("body", ""), given.get("items", ()))
        text = f"Goal {goal.note.id[:SHORT_ID]} waits for the person's review. No agent sees it until then."
        return {"text": text, "id": goal.note.id, "status": goal.state}
    if action == "add":
        return _about(add_work(store, caller, work_id, given.get("items") or [given.get("title", "")]))
    if action == "claim":
        item, lease = leases.claim(store, caller, work_id, holder, given.get("minutes", leases.LEASE_MINUTES))
        return _about([item], f"\nIt is yours. To renew, claim it again with lease {lease}.") | {"lease": lease}
    if action == "release":
        return _about([leases.release(store, caller, work_id, holder)])
    leases.finish(store, caller, work_id, holder)
    goal, done = find_work(store, caller, work_id)
    return _about([done] if done else [], f"\nIts goal has {goal.progress()}.")


def _about(work: list[Work], remark: str = "") -> dict[str, Any]:
    items = [{"id": item.id, "kind": item.kind, "status": item.state} for item in work]
    return {"text": framed("\n".join(map(work_line, work))) + remark, "items": items}
