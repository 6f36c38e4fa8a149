"""Fetches the model for search by meaning, once the person has agreed."""

import asyncio

from textual import work

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.dialogs.base import ProgressDialog, StoppedError
from hardwon.console.render.blocks import Prose, failure_line
from hardwon.console.screen import ConsoleScreen
from hardwon.engine.api.embeddings import describe_model, download_model, model_is_missing
from hardwon.engine.base.errors import HardwonError


class ModelDialog(ProgressDialog):
    RUNNING_TITLE = "Fetching the model"
    STARTING = "Connecting…"

    def __init__(self, opener: ConsoleScreen) -> None:
        if not model_is_missing(opener.context.home):
            raise UnavailableError("There is no model to fetch: it is here already, or models.embeddings is set.")
        super().__init__(opener)

    def on_mount(self) -> None:
        self.show(
            "Fetch the model? Nothing has been downloaded yet",
            Prose(),
            Prose(f"Search by meaning needs the model {describe_model(self.context.home)}.", "strong"),
            Prose(),
            Prose("It is fetched once, and runs on this computer. Without it, search goes by words.", "muted"),
        )

    @work
    async def _fetch(self) -> None:
        try:
            await asyncio.to_thread(download_model, self.context.home, self.report_progress)
        except StoppedError:
            pass
        except HardwonError as error:
            self.progress = None
            self.show("The model was not fetched", Prose(), failure_line(error))
        else:
            self.close("Fetched the model. Search by meaning is on.")

    def hints(self) -> list[Hint]:
        return [("pane.back", "stop")] if self.progress else [("pane.open", "fetch it"), ("pane.back", "not now")]

    def action_pane_open(self) -> None:
        # A doubled key must not agree to an offer that was never drawn.
        if self.progress is None and self.body.is_laid_out:
            self.progress = (0, 0)
            self._fetch()
