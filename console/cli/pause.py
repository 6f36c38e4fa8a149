"""`hardwon pause` and `hardwon resume`."""

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import say, wrapped
from hardwon.engine.api.capture import Capture

_STATES = {
    "machine": "Capture and recall are paused on this machine. `hardwon resume` restarts them.",
    "project": "Capture and recall are paused in this project. `hardwon resume` restarts them.",
    None: "Capture and recall are on. What happened while they were paused is never imported.",
}
_project = click.option("--project", is_flag=True, help="Only this project, not the whole machine.")


@click.command("pause")
@_project
@click.option("--session", metavar="ID", help="Take one agent session off the record, for good.")
@options.as_json
@pass_context
def pause_command(context: Context, project: bool, session: str | None, as_json: bool) -> None:
    """Stop capture and recall. What happens meanwhile is not imported later.

    \b
    Example:
      hardwon pause --project
    """
    context.require_person("pause capture")
    capture = Capture(context.handle())
    if session is None:
        capture.pause(project_only=project)
        _report(context, as_json)
        return
    if project:
        raise click.UsageError("Give either --project or --session.")
    session = capture.pause_session(session)
    if as_json:
        print_json({"paused": capture.paused_for(), "session": session})
    else:
        say(f"Session {session} is off the record. `hardwon forget --session` erases what is already stored.")


@click.command("resume")
@_project
@options.as_json
@pass_context
def resume_command(context: Context, project: bool, as_json: bool) -> None:
    """Restart capture and recall, for the machine and for this project. `hardwon continue` reopens a session.

    \b
    Example:
      hardwon resume
    """
    context.require_person("resume capture")
    capture = Capture(context.handle())
    was_paused = capture.paused_for()
    capture.resume(project_only=project)
    _report(context, as_json)
    if not was_paused:
        say("Nothing was paused here. To reopen a session, run `hardwon continue`.", err=True)


def _report(context: Context, as_json: bool) -> None:
    scope = Capture(context.handle()).paused_for()
    print_result({"paused": scope}, wrapped(_STATES[scope]), as_json)
