"""`hardwon recover`."""

import sys
from collections.abc import Iterator

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.engine.api.recovery import DISCARD_HINT, Recovery, Salvage, StoreRecovery
from hardwon.engine.base.text import counted, format_counts

_STEPS = 1000


@click.command("recover")
@click.option("--discard", "discards", is_flag=True, help="Delete the damaged stores that were set aside.")
@options.yes
@options.as_json
@pass_context
def recover_command(context: Context, discards: bool, yes: bool, as_json: bool) -> None:
    """Preview, then set a damaged store aside and start a new one from its second copy and all that can be read.

    \b
    Example:
      hardwon recover
    """
    context.require_person("recover the store")
    store_recovery = StoreRecovery(context.handle_without_upkeep())
    if discards:
        _discard(store_recovery, yes=yes, as_json=as_json)
        return
    found = Salvage({}, (), 0)
    is_done, folder = False, None
    if damage := store_recovery.find_damage():
        bar = click.progressbar(length=_STEPS, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty())

        def advance(done: int, total: int) -> None:
            if (step := done * _STEPS // total - bar.pos) > 0:
                bar.update(step)

        with store_recovery.prepare(advance) as recovery:
            bar.render_finish()
            say(f"{context.home.store_file} is damaged: {damage.rstrip('.')}.\n", err=as_json)
            say("\n".join(_plan_lines(recovery, store_recovery.count_spooled_calls())), err=as_json)
            if is_done := confirm("Go ahead?", yes=yes):
                recovery.apply()
        found = recovery.found
        folder = None if recovery.files.is_empty else recovery.files.folder
    if is_done:
        store_recovery.open_new_store()
    is_copied_again = not damage and store_recovery.repair_copy()
    if as_json:
        fields = {"damaged": bool(damage), "recovered": is_done, "set_aside": folder, "counts": found.counts}
        print_json(
            fields | {"incomplete": found.incomplete, "pending": found.to_review, "copied_again": is_copied_again}
        )
    elif is_done:
        say("\nThe new store is in use. `hardwon sync`, in each project, reads its sources again.")
        if folder:
            say(f"The damaged file stays until the next forget, or until {DISCARD_HINT} it.")
    elif is_copied_again:
        say("The store is not damaged. Its second copy could not be used, and was made again.")
    elif not damage:
        say("The store is not damaged, so there is nothing to recover.")


def _plan_lines(recovery: Recovery, waiting: int) -> Iterator[str]:
    found = recovery.found
    if not recovery.files.is_empty:
        yield f"MOVE   it, unchanged, to {recovery.files.folder}"
    yield f"SAVE   {format_counts(found.counts)}, in a new store" if found.counts else "START  an empty store"
    if waiting:
        yield f"ADD    {counted(waiting, 'call')} that hooks have kept since"
    if found.to_review:
        yield f"REVIEW {counted(found.to_review, 'note')} again, whose status or reach could not be read"
    if found.incomplete:
        yield f"LOSE   any {', '.join(found.incomplete)} that only the destroyed pages held"


def _discard(store_recovery: StoreRecovery, *, yes: bool, as_json: bool) -> None:
    folders = store_recovery.damaged_folders()
    say("\n".join(f"DELETE {folder}" for folder in folders) or "No damaged store is set aside.", err=as_json)
    if is_done := bool(folders) and confirm("Go ahead? This cannot be undone.", yes=yes):
        store_recovery.discard_damaged()
    if as_json:
        print_json({"discarded": is_done, "folders": folders})
    elif is_done:
        say(f"\nDeleted {counted(len(folders), 'damaged store')}.")
