"""`hardwon chains`."""

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.filters import narrowing
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.record_json import chain_json
from hardwon.console.cli.text_output import chain_lines, dim, echo, note_if_cut, screenful
from hardwon.engine.api.chains import Chains
from hardwon.engine.api.records import CHAIN_STATUSES
from hardwon.engine.api.sessions import SessionFilter
from hardwon.engine.base.text import counted


@click.command("chains")
@click.option("--status", type=click.Choice(CHAIN_STATUSES), help="List only chains with this status.")
@click.option("--all", "with_routine", is_flag=True, help="Also list the routine ones. So do a filter and --json.")
@narrowing
@options.all_projects
@options.limit
@options.as_json
@pass_context
def chains_command(
    context: Context,
    status: str | None,
    with_routine: bool,
    wanted: SessionFilter,
    all_projects: bool,
    limit: int,
    as_json: bool,
) -> None:
    """List chains, newest first: each problem, and what it passed after.

    A routine chain is a lint, format or compile slip that was mended at once. Those are only counted.

    \b
    Example:
      hardwon chains --status reverted
    """
    source = Chains(context.listing_handle(all_projects=all_projects))
    folds = not (with_routine or as_json or status or wanted)
    limit = screenful(limit, 3)
    chains = source.newest(status=status, limit=limit, wanted=wanted, with_routine=not folds)
    if as_json:
        print_json({"chains": [chain_json(chain) for chain in chains]})
        return
    for chain in chains:
        echo("\n".join(chain_lines(chain, with_project=all_projects)))
    note_if_cut(len(chains), limit)
    if folds and (folded := source.count_routine()):
        echo(dim(f"And {counted(folded, 'routine chain')}, mended at once. Add --all to list every chain."))
    elif wanted and not chains:
        say("No chain matches.", err=True)
    elif not chains:
        say(f"No {status} chains." if status else "No failed commands yet.", err=True)
