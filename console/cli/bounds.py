"""`hardwon gc` and `hardwon capacity`."""

import sys
from collections import Counter
from collections.abc import Iterator

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.lines import dim, say
from hardwon.console.cli.shapes import print_json
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted, format_counts, format_size
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.retention.capacity import Capacity, read_capacity
from hardwon.engine.retention.evict import evict, shrink_store
from hardwon.engine.retention.plan import Eviction, plan_eviction
from hardwon.engine.retention.sizes import MB, file_bytes, free_bytes
from hardwon.engine.store.store import Store

_REASONS = {"age": "past retention.days", "size": "over retention.max_mb"}
# A weekend away is not worth a word.
_DAYS_WORTH_SAYING = 7
_BAR = 30
_LISTED = 10


@click.command("gc")
@click.option("--trust-clock", is_flag=True, help="Age events by the system's clock, however far it has jumped.")
@options.yes
@options.as_json
@pass_context
def gc_command(context: Context, trust_clock: bool, yes: bool, as_json: bool) -> None:
    """Preview, then evict the commands, edits and turns that are past the bounds, and shrink the store's file.

    Notes, and the events that a fix or a note rests on, always stay.

    \b
    Example:
      hardwon gc --yes
    """
    context.require_person("evict events")
    store = context.store
    plan, before = plan_eviction(store, trusting_clock=trust_clock), file_bytes(store)
    click.echo("\n".join(_plan_lines(plan, before, free_bytes(store))), err=as_json)
    agreed = confirm("Go ahead? What is evicted is not imported again." if plan.cuts else "Go ahead?", yes=yes)
    counts = _run(store, plan, trust_clock) if agreed else plan.counts
    is_done = agreed and shrink_store(store)
    if as_json:
        cuts = [{"name": c.project.name, "reason": c.reason, "counts": c.counts, "bytes": c.size} for c in plan.cuts]
        sizes = {"bytes_before": before, "bytes_after": file_bytes(store), "bytes_over_cap": plan.excess}
        print_json({"evicted": agreed, "counts": counts, "projects": cuts, **sizes, "days_behind": plan.days_behind})
    elif agreed:
        click.echo(
            f"\nEvicted {format_counts(counts) or 'nothing'}. The store is now {format_size(file_bytes(store))}."
        )
    if agreed and not is_done:
        raise HardwonError(
            "Another process is reading the store, so its file has not shrunk yet. "
            "Close that process; the next hardwon command finishes the job."
        )


def _run(store: Store, plan: Eviction, trust_clock: bool) -> Counter[str]:
    total = sum(len(cut.events) for cut in plan.cuts)
    is_hidden = not (total and sys.stderr.isatty())
    with click.progressbar(length=total, label="Evicting", file=sys.stderr, hidden=is_hidden) as bar:
        return evict(store, plan, "person", bar.update, trusting_clock=trust_clock)


def _plan_lines(plan: Eviction, file: int, free: int) -> Iterator[str]:
    for cut in plan.cuts:
        until = f"up to {to_datetime(cut.until).astimezone():%Y-%m-%d}" if cut.until > 0 else "undated"
        yield f"EVICT  {cut.project.name}: {format_counts(cut.counts) or 'what is left of old failures'}"
        yield dim(f"       {format_size(cut.size)}, {until}, {_REASONS[cut.reason]}")
    if plan.cuts:
        yield "KEEP   notes, goals, commits, docs, and the events that a fix or a note rests on"
    else:
        yield "No event is past the bounds."
    if plan.excess:
        remedy = "Raise retention.max_mb, or forget a project"
        yield f"OVER   the cap by {format_size(plan.excess)}, which must be kept. {remedy}"
    if plan.days_behind >= _DAYS_WORTH_SAYING:
        days = counted(plan.days_behind, "day")
        yield f"CLOCK  {days} passed with the store unused, and do not count. If the date is right, add --trust-clock"
    given_back = min(file, free + sum(cut.size for cut in plan.cuts))
    yield f"SHRINK the store's file, now {format_size(file)}, by about {format_size(given_back)}"


@click.command("capacity")
@options.as_json
@pass_context
def capacity_command(context: Context, as_json: bool) -> None:
    """Show how large the store is and how fast it grows, and propose bounds.

    \b
    Example:
      hardwon capacity
    """
    capacity = read_capacity(context.store, context.caller())
    if not as_json:
        for line in _capacity_lines(capacity, context.home.config_file):
            say(line)
        return
    shares = [{"name": s.project.name, "bytes": s.captured, "bytes_per_day": s.per_day} for s in capacity.shares]
    print_json(
        {
            "bytes": {name: getattr(capacity, name) for name in ("file", "free", "captured", "other")},
            "bytes_per_day": capacity.per_day,
            "bytes_per_week": capacity.weekly,
            "bounds": {"days": capacity.days, "max_mb": capacity.max_mb},
            "days_that_fit": capacity.days_that_fit,
            "proposed": capacity.proposed_mb and {"days": capacity.days, "max_mb": capacity.proposed_mb},
            "projects": shares,
        }
    )


def _capacity_lines(capacity: Capacity, config_file: str) -> Iterator[str]:
    def line(name: str, text: str) -> str:
        return f"{dim(name.ljust(10))}{text}"

    cap = capacity.max_mb * MB
    spare = f"; `hardwon gc` gives back {format_size(capacity.free)}" if capacity.free >= MB else ""
    yield line("Store", format_size(capacity.file) + spare)
    yield line("Captured", f"{format_size(capacity.captured)}, {capacity.captured / cap:.0%} of the cap")
    yield line("Other", f"{format_size(capacity.other)} of commits, docs, threads and notes, which are never evicted")
    yield line("Bounds", f"{counted(capacity.days, 'day')}, {capacity.max_mb:,} MB")
    yield line(
        "Growth", f"{format_size(capacity.per_day)} a day" if capacity.per_day else "nothing in the last four weeks"
    )
    if most := max(capacity.weekly):
        yield ""
        for ago, size in reversed(list(enumerate(reversed(capacity.weekly)))):
            week = f"{counted(ago, 'week')} ago" if ago else "this week"
            yield f"  {week:13}{format_size(size):>10}  {'#' * -(-size * _BAR // most)}".rstrip()
    if shares := [share for share in capacity.shares if share.captured]:
        yield ""
        width = max(13, *(len(share.project.name) + 1 for share in shares[:_LISTED]))
        for share in shares[:_LISTED]:
            growth = f"  +{format_size(share.per_day)} a day" if share.per_day else ""
            yield f"  {share.project.name:{width}}{format_size(share.captured):>10}{growth}"
        yield from [dim(f"  and {len(shares) - _LISTED:,} more")] if shares[_LISTED:] else []
    if capacity.days_that_fit is None:
        return
    yield ""
    whole = f"{counted(capacity.days, 'day')} of work"
    if capacity.days_that_fit >= capacity.days:
        yield f"At this rate {whole} take {format_size(capacity.per_day * capacity.days)}, so the bounds can stay."
        if (capacity.proposed_mb or 0) < capacity.max_mb:
            yield f"A cap as low as retention.max_mb = {capacity.proposed_mb} would hold them too."
    else:
        fitting = counted(capacity.days_that_fit, "day")
        yield f"At this rate the cap holds {fitting}. To keep {whole}, set in {config_file}:"
        yield from ("", "  [retention]", f"  max_mb = {capacity.proposed_mb}")
