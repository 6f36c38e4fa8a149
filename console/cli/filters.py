"""The flags with which `log`, `search`, `chains` and `sessions` narrow by time, client and session."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import wraps
from typing import Any

import click

from hardwon.console.cli.context import Context
from hardwon.engine.api.filters import EVERY_SOURCE, SessionFilter, parse_end, parse_moment
from hardwon.engine.base.errors import HardwonError

_CLIENTS = click.Choice(EVERY_SOURCE, case_sensitive=False)


def _moment(ctx: click.Context, parameter: click.Parameter, text: str | None) -> datetime | None:
    parse = parse_end if parameter.name == "until" else parse_moment
    try:
        return None if text is None else parse(text)
    except HardwonError as error:
        raise click.BadParameter(str(error)) from None


def narrowing(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags, and pass their `SessionFilter` as `wanted`. It goes above `pass_context`."""

    @click.option("--since", metavar="WHEN", callback=_moment, help="From then on: yesterday, 2w or a date.")
    @click.option("--until", metavar="WHEN", callback=_moment, help="Up to then. A day is included.")
    @click.option("--client", metavar="NAME", type=_CLIENTS, help="Only of this client or shell, such as codex.")
    @click.option("--session", metavar="ID", default="", help="Only of this session.")
    @wraps(command)
    def narrowed(
        *, since: datetime | None, until: datetime | None, client: str | None, session: str, **others: Any
    ) -> None:
        wanted = SessionFilter(since, until, client or "")
        if session:
            from hardwon.engine.api.sessions import Sessions

            context: Context = click.get_current_context().obj
            wanted = replace(wanted, session=Sessions(context.handle()).complete_id(session))
        command(wanted=wanted, **others)

    return narrowed
