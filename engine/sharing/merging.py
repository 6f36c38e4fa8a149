"""Brings one note up to date with its file. Nothing that was said on either side is lost."""

from collections import Counter
from dataclasses import replace

from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import GOAL
from hardwon.engine.base.home import Home
from hardwon.engine.sharing import edits
from hardwon.engine.sharing.admission import Admission
from hardwon.engine.sharing.local_notes import (
    THIRD_PARTY,
    LocalNote,
    NoteContent,
    insert_candidate,
    load_local_note,
    replacements_of,
    require_local_note,
    save_new_content,
)
from hardwon.engine.sharing.note_file import NoteFile, RefusedError
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import add_link, unlink_replacements
from hardwon.engine.store.notes import note_fingerprint, update_note
from hardwon.engine.store.shared_notes import SharedNote, save_shared_notes, shared_notes_of
from hardwon.engine.store.shared_stores import SharedStore, update_store
from hardwon.engine.store.tombstones import has_tombstone

_EARLIER_BLOBS = 30
_REJECTED = "SELECT 1 FROM note_versions JOIN notes ON note = seq WHERE print = ? AND status = 'rejected'"
_AT_HOME = "SELECT 1 FROM shared_notes JOIN stores ON seq = store WHERE note = ? AND is_home AND name IS NOT NULL"


