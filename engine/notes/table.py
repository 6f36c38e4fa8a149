"""A note's rows: its content with every version, its scopes, its links and its words in the index."""

import unicodedata
from dataclasses import dataclass, fields

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.events import now
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.json_text import to_json
from hardwon.engine.notes.reach import Reach
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.word_index import index_note


@dataclass(frozen=True, slots=True)
class NoteRow:
    seq: int
    id: str
    project: int | None
    status: str
    revision: int
    accepted_at: int | None
    replaces: str | None
    replaces_revision: int | None


def note_row(db: Database, note_id: str | None) -> NoteRow | None:
    found = rows(db, f"SELECT {', '.join(f.name for f in fields(NoteRow))} FROM notes WHERE id = ?", note_id)
    return NoteRow(*found[0]) if found else None


def set_fields(db: Database, note_id: str, **values: str | int | None) -> None:
    db.execute(
        f"UPDATE notes SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?",
        (*values.values(), note_id),
    )


def fingerprint(headline: str, body: str, key: bytes) -> str:
    """Equal for the same words in any spacing or case, with or without a full stop, wherever the headline ends."""
    head, rest = (
        "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!") for text in (headline, body)
    )
    return digest(rest if rest.startswith(head) else head + rest, key=key)


def save_content(db: Database, note: NoteRow, draft: Draft, reach: Reach, author: str, key: bytes) -> None:
    """Make a gated draft the note's next version."""
    content = {
        "claimed_reach": reach.claimed,
        "reach": reach.recorded,
        "kind": draft.kind,
        "headline": draft.headline,
        "body": draft.body,
        "confidence": draft.confidence,
        "tags": draft.tags,
        "paths": draft.paths,
        "triggers": draft.triggers,
    }
    set_fields(db, note.id, content=to_json(content), reach=reach.recorded, revision=note.revision + 1)
    version = (
        note.seq,
        note.revision + 1,
        now(),
        author,
        fingerprint(draft.headline, draft.body, key),
        to_json(content),
    )
    db.execute("INSERT INTO note_versions VALUES (?, ?, ?, ?, ?, ?)", version)
    db.execute("DELETE FROM note_scopes WHERE note = ?", (note.seq,))
    db.executemany("INSERT INTO note_scopes VALUES (?, ?)", [(note.seq, scope) for scope in reach.scopes])
    db.execute("DELETE FROM links WHERE source = ? AND type = 'evidence'", (note.id,))
    for target in draft.evidence:
        add_link(db, note.id, "evidence", target)
    index_note(db, note.seq, content)


def add_link(db: Database, source: str, kind: str, target: str) -> None:
    db.execute("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", (source, kind, target))


def supersede(db: Database, replacement: str, target: str) -> None:
    set_fields(db, target, status="superseded")
    add_link(db, replacement, "supersedes", target)


def release_superseded(db: Database, replacement: str) -> None:
    """Make active again whatever `replacement` alone had superseded."""
    targets = rows(db, "DELETE FROM links WHERE source = ? AND type = 'supersedes' RETURNING target", replacement)
    db.executemany("UPDATE notes SET status = 'active' WHERE id = ? AND status = 'superseded'", targets)
