"""Carries out what the person agreed to at the first run, in whichever console is open, and reports its end."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon.console.context import AppContext
from hardwon.console.dialogs.base import StoppedError
from hardwon.console.screen import ConsoleScreen
from hardwon.engine.api.embeddings import Embeddings, download_model, model_is_missing
from hardwon.engine.api.first_run import FirstRun, ImportState
from hardwon.engine.base.errors import HardwonError

if TYPE_CHECKING:
    from hardwon.engine.api.past_sessions import PastSessions

# An import's process may have been killed. Another one leaves at once if it was not.
_RESTART_SECONDS = 60
_NO_MODEL = "The model was not fetched, so search goes by words. `hardwon sync` tries again."
_HAS_FAILED = "Some sessions could not be imported. `hardwon import --agents` says why."


class FirstRunWork:
    def __init__(self, screen: ConsoleScreen, context: AppContext, changed: Callable[[], None]) -> None:
        self._screen, self._context, self._changed = screen, context, changed
        self._restart_at = 0.0
        self._is_fetching = False

    async def carry_on(self, state: ImportState | None, *, is_model_wanted: bool) -> None:
        if state and state.is_running and time.monotonic() > self._restart_at:
            self._restart_at = time.monotonic() + _RESTART_SECONDS
            if not await asyncio.to_thread(lambda: self._past_sessions().start_import()):
                self._screen.run_worker(asyncio.to_thread(self._import_here))
        elif state and not state.is_running:
            self._restart_at = 0.0
            await self._report(state)
        if is_model_wanted and not self._is_fetching:
            self._is_fetching = True
            # Quitting must not wait for the network. The next console starts again.
            threading.Thread(target=self._fetch_model, name="hardwon-model", daemon=True).start()

    def _import_here(self) -> None:
        # The header shows a fault of the store.
        with suppress(StoppedError, HardwonError):
            self._past_sessions().run_import(self._stop_if_closing)

    def _stop_if_closing(self, *progress: int) -> None:
        if self._context.backend.closing.is_set():
            raise StoppedError

    def _past_sessions(self) -> "PastSessions":
        # It loads every client's reader.
        from hardwon.engine.api.past_sessions import PastSessions

        return PastSessions(self._context.handle)

    async def _report(self, state: ImportState) -> None:
        context, screen = self._context, self._screen
        context.findings = await context.backend.read(lambda: self._past_sessions().findings())
        await context.backend.write(FirstRun(context.handle).clear_import)
        self._changed()
        if state.has_failed:
            screen.show_message(_HAS_FAILED, "warning")
        elif screen.view_name != "sessions":
            screen.show_message(f"The import is done. {context.keymap.key('view.sessions')} shows what it found.")

    def _fetch_model(self) -> None:
        context, screen = self._context, self._screen
        with suppress(StoppedError, HardwonError):
            try:
                if model_is_missing(context.home):
                    download_model(context.home, self._stop_if_closing)
                    Embeddings(context.handle).start_in_background()
            except HardwonError:
                screen.call_later(screen.show_message, _NO_MODEL, "warning")
            FirstRun(context.handle).forget_model_wish()
        context.handle.close()
