"""`hardwon search`."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import dim, row, say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.memories.lookup import headline_of, kind_of
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.memories.usage import record_search
from hardwon.engine.search.explaining import format_score, format_withheld_reason
from hardwon.engine.search.quoting import framed, time_of
from hardwon.engine.search.search import DEFAULT_BUDGET, SEARCH_KINDS, Answer, Hit, search


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--kind", "kinds", type=click.Choice(SEARCH_KINDS), multiple=True, help="Search only these.")
@click.option("--keyword", is_flag=True, help="Match words only, and load no model.")
@click.option("--as-of", metavar="DATE", default="", help="Only what was recorded by then (UTC).")
@click.option("--budget", type=click.IntRange(min=1), default=DEFAULT_BUDGET, show_default=True, metavar="TOKENS")
@click.option("--explain", is_flag=True, help="Also give the parts of each score, and what was withheld.")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def search_command(
    context: Context,
    words: tuple[str, ...],
    kinds: tuple[str, ...],
    keyword: bool,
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
    answer = search(
        context.store,
        caller,
        query,
        kinds=kinds,
        keyword=keyword,
        as_of=as_of,
        budget=budget,
        limit=limit,
        explain=explain,
    )
    record_search(context.store, caller, [hit.memory.id for hit in answer.hits])
    for notice in filter(None, (answer.notice, answer.cut)):
        click.echo(notice, err=True)
    if as_json:
        print_json(_fields(answer, explain))
        return
    lines = []
    for hit in answer.hits:
        lines.append(f"{hit.project or 'no project'}: {hit.text}" if all_projects else hit.text)
        lines += [dim(f"    {format_score(hit.score)}")] if explain else []
    if lines:
        say(framed("\n".join(lines)) if caller.is_agent else "\n".join(lines))
    else:
        say("Nothing relevant is stored." if answer.declined else "No hit fits that budget.")
    for item in answer.withheld:
        if item.memory is not None:
            say(
                row(
                    dim(f"withheld {item.memory.id[:SHORT_ID]}, {format_withheld_reason(item)}:"),
                    headline_of(item.memory),
                )
            )
    if answer.withheld and caller.is_agent:
        reasons = Counter(item.reason for item in answer.withheld)
        say("withheld: " + ", ".join(f"{reason} ({count})" for reason, count in reasons.items()))


def _fields(answer: Answer, explain: bool) -> dict[str, Any]:
    fields = {"hits": [_hit_json(hit, explain) for hit in answer.hits], "declined": answer.declined}
    named = [{"id": w.id, "reason": w.reason, "detail": format_withheld_reason(w)} for w in answer.withheld if w.id]
    why = {"withheld": named, "withheld_counts": Counter(item.reason for item in answer.withheld)}
    return fields | why if explain else fields


def _hit_json(hit: Hit, explain: bool) -> dict[str, Any]:
    memory, score = hit.memory, hit.score
    fields = {
        "id": memory.id,
        "kind": kind_of(memory),
        "headline": headline_of(memory),
        "project": hit.project or None,
        "at": time_of(memory),
        "commit": (memory.commit if isinstance(memory, EventRecord) else "") or None,
        "path": hit.path or None,
        "text": hit.text,
    }
    return fields | {"score": asdict(score) | {"prior": score.prior, "total": score.total}} if explain else fields
