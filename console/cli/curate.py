"""`hardwon curate` and `hardwon consolidate`."""

from dataclasses import asdict

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import say
from hardwon.console.cli.record_json import note_json
from hardwon.console.cli.review import candidate_lines
from hardwon.console.cli.text_output import echo
from hardwon.engine.api.curator import Curator, CuratorReport, copy_prompts
from hardwon.engine.api.review import Review
from hardwon.engine.base.text import counted, format_reasons


@click.command("curate")
@click.option("--session", default="", metavar="ID", help="Curate only this session.")
@click.option("--prompts", is_flag=True, help="Copy the model's prompts to files that you can edit, and name them.")
@options.as_json
@pass_context
def curate_command(context: Context, session: str, prompts: bool, as_json: bool) -> None:
    """Propose notes from what is new in this project's stored sessions. They wait for you in review.

    \b
    Example:
      hardwon sync && hardwon curate
    """
    if prompts:
        context.require_person("change the curator's prompts")
        files = copy_prompts(context.home)
        print_result({"prompts": files}, "\n".join(files), as_json)
        return
    report = Curator(context.handle()).curate(session)
    lead = f"Read {counted(report.sessions, 'session')}" if report.sessions else "Found no session with anything new"
    _report(context, report, lead, as_json, sessions=report.sessions)


@click.command("consolidate")
@options.as_json
@pass_context
def consolidate_command(context: Context, as_json: bool) -> None:
    """Propose to merge near-duplicates, note recurring failures, close todos, and retire unused or contradicted notes.

    Nothing changes until you accept a proposal in review.

    \b
    Example:
      hardwon consolidate
    """
    _report(context, Curator(context.handle()).consolidate(), "Looked over the notes", as_json)


def _report(context: Context, report: CuratorReport, lead: str, as_json: bool, **fields: int) -> None:
    review = Review(context.handle())
    made = [note for note in review.queue() if note.id in report.proposed]
    curator = review.curator_record()
    if report.notice:
        say(report.notice, err=True)
    if report.warning:
        say(f"Warning: {report.warning}", err=True)
    if as_json:
        outcome = {"proposed": len(report.proposed), "candidates": [note_json(note) for note in made]}
        rest = {"skipped": dict(report.skipped), "model_calls": report.model_calls, "warning": report.warning or None}
        print_json(fields | outcome | rest | {"curator": asdict(curator)})
        return
    for note in made:
        echo(candidate_lines(note))
    if report.proposed:
        say(f"{lead}, and proposed {counted(len(report.proposed), 'candidate')} for `hardwon review`.")
    else:
        say(f"{lead}, and proposed nothing.")
    if report.skipped:
        say(f"Skipped: {format_reasons(report.skipped)}.")
    if curator.proposed:
        say(str(curator))
