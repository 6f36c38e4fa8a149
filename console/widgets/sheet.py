"""A pane of text to edit. Textual's own needs the focus, and would take its keys out of order with ours."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.strip import Strip

from hardwon.console.context import AppContext
from hardwon.console.render.blocks import wrap
from hardwon.console.render.text import printable
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.prompt import Typing

_UNDO_STEPS = 200


class Sheet(Pane):
    """`paint` styles the lines, and must keep their length."""

    def __init__(self, context: AppContext, text: str, caret: int, paint: Callable[[list[str]], list[Text]]) -> None:
        super().__init__(context)
        self.typing = Typing(text, lambda _: None)
        self.typing.caret = caret
        self._paint = paint
        self._top = 0
        # The wrapped rows, where each starts in the text, and the text and width that they are of.
        self._rows: list[Text] = []
        self._starts: list[int] = []
        self._laid_out = ("", 0)
        self._earlier: deque[tuple[str, int]] = deque(maxlen=_UNDO_STEPS)
        self._in_word = False
        self._follows_caret = True

    @property
    def caret_line(self) -> str:
        text = self.typing.text
        return text[text.rfind("\n", 0, self.typing.caret) + 1 :].partition("\n")[0]

    def press(self, key: str) -> bool:
        """Edit or move, and say whether the key was one of those."""
        typing, page = self.typing, max(1, self.size.height - 1)
        before = (typing.text, typing.caret)
        steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page}
        if key in steps:
            row = self._caret_row()
            self._place(row + steps[key], cell_len(self._rows[row].plain[: typing.caret - self._starts[row]]))
        elif key == "enter":
            typing.insert("\n")
        elif key == "ctrl+z":
            before = typing.text, typing.caret = self._earlier.pop() if self._earlier else before
        elif not typing.press(key):
            return False
        # A word is undone whole.
        if typing.text != before[0] and not (self._in_word and len(key) == 1):
            self._earlier.append(before)
        self._in_word = len(key) == 1
        self.redraw()
        return True

    def put(self, text: str, *, whole: bool = False) -> None:
        """Insert at the caret, or replace everything."""
        typing = self.typing
        self._earlier.append((typing.text, typing.caret))
        self._in_word = False
        start, end = (0, len(typing.text)) if whole else (typing.caret, typing.caret)
        typing.replace(start, end, text.replace("\r\n", "\n").replace("\r", "\n"))
        self.redraw()

    def redraw(self) -> None:
        self._follows_caret = True
        self.refresh()

    def _lay_out(self) -> None:
        text, width = self.typing.text, max(20, (self.size.width or self.app.size.width) - 3)
        if (text, width) == self._laid_out:
            return
        self._laid_out, self._rows, self._starts = (text, width), [], []
        start = 0
        for line in self._paint([printable(line.replace("\t", " ")) for line in text.split("\n")]):
            for row in wrap(line, width):
                self._rows.append(row)
                self._starts.append(start)
                start += len(row)
            start += 1

    def _caret_row(self) -> int:
        self._lay_out()
        return bisect_right(self._starts, self.typing.caret) - 1

    def _place(self, row: int, cells: int) -> None:
        if not 0 <= row < len(self._rows):
            self.typing.caret = 0 if row < 0 else len(self.typing.text)
            return
        # The end of a wrapped row is the start of the next.
        last = [*self._starts, len(self.typing.text) + 1][row + 1] - 1 - self._starts[row]
        plain = self._rows[row].plain
        self.typing.caret = self._starts[row] + next((n for n in range(last) if cell_len(plain[:n]) >= cells), last)

    def line(self, y: int) -> Strip:
        caret_row = self._caret_row()
        if self._follows_caret:
            self._top = max(0, caret_row - self.size.height + 1, min(self._top, caret_row))
        index = self._top + y
        text = Text.assemble(" ", *self._rows[index : index + 1], " ")
        if index == caret_row:
            column = 1 + self.typing.caret - self._starts[index]
            text.stylize("caret", column, column + 1)
        return self.context.theme.strip(text, self.size.width)

    def scroll_lines(self, count: int) -> None:
        self._follows_caret = False
        self._top = max(0, min(self._top + count, len(self._rows) - self.size.height))
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (offset := event.get_content_offset(self)) is not None:
            self._lay_out()
            self._place(self._top + offset.y, offset.x - 1)
            self.redraw()
