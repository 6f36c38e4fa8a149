"""Finds notes that say nearly the same."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.engine.curator.words import denied, names, stems
from hardwon.engine.notes.draft import GOAL, Draft
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.notes import list_notes
from hardwon.engine.reads.records import NoteRecord
from hardwon.engine.store.store import Store

# The share of their words that two headlines have in common, and of the shorter body's that the longer has.
_ALIKE = 0.7
_BODY_WITHIN = 0.6


@dataclass(frozen=True, slots=True)
class Claim:
    head: frozenset[str]
    body: frozenset[str]
    names: set[str]
    denied: set[str]

    @classmethod
    def of(cls, note: NoteRecord | Draft) -> "Claim":
        head = note.headline
        return cls(frozenset(stems(head)), frozenset(stems(note.body)), names(head), denied(head))

    def repeats(self, other: "Claim") -> bool:
        shorter, longer = sorted((self, other), key=lambda claim: len(claim.body))
        within = shorter.body & (longer.head | longer.body)
        return self.has_headline_of(other) and len(within) >= _BODY_WITHIN * len(shorter.body)

    def has_headline_of(self, other: "Claim") -> bool:
        """A different number, name or denial makes another claim, however many words are shared."""
        shared = self.head & other.head
        return (
            len(shared) >= max(1, _ALIKE * len(self.head | other.head))
            and (self.names <= other.names or other.names <= self.names)
            and self.denied & shared == other.denied & shared
        )


def near_duplicates(store: Store, caller: Caller) -> list[tuple[NoteRecord, NoteRecord]]:
    """Return pairs of active notes with one reach, the older first. Copies of one note each pair with the oldest."""
    groups: dict[object, list[NoteRecord]] = defaultdict(list)
    for note in sorted(list_notes(store, caller), key=lambda note: note.created_at):
        if note.kind != GOAL and not note.done:
            groups[note.kind == "todo", note.reach, note.projects, note.platforms].append(note)
    return [pair for notes in groups.values() for pair in _pairs(notes)]


def _pairs(notes: Sequence[NoteRecord]) -> list[tuple[NoteRecord, NoteRecord]]:
    """Two headlines that are alike share one of their rarest words, so only those are looked up."""
    claims = [Claim.of(note) for note in notes]
    counts = Counter(word for claim in claims for word in claim.head)
    holders: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for index, claim in enumerate(claims):
        by_rarity = sorted(claim.head, key=lambda word: (counts[word], word))
        rarest = by_rarity[: len(by_rarity) - math.floor(_ALIKE * len(by_rarity)) + 1]
        earlier = sorted({holder for word in rarest for holder in holders[word]})
        original = next((holder for holder in earlier if claims[holder].repeats(claim)), None)
        if original is not None:
            pairs.append((notes[original], notes[index]))
            continue
        for word in rarest:
            holders[word].append(index)
    return pairs
