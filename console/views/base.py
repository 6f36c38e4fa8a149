"""What every view shares: panes that fit the width, and moving, searching and copying among them."""

from typing import TYPE_CHECKING, ClassVar, Self, cast

from textual.app import ComposeResult, SuspendNotSupported
from textual.widget import Widget

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.desktop import editor_command, run_editor
from hardwon.console.render.hunks import first_changed_line
from hardwon.console.render.text import short_id
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.paged_list import PagedList
from hardwon.console.widgets.pane import Pane
from hardwon.engine.reads.memories import find_memory, is_rejected, kind_of
from hardwon.engine.reads.records import FileChange

if TYPE_CHECKING:
    from hardwon.console.main_screen import MainScreen

MEDIUM, WIDE = 100, 160


class View(Widget):
    """A subclass sets `NAME` and `panes`, and is listed in `registry` with its actions.

    Its style sheet sees the class `-narrow`, `-medium` or `-wide`, or `-single` while one pane shows.
    """

    DEFAULT_CSS = "View { height: 1fr; }"

    NAME: ClassVar[str]

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        # The first is the list that the others follow.
        self.panes: list[Pane] = []
        self._active = 0
        self._zoomed = False

    def reload(self) -> None:
        """Read again what is on screen, since the store has changed."""
        raise NotImplementedError

    def update_labels(self) -> None:
        """Bring titles, counts and empty states up to date."""
        raise NotImplementedError

    def enter(self) -> None:
        """The person has asked for this view."""

    def leave(self) -> None:
        """Another view is taking the screen."""

    def own_hints(self) -> list[Hint]:
        return []

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        """Return the text of the item in focus, and a name for it."""
        raise NotImplementedError

    async def selected_ids(self) -> list[str]:
        """Return the ids of the marked memories, else of the one in focus."""
        raise NotImplementedError

    def restore_position(self, other: Self) -> None:
        """Start where the view that this one replaces was, with none of its text."""
        if isinstance(mine := self.panes[0], PagedList) and isinstance(theirs := other.panes[0], PagedList):
            mine.restore_position(theirs)

    async def reveal(self, item: str) -> None:
        raise NotImplementedError

    def visible_panes(self, width: int) -> list[Pane]:
        """Return the panes to show. A narrow screen has the list or its details, never both."""
        if width >= MEDIUM:
            return self.panes
        return self.panes[1:] if self._active else self.panes[:1]

    @property
    def main(self) -> "MainScreen":
        return cast("MainScreen", self.screen)

    @property
    def active(self) -> Pane:
        return self.panes[self._active]

    def compose(self) -> ComposeResult:
        self.arrange_panes()
        yield from self.panes

    def arrange_panes(self) -> None:
        width = self.app.size.width
        shown = [self.active] if self._zoomed else self.visible_panes(width)
        size = "-wide" if width >= WIDE else "-medium" if width >= MEDIUM else "-narrow"
        chosen = size if len(shown) > 1 else "-single"
        if not self.has_class(chosen):
            self.set_classes(chosen)
        for pane in self.panes:
            pane.display = pane in shown
            pane.set_class(pane is self.active, "-active")

    def activate(self, index: int) -> None:
        self._active = index
        self.arrange_panes()

    def hints(self) -> list[Hint]:
        pane = self.active
        first: list[Hint] = ["pane.back"] if self._active else ["pane.open"]
        if self._zoomed:
            first = [("pane.zoom", "restore")]
        if pane.search_text:
            first = [("pane.back", "clear")]
            first += ["find.next", "find.previous"] if pane.search_verb == "find" else []
        search: list[Hint] = [("find.start", pane.search_verb)] if pane.search_verb else []
        last: list[Hint] = [] if self.has_class("-single") else ["pane.next", "pane.zoom"]
        return [*first, *self.own_hints(), *search, "forget.rows", "copy.text", *last]

    def open_file(self, root: str, change: FileChange) -> None:
        """Give the terminal to the person's editor, at the first changed line."""
        command = editor_command(root, change.path, first_changed_line(change.diff))
        try:
            with self.app.suspend():
                failure = run_editor(command)
        except SuspendNotSupported:
            raise UnavailableError("This terminal cannot be handed to an editor.") from None
        if failure:
            raise UnavailableError(failure)

    async def toggle_rejection(self, memory_id: str, action: str) -> None:
        """Withhold a memory from agents, or give it back."""
        from hardwon.engine.notes.rejecting import reject_memory

        # Read again, since the row may not yet show what the last key did.
        undo = is_rejected(await self.context.backend.read(find_memory, memory_id))
        memory = await self.context.backend.change(reject_memory, memory_id, undo=undo)
        name = f"{kind_of(memory)} {short_id(memory.id)}"
        self.reload()
        if not undo:
            again = self.context.keymap.key(action)
            self.main.footer.say(f"Rejected {name}: withheld from agents. {again} takes that back.")
        elif is_rejected(memory):
            raise UnavailableError(f"The {name} has its fix from a rejected chain. Take that one's rejection back.")
        else:
            self.main.footer.say(f"Agents can see {name} again.")

    def on_pane_pressed(self, event: Pane.Pressed) -> None:
        try:
            self.activate(self.panes.index(event.pane))
        except UnavailableError:
            pass  # Its rows went between the last frame and the click.

    def do_pane_open(self) -> None:
        self.do_pane_right()

    def do_pane_back(self) -> None:
        if self.active.clear():
            return
        if self._zoomed:
            self.do_pane_zoom()
        else:
            self.activate(0)

    def do_pane_next(self) -> None:
        self.activate((self._active + 1) % len(self.panes))

    def do_pane_previous(self) -> None:
        self.activate((self._active - 1) % len(self.panes))

    def do_pane_left(self) -> None:
        self.activate(max(0, self._active - 1))

    def do_pane_right(self) -> None:
        self.activate(min(self._active + 1, len(self.panes) - 1))

    def do_pane_zoom(self) -> None:
        if not self._zoomed and self.has_class("-single"):
            raise UnavailableError("This pane already has the whole screen.")
        self._zoomed = not self._zoomed
        self.arrange_panes()
