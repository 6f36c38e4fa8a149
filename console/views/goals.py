"""Goals: each with its milestones and items, and who holds them."""

from collections.abc import Awaitable, Callable

from rich.text import Text

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.render.blocks import Document, Prose, error_line
from hardwon.console.render.goals import GoalRow, goal_document, goal_row, goal_rows
from hardwon.console.render.notes import note_markdown
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.prompt import Prompt
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.faults import HardwonError
from hardwon.engine.goals import leases
from hardwon.engine.goals.planning import MILESTONE, add_goal, add_work, remove_work, rename_work
from hardwon.engine.goals.reading import list_goals
from hardwon.engine.goals.wording import goal_text
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.text import counted

# A lease ends with no write to notice.
_LEASE_SECONDS = 30


class _GoalList(RowList[GoalRow]):
    search_verb = "filter"
    search_example = "words of a title"

    def __init__(
        self, context: AppContext, draw: Callable[[GoalRow, int], Text], load: Callable[[], Awaitable[None]]
    ) -> None:
        super().__init__(context, draw)
        self.loader = ThrottledWorker(self, load)

    def search(self, text: str) -> None:
        self.search_text = text
        self.loader.restart()

    async def wait_until_loaded(self) -> None:
        await self.loader.wait()


class GoalsView(View):
    NAME = "goals"
    DEFAULT_CSS = "GoalsView { layout: horizontal; }"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.goals = _GoalList(context, self._draw, self._load)
        self.detail = DocumentPane(context)
        self.panes = [self.goals, self.detail]
        self._finished = False
        self._notice: tuple[Prose, ...] = (Prose("Loading…", "muted"),)
        # The row to move to once it has been read.
        self._wanted = ""
        # What takes the line that is being typed.
        self._submit: Callable[[str], Awaitable[None]] | None = None

    def on_mount(self) -> None:
        self.set_interval(_LEASE_SECONDS, lambda: self.reload() if self.display else None)

    def _draw(self, row: GoalRow, width: int) -> Text:
        return goal_row(row, width, with_project=self.context.backend.caller.all_projects)

    def visible_panes(self, width: int) -> list[Pane]:
        return super().visible_panes(width) if self.goals.rows else [self.goals]

    def activate(self, index: int) -> None:
        if index and self.goals.current is None:
            raise UnavailableError("There is no goal to open.")
        super().activate(index)

    def reload(self) -> None:
        self.goals.loader.request()

    async def _load(self) -> None:
        wanted = self._wanted
        try:
            goals = await self.context.backend.read(list_goals, finished=self._finished)
            advice = (
                f"Press {self.context.keymap.key('goals.add_goal')} to add one. Agents claim its items one at a time."
            )
            self._notice = (Prose("No open goals.", "strong"), Prose(), Prose(advice, "muted"))
        except HardwonError as error:
            goals, self._notice = [], (error_line(error),)
        rows = [row for goal in goals for row in goal_rows(goal, self.goals.search_text)]
        if goals and not rows:
            self._notice = (Prose(f"0 of {counted(len(goals), 'goal')} match. Esc clears."),)
        here = wanted or (self.goals.current.id if self.goals.current else "")
        self._wanted = "" if wanted == self._wanted else self._wanted
        cursor = next((index for index, row in enumerate(rows) if row.id == here), self.goals.cursor)
        self.goals.set_rows(rows, cursor, self.goals.top)
        self.on_rows_changed()

    def on_rows_changed(self) -> None:
        row = self.goals.current
        if row is None:
            self.activate(0)
        self.detail.show(goal_document(row) if row else Document())
        self.arrange_panes()
        self.update_labels()

    def update_labels(self) -> None:
        rows = self.goals.rows
        left = sum(row.kind == "item" and row.word != "done" and row.goal.state == "open" for row in rows)
        title = "Goals, with the finished" if self._finished else "Goals"
        self.goals.set_title(f"{title}: {self.goals.search_text}" if self.goals.search_text else title)
        self.goals.set_status(f"{counted(left, 'item')} left" if rows else "")
        self.goals.set_notice(*self._notice)

    def hints(self) -> list[Hint]:
        if self._submit:
            return [("pane.open", "save"), ("pane.back", "close")]
        has_list = self.goals.rows or self.goals.search_text
        return super().hints() if has_list else ["goals.add_goal", "goals.finished", "app.quit"]

    def own_hints(self) -> list[Hint]:
        row = self.goals.current
        holding: list[Hint] = []
        if row and row.work and row.kind == "item" and not row.work.done:
            holding = [("goals.claim", "release" if row.work.held_by else "claim")]
        finishing = ("goals.done", "reopen" if row and row.word == "done" else "done")
        rest: list[Hint] = ["goals.add_milestone", "goals.rename", "goals.remove", "goals.finished"]
        return ["goals.add_item", "goals.add_goal", finishing, *holding, *rest]

    async def _row(self) -> GoalRow:
        await self.goals.wait_until_loaded()
        if self.goals.current is None:
            raise UnavailableError(
                f"There is no goal yet. Press {self.context.keymap.key('goals.add_goal')} to add one."
            )
        return self.goals.current

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        row = await self._row()
        if markdown or row.work is None:
            return note_markdown(row.goal.note) if markdown else goal_text(row.goal), "the goal"
        return row.title, f"the {row.kind}"

    async def selected_ids(self) -> list[str]:
        return [(await self._row()).id] if self.goals.rows else []

    def _ask(self, label: str, text: str, submit: Callable[[str], Awaitable[None]]) -> None:
        self._submit = submit
        self.main.footer.prompt = Prompt(label, text, "a title", lambda _: None)

    def leave(self) -> None:
        if self._submit:
            self._submit = self.main.footer.prompt = None

    async def do_pane_open(self) -> None:  # type: ignore[override]
        prompt, submit = self.main.footer.prompt, self._submit
        if not (prompt and submit):
            super().do_pane_open()
        elif prompt.text.strip():
            # A refusal leaves the line there to mend.
            await submit(prompt.text)
            if self.main.footer.prompt is prompt:
                self.leave()
        else:
            self.leave()

    def do_pane_back(self) -> None:
        if self._submit:
            self.leave()
        else:
            super().do_pane_back()

    async def _changed(self, message: str = "", *, go_to: str = "") -> None:
        self._wanted = go_to
        self.reload()
        await self.goals.wait_until_loaded()
        if message:
            self.main.footer.say(message)

    def _ask_for_items(self, parent: str) -> None:
        """Items come several at a time, so the line stays open until it is left empty."""

        async def submit(title: str) -> None:
            added = await self.context.backend.change(add_work, parent, [title])
            await self._changed(go_to=added[-1].id)
            self._ask_for_items(added[-1].id)

        self._ask("item", "", submit)

    def do_goals_add_goal(self) -> None:
        async def submit(title: str) -> None:
            goal = await self.context.backend.change(add_goal, title)
            await self._changed(go_to=goal.note.id)
            self._ask_for_items(goal.note.id)

        self._ask("goal", "", submit)

    async def do_goals_add_item(self) -> None:
        self._ask_for_items((await self._row()).id)

    async def do_goals_add_milestone(self) -> None:
        row = await self._row()

        async def submit(title: str) -> None:
            [milestone] = await self.context.backend.change(add_work, row.id, [MILESTONE + title])
            await self._changed(go_to=milestone.id)
            self._ask_for_items(milestone.id)

        self._ask("milestone", "", submit)

    async def do_goals_rename(self) -> None:
        row = await self._row()

        async def submit(title: str) -> None:
            await self.context.backend.change(rename_work, row.id, title)
            await self._changed(f"Renamed the {row.kind}.")

        self._ask(row.kind, row.title, submit)

    async def do_goals_done(self) -> None:
        row = await self._row()
        done = not (row.work or row.goal.note).done
        await self.context.backend.change(leases.finish, row.id, leases.Holder(), done=done)
        await self._changed(
            f"Marked the {row.kind} as done.{self._where(row)}" if done else f"Reopened the {row.kind}."
        )

    async def do_goals_claim(self) -> None:
        row = await self._row()
        if row.work and row.work.held_by:
            await self.context.backend.change(leases.release, row.id, leases.Holder())
            await self._changed("Released the item.")
        else:
            item, _ = await self.context.backend.change(leases.claim, row.id, leases.Holder())
            await self._changed(f"The item is yours for {leases.LEASE_MINUTES} minutes.", go_to=item.id)

    async def do_goals_remove(self) -> None:
        row = await self._row()
        if row.work:
            await self.context.backend.change(remove_work, row.id)
            await self._changed(f"Removed the {row.kind}: {row.title}")
        else:
            is_archived = row.goal.state == "archived"
            await self.context.backend.change(change_notes, "restore" if is_archived else "archive", [row.id])
            await self._changed("Restored the goal." if is_archived else f"Archived the goal.{self._where(row)}")

    def _where(self, row: GoalRow) -> str:
        is_hidden = row.work is None and not self._finished
        return f" Press {self.context.keymap.key('goals.finished')} to see it." if is_hidden else ""

    async def do_goals_finished(self) -> None:
        self._finished = not self._finished
        await self._changed()
