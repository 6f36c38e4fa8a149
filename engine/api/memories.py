"""Finding a memory of any kind by its id, and withholding it from agents."""

from contextlib import suppress

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.api.records import headline_of
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.memories.lookup import find_memory, memories_by_prefix
from hardwon.engine.notes.rejecting import reject_memories, reject_memory

__all__ = ["Memories"]


class Memories(Subject):
    find = bound(find_memory)
    with_prefix = bound(memories_by_prefix)
    reject = bound(reject_memory)
    reject_all = bound(reject_memories)

    def commit_subject(self, commit: str) -> str:
        """Return "" for one that is not stored, since it was amended or is not yet synced."""
        with suppress(HardwonError):
            return headline_of(self.find(commit))
        return ""
