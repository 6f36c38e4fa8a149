"""Judges on content whether a change is in a text, or was undone there."""

from __future__ import annotations

from hardwon.engine.diffs.hunks import fold, parse

# A line shorter than this, such as `return nil`, says too little without its neighbours.
_TELLING = 16


class Piece:
    """Adjacent changed lines, with the nearest lines around them."""

    def __init__(self, above: list[str], removed: list[str], added: list[str], below: list[str]) -> None:
        self.above = above
        self.removed = removed
        self.added = added
        self.below = below

    def shares_a_line_with(self, lines: set[str]) -> bool:
        return not (lines.isdisjoint(self.added) and lines.isdisjoint(self.removed))

    def found_in(self, text: str, *, whole: bool = False) -> bool | None:
        """Return True if the change is in `text`, False if what it replaced is, and None if neither shows.

        `text` comes from `searchable`. `whole` says that it is the entire file, not a hunk of it.
        """
        if not (self.above or self.below or self.removed):  # A new file.
            return True if _has(text, self.added) else False if whole and not text.strip() else None
        if not (self.above or self.below or self.added):  # A deleted one.
            return False if _has(text, self.removed) else True if whole and not text.strip() else None
        for above, below in ((self.above, self.below), (self.above[-1:], self.below[:1])):
            new, old = _has(text, above + self.added + below), _has(text, above + self.removed + below)
            if new != old:
                return new or (False if above == self.above else self._unless_reworked(text))
            # At either end of a file, the shorter form is part of the longer.
            if new and not (above and below):
                return len(self.added) > len(self.removed)
        sides: tuple[tuple[list[str], list[str]], ...] = (
            (self.above[-1:], []),
            ([], self.below[:1]),
            ([], []),
        )
        new = any(_tells(text, above, self.added, below) for above, below in sides)
        old = any(_tells(text, above, self.removed, below) for above, below in sides)
        return None if new == old else new or self._unless_reworked(text)

    def _unless_reworked(self, text: str) -> bool | None:
        """Weak signs of the old text do not count while most of the new lines are still there."""
        telling = [line for line in self.added if len(line.strip()) >= _TELLING and line not in self.removed]
        return None if 2 * sum(_has(text, [line]) for line in telling) >= max(2, len(telling)) else False


def searchable(lines: list[str]) -> str:
    return "\n" + "".join(folded + "\n" for folded in map(fold, lines) if folded)


def _has(text: str, lines: list[str]) -> bool:
    return bool(lines) and "\n" + "\n".join(lines) + "\n" in text


def _tells(text: str, above: list[str], lines: list[str], below: list[str]) -> bool:
    wanted = above + lines + below
    return bool(lines) and sum(len(line.strip()) for line in wanted) >= _TELLING and _has(text, wanted)


def pieces(diff: str) -> list[Piece]:
    """Split a change into the parts that can be undone one by one. Blank lines do not count."""
    found = []
    for hunk in parse(diff):
        runs: list[tuple[bool, list[str]]] = []
        for line in hunk.lines:
            changed = line[0] != " "
            if line[1:].strip():
                if not runs or runs[-1][0] != changed:
                    runs.append((changed, []))
                runs[-1][1].append(line[0] + fold(line[1:]))
        for index, (changed, lines) in enumerate(runs):
            removed = [line[1:] for line in lines if line[0] == "-"]
            added = [line[1:] for line in lines if line[0] == "+"]
            if changed and removed != added:
                above = runs[index - 1][1][-2:] if index else []
                below = runs[index + 1][1][:2] if index + 1 < len(runs) else []
                found.append(Piece([line[1:] for line in above], removed, added, [line[1:] for line in below]))
    return found
