"""`hardwon show`."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import (
    badge,
    clock,
    diff_lines,
    dim,
    event_result,
    event_title,
    reach_words,
    recall_line,
    row,
    say,
    size,
    speaker,
)
from hardwon.console.cli.shapes import full_event_json, history_json, link_json, note_json, print_json, recall_json
from hardwon.console.glyphs import event_word, needs_ascii
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.memories.chains import chain_history
from hardwon.engine.memories.lookup import find_memory, headline_of, kind_of
from hardwon.engine.memories.notes import note_history
from hardwon.engine.memories.proposals import find_proposal
from hardwon.engine.memories.recalls import recalls_after_events
from hardwon.engine.memories.records import (
    ChainHistory,
    ChainRecord,
    EventRecord,
    NoteRecord,
    NoteVersion,
    RecallRecord,
)
from hardwon.engine.memories.usage import record_fetch
from hardwon.engine.search.links import Link, link_tree
from hardwon.engine.search.quoting import framed


@click.command("show")
@click.argument("memory_id", metavar="ID")
@click.option("--history", is_flag=True, help="Also print a note's every version, or a chain's every attempt.")
@options.as_json
@pass_context
def show_command(context: Context, memory_id: str, history: bool, as_json: bool) -> None:
    """Print one memory in full, with its links. Any unique start of its id will do.

    \b
    Example:
      hardwon show 3fa9c2d1
    """
    store, caller = context.store, context.caller()
    memory = find_proposal(store, caller, memory_id) or find_memory(store, caller, memory_id)
    record_fetch(store, caller, [memory.id])
    caller = caller.with_widest_scope()
    links = link_tree(store, caller, memory.id)
    if isinstance(memory, ChainRecord):
        found = chain_history(store, caller, memory.id)
        fields, lines = history_json(found), _chain(found, history)
    elif isinstance(memory, EventRecord):
        recalls = recalls_after_events(store, caller, [memory.id])
        fields = full_event_json(memory) | {"recalls": [recall_json(recall) for recall in recalls]}
        lines = _event(memory, recalls)
    elif isinstance(memory, NoteRecord):
        versions = note_history(store, caller, memory) if history else []
        fields = note_json(memory) | ({"history": [asdict(version) for version in versions]} if history else {})
        lines = _note(memory, versions)
    else:
        fields, lines = recall_json(memory), _recall(memory)
    if as_json:
        print_json(fields | {"links": [link_json(link) for link in links]})
    else:
        text = "\n".join([*lines, *(["", "Links", *_tree(links)] if links else [])])
        say(framed(text) if caller.is_agent else text)


def _tree(links: tuple[Link, ...], indent: str = "") -> Iterator[str]:
    fork, end, stem = ("|- ", "`- ", "|  ") if needs_ascii() else ("├─ ", "└─ ", "│  ")
    for link in links:
        is_last, memory = link is links[-1], link.memory
        status = f" ({memory.status})" if isinstance(memory, NoteRecord) and memory.status != "active" else ""
        lead = f"{indent}{end if is_last else fork}{link.type} {dim(memory.id[:SHORT_ID])} {kind_of(memory)}{status}"
        yield row(lead, headline_of(memory))
        yield from _tree(link.links, indent + ("   " if is_last else stem))


def _note(note: NoteRecord, versions: list[NoteVersion]) -> Iterator[str]:
    yield f"{badge(note.status)}  {note.headline}  {dim(f'{note.confidence} confidence')}"
    claim = f"; claimed as {note.claimed_reach}" if note.claimed_reach != note.reach else ""
    yield from _fields(
        id=note.id,
        proposal=f"{note.proposal.reason} {note.proposal.effect}" if note.proposal else None,
        kind=note.kind + (", done" if note.done else ""),
        written=f"{clock(note.created_at)} by the {note.author}",
        reach=(note.reach if note.reach == "general" else f"{note.reach} {reach_words(note)}") + claim,
        tier=f"{note.tier}-term" + (", pinned" if note.pinned else ""),
        tags=", ".join(note.tags),
        paths=", ".join(note.paths),
        triggers=", ".join(note.triggers),
        corrects=note.replaces if note.status == "pending" else None,
        served=_use(note.served, note.served_at),
        fetched=_use(note.fetched, note.fetched_at),
    )
    yield from ["", note.body] if note.body else ()
    yield from ["", *note.checklist] if note.checklist else ()
    for version in versions:
        yield from ["", dim(f"Version {version.revision}, {clock(version.at)}, by the {version.author}:")]
        yield from (f"  {line}" for line in f"{version.headline}\n{version.body}".rstrip().split("\n"))


def _use(times: int, last: datetime | None) -> str:
    return f"{counted(times, 'time')}, last {clock(last)}" if last else "never"


def _fields(**fields: str | None) -> Iterator[str]:
    return (f"{dim(name.ljust(10))}{value}" for name, value in fields.items() if value)


def _event(event: EventRecord, recalls: list[RecallRecord]) -> Iterator[str]:
    yield f"{badge(event_word(event))}  {event_title(event)}"
    yield from _fields(
        id=event.id,
        when=clock(event.at).rstrip() + ("" if event.live else ", imported"),
        typed=f"by you, in {event.client}" if event.kind == "command" and event.said_by == "person" else None,
        project=event.project + (f", on {event.branch}" if event.branch else ""),
        directory=event.directory,
        session=event.session and f"{event.client} {event.session}" + (event.agent and f" subagent {event.agent}"),
        commit=event.commit and event.commit + (f" {event.headline}" if event.change else ""),
        file=event.path if event.kind == "thread" else None,
        written=speaker(event) if event.kind in ("turn", "thread") else None,
        result=event_result(event) if event.kind in ("command", "edit") else None,
        rejected="withheld from agents" * event.rejected,
        took=None if event.duration_ms is None else f"{event.duration_ms / 1000:.1f} s",
        chain=event.chain and f"{event.chain[:SHORT_ID]} {event.chain_status}",
    )
    for error in event.errors:
        yield from _fields(error=error)
    if event.change:
        yield from ["", *diff_lines(event.change)]
    elif event.excerpt or event.text:
        yield from ["", event.excerpt or event.text]
    for recall in recalls:
        yield from ["", badge("told"), recall.text]


def _recall(recall: RecallRecord) -> Iterator[str]:
    yield f"{badge('told')}  {recall.summary}"
    yield from _fields(
        id=recall.id, when=clock(recall.at), session=recall.session, event=recall.event, chain=recall.chain
    )
    yield from ["", recall.text]


def _chain(history: ChainHistory, every_diff: bool) -> Iterator[str]:
    chain = history.chain
    yield f"{badge(chain.status)}  {chain.command}"
    yield from _fields(id=chain.id, project=chain.project, standing=chain.standing + "; rejected" * chain.rejected)
    for error in chain.errors:
        yield from _fields(error=error)
    yield ""
    for step in history.steps:
        tried = ", ".join([*(f"{change.path} {size(change)}" for change in step.files), *step.commands])
        lead = "after " if step.role in ("fail", "pass") else ""
        words = "; ".join(filter(None, (tried and lead + tried, step.remark)))
        event_id = (step.event.id if step.event else "")[:SHORT_ID].ljust(SHORT_ID)
        yield f"{dim(event_id)}  {clock(step.at)}  {badge(step.role, 6)}  {words}".rstrip()
        for change in step.files if every_diff else ():
            yield from (" " * 10 + line for line in diff_lines(change))
    yield from map(recall_line, history.recalls)
    if chain.fix:
        yield from ["", "It passed after:", *(f"$ {command}" for command in chain.fix.commands)]
        for change in chain.fix.files:
            yield from diff_lines(change)
