"""Fills in a draft's tags and paths from its own words. It needs no trigger, since those words call it."""

import os
import re
from collections.abc import Collection
from dataclasses import replace

from hardwon.engine.base.drafts import MAX_LABEL, Draft
from hardwon.engine.base.terms import content_words

_MOST = 4
_WORD = re.compile(r"[\w./@-]+")
_FILLER = frozenset(
    "after all also always before both don doesn each every instead just like make must need needs never not now "
    "only other over rather remember run same some sure than them they use used uses using via want while".split()
)


def with_labels(draft: Draft, root: str, known_paths: Collection[str]) -> Draft:
    """`known_paths` are the files that the session changed, which a bare file name may stand for."""
    text = f"{draft.headline}\n{draft.body}"
    words = dict.fromkeys(word.rstrip(".").removeprefix("@") for word in _WORD.findall(text))
    paths = [path for word in words if (path := _path(word, root, known_paths))]
    prose = " ".join(word for word in _WORD.findall(draft.headline) if not _path(word.rstrip("."), root, known_paths))
    topical = [word for word in content_words(prose) if 2 < len(word) < 30 and word.isalpha() and word not in _FILLER]
    return replace(draft, tags=_few([*draft.tags, *sorted(topical, key=len, reverse=True)]), paths=_few(paths))


def _path(word: str, root: str, known: Collection[str]) -> str:
    if not ("/" in word or "." in word) or len(word) > MAX_LABEL:
        return ""
    path = os.path.relpath(os.path.join(root, word), root)
    if path.startswith("..") or path == ".":
        return ""
    if path in known or os.path.lexists(os.path.join(root, path)):
        return path
    named = [file for file in known if file.endswith(f"/{word}")]
    return named[0] if len(named) == 1 else ""


def _few(labels: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(labels))[:_MOST]
