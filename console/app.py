"""The Textual app. It wires the parts together, and routes keys and actions."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.screen import Screen

from hardwon.console.backend import Backend
from hardwon.console.context import AppContext, colour_is_off, themes_folder
from hardwon.console.glyphs import needs_ascii
from hardwon.console.key_queue import KeyQueue
from hardwon.console.keymap import Keymap
from hardwon.console.main_screen import MainScreen
from hardwon.console.screen import ConsoleScreen
from hardwon.console.theme import AsciiFilter, ThemeChosen, ThemeStyles
from hardwon.console.widgets.pane import Pane
from hardwon.engine.api.browsing import SessionPages
from hardwon.engine.api.first_run import FirstRun
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.pages import LivePages
from hardwon.engine.api.settings import load_settings
from hardwon.engine.base.errors import ConfigError, HardwonError, StoreError
from hardwon.engine.base.home import Home
from hardwon.themes.palette import built_in, load_palette

if TYPE_CHECKING:
    from hardwon.engine.api.continuing import Continuation  # noqa: F401


class ConsoleApp(App["str | Continuation"], inherit_bindings=False):
    """Raises `ConfigError` for settings or keys that cannot be used. `home` is whose settings apply.

    With `view`, it opens on that view, even on a first run. It ends with `EXPLORE_SAMPLE`, or with a session to
    continue, if the person chose one of those.
    """

    TITLE = "Hardwon"
    CSS_PATH = ["widgets/widgets.tcss", "views/views.tcss"]
    # The main screen opens it, so that its keys can be remapped and no dialog has them.
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        handle: Handle,
        *,
        home: Home | None = None,
        sample: bool = False,
        greeting: str = "",
        view: str = "",
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        home = home or handle.home
        settings = load_settings(home)
        keymap = Keymap(settings["console.keys"], home.config_file)
        self._greeting = (greeting, "told")
        is_plain = colour_is_off()
        try:
            palette = built_in("terminal") if is_plain else load_palette(settings["console.theme"], themes_folder(home))
        except ConfigError as error:
            palette, self._greeting = built_in("dark"), (f"{error} Using the dark theme.", "bad")
        self._ascii = [AsciiFilter()] if needs_ascii() else []
        # With ANSI colours on, Textual answers NO_COLOR by dropping them rather than with greys.
        super().__init__(ansi_color=True if is_plain else None)
        keys = KeyQueue(self, self._deliver)
        handle, self._first_view, self._is_first_run = (handle, view, False) if view else _choose_opening(handle, now())
        self.context = AppContext(Backend(handle), home, keymap, keys, ThemeStyles(palette), sample, now)
        self._themes_applied = 0
        self._apply_theme(self.context.theme)

    def get_default_screen(self) -> Screen[object]:
        self.main = MainScreen(self.context, self._first_view, is_first_run=self._is_first_run)
        return self.main

    async def on_mount(self) -> None:
        self.set_keymap(self.context.keymap.overrides)
        greeted = await self.main.welcome() if self._is_first_run else self.main
        if self._greeting[0]:
            greeted.call_later(greeted.show_message, *self._greeting)

    def on_unmount(self) -> None:
        self.context.backend.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.context.keys.put(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: events.Key | events.Paste) -> None:
        if isinstance(self.screen, ConsoleScreen):
            await self.screen.before_key(event)
        await super().on_event(event)

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        """Run any action, and show a refusal in the footer."""
        screen = self.screen
        if not isinstance(screen, ConsoleScreen):
            return await super().run_action(*args, **kwargs)
        try:
            # A forget may have replaced the views while the key was on its way here.
            if not (self.context.keys.is_current_discarded or await super().run_action(*args, **kwargs)):
                return False
        except HardwonError as error:
            screen.show_error(error)
        screen.after_action()
        return True

    def on_app_blur(self, event: events.AppBlur) -> None:
        # Textual would drop the focus and remember the pane, with text that another terminal may then forget.
        event.prevent_default()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def on_theme_chosen(self, event: ThemeChosen) -> None:
        self.context.theme = event.theme
        self._apply_theme(event.theme)
        for screen in self.screen_stack:
            for pane in screen.query(Pane):
                pane.redraw()

    def _apply_theme(self, styles: ThemeStyles) -> None:
        # A new name each time, since a theme's file may have been edited since it was last applied.
        self._themes_applied += 1
        theme = styles.textual_theme(f"hardwon-{self._themes_applied}")
        self.register_theme(theme)
        self.theme = theme.name


def _choose_opening(handle: Handle, now: datetime) -> tuple[Handle, str, bool]:
    """Return the projects and the view to open on, and whether this is a first run."""
    try:
        last_at_work, is_importing = SessionPages(handle).last_at_work(), FirstRun(handle).import_state() is not None
        has_nothing = last_at_work is None and not LivePages(handle).has_events()
        if has_nothing and FirstRun(handle).is_due():
            return handle, "live", True
        if not handle.has_project or (has_nothing and not handle.is_in_git):
            # Nobody who starts it in such a folder means that folder.
            anywhere = SessionPages(handle.in_all_projects()).last_at_work()
            handle, last_at_work = (handle.in_all_projects(), anywhere) if anywhere or is_importing else (handle, None)
        # A shell's commands, and an agent's first, show in Live.
        is_live = not is_importing and (last_at_work is None or SessionPages(handle).is_any_at_work(now))
    except StoreError:
        is_live = True  # Live says what is wrong.
    return handle, "live" if is_live else "sessions", False
