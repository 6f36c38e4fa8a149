"""Sums successive changes to a file of which only the lines in their hunks are known."""

from __future__ import annotations

from hardwon.engine.diffs.hunks import Hunk, fold, parse, render
from hardwon.engine.diffs.make import compare, group

_MAX_LINES = 200_000


class _Block:
    """Adjacent lines that one change removed and added. Blocks that rework one another are kin."""

    __slots__ = ("change", "kin")

    def __init__(self, change: int) -> None:
        self.change = change
        self.kin: list[_Block] = []

    def join(self, other: _Block | None) -> None:
        if other is not None:
            self.kin.append(other)
            other.kin.append(self)


class _Line:
    __slots__ = ("born", "buried", "died", "folded", "shift", "text")

    def __init__(self, text: str | None, shift: int, born: _Block | None = None) -> None:
        # None for a line that no hunk showed, which only holds those buried before it.
        self.text = text
        self.folded = None if text is None else fold(text)
        # Added to its position, gives its number as the hunk had it; 0 where that was unknown.
        self.shift = shift
        self.born = born
        self.died: _Block | None = None
        self.buried: list[_Line] = []


class NetChange:
    """A sparse copy of one file that remembers which change added and removed each line."""

    def __init__(self, diffs: list[str]) -> None:
        self._lines: list[_Line | None] = []
        self._blocks: list[_Block] = []
        for change, diff in enumerate(diffs):
            grown = 0
            for hunk in parse(diff):
                self._apply(hunk, change, grown)
                grown += len(hunk.after) - len(hunk.before)

    def diff(self, changes: set[int] | None = None) -> str:
        """Return the sum of `changes`, by position in the list, and of whatever reworked their lines.

        So an attempt that a fix replaced or took back leaves no trace in it. The default is all.
        """
        chosen = {block for block in self._blocks if changes is None or block.change in changes}
        queue = list(chosen)
        while queue:
            fresh = set(queue.pop().kin) - chosen
            chosen |= fresh
            queue += fresh
        hunks: list[Hunk] = []
        grown = 0
        for start, lines in self._stretches():
            marked = _mark(lines, chosen)
            hunks += group(marked, start and start - grown, start)
            grown += sum((line[0] == "+") - (line[0] == "-") for line in marked)
        return render(hunks)

    def _stretches(self) -> list[tuple[int, list[_Line]]]:
        """Return each run of known lines, the dead ones too, with the number of its first."""
        stretches: list[tuple[int, list[_Line]]] = []
        previous = -2
        for index, line in enumerate(self._lines):
            if line is None:
                continue
            if index != previous + 1:
                stretches.append((max(1, index + line.shift) if line.shift else 0, []))
            stretches[-1][1].extend(line.buried)
            if line.text is not None:
                stretches[-1][1].append(line)
                previous = index
        return stretches

    def _apply(self, hunk: Hunk, change: int, grown: int) -> None:
        before = hunk.before
        numbered = bool(hunk.old_start or hunk.new_start) and hunk.old_start < _MAX_LINES
        stated = max(0, hunk.old_start - bool(before) + grown) if numbered else None
        at = self._find(hunk, stated)
        shift = 0 if stated is None else (stated + 1 - at) or 1
        end = at + len(before)
        self._lines += [None] * (end + 1 - len(self._lines))
        known = iter(self._lines[at:end])
        result: list[_Line | None] = []
        dead: list[_Line] = []
        block = None
        for marked in hunk.lines:
            if marked[0] == " ":
                block = None
            elif block is None:
                block = _Block(change)
                self._blocks.append(block)
            if block is not None and marked[0] == "+":
                line = _Line(marked[1:], shift, block)
            else:
                line = _seen(next(known), marked[1:], shift)
            if block is not None and marked[0] == "-":
                block.join(line.born)
                dead += [*line.buried, line]
                line.died, line.buried = block, []
            else:
                line.buried, dead = dead + line.buried, []
                result.append(line)
        following = self._lines[end] or _Line(None, shift)
        following.buried = dead + following.buried
        self._lines[at : end + 1] = [*result, following]
        _join_restorations([*result, following])

    def _find(self, hunk: Hunk, stated: int | None) -> int:
        """Return where the hunk lies. A formatter may have moved it, so content outranks its number."""
        before = [fold(line) for line in hunk.before]
        agreed = -1 if stated is None else self._agreement(before, stated)
        if stated is not None and agreed > 0:
            return stated
        removed = {fold(line[1:]) for line in hunk.lines if line[0] == "-"}
        offsets = {line: offset for offset, line in enumerate(before) if len(line.strip()) > 3}
        starts = {
            index - offsets[line.folded]
            for index, line in enumerate(self._lines)
            # Where the number is possible, only rework of an earlier change is a reason to doubt it.
            if line and line.folded in offsets and (agreed < 0 or (line.born and line.folded in removed))
        }
        ranked = [(self._agreement(before, s), -abs(s - (stated or 0)), s) for s in sorted(starts)[:50] if s >= 0]
        if ranked and max(ranked)[0] > 0:
            return max(ranked)[2]
        return stated if stated is not None and agreed == 0 else len(self._lines) + 10

    def _agreement(self, before: list[str], start: int) -> int:
        """Return how many known lines agree with `before` at `start`, or -1 if any differs."""
        pairs = zip(self._lines[start : start + len(before)], before, strict=False)
        results = [line.folded == text for line, text in pairs if line and line.folded is not None]
        return len(results) if all(results) else -1


def _seen(line: _Line | None, text: str, shift: int) -> _Line:
    if line is not None and line.text is not None:
        return line
    fresh = _Line(text, shift)
    fresh.buried = line.buried if line else []
    return fresh


def _join_restorations(lines: list[_Line | None]) -> None:
    """Make a block that puts a line back kin to the one that had removed it from there."""
    added: dict[str | None, _Block] = {}
    for line in lines:
        if line is None:
            continue
        if line.born:
            added[line.folded] = line.born
        for dead in line.buried:
            if dead.folded in added and dead.died is not added[dead.folded]:
                added[dead.folded].join(dead.died)
        if not line.born:
            added = {}


def _mark(lines: list[_Line], chosen: set[_Block]) -> list[str]:
    marked: list[str] = []
    old: list[str] = []
    new: list[str] = []
    for line in lines:
        text = line.text or ""
        if line.born in chosen:
            new += [] if line.died else [text]
        elif line.died:
            old += [text] if line.died in chosen else []
        else:
            marked += [*compare(old, new), " " + text] if old or new else [" " + text]
            old, new = [], []
    return marked + compare(old, new)
