"""Reads and words notes as a hook gives them: an id and a headline."""

from __future__ import annotations

from hardwon.engine.access.visibility import Sight, nearby, reaching
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.memories.goal_outlines import open_goals
from hardwon.engine.memories.waiting_proposals import waiting
from hardwon.engine.recall.framing import Section, clip, quotable
from hardwon.engine.store.database import rows

OPEN_TODO = "content ->> 'kind' = 'todo' AND NOT done"
_MAX_HEADLINE = 240


def note_line(sight: Sight, note: str, headline: str, label: str = "") -> tuple[str, list[str]]:
    return f"[{note[:SHORT_ID]}] {label}{clip(quotable(headline, sight.gate), _MAX_HEADLINE)}", [note]


def note_section(sight: Sight, heading: str, condition: str, most: int) -> Section:
    """List the notes that meet an SQL condition: this project's own first, then the newest."""
    sql = (
        f"SELECT seq FROM notes WHERE {condition} AND {sight.notes_before_policy()} "
        "ORDER BY pinned DESC, reach != 'project', created_at DESC, seq DESC"
    )
    seqs, lines = rows(sight.db, sql), []
    total, gated = len(seqs), f"SELECT id, content ->> 'headline' FROM notes WHERE seq = ? AND {sight.notes()}"
    # The policy is slow, so it is asked only until the section is full.
    for seq in seqs:
        if found := sight.db.execute(gated, seq).get:
            lines.append(note_line(sight, *found))
        total -= not found
        if len(lines) == most:
            break
    return Section(heading, lines, total)


def goal_section(sight: Sight) -> Section:
    lines = []
    for goal, headline, done, items in open_goals(sight.db, sight.project):
        if sight.db.execute(f"SELECT 1 FROM notes WHERE id = ? AND {sight.notes()}", (goal,)).get:
            line, quoted = note_line(sight, goal, headline)
            lines.append((line + (f" ({done} of {counted(items, 'item')} done)" if items else ""), quoted))
    return Section("Open goals", lines)


def candidates_by_kind(sight: Sight) -> dict[str, int]:
    """Count the review queue. A `proposal` is the curator's, to change a note that exists."""
    near = nearby(sight.project, reaching(sight.project, sight.gate.settings["platforms"]))
    sql = (
        f"SELECT content ->> 'kind', count(*) FROM notes WHERE status = 'pending' AND {near} GROUP BY 1 UNION ALL "
        f"SELECT 'proposal', count(*) FROM proposals WHERE {waiting(near, f'events.project = {sight.project:d}')}"
    )
    return {kind: count for kind, count in rows(sight.db, sql) if count}


def candidates_line(count: int) -> str:
    return f"{counted(count, 'candidate')} {'awaits' if count == 1 else 'await'} the person's review."
