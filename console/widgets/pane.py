"""A bordered pane that draws only its visible lines."""

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.text import inline

MIN_SIZE = (60, 16)
# The terminal's widths from which a list has its details beside it, and from which there is room for three panes.
MEDIUM, WIDE = 100, 160
_WHEEL_LINES = 3


def is_too_small(size: tuple[int, int]) -> bool:
    return size[0] < MIN_SIZE[0] or size[1] < MIN_SIZE[1]


class ActionRequested(Message):
    """The mouse asked for what a key would do."""

    def __init__(self, action: str) -> None:
        super().__init__()
        self.action = action


class Pane(Widget, can_focus=True):
    """The one that keys act on has the class `-active`, which it keeps while the prompt has the focus."""

    # A click goes to the view, which may refuse it.
    FOCUS_ON_CLICK = False
    BINDINGS = bindings("move.")
    # What the search key does here; empty if it does nothing.
    search_verb = ""
    search_example = ""

    class Pressed(Message):
        def __init__(self, pane: "Pane") -> None:
            super().__init__()
            self.pane = pane

    def __init__(self, context: AppContext, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.context = context
        self.search_text = ""
        self._title = self._status = ""

    def line(self, y: int) -> Strip:
        """Draw a line of what is on screen."""
        raise NotImplementedError

    def scroll_lines(self, count: int) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """Forget what was drawn, since the theme, the time or the size has changed."""
        raise NotImplementedError

    def search(self, text: str) -> None:
        raise NotImplementedError

    async def wait_until_loaded(self) -> None:
        """Wait a moment for whatever is being loaded."""

    def clear(self) -> bool:
        """Drop the search, and say whether there was one."""
        if not self.search_text:
            return False
        self.search("")
        return True

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self.border_title = Content(inline(title)) if title else None

    def set_status(self, status: str) -> None:
        if status != self._status:
            self._status = status
            self.border_subtitle = Content(inline(status)) if status else None

    def render_line(self, y: int) -> Strip:
        strip = self.line(y)
        span = self.text_selection.get_span(y) if self.text_selection else None
        if span is not None:
            start = cell_len(strip.text[: span[0]])
            end = strip.cell_length if span[1] < 0 else cell_len(strip.text[: span[1]])
            chosen = Segment.apply_style(strip.crop(start, end), post_style=self.context.theme.style("selection"))
            strip = Strip.join([strip.crop(0, start), Strip(chosen), strip.crop(end)])
        # Offsets tell Textual what a drag is over. They are slow to add, so they wait for the mouse.
        return strip.apply_offsets(0, y) if self.mouse_hover or span else strip

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        text = selection.extract("\n".join(self.line(y).text for y in range(self.size.height)))
        return "\n".join(line.rstrip() for line in text.split("\n")), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()

    def on_unmount(self) -> None:
        # Textual's own caches keep a removed widget's drawn lines alive.
        self._styles_cache.clear()

    def on_enter(self) -> None:
        self.mouse_hover = True
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_down(self) -> None:
        self.post_message(self.Pressed(self))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_lines(-_WHEEL_LINES)
