"""`hardwon log`."""

import time

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import event_line, recall_line, say
from hardwon.console.cli.shapes import event_json, print_json
from hardwon.engine.access.caller import Caller
from hardwon.engine.capture.recorder import collect_spool
from hardwon.engine.memories.events import events_after, list_events, newest_seq
from hardwon.engine.memories.recalls import recalls_after_events
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.store.store import Store

_POLL_SECONDS = 0.1


@click.command("log")
@click.option("--follow", "-f", is_flag=True, help="List oldest first, then each event as it arrives.")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def log_command(context: Context, follow: bool, all_projects: bool, limit: int, as_json: bool) -> None:
    """List events, newest first.

    With --follow and --json, each line is one object with the events that arrived together.

    \b
    Example:
      hardwon log --limit 20
    """
    store, caller = context.store, context.caller(all_projects=all_projects)
    with store.reading():
        seen = newest_seq(store)
        events = list_events(store, caller, limit=limit)
    _print(store, caller, events[::-1] if follow else events, as_json)
    if not (events or as_json):
        click.echo("No events yet. `hardwon setup all` connects your agents; `hardwon sync` imports.", err=True)
    try:
        while follow:
            collect_spool(store)
            arrived = events_after(store, caller, seen)
            if arrived:
                seen = max(arrived)
                _print(store, caller, list(arrived.values()), as_json)
            else:
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        pass


def _print(store: Store, caller: Caller, events: list[EventRecord], as_json: bool) -> None:
    if as_json:
        print_json({"events": [event_json(event) for event in events]})
        return
    told = {recall.event: recall for recall in recalls_after_events(store, caller, [e.id for e in events])}
    for event in events:
        say(event_line(event, with_project=caller.all_projects))
        if event.id in told:
            say(recall_line(told[event.id]))
