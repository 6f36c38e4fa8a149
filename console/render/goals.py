"""What Goals shows: a row for each goal, milestone and item, and its details."""

from dataclasses import dataclass

from rich.text import Text

from hardwon.console.render.blocks import Block, Document, ProgressBar, Prose, fact_lines, status_line
from hardwon.console.render.text import badge, fit, full_time, has_words, inline, short_id
from hardwon.engine.api.goals import Goal, Work, goal_text

# An open item is no failure, as an open chain is.
_WORDS = {"open": "to do"}
_TITLE_STYLES = {"goal": "strong", "milestone": "accent", "item": ""}
_BADGE_WIDTH = 11


@dataclass(frozen=True, slots=True)
class GoalRow:
    goal: Goal
    # None in the goal's own row.
    work: Work | None = None

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def id(self) -> str:
        return (self.work or self.goal.note).id

    @property
    def kind(self) -> str:
        return self.work.kind if self.work else "goal"

    @property
    def title(self) -> str:
        return self.work.title if self.work else self.goal.note.headline

    @property
    def word(self) -> str:
        state = (self.work or self.goal).state
        return _WORDS.get(state, state)


def goal_rows(goal: Goal, wanted: str) -> list[GoalRow]:
    """A goal whose title has every word is shown whole, and any other with just the work that has."""
    head, *rest = (GoalRow(goal, work) for work in (None, *goal.work))
    found = [row for row in (head, *rest) if has_words(row.title, wanted)]
    if head in found:
        return [head, *rest]
    return [head, *found] if found else []


def goal_row(row: GoalRow, width: int, *, with_project: bool) -> Text:
    work, items = row.work, row.goal.items(row.work)
    depth = 0 if work is None else 2 if work.milestone else 1
    if row.kind == "item":
        trail = f"by {_actor_name(work.held_by)}" if work and work.held_by else ""
    else:
        trail = f"{sum(item.done for item in items)}/{len(items)}" if items else ""
    if with_project and work is None:
        trail = f"{inline(row.goal.note.project)[:12]} {trail}"
    style = "muted" if row.word in ("done", "archived") else _TITLE_STYLES[row.kind]
    title = fit(Text("  " * depth + inline(row.title), style), width - _BADGE_WIDTH - len(trail) - 1)
    return Text.assemble(badge(row.word, _BADGE_WIDTH), title, " ", (trail, "muted"))


def goal_document(row: GoalRow) -> Document:
    goal, work, items = row.goal, row.work, row.goal.items(row.work)
    is_waiting = goal.state == "pending"
    notice = "Agents will not see this until you accept it in Review." if is_waiting else ""
    blocks: list[Block] = [
        Prose(row.title, "strong"),
        status_line(row.word, notice, "muted"),
    ]
    if row.kind != "item" and items:
        blocks += [
            Prose(),
            ProgressBar(sum(item.done for item in items) / len(items)),
            Prose(goal.progress(work), "muted"),
        ]
    if work is None and goal.note.body:
        blocks += [Prose(), Prose(goal.note.body)]
    about = {
        "Goal": goal.note.headline if work else "",
        "Under": next((other.title for other in goal.work if work and other.id == work.milestone), ""),
        "Held": f"by {_actor_name(work.held_by)} until {full_time(work.held_until)}" if work and work.held_by else "",
        "Added": f"by {_actor_name((work or goal.note).author)}"
        + ("" if work else f", {full_time(goal.note.created_at)}"),
    }
    title = f"{row.kind.capitalize()} {short_id(row.id)}"
    return Document(row.id, title, (*blocks, Prose(), *fact_lines(about)), row.title if work else goal_text(goal))


def _actor_name(actor: str | None) -> str:
    return "you" if actor == "person" else "an agent"
