"""Splits a command into words that know their place.

It starts wherever a program is named, so a wrapper, a sentence or a string around the command needs no reading.
"""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Span
from hardwon.engine.privacy.secrets.values import is_secret

# Spaces, a continuation in sh, PowerShell or cmd, or the comma in a list of arguments.
_GAP = r"""(?:[ \t]|[\\`^]\r?\n|(?<=["']),\s{0,80}+(?=["']))++"""
_QUOTED = r"""\\"[^"\n]{0,2000}?\\"|"(?:[^"\\]|\\[\s\S]){0,2000}+"|'[^']{0,2000}+'"""
# A substitution, a CI template and a placeholder are each part of one word, whatever they hold.
_STAND_IN = r"\$\([^()\n]{0,200}+\)|\$\{\{[^}\n]{0,200}+\}\}|<[\w -]{1,40}+>"
_BARE = r"""\\[^\r\n"]|(?!(?<=["'])[,)\]]|\^\n)[^\s"'`;&|<\\]"""
_WORD = pattern(rf"{_GAP}((?:{_QUOTED}|{_STAND_IN}|{_BARE}){{1,2000}}+)")
_MAX_WORDS = 60


class Word:
    """A word, or a part of one, without the quotes around it."""

    def __init__(self, text: str, start: int) -> None:
        for quote in ('\\"', '"', "'"):
            if len(text) >= 2 * len(quote) and text.startswith(quote) and text.endswith(quote):
                text, start = text[len(quote) : -len(quote)], start + len(quote)
        self.text = text
        self.start = start

    def tail(self, offset: int) -> Word:
        return Word(self.text[offset:], self.start + offset)

    def after(self, separator: str) -> Word:
        """Return what follows the first `separator`, which is nothing if there is none."""
        return self.tail(self.text.index(separator) + 1 if separator in self.text else len(self.text))

    def spans_if_secret(self, threshold: int) -> list[Span]:
        # A sentence or a subshell may end right after the command.
        text = self.text.rstrip(".,]" if "(" in self.text else ".,])")
        return [(self.start, self.start + len(text))] if "\n" not in text and is_secret(text, threshold) else []


def words_after(text: str, at: int) -> tuple[list[Word], int]:
    """Return the arguments of the program whose name ends at `at`, and where they end."""
    if text.startswith(('",', "',", '" '), at):
        at += 1
    words: list[Word] = []
    while len(words) < _MAX_WORDS and (found := _WORD.match(text, at)):
        words.append(Word(found[1], found.start(1)))
        at = found.end()
    return words, at
