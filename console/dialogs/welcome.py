"""The first run: says what it found and what it would do, and asks once."""

import asyncio
from dataclasses import dataclass, replace

from rich.text import Text
from textual import on, work

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import EXPLORE_SAMPLE
from hardwon.console.dialogs.base import Dialog, TextDialog
from hardwon.console.dialogs.connect import diff_blocks
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Prose, failure_line
from hardwon.console.render.text import abbreviate_home, fit, inline
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.api.conversations import CONVERSATIONS, are_words_kept
from hardwon.engine.api.embeddings import describe_download, model_is_missing
from hardwon.engine.api.first_run import FirstRun
from hardwon.engine.api.past_sessions import PastSessions, SessionCounts
from hardwon.engine.api.settings import save_setting
from hardwon.engine.base.errors import ConfigError, HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import counted, listed
from hardwon.hooks.setup.plan import Plan, apply_plan
from hardwon.hooks.setup.targets import AGENTS

_PURPOSE = (
    "Hardwon remembers what your coding agents did. You can find and continue any session, "
    "and the next agent hears what worked."
)
_BRIEFLY = "Hardwon keeps your agents' commands and edits, and your commits, on this machine, with secrets masked."
_IMPORT, _WORDS, _MODEL = "import", "words", "model"
_TITLE_CELLS = 22
# These close the dialog, and go to the screen behind it.
_MAIN_SCREEN_ACTIONS = ("view.", "app.help", "app.palette", "app.theme", "app.projects", "app.connect", "app.import")


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    # An agent's name, or one of the other three.
    name: str
    title: str
    remark: str
    # None where there is nothing to choose.
    is_chosen: bool | None = True
    remark_if_left_out: str = ""
    plan: Plan | None = None
    error: HardwonError | None = None


class WelcomeDialog(Dialog[RowList[Step]]):
    BINDINGS = bindings("welcome.", "rows.mark")

    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener, RowList(opener.context, _draw))
        self.view_name = "welcome"
        self._sessions: SessionCounts | None = None
        self._counted = asyncio.Event()

    async def on_mount(self) -> None:
        home = self.context.home
        self.body.set_title("Welcome to Hardwon")
        self._fit_to_screen()
        self._count_sessions()
        steps = await asyncio.to_thread(_connection_steps, self.context.handle.root)
        words = "what you and agents say, to find and continue it"
        steps += [
            _import_step(self._sessions),
            Step(_WORDS, "Keep conversations", words, are_words_kept(home), "only commands and edits are kept"),
        ]
        if model_is_missing(home):
            steps.append(
                Step(_MODEL, "Search by meaning", f"fetches {describe_download(home)}", True, "search goes by words")
            )
        # A key that was typed ahead must not agree to what was never drawn.
        self.context.keys.discard_waiting()
        self.body.set_rows(steps)
        self.refresh_bindings()

    @on(RowsChanged)
    def _fit_to_screen(self) -> None:
        """Every step matters more than the introduction, since one key agrees to all of them."""
        body = self.body
        kept = Prose(
            "It keeps their commands and edits, and your commits, with secrets masked. "
            f"All of it stays on this machine, in {abbreviate_home(self.context.handle.home.data)}."
        )
        ask = Prose(f"Press {self.context.keymap.key('pane.open')} to do what is ticked. Nothing has been changed yet.")
        purpose, gap = Prose(_PURPOSE, "strong"), Prose()
        headings = ((gap, purpose, gap, kept, gap, ask, gap), (purpose, kept, ask), (Prose(_BRIEFLY), ask))
        room = body.size.height - len(body.rows)
        body.set_heading(*next((one for one in headings if body.height_of(one) <= room), headings[-1]))
        below = len(body.rows) - body.top - body.page
        body.set_status(f"{below} more below" if below > 0 else "`hardwon setup all --undo` disconnects")

    @work
    async def _count_sessions(self) -> None:
        try:
            self._sessions = await self.context.backend.read(PastSessions(self.context.handle).count)
        except HardwonError as error:
            self._sessions = SessionCounts(0, 0, 0)
            self.show_error(error)
        for step in self.body.rows:
            if step.name == _IMPORT:
                found = _import_step(self._sessions)
                self._replace(replace(found, is_chosen=found.is_chosen and step.is_chosen))
        self._counted.set()

    def _replace(self, step: Step) -> None:
        steps = [step if other.name == step.name else other for other in self.body.rows]
        self.body.set_rows(steps, self.body.cursor, self.body.top)

    def capture_changed(self) -> None:
        is_any_left = any(step.is_chosen is not None and step.name not in (_WORDS, _MODEL) for step in self.body.rows)
        if self.context.capture.last_live_at is not None and not is_any_left and self.app.screen is self:
            self.close("The first event has arrived.")

    def hints(self) -> list[Hint]:
        diff: list[Hint] = ["welcome.diff"] if any(step.plan or step.error for step in self.body.rows) else []
        return [("pane.open", "start"), ("rows.mark", "untick"), *diff, "welcome.sample", ("pane.back", "not now")]

    def action_rows_mark(self) -> None:
        step = self.body.current
        if step is None or step.is_chosen is None:
            raise UnavailableError("There is nothing to choose on this row.")
        self._replace(replace(step, is_chosen=not step.is_chosen))

    async def action_welcome_diff(self) -> None:
        await self.app.push_screen(SettingsDiffDialog(self, list(self.body.rows)))

    def action_welcome_sample(self) -> None:
        self.app.exit(EXPLORE_SAMPLE)

    async def action_pane_open(self) -> None:
        if not self.body.rows:
            return
        await self._counted.wait()
        context, chosen = self.context, {step.name: step for step in self.body.rows if step.is_chosen}
        # Before anything is stored under the other answer.
        _save_choice_of_words(context.home, _WORDS in chosen)
        declines = any(step.name == _IMPORT and step.is_chosen is False for step in self.body.rows)
        answer = FirstRun(context.handle).save_answer
        await context.backend.write(answer, wants_model=_MODEL in chosen, declines_import=declines)
        if _IMPORT in chosen:
            assert self._sessions is not None
            is_any_here = bool(self._sessions.here and context.handle.has_project)
            await self.opener.run_action(f"begin_import({not is_any_here})")
        self.close(*await asyncio.to_thread(_connect, [step for step in chosen.values() if step.plan]))

    def action_app_quit(self) -> None:
        self.app.exit()

    async def action_perform(self, action_id: str) -> None:
        if action_id.startswith(_MAIN_SCREEN_ACTIONS):
            self.close()
            await self.opener.action_perform(action_id)
        else:
            await super().action_perform(action_id)


