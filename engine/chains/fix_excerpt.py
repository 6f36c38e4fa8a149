"""Chooses the few lines of a fix that say most about an error."""

from __future__ import annotations

from hardwon.engine.base.chains import ChainError
from hardwon.engine.base.text import counted, shorten
from hardwon.engine.chains.relevance import error_identifiers, identifiers, names_file
from hardwon.engine.diffs.hunks import parse
from hardwon.engine.diffs.placeholders import NOT_KEPT

_MAX_LINES = 14
_MAX_SIDE = 5
_MAX_WIDTH = 140


def most_relevant_lines(
    files: dict[str, str], error: ChainError | None, room: int, named: frozenset[str] = frozenset()
) -> tuple[list[str], str]:
    """Return lines that fit in `room` characters, and the file that matters most.

    Edits in the files that the error names come first, then those that share most identifiers with
    its message, then the smallest. A formatter's work comes last. If some edits hold one of the `named`
    identifiers, only those are shown.
    """
    words = error_identifiers(error) if error else set()

    def rank(edit: tuple[str, list[str]]) -> tuple[bool, bool, int, int]:
        path, lines = edit
        is_layout = _is_layout(lines)
        is_named = error is not None and names_file(error, path)
        return (
            not is_named or is_layout,
            not lines or is_layout,
            -len(words & identifiers("\n".join(lines))),
            len(lines),
        )

    edits = sorted(((path, lines) for path, diff in files.items() for lines in _edits(diff)), key=rank)
    left = len(edits)
    if named and (explained := [edit for edit in edits if named & identifiers("\n".join(edit[1]))]):
        edits, words = explained, set(named)
    # A linter's run is mended many findings at a time, so there the other edits are about other findings.
    if error and error.rule and edits and rank(edits[0])[2]:
        edits = [edit for edit in edits if 2 * rank(edit)[2] <= rank(edits[0])[2]]
    chosen: dict[str, list[str]] = {}
    room -= 30  # For the count of what is left out.
    for path, lines in edits:
        part = [
            "…" if path in chosen else f"{shorten(path, 150)}{':' if lines else ''}",
            *_trimmed(lines, words),
        ]
        while not chosen and part[1:] and len("\n".join(part)) >= room:
            part.pop()
        room -= len("\n".join(part)) + 1
        if chosen and (room < 0 or sum(map(len, chosen.values())) + len(part) > _MAX_LINES):
            break
        chosen.setdefault(path, []).extend(part)
        left -= 1
    shown = [line for lines in chosen.values() for line in lines]
    return [*shown, *([f"(and {counted(left, 'more edit')})"] if left else [])], next(iter(chosen), "")


def _is_layout(lines: list[str]) -> bool:
    """Whether an edit only respaces or rewraps. A new indentation may be the whole fix."""
    old, new = ("".join(line[1:] for line in lines if line[0] == mark) for mark in "-+")
    is_level = len(old) - len(old.lstrip()) == len(new) - len(new.lstrip())
    return bool(old) and is_level and "".join(old.split()) == "".join(new.split())


def _edits(diff: str) -> list[list[str]]:
    """Return each run of changed lines; one empty run where the content is not kept."""
    runs: list[list[str]] = [[]]
    for hunk in parse(diff):
        for line in [*hunk.lines, " "]:
            if line[0] == " " and runs[-1]:
                runs.append([])
            elif line[0] != " " and line[1:].strip():
                runs[-1].append(line)
    return runs[:-1] or [[]]


def _trimmed(lines: list[str], words: set[str]) -> list[str]:
    """Keep a few lines of each side, from the first that shares a word with the error."""
    unkept = [line[0] for line in lines if line[1:].startswith(NOT_KEPT)]
    lines = [line for line in lines if not line[1:].startswith(NOT_KEPT)]
    indent = min((len(line) - 1 - len(line[1:].lstrip()) for line in lines), default=0)
    kept = []
    for mark in "-+":
        side = [line for line in lines if line[0] == mark]
        first = next((at for at, line in enumerate(side) if not words.isdisjoint(identifiers(line))), 0)
        first = max(0, min(first, len(side) - _MAX_SIDE))
        kept += [shorten(f"{mark} {line[1 + indent :]}", _MAX_WIDTH) for line in side[first : first + _MAX_SIDE]]
        if len(side) > _MAX_SIDE:
            kept.append(f"{mark} ({counted(len(side) - _MAX_SIDE, 'more line')})")
        if mark in unkept:
            kept.append(f"{mark} ({counted(unkept.count(mark), 'line')} not kept)")
    return kept
