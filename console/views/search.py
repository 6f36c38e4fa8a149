"""Search: what an agent would be given for a query, what is withheld, and why."""

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Document, Prose
from hardwon.console.render.memories import memory_copy, read_document
from hardwon.console.render.search import Result, agent_document, result_row, why_document
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.pane import MEDIUM, Pane
from hardwon.console.widgets.search_results import SearchResults
from hardwon.engine.reads.memories import is_rejected, kind_of
from hardwon.engine.reads.records import ChainRecord, EventRecord
from hardwon.engine.text import counted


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
        return result_row(row, width, self.context.now(), with_project=self.context.backend.caller.all_projects)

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
        elif self._as_agent and not self.context.backend.caller.all_projects:
            self.detail.show(agent_document(answer))
        else:
            await self.detail.show_when_read(self.context.backend.read(read_document, result.memory.id))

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
        self.why.show(why_document(results.result) if results.result else Document())

    def _remarks(self) -> list[Block]:
        results, answer = self.results, self.results.answer
        if not results.search_text.strip():
            is_typing = self.screen.status_bar.is_prompting
            advice = "" if is_typing else f"Press {self.context.keymap.key('find.start')} and type."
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
        text = "\n".join(memory_copy(memory, markdown=markdown) for memory in memories)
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
        if self.context.backend.caller.all_projects:
            key = self.context.keymap.key("app.projects")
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

    async def action_search_reject(self) -> None:
        if self.results.result is None:
            raise UnavailableError("There is no hit to reject.")
        await self.toggle_rejection(self.results.result.memory.id, "search.reject")
