"""The list of a search. Words answer at once, and meaning takes their place when the model has answered."""

import asyncio
from collections.abc import Callable

from rich.text import Text

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.search import Result, result_rows
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.faults import HardwonError
from hardwon.engine.reads.caller import Caller
from hardwon.engine.search.search import Answer, search

_DEBOUNCE_SECONDS = 0.06
# A model that is loaded usually answers within this, and then the list changes once rather than twice.
_HEAD_START_SECONDS = 0.12

_Query = tuple[str, Caller]


class SearchResults(RowList[Result | str]):
    """A row that is a string is a heading, which the cursor passes over."""

    BINDINGS = bindings("rows.mark")
    search_verb = "search"
    search_example = "a question, an error or a file"

    def __init__(self, context: AppContext, draw: Callable[[Result | str, int], Text], *, classes: str = "") -> None:
        super().__init__(context, draw, classes=classes)
        self.answer: Answer | None = None
        self.problem = ""
        self.marks: set[str] = set()
        # What the rows answer, and whether the answer is the last that it will get.
        self._listed: _Query | None = None
        self._is_best_answer = False
        self._is_model_loaded = False
        self._keyword_search = ThrottledWorker(self, self._search_keywords)
        self._semantic_search = ThrottledWorker(self, self._search_semantically)

    @property
    def result(self) -> Result | None:
        return self.current if isinstance(self.current, Result) else None

    @property
    def is_final(self) -> bool:
        """Whether the rows answer the query as it stands, with no better answer on its way."""
        return self._listed == self._query and self._is_best_answer

    @property
    def _query(self) -> _Query:
        return self.search_text.strip(), self.context.backend.caller

    def search(self, text: str) -> None:
        self.search_text = text
        if not text.strip():
            self.answer, self.problem, self._listed = None, "", None
            self.marks.clear()
            self.set_rows(())
        self._keyword_search.restart(debounce=True)
        self.reload()
        self.post_message(RowsChanged(self))

    def reload(self) -> None:
        self._keyword_search.request()
        # The sample's home has no model. This worker is never abandoned, so a slow model holds one reader at most.
        if not self.context.sample:
            self._semantic_search.request()

    async def wait_until_loaded(self) -> None:
        if not self.is_final:
            await self._keyword_search.wait()

    async def _search_keywords(self) -> None:
        if self._is_model_loaded:
            await asyncio.sleep(_HEAD_START_SECONDS)
        if self.context.sample or not self.is_final:
            await self._ask(keyword=True)

    async def _search_semantically(self) -> None:
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        while not await self._ask(keyword=False):
            await asyncio.sleep(_DEBOUNCE_SECONDS)

    async def _ask(self, *, keyword: bool) -> bool:
        """Say whether the question still stood when its answer came."""
        asked = self._query
        if not asked[0]:
            return True
        try:
            answer, problem = await self.context.backend.read(search, asked[0], keyword=keyword, explain=True), ""
        except HardwonError as error:
            answer, problem = None, str(error)
        if asked != self._query:
            return False
        is_best_answer = self.context.sample or not keyword
        if is_best_answer or not self.is_final:
            self._is_best_answer = is_best_answer
            self._list(asked, answer, problem)
        self._is_model_loaded |= not keyword
        return True

    def _list(self, asked: _Query, answer: Answer | None, problem: str) -> None:
        held = self.result if asked == self._listed else None
        self.answer, self.problem, self._listed = answer, problem, asked
        rows = result_rows(answer, everywhere=asked[1].all_projects) if answer else []
        places = {row.memory.id: index for index, row in enumerate(rows) if isinstance(row, Result)}
        self.marks &= places.keys()
        self.set_rows(rows, places.get(held.memory.id, self.cursor) if held else 0, self.top if held else 0)

    def move_cursor(self, cursor: int) -> None:
        cursor = max(1, min(cursor, len(self.rows) - 1))
        if self.rows and isinstance(self.rows[cursor], str):
            cursor += -1 if cursor < self.cursor else 1
        self.top = 0 if cursor == 1 else self.top
        super().move_cursor(cursor)

    def is_marked(self, row: Result | str) -> bool:
        return isinstance(row, Result) and row.memory.id in self.marks

    async def selected(self) -> list[Result]:
        """Return the marked results, else the one under the cursor."""
        await self.wait_until_loaded()
        marked = [row for row in self.rows if isinstance(row, Result) and self.is_marked(row)]
        return marked or ([self.result] if self.result else [])

    async def action_rows_mark(self) -> None:
        if self.result is None:
            raise UnavailableError("There is no row to mark.")
        self.marks ^= {self.result.memory.id}
        self.refresh()
        await self.move(1)
