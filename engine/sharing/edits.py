"""An edit that needs review is a correction of its note. Once accepted, it goes back under that note's id."""

import os

from hardwon.engine.base.clock import now
from hardwon.engine.sharing.local_notes import (
    LocalNote,
    NoteContent,
    insert_candidate,
    load_local_note,
    require_local_note,
    save_new_content,
)
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import move_links, supersede, unlink_replacements
from hardwon.engine.store.notes import update_note
from hardwon.engine.store.shared_notes import delete_shared_edit, mark_edit_applied, save_shared_edit
from hardwon.engine.store.store import Store

_OPEN = "FROM shared_edits JOIN notes ON id = candidate WHERE role != 'settled'"
_ACCEPTED = f"SELECT candidate, note {_OPEN} AND accepted_at ORDER BY accepted_at"
# Review refuses a correction of a note that is no longer active, and these would then be lost.
_ORPHANED_CORRECTIONS = """
status = 'pending' AND replaces IS NOT NULL
AND (id IN (SELECT candidate FROM shared_edits) OR EXISTS (SELECT 1 FROM shared_notes WHERE note = id))
AND NOT EXISTS (SELECT 1 FROM notes AS target WHERE target.id = notes.replaces AND target.status = 'active')
"""


def save_as_candidate(db: Database, local: LocalNote, content: NoteContent, author: str, key: bytes) -> str:
    """Make a wording a candidate of its own, and return its id."""
    candidate = os.urandom(8).hex()
    insert_candidate(db, candidate, content, author, now(), key)
    update_note(db, candidate, project=local.row.project, done=local.done)
    return candidate


def propose(
    db: Database, store: int, role: str, local: LocalNote, content: NoteContent, author: str, key: bytes
) -> None:
    """Offer `content` in place of what `local` now says. A later edit of theirs replaces one that still waits."""
    words = content.fingerprint(key, with_reach=True)
    sql = f"SELECT candidate, store, role {_OPEN} AND note = ? AND status = 'pending'"
    for candidate, source, its_role in rows(db, sql, local.row.id):
        waiting = require_local_note(db, candidate)
        if waiting.content.fingerprint(key, with_reach=True) == words:
            break
        if source == store and "ours" not in (role, its_role):
            save_new_content(db, waiting, content, author, key)
            break
    else:
        candidate = save_as_candidate(db, local, content, author, key)
    save_shared_edit(db, candidate, local.row.id, store, role)
    if local.row.status == "active":
        update_note(db, candidate, replaces=local.row.id, replaces_revision=local.row.revision)


def withdraw(db: Database, store: int, note_id: str) -> None:
    """Archive an edit of theirs that still waits, now that the store has moved on from it."""
    waiting = "SELECT candidate FROM shared_edits WHERE note = ? AND store = ? AND role IN ('theirs', 'rival')"
    sql = f"SELECT id FROM notes WHERE status = 'pending' AND id IN ({waiting})"
    for (candidate,) in rows(db, sql, note_id, store):
        update_note(db, candidate, status="archived")


def is_in_review(db: Database, note_id: str) -> bool:
    return bool(rows(db, f"SELECT 1 {_OPEN} AND note = ? AND (status = 'pending' OR accepted_at)", note_id))


def id_after_edits(db: Database, note_id: str) -> str:
    """Return the id that now holds an accepted correction's words; for any other note, its own."""
    sql = "SELECT note FROM shared_edits WHERE candidate = ? AND role = 'settled'"
    return db.execute(sql, (note_id,)).get or note_id


def edits_of(db: Database, note_id: str) -> list[str]:
    """Return the other wordings of a note, except one written here that is still undecided."""
    sql = "SELECT id FROM shared_edits JOIN notes ON id = candidate WHERE note = ?"
    sql += " AND (role, status) != ('ours', 'pending')"
    return [found for (found,) in rows(db, sql, note_id)]


def apply_accepted_edits(store: Store) -> None:
    """Swap each accepted correction with its note, so that the id which everyone has holds the accepted words."""
    with store.reading() as db:
        if not (rows(db, _ACCEPTED) or rows(db, f"SELECT 1 FROM notes WHERE {_ORPHANED_CORRECTIONS}")):
            return
    with store.writing() as db:
        for candidate, note_id in rows(db, _ACCEPTED):
            if note := load_local_note(db, note_id):
                _swap(db, require_local_note(db, candidate), note, store.home.key)
                mark_edit_applied(db, candidate)
            else:
                delete_shared_edit(db, candidate)
        for (candidate,) in rows(db, f"SELECT id FROM notes WHERE {_ORPHANED_CORRECTIONS}"):
            update_note(db, candidate, replaces=None, replaces_revision=None)


def _swap(db: Database, edit: LocalNote, note: LocalNote, key: bytes) -> None:
    edit_id, note_id = edit.row.id, note.row.id
    save_new_content(db, note, edit.content, edit.author, key)
    save_new_content(db, edit, note.content, note.author, key)
    unlink_replacements(db, note_id)
    # Whatever was done to the correction since it was accepted was meant for the note.
    move_links(db, edit_id, note_id)
    corrections = "SELECT id FROM notes WHERE replaces = ? AND replaces_revision = ?"
    for (correction,) in rows(db, corrections, edit_id, edit.row.revision):
        update_note(db, correction, replaces=note_id, replaces_revision=note.row.revision + 1)
    update_note(db, note_id, pinned=note.row.pinned or edit.row.pinned)
    accepted_at = note.row.accepted_at or edit.row.accepted_at
    update_note(db, note_id, status=edit.row.status, done=edit.done or note.done, accepted_at=accepted_at)
    update_note(db, edit_id, replaces=None, replaces_revision=None, pinned=False)
    supersede(db, note_id, edit_id)
    audit(db, "hardwon", "supersede", note.row.project, [edit_id, note_id])
