"""The deletions and the masking that only a forget does. Their bytes stay in the file until the purge."""

import json
from collections.abc import Iterable

from hardwon.engine.base.text import to_json
from hardwon.engine.store.admitted import AdmittedDraft, AdmittedText
from hardwon.engine.store.database import IN_JSON_LIST, Database
from hardwon.engine.store.notes import existing_note_row, note_fingerprint
from hardwon.engine.store.word_index import index_note, unindex


def delete_note(db: Database, note_id: str) -> None:
    seq = existing_note_row(db, note_id).seq
    for table, column in (("notes", "seq"), ("note_versions", "note"), ("note_scopes", "note")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (seq,))
    unindex(db, [-seq])


def delete_version(db: Database, note_id: str, revision: int) -> None:
    seq = existing_note_row(db, note_id).seq
    db.execute("DELETE FROM note_versions WHERE note = ? AND revision = ?", (seq, revision))


def rewrite_version(db: Database, note_id: str, revision: int | None, draft: AdmittedDraft, key: bytes) -> None:
    """Put other words in the place of a version's, or with None of the current one's. It makes no new version."""
    note = existing_note_row(db, note_id)
    version = (note.seq, revision or note.revision)
    stored = db.execute("SELECT content FROM note_versions WHERE note = ? AND revision = ?", version).get
    content = json.loads(stored) | {"headline": draft.headline, "body": draft.body}
    content |= {"tags": draft.tags, "paths": draft.paths, "triggers": draft.triggers}
    if "commands" in content:
        content["commands"] = draft.commands
    sql = "UPDATE note_versions SET content = ?, print = ? WHERE note = ? AND revision = ?"
    db.execute(sql, (to_json(content), note_fingerprint(draft.headline, draft.body, key), *version))
    if revision is None:
        db.execute("UPDATE notes SET content = ? WHERE seq = ?", (to_json(content), note.seq))
        index_note(db, note.seq, content)


def rewrite_name(db: Database, table: str, seq: int, column: str, name: AdmittedText) -> None:
    """Put another in the place of a project's name, or of a worktree's root, repository or remote."""
    # Two projects may be masked alike, and their names must differ.
    unique_name = f"{name}-{seq}" if table == "projects" else name
    db.execute(f"UPDATE {table} SET {column} = ? WHERE seq = ?", (unique_name, seq))


def rename_platform(db: Database, old: str, new: AdmittedText) -> None:
    db.execute("UPDATE OR REPLACE note_scopes SET scope = ? WHERE scope = ?", (new, old))


def delete_sessions(db: Database, sessions: list[str]) -> None:
    """Only their names and times. Their events and recalls go separately."""
    for table in ("sessions", "compactions", "session_forks"):
        db.execute(f"DELETE FROM {table} WHERE session {IN_JSON_LIST}", (to_json(sessions),))
    db.execute(f"DELETE FROM session_forks WHERE owner {IN_JSON_LIST}", (to_json(sessions),))
    db.execute(f"UPDATE session_spans SET owner = session WHERE owner {IN_JSON_LIST}", (to_json(sessions),))


def delete_snapshots(db: Database, worktrees: Iterable[int]) -> None:
    db.execute(f"DELETE FROM trees WHERE worktree {IN_JSON_LIST}", (to_json(list(worktrees)),))
