"""A goal as plain text, for an agent or a terminal."""

from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.goals.reading import Goal
from hardwon.engine.memories.checklists import Work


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
