"""`hardwon chains`."""

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import chain_lines, say
from hardwon.console.cli.shapes import chain_json, print_json
from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.records import CHAIN_STATUSES


@click.command("chains")
@click.option("--status", type=click.Choice(CHAIN_STATUSES), help="List only chains with this status.")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def chains_command(context: Context, status: str | None, all_projects: bool, limit: int, as_json: bool) -> None:
    """List chains, newest first: each problem, and what it passed after.

    \b
    Example:
      hardwon chains --status reverted
    """
    caller = context.caller(all_projects=all_projects)
    check_fixes(context.store, caller.place)
    chains = list_chains(context.store, caller, status=status, limit=limit)
    if as_json:
        print_json({"chains": [chain_json(chain) for chain in chains]})
        return
    for chain in chains:
        say("\n".join(chain_lines(chain, with_project=all_projects)))
    if not chains:
        click.echo(f"No {status} chains." if status else "No failed commands yet.", err=True)
