"""`hardwon setup`: previews, writes or removes a registration."""

from contextlib import suppress
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, can_ask, confirm, pass_context
from hardwon.console.cli.conversations import explain_conversations
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.optional_features import offer_extras
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.text_output import DIFF_COLOURS, echo
from hardwon.console.render.text import abbreviate_home
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.text import listed
from hardwon.hooks.setup.plan import Plan, apply_plan, check_plan
from hardwon.hooks.setup.targets import TARGETS


@click.command("setup")
@click.argument("names", metavar="TARGET...", nargs=-1, required=True, type=click.Choice([*TARGETS, "all"]))
@click.option("--apply", is_flag=True, help="Write the change.")
@click.option("--undo", is_flag=True, help="Remove what setup added.")
@click.option("--project", is_flag=True, help="Use this project's settings instead of your own.")
@options.yes
@options.as_json
@pass_context
def setup_command(
    context: Context, names: tuple[str, ...], apply: bool, undo: bool, project: bool, yes: bool, as_json: bool
) -> None:
    """Connect an agent to Hardwon. With neither --apply nor --undo, only shows the change.

    TARGET is a client (`claude`, `codex`, `gemini`, `kimi`, `pi`, `opencode`, `copilot`, `qwen`, `cline`,
    `cursor`), a shell (`bash`, `zsh`, `fish`, `pwsh`), `git` for this repository's hooks, or `all` for every client
    and shell that is installed.

    \b
    Example:
      hardwon setup claude
      hardwon setup claude --apply
    """
    if apply and undo:
        raise click.UsageError("Choose either --apply or --undo.")
    context.require_person("connect or disconnect an agent")
    plans: dict[str, Plan] = {}
    skipped, absent = [], []
    for name, target in TARGETS.items():
        # Git's hooks belong to one repository, so they are always asked for by name.
        is_among_all = "all" in names and target.kind != "git" and not (project and target.kind == "shell")
        # A client that has been removed may still have our entries.
        if is_among_all and project and not target.has_project and name not in names:
            skipped.append(name)
            say(f"Skipped {target.title}, which has no hooks for one project.", err=True)
        elif name in names or (is_among_all and (undo or target.is_installed())):
            plans[name] = target.plan(undo, context.directory if project or target.kind == "git" else None)
        elif is_among_all:
            skipped.append(name)
            absent.append(target.title)
    if absent:
        say(f"Skipped what is not installed: {', '.join(absent)}.", err=True)

    # Someone who is about to be asked gets a few lines, and the diff if they want it.
    is_brief = (apply or undo) and not (yes or as_json) and can_ask()
    for name, plan in plans.items():
        _show(TARGETS[name].title, plan, undo=undo, err=as_json, is_brief=is_brief)
    if not undo and any(TARGETS[name].kind in ("client", "server") for name in plans):
        # A setup does not depend on the settings, and `doctor` reports them if they are broken.
        with suppress(ConfigError):
            explain_conversations(context)
    whole = Plan(tuple(change for plan in plans.values() for change in plan.changes))
    applied = False
    if whole.changes and (apply or undo):
        check_plan(whole)
        applied = _ask(whole) if is_brief else confirm("Make this change?", yes=yes)
    elif whole.changes:
        say("This is a preview. Add --apply to make the change.", err=True)
    if applied:
        apply_plan(whole)
        for target in (TARGETS[name] for name, plan in plans.items() if plan.changes):
            added = f"Added Hardwon to {target.title}. {target.next_step}"
            say(f"Removed Hardwon from {target.title}." if undo else added, err=as_json)
    # `--yes` agrees to the change that was shown, and to nothing more.
    if apply and not yes and (applied or not whole.changes):
        offer_extras(context)
    if as_json:
        targets = [_plan_json(name, plan) for name, plan in plans.items()]
        print_json({"applied": applied, "targets": targets, "skipped": skipped})


def _ask(plan: Plan) -> bool:
    answers = click.Choice(["y", "yes", "n", "no", "d"], case_sensitive=False)
    question = "Make this change? (d shows the diff) [y/N]"
    while (
        answer := click.prompt(question, "n", type=answers, show_default=False, show_choices=False, err=True)
    ) == "d":
        _show_diff(plan, err=False)
    return answer in ("y", "yes")


def _show_diff(plan: Plan, *, err: bool) -> None:
    for line in plan.diff.split("\n")[:-1]:
        echo(click.style(line.rstrip("\r"), fg=DIFF_COLOURS.get(line[:1])), err=err)


def _show(title: str, plan: Plan, *, undo: bool, err: bool, is_brief: bool) -> None:
    if not plan.changes:
        say(f"{title}: nothing to {'remove' if undo else 'change; Hardwon is registered'}.", err=err)
    elif is_brief:
        echo(f"{title}: {listed([f'{change.action}s {abbreviate_home(change.path)}' for change in plan.changes])}.")
    else:
        _show_diff(plan, err=err)
    for change in plan.read_only:
        if change.addition:
            echo(f"\n{change.path} is read-only. Add this to it:\n{change.addition}", err=err)
    for warning in plan.warnings:
        echo(wrapped(f"Warning: {warning}", err=True), err=True)


def _plan_json(name: str, plan: Plan) -> dict[str, Any]:
    changes = [{"path": c.path, "action": c.action, "diff": c.diff} for c in plan.changes]
    return {"target": name, "changes": changes, "warnings": plan.warnings}
