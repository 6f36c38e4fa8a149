"""Streams a JSON document that is one object with a long list of `messages`, as if it were JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import TextIO

from hardwon.engine.clients.fields import parse_object

_CHUNK = 1 << 18
_LIST = re.compile(r'"messages"\s*:\s*\[')
_CLOSE = re.compile(r"\]\s*,")
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def document_lines(file: TextIO, ending: str, skipped: Counter[str], limit: int) -> Iterator[str]:
    """Yield the object without its messages, then each of them. One longer than `limit` ends the reading.

    `ending` is the file's last text, which has the keys that a sort puts after the messages.
    """
    text = file.read(_CHUNK)
    if (start := _LIST.search(text)) is None:
        return
    later = (parse_object("{" + ending[close.end() :]) for close in _CLOSE.finditer(ending))
    yield json.dumps(parse_object(text[: start.end()] + "]}") | next(filter(None, later), {}))
    at = start.end()
    while True:
        at += len(_BETWEEN.match(text, at)[0])  # type: ignore[index]
        if text.startswith("]", at):
            return
        try:
            end = _DECODER.raw_decode(text, at)[1]
        except (ValueError, RecursionError):
            # Reading as much again each time keeps the attempts linear.
            more = file.read(max(_CHUNK, len(text) - at)) if len(text) - at < limit else ""
            if not more:
                skipped["unfinished file"] += 1
                return
            text, at = text[at:] + more, 0
        else:
            yield text[at:end]
            at = end
