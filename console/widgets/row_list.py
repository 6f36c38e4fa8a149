"""A list with a cursor, one line to a row."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from hardwon.console.context import AppContext
from hardwon.console.render.blocks import Block, Centred, no_highlight
from hardwon.console.render.text import fit
from hardwon.console.widgets.pane import ActionRequested, Pane

T = TypeVar("T")

# The rows that a long heading must leave room for.
_MIN_ROWS = 4


class RowsChanged(Message):
    """A list's rows or cursor changed."""

    def __init__(self, pane: Pane) -> None:
        super().__init__()
        self.pane = pane

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, RowsChanged) and message.pane is self.pane


class RowList(Pane, Generic[T]):
    def __init__(self, context: AppContext, draw: Callable[[T, int], Text], *, classes: str = "") -> None:
        super().__init__(context, classes=classes)
        self.rows: Sequence[T] = ()
        # The ids of the marked rows, in a list that can mark them.
        self.marks: set[str] | dict[str, Any] = set()
        self.cursor = 0
        self.top = 0
        self._draw = draw
        self._heading: tuple[Block, ...] = ()
        self._notice: tuple[Block, ...] = ()
        # The heading or the notice, laid out.
        self._fixed_lines: list[Text] = []
        self._painted: tuple[object, ...] = ()
        self._strips: dict[tuple[T, str, bool], Strip] = {}

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def page(self) -> int:
        """How many rows are on screen."""
        return max(1, self.size.height - len(self._fixed_lines))

    def is_marked(self, row: T) -> bool:
        return False

    def is_spacer(self, row: T) -> bool:
        """Say whether the cursor passes over a row, as it does over a heading."""
        return False

    def clear(self) -> bool:
        if not self.marks:
            return super().clear()
        self.marks.clear()
        self.refresh()
        self.post_message(RowsChanged(self))
        return True

    def set_rows(self, rows: Sequence[T], cursor: int = 0, top: int = 0) -> None:
        self.rows, self.top = rows, top
        self._lay_out()
        self.move_cursor(cursor)
        # Keeping only what is on screen bounds the cache, and lets go of text that was erased.
        on_screen = set(rows[self.top : self.top + self.page])
        self._strips = {key: strip for key, strip in self._strips.items() if key[0] in on_screen}

    def set_heading(self, *blocks: Block) -> None:
        """Fix some text above the rows."""
        if blocks != self._heading:
            self._heading = blocks
            self.redraw()

    def set_notice(self, *blocks: Block) -> None:
        """Say what to show while there are no rows."""
        if blocks != self._notice:
            self._notice = blocks
            self._lay_out()
            self.refresh()

    def heading_height(self) -> int:
        return self.height_of(self._heading)

    def height_of(self, blocks: tuple[Block, ...]) -> int:
        return len(_lines(blocks, self.size.width - 2))

    def move_cursor(self, cursor: int) -> None:
        self.cursor = self._nearest_stop(max(0, min(cursor, len(self.rows) - 1)))
        if self.size.height:
            self._scroll_to_cursor()
        # Most reloads change nothing that is on screen.
        painted = (self.cursor - self.top, self._fixed_lines, *self.rows[self.top : self.top + self.page])
        if painted != self._painted:
            self._painted = painted
            self.refresh()
        self.post_message(RowsChanged(self))

    def _nearest_stop(self, index: int) -> int:
        """Return the nearest row that is no spacer, looking first in the direction of the move."""
        forward, backward = range(index, len(self.rows)), range(min(index, len(self.rows) - 1), -1, -1)
        order = chain(backward, forward) if index < self.cursor else chain(forward, backward)
        return next((stop for stop in order if not self.is_spacer(self.rows[stop])), index)

    def _scroll_to_cursor(self) -> None:
        # The spacers beside the cursor come into view with it, or those at either end never would.
        above, below = (self._is_spacer_at(self.cursor + step) for step in (-1, 1))
        lowest = max(0, min(self.cursor, self.cursor + below - self.page + 1))
        self.top = max(lowest, min(self.top, self.cursor - above, len(self.rows) - self.page))

    def _is_spacer_at(self, index: int) -> bool:
        return 0 <= index < len(self.rows) and self.is_spacer(self.rows[index])

    def _lay_out(self) -> None:
        width, height = self.size
        if not self.rows and self._notice:
            lines = Centred(self._notice).lines(width - 2, no_highlight)
            self._fixed_lines = [Text()] * ((height - len(lines)) // 3) + lines
        else:
            self._fixed_lines = _lines(self._heading, width - 2)[: max(0, height - min(len(self.rows), _MIN_ROWS))]

    def redraw(self) -> None:
        self._strips.clear()
        self._painted = ()
        self._lay_out()
        if self.size.height:
            self._scroll_to_cursor()
        self.refresh()

    def on_resize(self) -> None:
        self.post_message(RowsChanged(self))

    def line(self, y: int) -> Strip:
        width, theme = self.size.width, self.context.theme
        index = self.top + y - len(self._fixed_lines)
        if y < len(self._fixed_lines):
            return theme.strip(Text.assemble(" ", self._fixed_lines[y]), width)
        if index >= len(self.rows):
            return Strip.blank(width, theme.style("text"))
        row = self.rows[index]
        cursor_style = "cursor" if self.has_class("-active") else "cursor_idle"
        over = cursor_style if index == self.cursor else ""
        is_marked = self.is_marked(row)
        key = (row, over, is_marked)
        strip = self._strips.get(key)
        if strip is None or strip.cell_length != width:
            if len(self._strips) > 4 * self.size.height:
                self._strips.clear()
            strip = self._strips[key] = self.draw_row(row, over, is_marked)
        return strip

    def draw_row(self, row: T, cursor_style: str, is_marked: bool) -> Strip:
        """`cursor_style` is empty unless the cursor is on the row."""
        width = self.size.width
        gutter = ((">" if cursor_style else " ") + ("●" if is_marked else " "), "key")
        text = Text.assemble(gutter, fit(self._draw(row, width - 3), width - 3))
        return self.context.theme.strip(text, width, over=cursor_style)

    def scroll_lines(self, count: int) -> None:
        before = self.top
        self.top = max(0, min(self.top + count, len(self.rows) - self.page))
        # At either end, the wheel moves the cursor instead.
        wanted = self.cursor + (count if self.top == before else 0)
        # Next to a spacer at the edge, it would pull the rows back.
        on_screen = range(self.top, min(self.top + self.page, len(self.rows)))
        edges = [index for index in (self.top - 1, self.top + self.page) if self._is_spacer_at(index)]
        stops = [n for n in on_screen if not self._is_spacer_at(n) and all(abs(n - edge) > 1 for edge in edges)]
        self.move_cursor(min(stops, key=lambda stop: abs(stop - wanted), default=wanted))

    def on_click(self, event: events.Click) -> None:
        # Textual would select all the text on a double click.
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset is None or offset.y < len(self._fixed_lines) or self.screen.get_selected_text():
            return
        index = self.top + offset.y - len(self._fixed_lines)
        if index < len(self.rows):
            self.move_cursor(index)
            if event.chain == 2:
                self.post_message(ActionRequested("pane.open"))

    async def action_move(self, count: int) -> None:
        if abs(count) > 1:
            self.top = max(0, self.top + count)
        self.move_cursor(self.cursor + count)

    async def action_move_page(self, direction: int) -> None:
        await self.action_move(direction * self.page)

    async def action_move_first(self) -> None:
        self.move_cursor(0)

    async def action_move_last(self) -> None:
        self.move_cursor(len(self.rows) - 1)


def _lines(blocks: tuple[Block, ...], width: int) -> list[Text]:
    return [line for block in blocks for line in block.lines(max(width, 20), no_highlight)]
