"""`hardwon audit`."""

from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.text_output import echo, fit_line, format_time
from hardwon.engine.api.events import Events
from hardwon.engine.base.text import SHORT_ID


@click.command("audit")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def audit_command(context: Context, all_projects: bool, limit: int, as_json: bool) -> None:
    """List every change other than capture, newest first: who, when and which ids, never the content.

    \b
    Example:
      hardwon audit --all-projects
    """
    entries = Events(context.handle(all_projects=all_projects)).audit_trail(limit=limit)
    if as_json:
        print_json({"entries": [asdict(entry) for entry in entries]})
        return
    for entry in entries:
        ids = " ".join(memory[:SHORT_ID] for memory in entry.ids)
        echo(fit_line(f"{format_time(entry.at)}  {entry.actor:7}  {entry.action:9}", ids, entry.project or ""))
    if not entries:
        say("Nothing has been changed yet.", err=True)
