"""What every view shares: panes that fit the width, and moving, searching and copying among them."""

from typing import ClassVar, Self, cast

from textual.app import ComposeResult
from textual.widget import Widget

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.editors import editor_command, run_editor
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Prose
from hardwon.console.render.findings import approval_steps
from hardwon.console.render.hunks import first_changed_line
from hardwon.console.render.text import short_id
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.paged_list import PagedList
from hardwon.console.widgets.pane import MEDIUM, WIDE, Pane
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.memories import Memories
from hardwon.engine.api.records import EventRecord, FileChange, RecallRecord, is_rejected, kind_of


class View(Widget):
    """A subclass sets `NAME`, `BINDINGS` and `panes`, and has its actions in `console/actions.py`."""

    BINDINGS = bindings("pane.", "copy.")
    NAME: ClassVar[str]
    # Why the details cannot be opened while the list is empty.
    NOTHING_TO_OPEN: ClassVar[str] = ""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context, self.backend, self.keymap = context, context.backend, context.keymap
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
        first = self.panes[0]
        return await first.selected_ids() if isinstance(first, PagedList) else []

    async def selected_session(self) -> str:
        """Return the id of the session in focus, where that stands for the whole of it."""
        return ""

    def restore_position(self, other: Self) -> None:
        """Start where the view that this one replaces was, with none of its text."""
        if isinstance(mine := self.panes[0], PagedList) and isinstance(theirs := other.panes[0], PagedList):
            mine.restore_position(theirs)

    async def reveal(self, item: str, event: str = "") -> None:
        """Go to an item by its id, and within a session to an event."""
        raise NotImplementedError

    def visible_panes(self, width: int) -> list[Pane]:
        """Return the panes to show. A narrow screen has the list or its details, never both."""
        if self.is_empty:
            return self.panes[:1]
        if width >= MEDIUM:
            return self.panes
        return self.panes[1:] if self._active else self.panes[:1]

    @property
    def screen(self) -> ConsoleScreen:
        return cast(ConsoleScreen, super().screen)

    @property
    def handle(self) -> Handle:
        return self.backend.handle

    @property
    def is_empty(self) -> bool:
        return isinstance(self.panes[0], RowList) and not self.panes[0].rows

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
        if index and self.is_empty:
            raise UnavailableError(self.NOTHING_TO_OPEN)
        self._active = index
        self.arrange_panes()

    def on_rows_changed(self) -> None:
        """Textual calls this after the handler of the same name in a subclass."""
        if self.is_empty:
            self.activate(0)
        self.arrange_panes()
        self.update_labels()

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

    def why_nothing_is_captured(self, noun: str) -> list[Block]:
        """Return the empty state of a list of what agents did. `noun` is what it waits for."""
        capture, key = self.context.capture, self.keymap.key
        if capture.stopped:
            lead = Prose("Nothing is being captured here.", "strong", "! ", "warning")
            return [lead, Prose(capture.stopped, lead="  ")]
        if capture.imported is not None:
            return [Prose("Importing your sessions, newest first…", "strong")]
        if capture.connected is None:
            return [Prose("Loading…", "muted")]
        state: list[Block] = approval_steps(capture.waiting)
        if capture.connected:
            state.insert(0, Prose(f"Connected. Waiting for your agent's first {noun}.", "strong", "● ", "good"))
        steps = (Prose(f"Press {key(action)} to {what}.", "muted", "  ") for action, what in self._open_steps().items())
        return [*(state or [Prose("No agent is connected yet.", "strong", "◦ ", "warning")]), Prose(), *steps]

    def _open_steps(self) -> dict[str, str]:
        """Return the actions that could still fill an empty list, with what each does."""
        context, steps = self.context, {}
        if context.capture.connected is False and not context.capture.waiting:
            steps["app.connect"] = "connect an agent"
        if context.unimported:
            steps["app.import"] = "import this project's past sessions"
        if not context.all_projects:
            steps["app.projects"] = "see all projects"
        return steps

    def first_steps(self) -> list[Hint]:
        """Return the hints that go with `why_nothing_is_captured`."""
        return [*self._open_steps(), "app.quit"]

    def open_file(self, root: str, change: FileChange) -> None:
        """Give the terminal to the person's editor, at the first changed line."""
        command = editor_command(root, change.path, first_changed_line(change.diff))
        self.screen.hand_over_terminal(lambda: run_editor(command))

    async def show_chain(self, chain_id: str) -> None:
        await self.run_action(f"screen.show_chain({chain_id!r})")

    async def show_session_of(self, memory_id: str) -> None:
        session, event = await self.backend.read(_read_origin, self.handle, memory_id)
        await self.run_action(f"screen.show_session({session!r}, {event!r})")

    async def toggle_rejection(self, memory_id: str, action: str) -> None:
        """Withhold a memory from agents, or give it back."""
        memories = Memories(self.handle)
        # Read again, since the row may not yet show what the last key did.
        undo = is_rejected(await self.backend.read(memories.find, memory_id))
        memory = await self.backend.write(memories.reject, memory_id, undo=undo)
        name = f"{kind_of(memory)} {short_id(memory.id)}"
        self.reload()
        if not undo:
            again = self.keymap.key(action)
            self.screen.show_message(f"Rejected {name}: withheld from agents. {again} takes that back.")
        elif is_rejected(memory):
            raise UnavailableError(f"The {name} has its fix from a rejected chain. Take that one's rejection back.")
        else:
            self.screen.show_message(f"Agents can see {name} again.")

    def on_pane_pressed(self, event: Pane.Pressed) -> None:
        # Its rows may have gone between the last frame and the click.
        if not self.is_empty:
            self.activate(self.panes.index(event.pane))

    async def action_copy_text(self) -> None:
        if not self.screen.copy_selection():
            self.screen.copy(*await self.copy(markdown=False))

    async def action_copy_markdown(self) -> None:
        text, name = await self.copy(markdown=True)
        self.screen.copy(text, f"{name} as Markdown")

    async def action_pane_open(self) -> None:
        self.action_move_across(1)

    def action_pane_back(self) -> None:
        if self.active.clear():
            return
        if self._zoomed:
            self.action_pane_zoom()
        else:
            self.activate(0)

    def action_cycle(self, step: int) -> None:
        self.activate((self._active + step) % len(self.panes))

    def action_move_across(self, step: int) -> None:
        self.activate(max(0, min(self._active + step, len(self.panes) - 1)))

    def action_pane_zoom(self) -> None:
        if not self._zoomed and self.has_class("-single"):
            raise UnavailableError("This pane already has the whole screen.")
        self._zoomed = not self._zoomed
        self.arrange_panes()


def _read_origin(handle: Handle, memory_id: str) -> tuple[str, str]:
    """Return the session that a memory came from, and the event to open it at."""
    # It loads search, which the first frame does not need.
    from hardwon.engine.api.details import Details

    details = Details(handle).read(memory_id)
    memory = details.memory
    if details.sessions:
        return details.sessions[0].id, ""
    if details.history:
        memory = next((step.event for step in reversed(details.history.steps) if step.event), memory)
    if isinstance(memory, RecallRecord) and memory.session:
        return memory.session, memory.event or ""
    if isinstance(memory, EventRecord) and memory.kind == "command" and memory.said_by == "person":
        raise UnavailableError("You typed this in your own shell, so it is of no agent's session.")
    if isinstance(memory, EventRecord) and memory.session:
        return memory.session, memory.id
    raise UnavailableError(f"No session is known to have made this {kind_of(memory)}.")
