"""`hardwon show`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.how import recipe_json, recipe_lines
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import wrapped
from hardwon.console.cli.record_json import full_event_json, history_json, note_json, recall_json
from hardwon.console.cli.session_output import fenced, session_json, session_lines, session_markdown
from hardwon.console.cli.text_output import (
    badge,
    diff_lines,
    dim,
    echo,
    event_result,
    event_title,
    field_lines,
    fit_line,
    format_line_counts,
    format_time,
    reach_words,
    recall_line,
    speaker,
)
from hardwon.console.glyphs import event_word, needs_ascii
from hardwon.engine.api.details import Details, Link
from hardwon.engine.api.notes import when_heard
from hardwon.engine.api.quoting import framed
from hardwon.engine.api.recipes import Recipes
from hardwon.engine.api.records import (
    ChainHistory,
    EventRecord,
    NoteRecord,
    NoteVersion,
    RecallRecord,
    headline_of,
    kind_of,
)
from hardwon.engine.api.sessions import SessionRecord, Sessions
from hardwon.engine.base.text import SHORT_ID, counted


@click.command("show")
@click.argument("memory_id", metavar="ID")
@click.option("--history", is_flag=True, help="Also print a note's versions, and a chain's or session's diffs.")
@click.option("--markdown", is_flag=True, help="Print it as Markdown.")
@options.as_json
@pass_context
def show_command(context: Context, memory_id: str, history: bool, markdown: bool, as_json: bool) -> None:
    """Print one memory or session in full, with its links. Any unique start of its id will do.

    \b
    Example:
      hardwon show 3fa9c2d1
      hardwon show 3fa9c2d1 --markdown > session.md
    """
    if session := Sessions(context.handle()).find_named(memory_id):
        _show_session(context, session, unfolded=history, markdown=markdown, as_json=as_json)
        return
    if recipe := Recipes(context.handle()).find_unless_stored(memory_id):
        text = "\n".join(recipe_lines(recipe))
        if as_json:
            print_json(recipe_json(recipe))
        else:
            echo(framed(text) if context.is_agent else text)
        return
    fields, text = describe_memory(context, memory_id, history=history, markdown=markdown)
    if as_json:
        print_json(fields)
    else:
        echo(text)


def describe_memory(context: Context, memory_id: str, *, history: bool, markdown: bool) -> tuple[dict[str, Any], str]:
    """Return a stored memory's JSON and its text."""
    details = Details(context.handle()).fetch(memory_id)
    memory, links = details.memory, details.links
    if details.history:
        fields, lines = history_json(details.history), _chain_lines(details.history, history)
    elif isinstance(memory, EventRecord):
        fields = full_event_json(memory) | {"recalls": [recall_json(recall) for recall in details.recalls]}
        lines = _event_lines(memory, details.recalls, details.sessions)
        if memory.kind == "commit":
            fields["sessions"] = [{"id": session.id, "title": session.title} for session in details.sessions]
    elif isinstance(memory, NoteRecord):
        fields, lines = note_json(memory), _note_lines(memory, details.versions if history else ())
        if history:
            fields["history"] = [asdict(version) for version in details.versions]
    else:
        assert isinstance(memory, RecallRecord)
        fields, lines = recall_json(memory), _recall_lines(memory)
    text = "\n".join([*lines, *(["", "Links", *_link_lines(links)] if links else [])])
    if markdown:
        text = f"# {headline_of(memory)}\n\n{fenced(click.unstyle(text), 'text')}"
    return fields | {"links": [_link_json(link) for link in links]}, framed(text) if context.is_agent else text


def _show_session(context: Context, session: SessionRecord, *, unfolded: bool, markdown: bool, as_json: bool) -> None:
    events = Sessions(context.handle().with_widest_scope()).events(session.id)
    if as_json:
        fields = {"kind": "session", "headline": session.title, "events": [full_event_json(one) for one in events]}
        print_json(session_json(session) | fields)
    else:
        text = "\n".join((session_markdown if markdown else session_lines)(session, events, unfolded=unfolded))
        echo(framed(click.unstyle(text)) if context.is_agent else text)


def _link_lines(links: tuple[Link, ...], indent: str = "") -> Iterator[str]:
    fork, end, stem = ("|- ", "`- ", "|  ") if needs_ascii() else ("├─ ", "└─ ", "│  ")
    for link in links:
        is_last, memory = link is links[-1], link.memory
        status = f" ({memory.status})" if isinstance(memory, NoteRecord) and memory.status != "active" else ""
        lead = f"{indent}{end if is_last else fork}{link.type} {dim(memory.id[:SHORT_ID])} {kind_of(memory)}{status}"
        yield fit_line(lead, headline_of(memory))
        yield from _link_lines(link.links, indent + ("   " if is_last else stem))


