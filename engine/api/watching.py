"""What a front end needs in order to stay open while other processes write and erase."""

from hardwon.engine.api.handle import Subject, bound_to_store
from hardwon.engine.forget.open_edits import is_draft_erased, source_hashes
from hardwon.engine.memories.pages import count_erasures, interruptible
from hardwon.engine.store.store import Store

__all__ = ["StoreWatcher"]


class StoreWatcher(Subject):
    revision = bound_to_store(Store.revision)
    interruptible = bound_to_store(interruptible)
    count_erasures = bound_to_store(count_erasures)
    source_hashes = bound_to_store(source_hashes)
    is_draft_erased = bound_to_store(is_draft_erased)
