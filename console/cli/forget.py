"""`hardwon forget` and `hardwon scrub`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, pass_context
from hardwon.console.cli.erasing import preview_and_erase
from hardwon.console.cli.lines import clock
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, counted, decode
from hardwon.engine.forget import rules as rulebook
from hardwon.engine.forget.choosing import by_ids, by_origin, by_session
from hardwon.engine.forget.selectors import MAX_VALUE, ByExpression, ByValue, Scrub, Selector

_RULE_FLAGS = ("list_rules", "lift", "export", "import_file")


@click.command("forget")
@click.argument("value", required=False)
@click.option("--regex", is_flag=True, help="VALUE is a regular expression.")
@click.option("--mask", is_flag=True, help="Keep each memory, and blank only the value.")
@click.option("--id", "ids", multiple=True, metavar="ID", help="A memory; a chain goes with its events.")
@click.option("--session", metavar="ID", help="Every event of a session.")
@click.option("--source", metavar="NAME", help="This project's events from a client, a shell, git, docs or github.")
@click.option("--before", metavar="DATE", help="This project's events before a date (UTC).")
@click.option("--all-projects", is_flag=True, help="Apply --source and --before to every project.")
@click.option("--list", "list_rules", is_flag=True, help="List the standing rules.")
@click.option("--lift", metavar="ID", help="Remove a rule, so that its value may be stored again.")
@click.option("--limit", type=click.IntRange(0, 10**9), default=0, metavar="N", help="With --list; 0 lists all.")
@click.option("--export", metavar="FILE", type=options.PATH, help="Write the rules, with their key, to a new file.")
@click.option("--import", "import_file", metavar="FILE", type=options.PATH, help="Add the rules of an export.")
@options.yes
@options.as_json
@pass_context
def forget_command(context: Context, /, yes: bool, as_json: bool, **asked: Any) -> None:
    """Preview, then erase, every memory that holds VALUE, in every project; and refuse it from then on.

    With `-` the value comes from stdin, and with none from a hidden prompt, so that it stays out of your
    shell's history.

    \b
    Example:
      hardwon forget
      hardwon forget --regex 'ACME-[0-9]{6}' --mask
    """
    context.require_person("forget")
    by_value = asked["value"] is not None or asked["regex"] or asked["mask"]
    ways = [by_value, asked["ids"], asked["session"], asked["source"] or asked["before"]]
    if sum(map(bool, [*ways, *(asked[flag] for flag in _RULE_FLAGS)])) > 1:
        raise click.UsageError("Choose one way to say what to forget. --regex and --mask go with a value.")
    if any(asked[flag] for flag in _RULE_FLAGS):
        _manage_rules(context, asked, as_json)
    else:
        preview_and_erase(context, _selector(context, asked), yes=yes, as_json=as_json)


@click.command("scrub")
@options.yes
@options.as_json
@pass_context
def scrub_command(context: Context, yes: bool, as_json: bool) -> None:
    """Preview, then apply today's redaction, policy and forget rules to all that is stored.

    \b
    Example:
      hardwon scrub
    """
    context.require_person("scrub")
    preview_and_erase(context, Scrub(context.store), yes=yes, as_json=as_json)


def _selector(context: Context, asked: dict[str, Any]) -> Selector:
    store, caller = context.store, context.caller(all_projects=asked["all_projects"])
    if asked["ids"]:
        return by_ids(store, caller, asked["ids"])
    if asked["session"] is not None:
        return by_session(store, asked["session"])
    if asked["source"] is not None or asked["before"] is not None:
        return by_origin(store, caller, source=asked["source"], before=asked["before"])
    return (ByExpression if asked["regex"] else ByValue)(_value(asked["value"]), mask=asked["mask"])


def _value(given: str | None) -> str:
    if given not in (None, "-"):
        return str(given)
    if sys.stdin.isatty():
        return str(click.prompt("Value to forget (hidden)", hide_input=True, err=True))
    if given is None:
        raise click.UsageError("Say what to forget: a value, `-` to read one from stdin, or a flag such as --id.")
    try:
        return decode(sys.stdin.buffer.read(8 * MAX_VALUE)).replace("\r\n", "\n").rstrip("\n")
    except ValueError:
        raise HardwonError("The value on stdin is not UTF-8 or UTF-16. Save it as UTF-8.") from None


def _manage_rules(context: Context, asked: dict[str, Any], as_json: bool) -> None:
    store, caller = context.store, context.caller()
    fields: dict[str, Any]
    if asked["lift"]:
        fields = {"lifted": rulebook.lift_rule(store, caller, asked["lift"])}
        said = f"Lifted rule {fields['lifted'][:SHORT_ID]}. Its value may be stored again."
    elif asked["export"]:
        count = rulebook.export_rules(store, caller, asked["export"])
        fields = {"exported": True, "path": asked["export"], "counts": {"rule": count}}
        said = f"Wrote {counted(count, 'rule')} to {asked['export']}."
        click.echo("The file carries the rules' key: whoever has it can confirm a guessable value.", err=True)
    elif asked["import_file"]:
        count = rulebook.import_rules(store, caller, rulebook.read_export(asked["import_file"]))
        fields = {"added": {"rule": count}}
        said = f"Added {counted(count, 'rule')}. `hardwon scrub` applies them to what is already stored."
    else:
        rules = rulebook.list_rules(store, caller)[: asked["limit"] or None]
        fields = {"rules": [asdict(rule) for rule in rules]}
        lines = (f"{rule.id[:SHORT_ID]}  {clock(rule.at)}  {'masks' if rule.mask else 'erases'}" for rule in rules)
        said = "\n".join(lines) or "No value has been forgotten."
    if as_json:
        print_json(fields)
    else:
        click.echo(said)
