"""`hardwon forget` and `hardwon scrub`: what to erase, its preview, the question and the receipt."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json, print_result
from hardwon.console.cli.prose import say, wrapped
from hardwon.console.cli.text_output import dim, echo, first_lines, format_time
from hardwon.engine.api.forget import (
    MAX_VALUE,
    ByExpression,
    ByValue,
    Forget,
    Item,
    PlanChangedError,
    Preview,
    Receipt,
    Selector,
)
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, counted, decode, format_counts

_RULE_FLAGS = ("list_rules", "lift", "export", "import_file")
_QUESTION = "Go ahead? This cannot be undone. [y/N]"
# The last is what the console asks for.
_AGREEMENTS = ("y", "yes", "forget")
_ACTIONS = ("erase", "mask", "change")


@click.command("forget")
@click.argument("value", required=False)
@click.option("--regex", is_flag=True, help="VALUE is a regular expression.")
@click.option("--mask", is_flag=True, help="Keep each memory, and blank only the value.")
@click.option("--id", "ids", multiple=True, metavar="ID", help="A memory; a chain goes with its events.")
@click.option("--session", metavar="ID", help="Every event of a session.")
@click.option("--source", metavar="NAME", help="This project's events from a client, a shell, git, docs or github.")
@click.option("--before", metavar="DATE", help="This project's events before a day, or older than an age such as 90d.")
@click.option("--all-projects", is_flag=True, help="Apply --source and --before to every project.")
@click.option("--list", "list_rules", is_flag=True, help="List the forget rules.")
@click.option("--lift", metavar="ID", help="Remove a rule, so that its value may be stored again.")
@click.option("--limit", "-n", type=click.IntRange(0, 10**9), default=0, metavar="N", help="With --list; 0 lists all.")
@click.option("--export", metavar="FILE", type=options.PATH, help="Write the rules, with their key, to a new file.")
@click.option("--import", "import_file", metavar="FILE", type=options.PATH, help="Add the rules of an export.")
@options.yes
@options.as_json
@pass_context
def forget_command(context: Context, /, yes: bool, as_json: bool, **flags: Any) -> None:
    """Preview, then erase, every memory that holds VALUE, in every project; and refuse it from then on.

    With `-` the value comes from stdin, and with none from a hidden prompt, so that it stays out of your
    shell's history.

    \b
    Example:
      hardwon forget
      hardwon forget --regex 'ACME-[0-9]{6}' --mask
    """
    context.require_person("forget")
    by_value = flags["value"] is not None or flags["regex"] or flags["mask"]
    ways = [by_value, flags["ids"], flags["session"], flags["source"] or flags["before"]]
    if sum(map(bool, [*ways, *(flags[flag] for flag in _RULE_FLAGS)])) > 1:
        raise click.UsageError("Choose one way to say what to forget. --regex and --mask go with a value.")
    if any(flags[flag] for flag in _RULE_FLAGS):
        _manage_rules(context, flags, as_json)
    else:
        preview_and_erase(context, _selector(context, flags), yes=yes, as_json=as_json)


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
    preview_and_erase(context, Forget(context.handle()).by_todays_policy(), yes=yes, as_json=as_json)


def _selector(context: Context, flags: dict[str, Any]) -> Selector:
    forget = Forget(context.handle(all_projects=flags["all_projects"]))
    if flags["ids"]:
        return forget.by_ids(flags["ids"])
    if flags["session"] is not None:
        return forget.by_session(flags["session"])
    if flags["source"] is not None or flags["before"] is not None:
        return forget.by_origin(source=flags["source"], before=flags["before"])
    if not flags["regex"] and (command := forget.command_for_id(flags["value"] or "")):
        raise HardwonError(
            f"{flags['value']} is an id. To take away what it names, run `hardwon {command} {flags['value']}`. "
            "To erase that text wherever it appears, give it on stdin with `hardwon forget -`."
        )
    selector_type = ByExpression if flags["regex"] else ByValue
    return selector_type(_read_value(flags["value"]), mask=flags["mask"])


def _read_value(given: str | None) -> str:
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


def _manage_rules(context: Context, flags: dict[str, Any], as_json: bool) -> None:
    forget = Forget(context.handle())
    fields: dict[str, Any]
    if flags["lift"]:
        fields = {"lifted": forget.lift_rule(flags["lift"])}
        message = f"Lifted rule {fields['lifted'][:SHORT_ID]}. Its value may be stored again."
    elif flags["export"]:
        count = forget.export_rules(flags["export"])
        fields = {"exported": True, "path": flags["export"], "counts": {"rule": count}}
        message = f"Wrote {counted(count, 'rule')} to {flags['export']}."
        say("The file carries the rules' key: whoever has it can confirm a guessable value.", err=True)
    elif flags["import_file"]:
        count = forget.import_rules(flags["import_file"])
        fields = {"added": {"rule": count}}
        message = f"Added {counted(count, 'rule')}. `hardwon scrub` applies them to what is already stored."
    else:
        rules = forget.rules()[: flags["limit"] or None]
        fields = {"rules": [asdict(rule) for rule in rules]}
        lines = (
            f"{rule.id[:SHORT_ID]}  {format_time(rule.at)}  {'masks' if rule.mask else 'erases'}" for rule in rules
        )
        message = "\n".join(lines) or "No value has been forgotten."
    print_result(fields, message, as_json)


def preview_and_erase(context: Context, selector: Selector, *, yes: bool, as_json: bool) -> None:
    forget = Forget(context.handle())
    plan, preview = forget.plan(selector)
    receipt = None
    # With --yes, or with nobody to ask, JSON has the whole preview.
    is_json_only = as_json and (yes or not sys.stdin.isatty())
    while True:
        # With --yes, the output may go to a log, which must not become another copy.
        if not is_json_only:
            echo(wrapped("\n".join(_preview_lines(preview, with_text=not yes)), err=as_json), err=as_json)
        if not (yes or as_json) and isinstance(selector, ByValue) and not selector.mask and plan.events:
            say("Add --mask to keep each memory instead, and blank only the value.")
        if preview.is_idle(plan) or not _confirm_erasure(yes):
            break
        try:
            receipt = forget.erase(plan, accept_changes=yes)
            break
        except PlanChangedError as changed:
            say(f"\n{changed}\n", err=True)
            plan, preview = changed.plan, forget.preview(changed.plan)
    if as_json:
        print_json(_result_json(preview, receipt.counts if receipt else plan.counts, receipt))
    elif receipt:
        echo(wrapped("\n".join(_receipt_lines(receipt))))
    if receipt and not receipt.purged:
        raise HardwonError(
            "It is gone from every read, but another process is reading the store, so old bytes are still on disk. "
            "Close that process; the next hardwon command finishes the purge."
        )
    if receipt and receipt.leftovers:
        raise HardwonError(
            f"That text is still in {', '.join(receipt.leftovers)}, though in no memory. Check the file."
        )


def _confirm_erasure(yes: bool) -> bool:
    if not yes and sys.stdin.isatty():
        return click.prompt(_QUESTION, default="", show_default=False, err=True).strip().lower() in _AGREEMENTS
    if yes or not sys.stderr.isatty():
        return confirm(_QUESTION, yes=yes)
    # The value came through a pipe, and the person is still at the terminal.
    try:
        with open("CONIN$" if sys.platform == "win32" else "/dev/tty") as terminal:
            click.echo(f"{_QUESTION}: ", nl=False, err=True)
            return terminal.readline().strip().lower() in _AGREEMENTS
    except OSError:
        return confirm("", yes=False)


def _preview_lines(preview: Preview, *, with_text: bool) -> Iterator[str]:
    ordered = sorted(preview.items, key=lambda item: _ACTIONS.index(item.action))
    for action, group in groupby(ordered, key=lambda item: item.action):
        items = list(group)
        yield click.style(f"{action.upper():7}", bold=True) + _counts_text(Counter(item.kind for item in items))
        if with_text:
            yield from first_lines([_item_line(item) for item in items])
    if not preview.items:
        yield "No memory matches."
    for root in preview.stopping:
        yield f"STOP   capture in {root if with_text else 'a project'}, whose path or remote holds the value"
    if preview.leaves_rule:
        yield "RULE   refuse what matched from now on, without keeping a copy of it"
    if preview.sessions_told:
        yield f"SENT   already to {counted(preview.sessions_told, 'agent session')}; those copies cannot be taken back"
    if preview.items or preview.leaves_rule:
        for what, places in preview.elsewhere:
            yield f"KEEP   {what}, which are out of reach"
            yield from first_lines([f"  {place}" for place in places])


def _item_line(item: Item) -> str:
    return f"  {dim(item.id[:SHORT_ID].ljust(8))}  {item.kind:7}  {_highlighted(item)}"


def _highlighted(item: Item) -> str:
    parts, done = [], 0
    for start, end in item.matches:
        parts += [item.text[done:start], click.style(item.text[max(start, done) : end], reverse=True)]
        done = max(done, end)
    return "".join(parts) + item.text[done:]


def _counts_text(counts: Counter[str]) -> str:
    return format_counts(counts) or "nothing stored"


def _receipt_lines(receipt: Receipt) -> Iterator[str]:
    yield f"\n{'Done' if receipt.purged else 'Not finished'}: {_counts_text(receipt.counts)}."
    if receipt.purged and not receipt.leftovers:
        search = f" A search of {counted(receipt.scanned, 'file')} found no trace." if receipt.scanned else ""
        yield f"The store was rewritten without it.{search}"
    if receipt.rule:
        yield f"Rule {receipt.rule[:SHORT_ID]} keeps it out."
    yield from receipt.sharing_lines


def _result_json(preview: Preview, counts: Counter[str], receipt: Receipt | None) -> dict[str, object]:
    return {
        "erased": receipt is not None and receipt.purged,
        "counts": dict(counts),
        "items": [{"action": item.action, "kind": item.kind, "id": item.id or None} for item in preview.items],
        "elsewhere": [{"what": what, "where": places} for what, places in preview.elsewhere],
        "rule": receipt and receipt.rule,
        "purge_owed": receipt is not None and not receipt.purged,
        "files_searched": receipt.scanned if receipt else 0,
        "clones_deleted": [copy.name for copy in receipt.copies if copy.has_clone] if receipt else [],
        "leftovers": receipt.leftovers if receipt else [],
    }
