"""A reader that knows when its document has really been in front of the person."""

import asyncio
from collections.abc import Callable

from textual.strip import Strip

from hardwon.console.context import AppContext
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.too_small import is_too_small

_WAIT_SECONDS = 5


class CandidatePane(DocumentPane):
    """Calls `drawn` as each subject first reaches the screen."""

    def __init__(self, context: AppContext, drawn: Callable[[], None]) -> None:
        super().__init__(context)
        self._drawn = drawn
        self._subject = ""
        self._painted = asyncio.Event()

    def line(self, y: int) -> Strip:
        if self._subject != self.document.subject and self.is_laid_out and self._is_visible():
            self._subject = self.document.subject
            self._drawn()
            self._painted.set()
        return super().line(y)

    def _is_visible(self) -> bool:
        return self.display and self.screen.is_active and not is_too_small(self.app.size)

    def forget_drawing(self) -> None:
        self._subject = ""
        self.refresh()

    async def is_drawn(self) -> bool:
        """Wait until the document is on screen, and say whether it got there."""
        if self._is_visible() and self._subject != self.document.subject:
            self._painted.clear()
            self.refresh()
            try:
                await asyncio.wait_for(self._painted.wait(), _WAIT_SECONDS)
            except TimeoutError:
                pass
        return self._is_visible() and self._subject == self.document.subject
