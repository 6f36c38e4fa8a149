"""Finds what someone typed in a text, whatever its case, width, Unicode form or vowel points."""

import re
from functools import lru_cache

from hardwon.engine.base.korean import without_particles
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.scripts import HANGUL, normalised
from hardwon.engine.base.text import Span

# Of two syllables, the second is taken for a particle only where that is beyond doubt.
_LAST_KOREAN_WORD = pattern(rf"[{HANGUL}]{{3,}}$|[{HANGUL}][을를은는에]$")
# A character with whatever `normalised` may join to it or drop after it.
_LETTER = pattern(
    r"(?s).[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u1160-\u11ff"
    r"\u093c\u09bc\u09be\u09d7\u0b3e\u0b56\u0b57\u0bbe\u0bd7\u0c56\u0cc2\u0cd5\u0cd6\u0d3e\u0d57\u0dca\u0dcf\u0ddf\u102e"
    r"\u200b-\u200d\u2060\u3099\u309a\ufe00-\ufe0f\uff9e\uff9f\U000e0100-\U000e01ef]*"
)


def comparable(text: str) -> str:
    return normalised(text).casefold()


def needle_of(typed: str) -> str:
    """Return what to look for in `comparable` text. A Korean word is found with any particle, or with none."""
    needle = comparable(typed) or typed
    return needle if needle.isascii() else _LAST_KOREAN_WORD.sub(lambda word: without_particles(word[0]), needle)


def find_spans(text: str, needle: str) -> list[Span]:
    """Return where `text` has a needle, as positions in `text` itself."""
    if not needle or needle not in comparable(text):
        return []
    if text.isascii():
        return [found.span() for found in re.finditer(re.escape(needle), text.lower())]
    spelt, origins = _letter_by_letter(text)
    return [(origins[found.start()][0], origins[found.end() - 1][1]) for found in re.finditer(re.escape(needle), spelt)]


# One text is often searched for several needles in a row.
@lru_cache(1)
def _letter_by_letter(text: str) -> tuple[str, list[Span]]:
    """Return comparable text, and for each of its characters the letter of `text` that it comes from."""
    letters = [(comparable(letter[0]), letter.span()) for letter in _LETTER.finditer(text)]
    return "".join(spelling for spelling, _ in letters), [span for spelling, span in letters for _ in spelling]
