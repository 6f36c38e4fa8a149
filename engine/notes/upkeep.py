"""Archives short-term notes and candidates that have run their course, and finds notes that go unused."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import DAY, now
from hardwon.engine.base.drafts import GOAL
from hardwon.engine.base.settings import load_settings
from hardwon.engine.memories.waiting_proposals import LAST_USED
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import rows
from hardwon.engine.store.notes import update_note
from hardwon.engine.store.store import Store

# A note ages by the sessions of its own projects, so a holiday or work elsewhere leaves it as it is.
_SESSIONS_SINCE = """(
    SELECT count(*) FROM sessions WHERE started_at > {} AND (notes.project IS NULL OR sessions.project IN (
        SELECT notes.project UNION SELECT scope FROM note_scopes WHERE note = notes.seq
    ))
)"""
_DUE = f"""
SELECT id, project FROM notes WHERE status = 'pending' AND created_at < ?1 - 30 * ?2 AND shown_at < ?1 - 7 * ?2
UNION ALL
SELECT id, project FROM notes WHERE status = 'active' AND short_since AND NOT pinned
    AND ?3 <= {_SESSIONS_SINCE.format("short_since")}
"""
_UNUSED = f"""
SELECT seq, {_SESSIONS_SINCE.format("touched")} AS unused FROM (
    SELECT seq, project, max(
        accepted_at, coalesce({LAST_USED}, 0), (SELECT max(at) FROM note_versions WHERE note = notes.seq)
    ) AS touched
    FROM notes WHERE status = 'active' AND NOT pinned AND short_since IS NULL
        AND (done OR content ->> 'kind' NOT IN ('todo', '{GOAL}')) AND %s
) AS notes WHERE unused >= ? ORDER BY unused DESC, seq
"""


def unused_notes(store: Store, caller: Caller, sessions: int) -> dict[int, int]:
    """Return, by note number, for how many sessions no agent has had it. Open work and pinned notes never age."""
    with store.reading() as db:
        return dict(rows(db, _UNUSED % caller.visible_notes(store), sessions))


def archive_due_notes(store: Store) -> None:
    values = (now(), DAY, load_settings(store.home)["notes.short_term_sessions"])
    with store.reading() as db:
        if not rows(db, _DUE, *values):
            return
    with store.writing() as db:
        for note_id, project in rows(db, _DUE, *values):
            update_note(db, note_id, status="archived")
            audit(db, "hardwon", "expire", project, [note_id])
