"""Gives out the recalls that were made when the client could not pass them on."""

from __future__ import annotations

from hardwon.engine.access.visibility import Sight
from hardwon.engine.recall.ledger import MAX_RECALLS
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.recalls import delete_recall, release_recall

_HELD = "FROM recalls WHERE session = ? AND seq IN held_recalls"


def has_held(db: Database, session: str) -> bool:
    return bool(db.execute(f"SELECT 1 {_HELD} LIMIT 1", (session,)).get)


def release_held(sight: Sight, session: str) -> list[str]:
    """Return their texts, oldest first. One that may no longer be told never was, so it leaves the ledger."""
    db, texts = sight.db, {}
    sql = f"SELECT seq, id, project, chain, reason = 'repeat', text {_HELD} ORDER BY seq LIMIT {MAX_RECALLS}"
    for seq, recall_id, project, chain, is_repeat, text in rows(db, sql, session):
        # A session that starts above several repositories meets failures in any of them.
        its = Sight(db, sight.gate, project)
        is_sound = db.execute(f"SELECT 1 FROM recalls WHERE seq = ? AND {its.recalls()}", (seq,)).get
        if is_sound and (chain, is_repeat) not in texts:
            texts[chain, is_repeat] = text
            release_recall(db, seq)
        else:
            delete_recall(db, recall_id)
    return list(texts.values())
