"""What the main screen and every dialog share: the status bar, the search prompt, copying, and actions by id."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from textual import events
from textual.app import SuspendNotSupported
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from hardwon.console.actions import ACTIONS_BY_ID, Action, Hint, UnavailableError
from hardwon.console.clipboard import copy_to_system_clipboard
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.widgets.pane import MIN_SIZE, ActionRequested, Pane, is_too_small
from hardwon.console.widgets.status_bar import StatusBar
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

T = TypeVar("T")


class ConsoleScreen(Screen[object], inherit_bindings=False):
    AUTO_FOCUS = ""
    BINDINGS = [Binding("ctrl+c", "interrupt"), *bindings("find.start")]
    # Whether keys typed for this screen are still good after a forget.
    survives_forget = False

    def __init__(self, context: AppContext, always: Sequence[Hint] = ()) -> None:
        super().__init__()
        self.context = context
        self.status_bar = StatusBar(context, self._hints, always)
        self.view_name = ""
        self._searching: Pane | None = None

    @property
    def pane(self) -> Widget:
        """The pane that keys act on. It has the focus unless the prompt does."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        raise NotImplementedError

    def _hints(self) -> list[Hint]:
        return [("pane.open", "keep"), ("pane.back", "clear")] if self._searching else self.hints()

    def capture_changed(self) -> None:
        """React to a change in how capture is doing."""

    def drop_forgotten_text(self) -> None:
        """Let go of every memory's text, since something has been forgotten."""

    def why_unavailable(self, action: Action) -> str:
        """Say why nothing here carries out an action; empty to say nothing."""
        return ""

    def show_message(self, message: str, style: str = "good") -> None:
        self.status_bar.show_message(message, style)

    def show_error(self, error: HardwonError) -> None:
        self.show_message(str(error), "warning" if isinstance(error, UnavailableError) else "bad")

    def on_screen_resume(self) -> None:
        self.restore_focus()

    def on_resize(self) -> None:
        self.query(".too-small").remove()
        if is_too_small(self.app.size):
            notice = "The console needs {}x{}.\nThis terminal is {}x{}.".format(*MIN_SIZE, *self.app.size)
            self.mount(Static(notice, classes="too-small"))

    def restore_focus(self) -> None:
        self.set_focus(self.status_bar.prompt if self.status_bar.is_prompting else self.pane, scroll_visible=False)

    async def before_key(self, event: events.Key | events.Paste) -> None:
        self.status_bar.clear_message()
        self.restore_focus()

    def after_action(self) -> None:
        if self.selections:
            self.clear_selection()
        if self.is_active:
            self.restore_focus()
            self.refresh_bindings()

    def on_key(self, event: events.Key) -> None:
        """Take a key that has no binding here: one for another view, or for the list while the prompt has the focus."""
        bound = self.active_bindings.get(event.key)
        if bound and not (self._searching and bound.node is self):
            return
        if action := self.context.keymap.action_for(event.key, self.view_name):
            event.stop()
            self.perform_later(action.id)

    def on_input_submitted(self) -> None:
        self.perform_later("pane.open")

    def on_action_requested(self, event: ActionRequested) -> None:
        event.stop()
        self.status_bar.clear_message()
        self.perform_later(event.action)

    def perform_later(self, action_id: str) -> None:
        # Through the app, like a binding, since an action may wait for this screen's own messages.
        self.app.call_later(self.run_action, f"perform({action_id!r})")

    def target_of(self, action: Action) -> DOMNode | None:
        """Return what carries out an action here, from the active pane outwards."""
        method = "action_" + action.textual_action.partition("(")[0]
        return next((node for node in self.pane.ancestors_with_self if hasattr(node, method)), None)

    async def action_perform(self, action_id: str) -> None:
        """Run an action by its id, for the palette, the mouse and the prompt."""
        action = ACTIONS_BY_ID[action_id]
        if self._searching and action.group != "Move":
            await self._end_search(self._searching, clear=action_id == "pane.back")
            if action_id in ("pane.open", "pane.back"):
                return
        if target := self.target_of(action):
            await self.app.run_action(action.textual_action, target)
        elif reason := self.why_unavailable(action):
            raise UnavailableError(reason)

    def action_find_start(self) -> None:
        pane = self.pane
        if not (isinstance(pane, Pane) and pane.search_verb):
            raise UnavailableError("There is nothing to search in this pane.")
        self._searching = pane
        self.status_bar.open_prompt("/", pane.search_text, pane.search_example, pane.search)

    async def _end_search(self, pane: Pane, *, clear: bool) -> None:
        self._searching = None
        self.status_bar.close_prompt()
        if clear:
            pane.search("")
        await pane.wait_until_loaded()

    def action_interrupt(self) -> None:
        if not self.copy_selection():
            self.app.exit()

    def copy_selection(self) -> bool:
        selected = self.get_selected_text()
        if selected:
            self.copy(selected, "the selection")
        return bool(selected)

    def copy(self, text: str, name: str) -> None:
        if not text:
            raise UnavailableError("There is nothing to copy.")
        self.app.copy_to_clipboard(text.encode(errors="replace").decode())
        self.run_worker(asyncio.to_thread(copy_to_system_clipboard, text))
        self.show_message(f"Copied {name} ({counted(len(text), 'character')}).")

    def hand_over_terminal(self, run: Callable[[], T]) -> T:
        try:
            with self.app.suspend():
                # Textual takes the terminal back only if nothing is raised in here.
                try:
                    return run()
                except HardwonError as error:
                    failure = error
        except SuspendNotSupported:
            raise UnavailableError("This terminal cannot be handed to an editor.") from None
        raise failure
