"""A worker for reloads that are asked for faster than they finish."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual.dom import DOMNode
from textual.worker import Worker

_PAUSE_SECONDS = 0.06
# How long a key waits. Past this, the answer comes when it comes.
_WAIT_SECONDS = 0.25


class ThrottledWorker:
    """Runs `work` one pass at a time. Requests made during a pass are answered by a single further one.

    An exclusive worker would cancel each pass for the next, and so show nothing while events stream in.
    """

    def __init__(self, owner: DOMNode, work: Callable[[], Awaitable[None]], *, pause: float = _PAUSE_SECONDS) -> None:
        self._pause = pause
        self._owner = owner
        self._work = work
        self._worker: Worker[None] | None = None
        self._wanted = False
        self._paused_until = 0.0
        self._answered = asyncio.Event()
        self._answered.set()

    def request(self) -> None:
        """Ask for a pass. It pauses first, for longer after a slow one, which leaves time for keys."""
        self._wanted = True
        self._answered.clear()
        if self._worker is None or self._worker.is_finished:
            self._worker = self._owner.run_worker(self._run)

    def restart(self, *, debounce: bool = False) -> None:
        """Abandon the pass under way, whose answer is no longer wanted, and begin another."""
        self.cancel()
        self._paused_until = time.monotonic() + (_PAUSE_SECONDS if debounce else 0)
        self.request()

    def cancel(self) -> None:
        if self._worker is not None:
            self._worker.cancel()
            self._worker = None

    async def wait(self) -> None:
        """Give the work a moment to end, so that the next key acts on what it brings."""
        if self._answered.is_set():
            return
        with suppress(TimeoutError):
            await asyncio.wait_for(self._answered.wait(), _WAIT_SECONDS)

    async def _run(self) -> None:
        while self._wanted:
            await asyncio.sleep(max(0.0, self._paused_until - time.monotonic()))
            self._wanted = False
            began = time.monotonic()
            await self._work()
            if not self._wanted:
                self._answered.set()
            ended = time.monotonic()
            self._paused_until = ended + max(self._pause, ended - began)
