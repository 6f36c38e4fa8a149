"""Connects agents: lists the state of each, and shows the exact change to its settings before writing it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import work

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.dialogs.base import Dialog, TextDialog
from hardwon.console.render.blocks import Block, Prose, failure_line
from hardwon.console.render.diff import Diff
from hardwon.console.render.text import abbreviate_home, fit, inline
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.records import FileChange
from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup.plan import Change, Plan, apply_plan
from hardwon.hooks.setup.targets import AGENTS

_TITLE_CELLS = 16


@dataclass(frozen=True, slots=True)
class ClientRow:
    """One row: the clients that it would connect, and their state."""

    names: tuple[str, ...]
    title: str
    remark: str
    style: str = "muted"
    is_wanted: bool = False


class ConnectDialog(Dialog[RowList[ClientRow]]):
    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener, RowList(opener.context, _draw))

    def on_mount(self) -> None:
        self.body.set_title("Connect an agent")
        self.body.set_notice(Prose("Reading their settings…", "muted"))
        self._set_introduction(
            Prose("What one agent learns, the others are told. You see each change before it is written.")
        )

    def _set_introduction(self, *blocks: Block) -> None:
        self.body.set_heading(Prose(), *blocks, Prose())

    def on_screen_resume(self) -> None:
        self._load()

    @work(exclusive=True)
    async def _load(self) -> None:
        rows = await asyncio.to_thread(_client_rows, self.context.handle.root)
        before = self.body.current

        # A row that has just been done hands the cursor to the next one worth doing.
        def priority(row: ClientRow) -> tuple[bool, ...]:
            return row == before, row.is_wanted, row.style in ("warning", "bad"), row.style == "good"

        self.body.set_rows(rows, rows.index(max(rows, key=priority)))

    def hints(self) -> list[Hint]:
        return [("pane.open", "show the change"), ("move.down", "next"), ("pane.back", "close")]

    async def action_pane_open(self) -> None:
        if self.body.current is None:
            raise UnavailableError("Their settings are still being read.")
        await self.app.push_screen(ChangeDialog(self, self.body.current.names))

    def connected(self, names: Sequence[str]) -> None:
        """Say what is left for the person to do."""
        steps = (Prose(AGENTS[name].next_step, "", f" {AGENTS[name].title:{_TITLE_CELLS}}") for name in names)
        self._set_introduction(Prose("Written. This is left for you to do:", "strong", "✓ ", "good"), *steps)


class ChangeDialog(TextDialog):
    COPY_NAME = "the change"

    def __init__(self, opener: ConnectDialog, names: tuple[str, ...]) -> None:
        super().__init__(opener)
        self._connected = opener.connected
        self._names = names
        self._title = AGENTS[names[0]].title if len(names) == 1 else f"{len(names)} agents"
        self._plan: Plan | None = None

    def on_mount(self) -> None:
        self.show(f"Connect {self._title}", Prose("Reading the settings…", "muted"))
        self._preview()

    @work
    async def _preview(self) -> None:
        try:
            plan = await asyncio.to_thread(_plan, self._names, self.context.handle.root)
        except HardwonError as error:
            self.show(f"Cannot connect {self._title}", failure_line(error))
            return
        if not plan.changes:
            done = Prose("Its settings already have all that Hardwon needs.", "", "✓ ", "good")
            self.show(f"Connect {self._title}", done, *diff_blocks(plan))
            return
        self._plan, has_hook = plan, any(AGENTS[name].kind == "client" for name in self._names)
        self.show(
            f"Connect {self._title}? Nothing has been written yet",
            *([Prose("Records commands and edits, and speaks up when an error is known.", lead="Hook    ")] * has_hook),
            Prose("Lets the agent search, and propose notes, over MCP.", lead="Server  "),
            Prose(", ".join(abbreviate_home(change.path) for change in plan.changes), lead="Files   "),
            Prose(f"hardwon setup {' '.join(self._names)} --undo", lead="Undo    "),
            *diff_blocks(plan),
            text=plan.diff,
        )

    def hints(self) -> list[Hint]:
        if self._plan is None:
            return [("pane.back", "close")]
        return [("pane.open", "write this change"), ("pane.back", "cancel"), ("move.down", "scroll"), "copy.text"]

    def action_pane_open(self) -> None:
        # A doubled key must not agree to a change that was never drawn.
        if self._plan is None or not self.body.is_laid_out:
            raise UnavailableError("There is no change to write.")
        apply_plan(self._plan)
        self._connected(self._names)
        self.close()


def diff_blocks(plan: Plan) -> list[Block]:
    """Return its warnings, and then each file's diff."""
    blocks: list[Block] = [Prose(warning, "", "! ", "warning") for warning in plan.warnings]
    return blocks + [block for change in plan.changes for block in (Prose(), Diff(_as_file_change(change)))]


def _client_rows(root: str) -> list[ClientRow]:
    rows = [_client_row(name, root) for name in AGENTS]
    wanted = [row for row in rows if row.is_wanted]
    names = tuple(row.names[0] for row in wanted)
    every = ClientRow(names, "All installed", ", ".join(row.title for row in wanted), "", is_wanted=True)
    return [every, *rows] if len(wanted) > 1 else rows


def _client_row(name: str, root: str) -> ClientRow:
    target = AGENTS[name]
    try:
        found = target.connection(root)
    except HardwonError:
        return ClientRow((name,), target.title, "✗ its settings cannot be read", "bad")
    if not found.is_registered:
        is_there = target.is_installed()
        remark, style = ("installed, not connected", "") if is_there else ("not installed", "muted")
        return ClientRow((name,), target.title, remark, style, is_there)
    if found.problems:
        worst = max(found.problems, key=lambda problem: problem.is_fatal)
        remark = f"◦ waiting: {worst.remedy}" if worst.is_waiting else f"! {worst.detail}"
        return ClientRow((name,), target.title, remark, "warning")
    return ClientRow((name,), target.title, "✓ connected", "good")


def _plan(names: tuple[str, ...], root: str) -> Plan:
    """Plan for the person's own settings. Where nothing would change, warn of what writing cannot fix."""
    plans = [AGENTS[name].plan(False, None) for name in names]
    changes = tuple(change for plan in plans for change in plan.changes)
    if changes:
        return Plan(changes, tuple(warning for plan in plans for warning in plan.warnings))
    problems = (problem for name in names for problem in AGENTS[name].connection(root).problems)
    return Plan((), tuple(f"{problem.detail} {problem.remedy}" for problem in problems))


def _draw(row: ClientRow, width: int) -> Text:
    return Text.assemble(fit(Text(row.title, "strong"), _TITLE_CELLS), Text(inline(row.remark), row.style))


def _as_file_change(change: Change) -> FileChange:
    hunks = change.diff.split("\n")[2:]
    added, removed = (sum(line.startswith(sign) for line in hunks) for sign in "+-")
    return FileChange(abbreviate_home(change.path), "\n".join(hunks), added, removed)
