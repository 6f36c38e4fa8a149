"""Chains: each problem, what was tried, and what it passed after."""

from dataclasses import replace

from rich.text import Text

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.render.blocks import Document, Prose, error_line
from hardwon.console.render.chains import TimelineRow, chain_heading, chain_row, net_document, timeline, timeline_row
from hardwon.console.render.diff import Diff
from hardwon.console.render.export import chain_markdown, chain_text
from hardwon.console.render.text import is_today, short_id
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.paged_list import PagedList
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.faults import HardwonError
from hardwon.engine.notes.draft import Draft
from hardwon.engine.reads.chains import chain_history
from hardwon.engine.reads.live import Row, Spot, chains_page, count_chains
from hardwon.engine.reads.records import ChainHistory, ChainRecord, FileChange
from hardwon.engine.text import counted

_WHEN_EMPTY = (
    Prose("No failed commands yet.", "strong"),
    Prose(),
    Prose("When one fails, its chain appears here:\nthe error, each attempt, and what it passed after.", "muted"),
)


class ChainsView(View):
    NAME = "chains"
    # At 160 columns the diff gets 115, the least that holds two sides of 55.
    DEFAULT_CSS = """
    ChainsView.-medium > .chains { dock: left; width: 38%; }
    ChainsView.-wide > .diff { dock: right; width: 64%; min-width: 115; height: 100%; }
    """

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.chains = PagedList(context, self._draw_chain, chains_page, count_chains, classes="chains")
        self.timeline = RowList(context, self._draw_timeline_row, classes="timeline")
        self.diff = DocumentPane(context, classes="diff")
        self.panes = [self.chains, self.timeline, self.diff]
        self.history: ChainHistory | None = None
        # The timeline's cursor when all edits were asked for. They show until it moves.
        self._net_at: int | None = None
        # The row shown first. While the cursor stays there, it moves on as the chain grows.
        self._first = 0
        self._history_loader = ThrottledWorker(self, self._load_history)

    @property
    def _net(self) -> bool:
        return self._net_at == self.timeline.cursor

    def _draw_chain(self, row: Row[ChainRecord], width: int) -> Text:
        return chain_row(row.record, width, self.context.now(), with_project=self.context.backend.caller.all_projects)

    def _draw_timeline_row(self, step: TimelineRow, width: int) -> Text:
        now = self.context.now()
        return timeline_row(step, width, now, dated=not is_today(self.timeline.rows[0].at, now))

    def visible_panes(self, width: int) -> list[Pane]:
        return super().visible_panes(width) if self.chains.rows else [self.chains]

    def activate(self, index: int) -> None:
        if index and self.chains.current is None:
            raise UnavailableError("There is no chain to open.")
        super().activate(index)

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

    async def reveal(self, item: str) -> None:
        try:
            await self.context.backend.read(chain_history, item)
        except HardwonError:
            self.context.typeahead.drop()
            key = self.context.keymap.key("app.projects")
            raise UnavailableError(f"Chain {short_id(item)} is not here. {key} shows all projects.") from None
        self.chains.search("")
        await self.chains.go_to(Spot(item))
        if self.chains.current:
            self.activate(1)

    def on_rows_changed(self, event: RowsChanged) -> None:
        if event.pane is self.chains:
            if self.chains.current is None:
                self.activate(0)
            if (self.chains.current and self.chains.current.record) != (self.history and self.history.chain):
                self._history_loader.request()
        elif not self._net:
            self._net_at = None
        self.arrange_panes()
        self.update_labels()

    async def _load_history(self) -> None:
        row, before = self.chains.current, self.history
        try:
            self.history = await self.context.backend.read(chain_history, row.record.id) if row else None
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
            self._first, self._net_at = first, cursor if self._net and same else None
            self.timeline.set_heading(*chain_heading(self.history.chain))
            self.timeline.set_rows(rows, cursor)
            self.arrange_panes()

    def update_labels(self) -> None:
        window, history, step = self.chains.window, self.history, self.timeline.current
        place = f"{window.offset + self.chains.cursor + 1:,} of {window.total:,}" if window else ""
        self.chains.update_labels("Chains", "" if self.chains.filter else place, _WHEN_EMPTY)
        self.timeline.set_title(f"Chain {short_id(history.chain.id)}: {history.chain.command}" if history else "")
        hidden = len(self.timeline.rows) > self.timeline.page
        self.timeline.set_status(f"{self.timeline.cursor + 1} of {len(self.timeline.rows)}" if hidden else "")
        if history and self._net:
            self.diff.show(net_document(history))
        else:
            self.diff.show(step.document if step else Document())

    def hints(self) -> list[Hint]:
        return super().hints() if self.chains.rows or self.chains.search_text else ["app.quit"]

    def own_hints(self) -> list[Hint]:
        row = self.chains.current
        own: list[Hint] = ["chains.lesson", ("chains.reject", "restore" if row and row.record.rejected else "reject")]
        if not self.diff.display:
            return own if row else []
        net = ("chains.net", "one attempt" if self._net else "all edits")
        return ["chains.previous_attempt", "chains.next_attempt", net, "chains.open_file", *own]

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if self.active is not self.chains and not markdown:
            return self.diff.document.text, "the details"
        chains = await self.chains.selected()
        text = "\n".join(map(chain_markdown if markdown else chain_text, chains))
        return text, "the chain" if len(chains) == 1 else counted(len(chains), "chain")

    async def selected_ids(self) -> list[str]:
        return await self.chains.selected_ids()

    async def _current_history(self) -> ChainHistory:
        self._history_loader.request()
        await self._history_loader.wait()
        if self.history is None:
            raise UnavailableError("No chain is selected.")
        return self.history

    async def _step(self, direction: int) -> None:
        await self._current_history()
        self._net_at = None
        self._show_diff()
        self.timeline.move_cursor(self.timeline.cursor + direction)

    def _show_diff(self) -> None:
        if not self.diff.display:
            self.activate(self.panes.index(self.diff))

    async def do_chains_previous_attempt(self) -> None:
        await self._step(-1)

    async def do_chains_next_attempt(self) -> None:
        await self._step(1)

    async def do_chains_net(self) -> None:
        await self._current_history()
        self._net_at = None if self._net else self.timeline.cursor
        self._show_diff()
        self.update_labels()

    async def _current_id(self) -> str:
        await self.chains.wait_until_loaded()
        if self.chains.current is None:
            raise UnavailableError("No chain is selected.")
        return self.chains.current.record.id

    async def do_chains_reject(self) -> None:
        await self.toggle_rejection(await self._current_id(), "chains.reject")

    async def do_chains_lesson(self) -> None:
        from hardwon.console.dialogs.editor import Edit, open_editor
        from hardwon.engine.notes.lessons import draft_lesson
        from hardwon.engine.notes.write import add_note

        backend, notes_key = self.context.backend, self.context.keymap.key("view.notes")
        history = await backend.read(chain_history, await self._current_id())
        chain, lesson = history.chain, draft_lesson(history)
        if backend.caller.all_projects:
            # The lesson is for the chain's project, wherever the console was opened.
            lesson = replace(lesson, projects=(chain.project,))

        async def save(draft: Draft) -> str:
            added = await backend.change(add_note, draft)
            return f"Saved the lesson as note {short_id(added.id)}. {notes_key} shows it."

        lesson = replace(lesson, reach="project", confidence="high" if chain.status == "resolved" else "medium")
        await open_editor(self.main, Edit(chain.id, f"Lesson from chain {short_id(chain.id)}", lesson, save))

    async def do_chains_open_file(self) -> None:
        history = await self._current_history()
        await self.diff.wait_until_loaded()
        blocks = [*self.diff.visible_blocks(), *self.diff.document.blocks]
        files = [block.change for block in blocks if isinstance(block, Diff)]
        files += [FileChange(path, "", 0, 0) for path in history.chain.paths]
        if not files:
            raise UnavailableError("This attempt changed no file, and the error names none.")
        self.open_file(history.chain.root, files[0])
