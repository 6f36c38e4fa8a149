"""Turns keys and clicks into actions, for the main screen and every dialog."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from textual import events
from textual.screen import Screen

from hardwon.console.actions import Action, ActionClicked, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.desktop import copy_natively
from hardwon.console.widgets.header import Footer, Hint
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.prompt import Prompt
from hardwon.console.widgets.too_small import TooSmall, is_too_small
from hardwon.engine.faults import HardwonError
from hardwon.engine.text import counted

# Whatever the keymap says, these end typing.
_PROMPT_KEYS = {"enter": "pane.open", "escape": "pane.back"}


class ConsoleScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    survives_forget = False
    DEFAULT_CSS = """
    ConsoleScreen { overflow: hidden hidden; layers: base cover; }
    ConsoleScreen > Footer { dock: bottom; }
    """

    def __init__(self, context: AppContext, always: Sequence[Hint] = ()) -> None:
        super().__init__()
        self.context = context
        self.footer = Footer(context, self._hints, always)
        self._searching: Pane | None = None

    @property
    def pane(self) -> Pane:
        """The pane that keys act on."""
        raise NotImplementedError

    @property
    def view_name(self) -> str:
        return ""

    def hints(self) -> list[Hint]:
        raise NotImplementedError

    def _hints(self) -> list[Hint]:
        return [("pane.open", "keep"), ("pane.back", "clear")] if self._searching else self.hints()

    def handler(self, action: Action) -> Callable[[], Any] | None:
        """Return what carries out an action here, from the active pane outwards."""
        for node in self.pane.ancestors_with_self:
            if found := getattr(node, action.handler, None):
                return found  # type: ignore[no-any-return]
            if node is self:
                break
        return None

    async def reveal(self, view: str, item: str) -> None:
        """Show one item in another view, before the next key is handled."""
        raise NotImplementedError

    def capture_changed(self) -> None:
        """React to a change in how capture is doing."""

    def drop_forgotten_text(self) -> None:
        """Let go of every memory's text, since something has been forgotten."""

    def on_resize(self) -> None:
        self.query(TooSmall).remove()
        if is_too_small(self.app.size):
            self.mount(TooSmall(*self.app.size))

    def why_not(self, action: Action) -> str:
        """Say why nothing here carries out an action; empty to say nothing."""
        return ""

    async def press(self, event: events.Key) -> None:
        printable = event.character if event.is_printable and "+" not in event.key else None
        key = event.key if event.key == "space" else printable or event.key
        self.context.typeahead.handling(event)
        if key == "ctrl+c" or not self.context.typeahead.is_dropped:
            self.footer.dismiss()
            await self.take(key)

    async def take(self, key: str) -> None:
        if key == "ctrl+c":
            if not self.copy_selection():
                self.app.exit()
        elif self.footer.prompt and key in _PROMPT_KEYS:
            await self.perform(_PROMPT_KEYS[key])
        elif not (self.footer.prompt and self.footer.prompt.press(key)):
            action = self.context.keymap.lookup(key, self.view_name)
            if action is not None:
                await self.perform(action.id)
        else:
            self.footer.refresh()

    async def perform(self, action_id: str) -> None:
        action = self.context.keymap.actions[action_id]
        try:
            if not await self._end_search(action):
                handler = self.handler(action)
                if handler is None:
                    raise UnavailableError(self.why_not(action))
                if inspect.isawaitable(result := handler()):
                    await result
        except HardwonError as error:
            if str(error):
                self.footer.say(str(error), "warning" if isinstance(error, UnavailableError) else "bad")
        if self.selections:
            self.clear_selection()
        self.footer.update()

    def on_action_clicked(self, event: ActionClicked) -> None:
        event.stop()
        self.footer.dismiss()
        # Through the app, like a key, since an action may wait for this screen's own messages.
        self.app.call_later(self._clicked, event)

    async def _clicked(self, event: ActionClicked) -> None:
        self.context.typeahead.handling(event)
        await self.perform(event.action)

    def paste(self, text: str) -> None:
        if self.footer.prompt:
            self.footer.prompt.insert(text)
            self.footer.refresh()

    def do_find_start(self) -> None:
        pane = self.pane
        if not pane.search_verb:
            raise UnavailableError("There is nothing to search in this pane.")
        self._searching = pane
        self.footer.prompt = Prompt("/", pane.search_text, pane.search_example, pane.search)

    async def _end_search(self, action: Action) -> bool:
        """Close the search prompt for any action but a move, and say whether that was all it asked."""
        pane = self._searching
        if pane is None or action.id.startswith("move."):
            return False
        self._searching = self.footer.prompt = None
        if action.id == "pane.back":
            pane.search("")
        await pane.wait_until_loaded()
        return action.id in _PROMPT_KEYS.values()

    def copy_selection(self) -> bool:
        selected = self.get_selected_text()
        if selected:
            self.copy(selected, "the selection")
        return bool(selected)

    def copy(self, text: str, name: str) -> None:
        if not text:
            raise UnavailableError("There is nothing to copy.")
        self.app.copy_to_clipboard(text.encode(errors="replace").decode())
        self.run_worker(asyncio.to_thread(copy_natively, text))
        self.footer.say(f"Copied {name} ({counted(len(text), 'character')}).")
