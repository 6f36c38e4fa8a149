"""The main screen: the header, one view at a time, and the footer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.message import Message

from hardwon.console.actions import Action, UnavailableError
from hardwon.console.caches import empty_caches
from hardwon.console.context import AppContext
from hardwon.console.dialogs.opening import DialogOpener
from hardwon.console.monitor import CaptureMonitor
from hardwon.console.screen import ConsoleScreen
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.registry import VIEWS, make_view
from hardwon.console.widgets.header import Header, Hint
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.row_list import RowsChanged
from hardwon.engine.faults import HardwonError, StoreError
from hardwon.engine.privacy.switches import pause, paused_for, resume
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.live import count_erasures

# Ages in rows are redrawn this often.
_AGE_SECONDS = 20
_SCOPES = {"project": "in this project", "machine": "on this machine"}


class StoreChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, StoreChanged)


class MainScreen(DialogOpener):
    def __init__(self, context: AppContext, first: str = "") -> None:
        super().__init__(context, always=("app.help", "app.palette"))
        self.header = Header(context, VIEWS)
        self.view = make_view(first or next(iter(VIEWS)), context)
        self.views = {self.view.NAME: self.view}
        self.header.active = self.view.NAME
        self.monitor = CaptureMonitor(self, context, self._capture_changed, self._reload)
        # Counted before any row is read, so that no forget can fall between the two.
        self._erasures: int | None = None
        with suppress(StoreError):
            self._erasures = count_erasures(context.backend.store)
        # By subject: hashes of what each open or unsaved edit started from.
        self.edit_sources: dict[str, frozenset[str]] = {}
        self._erasure_watch = ThrottledWorker(self, self._look_for_erasures)

    def compose(self) -> ComposeResult:
        yield from (self.header, self.view, self.footer)

    def on_mount(self) -> None:
        self.view.reload()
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
            erasures = await self.context.backend.read(lambda store, _: count_erasures(store))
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
            await self.mount_all(self.views.values(), before=self.footer)
            self.view = self.views[shown]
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
            self.context.typeahead.drop()

    def drop_forgotten_text(self) -> None:
        self._searching = self.footer.prompt = None
        for subject, text in list(self.context.unsaved.items()):
            if self.is_edit_erased(subject, text):
                del self.context.unsaved[subject]
        self.app._clipboard = ""  # Textual keeps the last copy, and has no way to drop only its own.
        self.clear_selection()
        self.footer.update()

    def is_edit_erased(self, subject: str, text: str) -> bool:
        from hardwon.engine.forget.drafts import is_draft_erased

        try:
            return is_draft_erased(self.context.backend.store, subject, self.edit_sources[subject], text)
        except HardwonError:
            return False  # Saving it passes the gate, which refuses a forgotten value.

    def _reload(self) -> None:
        self.view.reload()

    def _capture_changed(self) -> None:
        self.header.update()
        self.view.update_labels()
        self.footer.update()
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

    def on_rows_changed(self, event: RowsChanged) -> None:
        self.footer.update()

    def on_pane_pressed(self) -> None:
        self.footer.update()

    @property
    def pane(self) -> Pane:
        return self.view.active

    @property
    def view_name(self) -> str:
        return self.view.NAME

    def hints(self) -> list[Hint]:
        return ["pause.project", *self.view.hints()] if self.context.capture.paused else self.view.hints()

    def handler(self, action: Action) -> Callable[[], Any] | None:
        kind, _, name = action.id.partition(".")
        return partial(self._visit, name) if kind == "view" else super().handler(action)

    def why_not(self, action: Action) -> str:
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
                self.views[name] = make_view(name, self.context)
                await self.mount(self.views[name], before=self.footer)
            self.view = self.views[name]
            self.view.display = True
            self.header.active = name
            self.header.update()
            self.view.arrange_panes()
            self.view.reload()
            await self.view.panes[0].wait_until_loaded()

    async def _visit(self, name: str) -> None:
        await self.show_view(name)
        self.view.enter()

    async def reveal(self, view: str, item: str) -> None:
        await self.show_view(view)
        await self.view.reveal(item)

    async def do_copy_text(self) -> None:
        if not self.copy_selection():
            self.copy(*await self.view.copy(markdown=False))

    async def do_copy_markdown(self) -> None:
        text, name = await self.view.copy(markdown=True)
        self.copy(text, f"{name} as Markdown")

    async def do_forget_rows(self) -> None:
        from hardwon.console.dialogs.forget import ForgetDialog

        value = (self.get_selected_text() or "").strip()
        ids = [] if value else await self.view.selected_ids()
        if not (value or ids):
            key = self.context.keymap.key("forget.value")
            raise UnavailableError(f"There is nothing here to forget. Press {key} to forget a value.")
        await self.app.push_screen(ForgetDialog(self, self.on_store_changed, ids=ids, value=value))

    async def do_forget_value(self) -> None:
        from hardwon.console.dialogs.forget import ForgetDialog

        await self.app.push_screen(ForgetDialog(self, self.on_store_changed))

    async def do_pause_project(self) -> None:
        await self._switch(project_only=True)

    async def do_pause_machine(self) -> None:
        await self._switch(project_only=False)

    async def _switch(self, *, project_only: bool) -> None:
        backend = self.context.backend
        scope = await backend.read(paused_for)
        if scope == "machine" or (scope and project_only):
            await backend.change(resume, project_only=scope == "project")
            self.footer.say(f"Resumed {_SCOPES[scope]}. What happened meanwhile is never imported.")
        else:
            await backend.change(pause, project_only=project_only)
            where, key = _SCOPES["project" if project_only else "machine"], self.context.keymap.key("pause.project")
            self.footer.say(f"Paused capture and recall {where}. Press {key} to resume.")
        self.monitor.check()

    def do_app_projects(self) -> None:
        backend = self.context.backend
        caller = backend.caller
        backend.caller = replace(caller, all_projects=False) if caller.all_projects else caller.everywhere()
        self.header.update()
        self.redraw()
        self.on_store_changed()

    async def do_app_switch(self) -> None:
        from hardwon.console.dialogs.projects import ProjectDialog

        await self.app.push_screen(ProjectDialog(self, self._switch_project))

    async def _switch_project(self, caller: Caller) -> None:
        self.context.backend.caller = caller
        self.header.update()
        self.monitor.check()
        await self._replace_views(in_place=False)

    def do_app_quit(self) -> None:
        self.app.exit()
