"""Search: what an agent would be given for a query, what is withheld, and why."""

import asyncio
from collections.abc import Callable

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Document, Prose
from hardwon.console.render.memories import read_document, text_to_copy
from hardwon.console.render.search import Result, agent_document, explanation_document, result_row, result_rows
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.pane import MEDIUM, Pane
from hardwon.console.widgets.row_list import RowList, RowsChanged
from hardwon.engine.api.conversations import words_off_notice
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.records import ChainRecord, EventRecord, NoteRecord, is_rejected, kind_of
from hardwon.engine.api.search import Answer, Search
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

_DEBOUNCE_SECONDS = 0.06
# A model that is loaded usually answers within this, and then the list changes once rather than twice.
_HEAD_START_SECONDS = 0.12

_Query = tuple[str, Handle]


class SearchResults(RowList[Result | str]):
    """Words answer at once, and meaning takes their place when the model has answered.

    A row that is a string is a heading, which the cursor passes over.
    """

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
        """Whether the rows answer the current query, with no better answer on its way."""
        return self._listed == self._query and self._is_best_answer

    @property
    def _query(self) -> _Query:
        return self.search_text.strip(), self.context.handle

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
            await self._run_query(keyword=True)

    async def _search_semantically(self) -> None:
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        while not await self._run_query(keyword=False):
            await asyncio.sleep(_DEBOUNCE_SECONDS)

    async def _run_query(self, *, keyword: bool) -> bool:
        """Say whether the query was still current when its answer came."""
        query = self._query
        text, handle = query
        if not text:
            return True
        try:
            answer = await self.context.backend.read(Search(handle).preview, text, keyword=keyword, explain=True)
            problem = ""
        except HardwonError as error:
            answer, problem = None, str(error)
        if query != self._query:
            return False
        is_best_answer = self.context.sample or not keyword
        if is_best_answer or not self.is_final:
            self._is_best_answer = is_best_answer
            self._show_answer(query, answer, problem)
        self._is_model_loaded |= not keyword
        return True

    def _show_answer(self, query: _Query, answer: Answer | None, problem: str) -> None:
        selected = self.result if query == self._listed else None
        self.answer, self.problem, self._listed = answer, problem, query
        rows = result_rows(answer, everywhere=self.context.all_projects) if answer else []
        places = {row.memory.id: index for index, row in enumerate(rows) if isinstance(row, Result)}
        self.marks &= places.keys()
        self.set_rows(rows, places.get(selected.memory.id, self.cursor) if selected else 0, self.top if selected else 0)

    def is_spacer(self, row: Result | str) -> bool:
        return isinstance(row, str)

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
        await self.action_move(1)


