"""Turns a recipe into a note of the person's, which no longer depends on recent commands."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import MAX_HEADLINE, Draft
from hardwon.engine.base.text import one_line
from hardwon.engine.memories.notes import notes_by_prefix
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.notes.write import add_note
from hardwon.engine.recipes.listing import RecipeRecord, load_recipe
from hardwon.engine.store.store import Store


def note_from_recipe(store: Store, caller: Caller, prefix: str) -> NoteRecord:
    caller.require_person("turn a recipe into a note")
    recipe = load_recipe(store, caller, prefix)
    headline = one_line(_as_rule(recipe), MAX_HEADLINE)
    added = add_note(store, caller, Draft(headline, f"{recipe.headline}.", evidence=recipe.evidence))
    return notes_by_prefix(store, caller, added.id)[0]


def _as_rule(recipe: RecipeRecord) -> str:
    where = f" in {recipe.directory}/" if recipe.directory else ""
    if recipe.first:
        return f"When `{recipe.command}` fails{where}, run `{recipe.first}`"
    if not recipe.instead_of:
        return f"To {recipe.purpose}{where}, use `{recipe.command}`"
    if recipe.instead_of == recipe.command:
        return f"Run `{recipe.command}`{where}"
    if recipe.instead_of.startswith(f"{recipe.command} -"):
        return f"Do not use `{recipe.instead_of}`{where}"
    return f"Use `{recipe.command}`, not `{recipe.instead_of}`{where}"
