"""The person's decisions on proposals to merge, close, retire or archive. Each can be undone."""

import json
from dataclasses import replace
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.memories.lookup import Memory
from hardwon.engine.memories.notes import draft_of, find_note
from hardwon.engine.memories.proposals import ProposalRow, can_replace, merge_notes, proposal_rows, source_of
from hardwon.engine.memories.records import NoteRecord, to_datetime
from hardwon.engine.memories.waiting_proposals import OTHER_UNCHANGED, STILL_UNUSED, SUBJECT_UNCHANGED
from hardwon.engine.notes.write import revise_note
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import add_link, remove_link, supersede
from hardwon.engine.store.notes import update_note
from hardwon.engine.store.proposals import follow_subject_revision, set_proposal_status
from hardwon.engine.store.rejections import reject_event, unreject_event
from hardwon.engine.store.store import Store


def accept_proposal(store: Store, caller: Caller, seen: NoteRecord, edited: Draft | None = None) -> None:
    """Do what it proposes, if its sources are as they were. Only a merge has words that `edited` can replace."""
    with store.writing() as db:
        row = _pending(db, seen)
        _recheck(db, row)
        subject, other = source_of(store, caller, row.subject), source_of(store, caller, row.other)
        undoing: dict[str, Any] = {}
        if edited and row.action != "merge":
            raise HardwonError("This proposal has no words of its own to edit. Accept it or reject it.")
        if not isinstance(subject, NoteRecord):
            reject_event(db, row.subject)
        elif row.action == "merge" and isinstance(other, NoteRecord):
            revise_note(store, caller, subject, edited or merge_notes(subject, other))
            supersede(db, subject.id, other.id)
            revisions = [subject.revision, find_note(store, caller, subject.id).revision]
            undoing = {"revisions": revisions, "evidence": subject.evidence}
        elif row.action == "close" and other:
            update_note(db, subject.id, done=True)
            add_link(db, other.id, "resolves", subject.id)
        elif other and can_replace(other, subject):
            supersede(db, other.id, subject.id)
        else:
            update_note(db, subject.id, status="archived")
        _decide(store, caller, replace(row, status="accepted", detail=row.detail | undoing), "accept")


def dismiss_proposal(store: Store, caller: Caller, seen: NoteRecord) -> None:
    """The row stays, and so the same is never proposed again."""
    with store.writing() as db:
        _decide(store, caller, replace(_pending(db, seen), status="rejected"), "reject")


def undo_proposal(store: Store, caller: Caller, proposal_id: str) -> bool:
    """Put a decided proposal back in the queue, and its sources as they were. Return False if the id is of none."""
    with store.writing() as db:
        row = next(iter(proposal_rows(db, "id = ?", proposal_id)), None)
        if row is None:
            return False
        if row.status == "pending":
            raise HardwonError(f"Proposal {row.id[:SHORT_ID]} has not been decided, so there is nothing to undo.")
        if row.status == "accepted":
            _undo_acceptance(store, caller, row, source_of(store, caller, row.subject))
        _decide(store, caller, replace(row, status="pending"), "undo")
    return True


def _undo_acceptance(store: Store, caller: Caller, row: ProposalRow, subject: Memory | None) -> None:
    with store.writing() as db:
        if not isinstance(subject, NoteRecord):
            unreject_event(db, row.subject)
        elif row.action == "merge":
            _unmerge(store, caller, row, subject)
        elif row.action == "close":
            update_note(db, subject.id, done=False)
            remove_link(db, row.other, "resolves", subject.id)
        elif subject.status == "archived":
            update_note(db, subject.id, status="active")
        else:
            remove_link(db, row.other, "supersedes", subject.id)


def _unmerge(store: Store, caller: Caller, row: ProposalRow, kept: NoteRecord) -> None:
    before, after = row.detail["revisions"]
    with store.writing() as db:
        sql = "SELECT v.content FROM note_versions v JOIN notes ON note = seq WHERE id = ? AND v.revision = ?"
        found = rows(db, sql, kept.id, before)
        if kept.revision != after or not found:
            raise HardwonError(f"Note {kept.id[:SHORT_ID]} has changed since the merge, so that cannot be undone.")
        was: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in json.loads(found[0][0]).items()
        }
        del was["claimed_reach"], was["reach"]
        evidence = tuple(item for item in row.detail["evidence"] if source_of(store, caller, item))
        revise_note(store, caller, kept, replace(draft_of(kept), **was, evidence=evidence))
        remove_link(db, kept.id, "supersedes", row.other)
        follow_subject_revision(db, row.id)


def _pending(db: Database, seen: NoteRecord) -> ProposalRow:
    row = next(iter(proposal_rows(db, "id = ?", seen.id)), None)
    if row is None or row.status != "pending":
        state = row.status if row else "withdrawn"
        raise HardwonError(
            f"Proposal {seen.id[:SHORT_ID]} is {state}, not waiting. `hardwon review list` has those that are."
        )
    if to_datetime(row.created_at) != seen.created_at:
        raise HardwonError(f"Proposal {seen.id[:SHORT_ID]} was changed since you saw it. Look at it again.")
    return row


def _recheck(db: Database, row: ProposalRow) -> None:
    sql = f"SELECT {SUBJECT_UNCHANGED}, {OTHER_UNCHANGED}, {STILL_UNUSED} FROM proposals WHERE id = ?"
    causes = (
        f"{row.subject[:SHORT_ID]} has changed",
        f"{(row.other or '')[:SHORT_ID]} has changed",
        "the note has come into use",
    )
    for holds, cause in zip(db.execute(sql, (row.id,)).get, causes, strict=True):
        if not holds:
            raise HardwonError(
                f"Proposal {row.id[:SHORT_ID]} no longer holds: {cause}. `hardwon consolidate` looks again."
            )


def _decide(store: Store, caller: Caller, row: ProposalRow, action: str) -> None:
    with store.writing() as db:
        set_proposal_status(db, row.id, row.status, row.detail)
        audit(db, caller.actor, action, caller.project(store), filter(None, (row.id, row.subject, row.other)))
