"""`hardwon continue`."""

import os
import shlex
import signal
import subprocess
import sys
import time

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import wrapped
from hardwon.console.cli.text_output import echo
from hardwon.console.cli.usage_errors import WrongUsage
from hardwon.engine.api.continuing import CLIENTS, Continuation, Continuing
from hardwon.engine.base.errors import HardwonError

_SECONDS_TO_READ = 4
_PASTE = "This client takes no opening prompt, so paste the hand-off into it."


@click.command("continue")
@click.argument("session", metavar="[ID]", default="")
@click.option("--in", "client", type=click.Choice(CLIENTS), help="Hand the work to a new session of this client.")
@click.option("--print", "only_prints", is_flag=True, help="Print the command, and start nothing. So does --json.")
@options.as_json
@pass_context
def continue_command(context: Context, session: str, client: str | None, only_prints: bool, as_json: bool) -> None:
    """Reopen a session in its own client and folder. The default is this branch's last, else the project's.

    With --in, or when its transcript is gone, a new session starts with a hand-off: the request, what was done,
    what remains, dead ends and the state of the checks.

    \b
    Example:
      hardwon continue
      hardwon continue 3fa9c2d1 --in codex
    """
    if session in CLIENTS:
        raise WrongUsage(
            f"To hand the last session's work to {session}, run `hardwon continue --in {session}`. "
            f"`hardwon sessions --client {session}` lists its own sessions."
        )
    context.require_person("continue a session")
    plan = Continuing(context.handle()).plan(session, client or "")
    if only_prints or as_json:
        _print(plan, as_json)
    else:
        start_client(context, plan)


def start_client(context: Context, plan: Continuation) -> None:
    """Give the terminal to the client, and exit as it does."""
    program = plan.find_program()
    news = "\n".join([f"Continuing {plan.session.short_id}: {plan.session.title}", *plan.remarks])
    echo(wrapped(news, err=True), err=True)
    if plan.must_be_pasted:
        echo(plan.text)
        click.pause(f"{_PASTE} Copy it, and press a key.", err=True)
    elif plan.remarks and sys.stderr.isatty():
        # The client is about to clear the screen.
        echo(f"It starts in {_SECONDS_TO_READ} seconds. Press ctrl+c to stop.", err=True)
        time.sleep(_SECONDS_TO_READ)
    # The client may run for hours, and an open store would keep a recovery waiting.
    context.close()
    sys.exit(_run(program, plan))


def _print(plan: Continuation, as_json: bool) -> None:
    remarks = [*plan.remarks, *([_PASTE] if plan.must_be_pasted else [])]
    try:
        plan.find_program()
    except HardwonError as error:
        remarks.append(str(error))
    for remark in remarks:
        echo(wrapped(remark, err=True), err=True)
    if as_json:
        fields = {"command": plan.command, "directory": plan.directory, "text": plan.text or None}
        print_json(fields | {"session": plan.session.id, "client": plan.client})
        return
    if plan.must_be_pasted:
        echo(plan.text, err=True)
    echo(f"cd {shlex.quote(plan.directory)} && {shlex.join(plan.command)}")


def _run(program: str, plan: Continuation) -> int:
    # Ctrl-C is for the client. It would inherit a signal that was ignored, but not a handler.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        environment = os.environ | {"PWD": plan.directory}
        return subprocess.call([program, *plan.command[1:]], cwd=plan.directory, env=environment)
    except OSError as error:
        raise HardwonError(f"Cannot start {program} ({error.strerror}). Check its installation.") from error
    finally:
        signal.signal(signal.SIGINT, before)
