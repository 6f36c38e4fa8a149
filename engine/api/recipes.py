"""The commands that work in a project."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.memories.lookup import memories_by_prefix
from hardwon.engine.notes.from_recipe import note_from_recipe
from hardwon.engine.recipes.listing import (
    RecipeRecord,
    find_recipe,
    list_every_projects_recipes,
    list_recipes,
    reject_recipe,
)

__all__ = ["RecipeRecord", "Recipes"]


class Recipes(Subject):
    matching = bound(list_recipes)
    matching_anywhere = bound(list_every_projects_recipes)
    reject = bound(reject_recipe)
    keep_as_note = bound(note_from_recipe)

    def find_unless_stored(self, prefix: str) -> RecipeRecord | None:
        """Return the recipe with this id, if no stored memory has it. Recipes take longer to look through."""
        is_stored = memories_by_prefix(self._store, self._caller.with_widest_scope(), prefix.strip().lower())
        return None if is_stored else find_recipe(self._store, self._caller, prefix, anywhere=not self._caller.is_agent)
