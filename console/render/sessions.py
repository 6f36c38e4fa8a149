"""A session in brief: its row in the list, how it ended, and its summary as plain text."""

import re
from datetime import date, datetime

from rich.text import Text

from hardwon.console.glyphs import GLYPHS
from hardwon.console.render.text import fit, full_time, inline, local_time
from hardwon.engine.api.browsing import AT_WORK, SessionRecord
from hardwon.engine.base.text import counted

_TASK = re.compile(r"(?m)^\s*- \[([ x])\] ")
# The row widths from which each column has room.
_CLIENT_MIN_WIDTH, _BRANCH_MIN_WIDTH = 52, 70
_BRANCH_WIDTH = _ENDING_WIDTH = 10


def day_heading(day: date, today: date) -> str:
    if 0 <= (days := (today - day).days) <= 1:
        return "Yesterday" if days else "Today"
    return f"{day:%A} {day.day} {day:%B}" + ("" if day.year == today.year else f" {day.year}")


def plan_progress(plan: str) -> tuple[int, int]:
    """Return how many of a plan's tasks are done, and how many it has."""
    boxes = _TASK.findall(plan)
    return boxes.count("x"), len(boxes)


def ending(session: SessionRecord, now: datetime) -> Text:
    """Return the one thing that most needs saying of how a session ended."""
    done, tasks = plan_progress(session.plan)
    if now - session.ended < AT_WORK and not session.is_answered:
        return Text("● at work", "good")
    if any(check.outcome == "failed" for check in session.checks):
        return _marked("fail", "failing")
    if done < tasks:
        return Text(f"◦ {tasks - done} to do", "warning")
    if session.commits:
        return _marked("pass", "commit" if len(session.commits) == 1 else "commits")
    if session.checks and not session.checks[0].was_edited_since:
        return _marked("pass", "passing")
    if session.files:
        return _marked("edit", counted(len(session.files), "file"))
    return _marked("ran", "answered" if session.answer else "no edits")


def _marked(status: str, words: str) -> Text:
    glyph, _, style = GLYPHS[status]
    return Text(f"{glyph} {words}", style)


def session_row(
    session: SessionRecord, width: int, now: datetime, *, dated: bool, weak: bool, with_project: bool
) -> Text:
    at = local_time(session.ended)
    when = f"{at.day:2} {at:%b}" if at.year == local_time(now).year else f"{at:%b %y}"
    before = [Text(when if dated else f"{at:%H:%M}", "muted")]
    if with_project:
        before.append(fit(Text(inline(session.project), "accent"), 10))
    if width >= _CLIENT_MIN_WIDTH + 11 * with_project:
        before.append(fit(Text(inline(session.client), "muted"), 6))
    after = [fit(ending(session, now), _ENDING_WIDTH)]
    if width >= _BRANCH_MIN_WIDTH + 11 * with_project:
        after.insert(0, fit(Text(inline(_short_branch(session.branch)), "muted"), _BRANCH_WIDTH))
    room = width - sum(column.cell_len + 1 for column in before + after)
    return Text(" ").join([*before, fit(Text(inline(session.title), "muted" if weak else ""), room), *after])


def _short_branch(branch: str) -> str:
    """What comes before a slash, such as `feature/`, is the same for most branches."""
    return branch if len(branch) <= _BRANCH_WIDTH else branch.rpartition("/")[2]


def session_text(session: SessionRecord) -> str:
    facts = {
        "Session": f"{session.id}, in {session.client}, {full_time(session.ended)}",
        "Request": session.request,
        "Plan": session.plan and f"\n{session.plan}",
        "Last answer": session.answer,
        "Files": ", ".join(file.path for file in session.files),
        "Commits": ", ".join(session.commits),
        "Resume": session.resume,
    }
    return "\n".join([session.title, *(f"{name}: {value}" for name, value in facts.items() if value)]) + "\n"
