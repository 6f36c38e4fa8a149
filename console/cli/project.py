"""`hardwon project`."""

from collections import Counter
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.lines import dim, row, say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.text import counted, format_counts, format_size
from hardwon.engine.forget.selectors import ByProject
from hardwon.engine.git.place import locate
from hardwon.engine.memories.projects import Project, find_project_named, folder_named, list_projects, look_up_project
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.retention import projects as housekeeping
from hardwon.engine.retention.sizes import ProjectSize, read_sizes

_project = click.argument("name", metavar="[PROJECT]", required=False)


@click.group("project")
def project_command() -> None:
    """List, name, merge, archive, export and forget projects.

    PROJECT is a name from the list, a remote or a folder. Without one, it is this project.

    \b
    Example:
      hardwon project list
    """


@project_command.command("list")
@click.option("--archived", "with_archived", is_flag=True, help="List the archived ones too.")
@click.option("--all-projects", is_flag=True, hidden=True)
@options.limit
@options.as_json
@pass_context
def list_command(context: Context, with_archived: bool, all_projects: bool, limit: int, as_json: bool) -> None:
    """List the projects with their sizes, the latest used first.

    \b
    Example:
      hardwon project list --archived
    """
    store, caller = context.store, context.caller(all_projects=all_projects)
    every, own, usage = list_projects(store, caller), caller.project(store), read_sizes(store)
    listed = [p for p in every if with_archived or all_projects or not p.archived or p.seq == own]
    shown = [(project, usage.get(project.seq, ProjectSize())) for project in listed[: limit or None]]
    if as_json:
        print_json({"projects": [_project_json(project, size, project.seq == own) for project, size in shown]})
        return
    width = max((len(project.name) for project, _ in shown), default=0) + 2
    if shown:
        say(dim(f"  {'Project':{max(width, 9)}}{'Size':>9}{'Events':>11}{'Chains':>8}{'Notes':>7}  Last used   Folder"))
    for project, size in shown:
        chains, notes = size.counts["chain"], size.counts["note"]
        used = f"{to_datetime(project.used_at).astimezone():%Y-%m-%d}" if project.used_at else "never"
        figures = (
            f"{format_size(size.size):>9}{size.counts.total() - chains - notes:11,}{chains:8,}{notes:7,}  {used:10}"
        )
        lead = f"{'*' if project.seq == own else ' '} {project.name:{max(width, 9)}}{figures}"
        say(row(lead, project.root, dim("archived") if project.archived else ""))
    if hidden := len(every) - len(listed):
        click.echo(f"{counted(hidden, 'archived project')} not shown. Add --archived to see them.", err=True)
    elif not every:
        click.echo("Nothing is stored for any project yet.", err=True)


def _project_json(project: Project, usage: ProjectSize, is_own: bool) -> dict[str, Any]:
    return {
        "name": project.name,
        "root": project.root,
        "remote": project.remote or None,
        "current": is_own,
        "archived": project.archived,
        "used_at": to_datetime(project.used_at) if project.used_at else None,
        "bytes": usage.size,
        "counts": dict(usage.counts),
    }


@project_command.command("alias")
@click.argument("names", metavar="[PROJECT] ALIAS", nargs=-1, required=True)
@options.as_json
@pass_context
def alias_command(context: Context, names: tuple[str, ...], as_json: bool) -> None:
    """Give a project the name that it is shown and found by.

    \b
    Example:
      hardwon project alias api-2 billing-api
    """
    context.require_person("name a project")
    project, name = _project_and(context, names, "its alias")
    alias = housekeeping.set_alias(context.store, context.caller(), project, name)
    _report({"project": alias, "was": project.name}, f"{project.name} is now called {alias}.", as_json)


@project_command.command("merge")
@click.argument("source")
@click.argument("target")
@options.yes
@options.as_json
@pass_context
def merge_command(context: Context, source: str, target: str, yes: bool, as_json: bool) -> None:
    """Preview, then move all of SOURCE into TARGET. Its folders belong to TARGET from then on.

    SOURCE may be a folder for which nothing is stored yet.

    \b
    Example:
      hardwon project merge shop-2 shop
    """
    context.require_person("merge projects")
    store, caller = context.store, context.caller()
    into, folder = find_project_named(store, caller, target), folder_named(caller, source)
    counts, twins = Counter[str](), Counter[str]()
    if folder and look_up_project(store, caller, source) is None:
        place = locate(folder)
        say(f"What happens in {place.root} will be filed under {into.name}.", err=True)
        if agreed := confirm("Go ahead?", yes=yes):
            housekeeping.join_folder(store, caller, place, into)
    else:
        project = find_project_named(store, caller, source)
        twins = housekeeping.count_duplicates(store, project, into)
        counts = read_sizes(store).get(project.seq, ProjectSize()).counts - twins
        click.echo(f"MOVE   {format_counts(counts) or 'no memory'} from {project.name} to {into.name}", err=True)
        if twins:
            click.echo(f"DROP   {format_counts(twins)} that {into.name} has too", err=True)
        say(f"FILE   what happens in {project.root} under {into.name} from now on", err=True)
        if agreed := confirm("Merge? This cannot be undone.", yes=yes):
            housekeeping.merge_projects(store, caller, project, into)
    fields = {"merged": agreed, "project": into.name, "counts": dict(counts), "duplicates": dict(twins)}
    _report(fields, f"Merged into {into.name}." if agreed else "", as_json)


