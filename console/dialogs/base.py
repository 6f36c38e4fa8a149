"""One pane over the screen beneath it, with a footer of its own."""

import threading
from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.widget import Widget

from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Document, ProgressBar, Prose
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.pane import MEDIUM, Pane

P = TypeVar("P", bound=Widget)


class Dialog(ConsoleScreen, Generic[P]):
    CSS_PATH = "dialogs.tcss"
    BINDINGS = bindings("pane.open", "pane.back", "copy.text", "app.quit")
    # Set where the key that opens the dialog also closes it.
    NAME = ""

    def __init__(self, opener: ConsoleScreen, body: P) -> None:
        super().__init__(opener.context)
        self.opener = opener
        self.body = body
        body.add_class("body", "-active")

    @property
    def pane(self) -> Widget:
        return self.body

    def compose(self) -> ComposeResult:
        self._float()
        yield from (self.body, self.status_bar)

    def on_resize(self) -> None:
        self._float()

    def _float(self) -> None:
        self.set_class(self.app.size.width >= MEDIUM, "-floating")

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.clicked_outside()

    def clicked_outside(self) -> None:
        self.perform_later("pane.back")

    def close(self, message: str = "", style: str = "good") -> None:
        if self.app.screen is self:
            self.app.pop_screen()
        if message:
            self.opener.show_message(message, style)

    def action_pane_back(self) -> None:
        if not (isinstance(self.body, Pane) and self.body.clear()):
            self.close()

    async def action_dialog(self, name: str) -> None:
        if name == self.NAME:
            self.close()

    def action_app_quit(self) -> None:
        self.action_pane_back()

    def action_copy_text(self) -> None:
        self.copy_selection()


class TextDialog(Dialog[DocumentPane]):
    # What the footer calls the whole text once it is copied. Without it, only a selection can be.
    COPY_NAME = ""

    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener, DocumentPane(opener.context))

    def show(self, title: str, *blocks: Block, text: str = "", subject: str = "") -> None:
        self.body.show(Document(subject or title, title, blocks, text), at_once=True)
        self.refresh_bindings()

    def action_copy_text(self) -> None:
        if not self.copy_selection() and self.COPY_NAME:
            self.copy(self.body.document.text, self.COPY_NAME)


class StoppedError(Exception):
    """Unwinds a long task from its progress callback."""


class ProgressDialog(TextDialog):
    """Shows how far a task on another thread has got, and stops it on closing."""

    RUNNING_TITLE: str
    # What to say until the size of the task is known.
    STARTING: str

    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener)
        # Bytes done and in all; None unless the task is running.
        self.progress: tuple[int, int] | None = None
        self._stop = threading.Event()

    def on_mount(self) -> None:
        self._show_progress()
        self.set_interval(0.1, self._show_progress)

    def on_unmount(self) -> None:
        self._stop.set()

    def report_progress(self, done: int, total: int) -> None:
        if self._stop.is_set() or self.context.backend.closing.is_set():
            raise StoppedError
        if total:
            self.progress = (done, total)

    def _show_progress(self) -> None:
        if self.progress is not None:
            done, total = self.progress
            amount = f"{done / 1e6:,.1f} of {total / 1e6:,.1f} MB" if total else self.STARTING
            self.show(
                self.RUNNING_TITLE, Prose(), ProgressBar(done / total if total else 0), Prose(), Prose(amount, "muted")
            )
