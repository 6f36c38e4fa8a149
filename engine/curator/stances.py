"""Tells whether two instructions agree, or one reverses the other, by what each asks for and what it forbids."""

import re

from hardwon.engine.base.similarity import stems

_CONDITION = re.compile(r"(?i)\b(?:before|after|when|whenever|if|unless|without|because|since|for|in)\b([^,;:]*)")
_DENIAL = re.compile(
    r"(?i)(?:\b(?:not|no|never|avoid|stop|instead of|rather than|over)\b|n['\u2019]t\b)((?:[^,;:.]|\.\w)*)"
)
_FILLER = frozenset(
    stems(
        "always again anymore any add directly ever fine here instead just longer may must now ok okay only please "
        "prefer project repo run running should straight use using used you"
    )
)
# To choose one of these is to give up the others, though the instruction does not name them.
_RIVALS = [
    frozenset(stems(group))
    for group in ("npm pnpm yarn bun", "pip uv poetry pipenv", "tabs spaces", "jest vitest mocha", "pytest unittest")
]
_MOST_WORDS = 0.7


class Stance:
    def __init__(self, text: str) -> None:
        self.condition = _words(" ".join(_CONDITION.findall(text)))
        order = _CONDITION.sub("", text)
        self.forbidden = _words(" ".join(_DENIAL.findall(order)))
        self.wanted = _words(_DENIAL.sub("", order))

    def agrees_with(self, other: "Stance") -> bool:
        if self._is_about_another_case(other) or self.reverses(other):
            return False
        if self.wanted and other.wanted:
            with_conditions = self.wanted | self.condition, other.wanted | other.condition
            return _are_alike(self.wanted, other.wanted) or _are_alike(*with_conditions)
        return _are_alike(self.forbidden, other.forbidden)

    def reverses(self, other: "Stance") -> bool:
        if self._is_about_another_case(other):
            return False
        return self._forbids(other) or other._forbids(self) or self._chooses_otherwise(other)

    def _is_about_another_case(self, other: "Stance") -> bool:
        if not (self.condition and other.condition):
            return False
        return not (self.condition <= other.condition or other.condition <= self.condition)

    def _forbids(self, other: "Stance") -> bool:
        """Whether most of what this forbids is the greater part of what only the other wants."""
        disputed = self.forbidden & other.wanted
        is_most = len(disputed) >= _MOST_WORDS * len(self.forbidden - other.forbidden)
        return bool(disputed) and is_most and 2 * len(disputed) >= len(other.wanted - self.wanted)

    def _chooses_otherwise(self, other: "Stance") -> bool:
        """Whether they differ only in a number, or in which of two rivals they name."""
        ours, theirs = self.wanted - other.wanted, other.wanted - self.wanted
        if len(ours) != 1 or len(theirs) != 1:
            return False
        differing = ours | theirs
        are_numbers = all(word.isdecimal() for word in differing) and len(self.wanted) > 1
        return are_numbers or any(differing <= rivals for rivals in _RIVALS)


def _words(text: str) -> frozenset[str]:
    return frozenset([*stems(text), *re.findall(r"\b\d+\b", text)]) - _FILLER


def _are_alike(one: frozenset[str], two: frozenset[str]) -> bool:
    return bool(one & two) and 3 * len(one & two) >= 2 * len(one | two)
