"""`hardwon brief`."""

import os

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.text import counted
from hardwon.engine.memories.status import why_stopped
from hardwon.engine.recall.task import DEFAULT_BYTES, task_brief


@click.command("brief")
@click.option("--for", "task", metavar="TEXT", default="", help="The task, in words.")
@click.option(
    "--path", "paths", metavar="PATH", type=options.PATH, multiple=True, help="A file or folder that it will touch."
)
@click.option("--symbol", "symbols", metavar="NAME", multiple=True, help="A name in the code that it will touch.")
@click.option(
    "--bytes",
    "size",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help=f"At most this many. A task's default is {DEFAULT_BYTES}.",
)
@options.as_json
@pass_context
def brief_command(
    context: Context, task: str, paths: tuple[str, ...], symbols: tuple[str, ...], size: int | None, as_json: bool
) -> None:
    """Print the brief that the next session will get, or one for a task.

    \b
    Example:
      hardwon brief
      hardwon brief --for "add partial refunds" --path src/billing --symbol refund_total
    """
    caller = context.caller()
    # A shell completes a path from where one stands; any other is taken from the project's root.
    near = [
        whole if os.path.lexists(whole := os.path.join(context.directory, path)) else path for path in paths if path
    ]
    brief = task_brief(context.store, caller, task, near, symbols, size or 0)
    if as_json:
        print_json(
            {"text": brief.text, "bytes": len(brief.text.encode()), "ids": brief.ids, "left_out": brief.left_out}
        )
        return
    if brief.text:
        say(brief.text)
    if brief.left_out:
        click.echo(f"{counted(brief.left_out, 'more line')} did not fit. Raise --bytes.", err=True)
    elif not brief.text:
        nothing = f"There is nothing to say in {counted(size, 'byte')}." if size else "There is nothing to say."
        click.echo(why_stopped(context.store, caller) or nothing, err=True)
