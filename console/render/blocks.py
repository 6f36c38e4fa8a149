"""The parts that a pane of details is made of. Each lays itself out for a width."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rich.cells import cell_len, chop_cells
from rich.text import Text

from hardwon.console.glyphs import label, style_of
from hardwon.console.render.text import fit, printable

PROSE_WIDTH = 88

# Highlights what is being looked for. It sees each line whole, before any wrapping.
Highlighter = Callable[[Text], Text]


def no_highlight(line: Text) -> Text:
    return line


class Block(Protocol):
    def lines(self, width: int, highlight: Highlighter) -> list[Text]: ...


def wrap(line: Text, width: int) -> list[Text]:
    """Break a line after a space, or at the edge where there is none near it."""
    if line.cell_len <= width:
        return [line]
    text, cuts = line.plain, [0]
    while cell_len(text[cuts[-1] : cuts[-1] + width + 1]) > width:
        start = cuts[-1]
        edge = start + max(1, len(chop_cells(text[start : start + width + 1], width)[0]))
        space = text.rfind(" ", start + (edge - start) // 2, edge)
        cuts.append(space + 1 if space > 0 else edge)
    return list(line.divide(cuts[1:]))


@dataclass(frozen=True, slots=True)
class Prose:
    """Words that wrap, after a lead such as a glyph or a label, and before a muted trail."""

    text: str = ""
    style: str = ""
    lead: str = ""
    lead_style: str = "muted"
    trail: str = ""

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        indent = cell_len(self.lead)
        room = min(width, PROSE_WIDTH) - indent
        whole = [Text.assemble((line, self.style)) for line in printable(self.text).split("\n")]
        rows = [row for line in whole for row in wrap(highlight(line), room)]
        if self.trail and rows[-1].cell_len + cell_len(self.trail) <= room:
            rows[-1] = Text.assemble(rows[-1], highlight(Text.assemble((self.trail, "muted"))))
        elif self.trail:
            rows += wrap(highlight(Text.assemble((self.trail.lstrip(), "muted"))), room)
        return [
            Text.assemble(" " * indent if number else (self.lead, self.lead_style), row)
            for number, row in enumerate(rows)
        ]


def fact_lines(values: dict[str, str]) -> list[Block]:
    """Return a column of names and one of values, without those that are empty."""
    return [Prose(value, lead=name.ljust(9)) for name, value in values.items() if value]


@dataclass(frozen=True, slots=True)
class Line:
    """One styled line, cut at the edge."""

    text: Text

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        return [highlight(fit(self.text, width))]


@dataclass(frozen=True, slots=True)
class Centred:
    blocks: tuple[Block, ...]
    rows_above: int = 0

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        lines = [line for block in self.blocks for line in block.lines(max(width - 4, 20), highlight)]
        margin = " " * ((width - max(line.cell_len for line in lines)) // 2)
        return [Text()] * self.rows_above + [Text.assemble(margin, line) for line in lines]


@dataclass(frozen=True, slots=True)
class Output:
    """Captured text, line for line. Lines that hold one of `errors` stand out."""

    text: str
    errors: tuple[str, ...] = ()

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        messages = (error.rpartition(": ")[2] for error in self.errors)
        # A shorter message would be found in unrelated lines.
        clues = [message for message in messages if len(message) > 7]
        rows = []
        for line in printable(self.text).rstrip("\n").split("\n"):
            style = "bad" if any(clue in line for clue in clues) else ""
            rows += wrap(highlight(Text.assemble((line.rstrip(), style))), width)
        return rows


@dataclass(frozen=True, slots=True)
class Divider:
    """A blank line, then a heading ruled to the edge."""

    title: str
    style: str = "muted"

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        return [Text(), heading_rule(Text(printable(self.title), self.style), width)]


def heading_rule(title: Text, width: int) -> Text:
    rest = width - title.cell_len - 4
    return fit(Text.assemble(("── ", "border"), title, (" " + "─" * rest if rest > 0 else "", "border")), width)


@dataclass(frozen=True, slots=True)
class ProgressBar:
    fraction: float

    def lines(self, width: int, highlight: Highlighter) -> list[Text]:
        done = round(min(self.fraction, 1) * (width - 5))
        return [Text.assemble(("█" * done, "accent"), ("░" * (width - 5 - done), "border"), f"{self.fraction:5.0%}")]


@dataclass(frozen=True, slots=True)
class Document:
    # What it is about. A document with the same subject replaces the last one without scrolling.
    subject: str = ""
    title: str = ""
    blocks: tuple[Block, ...] = ()
    # What copying it gives.
    text: str = ""


def error_line(error: Exception) -> Prose:
    return Prose(str(error), "bad", "✗ ", "bad")


def failure_line(error: Exception) -> Prose:
    """Like `error_line`, under a title that already says that something failed."""
    return Prose(str(error), "", "✗ ", "bad")


def status_line(status: str, text: str, style: str = "", trail: str = "") -> Prose:
    """Lead some words with a status, in its glyph and colour."""
    return Prose(text, style, label(status) + "  ", style_of(status), trail)
