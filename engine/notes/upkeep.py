"""Archives what has run its course: short-term notes, and candidates that were seen and left."""

from hardwon.engine.config.settings import load_settings
from hardwon.engine.store.audit import audit
from hardwon.engine.store.events import now
from hardwon.engine.store.store import Store, rows

_DAY = 86_400_000
_DUE = """
SELECT id, project FROM notes WHERE status = 'pending' AND created_at < ?1 - 30 * ?2 AND shown_at < ?1 - 7 * ?2
UNION ALL
SELECT id, project FROM notes WHERE status = 'active' AND short_since AND NOT pinned AND ?3 <= (
    SELECT count(*) FROM sessions WHERE started_at > short_since AND (notes.project IS NULL OR sessions.project IN (
        SELECT notes.project UNION SELECT scope FROM note_scopes WHERE note = notes.seq
    ))
)
"""


def archive_due_notes(store: Store) -> None:
    values = (now(), _DAY, load_settings(store.home)["notes.short_term_sessions"])
    with store.reading() as db:
        if not rows(db, _DUE, *values):
            return
    with store.writing() as db:
        for note_id, project in rows(db, _DUE, *values):
            db.execute("UPDATE notes SET status = 'archived' WHERE id = ?", (note_id,))
            audit(db, "hardwon", "expire", project, [note_id])
