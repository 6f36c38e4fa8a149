"""One file's change, laid out unified or side by side."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from rich.text import Text

from hardwon.console.render.blocks import Highlighter, heading_rule, wrap
from hardwon.console.render.hunks import DiffLine, pair_lines, read_hunks
from hardwon.console.render.text import fit, inline, line_counts, shorten_middle
from hardwon.engine.api.records import FileChange

_SIDE_WIDTH = 55
_TINTS = {"+": "added", "-": "removed"}
_SIGNS = {"+": "good", "-": "bad"}


@dataclass(frozen=True)
class Diff:
    change: FileChange
    # Leave out the unchanged lines.
    brief: bool = False

    @cached_property
    def _hunks(self) -> list[list[DiffLine]]:
        hunks = read_hunks(self.change.path, self.change.diff)
        if not self.brief:
            return hunks
        changed = [line for hunk in hunks for line in hunk if line.sign != " "]
        return [changed] if changed else []

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        counts = line_counts(self.change)
        path = highlight(Text.assemble((shorten_middle(inline(self.change.path), width - len(counts) - 8), "strong")))
        rows = [heading_rule(Text.assemble(path, "  ", counts), width)]
        if not self._hunks:
            return [*rows, *wrap(Text("The content of this change is not kept.", "muted"), width)]
        last_number = max(max(line.old or 0, line.new or 0) for hunk in self._hunks for line in hunk)
        digits = len(str(last_number)) if last_number else 0
        # A change with one side only would leave half of the pane blank.
        split = width > 2 * _SIDE_WIDTH and self.change.added and self.change.removed
        for number, hunk in enumerate(self._hunks):
            if number:
                rows.append(Text("⋮".rjust(digits), "muted"))
            if split:
                rows += _side_by_side(hunk, digits, width, highlight)
            else:
                rows += [
                    row for line in hunk for row in _wrapped_rows(line, line.new or line.old, digits, width, highlight)
                ]
        return rows


def unified_diff(changes: tuple[FileChange, ...]) -> str:
    """Return changes as one unified diff."""
    return "".join(f"--- a/{c.path}\n+++ b/{c.path}\n{c.diff}" for c in changes if c.diff)


def _side_by_side(hunk: list[DiffLine], digits: int, width: int, highlight: Highlighter) -> list[Text]:
    half = (width - 1) // 2
    rows = []
    for old, new in pair_lines(hunk):
        if old and old.sign == "\\":
            rows += _wrapped_rows(old, None, digits, width, highlight)
            continue
        # An unchanged line is drawn twice, and must count as one match.
        left = _wrapped_rows(old, old.old, digits, half, Text.copy if old is new else highlight) if old else []
        right = _wrapped_rows(new, new.new, digits, width - half - 1, highlight) if new else []
        for before, after in zip_longest(left, right, fillvalue=Text()):
            rows.append(Text.assemble(fit(before, half), ("│", "border"), after))
    return rows


def _wrapped_rows(line: DiffLine, number: int | None, digits: int, width: int, highlight: Highlighter) -> list[Text]:
    if line.sign == "\\":
        return wrap(Text(" " * (digits + 3) + line.code.plain.strip(), "muted"), width)
    room = width - digits - 3
    rows = []
    for index, piece in enumerate(wrap(highlight(line.code.copy()), room)):
        shown_number = number if number and not index else ""
        gutter = (f"{shown_number:>{digits}} ", "muted")
        sign = ("  " if index else f"{line.sign} ", _SIGNS.get(line.sign, ""))
        rows.append(Text.assemble(gutter, sign, fit(piece, room), style=_TINTS.get(line.sign, "")))
    return rows
