"""Live: every command and edit as it is captured, and what the agent was told."""

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Document
from hardwon.console.render.copied_text import entry_markdown
from hardwon.console.render.events import entry_document, entry_row, entry_text, entry_word
from hardwon.console.render.text import is_today
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.paged_list import PagedList
from hardwon.console.widgets.pane import WIDE, Pane
from hardwon.engine.api.pages import LAST, Entry, LivePages, Row, RowPosition
from hardwon.engine.api.records import DroppedCall, EventRecord, FileChange
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

_NOUNS = {"edit": "the diff", "told": "what the agent was told", "gap": "the gap"}
_MAX_COUNTED = 10_000


class LiveView(View):
    NAME = "live"
    NOTHING_TO_OPEN = "There is no event to open."
    BINDINGS = bindings("live.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.events = PagedList(context, self._draw, LivePages, can_follow=True, classes="events")
        self.detail = DocumentPane(context, classes="detail")
        self.panes = [self.events, self.detail]
        self._dated = False
        # Rows name their client once a second one has been seen.
        self._clients: set[str] = set()
        # The newest row that has been on screen, and how many came after it.
        self._newest_seen: RowPosition | None = None
        self._unseen_count = 0
        self._counter = ThrottledWorker(self, self._count_unseen)

    def _draw(self, row: Row[Entry], width: int) -> Text:
        now, everywhere, is_mixed = self.context.now(), self.context.all_projects, len(self._clients) > 1
        return entry_row(row, width, now, dated=self._dated, with_project=everywhere, with_client=is_mixed)

    def visible_panes(self, width: int) -> list[Pane]:
        # Rows keep the whole width until their details are asked for.
        if self.active is self.events and width < WIDE:
            return [self.events]
        return super().visible_panes(width)

    def activate(self, index: int) -> None:
        if index and not self.is_empty:
            # What is being read must not be replaced by the next arrival.
            self.events.pause()
        super().activate(index)
        self.update_labels()

    def reload(self) -> None:
        self.events.reload()
        self._counter.request()

    async def _count_unseen(self) -> None:
        if self.events.following or self._newest_seen is None:
            return
        try:
            count_after = LivePages(self.handle).count_after
            self._unseen_count = await self.backend.read(
                count_after, self.events.filter, self._newest_seen, _MAX_COUNTED
            )
        except HardwonError:
            return  # The list meets the same error, and reports it.
        self.update_labels()

    def on_rows_changed(self) -> None:
        events = self.events
        if not events.rows:
            return
        last = events.rows[min(events.top + events.page, len(events.rows)) - 1].position
        if events.following or self._newest_seen is None:
            self._newest_seen, self._unseen_count = events.rows[-1].position, 0
        elif last.key > self._newest_seen.key:
            self._newest_seen = last
            self._counter.request()
        columns = (self._dated, len(self._clients) > 1)
        self._dated = not is_today(events.rows[0].record.at, self.context.now())
        self._clients.update(row.record.client for row in events.rows if isinstance(row.record, EventRecord))
        if columns != (self._dated, len(self._clients) > 1):
            events.redraw()

    def update_labels(self) -> None:
        row = self.events.current
        self.detail.show(entry_document(row) if row and self.detail.display else Document())
        status = "following"
        if not self.events.following:
            more = "+" if self._unseen_count >= _MAX_COUNTED else ""
            unseen = f"{self._unseen_count:,}{more} new below, " if self._unseen_count else ""
            status = f"paused, {unseen}{self.keymap.key('move.last')} to follow"
        scope = "all projects" if self.context.all_projects else "all sessions"
        self.events.update_labels(f"Live: {scope}", status, self.why_nothing_is_captured("command"))

    def hints(self) -> list[Hint]:
        return super().hints() if self.events.rows or self.events.search_text else self.first_steps()

    def own_hints(self) -> list[Hint]:
        hints: list[Hint] = [("live.follow", "pause" if self.events.following else "follow")]
        hints += ["live.chain"] if self._chain() else []
        hints += ["live.session"] if self.events.current else []
        if (row := self.events.current) and (isinstance(row.record, EventRecord) or self._chain()):
            hints.append(("live.reject", "restore" if row.rejected else "reject"))
        elif row and not isinstance(row.record, DroppedCall):
            hints.append(("app.brief", "next brief"))
        return [*hints, "live.open_file"] if self._edit() else hints

    def _chain(self) -> str | None:
        row = self.events.current
        return None if row is None or isinstance(row.record, DroppedCall) else row.record.chain

    def _edit(self) -> tuple[str, FileChange] | None:
        entry = self.events.current and self.events.current.record
        return (entry.root, entry.change) if isinstance(entry, EventRecord) and entry.change else None

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if self.active is self.detail and not markdown:
            return self.detail.document.text, "the details"
        entries = await self.events.selected()
        text = "\n".join(map(entry_markdown if markdown else entry_text, entries))
        if len(entries) == 1:
            return text, _NOUNS.get(entry_word(entries[0]), "the command")
        return text, counted(len(entries), "row")

    async def selected_ids(self) -> list[str]:
        await self.events.wait_until_loaded()
        entries = await self.events.selected()
        ids = [entry.id for entry in entries if not isinstance(entry, DroppedCall)]
        if entries and not ids:
            raise UnavailableError("A gap holds nothing to forget.")
        return ids

    async def action_live_follow(self) -> None:
        if self.events.following:
            self.events.pause()
        else:
            self.activate(0)
            await self.events.go_to(LAST)

    async def action_live_chain(self) -> None:
        chain = self._chain()
        if chain is None:
            raise UnavailableError("This row is in no chain. Chains hold failed runs and the attempts between them.")
        await self.show_chain(chain)

    async def action_live_session(self) -> None:
        entry = self.events.current.record if self.events.current else None
        if entry is None or isinstance(entry, DroppedCall):
            raise UnavailableError("This row is of no session.")
        await self.show_session_of(entry.id)

    async def action_live_reject(self) -> None:
        entry = self.events.current and self.events.current.record
        memory = entry.id if isinstance(entry, EventRecord) else self._chain()
        if memory is None:
            raise UnavailableError("Only an event, or the chain behind a recall, can be rejected.")
        # The same key must find the same row, to take this back.
        self.events.pause()
        await self.toggle_rejection(memory, "live.reject")

    def action_live_open_file(self) -> None:
        edit = self._edit()
        if edit is None:
            raise UnavailableError("Only an edit has a file to open.")
        self.open_file(*edit)
