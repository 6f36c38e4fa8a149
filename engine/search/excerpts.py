"""Picks the line of an event that shows best why it matched."""

import re

from hardwon.engine.base.text import one_line
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.search.keyword import Term

_WIDTH, _LEAD = 200, 50
_SENTENCE_END = re.compile(r"\n|(?<=[.?!]) ")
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
    best = max(lines, key=lambda line: sum(weights[stem] for stem in weights if stem in line.lower()), default="")
    first_match = min((best.lower().find(stem) for stem in weights if stem in best.lower()), default=0)
    if len(best) > _WIDTH and first_match > _LEAD:
        best = "…" + best[first_match - _LEAD :]
    return one_line(best, _WIDTH)


def _stem(word: str) -> str:
    """Return enough of a word's start to find it with another ending."""
    return word[: max(4, len(word) - 3)]
