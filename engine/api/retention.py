"""The store's size, and evicting what is past its limits."""

from collections import Counter
from collections.abc import Callable

from hardwon.engine.api.handle import Subject, bound, bound_to_store
from hardwon.engine.retention.capacity import Capacity, read_capacity
from hardwon.engine.retention.evict import enforce_retention, evict, shrink_store
from hardwon.engine.retention.plan import Eviction, plan_eviction
from hardwon.engine.retention.sizes import MB, file_bytes, free_bytes

__all__ = ["MB", "Capacity", "Eviction", "Retention"]


class Retention(Subject):
    capacity = bound(read_capacity)
    file_bytes = bound_to_store(file_bytes)
    free_bytes = bound_to_store(free_bytes)
    plan = bound_to_store(plan_eviction)
    enforce = bound_to_store(enforce_retention)
    shrink = bound_to_store(shrink_store)

    def evict(self, plan: Eviction, advance: Callable[[int], None], *, trusting_clock: bool) -> Counter[str]:
        return evict(self._store, plan, self._caller.actor, advance, trusting_clock=trusting_clock)
