"""A note as this machine keeps it, with its projects by number."""

import json
from dataclasses import dataclass, replace

from hardwon.engine.base.drafts import Reach
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import to_json
from hardwon.engine.sharing.note_file import NoteFile, portable
from hardwon.engine.store.admitted import AdmittedDraft
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.notes import NoteRow, insert_note, note_row, save_next_version, stored_draft

THIRD_PARTY = "third party"

_SELECT = """
SELECT content, done, author, created_at,
    (SELECT json_group_array(scope) FROM note_scopes WHERE note = notes.seq),
    (SELECT json_group_array(target) FROM links WHERE source = notes.id AND type = 'evidence')
FROM notes WHERE seq = ?
"""
_REPLACEMENTS = """
SELECT source FROM links JOIN notes ON id = source WHERE target = ? AND type = 'supersedes' AND accepted_at
    AND source NOT IN (SELECT candidate FROM shared_edits) ORDER BY 1
"""


@dataclass(frozen=True, slots=True)
class NoteContent:
    """What a note says, and to whom."""

    draft: AdmittedDraft
    reach: Reach

    @property
    def projects(self) -> tuple[int, ...]:
        return tuple(scope for scope in self.reach.scopes if isinstance(scope, int))

    def fingerprint(self, key: bytes, *, with_reach: bool) -> str:
        """Equal for wordings that make the same file. A repository's files say nothing of reach."""
        draft = portable(self.draft)
        said: list[object] = [
            draft.kind,
            draft.headline,
            draft.body,
            draft.confidence,
            draft.tags,
            draft.paths,
            draft.triggers,
        ]
        said += [draft.commands] if draft.commands else []
        return digest(to_json([said, with_reach and [self.reach.recorded, sorted(self.reach.scopes)]]), key=key)


@dataclass(frozen=True, slots=True)
class LocalNote:
    row: NoteRow
    content: NoteContent
    done: bool
    author: str
    created_at: int


def load_local_note(db: Database, note_id: str) -> LocalNote | None:
    row = note_row(db, note_id)
    if row is None:
        return None
    [(stored, done, author, created_at, scopes, evidence)] = rows(db, _SELECT, row.seq)
    content, scopes = json.loads(stored), tuple(sorted(json.loads(scopes)))
    draft = stored_draft(stored, scopes if content["reach"] == "platform" else (), json.loads(evidence))
    reach = Reach(content["claimed_reach"], content["reach"], scopes)
    return LocalNote(row, NoteContent(draft, reach), bool(done), author, created_at)


def require_local_note(db: Database, note_id: str) -> LocalNote:
    local = load_local_note(db, note_id)
    assert local is not None
    return local


def insert_candidate(
    db: Database, note_id: str, wording: NoteContent, author: str, created_at: int, key: bytes
) -> None:
    row = insert_note(db, note_id, next(iter(wording.projects), None), author, created_at)
    save_next_version(db, row, wording.draft, wording.reach, author, key)


def save_new_content(db: Database, local: LocalNote, wording: NoteContent, author: str, key: bytes) -> None:
    """Give a note a new version. Its evidence is on this machine only, and stays."""
    evidence = tuple(dict.fromkeys(local.content.draft.evidence + wording.draft.evidence))
    save_next_version(db, local.row, replace(wording.draft, evidence=evidence), wording.reach, author, key)


def replacements_of(db: Database, note_id: str) -> tuple[str, ...]:
    return tuple(replacement for (replacement,) in rows(db, _REPLACEMENTS, note_id))


def as_file(db: Database, local: LocalNote, remotes: tuple[str, ...]) -> NoteFile:
    draft = replace(portable(local.content.draft), projects=remotes)
    author = {THIRD_PARTY: "", "person": "person"}.get(local.author, "agent")
    row, replacements = local.row, replacements_of(db, local.row.id)
    return NoteFile(row.id, draft, row.status, local.done, replacements, author, local.created_at, bool(row.pinned))
