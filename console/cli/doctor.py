"""`hardwon doctor`."""

import shutil
import sys
import textwrap
from contextlib import closing, suppress
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.text_output import badge, dim, echo, format_time
from hardwon.engine.api.health import Check, read_only
from hardwon.engine.base.errors import StoreError
from hardwon.engine.base.text import counted, plain
from hardwon.hooks.doctor import run_checks

_BADGE_WIDTH, _TITLE_WIDTH = 10, 17
_INDENT = " " * (_BADGE_WIDTH + _TITLE_WIDTH)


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
    handle = read_only(context.handle_without_upkeep())
    if context.is_agent:
        # Only the store can tell whether -C names the agent's own project.
        with closing(handle), suppress(StoreError):
            handle = handle.in_directory(context.directory)
    checks = []
    for check in run_checks(handle, "full" if full else "usual"):
        checks.append(check)
        if not (as_json or check.is_absent):
            _print(check)
    failing = [check.name for check in checks if check.state == "fail"]
    if as_json:
        print_json({"checks": [_check_json(check) for check in checks]})
    else:
        absent = ", ".join(check.title for check in checks if check.is_absent)
        warnings = counted(sum(check.word == "warn" for check in checks), "warning")
        echo(dim(wrapped(f"\nNot installed: {absent}.")) if absent else "")
        waiting = [check.title for check in checks if check.word == "waiting"]
        approvals = f" Waiting for you: {', '.join(waiting)}." if waiting else ""
        say(f"{counted(len(failing), 'failure')}, {warnings}.{approvals}")
    if failing:
        say(f"hardwon: Failing: {', '.join(failing)}. Each check gives its remedy.", err=True)
        raise click.exceptions.Exit(1)


def _check_json(check: Check) -> dict[str, Any]:
    fields = {"name": check.name, "state": check.state, "detail": check.detail, "remedy": check.remedy}
    return {**fields, "waiting": check.word == "waiting", **check.facts}


def _print(check: Check) -> None:
    last = f" Last event {format_time(check.last_event)}." if check.last_event else ""
    first, *rest = _wrapped(check.detail + last)
    echo(f"{badge(check.word, _BADGE_WIDTH)}{check.title:{_TITLE_WIDTH}}{first}")
    for line in rest:
        echo(_INDENT + line)
    for line in _wrapped(check.remedy):
        echo(_INDENT + (dim(line) if check.state == "ok" else click.style(line, bold=True)))


def _wrapped(text: str) -> list[str]:
    width = max(30, shutil.get_terminal_size().columns - len(_INDENT)) if sys.stdout.isatty() else sys.maxsize
    return textwrap.wrap(plain(text), width, break_long_words=False, break_on_hyphens=False)
