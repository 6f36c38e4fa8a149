"""`hardwon sync` and `hardwon import`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.shapes import print_json
from hardwon.engine.sources.sync import SOURCES, import_paths, sync
from hardwon.engine.sources.tally import Progress, Tally
from hardwon.engine.text import counted


@click.command("sync")
@click.option("--source", type=click.Choice(SOURCES), help="Read only this source.")
@click.option("--no-embed", is_flag=True, expose_value=False, hidden=True)
@click.option("--dry-run", is_flag=True, help="Count what is new, and store nothing.")
@click.option("--rebuild", is_flag=True, help="Read every source from its start, and derive chains anew.")
@options.yes
@options.as_json
@pass_context
def sync_command(context: Context, source: str | None, dry_run: bool, rebuild: bool, yes: bool, as_json: bool) -> None:
    """Read what is new in this project's Claude Code sessions.

    \b
    Example:
      hardwon sync --dry-run
    """
    place = context.caller().place
    if rebuild and not dry_run:
        plan = f"This reads every source of {place.name} again and derives its chains anew. No event is lost."
        click.echo(plan, err=True)
        if not confirm("Rebuild?", yes=yes):
            if as_json:
                _report(Tally(), as_json=True)
            return
    with _progress_bar() as progress:
        tally = sync(
            context.store,
            place,
            progress,
            source=source,
            dry_run=dry_run,
            rebuild=rebuild,
            actor=context.caller().actor,
        )
    _report(tally, as_json=as_json, verb="Would add" if dry_run else "Added")


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("--here", is_flag=True, help="File all of it under this project, wherever it happened.")
@options.as_json
@pass_context
def import_command(context: Context, paths: tuple[str, ...], here: bool, as_json: bool) -> None:
    """Read Claude Code transcripts: files, or folders that hold them.

    Each call goes to the project that it ran in; `--all-projects` lists those of others.

    \b
    Example:
      hardwon import ~/backup/claude/projects
    """
    if here:
        context.require_person("file another folder's sessions under this project")
    with _progress_bar() as progress:
        tally = import_paths(context.store, list(paths), progress, here=context.caller().place if here else None)
    _report(tally, as_json=as_json)


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    columns = ("Reading sessions", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _report(tally: Tally, *, as_json: bool, verb: str = "Added") -> None:
    if as_json:
        print_json({"added": {"command": 0, "edit": 0} | tally.added, "skipped": dict(tally.skipped)})
        return
    added = ", ".join(counted(number, kind) for kind, number in sorted(tally.added.items()))
    click.echo(f"{verb} {added}." if added else "Nothing new.")
    if tally.skipped:
        click.echo("Skipped: " + ", ".join(f"{reason} ({n:,})" for reason, n in tally.skipped.most_common()) + ".")
