"""Whether this is a first run, and the state of what was agreed to in it. The first frame can afford this module."""

from hardwon.engine.api.handle import Subject
from hardwon.engine.memories.pages import has_events
from hardwon.engine.sessions.browsing import last_at_work
from hardwon.engine.store import first_run
from hardwon.engine.store.first_run import ALL_READ, ImportState

__all__ = ["ALL_READ", "FirstRun", "ImportState"]


class FirstRun(Subject):
    def is_due(self) -> bool:
        """Say whether the person has yet to answer, and has stored nothing of any agent in another way."""
        store, anywhere = self._store, self._caller.with_widest_scope()
        with store.reading() as db:
            return not (first_run.was_answered(db) or last_at_work(store, anywhere) or has_events(store, anywhere))

    def save_answer(self, *, wants_model: bool, declines_import: bool = False) -> None:
        with self._store.writing() as db:
            first_run.save_answer(db, wants_model=wants_model, declines_import=declines_import)

    def is_import_declined(self) -> bool:
        with self._store.reading() as db:
            return bool(first_run.import_declined_at(db))

    def is_model_wanted(self) -> bool:
        with self._store.reading() as db:
            return first_run.is_model_wanted(db)

    def forget_model_wish(self) -> None:
        with self._store.writing() as db:
            first_run.forget_model_wish(db)

    def begin_import(self) -> None:
        """Record that one is wanted. `PastSessions` carries it out."""
        with self._store.writing() as db:
            first_run.save_import_percent(db, 0)

    def import_state(self) -> ImportState | None:
        with self._store.reading() as db:
            return first_run.read_import(db)

    def clear_import(self) -> None:
        with self._store.writing() as db:
            first_run.clear_import(db)
