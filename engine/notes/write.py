"""Adds and edits notes. What an agent adds is a candidate, and waits for the person."""

import os
import re
from dataclasses import dataclass, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft, Reach
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.git.place import Place
from hardwon.engine.memories.lookup import find_memory
from hardwon.engine.memories.notes import draft_of, find_note, notes_where
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.notes.reach import resolve_reach
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.note_gate import admit_whole_note
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.store.admitted import AdmittedDraft
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import supersede
from hardwon.engine.store.notes import (
    NoteRow,
    existing_note_row,
    insert_note,
    note_fingerprint,
    note_row,
    save_next_version,
    update_note,
)
from hardwon.engine.store.store import Store

MAX_UNSEEN = 500
_MAIN_ROOT = (
    "SELECT root FROM worktrees WHERE project = ? AND repository IN (root || '/.git', '') ORDER BY seq DESC LIMIT 1"
)
_ID = re.compile(r"(?i)(?=[a-f]*\d)[0-9a-f]{4,16}|[a-f]{8,16}")


class QueueFullError(HardwonError):
    """No candidate can be added until the person has seen some."""


@dataclass(frozen=True, slots=True)
class AddedNote:
    """All that an agent may learn of its own candidate."""

    id: str
    status: str
    reach: str
    claimed_reach: str


def add_note(
    store: Store, caller: Caller, draft: Draft, *, replaces: str = "", short_term: bool = False, author: str = ""
) -> AddedNote:
    """`author` stands in for the caller's name, as the curator does for an agent."""
    author = author or caller.actor
    with store.writing() as db:
        target = _target(store, caller, replaces) if replaces else None
        draft = _with_defaults(draft, caller, target)
        project = get_or_create_project(db, caller.admit_place(store))[0] if caller.has_project else None
        admitted, reach = admit_draft(store, caller, draft, project)
        status = "pending" if caller.is_agent else "active"
        same_words = _notes_with_same_words(store, caller, admitted)
        if rejected := next((same for same in same_words if same.status == "rejected"), None):
            remedy = (
                "Do not propose it again."
                if caller.is_agent
                else f"`hardwon reject {rejected.id[:SHORT_ID]} --undo` brings it back."
            )
            raise HardwonError(f"The person has already rejected this note. {remedy}")
        if caller.is_agent and (same := _same_proposal(db, same_words, admitted, reach, target)):
            return AddedNote(same.id, same.status, same.reach, same.claimed_reach)
        if caller.is_agent:
            _require_room(db, project)
        note = _insert(db, project, author, status, target, short_term)
        save_next_version(db, note, admitted, reach, author, store.home.key)
        audit(db, author, "propose" if caller.is_agent else "add", project, [note.id])
        if target and not caller.is_agent:
            supersede(db, note.id, target.id)
            audit(db, caller.actor, "supersede", project, [target.id, note.id])
    return AddedNote(note.id, status, reach.recorded, reach.claimed)


def edit_note(store: Store, caller: Caller, note_id: str, draft: Draft, *, revision: int | None = None) -> NoteRecord:
    """Give a note a new version. With `revision`, refuse if it has had another since that one."""
    caller.require_person("edit a note")
    with store.writing() as db:
        record = find_note(store, caller, note_id)
        note = existing_note_row(db, record.id)
        if revision not in (None, note.revision):
            raise HardwonError(f"Note {note.id[:SHORT_ID]} was changed while you edited it. Edit it again.")
        if revise_note(store, caller, record, draft):
            audit(db, caller.actor, "edit", note.project, [note.id])
        # The person has now seen the correction against its target as that stands.
        if note.status == "pending" and (target := note_row(db, note.replaces)):
            update_note(db, note.id, replaces_revision=target.revision)
        return find_note(store, caller, note.id)


def revise_note(store: Store, caller: Caller, record: NoteRecord, draft: Draft, *, author: str = "") -> bool:
    """Gate `draft` and save it as the note's next version. Return False if it changes nothing."""
    with store.writing() as db:
        note, was = existing_note_row(db, record.id), draft_of(record)
        draft = replace(draft, kind=draft.kind or was.kind, confidence=draft.confidence or was.confidence)
        admitted, reach = admit_draft(store, caller, draft, note.project, known_evidence=was.evidence)
        if (admitted.reach, admitted.projects, admitted.platforms) == (was.reach, was.projects, was.platforms):
            reach = replace(reach, claimed=record.claimed_reach)
        if admitted != was:
            save_next_version(db, note, admitted, reach, author or caller.actor, store.home.key)
    return admitted != was


