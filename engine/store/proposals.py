"""Writes the curator's proposals, and how far it has come. Both hold only ids, hashes and numbers."""

import json
from collections.abc import Mapping

from hardwon.engine.base.clock import now
from hardwon.engine.store.database import Database


def save_proposal(
    db: Database,
    proposal_id: str,
    action: str,
    subject: tuple[str, int],
    other: tuple[str, int] | None,
    detail: Mapping[str, object],
) -> None:
    """`subject` and `other` are each an id and its version. It replaces one whose sources have since changed."""
    db.execute("DELETE FROM proposals WHERE id = ?", (proposal_id,))
    db.execute(
        "INSERT INTO proposals "
        "(id, action, status, created_at, subject, subject_version, other, other_version, detail) "
        "VALUES (?, ?, 'pending', ?, ?, ?, ?, ?, ?)",
        (proposal_id, action, now(), *subject, *(other or (None, None)), json.dumps(detail)),
    )


def set_proposal_status(db: Database, proposal_id: str, status: str, detail: Mapping[str, object]) -> None:
    db.execute("UPDATE proposals SET status = ?, detail = ? WHERE id = ?", (status, json.dumps(detail), proposal_id))


def follow_subject_revision(db: Database, proposal_id: str) -> None:
    """Have a proposal be about its note as that now is."""
    sql = "UPDATE proposals SET subject_version = (SELECT revision FROM notes WHERE id = subject) WHERE id = ?"
    db.execute(sql, (proposal_id,))


def save_curator_position(db: Database, key: str, position: int, note_id: str | None) -> None:
    db.execute(
        "INSERT INTO curated VALUES (?1, ?2, ?3) "
        "ON CONFLICT DO UPDATE SET position = max(position, ?2), note = coalesce(?3, note)",
        (key, position, note_id),
    )
