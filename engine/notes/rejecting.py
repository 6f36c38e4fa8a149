"""Withholds an event, a chain or a note from agents. Nothing is erased, and no sync or rebuild undoes it."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.memories.lookup import Memory, find_memory, is_rejected
from hardwon.engine.memories.proposals import find_proposal
from hardwon.engine.memories.records import ChainRecord, NoteRecord, RecallRecord
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.proposals import dismiss_proposal, undo_proposal
from hardwon.engine.store.audit import audit
from hardwon.engine.store.notes import update_note
from hardwon.engine.store.rejections import reject_chain, reject_event, unreject_chain, unreject_event
from hardwon.engine.store.store import Store


def reject_memory(store: Store, caller: Caller, memory_id: str, *, undo: bool = False) -> Memory:
    """Reject a memory, or take that back, and return it. A recall stands for the chain behind it."""
    caller.require_person("reject a memory")
    with store.writing() as db:
        if (seen := find_proposal(store, caller, memory_id)) is not None:
            return _reject_proposal(store, caller, seen, undo=undo)
        memory = find_memory(store, caller, memory_id)
        if isinstance(memory, RecallRecord):
            if memory.chain is None:
                raise HardwonError(
                    f"{memory.id[:SHORT_ID]} recalls no one chain. Reject the note or chain that it quotes."
                )
            memory = find_memory(store, caller, memory.chain)
        if undo and not is_rejected(memory):
            raise HardwonError(f"{memory.id[:SHORT_ID]} is not rejected, so there is nothing to undo.")
        if isinstance(memory, NoteRecord) and undo:
            return change_notes(store, caller, "restore", [memory.id])[0]
        if isinstance(memory, NoteRecord):
            update_note(db, memory.id, status="rejected")
        elif undo and isinstance(memory, ChainRecord):
            unreject_chain(db, memory.id)
        elif undo:
            unreject_event(db, memory.id)
        elif isinstance(memory, ChainRecord):
            reject_chain(db, memory.id)
        else:
            reject_event(db, memory.id)
        audit(db, caller.actor, "restore" if undo else "reject", caller.project(store), [memory.id])
        return find_memory(store, caller, memory.id)


def reject_memories(store: Store, caller: Caller, ids: list[str]) -> None:
    """Reject all of them, or none."""
    with store.writing():
        for memory_id in ids:
            reject_memory(store, caller, memory_id)


def _reject_proposal(store: Store, caller: Caller, seen: NoteRecord, *, undo: bool) -> NoteRecord:
    if not undo:
        dismiss_proposal(store, caller, seen)
    elif is_rejected(seen):
        undo_proposal(store, caller, seen.id)
    else:
        raise HardwonError(f"{seen.id[:SHORT_ID]} is not rejected, so there is nothing to undo.")
    return find_proposal(store, caller, seen.id) or seen
