"""Tells whether an erasure has touched text that the person is still editing."""

from hardwon.engine.base.hashing import digest
from hardwon.engine.privacy.rules import Rules, read_rules
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

# A note, or the notes that a proposal would merge.
_NOTES = (
    "id = ?1 OR id IN (SELECT subject FROM proposals WHERE id = ?1 UNION SELECT other FROM proposals WHERE id = ?1)"
)
_CHAIN = (
    "SELECT id, command, path, body FROM events WHERE seq IN (SELECT event FROM chain_events WHERE chain = ?1) "
    "AND kind IN ('command', 'edit')"
)


def source_hashes(store: Store, subject: str) -> frozenset[str]:
    """Return hashes of the stored text that an edit of a note, a proposal or a chain's lesson starts from."""
    return _hashes(store, subject, "AND v.revision = notes.revision")


def is_draft_erased(store: Store, subject: str, hashes: frozenset[str], text: str) -> bool:
    """Whether `text` holds a forgotten value, or what it started from has been erased or masked since."""
    # Among all versions, since a note that someone else has edited meanwhile was not erased.
    return bool(Rules(read_rules(store.home)).find(text)) or not hashes <= _hashes(store, subject, "")


def _hashes(store: Store, subject: str, condition: str) -> frozenset[str]:
    versions = f"SELECT id, v.content FROM notes JOIN note_versions AS v ON note = seq WHERE ({_NOTES}) {condition}"
    with store.reading() as db:
        return frozenset(digest(*row) for row in rows(db, versions, subject) + rows(db, _CHAIN, subject))
