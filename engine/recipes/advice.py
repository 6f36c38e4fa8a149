"""What a recipe says, and which commands it is about."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from hardwon.engine.recipes.invocations import Invocation


class Shape(NamedTuple):
    """The part of a command that matters, whatever its other arguments are."""

    head: tuple[str, ...]
    # Later words that it must have, and those that it must not have all of.
    having: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    # None for anywhere.
    directory: str | None = None

    def fits(self, invocation: Invocation) -> bool:
        words = without_timeout(invocation.words) if self.head[0] != "timeout" else invocation.words
        if tuple(words[: len(self.head)]) != self.head or self.directory not in (None, invocation.directory):
            return False
        present = {*words, *(word.partition("=")[0] for word in words if word[:1] == "-"), *invocation.setup}
        return present.issuperset(self.having) and not (self.lacking and present.issuperset(self.lacking))


class Advice(NamedTuple):
    """Either a replacement, which has `instead_of`, or a step that came `first`."""

    # The commands that it is for, and those that follow it.
    slip: Shape
    cure: Shape
    command: str
    directory: str = ""
    instead_of: str = ""
    first: str = ""
    # The program would not run at all, as against failing at its work.
    was_refused: bool = False
    is_about_machine: bool = False

    @property
    def subject(self) -> tuple[str, ...]:
        """What makes it one recipe. A slip has one, however many ways it was mended."""
        return (repr(tuple(self.slip)), self.first)

    @property
    def sentence(self) -> str:
        where = f" in {self.slip.directory}/" if self.slip.directory else ""
        if self.first:
            return f"When `{self.command}` failed{where}, it passed after `{self.first}`"
        if self.directory != (self.slip.directory or ""):
            return f"`{self.instead_of}` failed at the root, and `{self.command}` worked in {self.directory}/"
        where = " on this machine" if self.is_about_machine else where
        if self.slip.having and self.cure.head == self.slip.head and not self.cure.having:
            return f"`{self.instead_of}` failed{where}, and worked without `{self.slip.having[0]}`"
        return f"`{self.instead_of}` failed{where}, and `{self.command}` worked instead"


def without_timeout(words: list[str]) -> list[str]:
    return words[2:] if len(words) > 2 and words[0] == "timeout" and words[1][:1].isdecimal() else words


def as_typed(words: Sequence[str]) -> str:
    """Quote a word only if it needs that to stay one, so that `$PATH` and `~` keep their meaning."""
    return " ".join(word if word and not set(word) & set(" \t\n'\"`;&|<>()") else shlex.quote(word) for word in words)
