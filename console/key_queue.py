"""Hands keys to Textual one at a time.

Textual sends each key to whatever has the focus as it arrives. A key typed ahead would so overtake the one before it,
which may be about to open a dialog or move the focus.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.command import CommandPalette
from textual.dom import DOMNode
from textual.events import Key, Paste
from textual.message import Message


class KeyQueue:
    def __init__(self, app: App[Any], deliver: Callable[[Key | Paste], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        # The first is the one being handled.
        self._events: deque[Key | Paste] = deque()
        self._discarded_at = 0.0

    def put(self, event: Key | Paste) -> None:
        self._events.append(event)
        if len(self._events) == 1:
            self._app.run_worker(self._deliver_all(), group="keys")

    def discard_waiting(self) -> None:
        """Drop every key typed so far, since the screen has changed in a way that the typist could not foresee."""
        # A new message's stamp, since Textual's clock differs by platform.
        self._discarded_at = Message().time

    @property
    def is_current_discarded(self) -> bool:
        if not self._events:
            return False
        event = self._events[0]
        is_interrupt = isinstance(event, Key) and event.key == "ctrl+c"
        return event.time < self._discarded_at and not is_interrupt

    async def _deliver_all(self) -> None:
        while self._events and self._app.return_code is None:
            if not self.is_current_discarded:
                await self._deliver_and_wait(self._events[0])
            self._events.popleft()

    async def _deliver_and_wait(self, event: Key | Paste) -> None:
        app, screen = self._app, self._app.screen
        is_palette = isinstance(screen, CommandPalette)
        if is_palette and isinstance(event, Key) and not event.is_printable:
            # Enter must choose among the matches for all that was typed.
            while any(worker.node is screen for worker in app.workers):
                await asyncio.sleep(0.01)
        await self._deliver(event)
        route = (screen.focused or screen).ancestors_with_self
        if is_palette:
            route = [*screen.walk_children(reverse=True), screen, app]
        # The key bubbles up to its binding, and then so does the message that this posts, such as `Submitted`.
        # The palette answers that with one more.
        for node in route * (3 if is_palette else 2):
            await _wait_for_messages(node)


async def _wait_for_messages(node: DOMNode) -> None:
    handled = asyncio.Event()
    if node.call_later(handled.set):
        await handled.wait()
