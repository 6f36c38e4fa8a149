"""`hardwon sessions`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.conversations import ask_about_conversations, warn_if_words_are_off
from hardwon.console.cli.filters import narrowing
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.session_output import session_json, session_row
from hardwon.console.cli.text_output import dim, echo, fit_line, note_if_cut, screenful
from hardwon.engine.api.quoting import framed
from hardwon.engine.api.sessions import RankedSession, SessionFilter, SessionRecord, Sessions


@click.command("sessions")
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--branch", default="", help="Only those that worked on this branch.")
@click.option("--path", default="", type=options.PATH, help="Only those that edited this file or folder.")
@click.option("--keyword", is_flag=True, help="Match words only, and load no model.")
@narrowing
@options.all_projects
@options.limit
@options.as_json
@pass_context
def sessions_command(
    context: Context,
    words: tuple[str, ...],
    branch: str,
    path: str,
    keyword: bool,
    wanted: SessionFilter,
    all_projects: bool,
    limit: int,
    as_json: bool,
) -> None:
    """List agents' sessions, newest first. With a query, list those that match it, best first.

    `hardwon show ID` prints one, and `hardwon continue ID` reopens it.

    \b
    Example:
      hardwon sessions --since yesterday
      hardwon sessions "that time the export hung"
    """
    handle, query = context.listing_handle(all_projects=all_projects), " ".join(words).strip()
    ask_about_conversations(context)
    wanted = replace(wanted, branch=branch, path=_from_root(path, context.directory, handle.root))
    limit = screenful(limit, 2 if query else 1)
    ranked = Sessions(handle).rank(query, wanted, limit, keyword=keyword) if query else []
    sessions = [match.session for match in ranked] if query else Sessions(handle).newest(wanted, limit)
    matches = {match.session.id: match for match in ranked}
    if as_json:
        print_json({"sessions": [session_json(one) | _match_json(matches.get(one.id)) for one in sessions]})
    elif sessions:
        text = "\n".join(_lines(sessions, matches, with_project=all_projects))
        echo(framed(click.unstyle(text)) if context.is_agent else text)
        if ranked and not any(match.has_words for match in ranked):
            say("None of these has any of those words. They are only the nearest in meaning.", err=True)
        else:
            note_if_cut(len(sessions), limit)
    elif query or wanted:
        say("No session matches.", err=True)
    else:
        say("No sessions here yet. `hardwon import --agents` reads those that your agents have kept.", err=True)
    if query and all(match.weak for match in ranked):
        warn_if_words_are_off(context)


def _from_root(path: str, directory: str, root: str) -> str:
    """A path is from the working directory if something is there, and else from the project's root."""
    full = os.path.realpath(os.path.join(directory, path))
    relative = os.path.relpath(full, root) if os.path.isabs(path) or os.path.exists(full) else os.path.normpath(path)
    return relative.replace(os.sep, "/") if path and relative != os.curdir else ""


def _match_json(match: RankedSession | None) -> dict[str, Any]:
    return {"excerpt": match.excerpt, "event": match.event, "weak": match.weak} if match else {}


def _lines(
    sessions: Sequence[SessionRecord], matches: dict[str, RankedSession], *, with_project: bool
) -> Iterator[str]:
    id_width = max(len(session.short_id) for session in sessions)
    for session in sessions:
        yield session_row(session, id_width, with_project=with_project)
        if match := matches.get(session.id):
            yield fit_line(dim(("weak" if match.weak else "").rjust(id_width)), match.excerpt)
