"""The candidates that wait for the person, and the decisions on them."""

from collections.abc import Iterable

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.memories.notes import count_candidates
from hardwon.engine.memories.proposals import (
    CuratorRecord,
    curator_record,
    find_candidate,
    reload_candidates,
    review_queue,
    tagged_queue,
)
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.notes.review import accept, accept_edited, mark_shown, reject, undo_decision

__all__ = ["CuratorRecord", "Review"]


class Review(Subject):
    count = bound(count_candidates)
    reload = bound(reload_candidates)
    accept = bound(accept)
    accept_edited = bound(accept_edited)
    reject = bound(reject)
    undo = bound(undo_decision)
    mark_shown = bound(mark_shown)
    curator_record = bound(curator_record)
    queue = bound(review_queue)
    queue_with_tag = bound(tagged_queue)

    def find_all(self, prefixes: Iterable[str]) -> list[NoteRecord]:
        """Return the candidates that the ids name, each once."""
        found = (find_candidate(self._store, self._caller, prefix) for prefix in prefixes)
        return list({note.id: note for note in found}.values())
