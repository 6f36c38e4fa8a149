"""`hardwon how`."""

from collections.abc import Iterator
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import wrapped
from hardwon.console.cli.record_json import note_json
from hardwon.console.cli.text_output import dim, echo, field_lines, format_time
from hardwon.engine.api.quoting import framed
from hardwon.engine.api.recipes import RecipeRecord, Recipes
from hardwon.engine.base.text import SHORT_ID, counted


@click.command("how")
@click.argument("words", nargs=-1)
@click.option("--all", "with_withheld", is_flag=True, help="Also list those that have retired or were rejected.")
@click.option("--keep", metavar="ID", help="Turn a recipe into a note.")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def how_command(
    context: Context,
    words: tuple[str, ...],
    with_withheld: bool,
    keep: str | None,
    all_projects: bool,
    limit: int,
    as_json: bool,
) -> None:
    """List the commands that work here: what replaced a slip, what had to come first, and the usual checks.

    They are learnt from what agents and your shell have run. `hardwon reject ID` withholds one from agents.

    \b
    Example:
      hardwon how test
    """
    recipes = Recipes(context.handle(all_projects=all_projects))
    if keep is not None:
        context.require_person("turn a recipe into a note")
        note = recipes.keep_as_note(keep)
        print_result(note_json(note), f"Added note {note.id[:SHORT_ID]}: {note.headline}", as_json)
        return
    matching = recipes.matching_anywhere if all_projects else recipes.matching
    found = matching(" ".join(words), with_withheld=with_withheld)[: limit or None]
    if as_json:
        print_json({"recipes": [recipe_json(recipe) | _project_json(recipe) for recipe in found]})
    elif not found:
        echo("No recipe has those words." if words else "No recipe yet. They are learnt as commands are run here.")
    else:
        text = "\n".join(map(_line, found))
        echo(framed(click.unstyle(text)) if context.is_agent else text)


def recipe_json(recipe: RecipeRecord) -> dict[str, Any]:
    return {
        "id": recipe.id,
        "kind": "recipe",
        "purpose": recipe.purpose,
        "headline": recipe.headline,
        "command": recipe.command,
        "directory": recipe.directory or ".",
        "instead_of": recipe.instead_of or None,
        "first": recipe.first or None,
        "sessions": recipe.sessions,
        "last_passed": recipe.last_passed,
        "standing": recipe.standing,
        "rejected": recipe.rejected,
        "reach": recipe.reach,
        "evidence": recipe.evidence,
    }


def _project_json(recipe: RecipeRecord) -> dict[str, str]:
    return {"project": recipe.project} if recipe.project else {}


def recipe_lines(recipe: RecipeRecord) -> Iterator[str]:
    yield wrapped(recipe.headline)
    yield from field_lines(
        id=recipe.id,
        standing=recipe.standing + ("; rejected" if recipe.rejected else ""),
        reach=f"project {recipe.project}" if recipe.project and recipe.reach == "project" else f"this {recipe.reach}",
        seen=f"in {counted(recipe.sessions, 'session')}",
        passed=format_time(recipe.last_passed),
        evidence=" ".join(event[:SHORT_ID] for event in recipe.evidence) or _elsewhere(recipe),
        withhold="" if recipe.rejected else f"`hardwon reject {recipe.id[:SHORT_ID]}`",
    )


def _elsewhere(recipe: RecipeRecord) -> str:
    return "in another project" if recipe.reach == "machine" else ""


def _line(recipe: RecipeRecord) -> str:
    state = "rejected" if recipe.rejected else "" if recipe.standing == "sound" else recipe.standing
    facts = ", ".join(filter(None, [recipe.project, counted(recipe.sessions, "session"), state]))
    return wrapped(f"{dim(recipe.id[:SHORT_ID])}  {recipe.headline}  {dim(facts)}")
