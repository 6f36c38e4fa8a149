"""Fetches the model for search by meaning, once the person has agreed."""

import asyncio
import threading

from hardwon.console.actions import UnavailableError
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Block, Document, Progress, Prose
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.header import Hint
from hardwon.engine.faults import HardwonError
from hardwon.engine.models.builtin import describe_model, download_model, model_is_missing


class _StoppedError(Exception):
    """Unwinds the download from its progress callback."""


class ModelDialog(Dialog[DocumentPane]):
    DEFAULT_CSS = "ModelDialog.-floating > Pane { width: 76; height: 12; }"

    def __init__(self, opener: ConsoleScreen) -> None:
        if not model_is_missing(opener.context.home):
            raise UnavailableError("There is no model to fetch: it is here already, or models.embeddings is set.")
        super().__init__(opener, DocumentPane(opener.context))
        self._stop = threading.Event()
        # None except while it is being fetched.
        self._bytes: tuple[int, int] | None = None

    def on_mount(self) -> None:
        self._show(
            "Fetch the model? Nothing has been downloaded yet",
            Prose(f"Search by meaning needs the model {describe_model()}.", "strong"),
            Prose(),
            Prose("It is fetched once, and runs on this computer. Without it, search goes by words.", "muted"),
        )
        self.set_interval(0.1, self._show_progress)

    def _show(self, title: str, *blocks: Block) -> None:
        self.body.show(Document("model", title, (Prose(), *blocks)))
        self.footer.update()

    def _show_progress(self) -> None:
        if self._bytes is not None:
            done, total = self._bytes
            amount = f"{done / 1e6:.1f} of {total / 1e6:.1f} MB" if total else "Connecting…"
            self._show("Fetching the model", Progress(done / total if total else 0), Prose(), Prose(amount, "muted"))

    def _progress(self, done: int, total: int) -> None:
        if self._stop.is_set() or self.context.backend.closing.is_set():
            raise _StoppedError
        self._bytes = (done, total)

    async def _fetch(self) -> None:
        try:
            await asyncio.to_thread(download_model, self.context.home, self._progress)
        except _StoppedError:
            pass
        except HardwonError as error:
            self._bytes = None
            self._show("The model was not fetched", Prose(str(error), "", "✗ ", "bad"))
        else:
            self.close("Fetched the model. Search by meaning is on.")

    def hints(self) -> list[Hint]:
        return [("pane.back", "stop")] if self._bytes else [("pane.open", "fetch it"), ("pane.back", "not now")]

    def do_pane_open(self) -> None:
        # A doubled key must not agree to an offer that was never drawn.
        if self._bytes is None and self.body.is_laid_out:
            self._bytes = (0, 0)
            self.run_worker(self._fetch())

    def do_pane_back(self) -> None:
        self._stop.set()
        self.close()
