"""What the person does to notes after review: archive, tier, pin, finish and link them."""

from collections.abc import Sequence

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.memories.lookup import find_memory
from hardwon.engine.memories.notes import find_note
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database
from hardwon.engine.store.links import add_link, remove_link, supersede, unlink_replacements
from hardwon.engine.store.notes import NoteRow, NoteState, existing_note_row, update_note
from hardwon.engine.store.store import Store

ACTIONS = ("archive", "restore", "promote", "demote", "pin", "unpin", "done", "reopen")
LINK_TYPES = ("supersedes", "resolves", "blocks", "relates", "evidence")


def change_notes(store: Store, caller: Caller, action: str, note_ids: Sequence[str]) -> list[NoteRecord]:
    """Apply one of `ACTIONS` to all of the notes, or to none. Return them as they then are."""
    caller.require_person(f"{action} a note")
    with store.writing() as db:
        records = [find_note(store, caller, note_id) for note_id in note_ids]
        for record in records:
            note = existing_note_row(db, record.id)
            update_note(db, note.id, **_changes(db, action, note, record))
            audit(db, caller.actor, action, note.project, [note.id])
        return [find_note(store, caller, record.id) for record in records]


def _changes(db: Database, action: str, note: NoteRow, record: NoteRecord) -> NoteState:
    if action == "restore":
        return _restoration(db, note, record)
    if action == "archive":
        if note.status in ("rejected", "superseded"):
            raise HardwonError(f"Note {note.id[:SHORT_ID]} is {note.status}, and so already withheld.")
        return {"status": "archived"}
    if action in ("promote", "demote"):
        return {"short_since": now() if action == "demote" else None}
    if action in ("pin", "unpin"):
        return {"pinned": action == "pin"}
    if record.kind != "todo":
        raise HardwonError(
            f"Note {note.id[:SHORT_ID]} is a {record.kind}. Only a todo can be done; archive this instead."
        )
    return {"done": action == "done"}


def _restoration(db: Database, note: NoteRow, record: NoteRecord) -> NoteState:
    if note.status in ("active", "pending"):
        raise HardwonError(f"Note {note.id[:SHORT_ID]} is {note.status}, so there is nothing to restore.")
    unlink_replacements(db, note.id)
    # A candidate that expired or was rejected has still not been accepted.
    if note.accepted_at is None:
        return {"status": "pending", "shown_at": None}
    return {"status": "active", "short_since": now() if record.tier == "short" else None}


def link_notes(
    store: Store, caller: Caller, source_id: str, kind: str, target_id: str, *, remove: bool = False
) -> None:
    """Link a note to any memory. `supersedes` withholds its target, and `resolves` finishes a todo."""
    caller.require_person("link notes")
    if kind not in LINK_TYPES:
        raise HardwonError(f"There is no link called {kind[:40]!r}. Use {', '.join(LINK_TYPES)}.")
    with store.writing() as db:
        source, target = find_note(store, caller, source_id), find_memory(store, caller, target_id)
        if source.id == target.id:
            raise HardwonError("A note cannot link to itself. Name another memory.")
        if remove:
            if not remove_link(db, source.id, kind, target.id):
                remedy = "`hardwon show` draws those that it has."
                raise HardwonError(f"Note {source.id[:SHORT_ID]} has no such link. {remedy}")
        elif kind == "supersedes":
            if not (isinstance(target, NoteRecord) and source.status == target.status == "active"):
                raise HardwonError("Only an active note can supersede, or be superseded by, another active note.")
            supersede(db, source.id, target.id)
        else:
            add_link(db, source.id, kind, target.id)
            if kind == "resolves" and isinstance(target, NoteRecord) and target.kind == "todo":
                update_note(db, target.id, done=True)
        action = "unlink" if remove else "supersede" if kind == "supersedes" else "link"
        audit(db, caller.actor, action, caller.project(store), [target.id, source.id])
