"""Goals: each with its milestones and items, and who holds them."""

from collections.abc import Awaitable, Callable

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Document, Prose, error_line
from hardwon.console.render.goals import GoalRow, goal_document, goal_row, goal_rows
from hardwon.console.render.notes import note_markdown
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.goals import LEASE_MINUTES, MILESTONE, Goals, LeaseHolder, goal_text
from hardwon.engine.api.notes import Notes
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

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
    NOTHING_TO_OPEN = "There is no goal to open."
    BINDINGS = bindings("goals.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.goals = _GoalList(context, self._draw, self._load)
        self.detail = DocumentPane(context)
        self.panes = [self.goals, self.detail]
        self._shows_finished = False
        self._notice: tuple[Prose, ...] = (Prose("Loading…", "muted"),)
        # The row to move to once it has been read.
        self._row_to_select = ""
        # What takes the line that is being typed.
        self._submit: Callable[[str], Awaitable[None]] | None = None

    def on_mount(self) -> None:
        self.set_interval(_LEASE_SECONDS, lambda: self.reload() if self.display else None)

    def _draw(self, row: GoalRow, width: int) -> Text:
        return goal_row(row, width, with_project=self.context.all_projects)

    def reload(self) -> None:
        self.goals.loader.request()

    async def _load(self) -> None:
        wanted = self._row_to_select
        try:
            goals = await self.backend.read(Goals(self.handle).listed, finished=self._shows_finished)
            advice = f"Press {self.keymap.key('goals.add_goal')} to add one. Agents claim its items one at a time."
            self._notice = (Prose("No open goals.", "strong"), Prose(), Prose(advice, "muted"))
        except HardwonError as error:
            goals, self._notice = [], (error_line(error),)
        rows = [row for goal in goals for row in goal_rows(goal, self.goals.search_text)]
        if goals and not rows:
            self._notice = (Prose(f"0 of {counted(len(goals), 'goal')} match. Esc clears."),)
        here = wanted or (self.goals.current.id if self.goals.current else "")
        if wanted == self._row_to_select:
            self._row_to_select = ""
        cursor = next((index for index, row in enumerate(rows) if row.id == here), self.goals.cursor)
        self.goals.set_rows(rows, cursor, self.goals.top)

    def on_rows_changed(self) -> None:
        row = self.goals.current
        self.detail.show(goal_document(row) if row else Document())

    def update_labels(self) -> None:
        rows = self.goals.rows
        left = sum(row.kind == "item" and row.word != "done" and row.goal.state == "open" for row in rows)
        title = "Goals, with the finished" if self._shows_finished else "Goals"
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
            raise UnavailableError(f"There is no goal yet. Press {self.keymap.key('goals.add_goal')} to add one.")
        return self.goals.current

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        row = await self._row()
        if markdown or row.work is None:
            return note_markdown(row.goal.note) if markdown else goal_text(row.goal), "the goal"
        return row.title, f"the {row.kind}"

    async def selected_ids(self) -> list[str]:
        return [(await self._row()).id] if self.goals.rows else []

    def _prompt(self, label: str, text: str, submit: Callable[[str], Awaitable[None]]) -> None:
        self._submit = submit
        self.screen.status_bar.open_prompt(label, text, "a title")

    def leave(self) -> None:
        if self._submit:
            self._submit = None
            self.screen.status_bar.close_prompt()

    async def action_pane_open(self) -> None:
        title, submit = self.screen.status_bar.prompt.value, self._submit
        if submit is None:
            await super().action_pane_open()
            return
        if title.strip():
            # A refusal leaves the line there to correct.
            await submit(title)
        if self._submit is submit:
            self.leave()

    def action_pane_back(self) -> None:
        if self._submit:
            self.leave()
        else:
            super().action_pane_back()

    async def _show_change(self, message: str = "", *, go_to: str = "") -> None:
        self._row_to_select = go_to
        self.reload()
        await self.goals.wait_until_loaded()
        if message:
            self.screen.show_message(message)

    def _prompt_for_work(self, kind: str, parent: str) -> None:
        """Items come several at a time, so the line stays open for them until it is left empty."""

        async def submit(title: str) -> None:
            if kind == "goal":
                added = (await self.backend.write(Goals(self.handle).add, title)).note.id
            else:
                line = MILESTONE + title if kind == "milestone" else title
                added = (await self.backend.write(Goals(self.handle).add_work, parent, [line]))[-1].id
            await self._show_change(go_to=added)
            self._prompt_for_work("item", added)

        self._prompt(kind, "", submit)

    def action_goals_add_goal(self) -> None:
        self._prompt_for_work("goal", "")

    async def action_goals_add_item(self) -> None:
        self._prompt_for_work("item", (await self._row()).id)

    async def action_goals_add_milestone(self) -> None:
        self._prompt_for_work("milestone", (await self._row()).id)

    async def action_goals_rename(self) -> None:
        row = await self._row()

        async def submit(title: str) -> None:
            await self.backend.write(Goals(self.handle).rename, row.id, title)
            await self._show_change(f"Renamed the {row.kind}.")

        self._prompt(row.kind, row.title, submit)

    async def action_goals_done(self) -> None:
        row = await self._row()
        done = not (row.work or row.goal.note).done
        await self.backend.write(Goals(self.handle).finish, row.id, LeaseHolder(), done=done)
        message = f"Marked the {row.kind} as done.{self._how_to_see(row)}" if done else f"Reopened the {row.kind}."
        await self._show_change(message)

    async def action_goals_claim(self) -> None:
        row = await self._row()
        if row.work and row.work.held_by:
            await self.backend.write(Goals(self.handle).release, row.id, LeaseHolder())
            await self._show_change("Released the item.")
        else:
            item, _ = await self.backend.write(Goals(self.handle).claim, row.id, LeaseHolder())
            await self._show_change(f"The item is yours for {LEASE_MINUTES} minutes.", go_to=item.id)

    async def action_goals_remove(self) -> None:
        row = await self._row()
        if row.work:
            await self.backend.write(Goals(self.handle).remove, row.id)
            await self._show_change(f"Removed the {row.kind}: {row.title}")
        else:
            is_archived = row.goal.state == "archived"
            await self.backend.write(Notes(self.handle).change, "restore" if is_archived else "archive", [row.id])
            message = "Restored the goal." if is_archived else f"Archived the goal.{self._how_to_see(row)}"
            await self._show_change(message)

    def _how_to_see(self, row: GoalRow) -> str:
        is_hidden = row.work is None and not self._shows_finished
        return f" Press {self.keymap.key('goals.finished')} to see it." if is_hidden else ""

    async def action_goals_finished(self) -> None:
        self._shows_finished = not self._shows_finished
        await self._show_change()
