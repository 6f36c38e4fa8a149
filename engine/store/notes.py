"""Writes a note's rows: its state, its content with every version, its scopes and its words in the index."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, TypedDict, Unpack, cast

from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft, Reach
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import to_json
from hardwon.engine.store.admitted import AdmittedDraft
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import add_link
from hardwon.engine.store.word_index import index_note


@dataclass(frozen=True, slots=True)
class NoteRow:
    seq: int
    id: str
    project: int | None
    status: str
    revision: int
    shown_at: int | None
    accepted_at: int | None
    short_since: int | None
    pinned: bool
    replaces: str | None
    replaces_revision: int | None


class NoteState(TypedDict, total=False):
    """The columns of `notes` that hold none of its words."""

    project: int | None
    author: str
    status: str
    created_at: int
    shown_at: int | None
    accepted_at: int | None
    short_since: int | None
    pinned: bool
    done: bool
    replaces: str | None
    replaces_revision: int | None


def note_row(db: Database, note_id: str | None) -> NoteRow | None:
    found = rows(db, f"SELECT {', '.join(f.name for f in fields(NoteRow))} FROM notes WHERE id = ?", note_id)
    return NoteRow(*found[0]) if found else None


def existing_note_row(db: Database, note_id: str) -> NoteRow:
    """For a note that the caller has found or written within this transaction."""
    note = note_row(db, note_id)
    assert note is not None
    return note


def insert_note(db: Database, note_id: str, project: int | None, author: str, created_at: int) -> NoteRow:
    """Add a candidate with no words. Give it its first version in the same transaction."""
    db.execute(
        "INSERT INTO notes (id, project, author, status, revision, created_at, pinned, done, reach, content) "
        "VALUES (?, ?, ?, 'pending', 0, ?, 0, 0, '', '{}')",
        (note_id, project, author, created_at),
    )
    return existing_note_row(db, note_id)


def update_note(db: Database, note_id: str, **state: Unpack[NoteState]) -> None:
    columns = ", ".join(f"{name} = :{name}" for name in state)
    db.execute(f"UPDATE notes SET {columns} WHERE id = :note_id", cast(dict[str, Any], state) | {"note_id": note_id})


def note_fingerprint(headline: str, body: str, key: bytes) -> str:
    """Equal for the same words in any spacing or case, with or without a full stop, wherever the headline ends."""
    head, rest = (
        "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!") for text in (headline, body)
    )
    return digest(rest if rest.startswith(head) else head + rest, key=key)


def save_next_version(
    db: Database, note: NoteRow, draft: AdmittedDraft, reach: Reach, author: str, key: bytes, at: int = 0
) -> None:
    """Make a draft the note's next version, written at `at` or else now."""
    add_version(db, note, note.revision + 1, draft, reach, author, key, at or now())
    set_current_version(db, note, note.revision + 1, draft, reach)


def add_version(
    db: Database, note: NoteRow, revision: int, draft: AdmittedDraft, reach: Reach, author: str, key: bytes, at: int
) -> None:
    """One that is already stored stays as it is."""
    words, content = note_fingerprint(draft.headline, draft.body, key), to_json(_content(draft, reach))
    sql = "INSERT OR IGNORE INTO note_versions VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(sql, (note.seq, revision, at, author, words, content))


def set_current_version(db: Database, note: NoteRow, revision: int, draft: AdmittedDraft, reach: Reach) -> None:
    content = _content(draft, reach)
    sql = "UPDATE notes SET content = ?, reach = ?, revision = ? WHERE seq = ?"
    db.execute(sql, (to_json(content), reach.recorded, revision, note.seq))
    db.execute("DELETE FROM note_scopes WHERE note = ?", (note.seq,))
    db.executemany("INSERT OR IGNORE INTO note_scopes VALUES (?, ?)", [(note.seq, scope) for scope in reach.scopes])
    db.execute("DELETE FROM links WHERE source = ? AND type = 'evidence'", (note.id,))
    for target in draft.evidence:
        add_link(db, note.id, "evidence", target)
    index_note(db, note.seq, content)


def add_project_scope(db: Database, note: NoteRow, project: int) -> None:
    db.execute("INSERT OR IGNORE INTO note_scopes VALUES (?, ?)", (note.seq, project))


def add_imported_use(db: Database, note: NoteRow, how: str, times: int, last_at: int) -> None:
    db.execute("INSERT OR IGNORE INTO note_uses VALUES (?, ?, ?, ?)", (note.seq, how, times, last_at))


def backdate_versions(db: Database, note_id: str, first_revision: int, at: int) -> None:
    sql = "UPDATE note_versions SET at = ? WHERE revision >= ? AND note = (SELECT seq FROM notes WHERE id = ?)"
    db.execute(sql, (at, first_revision, note_id))


def stored_draft(content: str, platforms: Iterable[str] = (), evidence: Iterable[str] = ()) -> AdmittedDraft:
    """Read the column `content` of a note or of a version."""
    fields = json.loads(content)
    words = {name: fields[name] for name in ("headline", "body", "kind", "reach", "confidence")}
    words |= {name: tuple(fields.get(name, ())) for name in ("tags", "paths", "triggers", "commands")}
    return AdmittedDraft(Draft(**words, platforms=tuple(platforms), evidence=tuple(evidence)))


def _content(draft: Draft, reach: Reach) -> dict[str, Any]:
    """These names are released, and never change."""
    return {
        "claimed_reach": reach.claimed,
        "reach": reach.recorded,
        "kind": draft.kind,
        "headline": draft.headline,
        "body": draft.body,
        "confidence": draft.confidence,
        "tags": draft.tags,
        "paths": draft.paths,
        "triggers": draft.triggers,
        **({"commands": draft.commands} if draft.commands else {}),
    }
