"""Picks the line of an event that shows best why it matched."""

import re

from hardwon.engine.base.terms import is_unspaced_script
from hardwon.engine.base.text import one_line
from hardwon.engine.base.text_matching import comparable, find_spans, needle_of
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.search.keyword import Term

_WIDTH, _LEAD = 200, 50
_MOST_MATCHES = 8
_SENTENCE_END = re.compile(r"\n|(?<=[.?!\u0964\u061f]) |(?<=[\u3002\uff01\uff1f\u104b\u17d4])")
_MARKUP = re.compile(r"^[\s#>*+-]+|\*\*")


def excerpt_of(event: EventRecord, terms: list[Term]) -> str:
    """Return the sentence with most of the query's words, or else the event's opening."""
    if event.change:
        changed = [line[1:].strip() for line in event.change.diff.split("\n") if line.startswith(("+", "-"))]
        lines = [f"edited {event.change.path}", *(f"{event.change.path}: {line}" for line in changed)]
    else:
        text = "\n".join([*event.errors, event.command, event.excerpt, event.text])
        lines = [_MARKUP.sub("", sentence) for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    weights = {_stem(term.word): term.weight for term in terms}

    def weight_of(line: str) -> float:
        words = comparable(line)
        return sum(weight for stem, weight in weights.items() if stem in words)

    best = max(lines, key=weight_of, default="")
    if len(best) <= _WIDTH:
        return one_line(best, _WIDTH)
    starts = sorted(start for stem in weights for start, _ in find_spans(best, stem)[:_MOST_MATCHES])
    # A pair of characters may stand anywhere by chance, so the excerpt goes where the most words are.
    first_match = max(starts, key=lambda start: weight_of(best[start : start + _WIDTH - _LEAD]), default=0)
    if first_match > _LEAD:
        best = "…" + best[first_match - _LEAD :]
    return one_line(best, _WIDTH)


def _stem(word: str) -> str:
    """Return enough of a word's start to find it with another ending."""
    return needle_of(word) if is_unspaced_script(word) else word[: max(4, len(word) - 3)]