def admit_draft(
    store: Store, caller: Caller, draft: Draft, project: int | None, known_evidence: tuple[str, ...] = ()
) -> tuple[AdmittedDraft, Reach]:
    """Return the draft as it may be stored, under the policy of every project that it concerns."""
    ids = [item for item in draft.evidence if _ID.fullmatch(item.strip())]
    words = "; ".join(item for item in draft.evidence if item not in ids)
    found = [item if item in known_evidence else find_memory(store, caller, item).id for item in ids]
    paths = tuple(caller.place.relative(os.path.normpath(path)) or "." for path in draft.paths if path.strip())
    draft = replace(
        draft.with_lesson(evidence=words) if words else draft, evidence=tuple(sorted(set(found))), paths=paths
    )
    with store.writing() as db:
        reach = resolve_reach(store, caller, draft, project)
        projects = {project, *(scope for scope in reach.scopes if isinstance(scope, int))}
        roots = [root for seq in projects for (root,) in rows(db, _MAIN_ROOT, seq)]
    gates = [Gate(store.home, Place(root)) for root in dict.fromkeys([caller.place.root, *roots])]
    return admit_whole_note(gates, draft), reach


def _target(store: Store, caller: Caller, note_id: str) -> NoteRecord:
    target = find_note(store, caller, note_id)
    if target.status != "active":
        raise HardwonError(f"Note {target.id[:SHORT_ID]} is {target.status}. Only an active note can be replaced.")
    return target


def _with_defaults(draft: Draft, caller: Caller, target: NoteRecord | None) -> Draft:
    draft = replace(draft, confidence=draft.confidence or ("medium" if caller.is_agent else "high"))
    if target is None:
        return replace(draft, kind=draft.kind or "finding")
    if not (draft.reach or draft.projects or draft.platforms):
        draft = replace(draft, reach=target.reach, projects=target.projects, platforms=target.platforms)
    labels = {
        name: getattr(draft, name) or getattr(target, name)
        for name in ("kind", "tags", "paths", "triggers", "commands")
    }
    return replace(draft, **labels)


def _notes_with_same_words(store: Store, caller: Caller, draft: Draft) -> list[NoteRecord]:
    """Return the notes, of any status, that reach this project and have ever had these words."""
    words = note_fingerprint(draft.headline, draft.body, store.home.key)
    clause = "notes.seq IN (SELECT note FROM note_versions WHERE print = ?)"
    return notes_where(store, replace(caller, is_agent=False, all_projects=False), clause, words)


def _same_proposal(
    db: Database, same_words: list[NoteRecord], draft: Draft, reach: Reach, target: NoteRecord | None
) -> NoteRecord | None:
    """A session that repeats itself gets the same candidate back."""
    for same in same_words:
        scopes = rows(db, "SELECT scope FROM note_scopes JOIN notes ON note = seq WHERE id = ?", same.id)
        same_reach = same.reach == reach.recorded and {scope for (scope,) in scopes} == set(reach.scopes)
        same_role = (same.kind, same.replaces) == (draft.kind, target and target.id)
        if same.status == "pending" and same_reach and same_role:
            return same
    return None


def _require_room(db: Database, project: int | None) -> None:
    """What was imported or shared is no agent's doing, and leaves the room as it was."""
    unseen = "status = 'pending' AND shown_at IS NULL AND author NOT IN ('import', 'third party')"
    if db.execute(f"SELECT count(*) FROM notes WHERE {unseen} AND project IS ?", (project,)).get >= MAX_UNSEEN:
        raise QueueFullError(
            f"The review queue is full: {MAX_UNSEEN} candidates are unseen. Ask the person to run `hardwon review`."
        )


def _insert(
    db: Database, project: int | None, author: str, status: str, target: NoteRecord | None, short_term: bool
) -> NoteRow:
    at = now()
    note = insert_note(db, os.urandom(8).hex(), project, author, at)
    accepted_at = at if status == "active" else None
    update_note(db, note.id, status=status, accepted_at=accepted_at, short_since=at if short_term else None)
    if target:
        update_note(db, note.id, replaces=target.id, replaces_revision=target.revision)
    return note