@project_command.command("archive")
@_project
@options.as_json
@pass_context
def archive_command(context: Context, name: str | None, as_json: bool) -> None:
    """Put a project away: out of lists of all projects, and first to shrink. Nothing is erased.

    \b
    Example:
      hardwon project archive old-shop
    """
    _set_archived(context, name, True, as_json)


@project_command.command("unarchive")
@_project
@options.as_json
@pass_context
def unarchive_command(context: Context, name: str | None, as_json: bool) -> None:
    """Bring an archived project back.

    \b
    Example:
      hardwon project unarchive old-shop
    """
    _set_archived(context, name, False, as_json)


def _set_archived(context: Context, name: str | None, archived: bool, as_json: bool) -> None:
    context.require_person("archive a project" if archived else "unarchive a project")
    store, caller = context.store, context.caller()
    project = find_project_named(store, caller, name)
    housekeeping.set_archived(store, caller, project, archived)
    said = "is archived. `hardwon project unarchive` brings it back." if archived else "is listed again."
    _report({"project": project.name, "archived": archived}, f"{project.name} {said}", as_json)


@project_command.command("export")
@click.argument("names", metavar="[PROJECT] FILE", type=options.PATH, nargs=-1, required=True)
@click.option("--no-rules", is_flag=True, help="Leave the forget rules out, and so let forgotten values back in.")
@options.yes
@options.as_json
@pass_context
def export_command(context: Context, names: tuple[str, ...], no_rules: bool, yes: bool, as_json: bool) -> None:
    """Preview, then write a project to a new file, which `hardwon import` restores on another machine.

    \b
    Example:
      hardwon project export ~/shop.hardwon
    """
    from hardwon.engine.transfer.export import export_project, plan_export

    context.require_person("export a project")
    store, caller = context.store, context.caller()
    project, path = _project_and(context, names, "a file")
    done = plan_export(store, caller, project, path, with_rules=not no_rules)
    say(f"WRITE  {format_counts(done.counts) or 'no memory'} of {project.name} to {path}", err=True)
    click.echo("SCREEN out secrets, forgotten values and whatever the privacy policy denies", err=True)
    click.echo("KEEP   code, commands, paths and names, so the file is for you and not for publishing", err=True)
    if done.tombstones:
        click.echo(
            f"CARRY  {counted(done.tombstones, 'tombstone')} of forgotten memories, as ids with no text", err=True
        )
    if done.rules:
        click.echo(f"CARRY  {counted(done.rules, 'forget rule')}, of every project, with the key", err=True)
        click.echo("       The file then tells each value's length, and lets its holder test a guess at it.", err=True)
        click.echo("       With --no-rules it does not, and the other machine may store those values.", err=True)
    if agreed := confirm("Export?", yes=yes):
        done = export_project(store, caller, project, path, with_rules=not no_rules)
    said = [f"Wrote {format_counts(done.counts) or 'no memory'} to {path}."]
    said += [
        f"{verb} {format_counts(n)}." for verb, n in (("Left out", done.withheld), ("Masked part of", done.masked)) if n
    ]
    if done.unexplained_errors:
        errors = counted(done.unexplained_errors, "error")
        said.append(f"The other machine will not recognise {errors} whose text was masked or cut. Their chains travel.")
    fields = {
        "exported": agreed,
        "project": project.name,
        "path": path,
        **{name: getattr(done, name) for name in done.__slots__},
    }
    _report(fields, "\n".join(said) if agreed else "", as_json)


@project_command.command("forget")
@_project
@options.yes
@options.as_json
@pass_context
def forget_command(context: Context, name: str | None, yes: bool, as_json: bool) -> None:
    """Preview, then erase, a project: its events, its chains and the notes that reach no other.

    \b
    Example:
      hardwon project forget old-shop
    """
    from hardwon.console.cli.erasing import preview_and_erase

    context.require_person("forget a project")
    project = find_project_named(context.store, context.caller(), name)
    click.echo(f"This forgets the project {project.name}. Notes that reach further stay.", err=True)
    click.echo("Work in its folder starts a new project, unless privacy.exclude_dirs lists the folder.", err=True)
    preview_and_erase(context, ByProject(project.seq), yes=yes, as_json=as_json)


def _project_and(context: Context, words: tuple[str, ...], what: str) -> tuple[Project, str]:
    if len(words) > 2:
        raise click.UsageError(f"Give a project and {what}. Put one with spaces in quotes.")
    return find_project_named(context.store, context.caller(), words[0] if len(words) == 2 else None), words[-1]


def _report(fields: dict[str, Any], said: str, as_json: bool) -> None:
    if as_json:
        print_json(fields)
    elif said:
        click.echo(said)
