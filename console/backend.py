"""Runs the engine off the drawing thread, and notices when the store changes."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from hardwon.engine.api.handle import Handle
from hardwon.engine.api.watching import StoreWatcher
from hardwon.engine.base.errors import StoreError

P = ParamSpec("P")
T = TypeVar("T")

_POLL_SECONDS = 0.12
# Nobody reads rows that stream past, and each full repaint is time for which a key may have to wait.
_STREAM_SECONDS, _STREAM_POLLS = 0.5, 5


class Backend:
    def __init__(self, handle: Handle) -> None:
        # Replaced when the person turns to another project, or to all of them.
        self.handle = handle
        self._store_watcher = StoreWatcher(handle)
        self.closing = threading.Event()
        # Three, so that a slow filter and its count leave one for the details.
        self._readers = ThreadPoolExecutor(3, "hardwon-read")
        self._writer = ThreadPoolExecutor(1, "hardwon-write")
        self._poller: threading.Thread | None = None

    async def read(self, query: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one of the engine's reads. Cancelling the wait also stops its SQL."""
        abandoned = threading.Event()

        def run() -> T:
            with self._store_watcher.interruptible(lambda: abandoned.is_set() or self.closing.is_set()):
                return query(*args, **kwargs)

        try:
            return await asyncio.wrap_future(self._readers.submit(run))
        finally:
            abandoned.set()

    async def write(self, change: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run something that writes, after the writes that were asked for earlier."""
        return await asyncio.wrap_future(self._writer.submit(change, *args, **kwargs))

    def watch(self, changed: Callable[[], object]) -> None:
        """Call `changed`, from another thread, after each batch of writes by anyone."""
        self._poller = threading.Thread(target=self._poll, args=[changed], name="hardwon-watch", daemon=True)
        self._poller.start()

    def _poll(self, changed: Callable[[], object]) -> None:
        # The first look counts as a change, since a write may have followed the first read.
        seen: object = None
        streak = 0
        while not self.closing.wait(_POLL_SECONDS if streak < _STREAM_POLLS else _STREAM_SECONDS):
            try:
                revision: object = self._store_watcher.revision()
            except StoreError as error:
                revision = str(error)
            streak = streak + 1 if revision != seen else 0
            if streak:
                seen = revision
                changed()
        self.handle.close()

    def close(self) -> None:
        """Stop the reads, and wait for a write that has begun."""
        self.closing.set()
        self._readers.shutdown(cancel_futures=True)
        self._writer.shutdown()
        if self._poller is not None:
            self._poller.join()
