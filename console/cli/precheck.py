"""`hardwon precheck`."""

from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.text_output import echo
from hardwon.engine.api.precheck import Precheck, stops_commit
from hardwon.engine.base.errors import HardwonError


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
    precheck = Precheck(context.handle())
    concerns = precheck.review_staged()
    if as_json:
        print_json({"warnings": [{"level": concern.level, **asdict(concern)} for concern in concerns]})
    elif concerns:
        echo(precheck.format(concerns))
    if strict and stops_commit(concerns):
        raise HardwonError("The staged change has a warning. Mend it, or dismiss its chain with `hardwon reject ID`.")
