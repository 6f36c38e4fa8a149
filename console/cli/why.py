"""`hardwon why`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import wrapped
from hardwon.console.cli.text_output import dim, echo, field_lines, fit_line, format_time
from hardwon.engine.api.authorship import Author, Authorship, Why
from hardwon.engine.api.memories import Memories
from hardwon.engine.api.quoting import framed
from hardwon.engine.base.text import SHORT_ID, counted, one_line


@click.command("why")
@click.argument("target", metavar="PATH[:LINE]|COMMIT", type=options.PATH)
@options.limit
@options.as_json
@pass_context
def why_command(context: Context, target: str, limit: int, as_json: bool) -> None:
    """Name the sessions behind a file, a line or a commit, with what was asked and what the agent said.

    They are found by the lines that they wrote, so a rebase or a squash changes nothing. None is named on a guess.

    \b
    Example:
      hardwon why src/cart.py:18
      hardwon why HEAD~2
    """
    found = Why(context.handle()).explain(target, context.directory)
    found = replace(found, authors=found.authors[: limit or None])
    if as_json:
        subject = {"path": found.path or None, "line": found.line, "commit": found.commit or None}
        print_json({**subject, "lines": found.lines, "sessions": [_author_json(author) for author in found.authors]})
    elif not found.authors:
        source = f" It is from commit {_named(context, found.commit)}." if found.line and found.commit else ""
        echo(wrapped(f"No stored session is known to have written it.{source}"))
        for author in found.of_commit[: limit or None]:
            name = author.short_id
            echo(wrapped(f"Session {name} wrote other lines of that commit. `hardwon show {name}` prints it."))
    elif context.is_agent:
        echo(framed(click.unstyle("\n".join(_lines(found)))))
    else:
        for line in _lines(found):
            echo(line)


def _named(context: Context, commit: str) -> str:
    """Its subject may be the only reason on record. An agent gets stored words only in a frame."""
    subject = "" if context.is_agent else Memories(context.handle()).commit_subject(commit)
    return commit[:SHORT_ID] + (subject and f', "{subject}"')


def _author_json(author: Author) -> dict[str, Any]:
    session = author.session
    return {
        "id": session.id,
        "client": session.client,
        "title": session.title,
        "at": author.at,
        "request": author.request or None,
        "said": author.said or None,
        "commit": author.commit or None,
        "edit": author.edit,
        "lines": author.lines,
    }


def _lines(found: Authorship) -> Iterator[str]:
    for author in found.authors:
        session = author.session
        yield fit_line(f"{dim(author.short_id)}  {format_time(author.at)}  {session.client}", session.title)
        fields = field_lines(
            began=one_line(author.opening_request, 200),
            asked=one_line(author.request, 400),
            said=one_line(author.said, 600),
            wrote=None if found.line else f"{author.lines:,} of the {counted(found.lines, 'line')} that can be traced",
            commit=author.commit[:SHORT_ID] if found.path else None,
            edit=author.edit[:SHORT_ID],
        )
        yield from (wrapped(f"  {line}") for line in fields)
