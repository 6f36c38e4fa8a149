"""A list over a history of any length, which holds only the rows around its cursor."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.text import Text

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Prose
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.pages import EVENT_FIELDS, FIRST, LAST, Filter, FilterError, Page, Pages, Row, RowPosition
from hardwon.engine.base.errors import HardwonError

T = TypeVar("T")


class PagedList(RowList[Row[T]], Generic[T]):
    BINDINGS = bindings("rows.mark")
    search_verb = "filter"
    search_example = "word  !word  status:fail  file:cart"

    def __init__(
        self,
        context: AppContext,
        draw: Callable[[Row[T], int], Text],
        source: Callable[[Handle], Pages[T]],
        *,
        can_follow: bool = False,
        fields: Sequence[str] = EVENT_FIELDS,
        classes: str = "",
    ) -> None:
        super().__init__(context, draw, classes=classes)
        # None until the first rows arrive.
        self.window: Page[T] | None = None
        self.following = can_follow
        # How many rows match the filter, and how many there are; None while that is being counted.
        self.counts: tuple[int, int] | None = None
        self.marks: dict[str, RowPosition] = {}
        self.problem: HardwonError | None = None
        self.filter = Filter()
        self._source, self._can_follow = source, can_follow
        self._fields = fields
        self._destination: RowPosition | None = None if can_follow else FIRST
        self._loader = ThrottledWorker(self, self._load)
        self._counter = ThrottledWorker(self, self._recount)

    @property
    def _pages(self) -> Pages[T]:
        return self._source(self.context.handle)

    @property
    def position_text(self) -> str:
        """Where the cursor is in the whole list. With a filter, the count of matches stands in for it."""
        if self.window is None or self.filter:
            return ""
        return f"{self.window.offset + self.cursor + 1:,} of {self.window.total:,}"

    def reload(self) -> None:
        self._loader.request()
        if self.filter:
            self._counter.request()

    def on_resize(self) -> None:
        if self.window is not None and len(self.rows) < self.page:
            self._loader.request()

    async def go_to(self, position: RowPosition) -> None:
        self.following = self._can_follow and position == LAST
        self._destination = None if self.following else position
        self._loader.restart()
        await self.wait_until_loaded()

    def restore_position(self, other: "PagedList[T]") -> None:
        """Start where another list was, with none of its text."""
        self.following = other.following
        if other.current and not other.following:
            self._destination = other.current.position

    async def wait_until_loaded(self) -> None:
        await self._loader.wait()

    def search(self, text: str) -> None:
        self.search_text, self.filter, self.counts = text, Filter.parse(text, self._fields), None
        if self.filter and not self._can_follow:
            self._destination = FIRST
        self._loader.restart(debounce=bool(text))
        self._counter.restart(debounce=True)
        self.post_message(RowsChanged(self))

    async def _load(self) -> None:
        row_before, destination = self.current, self._destination
        start = LAST if self._can_follow else FIRST
        here = row_before.position if row_before else start
        position = LAST if self.following else destination or here
        # Following needs one screen; browsing needs one either side to move into.
        span = self.app.size.height * (1 if self.following else 2)
        was_following = self.following
        try:
            window = await self.context.backend.read(self._pages.page, self.filter, position, span)
        except HardwonError as error:
            self.problem = error
            self.set_rows(() if isinstance(error, FilterError) else self.rows, self.cursor, self.top)
            return
        self.problem, self._destination = None, None
        cursor, row_now = window.cursor, self.current
        if not self.following and destination is None and row_now and (row_now is not row_before or was_following):
            # The cursor moved during the read, and its row decides where it belongs now.
            cursor = next((n for n, row in enumerate(window.rows) if row.position.id == row_now.position.id), -1)
            if cursor < 0:
                self._loader.request()
                return
        if self.following:
            cursor = len(window.rows) - 1
        line = self.page // 2 if destination else self.cursor - self.top
        self.window = window
        self.set_rows(window.rows, cursor, max(0, cursor - line))

    async def _recount(self) -> None:
        if self.filter:
            try:
                self.counts = await self.context.backend.read(self._pages.count, self.filter)
            except HardwonError:
                return  # Reading the rows meets the same error, and reports it.
            self.post_message(RowsChanged(self))

    def pause(self) -> None:
        self.following = False
        self.post_message(RowsChanged(self))

    def move_cursor(self, cursor: int) -> None:
        super().move_cursor(cursor)
        if self.cursor < len(self.rows) - 1:
            self.following = False

    async def action_move(self, count: int) -> None:
        if count < 0 and self.rows:
            self.following = False
        if self._needs_more_rows(count):
            self._loader.request()
            await self.wait_until_loaded()
        await super().action_move(count)
        self._prefetch()

    def scroll_lines(self, count: int) -> None:
        super().scroll_lines(count)
        self._prefetch()

    def _prefetch(self) -> None:
        if not self.following and (self._needs_more_rows(-self.page) or self._needs_more_rows(self.page)):
            # The read would take turns with the painting that the key is waiting for.
            self.call_after_refresh(self._loader.request)

    def _needs_more_rows(self, count: int) -> bool:
        """Say whether scrolling by `count` would need rows that are not held yet."""
        if self.window is None:
            return False
        if count < 0:
            return self.window.more_before and self.top + count < 0
        return self.window.more_after and self.top + self.page + count > len(self.rows)

    async def action_move_first(self) -> None:
        await self.go_to(FIRST)

    async def action_move_last(self) -> None:
        await self.go_to(LAST)

    def is_marked(self, row: Row[T]) -> bool:
        return row.position.id in self.marks

    async def action_rows_mark(self) -> None:
        if self.current is None:
            raise UnavailableError("There is no row to mark.")
        position = self.current.position
        if self.marks.pop(position.id, None) is None:
            self.marks[position.id] = position
        self.following = False
        self.refresh()
        await self.action_move(1)

    async def selected_ids(self) -> list[str]:
        await self.wait_until_loaded()
        return list(self.marks) or ([self.current.position.id] if self.current else [])

    async def selected(self) -> list[T]:
        """Return the marked records as they are now, else the one under the cursor."""
        if not self.marks:
            return [self.current.record] if self.current else []
        records = []
        for position in sorted(self.marks.values(), key=lambda position: position.key):
            window = await self.context.backend.read(self._pages.page, Filter(), position, 1)
            records += [row.record for row in window.rows if row.position.id == position.id]
        return records

    def update_labels(self, title: str, status: str, when_empty: Sequence[Block]) -> None:
        """Label the pane, adding what the filter, the marks or an error have to say."""
        self.set_title(f"{title}  /{self.search_text}" if self.search_text else title)
        matching = "{:,} of {:,} match".format(*self.counts) if self.counts else "counting…"
        parts = [
            f"{len(self.marks)} marked" if self.marks else "",
            matching if self.filter and not self.problem else "",
            status if self.rows else "",
        ]
        self.set_status(" · ".join(filter(None, parts)))
        clears = f"{self.context.keymap.key('pane.back').capitalize()} clears."
        if isinstance(self.problem, FilterError):
            self.set_notice(Prose(str(self.problem), "", "! ", "warning"), Prose(clears, "muted", "  "))
        elif self.problem:
            lead = Prose("The store cannot be read.", "strong", "✗ ", "bad")
            self.set_notice(lead, Prose(), Prose(str(self.problem), "bad", "  "))
        elif self.window is None or (self.filter and not self.counts):
            self.set_notice(Prose("Loading…", "muted"))
        elif self.filter:
            self.set_notice(Prose(f"{matching}. {clears}"))
        else:
            self.set_notice(*when_empty)
