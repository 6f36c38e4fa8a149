"""`hardwon status`."""

from dataclasses import asdict, replace

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.lines import clock, dim, say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.text import counted
from hardwon.engine.clients.daemons import clients_with_daemon_off, daemon_warning
from hardwon.engine.memories.proposals import curator_record
from hardwon.engine.memories.records import Status
from hardwon.engine.memories.status import last_live_by_client, read_status, recent_drops


@click.command("status")
@options.as_json
@pass_context
def status_command(context: Context, as_json: bool) -> None:
    """Say what is remembered of this project, and which agents and shells have reported on it.

    \b
    Example:
      hardwon status --json
    """
    status = read_status(context.store, context.caller())
    status = replace(status, stopped=status.stopped or context.why_session_is_off())
    daemons_off = clients_with_daemon_off(context.home)
    clients = last_live_by_client(context.store, context.caller())
    track = curator_record(context.store, context.caller())
    if as_json:
        print_json(
            {
                "project": status.project,
                "root": status.root,
                "store": status.store_file,
                "counts": status.counts,
                "chains": status.chains,
                "pending": status.pending,
                "curator": asdict(track),
                "last_live_at": status.last_live_at,
                "clients": clients,
                "stopped": status.stopped or None,
                "daemons_off": daemons_off,
                "purge_owed": status.purge_owed,
                "spooled": status.spooled,
                "drops": status.drops,
            }
        )
        return
    drops = recent_drops(context.home)
    rows = {
        "Project": f"{status.project} ({status.root})",
        "Capture": _capture(status),
        "Daemon": " ".join(sentence for client in daemons_off for sentence in daemon_warning(client)),
        "From": ", ".join(f"{client} {clock(at)}" for client, at in clients.items()),
        "Memory": ", ".join(counted(number, kind) for kind, number in status.counts.items()),
        "Chains": ", ".join(f"{number} {name}" for name, number in status.chains.items() if number),
        "Review": f"{counted(status.pending, 'candidate')} waiting for `hardwon review`" if status.pending else "",
        "Curator": str(track) if track.proposed else "",
        "Forget": "unfinished: another process is reading the store, so old bytes remain" * status.purge_owed,
        "Spooled": f"{counted(status.spooled, 'call')} waiting for the store" if status.spooled else "",
        "Dropped": f"{counted(len(drops), 'call')}; last {clock(drops[-1].at)}: {drops[-1].reason}" if drops else "",
        "Store": status.store_file,
    }
    for name, value in rows.items():
        if value:
            say(f"{dim(name.ljust(9))}{value}")


def _capture(status: Status) -> str:
    if status.stopped:
        return f"stopped. {status.stopped}"
    if status.last_live_at is None:
        return "no agent has reported yet. `hardwon setup all` connects yours, and `hardwon doctor` says what is wrong."
    return f"last event {clock(status.last_live_at)}"
