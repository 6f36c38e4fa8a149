"""Saving what can be read of a damaged store. Only `open_new_store` opens the store."""

from contextlib import AbstractContextManager

from hardwon.engine.api.handle import Subject
from hardwon.engine.base.tally import Progress
from hardwon.engine.jobs.upkeep import catch_up
from hardwon.engine.recovery.recover import (
    Recovery,
    discard_damaged_stores,
    find_damage,
    preparing_recovery,
    repair_copy,
)
from hardwon.engine.store.damaged_stores import DISCARD_HINT, damaged_store_folders
from hardwon.engine.store.salvage.rows import Salvage
from hardwon.engine.store.spool import spooled_files

__all__ = ["DISCARD_HINT", "Recovery", "Salvage", "StoreRecovery"]


class StoreRecovery(Subject):
    def find_damage(self) -> str | None:
        return find_damage(self._store.home)

    def prepare(self, progress: Progress) -> AbstractContextManager[Recovery]:
        return preparing_recovery(self._store.home, self._caller, progress)

    def count_spooled_calls(self) -> int:
        return len(spooled_files(self._store.home))

    def open_new_store(self) -> None:
        """Store the spooled calls in it, and make its second copy."""
        catch_up(self._store)
        self._store.connection()

    def repair_copy(self) -> bool:
        return repair_copy(self._store.home)

    def damaged_folders(self) -> tuple[str, ...]:
        return damaged_store_folders(self._store.home)

    def discard_damaged(self) -> None:
        discard_damaged_stores(self._store.home, self._caller)
