"""One memory in full, with all that belongs to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.authorship.why import sessions_of_commit
from hardwon.engine.memories.chains import chain_history
from hardwon.engine.memories.lookup import Memory, find_memory
from hardwon.engine.memories.notes import note_history
from hardwon.engine.memories.pages import patches_of
from hardwon.engine.memories.proposals import find_proposal
from hardwon.engine.memories.recalls import recalls_after_events
from hardwon.engine.memories.records import ChainHistory, ChainRecord, FileChange, NoteRecord, NoteVersion, RecallRecord
from hardwon.engine.memories.usage import record_fetch
from hardwon.engine.search.links import Link, link_tree
from hardwon.engine.sessions.records import SessionRecord
from hardwon.engine.store.store import Store

__all__ = ["Details", "Link", "MemoryDetails"]


@dataclass(frozen=True, slots=True)
class MemoryDetails:
    memory: Memory
    links: tuple[Link, ...]
    # Of a note, oldest first.
    versions: Sequence[NoteVersion] = ()
    # Of a chain.
    history: ChainHistory | None = None
    # Of an event: what its agent was told in reply, and a commit's diffs.
    recalls: Sequence[RecallRecord] = ()
    patches: tuple[FileChange, ...] = ()
    # Of a commit: those that made it.
    sessions: Sequence[SessionRecord] = ()


class Details(Subject):
    links = bound(link_tree)

    def read(self, memory_id: str) -> MemoryDetails:
        with self._store.reading():
            return _read_details(self._store, self._caller, find_memory(self._store, self._caller, memory_id))

    def fetch(self, memory_id: str) -> MemoryDetails:
        """Read a memory or a proposal that was asked for by id, with its links into any project, and count the use."""
        store, caller = self._store, self._caller
        memory = find_proposal(store, caller, memory_id) or find_memory(store, caller, memory_id)
        record_fetch(store, caller, [memory.id])
        return _read_details(store, caller.with_widest_scope(), memory)


def _read_details(store: Store, caller: Caller, memory: Memory) -> MemoryDetails:
    links = link_tree(store, caller, memory.id)
    if isinstance(memory, NoteRecord):
        return MemoryDetails(memory, links, versions=note_history(store, caller, memory))
    if isinstance(memory, ChainRecord):
        return MemoryDetails(memory, links, history=chain_history(store, caller, memory.id))
    recalls = recalls_after_events(store, caller, [memory.id])
    patches, sessions = patches_of(store, caller, memory.id), sessions_of_commit(store, caller, memory.id)
    return MemoryDetails(memory, links, recalls=recalls, patches=patches, sessions=sessions)
