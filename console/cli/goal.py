"""`hardwon goal`: goals, milestones, work items and leases."""

from dataclasses import asdict
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.engine.api.agents import agent_session
from hardwon.engine.api.goals import (
    LEASE_MINUTES,
    MAX_LEASE_MINUTES,
    MILESTONE,
    Goal,
    Goals,
    LeaseHolder,
    Work,
    goal_line,
    goal_text,
    work_line,
)
from hardwon.engine.api.quoting import framed
from hardwon.engine.base.text import SHORT_ID

_work_id = click.argument("work_id", metavar="ID")
_lease = click.option("--lease", default="", metavar="LEASE", help="What `goal claim` gave.")


@click.group("goal")
def goal_command() -> None:
    """Keep goals with milestones and work items, which agents claim one at a time.

    \b
    Example:
      hardwon goal add "Move to Postgres" --item "Port the schema" --item "Port the reports"
    """


@goal_command.command("add")
@click.argument("title")
@click.option("--body", default="", help="What it is for, and when it is done.")
@click.option("--item", "lines", multiple=True, metavar="TITLE", help="An item; `# TITLE` starts a milestone.")
@options.as_json
@pass_context
def add_command(context: Context, title: str, body: str, lines: tuple[str, ...], as_json: bool) -> None:
    """Add a goal. When an agent runs this, the goal waits for review.

    \b
    Example:
      hardwon goal add "Move to Postgres" --item "# Reads" --item "Port the reports"
    """
    goal = Goals(context.handle()).add(title, body, lines)
    if context.is_agent:
        text = f"Goal {goal.note.id[:SHORT_ID]} waits for the person's review."
        _print(context, as_json, {"id": goal.note.id, "status": goal.state}, text)
    else:
        _print(context, as_json, _goal_json(goal), goal_text(goal))


@goal_command.command("list")
@click.option("--all", "finished", is_flag=True, help="Also list done and archived goals.")
@options.all_projects
@options.limit
@options.as_json
@pass_context
def list_command(context: Context, finished: bool, all_projects: bool, limit: int, as_json: bool) -> None:
    """List open goals, with what is left to do.

    \b
    Example:
      hardwon goal list --all
    """
    goals = Goals(context.handle(all_projects=all_projects)).listed(finished=finished, limit=limit)
    texts = [
        goal_text(goal, with_done=False) if goal.state in ("open", "pending") else goal_line(goal) for goal in goals
    ]
    _print(context, as_json, {"goals": [_goal_json(goal) for goal in goals]}, "\n".join(texts))
    if not (goals or as_json):
        say("No open goals. `hardwon goal add` starts one.", err=True)


@goal_command.command("show")
@_work_id
@options.as_json
@pass_context
def show_command(context: Context, work_id: str, as_json: bool) -> None:
    """Print a goal with all of its items.

    \b
    Example:
      hardwon goal show 3fa9c2d1
    """
    goal, _ = Goals(context.handle()).find(work_id)
    _print(context, as_json, _goal_json(goal), goal_text(goal))


@goal_command.command("milestone")
@_work_id
@click.argument("title")
@options.as_json
@pass_context
def milestone_command(context: Context, work_id: str, title: str, as_json: bool) -> None:
    """Add a milestone to a goal.

    \b
    Example:
      hardwon goal milestone 3fa9c2d1 "Writes"
    """
    _print_work(context, as_json, Goals(context.handle()).add_work(work_id, [MILESTONE + title]))


@goal_command.command("item")
@_work_id
@click.argument("titles", metavar="TITLE...", nargs=-1, required=True)
@options.as_json
@pass_context
def item_command(context: Context, work_id: str, titles: tuple[str, ...], as_json: bool) -> None:
    """Add items to a goal or a milestone.

    \b
    Example:
      hardwon goal item 3fa9c2d1 "Port the schema" "Port the reports"
    """
    _print_work(context, as_json, Goals(context.handle()).add_work(work_id, titles))


