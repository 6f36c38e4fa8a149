"""`hardwon search`."""

from collections import Counter

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import SHORT_ID, dim, say
from hardwon.console.cli.shapes import hit_json, print_json
from hardwon.engine.search.quoting import framed
from hardwon.engine.search.search import DEFAULT_BUDGET, SEARCH_KINDS, search


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--kind", "kinds", type=click.Choice(SEARCH_KINDS), multiple=True, help="Search only these.")
@click.option("--keyword", is_flag=True, expose_value=False, help="Match words only, and load no model.")
@click.option("--as-of", metavar="DATE", default="", help="Only what was recorded by then (UTC).")
@click.option("--budget", type=click.IntRange(min=1), default=DEFAULT_BUDGET, show_default=True, metavar="TOKENS")
@click.option("--explain", is_flag=True, help="Also say what was withheld, and why.")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def search_command(
    context: Context,
    words: tuple[str, ...],
    kinds: tuple[str, ...],
    as_of: str,
    budget: int,
    explain: bool,
    all_projects: bool,
    limit: int,
    as_json: bool,
) -> None:
    """Print what an agent would be given for a query.

    \b
    Example:
      hardwon search "why do totals round up" --explain
    """
    caller, query = context.caller(all_projects=all_projects), " ".join(words)
    answer = search(context.store, caller, query, kinds=kinds, as_of=as_of, budget=budget, limit=limit, explain=explain)
    reasons = Counter(withheld.reason for withheld in answer.withheld)
    named = [withheld for withheld in answer.withheld if withheld.id]
    if as_json:
        fields = {"hits": [hit_json(hit) for hit in answer.hits], "declined": answer.declined}
        why = {"withheld": [{"id": w.id, "reason": w.reason} for w in named], "withheld_counts": reasons}
        print_json(fields | why if explain else fields)
        return
    text = "\n".join(hit.text + (dim(f"  ({hit.project})") if all_projects else "") for hit in answer.hits)
    if text:
        say(framed(text) if caller.is_agent else text)
    else:
        say("Nothing relevant is stored." if answer.declined else "No hit fits that budget.")
    for withheld in named:
        say(dim(f"withheld {(withheld.id or '')[:SHORT_ID]}: {withheld.reason}"))
    if reasons and not named:
        say(dim("withheld: " + ", ".join(f"{reason} ({count})" for reason, count in reasons.items())))
