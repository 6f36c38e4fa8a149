"""`hardwon sync` and `hardwon import`."""

import os
import sys

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.conversations import ask_about_conversations, explain_first_words
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.optional_features import offer_model
from hardwon.console.cli.progress import progress_bar
from hardwon.console.cli.prose import say
from hardwon.console.cli.usage_errors import WrongUsage
from hardwon.engine.api.embeddings import Embeddings
from hardwon.engine.api.retention import Retention
from hardwon.engine.api.sync import SOURCES, Sync, remedies_for
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import ATUIN, SHELLS
from hardwon.engine.base.tally import Tally
from hardwon.engine.base.text import counted, format_counts, format_reasons, plain


@click.command("sync")
@click.option("--source", type=click.Choice(SOURCES), help="Read only this source.")
@click.option("--no-embed", is_flag=True, help="Leave what is new to keyword search for now.")
@click.option("--dry-run", is_flag=True, help="Count what is new, and store nothing.")
@click.option("--rebuild", is_flag=True, help="Read every source from its start, and derive chains anew.")
@options.yes
@options.as_json
@pass_context
def sync_command(
    context: Context, source: str | None, no_embed: bool, dry_run: bool, rebuild: bool, yes: bool, as_json: bool
) -> None:
    """Read what is new in this project's sessions, commits, docs and, if you turned it on, GitHub.

    A source that fails is reported and makes the exit status 1; the others are still read.

    \b
    Example:
      hardwon sync --dry-run
    """
    handle = context.handle()
    if rebuild and not dry_run:
        what = f"the source {source}" if source else "every source"
        plan = f"This reads {what} of {handle.name} again and derives its chains anew."
        say(f"{plan} Notes, rejections, forget rules and events whose source is gone all stay.", err=True)
        if not confirm("Rebuild?", yes=yes):
            if as_json:
                _report(Tally(), as_json=True, rebuilt=False)
            return
    if not (dry_run or yes):
        ask_about_conversations(context, then_reads=False)
    with progress_bar() as (begin, progress):
        if not dry_run and (evicted := Retention(handle).enforce()):
            say(f"Evicted {format_counts(evicted)} that were past the retention limits.", err=True)
        tally = Sync(handle).run(progress, source=source, begin=begin, dry_run=dry_run, rebuild=rebuild)
    _report(tally, as_json=as_json, dry_run=dry_run, rebuilt=rebuild and not dry_run)
    for name, cause in tally.failed.items():
        say(f"hardwon: {name}: {cause}", err=True)
    if not dry_run:
        explain_first_words(context, tally)
        _consolidate(context)
    if not (no_embed or dry_run):
        _embed(context, yes)
    if tally.failed:
        sys.exit(1)


def _consolidate(context: Context) -> None:
    """Speak only on stderr, and only if there is something to say: the sync has given its own answer."""
    if not Sync(context.handle()).is_consolidation_due():
        return
    from hardwon.engine.api.curator import Curator

    report = Curator(context.handle()).consolidate(unasked=True)
    if report.proposed:
        say(f"Proposed {counted(len(report.proposed), 'candidate')} for `hardwon review`.", err=True)
    if report.warning:
        say(f"Warning: {report.warning}", err=True)


def _embed(context: Context, yes: bool) -> None:
    offer_model(context, yes)
    try:
        with progress_bar() as (begin, progress):
            begin("embed")
            Embeddings(context.handle()).embed_pending(progress)
    except HardwonError as error:
        say(f"Warning: {error} What is not embedded is still found by keyword.", err=True)


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, type=click.Path())
@click.option("--agents", is_flag=True, help="Also read every session that your agents have kept, of all projects.")
@click.option("--shells", is_flag=True, help="Also read your shells' history, from its usual places.")
@click.option("--here", is_flag=True, help="File all of it under this project, wherever it happened.")
@options.as_json
@pass_context
def import_command(
    context: Context, paths: tuple[str, ...], agents: bool, shells: bool, here: bool, as_json: bool
) -> None:
    """Read agents' transcripts, shell history or another tool's memory: files, or folders that hold them.

    Each call goes to the project that it ran in; `--all-projects` lists those of others.

    \b
    Example:
      hardwon import --agents
      hardwon import ~/backup/claude/projects
      hardwon import --shells
    """
    from hardwon.engine.api.transfer import Transfer, own_histories

    for path in paths:
        if not os.path.lexists(path) and (advice := _instead_of_path(path.lower())):
            raise WrongUsage(f"There is no file or folder {path!r}. {advice}")
    if shells:
        paths += tuple(own_histories())
    if not (paths or agents):
        raise click.UsageError("Name a file or folder, or add --agents or --shells.")
    if agents and here:
        raise click.UsageError("--here would file every project's sessions under this one. Name their files instead.")
    if here:
        context.require_person("file another folder's sessions under this project")
    ask_about_conversations(context)
    with progress_bar() as (begin, progress):
        begin("import")
        tally = Transfer(context.handle()).import_paths(paths, progress, here=here, agents=agents)
    _report(tally, as_json=as_json)
    explain_first_words(context, tally)
    for remark in tally.remarks:
        say(plain(remark), err=as_json)
    if tally.added and Embeddings(context.handle()).start_in_background():
        say("What is new is being embedded in the background. Until then, search finds it by its words.", err=True)
    for folder, cause in tally.failed.items():
        say(plain(f"hardwon: {folder}: {cause}"), err=True)
    if tally.failed:
        sys.exit(1)


def _instead_of_path(name: str) -> str:
    """Return what to type, if a word that was given as a path is the name of something to import."""
    if name == "claude-mem":
        return "Name its database, as in `hardwon import ~/.claude-mem/claude-mem.db`."
    if name in (*SHELLS, ATUIN, "shell", "shells", "history"):
        return "To read your shells' history, run `hardwon import --shells`."
    every_agent = "To read every agent's sessions, run `hardwon import --agents`."
    # People also say claude-code and gemini-cli.
    source = name.removesuffix("-code").removesuffix("-cli")
    if source not in SOURCES:
        return every_agent if name in ("all", "agents", "sessions", "transcripts") else ""
    advice = f"To read that source for this project, run `hardwon sync --source {source}`."
    return advice if source in ("git", "docs", "github") else f"{advice} {every_agent}"


def _report(tally: Tally, *, as_json: bool, dry_run: bool = False, **more: bool) -> None:
    skipped = dict((+tally.skipped).most_common())
    remedies = remedies_for(skipped)
    if as_json:
        fields = {"added": {"command": 0, "edit": 0} | tally.added, "skipped": skipped, "remedies": remedies}
        print_json({**fields, "dropped": dict(tally.dropped), "failed": dict(tally.failed), **more})
        return
    verbs = ("Would add", "Would drop") if dry_run else ("Added", "Dropped")
    for verb, counts in zip(verbs, (tally.added, tally.dropped), strict=True):
        if counts:
            say(f"{verb} {format_counts(counts)}.")
    if not (tally.added or tally.dropped):
        say("Nothing new.")
    if skipped:
        say(f"Skipped: {format_reasons(skipped)}.")
    for reason, remedy in remedies.items():
        say(f"  {reason.partition(';')[0]}: {remedy}")
