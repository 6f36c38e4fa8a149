"""`hardwon search`."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.conversations import warn_if_words_are_off
from hardwon.console.cli.filters import narrowing
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.text_output import dim, echo, fit_line
from hardwon.engine.api.filters import SessionFilter
from hardwon.engine.api.quoting import framed, time_of
from hardwon.engine.api.records import EventRecord, headline_of, kind_of
from hardwon.engine.api.search import (
    DEFAULT_BUDGET,
    SEARCH_KINDS,
    Answer,
    Hit,
    Search,
    format_score,
    format_withheld_reason,
)
from hardwon.engine.base.text import SHORT_ID


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--kind", "kinds", type=click.Choice(SEARCH_KINDS), multiple=True, help="Search only these.")
@click.option("--keyword", is_flag=True, help="Match words only, and load no model.")
@click.option("--as-of", metavar="DATE", default="", help="Only what was recorded by the end of that day.")
@click.option("--budget", type=click.IntRange(min=1), default=DEFAULT_BUDGET, show_default=True, metavar="TOKENS")
@click.option("--explain", is_flag=True, help="Also give the parts of each score, and what was withheld.")
@narrowing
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
    wanted: SessionFilter,
    all_projects: bool,
    limit: int,
    as_json: bool,
) -> None:
    """Print what an agent would be given for a query.

    \b
    Example:
      hardwon search "why do totals round up" --explain
    """
    answer = Search(context.listing_handle(all_projects=all_projects)).serve(
        " ".join(words),
        kinds=kinds,
        keyword=keyword,
        as_of=as_of,
        wanted=wanted,
        budget=budget,
        limit=limit,
        explain=explain,
    )
    for notice in filter(None, (answer.notice, answer.cut)):
        say(notice, err=True)
    if answer.declined:
        warn_if_words_are_off(context)
    if as_json:
        print_json(_answer_json(answer, explain))
        return
    lines = []
    for hit in answer.hits:
        lines.append(f"{hit.project or 'no project'}: {hit.text}" if all_projects else hit.text)
        lines += [dim(f"    {format_score(hit.score)}")] if explain else []
    if lines:
        echo(framed("\n".join(lines)) if context.is_agent else wrapped("\n".join(lines)))
    else:
        echo("Nothing relevant is stored." if answer.declined else "No hit fits that budget.")
    if (answer.declined or answer.is_weak) and not context.is_agent:
        say("`hardwon sessions QUERY` lists the nearest sessions, however weak.", err=True)
    for item in answer.withheld:
        if item.memory is not None:
            lead = dim(f"withheld {item.memory.id[:SHORT_ID]}, {format_withheld_reason(item)}:")
            echo(fit_line(lead, headline_of(item.memory)))
    if answer.withheld and context.is_agent:
        reasons = Counter(item.reason for item in answer.withheld)
        echo("withheld: " + ", ".join(f"{reason} ({count})" for reason, count in reasons.items()))


def _answer_json(answer: Answer, explain: bool) -> dict[str, Any]:
    fields = {"hits": [_hit_json(hit, explain) for hit in answer.hits], "declined": answer.declined}
    if not explain:
        return fields
    named = [item for item in answer.withheld if item.id]
    return fields | {
        "withheld": [{"id": item.id, "reason": item.reason, "detail": format_withheld_reason(item)} for item in named],
        "withheld_counts": Counter(item.reason for item in answer.withheld),
    }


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
        "session": hit.session or None,
        "weak": hit.weak,
        "text": hit.text,
    }
    return fields | {"score": asdict(score) | {"prior": score.prior, "total": score.total}} if explain else fields
