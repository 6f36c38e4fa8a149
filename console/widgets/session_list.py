"""The sessions, by day or by rank. It knows them all by id, and reads the records of those near the screen."""

import asyncio
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from rich.text import Text

from hardwon.console.context import AppContext
from hardwon.console.render.sessions import day_heading, session_row
from hardwon.console.render.text import inline, local_time, short_id
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.api.browsing import SessionEnding, SessionPages, SessionRecord
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.memories import Memories
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line

_FILE_LINE = re.compile(r"\S+:\d+")
_MOST_RANKED = 20
# The first frame waits for only this many, and the rest of the screen follows.
_FIRST_RECORDS = 6
# The model waits for a pause in the typing, and words answer meanwhile.
_MODEL_PAUSE_SECONDS = 0.2
_MOST_QUOTED_LINES, _LEAST_WIDTH = 7, 56


class Listed(NamedTuple):
    id: str
    # Its place among the sessions listed, from 1.
    number: int
    # Of a search's hit: the event that matched best.
    event: str = ""
    weak: bool = False
    # Of a line's author: when it wrote the line, which may be long before it ended.
    wrote_at: datetime | None = None
    code: str = ""


class Caption(NamedTuple):
    """A heading, or a hit's excerpt."""

    text: str
    style: str = "accent"


ListRow = Listed | Caption
_Query = tuple[str, Handle]


class SessionList(RowList[ListRow]):
    search_verb = "search"
    search_example = "what it was about, an error, or PATH:LINE"

    def __init__(self, context: AppContext, *, classes: str = "") -> None:
        super().__init__(context, self._draw_session, classes=classes)
        self.records: dict[str, SessionRecord] = {}
        self.problem: HardwonError | None = None
        self.total = 0
        self.remark = ""
        # The session to put the cursor on once the rows arrive.
        self.destination = ""
        # What the rows answer, and the last query that the model answered.
        self._listed: _Query | None = None
        self._understood: _Query | None = None
        self._loader = ThrottledWorker(self, self._load)
        self._record_loader = ThrottledWorker(self, self._load_records, pause=0)
        self._model_loader = ThrottledWorker(self, self._load_by_meaning)

    @property
    def listed(self) -> Listed | None:
        return self.current if isinstance(self.current, Listed) else None

    @property
    def session(self) -> SessionRecord | None:
        return self.records.get(self.listed.id) if self.listed else None

    @property
    def asks_why(self) -> bool:
        return bool(_FILE_LINE.fullmatch(self.search_text.strip()))

    @property
    def is_provisional(self) -> bool:
        """Whether the model may yet reorder the hits, since it has not answered, or has not read every session."""
        is_pending = self._understood != self._query or self.context.capture.embedded is not None
        return bool(self._query[0]) and is_pending and not (self.context.sample or self.asks_why)

    @property
    def is_loaded(self) -> bool:
        return self._listed == self._query

    @property
    def _query(self) -> _Query:
        return self.search_text.strip(), self.context.handle

    def _draw_session(self, row: ListRow, width: int) -> Text:
        if isinstance(row, Caption):
            return Text(row.text, row.style)
        if row.id not in self.records:
            return Text("…", "muted")
        session, now, everywhere = self.records[row.id], self.context.now(), self.context.all_projects
        if row.wrote_at:
            # Its last branch may be one that the line was never on.
            session = replace(session, ended=row.wrote_at, branch="")
        return session_row(session, width, now, dated=bool(row.event), weak=row.weak, with_project=everywhere)

    def is_spacer(self, row: ListRow) -> bool:
        return isinstance(row, Caption)

    def reload(self) -> None:
        if self._understood != self._query:
            self._loader.request()
        # The sample's home has no model.
        if self.search_text.strip() and not self.context.sample:
            self._model_loader.request()

    def search(self, text: str) -> None:
        if not text and self.listed and not self.destination:
            self.destination = self.listed.id
        self.search_text, self._understood = text, None
        self._loader.restart(debounce=bool(text))
        self.reload()
        self.post_message(RowsChanged(self))

    async def wait_until_loaded(self) -> None:
        await self._loader.wait()
        await self._record_loader.wait()

    async def _load(self) -> None:
        await self._read(keyword=True)

    async def _load_by_meaning(self) -> None:
        query = self._query
        await asyncio.sleep(_MODEL_PAUSE_SECONDS)
        if query == self._query and query[0]:
            await self._read(keyword=False)

    async def _read(self, *, keyword: bool) -> None:
        query, backend = self._query, self.context.backend
        text, handle = query
        try:
            if text:
                rows, records = await backend.read(_read_ranked, handle, text, keyword, self.size.width)
            else:
                rows = await backend.read(_read_by_day, handle, self.context.now())
                near = self._ids_near(rows, self._cursor_among(rows, query))
                near = near if self.rows or self.destination else near[:_FIRST_RECORDS]
                records = await backend.read(SessionPages(handle).records, near)
        except HardwonError as error:
            self.problem = error
            self.post_message(RowsChanged(self))
            return
        if query != self._query or (keyword and self._understood == query):
            return
        if self._would_lose_reader(rows, query):
            return
        # A caption with no session below it belongs in the notice of an empty list.
        self.remark = rows[0].text if len(rows) == 1 and isinstance(rows[0], Caption) else ""
        rows = [] if self.remark else rows
        cursor = self._cursor_among(rows, query)
        # A list that has just been made has no height yet.
        page = self.page if self.size.height else self.app.size.height
        y = page // 2 if self.destination else self.cursor - self.top
        self.problem, self.destination, self._listed = None, "", query
        self._understood = None if keyword else query
        self.total = next((row.number for row in reversed(rows) if isinstance(row, Listed)), 0)
        self._set_records(records)
        self.set_rows(rows, cursor, max(0, cursor - y))

    def _would_lose_reader(self, rows: Sequence[ListRow], query: _Query) -> bool:
        """Whether a new ranking lacks the session that is being read."""
        if not (query[0] and query == self._listed and self.listed) or self.has_class("-active"):
            return False
        return not any(isinstance(row, Listed) and row.id == self.listed.id for row in rows)

    def _cursor_among(self, rows: Sequence[ListRow], query: _Query) -> int:
        """The cursor keeps to its session, but the first row keeps it until the model or an import has settled."""
        current, context = self.listed, self.context
        is_filling = context.capture.imported is not None or bool(context.findings)
        is_settling = self.has_class("-active") and (self._understood != query if query[0] else is_filling)
        stays = current and query == self._listed and not (is_settling and current.number == 1)
        wanted = self.destination or (current.id if current and stays else "")
        places = (index for index, row in enumerate(rows) if isinstance(row, Listed) and row.id == wanted)
        return next(places, min(self.cursor, len(rows) - 1) if stays else 0)

    def _ids_near(self, rows: Sequence[ListRow], cursor: int) -> list[str]:
        span = self.app.size.height
        return [row.id for row in rows[max(0, cursor - span) : cursor + span] if isinstance(row, Listed)]

    def _set_records(self, records: dict[str, SessionRecord]) -> None:
        if records != self.records:
            self.records = records
            self.redraw()

    def on_rows_changed(self) -> None:
        if any(session not in self.records for session in self._ids_near(self.rows, self.cursor)):
            self.call_after_refresh(self._record_loader.request)

    async def _load_records(self) -> None:
        missing = [session for session in self._ids_near(self.rows, self.cursor) if session not in self.records]
        try:
            found = await self.context.backend.read(SessionPages(self.context.handle).records, missing)
        except HardwonError:
            return  # The next reload meets the same error, and reports it.
        if found:
            known, near = self.records | found, self._ids_near(self.rows, self.cursor)
            self._set_records({session: known[session] for session in near if session in known})
            self.post_message(RowsChanged(self))

    async def current_session(self) -> SessionRecord | None:
        """Return the session under the cursor, which may have only just got there."""
        await self._loader.wait()
        if self.session is None:
            self._record_loader.request()
            await self._record_loader.wait()
        return self.session


