"""Sharing notes through git: the declared stores, the exchange, and the project's own repository."""

from collections.abc import Iterable
from dataclasses import dataclass

from hardwon.engine.api.handle import Subject, bound, bound_to_store
from hardwon.engine.git.remotes import TIMEOUT_SECONDS, usable_url
from hardwon.engine.jobs.delete_shared import delete_everywhere, find_shared, stores_holding
from hardwon.engine.jobs.share import ShareReport, exchange, prepare_exchange
from hardwon.engine.sharing.declaring import (
    HERE,
    add_store,
    count_notes_to_send,
    describe_store,
    find_store,
    own_repository,
    remove_store,
    set_trust,
    waiting_from,
)
from hardwon.engine.sharing.outgoing import HeldNote, Outbox, plan_outbox
from hardwon.engine.sharing.overview import Overview, StoreState, overview
from hardwon.engine.sharing.publishing import Publication, plan_publication, publish
from hardwon.engine.store.damaged_stores import damaged_store_folders
from hardwon.engine.store.shared_stores import SharedStore

__all__ = [
    "TIMEOUT_SECONDS",
    "Deletion",
    "HeldNote",
    "Outbox",
    "Overview",
    "Publication",
    "ShareReport",
    "SharedStore",
    "Sharing",
    "StoreState",
    "usable_url",
]


@dataclass(frozen=True, slots=True)
class Deletion:
    """What deleting shared notes for everyone would remove."""

    # By id.
    headlines: dict[str, str]
    stores: list[SharedStore]
    # Damaged stores that were set aside, which may hold the notes too.
    damaged_folders: tuple[str, ...]


class Sharing(Subject):
    overview = bound(overview)

    describe_store = bound(describe_store)
    count_notes_to_send = bound_to_store(count_notes_to_send)
    add_store = bound(add_store)
    find_store = bound_to_store(find_store)
    remove_store = bound(remove_store)
    waiting_from = bound(waiting_from)
    set_trust = bound(set_trust)

    prepare_exchange = bound(prepare_exchange)
    plan_outbox = bound_to_store(plan_outbox)
    exchange = bound_to_store(exchange)

    plan_publication = bound(plan_publication)
    publish = bound(publish)

    def find_store_or_repository(self, name: str) -> SharedStore:
        """The name `.` stands for the project's own repository."""
        return own_repository(self._store, self._caller) if name == HERE else self.find_store(name)

    def plan_deletion(self, prefixes: Iterable[str]) -> Deletion:
        headlines = dict(find_shared(self._store, prefix) for prefix in prefixes)
        stores = stores_holding(self._store, list(headlines))
        return Deletion(headlines, stores, damaged_store_folders(self._store.home))

    def delete(self, plan: Deletion, *, timeout: float = TIMEOUT_SECONDS) -> None:
        delete_everywhere(self._store, self._caller, list(plan.headlines), timeout=timeout)
