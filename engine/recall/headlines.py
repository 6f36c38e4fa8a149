"""Reads and words notes as a hook gives them: an id and a headline."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility, notes_nearby, notes_reaching
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.memories.waiting_proposals import waiting_condition
from hardwon.engine.recall.framing import RecallLine, Section, clip, redact_for_recall
from hardwon.engine.store.database import Database, rows

OPEN_TODO = "content ->> 'kind' = 'todo' AND NOT done"
_MAX_HEADLINE = 240
_OPEN = """
SELECT notes.id, content ->> 'headline', count(done_at), count(work.seq)
FROM notes INDEXED BY goals LEFT JOIN work ON goal = notes.seq AND kind = 'item'
WHERE content ->> 'kind' = 'goal' AND project = ? AND status = 'active' AND NOT done
GROUP BY notes.seq ORDER BY pinned DESC, notes.seq DESC
"""


def note_line(visibility: AgentVisibility, note: str, headline: str, ending: str = "") -> RecallLine:
    text = clip(redact_for_recall(headline, visibility.gate), _MAX_HEADLINE)
    return RecallLine(f"[{note[:SHORT_ID]}] {text}{ending}", [note])


def note_section(visibility: AgentVisibility, heading: str, condition: str, most: int) -> Section:
    """List the notes that meet an SQL condition: this project's own first, then the newest."""
    sql = (
        f"SELECT seq FROM notes WHERE {condition} AND {visibility.notes_before_policy()} "
        "ORDER BY pinned DESC, reach != 'project', created_at DESC, seq DESC"
    )
    seqs, lines = rows(visibility.db, sql), []
    total, gated = len(seqs), f"SELECT id, content ->> 'headline' FROM notes WHERE seq = ? AND {visibility.notes()}"
    # The policy is slow, so it is asked only until the section is full.
    for seq in seqs:
        if found := visibility.db.execute(gated, seq).get:
            lines.append(note_line(visibility, *found))
        total -= not found
        if len(lines) == most:
            break
    return Section(heading, lines, total, is_persons=True)


def goal_section(visibility: AgentVisibility) -> Section:
    lines = []
    for goal, headline, done, items in open_goals(visibility.db, visibility.project):
        if visibility.db.execute(f"SELECT 1 FROM notes WHERE id = ? AND {visibility.notes()}", (goal,)).get:
            progress = f" ({done} of {counted(items, 'item')} done)" if items else ""
            lines.append(note_line(visibility, goal, headline, progress))
    return Section("Open goals", lines, is_persons=True)


def candidates_by_kind(visibility: AgentVisibility) -> dict[str, int]:
    """Count the review queue. A `proposal` is the curator's, to change a note that exists."""
    near = notes_nearby(visibility.project, notes_reaching(visibility.project, visibility.gate.settings["platforms"]))
    waiting = waiting_condition(near, f"events.project = {visibility.project:d}")
    sql = (
        f"SELECT content ->> 'kind', count(*) FROM notes WHERE status = 'pending' AND {near} GROUP BY 1 UNION ALL "
        f"SELECT 'proposal', count(*) FROM proposals WHERE {waiting}"
    )
    return {kind: count for kind, count in rows(visibility.db, sql) if count}


def candidates_line(count: int) -> str:
    return f"{counted(count, 'candidate')} {'awaits' if count == 1 else 'await'} the person's review."


def open_goals(db: Database, project: int) -> list[tuple[str, str, int, int]]:
    """Return each accepted, unfinished goal's id, headline, items done and items in all. The policy is not applied.

    An agent may add an item unreviewed, so no item's title is here to be recalled.
    """
    found: list[tuple[str, str, int, int]] = db.execute(_OPEN, (project,)).fetchall()  # type: ignore[assignment]
    return found
