"""One pane over the screen beneath it, with a footer of its own."""

from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult

from hardwon.console.screen import ConsoleScreen
from hardwon.console.views.base import MEDIUM
from hardwon.console.widgets.pane import Pane

P = TypeVar("P", bound=Pane)


class Dialog(ConsoleScreen, Generic[P]):
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    Dialog:ansi { background: transparent; }
    Dialog.-floating > Pane { width: 96; max-height: 40; margin: 2 0 1 0; }
    """

    def __init__(self, opener: ConsoleScreen, body: P) -> None:
        super().__init__(opener.context)
        self.opener = opener
        self.body = body
        body.add_class("-active")

    @property
    def pane(self) -> Pane:
        return self.body

    def compose(self) -> ComposeResult:
        self._float()
        yield from (self.body, self.footer)

    def on_resize(self) -> None:
        self._float()

    def _float(self) -> None:
        self.set_class(self.app.size.width >= MEDIUM, "-floating")

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.clicked_outside()

    def clicked_outside(self) -> None:
        self.app.call_later(self.perform, "pane.back")

    def close(self, message: str = "", style: str = "good") -> None:
        if self.app.screen is self:
            self.app.pop_screen()
        if message:
            self.opener.footer.say(message, style)

    def do_pane_back(self) -> None:
        if not self.body.clear():
            self.close()

    def do_app_quit(self) -> None:
        self.do_pane_back()

    def do_copy_text(self) -> None:
        self.copy_selection()
