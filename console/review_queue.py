"""The order of the candidates under review, and what is read for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.memories.lookup import Memory, memories_by_prefix
from hardwon.engine.memories.notes import draft_of, notes_by_prefix
from hardwon.engine.memories.proposals import source_of
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.search.search import similar_notes
from hardwon.engine.sharing.overview import origin_of
from hardwon.engine.store.store import Store

VERDICTS = ("accepted", "rejected", "skipped")


class ReviewQueue:
    def __init__(self) -> None:
        # Ids. The first is the one on screen.
        self.ids: list[str] = []
        # One of `VERDICTS` for each that was passed, in order.
        self.decisions: dict[str, str] = {}

    @property
    def skipped(self) -> list[str]:
        return [note for note, verdict in self.decisions.items() if verdict == "skipped"]

    def update(self, pending: Sequence[str], *, keep_first: bool) -> None:
        """Let go of what was decided elsewhere, and put what is new at the end."""
        waiting = set(pending)
        # A skip holds while its note is pending, and a decision while its note is not.
        self.decisions = {
            note: verdict for note, verdict in self.decisions.items() if (note in waiting) == (verdict == "skipped")
        }
        kept = [note for index, note in enumerate(self.ids) if note in waiting or (keep_first and not index)]
        self.ids = list(dict.fromkeys([*kept, *(note for note in pending if note not in self.decisions)]))

    def advance(self, verdict: str) -> None:
        self.decisions[self.ids.pop(0)] = verdict

    def step_back(self) -> None:
        self.ids.insert(0, self.decisions.popitem()[0])

    def revisit_skipped(self) -> None:
        for note in self.skipped:
            self.ids.append(note)
            del self.decisions[note]

    def tally(self) -> list[str]:
        counts = Counter(self.decisions.values())
        return [f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]]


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


def read_candidate(store: Store, caller: Caller, note: NoteRecord) -> Candidate:
    anywhere = caller.with_widest_scope()
    with store.reading():
        if note.proposal:
            sources = (source_of(store, caller, item) for item in (note.proposal.other, note.proposal.subject))
            return Candidate(note, None, tuple(filter(None, sources)), (), ())
        targets = notes_by_prefix(store, anywhere, note.replaces) if note.replaces else []
        evidence = [memory for item in note.evidence for memory in memories_by_prefix(store, anywhere, item)]
        similar = similar_notes(store, caller, note.headline, other_than=note.id)
    others = tuple(other for other in similar if other.id != note.replaces)
    reaches, origin = _reaches(store, caller, note), origin_of(store, note.id)
    return Candidate(note, next(iter(targets), None), tuple(evidence), others, reaches, origin)


def _reaches(store: Store, caller: Caller, note: NoteRecord) -> tuple[Draft, ...]:
    try:
        declared = tuple(sorted(name.casefold() for name in Gate(store.home, caller.place).settings["platforms"]))
    except ConfigError:
        declared = ()  # Accepting meets the same error, and reports it.
    recorded = draft_of(note)
    bare = replace(recorded, projects=(), platforms=())
    choices = [replace(bare, reach="project", projects=(note.project,))] if note.project else []
    choices += [replace(bare, reach="platform", platforms=declared)] if declared else []
    choices.append(replace(bare, reach="general"))
    return tuple(choice for choice in choices if choice != recorded)
