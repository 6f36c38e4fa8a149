"""Offers the model, which Hardwon never fetches unasked, and the other choices of a setup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from hardwon.console.cli.context import Context, can_ask
from hardwon.console.cli.conversations import ask_about_conversations
from hardwon.console.cli.prose import say
from hardwon.engine.api.conversations import CONVERSATIONS, are_words_kept
from hardwon.engine.api.embeddings import describe_model, download_model, model_is_missing
from hardwon.engine.api.settings import has_chosen, save_setting
from hardwon.engine.base.errors import HardwonError


def offer_model(context: Context, yes: bool) -> None:
    """Fetch the model if it is missing and the person agrees. Whatever happens, the command carries on."""
    if not model_is_missing(context.home):
        return
    need = f"Search by meaning needs the model {describe_model(context.home)}."
    if context.is_agent:
        say(f"{need} Ask the person to run `hardwon sync`; until then, search goes by keyword.", err=True)
    elif not (yes or can_ask()):
        say(f"{need} Add --yes to fetch it; until then, search goes by keyword.", err=True)
    else:
        say(f"{need} It is fetched once, and runs on this computer.", err=True)
        if yes or click.confirm("Fetch it?", err=True):
            _fetch(context)
        else:
            never = "To stop this question, run `hardwon config set models.embeddings none`."
            say(f"Search goes by keyword. {never}", err=True)


def offer_extras(context: Context) -> None:
    """After a setup, at a terminal only, offer the model and ask about conversations."""
    if not can_ask():
        return
    try:
        offer_model(context, yes=False)
        if are_words_kept(context.home) and not has_chosen(context.home, CONVERSATIONS):
            save_setting(context.home, CONVERSATIONS, click.confirm("Keep conversations?", default=True, err=True))
    except HardwonError as error:
        say(f"Warning: {error}", err=True)
    ask_about_conversations(context)


def _fetch(context: Context) -> None:
    try:
        with _progress_bar() as progress:
            download_model(context.home, progress)
    except HardwonError as error:
        say(f"Warning: {error} Until then, search goes by keyword.", err=True)
    else:
        say("Fetched the model.", err=True)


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
