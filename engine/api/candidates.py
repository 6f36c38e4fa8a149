"""A candidate with all that the person needs to judge it."""

from dataclasses import dataclass, replace

from hardwon.engine.api.handle import Subject
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.memories.lookup import Memory, memories_by_prefix
from hardwon.engine.memories.notes import draft_of, notes_by_prefix
from hardwon.engine.memories.proposals import source_of
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.search.search import similar_notes
from hardwon.engine.sharing.overview import origin_of

__all__ = ["Candidate", "Candidates"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A candidate, with all that the person needs to judge it."""

    note: NoteRecord
    target: NoteRecord | None
    evidence: tuple[Memory, ...]
    similar: tuple[NoteRecord, ...]
    # The candidate with each other reach that it could have.
    reaches: tuple[Draft, ...]
    # Which shared store it came from, or collided in.
    origin: str = ""


class Candidates(Subject):
    def read(self, note: NoteRecord) -> Candidate:
        store, caller = self._store, self._caller
        anywhere = caller.with_widest_scope()
        with store.reading():
            if note.proposal:
                sources = (source_of(store, caller, item) for item in (note.proposal.other, note.proposal.subject))
                return Candidate(note, None, tuple(filter(None, sources)), (), ())
            targets = notes_by_prefix(store, anywhere, note.replaces) if note.replaces else []
            evidence = [memory for item in note.evidence for memory in memories_by_prefix(store, anywhere, item)]
            similar = similar_notes(store, caller, note.headline, other_than=note.id)
        return Candidate(
            note,
            target=targets[0] if targets else None,
            evidence=tuple(evidence),
            similar=tuple(other for other in similar if other.id != note.replaces),
            reaches=self._other_reaches(note),
            origin=origin_of(store, note.id),
        )

    def _other_reaches(self, note: NoteRecord) -> tuple[Draft, ...]:
        try:
            platforms = Gate(self._store.home, self._caller.place).settings["platforms"]
        except ConfigError:
            platforms = ()  # Accepting meets the same error, and reports it.
        recorded = draft_of(note)
        bare = replace(recorded, projects=(), platforms=())
        choices = []
        if note.project:
            choices.append(replace(bare, reach="project", projects=(note.project,)))
        if platforms:
            choices.append(replace(bare, reach="platform", platforms=tuple(sorted(map(str.casefold, platforms)))))
        choices.append(replace(bare, reach="general"))
        return tuple(choice for choice in choices if choice != recorded)
