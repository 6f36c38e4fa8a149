"""The preview, the question and the receipt that `forget` and `scrub` share."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import click

from hardwon.console.cli.context import Context, confirm
from hardwon.console.cli.lines import dim, say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import SHORT_ID, counted, format_counts
from hardwon.engine.forget.erase import PlanChangedError, Receipt, erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.preview import Item, Preview, preview
from hardwon.engine.forget.selectors import Selector

_ACTIONS = ("erase", "mask", "change")
_LISTED = 20


def preview_and_erase(context: Context, selector: Selector, *, yes: bool, as_json: bool) -> None:
    store, caller = context.store, context.caller()
    plan, receipt = make_plan(store, caller, selector), None
    while True:
        shown = preview(store, plan)
        # With --yes, the output may go to a log, which must not become another copy.
        if not (as_json and (yes or not sys.stdin.isatty())):
            say("\n".join(_preview_lines(shown, with_text=not yes)), err=as_json)
        if shown.is_idle(plan) or not _agrees(yes):
            break
        try:
            receipt = erase(store, caller, plan, accept_changes=yes)
            break
        except PlanChangedError as changed:
            click.echo(f"\n{changed}\n", err=True)
            plan = changed.plan
    if as_json:
        print_json(_fields(shown, receipt.counts if receipt else plan.counts, receipt))
    elif receipt:
        say("\n".join(_receipt_lines(receipt)))
    if receipt and not receipt.purged:
        raise HardwonError(
            "It is gone from every read, but another process is reading the store, so old bytes are still on disk. "
            "Close that process; the next hardwon command finishes the purge."
        )
    if receipt and receipt.leftovers:
        raise HardwonError(
            f"That text is still in {', '.join(receipt.leftovers)}, though in no memory. Check the file."
        )


def _agrees(yes: bool) -> bool:
    if yes or sys.stdin.isatty() or not sys.stderr.isatty():
        return confirm("Go ahead? This cannot be undone.", yes=yes)
    # The value came through a pipe, and the person is still at the terminal.
    try:
        with open("CONIN$" if sys.platform == "win32" else "/dev/tty") as terminal:
            click.echo("Go ahead? This cannot be undone. [y/N]: ", nl=False, err=True)
            return terminal.readline().strip().lower() in ("y", "yes")
    except OSError:
        return confirm("", yes=False)


def _preview_lines(shown: Preview, *, with_text: bool) -> Iterator[str]:
    ordered = sorted(shown.items, key=lambda item: _ACTIONS.index(item.action))
    for action, group in groupby(ordered, key=lambda item: item.action):
        items = list(group)
        yield click.style(f"{action.upper():7}", bold=True) + _tally(Counter(item.kind for item in items))
        if with_text:
            yield from (
                f"  {dim(f'{item.id[:SHORT_ID]:8}')}  {item.kind:7}  {_highlighted(item)}" for item in items[:_LISTED]
            )
            yield from [dim(f"  and {len(items) - _LISTED:,} more")] if items[_LISTED:] else []
    if not shown.items:
        yield "No memory matches."
    for root in shown.stopping:
        yield f"STOP   capture in {root if with_text else 'a project'}, whose path or remote holds the value"
    if shown.leaves_rule:
        yield "RULE   what matched is kept out from now on; the rule does not hold it"
    if shown.sessions_told:
        yield f"SENT   already to {counted(shown.sessions_told, 'agent session')}; those copies cannot be taken back"
    for what, places in shown.elsewhere if shown.items or shown.leaves_rule else ():
        yield f"KEEP   {what}, which are out of reach"
        yield from (f"  {place}" for place in places[:_LISTED])
        yield from [dim(f"  and {len(places) - _LISTED:,} more")] if places[_LISTED:] else []


def _highlighted(item: Item) -> str:
    parts, done = [], 0
    for start, end in item.matches:
        parts += [item.text[done:start], click.style(item.text[max(start, done) : end], reverse=True)]
        done = max(done, end)
    return "".join(parts) + item.text[done:]


def _tally(counts: Counter[str]) -> str:
    return format_counts(counts) or "nothing stored"


def _receipt_lines(receipt: Receipt) -> Iterator[str]:
    yield f"\n{'Done' if receipt.purged else 'Not finished'}: {_tally(receipt.counts)}."
    if receipt.purged and not receipt.leftovers:
        search = f" A search of {counted(receipt.scanned, 'file')} found no trace." if receipt.scanned else ""
        yield f"The store was rewritten without it.{search}"
    if receipt.rule:
        yield f"Rule {receipt.rule[:SHORT_ID]} keeps it out."
    yield from receipt.sharing_lines


def _fields(shown: Preview, counts: Counter[str], receipt: Receipt | None) -> dict[str, object]:
    return {
        "erased": receipt is not None and receipt.purged,
        "counts": dict(counts),
        "items": [{"action": item.action, "kind": item.kind, "id": item.id or None} for item in shown.items],
        "elsewhere": [{"what": what, "where": places} for what, places in shown.elsewhere],
        "rule": receipt and receipt.rule,
        "purge_owed": receipt is not None and not receipt.purged,
        "files_searched": receipt.scanned if receipt else 0,
        "clones_deleted": [copy.name for copy in receipt.copies if copy.has_clone] if receipt else [],
        "leftovers": receipt.leftovers if receipt else [],
    }
