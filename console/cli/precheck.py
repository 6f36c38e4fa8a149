"""`hardwon precheck`."""

from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.recall.precheck.review import format_concerns, review_staged, stops_commit


@click.command("precheck")
@click.option("--strict", is_flag=True, help="Exit 1 if there is a warning. A note never counts.")
@options.as_json
@pass_context
def precheck_command(context: Context, strict: bool, as_json: bool) -> None:
    """Warn about staged files: those that undo a recorded fix, and those that an open chain names.

    It also notes unusual churn. `hardwon setup git` runs it before each commit.

    \b
    Example:
      hardwon precheck --strict
    """
    caller = context.caller()
    concerns = review_staged(context.store, caller)
    if as_json:
        print_json({"warnings": [{"level": concern.level, **asdict(concern)} for concern in concerns]})
    elif concerns:
        say(format_concerns(concerns, caller))
    if strict and stops_commit(concerns):
        raise HardwonError("The staged change has a warning. Mend it, or dismiss its chain with `hardwon reject ID`.")
