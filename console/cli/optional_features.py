"""Asks the person for what Hardwon never does unasked: fetching the model, and reading conversations."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from hardwon.console.cli.context import Context
from hardwon.engine.api.embeddings import describe_model, download_model, model_is_missing
from hardwon.engine.api.settings import load_settings, save_setting
from hardwon.engine.base.errors import HardwonError


def offer_model(context: Context, yes: bool) -> None:
    """Fetch the built-in model if it is missing and the person agrees. Whatever happens, the command carries on."""
    if not model_is_missing(context.home):
        return
    need = f"Search by meaning needs the model {describe_model()}."
    if context.is_agent:
        click.echo(f"{need} Ask the person to run `hardwon sync`; until then, search goes by keyword.", err=True)
    elif not (yes or _can_ask()):
        click.echo(f"{need} Add --yes to fetch it; until then, search goes by keyword.", err=True)
    else:
        click.echo(f"{need} It is fetched once, and runs on this computer.", err=True)
        if yes or click.confirm("Fetch it?", err=True):
            _fetch(context)
        else:
            never = f'To stop this question, set models.embeddings = "none" in {context.home.config_file}.'
            click.echo(f"Search goes by keyword. {never}", err=True)


def offer_extras(context: Context) -> None:
    """Offer the model and conversations after a setup, at a terminal only."""
    if not _can_ask():
        return
    try:
        offer_model(context, yes=False)
        if not load_settings(context.home)["sources.conversations"]:
            click.echo("Search can also cover what you and your agents wrote to each other, secrets masked.", err=True)
            if click.confirm("Store conversations?", err=True):
                save_setting(context.home, "sources.conversations", True)
                click.echo(f"Set sources.conversations = true in {context.home.config_file}.", err=True)
    except HardwonError as error:
        click.echo(f"Warning: {error}", err=True)


def _can_ask() -> bool:
    # With stderr redirected, nobody would see the question.
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _fetch(context: Context) -> None:
    try:
        with _progress_bar() as progress:
            download_model(context.home, progress)
    except HardwonError as error:
        click.echo(f"Warning: {error} Until then, search goes by keyword.", err=True)
    else:
        click.echo("Fetched the model.", err=True)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    with Progress(
        "Fetching the model", BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
