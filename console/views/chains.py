"""Chains: each problem, what was tried, and what it passed after."""

from dataclasses import replace
from typing import Self

from rich.text import Text
from textual import on

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Document, Prose, error_line
from hardwon.console.render.chains import (
    TimelineRow,
    chain_heading,
    chain_row,
    folded_row,
    net_diff_document,
    timeline,
    timeline_row,
)
from hardwon.console.render.copied_text import chain_markdown, chain_text
from hardwon.console.render.diff import Diff
from hardwon.console.render.text import is_today, short_id
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.paged_list import PagedList
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.api.chains import Chains
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.pages import FIRST, ChainPages, Fold, Pages, Row, RowPosition
from hardwon.engine.api.records import ChainHistory, ChainRecord, FileChange
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

_WHEN_EMPTY = (
    Prose("No failed commands yet.", "strong"),
    Prose(),
    Prose("When one fails, its chain appears here:\nthe error, each attempt, and what it passed after.", "muted"),
)


class ChainsView(View):
    NAME = "chains"
    NOTHING_TO_OPEN = "There is no chain to open."
    BINDINGS = bindings("chains.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._fold, self._folds = Fold(), True
        self.chains = PagedList(context, self._draw_chain, self._pages, classes="chains")
        self.timeline = RowList(context, self._draw_timeline_row, classes="timeline")
        self.diff = DocumentPane(context, classes="diff")
        self.panes = [self.chains, self.timeline, self.diff]
        self.history: ChainHistory | None = None
        # The timeline's cursor when all edits were asked for. They show until it moves.
        self._net_diff_at: int | None = None
        # The row shown first. While the cursor stays there, it moves on as the chain grows.
        self._first = 0
        self._history_loader = ThrottledWorker(self, self._load_history)

    @property
    def _shows_net_diff(self) -> bool:
        return self._net_diff_at == self.timeline.cursor

    @property
    def _folded(self) -> int:
        return self.chains.window.folded if self.chains.window else 0

    def _pages(self, handle: Handle) -> Pages[ChainRecord]:
        return ChainPages(handle, self._fold if self._folds else None)

    def restore_position(self, other: Self) -> None:
        super().restore_position(other)
        self._folds = other._folds

    def _draw_chain(self, row: Row[ChainRecord], width: int) -> Text:
        return chain_row(row.record, width, self.context.now(), with_project=self.context.all_projects)

    def _draw_timeline_row(self, step: TimelineRow, width: int) -> Text:
        now = self.context.now()
        return timeline_row(step, width, now, dated=not is_today(self.timeline.rows[0].at, now))

    def arrange_panes(self) -> None:
        super().arrange_panes()
        # The timeline takes what it needs, up to half the screen. Beside the diff it keeps one size.
        room = self.app.size.height - 2
        needed = self.timeline.heading_height() + len(self.timeline.rows) + 2
        height = room // 2 if self.has_class("-wide") else min(needed, room // 2 + 1)
        self.timeline.styles.height = "1fr" if self.has_class("-single") else max(height, 4)

    def reload(self) -> None:
        self.chains.reload()
        self._history_loader.request()

    async def reveal(self, item: str, event: str = "") -> None:
        try:
            await self.backend.read(Chains(self.handle).history, item)
        except HardwonError:
            self.context.keys.discard_waiting()
            key = self.keymap.key("app.projects")
            raise UnavailableError(f"Chain {short_id(item)} is not here. {key} shows all projects.") from None
        self.chains.search("")
        await self.chains.go_to(RowPosition(item))
        if self.chains.current:
            self.activate(1)

    @on(RowsChanged)
    def _follow_cursor(self, event: RowsChanged) -> None:
        if event.pane is self.chains:
            selected = self.chains.current and self.chains.current.record
            if selected != (self.history and self.history.chain):
                self._history_loader.request()
        elif not self._shows_net_diff:
            self._net_diff_at = None

    async def _load_history(self) -> None:
        row, before = self.chains.current, self.history
        try:
            self.history = await self.backend.read(Chains(self.handle).history, row.record.id) if row else None
        except HardwonError as error:
            self.history = None
            self.timeline.set_notice(error_line(error))
        if self.history is None:
            self.timeline.set_heading()
            self.timeline.set_rows(())
        elif self.history != before:
            rows, first = timeline(self.history)
            same = before is not None and before.chain.id == self.history.chain.id
            cursor = self.timeline.cursor if same and self.timeline.cursor != self._first else first
            self._net_diff_at = cursor if self._shows_net_diff and same else None
            self._first = first
            self.timeline.set_heading(*chain_heading(self.history.chain))
            self.timeline.set_rows(rows, cursor)
            self.arrange_panes()

    def update_labels(self) -> None:
        history, step = self.history, self.timeline.current
        fold = [folded_row(self._folded, self.keymap.key("chains.fold"))] if self._folded else []
        self.chains.set_heading(*fold)
        self.chains.update_labels("Chains", self.chains.position_text, fold or _WHEN_EMPTY)
        self.timeline.set_title(f"Chain {short_id(history.chain.id)}: {history.chain.command}" if history else "")
        hidden = len(self.timeline.rows) > self.timeline.page
        self.timeline.set_status(f"{self.timeline.cursor + 1} of {len(self.timeline.rows)}" if hidden else "")
        if history and self._shows_net_diff:
            self.diff.show(net_diff_document(history))
        else:
            self.diff.show(step.document if step else Document())

    def hints(self) -> list[Hint]:
        if self.chains.rows or self.chains.search_text:
            return super().hints()
        return ["chains.fold", ("find.start", "filter"), "app.quit"] if self._folded else ["app.quit"]

    def own_hints(self) -> list[Hint]:
        row = self.chains.current
        reject = ("chains.reject", "restore" if row and row.record.rejected else "reject")
        own: list[Hint] = ["chains.session", "chains.lesson", reject]
        if not self._folds and self.active is self.chains:
            own.insert(0, ("chains.fold", "fold"))
        if not self.diff.display:
            return own if row else []
        net = ("chains.net", "one attempt" if self._shows_net_diff else "all edits")
        return ["chains.previous_attempt", "chains.next_attempt", net, "chains.open_file", *own]

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if self.active is not self.chains and not markdown:
            return self.diff.document.text, "the details"
        chains = await self.chains.selected()
        text = "\n".join(map(chain_markdown if markdown else chain_text, chains))
        return text, "the chain" if len(chains) == 1 else counted(len(chains), "chain")

    async def _current_history(self) -> ChainHistory:
        self._history_loader.request()
        await self._history_loader.wait()
        if self.history is None:
            raise UnavailableError("No chain is selected.")
        return self.history

    async def action_step_attempt(self, direction: int) -> None:
        await self._current_history()
        self._net_diff_at = None
        self._show_diff()
        self.timeline.move_cursor(self.timeline.cursor + direction)

    def _show_diff(self) -> None:
        if not self.diff.display:
            self.activate(self.panes.index(self.diff))

    async def action_chains_net(self) -> None:
        await self._current_history()
        self._net_diff_at = None if self._shows_net_diff else self.timeline.cursor
        self._show_diff()
        self.update_labels()

    async def action_chains_fold(self) -> None:
        await self.chains.wait_until_loaded()
        if self.chains.filter:
            raise UnavailableError("A filter lists every chain that matches it, routine or not.")
        if self._folds and not self._folded:
            raise UnavailableError("No chain is folded away.")
        self._folds = not self._folds
        row = self.chains.current
        position = row.position if row else FIRST
        # Asked for by its id, a routine chain would stay.
        await self.chains.go_to(replace(position, id="") if self._folds and row and row.record.routine else position)
        self.activate(0)

    async def _current_id(self) -> str:
        await self.chains.wait_until_loaded()
        if self.chains.current is None:
            raise UnavailableError("No chain is selected.")
        return self.chains.current.record.id

    async def action_chains_session(self) -> None:
        history, step = await self._current_history(), self.timeline.current
        # A chain can span sessions, so it is that of the attempt on show.
        runs = [run.event for run in history.steps if run.event and step and run.at <= step.at]
        await self.show_session_of(runs[-1].id if runs else history.chain.id)

    async def action_chains_reject(self) -> None:
        await self.toggle_rejection(await self._current_id(), "chains.reject")

    async def action_chains_lesson(self) -> None:
        from hardwon.console.dialogs.editor import Edit, open_editor
        from hardwon.engine.api.notes import Notes, draft_lesson

        backend, notes_key = self.backend, self.keymap.key("view.notes")
        history = await backend.read(Chains(backend.handle).history, await self._current_id())
        chain, lesson = history.chain, draft_lesson(history)
        if backend.handle.all_projects:
            # The lesson is for the chain's project, wherever the console was opened.
            lesson = replace(lesson, projects=(chain.project,))

        async def save(draft: Draft) -> str:
            added = await backend.write(Notes(backend.handle).add, draft)
            return f"Saved the lesson as note {short_id(added.id)}. {notes_key} shows it."

        lesson = replace(lesson, reach="project", confidence="high" if chain.status == "resolved" else "medium")
        await open_editor(self.screen, Edit(chain.id, f"Lesson from chain {short_id(chain.id)}", lesson, save))

    async def action_chains_open_file(self) -> None:
        history = await self._current_history()
        await self.diff.wait_until_loaded()
        blocks = [*self.diff.visible_blocks(), *self.diff.document.blocks]
        files = [block.change for block in blocks if isinstance(block, Diff)]
        files += [FileChange(path, "", 0, 0) for path in history.chain.paths]
        if not files:
            raise UnavailableError("This attempt changed no file, and the error names none.")
        self.open_file(history.chain.root, files[0])
