"""Finds a value in text whatever its case or Unicode form."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

Span = tuple[int, int]


def folded(text: str) -> bytes:
    """Return `text` decomposed and without case. Decomposed text folds one character at a time."""
    if text.isascii():
        return text.encode().lower()
    from unicodedata import normalize

    return normalize("NFKD", normalize("NFKD", text).casefold()).encode("utf-8", "replace")


def places(haystack: bytes, needle: bytes) -> list[int]:
    found, at = [], haystack.find(needle)
    while at >= 0:
        found.append(at)
        at = haystack.find(needle, at + 1)
    return found


def unfolded(text: str, spans: Iterable[Span]) -> list[Span]:
    """Turn spans of `folded(text)` into spans of `text`, dropping those that end inside a letter."""
    if text.isascii():
        return list(spans)
    from bisect import bisect_left, bisect_right
    from itertools import accumulate
    from unicodedata import combining

    whole, ends = folded(text), [0, *accumulate(len(folded(char)) for char in text)]
    kept = []
    for start, end in spans:
        following = whole[end : end + 4].decode("utf-8", "ignore")[:1]
        # "cafe" is not in "café", nor a Korean syllable in one with a further consonant.
        if not (following and (combining(following) or "\u1160" <= following <= "\u11ff")):
            kept.append((bisect_right(ends, start) - 1, bisect_left(ends, end)))
    return kept


def blank(text: str, spans: Iterable[Span], mark: str) -> str:
    """Put `mark` in place of each span, keeping its line breaks."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], mark if start >= done else "", "\n" * text.count("\n", max(start, done), end)]
            done = end
    return "".join(parts) + text[done:]
