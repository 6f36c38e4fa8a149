"""`hardwon brief`."""

import os

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.text_output import echo
from hardwon.engine.api.briefs import DEFAULT_BYTES, Briefs
from hardwon.engine.api.capture import Capture
from hardwon.engine.base.text import counted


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
    handle = context.handle()
    resolved = [_resolve_path(context.directory, path) for path in paths if path]
    brief = Briefs(handle).for_task(task, resolved, symbols, size or 0)
    if as_json:
        print_json(
            {"text": brief.text, "bytes": len(brief.text.encode()), "ids": brief.ids, "left_out": brief.left_out}
        )
        return
    if brief.text:
        echo(wrapped(brief.text))
    if brief.left_out:
        say(f"{counted(brief.left_out, 'more line')} did not fit. Raise --bytes.", err=True)
    elif not brief.text:
        nothing = f"There is nothing to say in {counted(size, 'byte')}." if size else "There is nothing to say."
        say(Capture(handle).why_stopped() or nothing, err=True)


def _resolve_path(directory: str, path: str) -> str:
    """A shell completes a path from the working directory. Any other is taken from the project's root."""
    from_here = os.path.join(directory, path)
    return from_here if os.path.lexists(from_here) else path
