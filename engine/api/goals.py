"""Goals, their milestones and items, and the leases on those."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.goals.leases import LEASE_MINUTES, LeaseHolder, claim, finish, release
from hardwon.engine.goals.planning import MILESTONE, add_goal, add_work, remove_work, rename_work
from hardwon.engine.goals.reading import Goal, find_work, goal_line, goal_text, list_goals, work_line
from hardwon.engine.memories.checklists import MAX_LEASE_MINUTES, Work

__all__ = [
    "LEASE_MINUTES",
    "MAX_LEASE_MINUTES",
    "MILESTONE",
    "Goal",
    "Goals",
    "LeaseHolder",
    "Work",
    "goal_line",
    "goal_text",
    "work_line",
]


class Goals(Subject):
    add = bound(add_goal)
    listed = bound(list_goals)
    find = bound(find_work)
    add_work = bound(add_work)
    rename = bound(rename_work)
    remove = bound(remove_work)
    claim = bound(claim)
    release = bound(release)
    finish = bound(finish)
