"""Imports this project's existing sessions, showing how far it has got."""

import threading

from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Block, Document, Progress, Prose
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.header import Hint
from hardwon.engine.faults import HardwonError
from hardwon.engine.sources.sync import SESSIONS, find_transcripts, sync
from hardwon.engine.text import counted


class _StoppedError(Exception):
    """Unwinds the import from its progress callback."""


class ImportDialog(Dialog[DocumentPane]):
    DEFAULT_CSS = "ImportDialog.-floating > Pane { width: 76; height: 14; }"

    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener, DocumentPane(opener.context))
        self._stop = threading.Event()
        self._bytes = (0, 0)
        self._finished = False

    def on_mount(self) -> None:
        self._show_progress()
        self.set_interval(0.1, self._show_progress)
        self.run_worker(self._import())

    def _show(self, title: str, *blocks: Block) -> None:
        self.body.show(Document("import", title, (Prose(), *blocks)))

    def _show_progress(self) -> None:
        if not self._finished:
            done, total = self._bytes
            amount = f"{done / 1e6:,.1f} of {total / 1e6:,.1f} MB" if total else "Looking for transcripts…"
            bar = Progress(done / total if total else 0)
            self._show("Importing your agents' sessions", bar, Prose(), Prose(amount, "muted"))

    def _progress(self, done: int, total: int) -> None:
        if self._stop.is_set() or self.context.backend.closing.is_set():
            raise _StoppedError
        if total:
            self._bytes = (done, total)

    async def _import(self) -> None:
        try:
            title, blocks = await self.context.backend.write(self._run)
        except _StoppedError:
            return
        except HardwonError as error:
            title, blocks = "The import stopped", [Prose(str(error), "", "✗ ", "bad")]
        self._finished = True
        self._show(title, *blocks)
        self.footer.refresh()

    def _run(self) -> tuple[str, list[Block]]:
        store, place = self.context.backend.store, self.context.backend.caller.place
        tally = sync(store, place, progress=self._progress, source=SESSIONS)
        if not any(tally.added.values()) and not find_transcripts(store, place):
            elsewhere = Prose("`hardwon import PATH` reads transcripts that are kept elsewhere.", "muted")
            return "Nothing to import", [Prose("No agent has a session of this project."), elsewhere]
        added = ", ".join(counted(number, kind) for kind, number in tally.added.items() if number)
        return "Imported", [
            Prose(f"Added {added}." if added else "There was nothing new.", "", "✓ ", "good"),
            *(Prose(f"Skipped {number:,}: {why}", "muted", "  ") for why, number in tally.skipped.items() if number),
        ]

    def hints(self) -> list[Hint]:
        return [("pane.open", "continue")] if self._finished else [("pane.back", "stop")]

    def do_pane_open(self) -> None:
        if self._finished:
            self.close()

    def do_pane_back(self) -> None:
        self._stop.set()
        self.close("" if self._finished else "The import stopped. The next one carries on from there.", "warning")
