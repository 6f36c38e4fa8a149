"""The person's decisions on candidates. Each call is one transaction, however many it decides."""

from collections.abc import Sequence

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.memories.notes import draft_of, find_note
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.memories.waiting_proposals import CURATOR
from hardwon.engine.notes.proposals import accept_proposal, dismiss_proposal, undo_proposal
from hardwon.engine.notes.write import edit_note, revise_note
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database
from hardwon.engine.store.links import release_superseded, supersede
from hardwon.engine.store.notes import NoteRow, existing_note_row, note_row, update_note
from hardwon.engine.store.store import Store


def mark_shown(store: Store, caller: Caller, note_id: str) -> None:
    """Note that the walk has shown a candidate, which may then expire."""
    caller.require_person("review candidates")
    with store.writing() as db:
        note = note_row(db, note_id)
        if note and note.shown_at is None:
            update_note(db, note_id, shown_at=now())


def accept(store: Store, caller: Caller, candidates: Sequence[NoteRecord]) -> None:
    """Accept candidates as the person saw them."""
    caller.require_person("accept a note")
    with store.writing() as db:
        replaced = {seen.replaces for seen in candidates if seen.author == CURATOR}
        for seen in candidates:
            if seen.id in replaced:
                continue
            if seen.proposal:
                accept_proposal(store, caller, seen)
                continue
            note = _pending(db, seen)
            _require_unchanged_target(db, note, seen.author)
            # The policy may have tightened since it was proposed.
            current = find_note(store, caller, note.id)
            revise_note(store, caller, current, draft_of(current))
            at = now()
            update_note(db, note.id, status="active", accepted_at=at, short_since=note.short_since and at)
            audit(db, caller.actor, "accept", note.project, [note.id])
            _retire_target(db, caller, note)


def _retire_target(db: Database, caller: Caller, note: NoteRow) -> None:
    """A candidate is rejected, since a superseded note becomes active when its replacement goes."""
    target = note_row(db, note.replaces)
    while target and target.accepted_at is None and target.status != "active":
        if target.status == "pending":
            update_note(db, target.id, status="rejected")
            audit(db, caller.actor, "reject", target.project, [target.id])
        target = note_row(db, target.replaces)
    if target and target.status == "active":
        supersede(db, note.id, target.id)
        audit(db, caller.actor, "supersede", note.project, [target.id, note.id])


def accept_edited(store: Store, caller: Caller, seen: NoteRecord, target: NoteRecord | None, edited: Draft) -> None:
    """An edit answers a change in a correction's target, but only if `target`, as the person saw it, still stands."""
    caller.require_person("accept a note")
    if seen.proposal:
        accept_proposal(store, caller, seen, edited)
        return
    with store.writing() as db:
        _pending(db, seen)
        current = note_row(db, seen.replaces)
        if target and current and current.revision != target.revision:
            raise HardwonError(
                f"Note {current.id[:SHORT_ID]} has changed since you saw it. Look at the correction again."
            )
        accept(store, caller, [edit_note(store, caller, seen.id, edited)])


def reject(store: Store, caller: Caller, candidates: Sequence[NoteRecord]) -> None:
    caller.require_person("reject a note")
    with store.writing() as db:
        for seen in candidates:
            if seen.proposal:
                dismiss_proposal(store, caller, seen)
                continue
            note = _pending(db, seen)
            update_note(db, note.id, status="rejected")
            audit(db, caller.actor, "reject", note.project, [note.id])


def undo_decision(store: Store, caller: Caller, note_id: str) -> None:
    """Make an accepted or rejected note a candidate again, and bring back what it superseded."""
    caller.require_person("undo a decision")
    with store.writing() as db:
        if undo_proposal(store, caller, note_id):
            return
        note = existing_note_row(db, find_note(store, caller, note_id).id)
        if note.status not in ("active", "rejected"):
            raise HardwonError(f"Note {note.id[:SHORT_ID]} is now {note.status}, so that decision cannot be undone.")
        release_superseded(db, note.id)
        update_note(db, note.id, status="pending", accepted_at=None)
        audit(db, caller.actor, "undo", note.project, [note.id])


def _pending(db: Database, seen: NoteRecord) -> NoteRow:
    note = note_row(db, seen.id)
    if note is None or note.status != "pending":
        state = note.status if note else "forgotten"
        raise HardwonError(f"Note {seen.id[:SHORT_ID]} is {state}, not a candidate. `hardwon review list` has those.")
    if note.revision != seen.revision:
        raise HardwonError(f"Candidate {seen.id[:SHORT_ID]} was changed since you saw it. Look at it again.")
    return note


def _require_unchanged_target(db: Database, note: NoteRow, author: str) -> None:
    if note.replaces is None:
        return
    target, lead = (
        note_row(db, note.replaces),
        f"Candidate {note.id[:SHORT_ID]} corrects note {note.replaces[:SHORT_ID]}",
    )
    # The curator also replaces a candidate, where the person has since said the opposite.
    if target and target.accepted_at is None and author == CURATOR:
        return
    if target is None or target.status != "active":
        raise HardwonError(
            f"{lead}, which has changed: it is now {target.status if target else 'forgotten'}. Reject it."
        )
    if target.revision != note.replaces_revision:
        raise HardwonError(f"{lead}, which has changed since. Edit the candidate against it, or reject it.")
