"""Finds notes that say nearly the same."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import GOAL, Draft
from hardwon.engine.base.similarity import code_names, negated_words, stems
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.store.store import Store

# The share of their words that two headlines have in common, and of the shorter body's that the longer has.
_ALIKE = 0.7
_BODY_WITHIN = 0.6


class Claim:
    def __init__(self, note: NoteRecord | Draft) -> None:
        self.note = note
        self.head = frozenset(stems(note.headline))

    def repeats(self, other: "Claim") -> bool:
        if not self.has_headline_of(other):
            return False
        shorter, longer = sorted((set(stems(claim.note.body)) for claim in (self, other)), key=len)
        return len(shorter & (longer | self.head | other.head)) >= _BODY_WITHIN * len(shorter)

    def has_headline_of(self, other: "Claim") -> bool:
        """A different number, name or denial makes another claim, however many words are shared."""
        shared = self.head & other.head
        if len(shared) < max(1, _ALIKE * len(self.head | other.head)):
            return False
        one, two = self.note.headline, other.note.headline
        return (code_names(one) <= code_names(two) or code_names(two) <= code_names(one)) and negated_words(
            one
        ) & shared == negated_words(two) & shared


def near_duplicates(store: Store, caller: Caller) -> list[tuple[NoteRecord, NoteRecord]]:
    """Return pairs of active notes with one reach, the older first. Copies of one note each pair with the oldest."""
    groups: dict[object, list[NoteRecord]] = defaultdict(list)
    for note in sorted(list_notes(store, caller), key=lambda note: note.created_at):
        if note.kind != GOAL and not note.done:
            groups[note.kind == "todo", note.reach, note.projects, note.platforms].append(note)
    return [pair for notes in groups.values() for pair in _pairs(notes)]


def _pairs(notes: Sequence[NoteRecord]) -> list[tuple[NoteRecord, NoteRecord]]:
    """Two headlines that are alike share one of their rarest words, so only those are looked up."""
    claims = [Claim(note) for note in notes]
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
