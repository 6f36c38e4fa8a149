"""How far a project's goals have got, cheaply enough for a hook."""

from __future__ import annotations

from hardwon.engine.store.database import Database

_OPEN = """
SELECT notes.id, content ->> 'headline', count(done_at), count(work.seq)
FROM notes INDEXED BY goals LEFT JOIN work ON goal = notes.seq AND kind = 'item'
WHERE content ->> 'kind' = 'goal' AND project = ? AND status = 'active' AND NOT done
GROUP BY notes.seq ORDER BY pinned DESC, notes.seq DESC
"""


def open_goals(db: Database, project: int) -> list[tuple[str, str, int, int]]:
    """Return each accepted, unfinished goal's id, headline, items done and items in all. The policy is not applied.

    An agent may add an item unreviewed, so no item's title is here to be recalled.
    """
    found: list[tuple[str, str, int, int]] = db.execute(_OPEN, (project,)).fetchall()  # type: ignore[assignment]
    return found
