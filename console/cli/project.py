"""`hardwon project`."""

from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import say
from hardwon.console.cli.text_output import dim, echo, fit_line
from hardwon.engine.api.forget import ByProject
from hardwon.engine.api.projects import Project, Projects, ProjectSize
from hardwon.engine.api.records import to_datetime
from hardwon.engine.base.text import counted, format_counts, format_size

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
    projects = Projects(context.handle(all_projects=all_projects))
    every, own, sizes = projects.listed(), projects.own_seq(), projects.sizes()
    listed = [p for p in every if with_archived or all_projects or not p.archived or p.seq == own]
    shown = [(project, sizes.get(project.seq, ProjectSize())) for project in listed[: limit or None]]
    if as_json:
        print_json({"projects": [_project_json(project, size, project.seq == own) for project, size in shown]})
        return
    width = max([len("Project"), *(len(project.name) for project, _ in shown)]) + 2
    if shown:
        echo(dim(f"  {'Project':{width}}{'Size':>9}{'Events':>11}{'Chains':>8}{'Notes':>7}  Last used   Folder"))
    for project, size in shown:
        echo(_project_line(project, size, project.seq == own, width))
    if hidden := len(every) - len(listed):
        say(f"{counted(hidden, 'archived project')} not shown. Add --archived to see them.", err=True)
    elif not every:
        say("Nothing is stored for any project yet.", err=True)


def _project_line(project: Project, size: ProjectSize, is_own: bool, name_width: int) -> str:
    chains, notes = size.counts["chain"], size.counts["note"]
    events = size.counts.total() - chains - notes
    used = f"{to_datetime(project.used_at).astimezone():%Y-%m-%d}" if project.used_at else "never"
    name = f"{'*' if is_own else ' '} {project.name:{name_width}}"
    figures = f"{format_size(size.size):>9}{events:11,}{chains:8,}{notes:7,}  {used:10}"
    return fit_line(name + figures, project.root, dim("archived") if project.archived else "")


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
    project, name = _project_and_argument(context, names, "its alias")
    alias = Projects(context.handle()).set_alias(project, name)
    print_result({"project": alias, "was": project.name}, f"{project.name} is now called {alias}.", as_json)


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
    projects = Projects(context.handle())
    plan = projects.plan_merge(source, target)
    into = plan.target.name
    if isinstance(plan.source, Project):
        say(f"MOVE   {format_counts(plan.moved) or 'no memory'} from {plan.source.name} to {into}", err=True)
        if plan.duplicates:
            say(f"DROP   {format_counts(plan.duplicates)} that {into} has too", err=True)
        echo(f"FILE   what happens in {plan.source.root} under {into} from now on", err=True)
        question = "Merge? This cannot be undone."
    else:
        echo(f"What happens in {plan.source.root} will be filed under {into}.", err=True)
        question = "Go ahead?"
    if agreed := confirm(question, yes=yes):
        projects.merge(plan)
    fields = {"merged": agreed, "project": into, "counts": dict(plan.moved), "duplicates": dict(plan.duplicates)}
    print_result(fields, f"Merged into {into}." if agreed else "", as_json)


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
    projects = Projects(context.handle())
    project = projects.find(name)
    projects.set_archived(project, archived)
    message = "is archived. `hardwon project unarchive` brings it back." if archived else "is listed again."
    print_result({"project": project.name, "archived": archived}, f"{project.name} {message}", as_json)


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
    from hardwon.engine.api.transfer import Transfer

    context.require_person("export a project")
    transfer = Transfer(context.handle())
    project, path = _project_and_argument(context, names, "a file")
    report = transfer.plan_export(project, path, with_rules=not no_rules)
    echo(f"WRITE  {format_counts(report.counts) or 'no memory'} of {project.name} to {path}", err=True)
    say("SCREEN out secrets, forgotten values and whatever the privacy policy denies", err=True)
    say("KEEP   code, commands, paths and names, so the file is for you and not for publishing", err=True)
    if report.tombstones:
        say(f"CARRY  {counted(report.tombstones, 'tombstone')} of forgotten memories, as ids with no text", err=True)
    if report.rules:
        say(f"CARRY  {counted(report.rules, 'forget rule')}, of every project, with the key", err=True)
        say("       The file then tells each value's length, and lets its holder test a guess at it.", err=True)
        say("       With --no-rules it does not, and the other machine may store those values.", err=True)
    if agreed := confirm("Export?", yes=yes):
        report = transfer.export(project, path, with_rules=not no_rules)
    message = [f"Wrote {format_counts(report.counts) or 'no memory'} to {path}."]
    if report.withheld:
        message.append(f"Left out {format_counts(report.withheld)}.")
    if report.masked:
        message.append(f"Masked part of {format_counts(report.masked)}.")
    if report.unexplained_errors:
        errors = counted(report.unexplained_errors, "error")
        message.append(
            f"The other machine will not recognise {errors} whose text was masked or cut. Their chains travel."
        )
    fields = {
        "exported": agreed,
        "project": project.name,
        "path": path,
        **{name: getattr(report, name) for name in report.__slots__},
    }
    print_result(fields, "\n".join(message) if agreed else "", as_json)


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
    from hardwon.console.cli.forget import preview_and_erase

    context.require_person("forget a project")
    project = Projects(context.handle()).find(name)
    say(f"This forgets the project {project.name}. Notes that reach further stay.", err=True)
    say("Work in its folder starts a new project, unless privacy.exclude_dirs lists the folder.", err=True)
    preview_and_erase(context, ByProject(project.seq), yes=yes, as_json=as_json)


def _project_and_argument(context: Context, words: tuple[str, ...], what: str) -> tuple[Project, str]:
    if len(words) > 2:
        raise click.UsageError(f"Give a project and {what}. Put one with spaces in quotes.")
    return Projects(context.handle()).find(words[0] if len(words) == 2 else None), words[-1]