def _note_lines(note: NoteRecord, versions: Sequence[NoteVersion]) -> Iterator[str]:
    yield wrapped(f"{badge(note.status)}  {note.headline}  {dim(f'{note.confidence} confidence')}")
    claim = f"; claimed as {note.claimed_reach}" if note.claimed_reach != note.reach else ""
    fields = field_lines(
        id=note.id,
        proposal=f"{note.proposal.reason} {note.proposal.effect}" if note.proposal else None,
        kind=note.kind + (", done" if note.done else ""),
        written=f"{format_time(note.created_at)} by the {note.author}",
        reach=(note.reach if note.reach == "general" else f"{note.reach} {reach_words(note)}") + claim,
        tier=f"{note.tier}-term" + (", pinned" if note.pinned else ""),
        tags=", ".join(note.tags),
        paths=", ".join(note.paths),
        triggers=", ".join(note.triggers),
        commands=", ".join(note.commands),
        heard=when_heard(note) if note.status in ("active", "pending") and not note.proposal else None,
        corrects=note.replaces if note.status == "pending" else None,
        served=_usage_text(note.served, note.served_at),
        fetched=_usage_text(note.fetched, note.fetched_at),
    )
    yield from map(wrapped, fields)
    yield from ["", wrapped(note.body)] if note.body else ()
    yield from ["", *note.checklist] if note.checklist else ()
    for version in versions:
        yield from ["", dim(f"Version {version.revision}, {format_time(version.at)}, by the {version.author}:")]
        yield from (f"  {line}" for line in f"{version.headline}\n{version.body}".rstrip().split("\n"))


def _usage_text(times: int, last: datetime | None) -> str:
    return f"{counted(times, 'time')}, last {format_time(last)}" if last else "never"


def _event_lines(
    event: EventRecord, recalls: Sequence[RecallRecord], authors: Sequence[SessionRecord]
) -> Iterator[str]:
    yield f"{badge(event_word(event))}  {event_title(event)}"
    yield from field_lines(
        id=event.id,
        when=format_time(event.at).rstrip() + ("" if event.live else ", imported"),
        typed=f"by you, in {event.client}" if event.kind == "command" and event.said_by == "person" else None,
        project=event.project + (f", on {event.branch}" if event.branch else ""),
        directory=event.directory,
        session=event.session and f"{event.client} {event.session}" + (event.agent and f" subagent {event.agent}"),
        commit=event.commit and event.commit + (f" {event.headline}" if event.change else ""),
        file=event.path if event.kind == "thread" else None,
        written=speaker(event) if event.kind in ("turn", "thread") else None,
        result=event_result(event) if event.kind in ("command", "edit") else None,
        rejected="withheld from agents" if event.rejected else None,
        took=None if event.duration_ms is None else f"{event.duration_ms / 1000:.1f} s",
        chain=event.chain and f"{event.chain[:SHORT_ID]} {event.chain_status}",
    )
    for session in authors:
        yield from field_lines(session=f"{session.client} {session.id}  {session.title}")
    for error in event.errors:
        yield from field_lines(error=error)
    if event.change:
        yield from ["", *diff_lines(event.change)]
    elif event.excerpt or event.text:
        yield from ["", event.excerpt or event.text]
    for recall in recalls:
        yield from ["", badge("told"), recall.text]


def _recall_lines(recall: RecallRecord) -> Iterator[str]:
    yield f"{badge('told')}  {recall.summary}"
    yield from field_lines(
        id=recall.id, when=format_time(recall.at), session=recall.session, event=recall.event, chain=recall.chain
    )
    yield from ["", recall.text]


def _chain_lines(history: ChainHistory, every_diff: bool) -> Iterator[str]:
    chain = history.chain
    yield f"{badge(chain.status)}  {chain.command}"
    rejected = "; rejected" if chain.rejected else ""
    yield from field_lines(id=chain.id, project=chain.project, standing=chain.standing + rejected)
    for error in chain.errors:
        yield from map(wrapped, field_lines(error=error))
    yield ""
    for step in history.steps:
        tried = ", ".join([*(f"{change.path} {format_line_counts(change)}" for change in step.files), *step.commands])
        lead = "after " if step.role in ("fail", "pass") else ""
        words = "; ".join(filter(None, (tried and lead + tried, step.remark)))
        event_id = (step.event.id if step.event else "")[:SHORT_ID].ljust(SHORT_ID)
        yield wrapped(f"{dim(event_id)}  {format_time(step.at)}  {badge(step.role, 6)}  {words}".rstrip())
        if every_diff:
            yield from (" " * 10 + line for change in step.files for line in diff_lines(change))
    yield from map(recall_line, history.recalls)
    if chain.fix:
        yield from ["", "It passed after:", *(f"$ {command}" for command in chain.fix.commands)]
        for change in chain.fix.files:
            yield from diff_lines(change)


def _link_json(link: Link) -> dict[str, Any]:
    memory, links = link.memory, [_link_json(inner) for inner in link.links]
    return {
        "type": link.type,
        "id": memory.id,
        "kind": kind_of(memory),
        "headline": headline_of(memory),
        "links": links,
    }
