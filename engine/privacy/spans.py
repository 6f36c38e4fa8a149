"""Drops what runs over several lines: private spans, private keys and our own recalled text.

Line breaks stay, so that a diff keeps its shape and an error its line.
"""

from __future__ import annotations

from hardwon.engine.privacy.folding import blank
from hardwon.engine.privacy.secrets import MASK
from hardwon.engine.quick import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

RECALL_OPEN = "<hardwon-recall>"
RECALL_CLOSE = "</hardwon-recall>"

_PRIVATE_TAG = pattern(r"(?i)<(/?)private>")
# The tag as a word: quoted, or in a sentence that goes on. macOS prints it in logs, and people write about that.
_MENTIONED_TAG = pattern(
    r"(?i)(?<=[`'\"“‘])</?private>(?=[`'\"”’])|(?<=\w )<private>(?:(?=[.,;)!?](?:\s|$))|(?= (?:for|instead|in|is|as|"
    r"when|where|unless|if|because|tags?|rather|by|on|and|or|means|placeholders?|markers?)\b))"
)
_RECALL = pattern(r"(?s)(?:<|&lt;)hardwon-recall(?:>|&gt;)(?:(?!hardwon-recall).)*+hardwon-recall(?:>|&gt;)")
_KEY_EDGE = pattern(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = pattern(r"[A-Za-z0-9+/=]{16,}+")


def has_span(text: str) -> bool:
    return "PRIVATE KEY" in text or "hardwon-recall" in text or "private>" in text.lower()


def drop_spans(text: str) -> str:
    if not has_span(text):
        return text
    text = drop_recalls(text)
    text = blank(text, _private_spans(text)[0], "[private]")
    return blank(text, _key_spans(text), MASK)


def drop_recalls(text: str) -> str:
    return _RECALL.sub(lambda found: "\n" * found[0].count("\n"), text) if "hardwon-recall" in text else text


def has_unmatched_private_tag(text: str) -> bool:
    return has_span(text) and not _private_spans(text)[1]


def _private_spans(text: str) -> tuple[list[tuple[int, int]], bool]:
    """Return the spans, and whether each tag has its partner.

    One without reaches to the edge of the text, which may have been cut there.
    """
    tags = list(_PRIVATE_TAG.finditer(text))
    spans, is_paired = _paired(tags, len(text))
    if is_paired:
        return spans, True
    mentioned = {found.start() for found in _MENTIONED_TAG.finditer(text)}
    return _paired([tag for tag in tags if tag.start() not in mentioned], len(text))


def _paired(tags: list[re.Match[str]], length: int) -> tuple[list[tuple[int, int]], bool]:
    spans: list[tuple[int, int]] = []
    depth = start = 0
    is_paired = True
    for tag in tags:
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth == 0:
            spans, is_paired = [(0, tag.end())], False
        elif (depth := depth - 1) == 0:
            spans.append((start, tag.end()))
    return ([*spans, (start, length)], False) if depth else (spans, is_paired)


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
