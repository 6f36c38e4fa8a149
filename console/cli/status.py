"""`hardwon status`."""

from dataclasses import asdict, replace

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import wrapped
from hardwon.console.cli.text_output import dim, echo, format_time
from hardwon.engine.api.status import ProjectStatus, Status
from hardwon.engine.base.text import counted

_PURGE_PENDING = "unfinished: another process is reading the store, so old bytes remain"


@click.command("status")
@options.as_json
@pass_context
def status_command(context: Context, as_json: bool) -> None:
    """Say what is remembered of this project, and which agents and shells have reported on it.

    \b
    Example:
      hardwon status --json
    """
    report = ProjectStatus(context.handle()).report()
    status = replace(report.status, stopped=report.status.stopped or context.why_session_is_off())
    clients, curator, drops = report.last_live_by_client, report.curator, report.drops
    if as_json:
        print_json(
            {
                "project": status.project,
                "root": status.root,
                "store": status.store_file,
                "counts": status.counts,
                "chains": status.chains,
                "pending": status.pending,
                "curator": asdict(curator),
                "told": asdict(report.told),
                "last_live_at": status.last_live_at,
                "clients": clients,
                "stopped": status.stopped or None,
                "daemons_off": list(report.daemon_warnings),
                "purge_owed": status.is_purge_pending,
                "spooled": status.spooled,
                "drops": status.drops,
            }
        )
        return
    rows = {
        "Project": f"{status.project} ({status.root})",
        "Capture": _capture(status),
        "Daemon": " ".join(sentence for warning in report.daemon_warnings.values() for sentence in warning),
        "From": ", ".join(f"{client} {format_time(at)}" for client, at in clients.items()),
        "Memory": ", ".join(counted(number, kind) for kind, number in status.counts.items()),
        "Chains": ", ".join(f"{number} {name}" for name, number in status.chains.items() if number),
        "Recalls": str(report.told) if report.told.recalls else "",
        "Review": f"{counted(status.pending, 'candidate')} waiting for `hardwon review`" if status.pending else "",
        "Curator": str(curator) if curator.proposed else "",
        "Forget": _PURGE_PENDING if status.is_purge_pending else "",
        "Spooled": f"{counted(status.spooled, 'call')} waiting for the store" if status.spooled else "",
        "Dropped": f"{counted(len(drops), 'call')}; last {format_time(drops[-1].at)}: {drops[-1].reason}"
        if drops
        else "",
        "Store": status.store_file,
    }
    for name, value in rows.items():
        if value:
            echo(wrapped(f"{dim(name.ljust(9))}{value}"))


def _capture(status: Status) -> str:
    if status.stopped:
        return f"stopped. {status.stopped}"
    if status.last_live_at is None:
        return "no agent has reported yet. `hardwon doctor` says which are connected, and what is left to do."
    return f"last event {format_time(status.last_live_at)}"