class SettingsDiffDialog(TextDialog):
    COPY_NAME = "the change"

    def __init__(self, opener: ConsoleScreen, steps: list[Step]) -> None:
        super().__init__(opener)
        self._steps = steps

    def on_mount(self) -> None:
        plans = [step.plan for step in self._steps if step.plan and step.is_chosen]
        blocks: list[Block] = [failure_line(step.error) for step in self._steps if step.error]
        blocks += [block for plan in plans for block in diff_blocks(plan)]
        self.show(
            "The change to your agents' settings",
            Prose("A hook records commands and edits, and speaks up when an error is known."),
            Prose("An MCP server lets the agent search, and propose notes."),
            *(blocks or [Prose(), Prose("No agent is ticked, so no settings will change.", "muted")]),
            text="".join(plan.diff for plan in plans),
        )

    def hints(self) -> list[Hint]:
        return ["pane.back", ("move.down", "scroll"), "copy.text"]

    def action_pane_open(self) -> None:
        self.close()


def _connection_steps(root: str) -> list[Step]:
    steps = [_connection_step(name, root) for name, target in AGENTS.items() if target.is_installed()]
    return steps or [Step("", "Connect an agent", "none is installed", None)]


def _connection_step(name: str, root: str) -> Step:
    target = AGENTS[name]
    title = f"Connect {target.title}"
    try:
        plan = target.plan(False, None)
        # It may be connected another way, as by a plugin or for this project alone.
        if not plan.changes or target.connection(root).is_registered:
            return Step(name, title, "✓ connected", None)
    except HardwonError as error:
        return Step(name, title, "✗ its settings cannot be read", None, error=error)
    if plan.read_only:
        remedy = f"{plan.read_only[0].path} is read-only. `hardwon setup {name}` prints what to add to it."
        return Step(name, title, "✗ its settings are read-only", None, error=HardwonError(remedy))
    what = "a hook and an MCP server" if target.kind == "client" else "an MCP server"
    return Step(name, title, f"adds {what} to its settings", True, "its settings stay as they are", plan)


def _import_step(sessions: SessionCounts | None) -> Step:
    title, later = "Import past sessions", "only those from now on are kept"
    if sessions is None:
        return Step(_IMPORT, title, "looking…", True, later)
    if not sessions.total:
        return Step(_IMPORT, title, "none found", None)
    found = f"{counted(sessions.total, 'session')} in {counted(sessions.projects, 'project')}, newest first"
    return Step(_IMPORT, title, found, True, later)


def _save_choice_of_words(home: Home, are_kept: bool) -> None:
    try:
        save_setting(home, CONVERSATIONS, are_kept)
    except ConfigError:
        # Settings that are read-only are no obstacle if they say so already.
        if are_words_kept(home) != are_kept:
            raise


def _connect(steps: list[Step]) -> tuple[str, str]:
    """Return a message for the footer, and its style. An agent that fails stops no other."""
    written, errors = [], []
    for step in steps:
        try:
            # A client that is running may have written its settings while the question was open.
            apply_plan(AGENTS[step.name].plan(False, None))
            written.append(AGENTS[step.name].title)
        except HardwonError as error:
            errors.append(f"{AGENTS[step.name].title} is not connected. {error}")
    done = [f"Added Hardwon to {listed(written)}, from the next session on."] if written else []
    return " ".join(errors + done), "bad" if errors else "good"


def _draw(step: Step, width: int) -> Text:
    box = {True: ("[x] ", "good"), False: ("[ ] ", "muted"), None: ("    ", "")}[step.is_chosen]
    remark = step.remark_if_left_out if step.is_chosen is False else step.remark
    style = {"✓": "good", "✗": "bad"}.get(remark[:1], "muted")
    return Text.assemble(box, fit(Text(step.title, "strong"), _TITLE_CELLS), (inline(remark), style))
