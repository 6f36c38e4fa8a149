"""Says where a candidate came from, for the person who reviews it."""

from hardwon.engine.base.shared_paths import FOLDER
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

_ORIGIN = """
SELECT role, name FROM shared_edits LEFT JOIN stores ON seq = store WHERE candidate = ?1 AND seq IS NOT NULL
UNION ALL SELECT 'new', name FROM shared_notes JOIN stores ON seq = store WHERE note = ?1 AND is_home
"""
_SENTENCES = {
    "new": "It came from {}.",
    "theirs": "It was edited in {}. Rejecting keeps the note as you have it.",
    "rival": "It was edited in {} while you edited it too. Accepting takes theirs; rejecting keeps yours.",
    "ours": "This is your edit, and another reached {} first. Accepting puts yours in its place.",
}


def origin_of(store: Store, note_id: str) -> str:
    """Return a sentence or two, or "" for a note that no store has had a part in."""
    with store.reading() as db:
        role, name = next(iter(rows(db, _ORIGIN, note_id)), ("", None))
    return _SENTENCES.get(role, "").format(f"the store {name}" if name else f"the repository's {FOLDER}/")
