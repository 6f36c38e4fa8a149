"""`hardwon replay`."""

from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.progress import progress_bar
from hardwon.console.cli.text_output import badge, dim, echo, fit_line, format_time
from hardwon.engine.api.replay import Replay, ReplayedRecall, Replays
from hardwon.engine.base.text import SHORT_ID, counted, format_reasons

_MOMENTS = {"start": "at a start", "prompt": "at a prompt", "before": "before a call", "after": "after a call"}


@click.command("replay")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.PATH)
@click.option("--on", "moments", multiple=True, type=click.Choice(list(_MOMENTS)), help="Print only what is told then.")
@options.as_json
@pass_context
def replay_command(context: Context, paths: tuple[str, ...], moments: tuple[str, ...], as_json: bool) -> None:
    """Print what agents would have been told in these transcripts: files, or folders that hold them.

    They are played in time order through the hooks' own code, in a temporary store that starts empty. Your settings
    and forget rules apply, and your own store is not changed.

    \b
    Example:
      hardwon replay ~/.claude/projects --on after
    """
    with progress_bar() as (begin, progress):
        begin("replay")
        replay = Replays(context.handle()).run(paths, progress)
    told = [recall for recall in replay.recalls if recall.on in (moments or _MOMENTS)]
    if as_json:
        totals = {"sessions": replay.sessions, "calls": replay.calls, "chains": replay.chains}
        print_json({"told": [_recall_json(recall) for recall in told], **totals, "skipped": replay.skipped})
        return
    for recall in told:
        _print_recall(recall)
    echo(_summary(replay))
    if replay.skipped:
        echo(f"Skipped: {format_reasons(replay.skipped)}.", err=True)


def _recall_json(recall: ReplayedRecall) -> dict[str, object]:
    return asdict(recall) | {"call_id": recall.call_id or None, "command": recall.command or None}


def _print_recall(recall: ReplayedRecall) -> None:
    lead = f"{dim(recall.session[:SHORT_ID])}  {format_time(recall.at)}  {badge('told')}"
    echo(fit_line(lead, f"after {recall.command}" if recall.command else _MOMENTS[recall.on]))
    # The frame and its warning are the same every time.
    for line in recall.text.split("\n")[2:-1]:
        echo(f"    {line}")
    echo()


def _summary(replay: Replay) -> str:
    played = f"{counted(replay.sessions, 'session')} and {counted(replay.calls, 'call')}"
    chains = ", ".join(f"{count:,} {status}" for status, count in replay.chains.items())
    counts = {words: sum(recall.on == moment for recall in replay.recalls) for moment, words in _MOMENTS.items()}
    times = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    told = f"{counted(len(replay.recalls), 'recall')}: {times}" if times else "no recall"
    return f"{played} gave {told}." + (f" Chains: {chains}." if chains else "")