@goal_command.command("claim")
@_work_id
@click.option(
    "--minutes", type=click.IntRange(1, MAX_LEASE_MINUTES), default=LEASE_MINUTES, show_default=True, metavar="N"
)
@_lease
@options.as_json
@pass_context
def claim_command(context: Context, work_id: str, minutes: int, lease: str, as_json: bool) -> None:
    """Take an item, or the first free one of a goal or milestone. With --lease, renew it.

    \b
    Example:
      hardwon goal claim 7c1e04b2 --minutes 60
    """
    item, lease = Goals(context.handle()).claim(work_id, _holder(lease), minutes)
    _print(context, as_json, {"items": [_work_json(item)], "lease": lease}, f"{work_line(item)}\nLease: {lease}")


@goal_command.command("release")
@_work_id
@_lease
@options.as_json
@pass_context
def release_command(context: Context, work_id: str, lease: str, as_json: bool) -> None:
    """Give an item back unfinished. The person may release anyone's.

    \b
    Example:
      hardwon goal release 7c1e04b2
    """
    _print_work(context, as_json, [Goals(context.handle()).release(work_id, _holder(lease))])


@goal_command.command("done")
@_work_id
@_lease
@options.as_json
@pass_context
def done_command(context: Context, work_id: str, lease: str, as_json: bool) -> None:
    """Mark an item as done. The person may also finish a milestone or a goal.

    \b
    Example:
      hardwon goal done 7c1e04b2
    """
    Goals(context.handle()).finish(work_id, _holder(lease))
    _print_current(context, as_json, work_id)


@goal_command.command("reopen")
@_work_id
@options.as_json
@pass_context
def reopen_command(context: Context, work_id: str, as_json: bool) -> None:
    """Mark an item, a milestone or a goal as not done.

    \b
    Example:
      hardwon goal reopen 7c1e04b2
    """
    context.require_person("reopen work")
    Goals(context.handle()).finish(work_id, LeaseHolder(), done=False)
    _print_current(context, as_json, work_id)


@goal_command.command("rename")
@_work_id
@click.argument("title")
@options.as_json
@pass_context
def rename_command(context: Context, work_id: str, title: str, as_json: bool) -> None:
    """Give an item, a milestone or a goal another title.

    \b
    Example:
      hardwon goal rename 7c1e04b2 "Port the monthly reports"
    """
    context.require_person("rename work")
    Goals(context.handle()).rename(work_id, title)
    _print_current(context, as_json, work_id)


@goal_command.command("remove")
@_work_id
@options.as_json
@pass_context
def remove_command(context: Context, work_id: str, as_json: bool) -> None:
    """Take an item or a milestone off its list. A milestone's items stay.

    \b
    Example:
      hardwon goal remove 7c1e04b2
    """
    context.require_person("remove work")
    work = Goals(context.handle()).remove(work_id)
    _print(context, as_json, {"items": [_work_json(work)]}, f"Removed {work.kind} {work.id[:SHORT_ID]}: {work.title}")


def _holder(lease: str) -> LeaseHolder:
    return LeaseHolder(agent_session(), lease.strip())


def _print(context: Context, as_json: bool, fields: dict[str, Any], text: str) -> None:
    if as_json:
        print_json(fields)
    elif text:
        click.echo(framed(text) if context.is_agent else text)


def _print_work(context: Context, as_json: bool, work: list[Work]) -> None:
    _print(context, as_json, {"items": list(map(_work_json, work))}, "\n".join(map(work_line, work)))


def _print_current(context: Context, as_json: bool, work_id: str) -> None:
    goal, work = Goals(context.handle()).find(work_id)
    if work:
        _print_work(context, as_json, [work])
    else:
        _print(context, as_json, _goal_json(goal), goal_line(goal))


def _goal_json(goal: Goal) -> dict[str, Any]:
    note = goal.note
    fields = {"id": note.id, "title": note.headline, "body": note.body, "status": goal.state, "project": note.project}
    return fields | {"author": note.author, "items": list(map(_work_json, goal.work))}


def _work_json(work: Work) -> dict[str, Any]:
    return asdict(work) | {"status": work.state}
