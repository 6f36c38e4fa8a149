"""Reads a diff's hunks into numbered lines, with their syntax and their changed words marked."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import TYPE_CHECKING

from rich.text import Text

from hardwon.console.render.text import printable

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})")
_WORDS = re.compile(r"\w+|\s+|.")
# Lexers and word matching both slow down faster than their input grows.
_LONGEST_LINE = 500
_LONGEST_HUNK = 50_000
# Below this, two lines are different lines, and marking their words would mark them all.
_MIN_SIMILARITY = 0.4


@dataclass(frozen=True, slots=True)
class DiffLine:
    # `+`, `-`, a space, or a backslash for a remark.
    sign: str
    old: int | None
    new: int | None
    code: Text


def read_hunks(path: str, diff: str) -> list[list[DiffLine]]:
    hunks = parse_hunks(diff)
    for hunk in hunks:
        _colour_syntax(_lexer(path.rpartition("/")[2]), hunk)
        for line in hunk:
            if line.sign in "+-":
                line.code.stylize("added" if line.sign == "+" else "removed")
        for old, new in pair_lines(hunk):
            if old and new and old is not new:
                _mark_words(old.code, new.code)
    return hunks


def parse_hunks(diff: str) -> list[list[DiffLine]]:
    hunks: list[list[DiffLine]] = [[]]
    old: int | None = None
    new: int | None = None
    for row in diff.removesuffix("\n").split("\n") if diff else ():
        if row.startswith("@@"):
            header = _HEADER.match(row)
            old, new = (int(header[1]), int(header[2])) if header else (None, None)
            hunks.append([])
            continue
        sign, code = (row[0], row[1:]) if row[:1] in ("+", "-", " ", "\\") else (" ", row)
        in_old, in_new = sign in " -", sign in " +"
        text = Text(printable(code.removesuffix("\r")))
        hunks[-1].append(DiffLine(sign, old if in_old else None, new if in_new else None, text))
        old = None if old is None else old + in_old
        new = None if new is None else new + in_new
    return [hunk for hunk in hunks if hunk]


def first_changed_line(diff: str) -> int:
    """Return where an editor should open the changed file."""
    number = 0
    for line in next(iter(parse_hunks(diff)), []):
        if line.sign in "+-":
            return line.new or (number + 1 if number else line.old or 1)
        number = line.new or number
    return 1


def pair_lines(hunk: list[DiffLine]) -> Iterator[tuple[DiffLine | None, DiffLine | None]]:
    """Yield each removed line beside the one that took its place, and any other beside itself."""
    removed: list[DiffLine] = []
    added: list[DiffLine] = []
    for line in hunk:
        if line.sign not in "+-" or (line.sign == "-" and added):
            yield from zip_longest(removed, added)
            removed, added = [], []
        if line.sign in "+-":
            (added if line.sign == "+" else removed).append(line)
        else:
            yield line, line
    yield from zip_longest(removed, added)


def coloured_code(code: str, language: str) -> list[Text]:
    """Return the lines of a block of printable code, in its language's colours if Pygments knows that."""
    lines = [DiffLine(" ", None, None, Text(line)) for line in code.split("\n")]
    _colour_syntax(_lexer_of_language(language.strip().lower()), lines)
    return [line.code for line in lines]


def _colour_syntax(lexer: "Lexer | None", hunk: list[DiffLine]) -> None:
    sizes = [len(line.code) for line in hunk]
    if lexer is None or max(sizes) > _LONGEST_LINE or sum(sizes) > _LONGEST_HUNK:
        return
    # Each side is lexed as one text, so that a string or a comment can span lines.
    for side, painted in ((" -", "-"), (" +", " +")):
        lines = [line for line in hunk if line.sign in side]
        row = column = 0
        for _, token, value in lexer.get_tokens_unprocessed("".join(f"{x.code.plain}\n" for x in lines)):
            for number, part in enumerate(value.split("\n")):
                if number:
                    row, column = row + 1, 0
                if part.strip() and row < len(lines) and lines[row].sign in painted:
                    lines[row].code.stylize(str(token), column, column + len(part))
                column += len(part)


@lru_cache(64)
def _lexer(name: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return None


@lru_cache(64)
def _lexer_of_language(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


def _mark_words(old: Text, new: Text) -> None:
    if max(len(old), len(new)) > _LONGEST_LINE:
        return
    before, after = _WORDS.findall(old.plain), _WORDS.findall(new.plain)
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    kept = sum(len(word.strip()) for at, _, n in matcher.get_matching_blocks() for word in before[at : at + n])
    if kept < _MIN_SIMILARITY * min(len(old.plain.strip()), len(new.plain.strip())):
        return
    old_at, new_at = [0, *accumulate(map(len, before))], [0, *accumulate(map(len, after))]
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            old.stylize("removed_word", old_at[old_start], old_at[old_end])
            new.stylize("added_word", new_at[new_start], new_at[new_end])
