"""`hardwon show`."""

from collections.abc import Iterator

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import (
    SHORT_ID,
    badge,
    clock,
    diff_lines,
    dim,
    event_result,
    recall_line,
    say,
    size,
)
from hardwon.console.cli.shapes import full_event_json, history_json, print_json, recall_json
from hardwon.console.glyphs import event_word
from hardwon.engine.reads.chains import chain_history
from hardwon.engine.reads.memories import find_memory
from hardwon.engine.reads.recalls import recalls_after_events
from hardwon.engine.reads.records import ChainHistory, ChainRecord, EventRecord, RecallRecord


@click.command("show")
@click.argument("memory_id", metavar="ID")
@click.option("--history", is_flag=True, help="For a chain, also print the diff of every attempt.")
@options.as_json
@pass_context
def show_command(context: Context, memory_id: str, history: bool, as_json: bool) -> None:
    """Print one memory in full, with its links. Any unique start of its id will do.

    \b
    Example:
      hardwon show 3fa9c2d1
    """
    store, caller = context.store, context.caller()
    memory = find_memory(store, caller, memory_id)
    caller = caller if caller.is_agent else caller.everywhere()
    if isinstance(memory, ChainRecord):
        found = chain_history(store, caller, memory.id)
        fields, lines = history_json(found), _chain(found, history)
    elif isinstance(memory, EventRecord):
        recalls = recalls_after_events(store, caller, [memory.id])
        fields = full_event_json(memory) | {"recalls": [recall_json(recall) for recall in recalls]}
        lines = _event(memory, recalls)
    else:
        fields, lines = recall_json(memory), _recall(memory)
    if as_json:
        print_json(fields)
    else:
        say("\n".join(lines))


def _fields(**fields: str | None) -> Iterator[str]:
    return (f"{dim(name.ljust(10))}{value}" for name, value in fields.items() if value)


def _event(event: EventRecord, recalls: list[RecallRecord]) -> Iterator[str]:
    yield f"{badge(event_word(event))}  {event.change.path if event.change else event.command}"
    yield from _fields(
        id=event.id,
        when=clock(event.at) + ("" if event.live else ", imported"),
        project=event.project + (f", on {event.branch}" if event.branch else ""),
        directory=event.directory,
        session=" ".join(
            filter(None, (event.client, event.session, event.agent and f"subagent {event.agent}"))
        ),
        result=event_result(event),
        took=None if event.duration_ms is None else f"{event.duration_ms / 1000:.1f} s",
        chain=event.chain and f"{event.chain[:SHORT_ID]} {event.chain_status}",
    )
    for error in event.errors:
        yield from _fields(error=error)
    if event.change:
        yield from ["", *diff_lines(event.change)]
    elif event.excerpt:
        yield from ["", event.excerpt]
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
    yield from _fields(id=chain.id, project=chain.project, standing=chain.standing)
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
