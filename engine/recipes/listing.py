"""Recipes as reads return them, the usual commands among them, and the person's say on each."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.terms import query_terms
from hardwon.engine.base.text import SHORT_ID, one_line
from hardwon.engine.base.text_matching import comparable
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recipes.cookbook import Cookbook, Recipe
from hardwon.engine.recipes.evidence import learn_recipes
from hardwon.engine.recipes.habits import Habit, usual_commands
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import rows
from hardwon.engine.store.recipes import set_recipe_rejected
from hardwon.engine.store.store import Store

_SHORTEST_ID = 4


@dataclass(frozen=True, slots=True)
class RecipeRecord:
    id: str
    # `replacement`, `remedy`, or for a usual command `test`, `lint`, `build` or `run`.
    purpose: str
    # It in one sentence, with its commands in backticks.
    headline: str
    command: str
    # From the root, which is "".
    directory: str
    instead_of: str
    first: str
    sessions: int
    last_passed: datetime
    # `sound`, `weak` or `retired`.
    standing: str
    rejected: bool
    # `project` or `machine`.
    reach: str
    # The ids of the commands that it rests on, where they are this project's.
    evidence: tuple[str, ...]
    # Its project's name, in a list of every project's.
    project: str = ""


def list_recipes(store: Store, caller: Caller, words: str = "", *, with_withheld: bool = False) -> list[RecipeRecord]:
    """Return those that hold most of `words`. `with_withheld` adds, for the person, the retired and the rejected."""
    found = _in_project(store, caller, caller.project(store) or 0, with_withheld)
    return _best_matches(found, words) if words.strip() else found


def list_every_projects_recipes(
    store: Store, caller: Caller, words: str = "", *, with_withheld: bool = False
) -> list[RecipeRecord]:
    """The same for each project that is not archived, with its name. A recipe about the machine is listed once."""
    with store.reading() as db:
        projects = rows(db, "SELECT seq, name FROM projects WHERE NOT archived ORDER BY name")
    by_id: dict[str, RecipeRecord] = {}
    for project, name in projects:
        for recipe in _in_project(store, caller.in_all_projects(), project, with_withheld):
            if recipe.evidence:
                by_id.setdefault(recipe.id, replace(recipe, project=name))
    found = sorted(by_id.values(), key=lambda recipe: -recipe.sessions)
    return _best_matches(found, words) if words.strip() else found


def _in_project(store: Store, caller: Caller, project: int, with_withheld: bool) -> list[RecipeRecord]:
    # A store that cannot be written to still has what was learnt before.
    with suppress(StoreError):
        learn_recipes(store)
    with store.reading() as db:
        key, visible = store.home.key, caller.visible_events(store)
        slips = map(_recipe_record, Cookbook(db, key, project, visible).recipes())
        found = [*slips, *map(_habit_record, usual_commands(db, key, project, visible))]
    if caller.is_agent or not with_withheld:
        found = [recipe for recipe in found if recipe.standing != "retired" and not recipe.rejected]
    if caller.is_agent:
        gate = Gate(store.home, caller.place)
        found = [
            one for one in found if not (gate.is_place_denied or gate.withholds(one.headline, command=one.command))
        ]
    return found


def _best_matches(recipes: list[RecipeRecord], words: str) -> list[RecipeRecord]:
    # "How do I run the tests" asks about tests, and nearly every command has a `run`.
    wanted = {term.removesuffix("ing").removesuffix("s") for term in query_terms(words)} - {""}
    wanted = wanted - {"run", "runn"} or wanted
    scores = [sum(term in comparable(f"{one.purpose} {one.headline}") for term in wanted) for one in recipes]
    return [recipe for recipe, score in zip(recipes, scores, strict=True) if 0 < score == max(scores)]


def find_recipe(store: Store, caller: Caller, prefix: str, *, anywhere: bool = False) -> RecipeRecord | None:
    """With `anywhere`, other projects are looked through if this one does not have it."""
    wanted = prefix.strip().lower()
    if len(wanted) < _SHORTEST_ID:
        return None
    listings = (list_recipes, list_every_projects_recipes) if anywhere else (list_recipes,)
    found = (recipe for listing in listings for recipe in listing(store, caller, with_withheld=True))
    return next((recipe for recipe in found if recipe.id.startswith(wanted)), None)


def load_recipe(store: Store, caller: Caller, prefix: str) -> RecipeRecord:
    if (recipe := find_recipe(store, caller, prefix)) is None:
        raise HardwonError(f"No recipe has the id {one_line(prefix, 40)!r}. `hardwon how --all` lists them.")
    return recipe


def reject_recipe(store: Store, caller: Caller, prefix: str, *, undo: bool = False) -> RecipeRecord:
    """Withhold a recipe from agents, or take that back. Return it as it was."""
    caller.require_person("reject a recipe")
    recipe = load_recipe(store, caller, prefix)
    if undo and not recipe.rejected:
        raise HardwonError(f"{recipe.id[:SHORT_ID]} is not rejected, so there is nothing to undo.")
    with store.writing() as db:
        set_recipe_rejected(db, recipe.id, is_rejected=not undo)
        audit(db, caller.actor, "restore" if undo else "reject", caller.project(store), [recipe.id])
    return recipe


def _recipe_record(recipe: Recipe) -> RecipeRecord:
    advice = recipe.advice
    return RecipeRecord(
        id=recipe.id,
        purpose="remedy" if advice.first else "replacement",
        headline=advice.sentence,
        command=advice.command,
        directory=advice.directory,
        instead_of=advice.instead_of,
        first=advice.first,
        sessions=recipe.cured_sessions,
        last_passed=to_datetime(recipe.last_passed),
        standing=recipe.standing,
        rejected=recipe.is_rejected,
        reach="machine" if advice.is_about_machine else "project",
        evidence=recipe.evidence if recipe.is_own else (),
    )


def _habit_record(habit: Habit) -> RecipeRecord:
    where = f" in {habit.directory}/" if habit.directory else ""
    return RecipeRecord(
        id=habit.id,
        purpose=habit.purpose,
        headline=f"The usual way to {habit.purpose}{where} is `{habit.command}`",
        command=habit.command,
        directory=habit.directory,
        instead_of="",
        first="",
        sessions=habit.sessions,
        last_passed=to_datetime(habit.last_passed),
        standing="sound",
        rejected=habit.is_rejected,
        reach="project",
        evidence=(habit.event,),
    )
