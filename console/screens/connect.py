"""Connects Claude Code, once the person has seen the exact change to its settings."""

import asyncio

from hardwon.console.actions import UnavailableError
from hardwon.console.draw.blocks import Block, Document, Prose
from hardwon.console.draw.diff import Diff
from hardwon.console.draw.words import from_home
from hardwon.console.screens.base import ConsoleScreen
from hardwon.console.screens.dialog import Dialog
from hardwon.console.widgets.bars import Hint
from hardwon.console.widgets.reader import Reader
from hardwon.engine.faults import HardwonError
from hardwon.engine.reads.records import FileChange
from hardwon.hooks.setup.claude import plan_claude
from hardwon.hooks.setup.plan import Change, Plan, apply_plan


class ConnectDialog(Dialog[Reader]):
    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener, Reader(opener.desk))
        self._plan: Plan | None = None

    def on_mount(self) -> None:
        self._show("Connect Claude Code", Prose("Reading its settings…", "muted"))
        self.run_worker(self._preview())

    def _show(self, title: str, *blocks: Block) -> None:
        self.body.show(Document(title, title, blocks, self._plan.diff if self._plan else ""))
        self.footer.refresh()

    async def _preview(self) -> None:
        try:
            plan = await asyncio.to_thread(plan_claude)
        except HardwonError as error:
            self._show("Cannot connect Claude Code", Prose(str(error), "", "✗ ", "bad"))
            return
        warnings = [Prose(warning, "", "! ", "warning") for warning in plan.warnings]
        if not plan.changes:
            self._show(
                "Connect Claude Code",
                Prose("Its settings already have the hook and the MCP server.", "", "✓ ", "good"),
                *warnings,
            )
            return
        self._plan = plan
        self._show(
            "Connect Claude Code? Nothing has been written yet",
            Prose("This adds a hook that records commands and edits, and speaks up when an error is known."),
            Prose("It also adds the MCP server, through which the agent searches and proposes notes."),
            Prose("`hardwon setup claude --undo` takes both out again.", "muted"),
            *warnings,
            *(block for change in plan.changes for block in (Prose(), Diff(_as_file_change(change)))),
        )

    def hints(self) -> list[Hint]:
        if self._plan is None:
            return [("pane.back", "close")]
        return [
            ("pane.open", "write this change"),
            ("pane.back", "cancel"),
            ("move.down", "scroll"),
            "copy.text",
        ]

    def do_copy_text(self) -> None:
        if not self.copy_selection():
            self.copy(self.body.document.text, "the change")

    def do_pane_open(self) -> None:
        # A doubled key must not agree to a change that was never drawn.
        if self._plan is None or not self.body.is_laid_out:
            raise UnavailableError("There is no change to write.")
        apply_plan(self._plan)
        self.close("Connected. Capture begins with Claude Code's next session.")


def _as_file_change(change: Change) -> FileChange:
    hunks = change.diff.split("\n")[2:]
    added, removed = (sum(line.startswith(sign) for line in hunks) for sign in "+-")
    return FileChange(from_home(change.path), "\n".join(hunks), added, removed)
