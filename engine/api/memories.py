"""Finding a memory of any kind by its id, and withholding it from agents."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.memories.lookup import find_memory, memories_by_prefix
from hardwon.engine.notes.rejecting import reject_memories, reject_memory

__all__ = ["Memories"]


class Memories(Subject):
    find = bound(find_memory)
    with_prefix = bound(memories_by_prefix)
    reject = bound(reject_memory)
    reject_all = bound(reject_memories)
