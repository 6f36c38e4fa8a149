"""The reader: a session of any length, of which it holds only the lines around its cursor."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual.strip import Strip

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import error_line
from hardwon.console.render.reader_rows import Folds, ReaderRow
from hardwon.console.render.reading import Reading, Request, read_around
from hardwon.console.render.text import fit
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.api.browsing import SessionRecord
from hardwon.engine.base.errors import HardwonError

_MIN_WIDTH = 30
_LEAST_SHARED = 8


@dataclass(frozen=True, slots=True)
class Place:
    """Where the cursor is to go."""

    # An event of the passage; empty for the summary, and None for the last passage.
    event: str | None
    # Chooses among the passage's rows. Where it accepts none, the first is taken.
    accepts: Callable[[ReaderRow], bool] = lambda row: True
    takes_last: bool = False
    # The line of the pane to put it on; None for one near the top.
    y: int | None = None
    # The number of the passage to take instead, if the event has been forgotten.
    near: int = 0
    # Of the rows accepted, the one that has most of this line is taken.
    code: str = ""


_START, _END = Place("", y=0), Place(None, takes_last=True)


class Reader(RowList[ReaderRow]):
    BINDINGS = bindings("find.next", "find.previous")
    search_verb = "find"
    search_example = "text in the words, commands, output or diffs"

    def __init__(self, context: AppContext, *, classes: str = "") -> None:
        super().__init__(context, lambda row, width: row.text, classes=classes)
        self.session: SessionRecord | None = None
        self.folds = Folds()
        self._reading = Reading()
        self._destination: Place | None = None
        self._has_changed = self._seeks_match = False
        # Where the cursor was before it went to the summary.
        self._bookmark: Place | None = None
        self._loader = ThrottledWorker(self, self._load, pause=0)

    def show(self, session: SessionRecord | None, event: str = "", code: str = "") -> None:
        """Turn to a session, at an event if one is given, and there at a line of `code`."""
        is_same = session and self.session and session.id == self.session.id
        self.session = session
        if is_same and not event:
            self._loader.request()
            return
        if not is_same:
            self.folds, self.search_text, self._reading, self._bookmark = Folds(), "", Reading(), None
        self.go_to_event(event, code)

    def go_to_event(self, event: str, code: str = "") -> None:
        if event:
            self.folds = self.folds.revealing(event)
        place = Place(event, lambda row: [own.id for own in row.events] == [event], code=code)
        self.go_to(place if event else _START)

    def reload(self) -> None:
        self._has_changed = True
        self._loader.request()

    def search(self, text: str) -> None:
        self.search_text, self._seeks_match = text, bool(text)
        if text:
            self.folds = self.folds.revealing()
        elif (row := self.current) and row.is_open and len(row.events) == 1:
            # The fold that a match opened stays open while it is being read.
            self.folds = self.folds.revealing(row.events[0].id)
        self._loader.restart(debounce=bool(text))

    async def wait_until_loaded(self) -> None:
        await self._loader.wait()

    async def wait_until_shown(self) -> None:
        """Wait for the rows of a pane that was hidden until now, and so has yet to learn its width."""
        if not self.size.width:
            laid_out = asyncio.Event()
            self.call_after_refresh(laid_out.set)
            await laid_out.wait()
            self._loader.request()
        await self.wait_until_loaded()

    def on_resize(self) -> None:
        self._loader.request()

    def place(self) -> Place | None:
        """Return where the cursor is, in a form that holds no text."""
        row = self.current
        if row is None or not self._reading.passages:
            return None
        offset, y = row.offset, self.cursor - self.top
        first_event = self._reading.passages[row.passage].events[0]
        return Place(first_event, lambda other: other.offset <= offset, takes_last=True, y=y, near=row.passage)

    def go_to(self, place: Place) -> None:
        self._destination = place
        self._loader.restart()

    async def _go_and_wait(self, place: Place) -> None:
        self.go_to(place)
        await self.wait_until_loaded()

    async def _load(self) -> None:
        session = self.session
        if session is None or not self.size.width:
            self._destination = self._destination or self.place()
            self._reading = Reading()
            self.set_rows(())
            return
        # At the end of a session that is still running, the reader follows it.
        place = self._destination or (_END if self._is_at_end() else self.place()) or _START
        wanted, row_before, destination = self.search_text.lower(), self.current, self._destination
        request = Request(
            session=session,
            event=place.event,
            near=place.near,
            width=max(self.size.width - 3, _MIN_WIDTH),
            lines=self.size.height * (1 if self._destination else 2),
            folds=self.folds,
            wanted=wanted,
            now=self.context.now(),
            needs_whole_index=place.event != "" or bool(wanted) or self.has_class("-active"),
        )
        has_changed, self._has_changed = self._has_changed, False
        backend = self.context.backend
        try:
            reading = await backend.read(read_around, backend.handle, request, self._reading, has_changed=has_changed)
        except HardwonError as error:
            self.set_notice(error_line(error))
            return
        centre = reading.centre
        if self._destination is not destination:
            return  # Another pass is on its way.
        if destination is None and self.current is not row_before and self.current:
            # The cursor moved during the read.
            place, centre = self.place() or place, self.current.passage
            if centre not in reading.laid_out:
                self._loader.request()
                return
        self._reading, self._destination = reading, None
        self._put_cursor(place, centre)
        if self._seeks_match and wanted == self.search_text.lower():
            self._seeks_match = False
            if reading.matches and not (self.current and self.current.has_match):
                self._go_to_match(1)

    def _put_cursor(self, place: Place, passage: int) -> None:
        rows = self._reading.rows
        own = [index for index, row in enumerate(rows) if row.passage == passage and not row.is_spacer]
        accepted = [index for index in own if place.accepts(rows[index])] or own[:1] or [0]
        cursor = accepted[-1 if place.takes_last else 0]
        if place.code:
            cursor = max(accepted, key=lambda index: _shared_start(rows[index], place.code))
        y = place.y
        if y is None:
            # The text stays still if the row is already well in view.
            in_view = self.rows[self.top : self.top + self.page * 2 // 3]
            y = next((line for line, row in enumerate(in_view) if row in rows[cursor : cursor + 1]), self.page // 4)
        self.set_rows(rows, cursor, max(0, cursor - y))

    def _is_at_end(self) -> bool:
        row = self.current
        return row is not None and row.passage > 0 and row is self.rows[-1] and not self._has_more(1)

    def _has_more(self, direction: int) -> bool:
        reading = self._reading
        if not reading.laid_out:
            return False
        if direction < 0:
            return min(reading.laid_out) > 0
        return not reading.is_whole or max(reading.laid_out) < len(reading.passages) - 1

    def _needs_more_rows(self, count: int) -> bool:
        return self._has_more(count) and not 0 <= self.top + count <= len(self.rows) - self.page

    def is_spacer(self, row: ReaderRow) -> bool:
        return row.is_spacer or not row.text.plain.strip()

    def draw_row(self, row: ReaderRow, cursor_style: str, is_marked: bool) -> Strip:
        # Beside the list, the cursor shows only where a search has put it.
        has_cursor, width = cursor_style == "cursor" or bool(cursor_style and row.passage), self.size.width
        text = Text.assemble(("> " if has_cursor else "  ", "key"), fit(row.text, width - 3))
        for start, end, style in list(text.spans) if has_cursor else ():
            if style == "match":
                text.stylize("match_current", start, end)
        # Beneath the text, so that a match or a diff keeps its own colours.
        text.pad_right(1)
        text.stylize_before(cursor_style if has_cursor else "")
        return self.context.theme.strip(text, width)

    def on_rows_changed(self) -> None:
        if self._needs_more_rows(-self.page // 2) or self._needs_more_rows(self.page // 2):
            # The read would take turns with the painting that the key is waiting for.
            self.call_after_refresh(self._loader.request)

    @property
    def position_text(self) -> str:
        reading, row, parts = self._reading, self.current, []
        if row and reading.request and reading.request.wanted:
            earlier = sum(count for number, count in reading.matches.items() if number < row.passage)
            earlier += sum(other.has_match for other in reading.laid_out.get(row.passage, [])[: row.offset + 1])
            total = sum(reading.matches.values())
            parts.append(f"match {max(earlier, 1):,} of {total:,}" if total else "no match")
        if row and row.passage and reading.is_whole:
            parts.append(f"{row.passage / (len(reading.passages) - 1):.0%}")
        return " · ".join(parts)

    async def action_move(self, count: int) -> None:
        if self._needs_more_rows(count):
            self._loader.request()
            await self.wait_until_loaded()
        await super().action_move(count)

    async def action_move_first(self) -> None:
        await self._go_and_wait(_START)

    async def action_move_last(self) -> None:
        await self._go_and_wait(_END)

    async def toggle_summary(self) -> None:
        """Go to the summary, or back from it."""
        if self.current and self.current.passage:
            self._bookmark = self.place()
            await self._go_and_wait(_START)
        elif self._bookmark:
            await self._go_and_wait(self._bookmark)

    async def toggle_fold(self, row: ReaderRow) -> None:
        self.folds, here = self.folds.choosing({row.fold: not row.is_open}), self.place()
        if here:
            heading = next(index for index, other in enumerate(self.rows) if other.fold == row.fold)
            y = max(0, heading - self.top)
            # What opens at the foot of the pane needs room to be seen.
            y = y if row.is_open else min(y, self.page * 2 // 3)
            await self._go_and_wait(Place(here.event, lambda other: other.fold == row.fold, y=y))

    async def toggle_all_folds(self) -> None:
        self.folds, here, row = Folds(all_open=not self.folds.all_open), self.place(), self.current
        if here and row:
            place = Place(here.event, lambda other: other.events == row.events, y=here.y) if row.fold else here
            await self._go_and_wait(place)

    async def step(self, direction: int, kind: str = "") -> None:
        """Go to the next passage or the one before, or to the nearest of one kind."""
        if not self._reading.is_whole:
            self._loader.request()
        await self.wait_until_loaded()
        passages, here = self._reading.passages, self.current.passage if self.current else 0
        onward = passages[here + 1 :] if direction > 0 else passages[:here][::-1]
        found = next((passage for passage in onward if kind in ("", passage.kind)), None)
        if found is None:
            raise UnavailableError(f"There is no {'later' if direction > 0 else 'earlier'} {kind or 'turn'}.")
        await self._go_and_wait(Place(found.events[0]))

    async def action_find_again(self, direction: int) -> None:
        await self.wait_until_loaded()
        if not self._reading.matches:
            hint = f"Press {self.context.keymap.key('find.start')} to find something first."
            raise UnavailableError(f'"{self.search_text}" is not in this session.' if self.search_text else hint)
        self._go_to_match(direction)
        await self.wait_until_loaded()

    def _go_to_match(self, direction: int) -> None:
        onward = range(self.cursor + 1, len(self.rows)) if direction > 0 else range(self.cursor - 1, -1, -1)
        index = next((index for index in onward if self.rows[index].has_match), None)
        if index is not None:
            is_on_screen = self.top <= index < self.top + self.page
            self.top = self.top if is_on_screen else max(0, index - self.page // 4)
            self.move_cursor(index)
            return
        # The next one that is not held, else the first of them all.
        numbers, here = list(self._reading.matches)[::direction], self.rows[self.cursor].passage
        number = next((number for number in numbers if (number - here) * direction > 0), numbers[0])
        event = self._reading.passages[number].events[0]
        self._destination = Place(event, lambda row: row.has_match, takes_last=direction < 0)
        self._loader.request()
        self.post_message(RowsChanged(self))


def _shared_start(row: ReaderRow, code: str) -> int:
    """Return how many characters of a line's start are in a row. A long line is wrapped, so no row has it all."""
    text = row.text.plain
    sizes = range(min(len(code), len(text)), min(len(code), _LEAST_SHARED) - 1, -1)
    return next((size for size in sizes if code[:size] in text), 0)
