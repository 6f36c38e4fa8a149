"""Recipes: the commands that work here, with their standing and their evidence."""

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Document, Prose, error_line
from hardwon.console.render.recipes import recipe_document, recipe_row, standing_of
from hardwon.console.render.text import has_words, short_id
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.browsing import SessionPages
from hardwon.engine.api.recipes import RecipeRecord, Recipes
from hardwon.engine.base.errors import HardwonError

_WHEN_EMPTY = (
    Prose("No recipe has been learnt here yet.", "strong"),
    Prose(),
    Prose("When a command fails and a near one works, it appears here,", "muted"),
    Prose("and the next agent is told before it makes the same slip.", "muted"),
)


class RecipeList(RowList[RecipeRecord]):
    search_verb = "filter"
    search_example = "test, rejected, or any word"

    def __init__(self, context: AppContext) -> None:
        super().__init__(context, lambda recipe, width: recipe_row(recipe, width, context.now()))
        # None until they have been read.
        self.found: list[RecipeRecord] | None = None
        self.problem: HardwonError | None = None
        self.loader = ThrottledWorker(self, self._load)

    async def _load(self) -> None:
        try:
            self.found = await self.context.backend.read(Recipes(self.context.handle).matching, with_withheld=True)
            self.problem = None
        except HardwonError as error:
            self.problem = error
        self.search(self.search_text)

    async def wait_until_loaded(self) -> None:
        await self.loader.wait()

    def search(self, text: str) -> None:
        self.search_text, selected = text, self.current and self.current.id
        rows = [one for one in self.found or () if has_words(f"{standing_of(one)} {one.purpose} {one.headline}", text)]
        self.set_rows(rows, next((at for at, row in enumerate(rows) if row.id == selected), 0), self.top)


class RecipesView(View):
    NAME = "recipes"
    NOTHING_TO_OPEN = "There is no recipe to open."
    BINDINGS = bindings("recipes.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.recipes, self.detail = RecipeList(context), DocumentPane(context)
        self.panes = [self.recipes, self.detail]
        self._detail_loader = ThrottledWorker(self, self._load_detail)

    def reload(self) -> None:
        self.recipes.loader.request()

    async def reveal(self, item: str, event: str = "") -> None:
        await self.recipes.wait_until_loaded()
        self.recipes.search("")
        self.recipes.move_cursor(next((at for at, row in enumerate(self.recipes.rows) if row.id == item), 0))
        self.activate(1)

    def on_rows_changed(self) -> None:
        self._detail_loader.request()

    async def _load_detail(self) -> None:
        await self.detail.show_when_read(self._read_document(self.recipes.current))

    async def _read_document(self, recipe: RecipeRecord | None) -> Document:
        if recipe is None:
            return Document()
        evidence = await self.backend.read(SessionPages(self.handle).events, recipe.evidence)
        return recipe_document(recipe, evidence, self.context.now())

    def update_labels(self) -> None:
        recipes = self.recipes
        # They are learnt project by project.
        title = f"Recipes of {self.handle.name}" if self.context.all_projects else "Recipes"
        recipes.set_title(f"{title}  /{recipes.search_text}" if recipes.search_text else title)
        recipes.set_status(f"{recipes.cursor + 1} of {len(recipes.rows)}" if recipes.rows else "")
        recipes.set_notice(*self._when_empty())

    def _when_empty(self) -> tuple[Block, ...]:
        recipes = self.recipes
        if recipes.problem:
            return (error_line(recipes.problem),)
        if recipes.found is None:
            return (Prose("Loading…", "muted"),)
        clears = f"{self.keymap.key('pane.back').capitalize()} clears."
        return (Prose(f"0 of {len(recipes.found)} match. {clears}"),) if recipes.search_text else _WHEN_EMPTY

    def hints(self) -> list[Hint]:
        if self.is_empty and not self.recipes.search_text:
            return ["app.quit"]
        return [hint for hint in super().hints() if hint != "forget.rows"]

    def own_hints(self) -> list[Hint]:
        recipe = self.recipes.current
        reject = ("recipes.reject", "restore" if recipe and recipe.rejected else "reject")
        return [reject, "recipes.keep", "recipes.session"] if recipe else []

    async def _current(self) -> RecipeRecord:
        await self.recipes.wait_until_loaded()
        if self.recipes.current is None:
            raise UnavailableError("No recipe is selected.")
        return self.recipes.current

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        recipe = await self._current()
        return (recipe.headline, "the recipe") if markdown else (recipe.first or recipe.command, "the command")

    async def action_recipes_reject(self) -> None:
        recipe = await self._current()
        await self.backend.write(Recipes(self.handle).reject, recipe.id, undo=recipe.rejected)
        self.recipes.loader.restart()
        again = self.keymap.key("recipes.reject")
        withheld = f"Rejected the recipe: withheld from agents. {again} takes that back."
        self.screen.show_message("The recipe is no longer rejected." if recipe.rejected else withheld)

    async def action_recipes_keep(self) -> None:
        note = await self.backend.write(Recipes(self.handle).keep_as_note, (await self._current()).id)
        self.screen.show_message(f"Kept it as note {short_id(note.id)}. {self.keymap.key('view.notes')} shows it.")

    async def action_recipes_session(self) -> None:
        recipe = await self._current()
        if not recipe.evidence:
            raise UnavailableError("This recipe was learnt in another project.")
        await self.show_session_of(recipe.evidence[-1])
