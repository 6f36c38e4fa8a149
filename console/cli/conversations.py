"""Tells the person that the words of sessions are kept, or asks whether they may be."""

import click

from hardwon.console.cli.context import Context, can_ask
from hardwon.console.cli.prose import say
from hardwon.engine.api.conversations import (
    CONVERSATIONS,
    Conversations,
    are_words_kept,
    is_consent_owed,
    words_off_notice,
)
from hardwon.engine.api.settings import save_setting
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.tally import Tally
from hardwon.engine.base.text import counted

_WHAT = "what you and your agents say in sessions, on this machine only and with secrets masked"


def explain_conversations(context: Context) -> None:
    """Say what is kept, and how to change that."""
    if are_words_kept(context.home):
        way_out = f"To keep only commands and edits, run `hardwon config set {CONVERSATIONS} false`."
        say(f"Hardwon keeps conversations: {_WHAT}. {way_out}", err=True)
    else:
        say(f"Conversations are not kept. To keep them, run `hardwon config set {CONVERSATIONS} true`.", err=True)


def explain_first_words(context: Context, tally: Tally) -> None:
    if tally.added["turn"] and not context.is_agent and Conversations(context.handle()).take_first_notice():
        explain_conversations(context)
        say("`hardwon forget --session ID` erases a session that is stored.", err=True)


def ask_about_conversations(context: Context, *, then_reads: bool = True) -> None:
    """Ask once, at a terminal, where an earlier version made the store. `then_reads` reads this project's words."""
    try:
        if context.is_agent or not (can_ask() and is_consent_owed(context.home)):
            return
        say(f"Hardwon can now keep {_WHAT}, so that you can find a session again and continue it.", err=True)
        agrees = click.confirm("Keep conversations, those in your agents' remaining transcripts too?", err=True)
        save_setting(context.home, CONVERSATIONS, agrees)
        say(f"Set {CONVERSATIONS} = {str(agrees).lower()} in {context.home.config_file}.", err=True)
        if agrees and then_reads:
            _read_words(context)
    except HardwonError as error:
        say(f"Warning: {error}", err=True)


def warn_if_words_are_off(context: Context) -> None:
    if notice := words_off_notice(context.home):
        say(notice, err=True)


def _read_words(context: Context) -> None:
    from hardwon.console.cli.progress import progress_bar
    from hardwon.engine.api.sync import SESSIONS, Sync

    with progress_bar() as (begin, progress):
        tally = Sync(context.handle()).run(progress, source=SESSIONS, begin=begin)
    say(f"Read {counted(tally.added['turn'], 'turn')}. Each other project follows at its next sync.", err=True)
