"""`hardwon log`."""

import time

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.filters import narrowing
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.record_json import event_json
from hardwon.console.cli.text_output import echo, event_line, note_if_cut, recall_line, screenful
from hardwon.engine.api.events import Events
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.records import EventRecord
from hardwon.engine.api.sessions import SessionFilter

_POLL_SECONDS = 0.1


@click.command("log")
@click.option("--follow", "-f", is_flag=True, help="List oldest first, then each event as it arrives.")
@narrowing
@options.all_projects
@options.limit
@options.as_json
@pass_context
def log_command(
    context: Context, follow: bool, wanted: SessionFilter, all_projects: bool, limit: int, as_json: bool
) -> None:
    """List events, newest first.

    With --follow and --json, each line is one object with the events that arrived together.

    \b
    Example:
      hardwon log --limit 20
    """
    handle = context.listing_handle(all_projects=all_projects)
    limit = screenful(limit)
    events, position = Events(handle).newest(limit=limit, wanted=wanted)
    _print(handle, events[::-1] if follow else events, as_json)
    if not (follow or as_json):
        note_if_cut(len(events), limit)
    if not (events or as_json):
        none_yet = "No events yet. `hardwon` connects your agents, and imports their sessions."
        say("No event matches." if wanted else none_yet, err=True)
    try:
        while follow:
            arrived = Events(handle).arrived_after(position, wanted)
            if arrived:
                position = max(arrived)
                _print(handle, list(arrived.values()), as_json)
            else:
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        pass


def _print(handle: Handle, events: list[EventRecord], as_json: bool) -> None:
    if as_json:
        print_json({"events": [event_json(event) for event in events]})
        return
    recalls = Events(handle).recalls_after([event.id for event in events])
    recall_by_event = {recall.event: recall for recall in recalls}
    for event in events:
        echo(event_line(event, with_project=handle.all_projects))
        if event.id in recall_by_event:
            echo(recall_line(recall_by_event[event.id]))
