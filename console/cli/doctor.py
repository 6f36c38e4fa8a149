"""`hardwon doctor`."""

import shutil
import sys
import textwrap
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context, working_directory
from hardwon.console.cli.lines import badge, clock, dim, say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import StoreError
from hardwon.engine.base.text import counted, plain
from hardwon.engine.health.check import Check
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.hooks.doctor import examine

_TITLE_WIDTH = 17
_INDENT = " " * (_TITLE_WIDTH + 7)


@click.command("doctor")
@click.option("--full", is_flag=True, help="Check all of a large store, however long that takes.")
@options.as_json
@pass_context
def doctor_command(context: Context, full: bool, as_json: bool) -> None:
    """Say what is wrong, and how to mend it. It changes nothing, and exits 1 if any check fails.

    \b
    Example:
      hardwon doctor
    """
    # Opening the store as other commands do would create it, upgrade it and empty the spool.
    context.store = store = ReadOnlyStore(context.home)
    try:
        caller = context.caller()
    except StoreError:
        # Only the store can tell whether -C names the agent's own project.
        caller = Caller.at(working_directory(), is_agent=True)
    checks = []
    for check in examine(store, caller, "full" if full else "usual"):
        checks.append(check)
        if not (as_json or check.is_absent):
            _print(check)
    failing = [check.name for check in checks if check.state == "fail"]
    if as_json:
        print_json({"checks": [_described(check) for check in checks]})
    else:
        absent = ", ".join(check.title for check in checks if check.is_absent)
        warnings = counted(sum(check.state == "warn" for check in checks), "warning")
        say(dim(f"\nNot installed: {absent}.") if absent else "")
        say(f"{counted(len(failing), 'failure')}, {warnings}.")
    if failing:
        click.echo(f"hardwon: Failing: {', '.join(failing)}. Each check gives its remedy.", err=True)
        raise click.exceptions.Exit(1)


def _described(check: Check) -> dict[str, Any]:
    return {"name": check.name, "state": check.state, "detail": check.detail, "remedy": check.remedy, **check.facts}


def _print(check: Check) -> None:
    last = f" Last event {clock(check.last_event)}." if check.last_event else ""
    first, *rest = _wrapped(check.detail + last)
    say(f"{badge(check.word, 7)}{check.title:{_TITLE_WIDTH}}{first}")
    for line in rest:
        say(_INDENT + line)
    for line in _wrapped(check.remedy):
        say(_INDENT + (dim(line) if check.state == "ok" else click.style(line, bold=True)))


def _wrapped(text: str) -> list[str]:
    width = max(30, shutil.get_terminal_size().columns - len(_INDENT)) if sys.stdout.isatty() else sys.maxsize
    return textwrap.wrap(plain(text), width, break_long_words=False, break_on_hyphens=False)