class SearchView(View):
    NAME = "search"
    NOTHING_TO_OPEN = "There is no hit to open."
    BINDINGS = bindings("search.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.results = SearchResults(context, self._draw, classes="results")
        self.detail = DocumentPane(context)
        self.why = DocumentPane(context, classes="why")
        self.panes = [self.results, self.detail, self.why]
        self._as_agent = False
        self._detail_loader = ThrottledWorker(self, self._load_detail)

    def _draw(self, row: Result | str, width: int) -> Text:
        return result_row(row, width, self.context.now(), with_project=self.context.all_projects)

    def enter(self) -> None:
        if not self.results.search_text:
            self.screen.action_find_start()

    def visible_panes(self, width: int) -> list[Pane]:
        if not self.results.rows:
            return [self.results]
        if width >= MEDIUM:
            return self.panes
        return [self.detail] if self.active is self.detail else [self.results, self.why]

    def reload(self) -> None:
        self.results.reload()
        self.update_labels()

    def on_rows_changed(self) -> None:
        self._detail_loader.request()

    async def _load_detail(self) -> None:
        result, answer = self.results.result, self.results.answer
        if result is None or answer is None:
            self.detail.show(Document())
        elif self._as_agent and not self.context.all_projects:
            self.detail.show(agent_document(answer))
        else:
            await self.detail.show_when_read(self.backend.read(read_document, self.handle, result.memory.id))

    def update_labels(self) -> None:
        results, answer = self.results, self.results.answer
        query = results.search_text.strip()
        results.set_title(f"Search: {query}" if query else "Search")
        parts = [f"{len(results.marks)} marked"] if results.marks else []
        if answer is not None:
            parts.append(counted(len(answer.hits), "hit"))
            if not results.is_final:
                parts.append("searching…")
            elif self.context.sample:
                parts.append("words only")
        results.set_status(" · ".join(parts))
        remarks = self._remarks()
        results.set_notice(*remarks)
        results.set_heading(*([*remarks, Prose()] if remarks and results.rows else []))
        self.why.show(explanation_document(results.result) if results.result else Document())

    def _remarks(self) -> list[Block]:
        results, answer = self.results, self.results.answer
        if not results.search_text.strip():
            is_typing = self.screen.status_bar.is_prompting
            advice = "" if is_typing else f"Press {self.keymap.key('find.start')} and type."
            return [
                Prose(f"Ask what an agent might ask. {advice}".strip(), "strong"),
                Prose(),
                Prose("This searches notes, chains, commands, commits and docs,", "muted"),
                Prose("and shows what would be served, what is withheld, and why.", "muted"),
            ]
        if results.problem:
            return [Prose("The search failed.", "strong", "✗ ", "bad"), Prose(results.problem, "bad", "  ")]
        if answer is None or not (results.rows or results.is_final):
            return [Prose("Searching…", "muted")]
        remarks: list[Block] = []
        if answer.declined and results.is_final:
            remarks.append(Prose("Nothing relevant. An agent would be told so.", "strong", "◦ ", "warning"))
            if notice := words_off_notice(self.context.home):
                remarks.append(Prose(notice, "muted", "! ", "warning"))
        if answer.cut:
            remarks.append(Prose(answer.cut, "muted", "! ", "warning"))
        if answer.notice:
            remarks.append(Prose(f"Only words were matched. {answer.notice}", "muted", "! ", "warning"))
        return remarks

    def hints(self) -> list[Hint]:
        result = self.results.result
        if result is None:
            return [("find.start", "search"), "app.quit"]
        if self.active is not self.results:
            return super().hints()
        return [("find.start", "query"), ("pane.open", "open"), *self.own_hints(), "forget.rows", "copy.text"]

    def own_hints(self) -> list[Hint]:
        result = self.results.result
        return [
            ("search.agent_text", "the hit" if self._as_agent else "agent's text"),
            *(["search.session"] if result and not isinstance(result.memory, NoteRecord) else []),
            *(["search.chain"] if self._chain() else []),
            ("search.reject", "restore" if result and is_rejected(result.memory) else "reject"),
        ]

    def _chain(self) -> str | None:
        memory = self.results.result and self.results.result.memory
        if isinstance(memory, ChainRecord):
            return memory.id
        return memory.chain if isinstance(memory, EventRecord) else None

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if isinstance(self.active, DocumentPane) and not markdown:
            await self._detail_loader.wait()
            return self.active.document.text, "the details"
        memories = [result.memory for result in await self.results.selected()]
        text = "\n".join(text_to_copy(memory, markdown=markdown) for memory in memories)
        return text, f"the {kind_of(memories[0])}" if len(memories) == 1 else counted(len(memories), "hit")

    async def selected_ids(self) -> list[str]:
        return [result.memory.id for result in await self.results.selected()]

    def _show_detail(self, *, as_agent: bool) -> None:
        self._as_agent = as_agent
        self._detail_loader.restart()

    def action_pane_back(self) -> None:
        super().action_pane_back()
        if self.active is self.results:
            self._show_detail(as_agent=False)

    def action_search_agent_text(self) -> None:
        if self.context.all_projects:
            key = self.keymap.key("app.projects")
            raise UnavailableError(f"An agent reads only its own project. Press {key} to go back to this one.")
        if self.results.result is None:
            raise UnavailableError("An agent would be given no memory.")
        self.activate(self.panes.index(self.detail))
        self._show_detail(as_agent=not self._as_agent)

    async def action_search_chain(self) -> None:
        chain = self._chain()
        if chain is None:
            raise UnavailableError("This hit is in no chain.")
        await self.show_chain(chain)

    async def action_search_session(self) -> None:
        if self.results.result is None:
            raise UnavailableError("No hit is selected.")
        await self.show_session_of(self.results.result.memory.id)

    async def action_search_reject(self) -> None:
        if self.results.result is None:
            raise UnavailableError("There is no hit to reject.")
        await self.toggle_rejection(self.results.result.memory.id, "search.reject")
