"""The main screen: the header, one view at a time, and the footer."""

from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from textual import on
from textual.app import ComposeResult
from textual.message import Message

from hardwon.console.actions import VIEWS, Action, Hint, UnavailableError
from hardwon.console.caches import empty_caches
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.monitor import CaptureMonitor
from hardwon.console.screen import ConsoleScreen
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.header import Header
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.row_list import RowsChanged
from hardwon.engine.api.capture import Capture
from hardwon.engine.api.first_run import FirstRun
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.watching import StoreWatcher
from hardwon.engine.base.errors import StoreError

if TYPE_CHECKING:
    from hardwon.engine.api.past_sessions import Discovery

# Ages in rows are redrawn this often.
_AGE_SECONDS = 20
_SCOPES = {"project": "in this project", "machine": "on this machine"}


class StoreChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, StoreChanged)


class MainScreen(ConsoleScreen):
    BINDINGS = bindings("view.", "forget.", "pause.", "app.")

    def __init__(self, context: AppContext, first: str, *, is_first_run: bool = False) -> None:
        super().__init__(context, always=("app.help", "app.palette"))
        self.header = Header(context)
        self.view = _make_view(first, context)
        self.views = {self.view.NAME: self.view}
        self.view_name = self.header.active = self.view.NAME
        self.monitor = CaptureMonitor(self, context, self._capture_changed, self._reload)
        self.monitor.is_held = is_first_run
        self._last_dialog = ""
        # Counted before any row is read, so that no forget can fall between the two.
        self._erasures: int | None = None
        with suppress(StoreError):
            self._erasures = StoreWatcher(context.handle).count_erasures()
        self._erasure_watch = ThrottledWorker(self, self._look_for_erasures)

    def compose(self) -> ComposeResult:
        yield from (self.header, self.view, self.status_bar)

    async def on_mount(self) -> None:
        self.view.reload()
        # Painting an empty frame first would only delay the rows.
        await self.view.panes[0].wait_until_loaded()
        self.context.backend.watch(lambda: self.post_message(StoreChanged()))
        self.call_after_refresh(self.monitor.start)
        self.set_interval(1, self.header.update)
        self.set_interval(_AGE_SECONDS, self.redraw)

    def on_store_changed(self) -> None:
        self._erasure_watch.request()
        self.monitor.check()
        self._reload()

    async def _look_for_erasures(self) -> None:
        try:
            erasures = await self.context.backend.read(StoreWatcher(self.context.handle).count_erasures)
        except StoreError:
            return  # The store's recovery counts as a change, and brings another look.
        if erasures != self._erasures:
            self._erasures = erasures
            # Through the app, so that no key is half handled.
            self.app.call_later(self._replace_views)

    async def _replace_views(self, *, in_place: bool = True) -> None:
        """Replace every view, which is surer than asking each what it holds."""
        with self.app.batch_update():
            old, shown = self.views, self.view.NAME
            self.views = {name: type(view)(self.context) for name, view in old.items()}
            for name, view in self.views.items():
                if in_place:
                    view.restore_position(old[name])
                view.display = name == shown
            await self.mount_all(self.views.values(), before=self.status_bar)
            self.view = self.views[shown]
            self.restore_focus()
            await self.remove_children(list(old.values()))
            # Textual remembers the last answer to this, and with it the old views.
            _ = self.displayed_children
            self.view.reload()
            for screen in reversed(self.app.screen_stack.copy()):
                if isinstance(screen, ConsoleScreen):
                    screen.drop_forgotten_text()
            await self.view.panes[0].wait_until_loaded()
        self.call_after_refresh(empty_caches)
        # Keys that are waiting were meant for what has gone, unless that is still being typed in.
        if not (isinstance(self.app.screen, ConsoleScreen) and self.app.screen.survives_forget):
            self.context.keys.discard_waiting()

    def drop_forgotten_text(self) -> None:
        self._searching = self.context.findings = None
        self.status_bar.close_prompt()
        for subject, text in list(self.context.unsaved.items()):
            if self.context.is_edit_forgotten(subject, text):
                del self.context.unsaved[subject]
        self.app._clipboard = ""  # Textual keeps the last copy, and has no way to drop only its own.
        self.clear_selection()
        self.refresh_bindings()

    def _reload(self) -> None:
        self.view.reload()

    def _capture_changed(self) -> None:
        self.header.update()
        self.view.update_labels()
        self.refresh_bindings()
        for screen in self.app.screen_stack:
            if isinstance(screen, ConsoleScreen):
                screen.capture_changed()

    def redraw(self) -> None:
        for pane in self.view.panes:
            pane.redraw()

    def on_resize(self) -> None:
        self.view.arrange_panes()
        self.view.update_labels()

    def on_screen_resume(self) -> None:
        # What changed beneath a dialog has not yet been seen.
        self.view.panes[0].refresh()
        self.monitor.may_be_connected = True
        if self.app.screen is self and self._last_dialog in ("connect", "welcome"):
            self._last_dialog = ""
            self.monitor.check_agents()

    async def welcome(self) -> ConsoleScreen:
        """Ask the first run's question, and return its dialog."""
        await self.action_dialog("welcome")
        return cast(ConsoleScreen, self.app.screen)

    async def action_begin_import(self, all_projects: bool) -> None:
        """Have every past session imported, and show them as they come."""
        context = self.context
        await context.backend.write(FirstRun(context.handle).begin_import)
        context.capture, context.unimported = replace(context.capture, imported=0), 0
        await self.monitor.carry_on_first_run()
        if all_projects and not context.all_projects:
            self.action_app_projects()
        await self.show_view("sessions")

    async def action_sessions_why(self) -> None:
        """The console may have opened on Live, and the path that follows the key must not be taken for keys."""
        await self.show_view("sessions")
        await self.app.run_action("sessions_why", self.view)

    async def action_show_findings(self) -> None:
        self.context.findings = None
        self.view.update_labels()
        await self.action_dialog("findings", self._show_discovery)

    async def _show_discovery(self, view: str, discovery: "Discovery") -> None:
        # The first frame does not need it.
        from hardwon.engine.api.projects import Projects

        projects = Projects(self.context.handle)
        is_in_view = await self.context.backend.read(projects.own_seq) == discovery.project.seq
        # Recipes are listed for one project at a time.
        if not is_in_view and (view == "recipes" or not self.context.all_projects):
            await self._switch_project(projects.open(discovery.project))
        await self.show_view(view)
        await self.view.reveal(discovery.id)

    @on(RowsChanged)
    @on(Pane.Pressed)
    def _update_hints(self) -> None:
        self.refresh_bindings()

    @property
    def pane(self) -> Pane:
        return self.view.active

    def hints(self) -> list[Hint]:
        return ["pause.project", *self.view.hints()] if self.context.capture.paused else self.view.hints()

    def why_unavailable(self, action: Action) -> str:
        if action.group == "Welcome":
            return f'"{action.title}" is for the first run.'
        if action.view:
            key = self.context.keymap.key(f"view.{action.view}")
            return f'"{action.title}" is for {action.group}. Press {key} to go there.'
        if action.group == "Editor":
            return f'"{action.title}" works while you edit a note.'
        return f'"{action.title}" does not apply to this pane.'

    async def show_view(self, name: str) -> None:
        """Switch views. Each is mounted on its first visit, and keeps its place after that."""
        if name == self.view.NAME:
            return
        with self.app.batch_update():
            self.view.display = False
            self.view.leave()
            if name not in self.views:
                self.views[name] = _make_view(name, self.context)
                await self.mount(self.views[name], before=self.status_bar)
            self.view = self.views[name]
            self.view.display = True
            self.view_name = self.header.active = name
            self.header.update()
            self.view.arrange_panes()
            self.view.reload()
            await self.view.panes[0].wait_until_loaded()

    async def action_show_view(self, name: str) -> None:
        await self.show_view(name)
        self.view.enter()

    async def action_show_chain(self, chain_id: str) -> None:
        await self.show_view("chains")
        await self.view.reveal(chain_id)

    async def action_show_session(self, session: str, event: str) -> None:
        await self.show_view("sessions")
        await self.view.reveal(session, event)

    async def action_forget_rows(self) -> None:
        value = (self.get_selected_text() or "").strip()
        ids = [] if value else await self.view.selected_ids()
        session = "" if value or ids else await self.view.selected_session()
        if not (value or ids or session):
            key = self.context.keymap.key("forget.value")
            raise UnavailableError(f"There is nothing here to forget. Press {key} to forget a value.")
        await self.action_dialog("forget", self.on_store_changed, ids, value, session)

    async def action_forget_value(self) -> None:
        await self.action_dialog("forget", self.on_store_changed)

    async def action_pause(self, scope: str) -> None:
        backend, capture = self.context.backend, Capture(self.context.handle)
        paused = await backend.read(capture.paused_for)
        if paused is not None and paused in ("machine", scope):
            await backend.write(capture.resume, project_only=paused == "project")
            self.show_message(f"Resumed {_SCOPES[paused]}. What happened meanwhile is never imported.")
        else:
            await backend.write(capture.pause, project_only=scope == "project")
            key = self.context.keymap.key("pause.project")
            self.show_message(f"Paused capture and recall {_SCOPES[scope]}. Press {key} to resume.")
        self.monitor.check()

    def action_app_projects(self) -> None:
        handle = self.context.handle
        self.context.backend.handle = handle.in_own_project() if handle.all_projects else handle.in_all_projects()
        self.header.update()
        self.redraw()
        self.on_store_changed()

    async def action_app_switch(self) -> None:
        await self.action_dialog("project", self._switch_project)

    async def _switch_project(self, handle: Handle) -> None:
        self.context.backend.handle = handle
        self.header.update()
        self.monitor.check()
        self.context.unimported = 0
        await self._replace_views(in_place=False)

    def action_app_quit(self) -> None:
        self.app.exit()

    async def action_dialog(self, name: str, *arguments: object) -> None:
        """A dialog's module loads when it first opens, so that the first frame does not wait for it."""
        if self.context.sample and name in ("connect", "import", "model"):
            raise UnavailableError("This is sample data. Quit, and run hardwon in your own project.")
        module = "importing" if name == "import" else name
        dialog = resolve_name(f"hardwon.console.dialogs.{module}:{name.capitalize()}Dialog")
        await self.app.push_screen(dialog(self, *arguments))
        self._last_dialog = name


def _make_view(name: str, context: AppContext) -> View:
    """A view's module loads on its first visit."""
    view: View = resolve_name(f"hardwon.console.views.{name}:{VIEWS[name]}View")(context)
    return view
