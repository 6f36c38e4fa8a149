"""Finds what the person marked private, and our own recalled text. Line breaks stay, so a diff keeps its shape."""

import re

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import blank

RECALL_OPEN = "<hardwon-recall>"
RECALL_CLOSE = "</hardwon-recall>"
_PRIVATE_TAG = pattern(r"(?i)<(/?)private>")
# The tag as a word: quoted, or in a sentence that goes on. macOS prints it in logs, and people write about that.
_MENTIONED_TAG = pattern(
    r"(?i)(?<=[`'\"“‘])</?private>(?=[`'\"”’])|(?<=\w )<private>(?:(?=[.,;)!?](?:\s|$))|(?= (?:for|instead|in|is|as|"
    r"when|where|unless|if|because|tags?|rather|by|on|and|or|means|placeholders?|markers?)\b))"
)
_RECALL = pattern(r"(?s)(?:<|&lt;)hardwon-recall(?:>|&gt;)(?:(?!hardwon-recall).)*+hardwon-recall(?:>|&gt;)")


def drop_recalls(text: str) -> str:
    return _RECALL.sub(lambda found: "\n" * found[0].count("\n"), text) if "hardwon-recall" in text else text


def drop_private(text: str) -> str:
    return blank(text, _private_spans(text)[0], "[private]") if "private>" in text.lower() else text


def has_unmatched_private_tag(text: str) -> bool:
    return "private>" in text.lower() and not _private_spans(text)[1]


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
