"""The parts that a pane of details is made of. Each lays itself out for a width."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rich.cells import cell_len, chop_cells
from rich.text import Text

from hardwon.console.draw.words import fit, visible

PROSE_WIDTH = 88

# Highlights what is being looked for. It sees each line whole, before any wrapping.
Marker = Callable[[Text], Text]


def unmarked(line: Text) -> Text:
    return line


class Block(Protocol):
    def lines(self, width: int, mark: Marker) -> list[Text]: ...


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
    """Words that wrap, after a lead such as a glyph or a label."""

    text: str = ""
    style: str = ""
    lead: str = ""
    lead_style: str = "muted"

    def lines(self, width: int, mark: Marker) -> list[Text]:
        indent = cell_len(self.lead)
        room = min(width, PROSE_WIDTH) - indent
        rows = [row for line in visible(self.text).split("\n") for row in wrap(mark(self._line(line)), room)]
        return [
            Text.assemble(" " * indent if number else (self.lead, self.lead_style), row)
            for number, row in enumerate(rows)
        ]

    def _line(self, line: str) -> Text:
        return Text.assemble((line, self.style))


@dataclass(frozen=True, slots=True)
class Output:
    """Captured text, line for line. Lines that hold one of `errors` stand out."""

    text: str
    errors: tuple[str, ...] = ()

    def lines(self, width: int, mark: Marker) -> list[Text]:
        clues = [clue for error in self.errors for clue in error.split(": ")[-1:] if len(clue) > 7]
        rows = []
        for line in visible(self.text).rstrip("\n").split("\n"):
            style = "bad" if any(clue in line for clue in clues) else ""
            rows += wrap(mark(Text.assemble((line.rstrip(), style))), width)
        return rows


@dataclass(frozen=True, slots=True)
class Rule:
    """A blank line, then a heading ruled to the edge."""

    title: str
    style: str = "muted"

    def lines(self, width: int, mark: Marker) -> list[Text]:
        return [Text(), ruled(Text(visible(self.title), self.style), width)]


def ruled(title: Text, width: int) -> Text:
    rest = width - title.cell_len - 4
    return fit(Text.assemble(("── ", "border"), title, (" " + "─" * rest if rest > 0 else "", "border")), width)


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float

    def lines(self, width: int, mark: Marker) -> list[Text]:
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
