"""A pane of details, such as a diff or a command's output, that scrolls and highlights matches."""

import asyncio
from collections.abc import Awaitable
from itertools import accumulate, count

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Document, error_line
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.widgets.pane import Pane
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text_matching import find_spans, needle_of


class DocumentPane(Pane):
    BINDINGS = bindings("find.next", "find.previous")
    search_verb = "find"
    search_example = "text to highlight"

    def __init__(self, context: AppContext, *, classes: str = "") -> None:
        super().__init__(context, classes=classes)
        self.document = Document()
        self.top = 0
        self._lines: list[Text] = []
        # The line after each block.
        self._ends: list[int] = []
        # The line on which each match starts, by the match's number.
        self._matches: dict[int, int] = {}
        self._match: int | None = None
        self._strips: dict[int, Strip] = {}
        # What the lines were laid out for.
        self._shown_subject = self._shown_search = ""
        self._status_prefix = ""
        self._layout = ThrottledWorker(self, self._lay_out)

    def show(self, document: Document, *, at_once: bool = False) -> None:
        if document != self.document:
            self.document = document
            if at_once:
                self._layout.restart()
            else:
                self._layout.request()

    async def show_when_read(self, reading: Awaitable[Document]) -> None:
        """What cannot be read gives the reason in its place."""
        try:
            self.show(await reading)
        except HardwonError as error:
            self.show(Document(blocks=(error_line(error),)))

    def set_status_prefix(self, prefix: str) -> None:
        """Put some words in the border, before the place in the document."""
        if prefix != self._status_prefix:
            self._status_prefix = prefix
            self.scroll_lines(0)

    def search(self, text: str) -> None:
        self.search_text = text
        self._layout.restart()

    async def wait_until_loaded(self) -> None:
        await self._layout.wait()

    @property
    def is_laid_out(self) -> bool:
        """Whether the document has been laid out, and so can have been seen."""
        return self._shown_subject == self.document.subject

    @property
    def has_more(self) -> bool:
        return self.top + self.size.height < len(self._lines)

    def visible_blocks(self) -> list[Block]:
        """Return the document's blocks, from the one at the top of the pane on."""
        return [block for block, end in zip(self.document.blocks, self._ends, strict=False) if end > self.top]

    def redraw(self) -> None:
        self._strips.clear()
        self._layout.restart()

    async def _lay_out(self) -> None:
        document, wanted = self.document, self.search_text
        # A hidden pane has no width, and only lets go of what it held.
        blocks = document if self.size.width else Document()
        laid_out = await asyncio.to_thread(_lay_out, blocks, self.size.width - 2, wanted)
        self._lines, self._ends, self._matches = laid_out
        self._strips.clear()
        self.set_title(f"{document.title}  /{wanted}" if wanted else document.title)
        if document.subject != self._shown_subject:
            self.top = 0
        if (document.subject, wanted) != (self._shown_subject, self._shown_search) or self._match not in self._matches:
            ahead = (number for number, line in self._matches.items() if line >= self.top)
            self._go_to_match(next(ahead, next(iter(self._matches), None)))
        self._shown_subject, self._shown_search = document.subject, wanted
        self.scroll_lines(0)

    def line(self, y: int) -> Strip:
        index, width, theme = self.top + y, self.size.width, self.context.theme
        if index >= len(self._lines):
            return Strip.blank(width, theme.style("text"))
        strip = self._strips.get(index)
        if strip is None or strip.cell_length != width:
            if len(self._strips) > 4 * self.size.height:
                self._strips.clear()
            text = Text.assemble(" ", self._lines[index])
            for start, end, style in list(text.spans):
                if isinstance(style, Style):
                    text.stylize("match_current" if style.meta["match"] == self._match else "match", start, end)
            strip = self._strips[index] = theme.strip(text, width)
        return strip

    def scroll_lines(self, count: int) -> None:
        height, total = self.size.height, len(self._lines)
        if height:
            self.top = max(0, min(self.top + count, total - height))
        parts = [self._status_prefix] if self._status_prefix else []
        if self.search_text:
            order = list(self._matches)
            found = self._match is not None and f"match {order.index(self._match) + 1} of {len(order)}"
            parts.append(found or "no match")
        if total > height:
            parts.append(f"lines {self.top + 1}-{self.top + height} of {total}")
        self.set_status(" · ".join(parts))
        self.refresh()

    def _go_to_match(self, number: int | None) -> None:
        self._match = number
        self._strips.clear()
        if number is not None and not self.top <= self._matches[number] < self.top + self.size.height:
            self.top = max(0, self._matches[number] - self.size.height // 3)

    async def action_find_again(self, direction: int) -> None:
        await self.wait_until_loaded()
        if self._match is None:
            hint = f"Press {self.context.keymap.key('find.start')} to find something first."
            raise UnavailableError(f'"{self.search_text}" is not here.' if self.search_text else hint)
        order = list(self._matches)
        self._go_to_match(order[(order.index(self._match) + direction) % len(order)])
        self.scroll_lines(0)

    def action_move(self, count: int) -> None:
        self.scroll_lines(count)

    def action_move_page(self, direction: int) -> None:
        self.scroll_lines(direction * (self.size.height - 1))

    def action_move_first(self) -> None:
        self.scroll_lines(-self.top)

    def action_move_last(self) -> None:
        self.scroll_lines(len(self._lines))


def _lay_out(document: Document, width: int, wanted: str) -> tuple[list[Text], list[int], dict[int, int]]:
    needle, numbers = needle_of(wanted), count()

    def highlight(line: Text) -> Text:
        # The number rides on the span, so a match that wraps is still one match.
        for start, end in find_spans(line.plain, needle):
            line.stylize(Style(meta={"match": next(numbers)}), start, end)
        return line

    parts = [block.lines(max(width, 20), highlight) for block in document.blocks]
    lines = [line for part in parts for line in part]
    matches: dict[int, int] = {}
    for index, line in enumerate(lines if wanted else ()):
        for span in line.spans:
            if isinstance(span.style, Style):
                matches.setdefault(span.style.meta["match"], index)
    return lines, list(accumulate(map(len, parts))), matches
