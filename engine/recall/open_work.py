"""What a prompt that ends in `***` is told: the open todos, and the decisions that are awaited."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.text import format_counts
from hardwon.engine.recall.framing import RecallLine, RecallMessage, Section, pack_sections, summarise_sections
from hardwon.engine.recall.headlines import OPEN_TODO, candidates_by_kind, candidates_line, goal_section, note_section

# Claude Code shows only a preview of 2 KB of what it finds too long.
_MAX_BYTES = 2_000
_MOST_NOTES = 25
_TO_DECIDE = "EXISTS (SELECT 1 FROM json_each(content, '$.tags') WHERE lower(value) IN ('decision', 'question'))"


def list_open_work(visibility: AgentVisibility) -> RecallMessage | None:
    waiting = candidates_by_kind(visibility)
    review = f"{candidates_line(sum(waiting.values()))[:-1]}: {format_counts(waiting)}."
    sections = {
        "decision": note_section(visibility, "Decisions awaited", f"{OPEN_TODO} AND {_TO_DECIDE}", _MOST_NOTES),
        "todo": note_section(visibility, "Open todos", f"{OPEN_TODO} AND NOT {_TO_DECIDE}", _MOST_NOTES),
        "goal": goal_section(visibility),
        "a count of candidates": Section("", [RecallLine(review, [])] if waiting else [], is_persons=True),
    }
    text, quoted = pack_sections(list(sections.values()), _MAX_BYTES)
    return RecallMessage("todos", f"what is open: {summarise_sections(sections)}", text, quoted) if text else None
