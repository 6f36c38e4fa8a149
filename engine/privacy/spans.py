"""Drops what runs over several lines: private spans, private keys and our own recalled text.

Line breaks stay, so that a diff keeps its shape and an error its line.
"""

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.private_spans import drop_private, drop_recalls
from hardwon.engine.base.text import MASK, blank

_KEY_EDGE = pattern(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = pattern(r"[A-Za-z0-9+/=]{16,}+")


def has_span(text: str) -> bool:
    return "PRIVATE KEY" in text or "hardwon-recall" in text or "private>" in text.lower()


def drop_spans(text: str) -> str:
    if not has_span(text):
        return text
    text = drop_private(drop_recalls(text))
    return blank(text, _key_spans(text), MASK)


def _key_spans(text: str) -> list[tuple[int, int]]:
    """Find whole keys, and the halves that `head` or `tail` leave. Code that only names an edge stays."""
    edges = list(_KEY_EDGE.finditer(text))
    spans: list[tuple[int, int]] = []
    for index, edge in enumerate(edges):
        earlier = edges[index - 1] if index else None
        later = edges[index + 1] if index + 1 < len(edges) else None
        if edge[1] == "BEGIN":
            limit = later.start() if later else len(text)
            if later and later[1] == "END" and _KEY_BODY.search(text, edge.end(), limit):
                spans.append((edge.start(), later.end()))
            elif length := _body_length(text[edge.end() : limit].split("\n")):
                spans.append((edge.start(), edge.end() + length))
        elif not (earlier and earlier[1] == "BEGIN"):
            before = text[earlier.end() if earlier else 0 : edge.start()]
            if length := _body_length(before.split("\n")[::-1]):
                spans.append((edge.start() - length, edge.end()))
    return spans


def _body_length(lines: list[str]) -> int:
    """Return how far the lines of a key go, from the edge that `lines` start at."""
    length = reached = 0
    for number, line in enumerate(lines):
        length += len(line) + bool(number)
        if _KEY_BODY.search(line):
            reached = length
        elif reached or number > 4:  # An encrypted key has a few lines of headers first.
            break
    return reached