class NoteMerger:
    """It serves one transaction. `counts` gains `pulled` notes, those of them `waiting` for review, and `conflicts`."""

    def __init__(self, db: Database, home: Home, source: SharedStore, counts: Counter[str]) -> None:
        self._db, self._key, self._source, self._counts = db, home.key, source, counts
        self._admission = Admission(db, home, source)

    def merge_file(self, file: NoteFile, blob: str) -> None:
        """Raises `RefusedError`, and then has changed no note."""
        db, before = self._db, load_local_note(self._db, file.id)
        entries = shared_notes_of(db, file.id)
        entry = entries.get(self._source.seq) or SharedNote(self._source.seq, file.id)
        is_forgotten = before is None and has_tombstone(db, file.id)
        if before and before.content.draft.kind == GOAL:
            raise RefusedError("it has the id of a goal")
        if file.status == "deleted":
            if before and entry.is_linked:
                self._archive(before, entry)
        elif is_forgotten:
            update_store(db, self._source.seq, stained=True)
        else:
            self._merge(file, self._admission.admit(file.draft), before, entry)
        if self._source.project is not None:
            entry.earlier_blobs = " ".join([*entry.earlier_blobs.split(), entry.blob[:12]][-_EARLIER_BLOBS:])
        entry.blob, entry.their_status, entry.their_done = blob, file.status, file.done
        entry.their_pinned = file.pinned
        save_shared_notes(db, [entry])

    def remove_file(self, note_id: str) -> None:
        """A file was removed. Its note is archived, and goes out again only if the person restores it."""
        entry, local = shared_notes_of(self._db, note_id)[self._source.seq], load_local_note(self._db, note_id)
        if local and entry.is_home and entry.their_status != "deleted":
            self._archive(local, entry)
        entry.blob = ""
        save_shared_notes(self._db, [entry])

    def _archive(self, local: LocalNote, entry: SharedNote) -> None:
        db, note = self._db, local.row
        edits.withdraw(db, entry.store, note.id)
        if note.status in ("active", "pending"):
            if note.revision != entry.revision and entry.revision:
                edits.save_as_candidate(db, local, local.content, local.author, self._key)
                self._counts.update(["conflicts", "waiting"])
            update_note(db, note.id, status="archived")
            entry.status = "archived"
            self._pulled(local)
        entry.revision = note.revision

    def _merge(self, file: NoteFile, theirs: NoteContent, before: LocalNote | None, entry: SharedNote) -> None:
        db, source = self._db, self._source
        author = file.author if source.personal else THIRD_PARTY
        words = self._fingerprint(theirs)
        if before is None:
            if rows(db, _REJECTED, note_fingerprint(theirs.draft.headline, theirs.draft.body, self._key)):
                raise RefusedError("you rejected a note with these words")
            insert_candidate(db, file.id, theirs, author, min(file.created_at or now(), now()), self._key)
            entry.is_home, entry.revision, entry.their_words = True, 1, words
        local = before or require_local_note(db, file.id)
        # A store that only claims a note's id has no say over it, and none over a note beyond its reach.
        is_same = self._fingerprint(local.content) == words
        may_change = is_same or entry.is_linked
        is_trusted = source.trusted and may_change and self._admission.projects.store_takes(source, local.content.reach)
        waiting, was = self._counts["waiting"], replace(entry)
        if local.row.status != "rejected":
            if may_change:
                self._merge_state(file, local, entry, is_trusted, is_new=before is None)
            if not is_same and words != entry.their_words:
                self._merge_words(file, theirs, author, entry, is_trusted, may_change)
            if before and not is_same and was.revision and self._counts["waiting"] == waiting:
                self._offer_edit_of_withheld_note(before, was, file, theirs, author)
        if is_same:
            edits.withdraw(db, source.seq, file.id)
            entry.revision = local.row.revision
            entry.is_home |= source.project is None and not rows(db, _AT_HOME, file.id)
        entry.their_words = words
        after = require_local_note(db, file.id)
        self._counts["waiting"] += after.row.status == "pending" and (not before or before.row.status != "pending")
        if after != before or self._counts["waiting"] > waiting:
            self._pulled(after)

    def _merge_state(
        self, file: NoteFile, local: LocalNote, entry: SharedNote, is_trusted: bool, *, is_new: bool
    ) -> None:
        """Any store may withhold a note, which can be undone. Only a trusted one may have it served."""
        db, note = self._db, local.row
        if not (entry.their_status or is_new):
            # First met with no history in common, as after an import: whichever side has moved on wins.
            entry.their_status = entry.status = "active"
        if file.done != entry.their_done:
            update_note(db, note.id, done=file.done)
            entry.done = file.done
        # A pin puts a note in every brief, so from other people it counts only on a note that awaits review.
        if file.pinned != entry.their_pinned and (is_trusted or note.status == "pending" or not file.pinned):
            update_note(db, note.id, pinned=file.pinned)
            entry.pinned = file.pinned
        named = map(self._from_here, file.superseded_by)
        replacements = [other for other in named if other and other.row.id != note.id]
        if file.status != entry.their_status:
            entry.status = self._change_status(local, file.status, replacements, is_trusted)
        if file.status == "superseded" and require_local_note(db, note.id).row.status == "superseded":
            for replacement in replacements:
                if replacement.row.accepted_at:
                    add_link(db, replacement.row.id, "supersedes", note.id)

    def _change_status(self, local: LocalNote, status: str, replacements: list[LocalNote], is_trusted: bool) -> str:
        db, note = self._db, local.row
        pending = (other for other in replacements if other.row.status == "pending" and not other.row.replaces)
        candidate = next(pending, None)
        if status == "superseded" and note.status == "active" and candidate:
            # The note stays until its replacement is accepted.
            edits.withdraw(db, self._source.seq, note.id)
            update_note(db, candidate.row.id, replaces=note.id, replaces_revision=note.revision)
            return note.status
        accepted_at = note.accepted_at or (now() if is_trusted else None)
        if status == "active" and note.status != "active":
            unlink_replacements(db, note.id)
            status, accepted_at = ("active", accepted_at) if is_trusted else ("pending", None)
        elif status == "superseded" and accepted_at is None:
            status = "archived"  # Lifting a supersession would make it active unseen.
        if status != "active":
            edits.withdraw(db, self._source.seq, note.id)
        update_note(db, note.id, status=status, accepted_at=accepted_at)
        return status

    def _merge_words(
        self, file: NoteFile, theirs: NoteContent, author: str, entry: SharedNote, is_trusted: bool, may_change: bool
    ) -> None:
        db, local, store = self._db, require_local_note(self._db, file.id), self._source.seq
        is_edited = local.row.revision != entry.revision and self._fingerprint(local.content) != entry.their_words
        if self._source.project is not None and local.content.reach.recorded == "project":
            theirs = replace(theirs, reach=local.content.reach)
        if not is_trusted and may_change and local.row.accepted_at and local.row.status not in ("active", entry.status):
            return  # It was withheld here, which has yet to travel, and only an accepted note can.
        if is_trusted or (may_change and local.row.status != "active"):
            save_new_content(db, local, theirs, author, self._key)
            entry.revision = local.row.revision + 1
            edits.withdraw(db, store, file.id)
            if not is_trusted:
                # Restoring it now sends it to review.
                entry.status = "pending" if local.row.status == "pending" else "archived"
                update_note(db, file.id, status=entry.status, accepted_at=None)
            if is_edited:
                edits.propose(
                    db, store, "ours", require_local_note(db, file.id), local.content, local.author, self._key
                )
        elif file.status == "active" or not may_change:
            edits.propose(db, store, "rival" if is_edited else "theirs", local, theirs, author, self._key)
            self._counts["waiting"] += not is_edited
        else:
            return
        self._counts.update(conflicts=is_edited, waiting=is_edited)

    def _offer_edit_of_withheld_note(
        self, before: LocalNote, was: SharedNote, file: NoteFile, theirs: NoteContent, author: str
    ) -> None:
        """One side edited a note while the other withheld it. The edit is offered for whatever now stands."""
        db, local = self._db, require_local_note(self._db, file.id)
        if local.row.status not in ("archived", "superseded") or was.their_status != "active":
            return
        was_withheld_here = before.row.status not in ("active", "pending", was.status)
        if before.row.status == "active" and before.row.revision != was.revision:
            role, content, author = "ours", before.content, before.author
        elif was_withheld_here and self._fingerprint(theirs) != was.their_words:
            role, content = "rival", theirs
        else:
            return
        replacements = (require_local_note(db, replacement) for replacement in replacements_of(db, file.id))
        standing = next((replacement for replacement in replacements if replacement.row.status == "active"), local)
        edits.propose(db, was.store, role, standing, content, author, self._key)
        self._counts.update(["conflicts", "waiting"])

    def _from_here(self, note_id: str) -> LocalNote | None:
        return load_local_note(self._db, note_id) if self._source.seq in shared_notes_of(self._db, note_id) else None

    def _fingerprint(self, content: NoteContent) -> str:
        return content.fingerprint(self._key, with_reach=self._source.project is None)

    def _pulled(self, local: LocalNote) -> None:
        self._counts["pulled"] += 1
        audit(self._db, "hardwon", "pull", local.row.project, [local.row.id])
