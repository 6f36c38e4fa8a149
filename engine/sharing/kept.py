"""A note as this machine keeps it, with its projects by number."""

import json
from dataclasses import dataclass, replace

from hardwon.engine.base.drafts import Reach
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.json_text import to_json
from hardwon.engine.sharing.note_file import NoteFile, portable
from hardwon.engine.store.admitted import AdmittedDraft
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.notes import NoteRow, insert_note, note_row, save_content, stored_draft

THIRD_PARTY = "third party"

_SELECT = """
SELECT content, done, author, created_at,
    (SELECT json_group_array(scope) FROM note_scopes WHERE note = notes.seq),
    (SELECT json_group_array(target) FROM links WHERE source = notes.id AND type = 'evidence')
FROM notes WHERE seq = ?
"""
_HEIRS = """
SELECT source FROM links JOIN notes ON id = source WHERE target = ? AND type = 'supersedes' AND accepted_at
    AND source NOT IN (SELECT candidate FROM shared_edits) ORDER BY 1
"""


@dataclass(frozen=True, slots=True)
class Wording:
    """What a note says, and to whom."""

    draft: AdmittedDraft
    reach: Reach

    @property
    def projects(self) -> tuple[int, ...]:
        return tuple(scope for scope in self.reach.scopes if isinstance(scope, int))

    def print(self, key: bytes, *, with_reach: bool) -> str:
        """Equal for wordings that make the same file. A repository's files say nothing of reach."""
        draft = portable(self.draft)
        said = [draft.kind, draft.headline, draft.body, draft.confidence, draft.tags, draft.paths, draft.triggers]
        return digest(to_json([said, with_reach and [self.reach.recorded, sorted(self.reach.scopes)]]), key=key)


@dataclass(frozen=True, slots=True)
class Kept:
    row: NoteRow
    wording: Wording
    done: bool
    author: str
    created_at: int


def load(db: Database, note_id: str) -> Kept | None:
    row = note_row(db, note_id)
    if row is None:
        return None
    [(stored, done, author, created_at, scopes, evidence)] = rows(db, _SELECT, row.seq)
    content, scopes = json.loads(stored), tuple(sorted(json.loads(scopes)))
    draft = stored_draft(stored, scopes if content["reach"] == "platform" else (), json.loads(evidence))
    return Kept(
        row, Wording(draft, Reach(content["claimed_reach"], content["reach"], scopes)), bool(done), author, created_at
    )


def reloaded(db: Database, note_id: str) -> Kept:
    kept = load(db, note_id)
    assert kept is not None
    return kept


def insert(db: Database, note_id: str, wording: Wording, author: str, created_at: int, key: bytes) -> None:
    """Add a candidate."""
    row = insert_note(db, note_id, next(iter(wording.projects), None), author, created_at)
    save_content(db, row, wording.draft, wording.reach, author, key)


def reword(db: Database, kept: Kept, wording: Wording, author: str, key: bytes) -> None:
    """Give a note a new version. Its evidence is on this machine only, and stays."""
    evidence = tuple(dict.fromkeys(kept.wording.draft.evidence + wording.draft.evidence))
    save_content(db, kept.row, replace(wording.draft, evidence=evidence), wording.reach, author, key)


def heirs_of(db: Database, note_id: str) -> tuple[str, ...]:
    return tuple(heir for (heir,) in rows(db, _HEIRS, note_id))


def as_file(db: Database, kept: Kept, remotes: tuple[str, ...]) -> NoteFile:
    draft = replace(portable(kept.wording.draft), projects=remotes)
    author = "" if kept.author == THIRD_PARTY else "person" if kept.author == "person" else "agent"
    return NoteFile(kept.row.id, draft, kept.row.status, kept.done, heirs_of(db, kept.row.id), author, kept.created_at)
