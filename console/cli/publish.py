"""`hardwon note publish`."""

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json

_WARNINGS = {
    "public": "This repository is public: once pushed, anyone can read the note, for good.",
    "unknown": "This repository is not known to be private: whoever can read it can read the note, for good.",
}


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
        click.echo(click.style(f"{'New' if page.before is None else 'Changed'}: {page.path}", bold=True), err=as_json)
        click.echo(page.text, err=as_json)
    warning = _WARNINGS.get(plan.visibility) if plan.pages else None
    if warning:
        click.echo(warning, err=True)
    is_written = bool(plan.pages) and confirm("Write it?", yes=yes)
    if is_written and warning:
        is_written = confirm("Publish it even so?", yes=yes)
    if is_written:
        sharing.publish(plan)
    if plan.is_ignored:
        click.echo(f"git ignores {plan.path}. Commit it with `git add -f`, or change the ignore rule.", err=True)
    if as_json:
        files = [{"path": page.path, "text": page.text} for page in plan.pages]
        fields = {"id": plan.id, "path": plan.path, "visibility": plan.visibility, "files": files}
        print_json({"published": is_written or not plan.pages, **fields})
    elif is_written:
        click.echo(f"Wrote {', '.join(page.path for page in plan.pages)}. Commit it to share it.")
    elif not plan.pages:
        click.echo(f"{plan.path} is up to date.")
