"""Turns any text into the words that the index holds, and a query into the same words."""

import re
import unicodedata

# Scripts that put no spaces between words, and Korean, whose particles stick to them.
_DENSE = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_RUN = re.compile(rf"[{_DENSE}]+|[^\W_{_DENSE}]+")
_EXPANDABLE = re.compile(
    rf"[{_DENSE}]+|(?<![A-Za-z0-9])(?=[A-Za-z0-9]{{0,60}}?(?:[a-z0-9][A-Z]|[A-Z]{{2}}[a-z]))[A-Za-z0-9]+"
)
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_COMMON = frozenset(
    "a an and any are as at be been but by can could did do does for from had has have how i if in into is it its "
    "me my of on or our should so that the their then there these this those to us was we were what when where "
    "which who why will with would you your about".split()
)
MAX_TERMS = 32


def expand(text: str) -> str:
    """Return `text` with the parts of each camelCase word after it, and dense scripts as pairs of characters."""
    return _EXPANDABLE.sub(lambda run: f" {' '.join(_words_of(run[0]))} ", unicodedata.normalize("NFKC", text))


def query_terms(query: str) -> list[str]:
    """Return the words to look for. Common ones are left out, unless there are no others."""
    runs = _RUN.findall(unicodedata.normalize("NFKC", query[:4000]))
    words = list(dict.fromkeys(word.casefold() for run in runs for word in _words_of(run)))
    return ([word for word in words if word not in _COMMON] or words)[:MAX_TERMS]


def content_words(text: str) -> list[str]:
    """Return every word of `text` but the common ones, in order."""
    runs = _RUN.findall(unicodedata.normalize("NFKC", text))
    return [word for run in runs for word in map(str.casefold, _words_of(run)) if word not in _COMMON]


def _words_of(run: str) -> list[str]:
    if re.match(f"[{_DENSE}]", run):
        return [run[index : index + 2] for index in range(max(1, len(run) - 1))]
    parts = _CAMEL_PART.findall(run) if run.isascii() else []
    return [run, *parts] if len(parts) > 1 and not run.islower() else [run]
