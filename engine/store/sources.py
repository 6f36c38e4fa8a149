"""What a sync has read so far: a bookmark for each source, and the commits. Both hold only hashes and numbers."""

import json
from typing import Any

from hardwon.engine.base.hashing import digest
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.database import Database


def read_bookmark(db: Database, source: str) -> Any:
    position = db.execute("SELECT position FROM bookmarks WHERE source = ?", (source,)).get
    return position and json.loads(position)


def save_bookmark(db: Database, source: str, position: object) -> None:
    db.execute("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", (source, json.dumps(position)))


def save_commit(db: Database, project: int, hashed: str, event_id: str, at: int, hashed_subject: str) -> None:
    """Its patches have yet to be read."""
    db.execute(
        "INSERT OR REPLACE INTO commits VALUES (?, ?, ?, ?, ?, 0)", (project, hashed, event_id, at, hashed_subject)
    )


def mark_patches_read(db: Database, project: int, hashed: str) -> None:
    db.execute("UPDATE commits SET patched = 1 WHERE project = ? AND hash = ?", (project, hashed))


def mark_bundle_commit_synced(db: Database, commit: AdmittedEvent, key: bytes) -> None:
    """Have a sync take a commit from a bundle for one that it has read, with its patches."""
    hashed, subject = (digest(text, key=key) for text in (commit.commit_hash, commit.headline))
    row = (commit.project, hashed, commit.id, commit.at or 0, subject)
    db.execute("INSERT OR IGNORE INTO commits VALUES (?, ?, ?, ?, ?, 1)", row)


def delete_commit(db: Database, project: int, hashed: str) -> None:
    db.execute("DELETE FROM commits WHERE project = ? AND hash = ?", (project, hashed))
