"""The `hardwon note` commands that change no words: list, show, archive, pin, link, publish and the rest."""

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.record_json import note_json
from hardwon.console.cli.show import describe_memory
from hardwon.console.cli.text_output import echo, note_line
from hardwon.engine.api.notes import LINK_TYPES, Notes
from hardwon.engine.api.records import NOTE_STATUSES, NoteRecord
from hardwon.engine.base.drafts import NOTE_KINDS
from hardwon.engine.base.text import SHORT_ID

# By action: its help, and how its result is reported.
_ACTIONS = {
    "archive": ("Withhold notes from agents, and keep them.", "Archived"),
    "restore": ("Bring back archived, rejected or superseded notes. One never accepted returns to review.", "Restored"),
    "promote": ("Make notes long-term, so that they stay.", "Promoted"),
    "demote": ("Make notes short-term, so that they are archived after some sessions.", "Demoted"),
    "pin": ("List notes first, and never archive them unasked.", "Pinned"),
    "unpin": ("Take the pin off notes.", "Unpinned"),
    "done": ("Mark todos as done.", "Finished"),
    "reopen": ("Mark todos as not done.", "Reopened"),
}
_WARNINGS = {
    "public": "This repository is public: once pushed, anyone can read the note, for good.",
    "unknown": "This repository is not known to be private: whoever can read it can read the note, for good.",
}


def print_changed(notes: list[NoteRecord], verb: str, as_json: bool) -> None:
    if as_json:
        print_json({"notes": [note_json(note) for note in notes]})
        return
    for note in notes:
        say(f"{verb} {note.id[:SHORT_ID]}: {note.headline}")


@click.command("list")
@click.option("--status", type=click.Choice((*NOTE_STATUSES, "all")), default="active", show_default=True)
@click.option("--kind", type=click.Choice(NOTE_KINDS))
@options.all_projects
@options.limit
@options.as_json
@pass_context
def list_command(
    context: Context, status: str, kind: str | None, all_projects: bool, limit: int, as_json: bool
) -> None:
    """List notes: the pinned first, then the newest.

    \b
    Example:
      hardwon note list --kind todo
    """
    handle = context.listing_handle(all_projects=all_projects)
    notes = Notes(handle).newest(status=None if status == "all" else status, kind=kind, limit=limit)
    if as_json:
        print_json({"notes": [note_json(note) for note in notes]})
        return
    for note in notes:
        echo(note_line(note))
    if not notes:
        say("No such notes. `hardwon note add` writes one.", err=True)


@click.command("show")
@click.argument("note_id", metavar="ID")
@click.option("--history", is_flag=True, help="Also print its earlier versions.")
@click.option("--markdown", is_flag=True, help="Print it as Markdown.")
@options.as_json
@pass_context
def show_command(context: Context, note_id: str, history: bool, markdown: bool, as_json: bool) -> None:
    """Print a note in full, with when agents hear it and its links.

    \b
    Example:
      hardwon note show 3fa9c2d1
    """
    note = Notes(context.handle()).find(note_id)
    fields, text = describe_memory(context, note.id, history=history, markdown=markdown)
    if as_json:
        print_json({"notes": [fields]})
    else:
        echo(text)


@click.command("link")
@click.argument("note_id", metavar="ID")
@click.argument("kind", metavar="TYPE", type=click.Choice(LINK_TYPES))
@click.argument("target", metavar="TARGET")
@click.option("--remove", is_flag=True, help="Take the link away.")
@options.as_json
@pass_context
def link_command(context: Context, note_id: str, kind: str, target: str, remove: bool, as_json: bool) -> None:
    """Link a note to another memory. TYPE is supersedes, resolves, blocks, relates or evidence.

    \b
    Example:
      hardwon note link 3fa9c2d1 resolves 7c1e04b2
    """
    context.require_person("link notes")
    notes = Notes(context.handle())
    notes.link([note_id], kind, target, remove=remove)
    print_changed([notes.find(note_id)], "Unlinked" if remove else "Linked", as_json)


def _action_command(action: str) -> click.Command:
    summary, verb = _ACTIONS[action]

    @click.command(action, help=f"{summary}\n\n\b\nExample:\n  hardwon note {action} 3fa9c2d1")
    @click.argument("note_ids", metavar="ID...", nargs=-1, required=True)
    @options.as_json
    @pass_context
    def command(context: Context, note_ids: tuple[str, ...], as_json: bool) -> None:
        context.require_person(f"run `note {action}`")
        print_changed(Notes(context.handle()).change(action, note_ids), verb, as_json)

    return command


@click.command("publish")
@click.argument("note_id", metavar="ID")
@options.yes
@options.as_json
@pass_context
def publish_command(context: Context, note_id: str, yes: bool, as_json: bool) -> None:
    """Write a project's note into .hardwon/notes/, for you to commit. It shows the file first.

    \b
    Example:
      hardwon note publish 3fa9c2d1
    """
    from hardwon.engine.api.sharing import Sharing

    context.require_person("publish a note")
    sharing = Sharing(context.handle())
    plan = sharing.plan_publication(note_id)
    for page in plan.pages:
        say(click.style(f"{'New' if page.before is None else 'Changed'}: {page.path}", bold=True), err=as_json)
        click.echo(page.text, err=as_json)
    warning = _WARNINGS.get(plan.visibility) if plan.pages else None
    if warning:
        say(warning, err=True)
    is_written = bool(plan.pages) and confirm("Write it?", yes=yes)
    if is_written and warning:
        is_written = confirm("Publish it even so?", yes=yes)
    if is_written:
        sharing.publish(plan)
    if plan.is_ignored:
        say(f"git ignores {plan.path}. Commit it with `git add -f`, or change the ignore rule.", err=True)
    if as_json:
        files = [{"path": page.path, "text": page.text} for page in plan.pages]
        fields = {"id": plan.id, "path": plan.path, "visibility": plan.visibility, "files": files}
        print_json({"published": is_written or not plan.pages, **fields})
    elif is_written:
        say(f"Wrote {', '.join(page.path for page in plan.pages)}. Commit it to share it.")
    elif not plan.pages:
        say(f"{plan.path} is up to date.")


ACTION_COMMANDS = [list_command, show_command, link_command, publish_command, *map(_action_command, _ACTIONS)]
