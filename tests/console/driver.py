"""Drives the real console: presses keys, waits for its workers, and reads its screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from hardwon.console.app import ConsoleApp
from hardwon.engine.api.handle import Handle


@asynccontextmanager
async def running(store, caller, size=(120, 30), on="live", **options):
    """Go to the view `on` first, or with None stay where the console opens."""
    async with ConsoleApp(Handle(store, caller), **options).run_test(size=size) as pilot:
        console = Driver(pilot)
        await console.wait_until_idle()
        if on and "view" not in options:
            await pilot.app.main.show_view(on)
            await console.wait_until_idle()
            pilot.app.screen.after_action()
        yield console


def configure(store, text):
    os.makedirs(store.home.config, exist_ok=True)
    with open(store.home.config_file, "w") as file:
        file.write(text)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def wait_until_idle(self):
        quiet = 0
        while quiet < 2:
            await self.pilot.pause(0.02)
            # A closing palette holds painting back for a moment.
            quiet = 0 if self.app.workers or self.app._batch_count else quiet + 1

    def key(self, key):
        """Make a key's event, which is stamped with this moment."""
        character = " " if key == "space" else key if len(key) == 1 else None
        return events.Key(_character_to_key(character) if character else key, character)

    async def press(self, *keys):
        """Send keys all at once, as a fast typist or a slow link would."""
        for key in keys:
            self.app.post_message(self.key(key))
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        while not handled.is_set() and self.app.return_code is None:
            await asyncio.sleep(0.01)
        # A console that has crashed handles nothing more, and the test must fail rather than wait.
        assert not self.app.return_code, self.app._exception
        await self.wait_until_idle()
        assert not self.app.return_code, self.app._exception

    async def click(self, text, times=1):
        await self.pilot.click(offset=self.find(text), times=times)
        await self.wait_until_idle()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.wait_until_idle()

    async def until(self, text, *, gone=False):
        """Wait for what a write from outside brings."""
        give_up = time.monotonic() + 20
        while (text in self.text) == gone:
            assert time.monotonic() < give_up, f"waited for {text!r} on:\n{self.text}"
            await asyncio.sleep(0.03)
        await self.wait_until_idle()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def footer(self):
        return self.lines[-1]

    @property
    def cursor(self):
        """The active pane's row under its cursor, with single spaces."""
        return next(" ".join(line.split("┃>")[1].split("┃")[0].split()) for line in self.lines if "┃>" in line)

    def find(self, text):
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    def style_of(self, text):
        x, y = self.find(text)
        return next(iter(self.strips[y].crop(x, x + 1))).style
