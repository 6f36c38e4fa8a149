"""`hardwon review` and `hardwon reject`."""

import sys
from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.record_json import note_json
from hardwon.console.cli.text_output import dim, echo, note_line
from hardwon.engine.api.memories import Memories
from hardwon.engine.api.notes import when_heard
from hardwon.engine.api.recipes import Recipes
from hardwon.engine.api.records import NoteRecord, headline_of, kind_of
from hardwon.engine.api.review import Review
from hardwon.engine.base.text import SHORT_ID, counted


@click.group("review", invoke_without_command=True)
@options.all_projects
@click.option("--json", "as_json", is_flag=True, help="Print the queue as `review list` does, and open no console.")
@click.pass_context
def review_command(ctx: click.Context, all_projects: bool, as_json: bool) -> None:
    """Go through the candidates, oldest first, with one key for each decision.

    \b
    Example:
      hardwon review
    """
    if ctx.invoked_subcommand is not None:
        options.refuse_group_flags(ctx)
        return
    context: Context = ctx.obj
    context.require_person("review candidates")
    if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
        from hardwon.console.cli.console import open_console

        open_console(context, view="review", all_projects=all_projects)
    else:
        ctx.invoke(list_command, all_projects=all_projects, as_json=as_json)
        say("Going through them needs a terminal. `hardwon review accept ID` decides one.", err=True)


@review_command.command("list")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def list_command(context: Context, all_projects: bool, limit: int, as_json: bool) -> None:
    """List the candidates, oldest first. An agent gets only their number.

    \b
    Example:
      hardwon review list --json
    """
    review = Review(context.listing_handle(all_projects=all_projects))
    count, candidates = review.count(), review.queue(limit=limit)
    curator = review.curator_record()
    if as_json:
        fields = {"count": count, "candidates": [note_json(note) for note in candidates]}
        print_json(fields if context.is_agent else fields | {"curator": asdict(curator)})
        return
    for note in candidates:
        echo(candidate_lines(note))
    say(f"{counted(count, 'candidate')} waiting." if count else "All reviewed.")
    if curator.proposed and not context.is_agent:
        say(str(curator))


def candidate_lines(note: NoteRecord) -> str:
    """A proposal's headline is that of the note it is about, so a second line says what is proposed."""
    if note.proposal:
        return wrapped(f"{note_line(note)}\n    {note.proposal.reason} {note.proposal.effect}")
    replaces = f"\n    Accepting it replaces note {note.replaces[:SHORT_ID]}." if note.replaces else ""
    return f"{note_line(note)}\n{dim(wrapped(f'    Agents will hear it {when_heard(note)}.'))}{replaces}"


def _decision_command(name: str) -> None:
    summary = f"{name.capitalize()} candidates, all of them or none."
    examples = f"  hardwon review {name} 3fa9c2d1 --yes\n  hardwon review {name} --all --tag claude-mem"

    @review_command.command(name, help=f"{summary}\n\n\b\nExample:\n{examples}")
    @click.argument("note_ids", metavar="[ID]...", nargs=-1)
    @click.option("--all", "every", is_flag=True, help="Take every candidate that waits, in place of ids.")
    @click.option("--tag", metavar="TAG", help="With --all, only those that have this tag.")
    @click.option("--all-projects", is_flag=True, help="With --all, those of every project.")
    @options.yes
    @options.as_json
    @pass_context
    def command(
        context: Context,
        note_ids: tuple[str, ...],
        every: bool,
        tag: str | None,
        all_projects: bool,
        yes: bool,
        as_json: bool,
    ) -> None:
        context.require_person(f"{name} a note")
        has_filter = tag is not None or all_projects
        if bool(note_ids) == every or (note_ids and has_filter):
            raise click.UsageError("Give either ids, or --all with any of --tag and --all-projects.")
        review = Review(context.listing_handle(all_projects=all_projects))
        if note_ids:
            notes = review.find_all(note_ids)
        elif tag is not None:
            notes = review.queue_with_tag(tag)
        else:
            notes = review.queue()
        if not yes:
            for note in notes:
                body = () if every else (*note.body.splitlines(), *note.checklist)
                echo(candidate_lines(note) + wrapped("".join(f"\n    {line}" for line in body)), err=as_json)
        agreed = bool(notes) and confirm(f"{name.capitalize()} {counted(len(notes), 'candidate')}?", yes=yes)
        if agreed:
            decide = review.accept if name == "accept" else review.reject
            decide(notes)
        if as_json:
            print_json({"decided": agreed, "candidates": [note_json(note) for note in review.reload(notes)]})
        elif agreed:
            say(f"{name.capitalize()}ed {counted(len(notes), 'candidate')}.")
        elif not notes:
            say("No such candidate is waiting.")


_decision_command("accept")
_decision_command("reject")


@click.command("reject")
@click.argument("memory_id", metavar="ID")
@click.option("--undo", is_flag=True, help="Let agents see it again.")
@options.as_json
@pass_context
def reject_command(context: Context, memory_id: str, undo: bool, as_json: bool) -> None:
    """Withhold an event, chain, recipe or note from agents. A recall's id stands for the chain behind it.

    \b
    Example:
      hardwon reject 3fa9c2d1
    """
    context.require_person("reject a memory")
    recipes = Recipes(context.handle())
    if recipe := recipes.find_unless_stored(memory_id):
        recipes.reject(recipe.id, undo=undo)
        text = f"{'Restored' if undo else 'Withheld from agents:'} recipe {recipe.id[:SHORT_ID]}, {recipe.headline}"
        print_result({"id": recipe.id, "kind": "recipe", "rejected": not undo}, text, as_json)
        return
    memory = Memories(context.handle()).reject(memory_id, undo=undo)
    if as_json:
        print_json({"id": memory.id, "kind": kind_of(memory), "rejected": not undo})
    elif isinstance(memory, NoteRecord) and memory.proposal:
        say(f"{'Restored' if undo else 'Rejected'} the proposal to {memory.proposal.action}: {memory.headline}")
    else:
        verb = "Restored" if undo else "Withheld from agents:"
        say(f"{verb} {kind_of(memory)} {memory.id[:SHORT_ID]}, {headline_of(memory)}")
