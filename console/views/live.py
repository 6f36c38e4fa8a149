"""Live: every command and edit as it is captured, and what the agent was told."""

from rich.text import Text

from hardwon.console.actions import UnavailableError
from hardwon.console.desk import Desk
from hardwon.console.draw.blocks import Block, Document, Prose
from hardwon.console.draw.events import entry_document, entry_row, entry_text, entry_word
from hardwon.console.draw.export import entry_markdown
from hardwon.console.draw.words import is_today
from hardwon.console.job import Job
from hardwon.console.views.view import WIDE, View
from hardwon.console.widgets.bars import Hint
from hardwon.console.widgets.paged import PagedList
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.reader import Reader
from hardwon.console.widgets.rows import RowsChanged
from hardwon.engine.faults import HardwonError
from hardwon.engine.reads.live import LAST, Entry, Row, Spot, count_live, count_live_after, live_page
from hardwon.engine.reads.records import Drop, EventRecord, FileChange
from hardwon.engine.text import counted

_NOUNS = {"edit": "the diff", "told": "what the agent was told", "gap": "the gap"}
_MOST_COUNTED = 10_000


class LiveView(View):
    NAME = "live"
    DEFAULT_CSS = """
    LiveView { layout: horizontal; }
    LiveView.-wide > .events { width: 3fr; }
    LiveView.-wide > .detail { width: 2fr; }
    """

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.events = PagedList(desk, self._draw, live_page, count_live, tails=True, classes="events")
        self.detail = Reader(desk, classes="detail")
        self.panes = [self.events, self.detail]
        self._dated = False
        # Rows name their client once a second one has been seen.
        self._clients: set[str] = set()
        # The newest row that has been in sight, and how many came after it.
        self._seen: Spot | None = None
        self._unseen = 0
        self._counter = Job(self, self._count_unseen)

    def _draw(self, row: Row[Entry], width: int) -> Text:
        everywhere, is_mixed = self.desk.backend.caller.all_projects, len(self._clients) > 1
        return entry_row(row, width, self.desk.now(), dated=self._dated, with_project=everywhere, with_client=is_mixed)

    def wanted_panes(self, width: int) -> list[Pane]:
        # Rows keep the whole width until their details are asked for.
        if self.active is self.events and (width < WIDE or not self.events.rows):
            return [self.events]
        return super().wanted_panes(width)

    def activate(self, index: int) -> None:
        if index and self.events.current is None:
            raise UnavailableError("There is no event to open.")
        if index:
            # What is being read must not be replaced by the next arrival.
            self.events.pause()
        super().activate(index)
        self.describe()

    def reload(self) -> None:
        self.events.reload()
        self._counter.request()

    async def _count_unseen(self) -> None:
        if self.events.following or self._seen is None:
            return
        try:
            read = self.desk.backend.read(count_live_after, self.events.filter, self._seen, _MOST_COUNTED)
            self._unseen = await read
        except HardwonError:
            return  # The list meets the same fault, and reports it.
        self.describe()

    def on_rows_changed(self, event: RowsChanged) -> None:
        events, now = self.events, self.desk.now()
        if events.rows:
            last = events.rows[min(events.top + events.page, len(events.rows)) - 1].spot
            if events.following or self._seen is None:
                self._seen, self._unseen = events.rows[-1].spot, 0
            elif last.key > self._seen.key:
                self._seen = last
                self._counter.request()
            if self._dated == is_today(events.rows[0].record.at, now):
                self._dated = not self._dated
                events.redraw()
            if len(self._clients) < 2:
                self._clients.update(row.record.client for row in events.rows if isinstance(row.record, EventRecord))
                if len(self._clients) > 1:
                    events.redraw()
        else:
            self.activate(0)
        self.fit_panes()
        self.describe()

    def describe(self) -> None:
        row = self.events.current
        self.detail.show(entry_document(row) if row and self.detail.display else Document())
        status = "following"
        if not self.events.following:
            more = "+" if self._unseen >= _MOST_COUNTED else ""
            unseen = f"{self._unseen:,}{more} new below, " if self._unseen else ""
            status = f"paused, {unseen}{self.desk.keymap.key('move.last')} to follow"
        scope = "all projects" if self.desk.backend.caller.all_projects else "all sessions"
        self.events.describe(f"Live: {scope}", status, self._when_empty())

    def _when_empty(self) -> list[Block]:
        pulse, key = self.desk.pulse, self.desk.keymap.key
        if pulse.stopped:
            return [
                Prose("Nothing is being captured here.", "strong", "! ", "warning"),
                Prose(pulse.stopped, lead="  "),
            ]
        if pulse.connected is None:
            return [Prose("Loading…", "muted")]
        importing = Prose(f"Press {key('app.import')} to import this project's existing sessions.", "muted", "  ")
        if pulse.connected:
            waiting = Prose("Connected. Waiting for your agent's first command.", "strong", "● ", "good")
            return [waiting, Prose(), importing]
        connecting = Prose(f"Press {key('app.connect')} to connect an agent.", "muted", "  ")
        return [
            Prose("No agent is connected yet.", "strong", "◦ ", "warning"),
            Prose(),
            connecting,
            importing,
        ]

    def hints(self) -> list[Hint]:
        if self.events.rows or self.events.search_text:
            return super().hints()
        return ["app.import", "app.quit"] if self.desk.pulse.connected else ["app.connect", "app.import", "app.quit"]

    def own_hints(self) -> list[Hint]:
        hints: list[Hint] = [("live.follow", "pause" if self.events.following else "follow")]
        hints += ["live.chain"] if self._chain() else []
        if (row := self.events.current) and (isinstance(row.record, EventRecord) or self._chain()):
            hints.append(("live.reject", "restore" if row.rejected else "reject"))
        elif row and not isinstance(row.record, Drop):
            hints.append(("app.brief", "next brief"))
        return [*hints, "live.open_file"] if self._edit() else hints

    def _chain(self) -> str | None:
        row = self.events.current
        return None if row is None or isinstance(row.record, Drop) else row.record.chain

    def _edit(self) -> tuple[str, FileChange] | None:
        entry = self.events.current and self.events.current.record
        return (entry.root, entry.change) if isinstance(entry, EventRecord) and entry.change else None

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if self.active is self.detail and not markdown:
            return self.detail.document.text, "the details"
        entries = await self.events.chosen()
        text = "\n".join(map(entry_markdown if markdown else entry_text, entries))
        if len(entries) == 1:
            return text, _NOUNS.get(entry_word(entries[0]), "the command")
        return text, counted(len(entries), "row")

    async def chosen_ids(self) -> list[str]:
        await self.events.settle()
        entries = await self.events.chosen()
        ids = [entry.id for entry in entries if not isinstance(entry, Drop)]
        if entries and not ids:
            raise UnavailableError("A gap holds nothing to forget.")
        return ids

    async def do_live_follow(self) -> None:
        if self.events.following:
            self.events.pause()
        else:
            self.activate(0)
            await self.events.go_to(LAST)

    async def do_live_chain(self) -> None:
        chain = self._chain()
        if chain is None:
            raise UnavailableError("This row is in no chain. Chains hold failed runs and the attempts between them.")
        await self.main.reveal("chains", chain)

    async def do_live_reject(self) -> None:
        entry = self.events.current and self.events.current.record
        memory = entry.id if isinstance(entry, EventRecord) else self._chain()
        if memory is None:
            raise UnavailableError("Only an event, or the chain behind a recall, can be rejected.")
        # The same key must find the same row, to take this back.
        self.events.pause()
        await self.toggle_rejection(memory, "live.reject")

    def do_live_open_file(self) -> None:
        edit = self._edit()
        if edit is None:
            raise UnavailableError("Only an edit has a file to open.")
        self.open_file(*edit)