def _read_by_day(handle: Handle, now: datetime) -> list[ListRow]:
    def by_day(endings: list[SessionEnding]) -> Iterator[ListRow]:
        for day, numbered in groupby(enumerate(endings, 1), key=lambda pair: local_time(pair[1].at).date()):
            yield Caption(day_heading(day, local_time(now).date()))
            yield from (Listed(ending.id, number) for number, ending in numbered)

    return list(by_day(SessionPages(handle).endings()))


def _read_authors(handle: Handle, query: str, width: int) -> tuple[list[ListRow], dict[str, SessionRecord]]:
    """Return the sessions behind a line. Raises `HardwonError` if there is no such line."""
    from hardwon.engine.api.authorship import Why

    found = Why(handle).explain(query, handle.root)
    authors = found.authors or found.of_commit
    unknown = Caption(
        f"Its author is unknown. These wrote other lines of its commit, {short_id(found.commit)}", "warning"
    )
    rows: list[ListRow] = [Caption("Wrote that line") if found.authors else unknown] if authors else []
    if found.commit and not authors:
        rows = [_commit_caption(handle, found.commit)]
    for number, author in enumerate(authors, 1):
        asked = {"began": one_line(author.opening_request, 200), "asked": author.request}
        words = asked | {"said": author.said, "commit": short_id(author.commit)} if found.authors else {}
        rows.append(Listed(author.session.id, number, author.edit, wrote_at=author.at, code=found.code))
        rows += [caption for label, text in words.items() for caption in _quoted(label, text, width)]
    return rows, {author.session.id: author.session for author in authors}


def _quoted(label: str, text: str, width: int) -> Iterator[Caption]:
    room = max(width, _LEAST_WIDTH) - 18
    lines = textwrap.wrap(inline(text), room, max_lines=_MOST_QUOTED_LINES, placeholder="…")
    for number, line in enumerate(lines):
        yield Caption(f"       {'' if number else label:7}{line}", "muted")


def _commit_caption(handle: Handle, commit: str) -> Caption:
    subject = inline(Memories(handle).commit_subject(commit))
    return Caption(f"It is from commit {short_id(commit)}" + (subject and f": {subject}"), "muted")


def _read_ranked(
    handle: Handle, query: str, keyword: bool, width: int
) -> tuple[list[ListRow], dict[str, SessionRecord]]:
    # Search is slow to import, and the first frame does not need it.
    from hardwon.engine.api.sessions import Sessions

    rows: list[ListRow] = []
    if _FILE_LINE.fullmatch(query):
        try:
            return _read_authors(handle, query, width)
        except HardwonError as error:
            # A session may still have mentioned it, as in an error.
            rows.append(Caption(inline(str(error)), "warning"))
    hits = Sessions(handle).rank(query, limit=_MOST_RANKED, keyword=keyword)
    rows = rows if hits else []
    if hits and not any(hit.has_words for hit in hits):
        rows.append(Caption("None of these has those words. They are the nearest in meaning.", "warning"))
    for weak, numbered in groupby(enumerate(hits, 1), key=lambda pair: pair[1].weak):
        rows.append(Caption("Weak matches", "warning") if weak else Caption("Best matches"))
        for number, hit in numbered:
            rows += [Listed(hit.session.id, number, hit.event, weak), Caption(f"       {inline(hit.excerpt)}", "muted")]
    return rows, {hit.session.id: hit.session for hit in hits}
