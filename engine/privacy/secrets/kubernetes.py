"""The data of a Kubernetes Secret, in YAML or JSON, whatever its entries are called."""

from collections.abc import Iterator
from itertools import pairwise

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.values import ANY, MIXED, is_secret

_DOCUMENT_START = pattern(r"\n---|apiVersion")
_KIND = pattern(r"""\bkind\\?"?: ?\\?["']?(\w++)""")
_DATA = pattern(r"""\b(?:data|stringData)\\?"?: ?(?:\{(?P<fields>[^{}]*+)|(?=\n))""")
_FIELD = pattern(r""": ?\\?"([^"\\\n]++)""")
_ENTRY = pattern(r"""\s*+(?:[\w.-]++:(?: ++|$))?["']?(.*)""")


def find_in_manifests(passage: Passage) -> Iterator[Span]:
    # A diff or `head` may have cut off the kind, and then the file's name or the command says what this is.
    origin = f"{passage.path} {passage.command}".lower()
    if passage.is_source or not (passage.holds("secret", "opaque") or "secret" in origin):
        return
    text = passage.text
    starts = [0, *(found.start() for found in _DOCUMENT_START.finditer(text)), len(text)]
    for start, end in pairwise(starts):
        kind = _KIND.search(text, start, end)
        if kind and kind[1] == "Secret":
            yield from _find_in_data(passage, start, end, ANY)
        elif not kind and ("secret" in origin or "type: Opaque" in text[start:end]):
            yield from _find_in_data(passage, start, end, MIXED)


def _find_in_data(passage: Passage, at: int, end: int, threshold: int) -> Iterator[Span]:
    while data := _DATA.search(passage.text, at, end):
        at = data.end()
        if data["fields"] is not None:
            fields = _FIELD.finditer(passage.text, *data.span("fields"))
            yield from (field.span(1) for field in fields if is_secret(field[1], threshold))
            continue
        depth = len(passage.line_before(data.start()))
        for start, line in passage.lines_below(at):
            if start >= end or line[: depth + 1].strip():
                break
            at, entry = start + len(line), _ENTRY.match(line)
            value = entry[1].rstrip("\"' ") if entry else ""
            if entry and not value.startswith("#") and is_secret(value, threshold):
                yield start + entry.start(1), start + entry.start(1) + len(value)
