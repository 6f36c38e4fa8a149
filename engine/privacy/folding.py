"""Finds a value in text whatever its case, Unicode form or spacing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from unicodedata import combining, normalize

from hardwon.engine.base.text import Span


def folded(text: str) -> bytes:
    """Return `text` decomposed and without case. Decomposed text folds one character at a time."""
    if text.isascii():
        return text.encode().lower()
    return normalize("NFKD", normalize("NFKD", text).casefold()).encode("utf-8", "replace")


def flattened(text: str) -> bytes:
    """Also make each run of white space one space, since prose wraps a name across lines."""
    return b" ".join(folded(text).split())


def places(haystack: bytes, needle: bytes) -> list[int]:
    found, at = [], haystack.find(needle)
    while at >= 0:
        found.append(at)
        at = haystack.find(needle, at + 1)
    return found


def unfolded(text: str, spans: Iterable[Span]) -> list[Span]:
    """Turn spans of `flattened(text)` into spans of `text`, dropping those that end inside a letter."""
    whole = folded(text)
    spans = _spread(whole, spans)
    if text.isascii():
        return spans
    ends = [0, *accumulate(len(folded(char)) for char in text)]
    kept = []
    for start, end in spans:
        following = whole[end : end + 4].decode("utf-8", "ignore")[:1]
        # "cafe" is not in "café", nor a Korean syllable in one with a further consonant.
        if not (following and (combining(following) or "\u1160" <= following <= "\u11ff")):
            kept.append((bisect_right(ends, start) - 1, bisect_left(ends, end)))
    return kept


def _spread(whole: bytes, spans: Iterable[Span]) -> list[Span]:
    """Put back the white space that `flattened` took out. Each span starts and ends within a word."""
    starts, shifts, flat, at = [], [], 0, 0
    for word in whole.split():
        at = whole.index(word, at)
        starts.append(flat)
        shifts.append(at - flat)
        flat, at = flat + len(word) + 1, at + len(word)
    return [(a + shifts[bisect_right(starts, a) - 1], b + shifts[bisect_right(starts, b) - 1]) for a, b in spans]
