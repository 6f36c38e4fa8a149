"""Compares short texts by their words, with no model."""

import re

from hardwon.engine.base.terms import content_words

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
# What only code has: a path, a dotted or snake_case or camelCase name, a flag, or a number.
_NAME = re.compile(r"(?a)\b(?:\w++(?:[./]\w+)+|\w+_\w+|\w*[a-z][A-Z]\w*|\w*\d\w*)|(?<![\w-])--?[A-Za-z][\w-]*")
_NEGATION = re.compile(
    r"(?i)(?:\b(?:not|no|never|cannot|without|avoid|instead of|rather than|over)\b|n['\u2019]t\b)([^.,;:\n]{0,80})"
)
_NEGATORS = frozenset("not no never cannot don doesn t".split())


def stems(text: str) -> list[str]:
    """Return the content words in order, each once and without its ending."""
    return list(dict.fromkeys(_ENDING.sub("", word) for word in content_words(text) if word not in _NEGATORS))


def code_names(text: str) -> set[str]:
    return {name.casefold() for name in _NAME.findall(text)}


def negated_words(text: str) -> set[str]:
    """Return the words that follow a "not" or its like, which tell "tabs, not spaces" from its opposite."""
    return {word for clause in _NEGATION.findall(text) for word in stems(clause)}


def word_overlap(words: list[str], text: str) -> float:
    """Return how many of `words` are in `text`, from 0 to 1."""
    return len(set(stems(text)).intersection(words)) / len(words) if words else 0.0
