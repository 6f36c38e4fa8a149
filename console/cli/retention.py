"""`hardwon gc` and `hardwon capacity`."""

import math
import sys
from collections import Counter
from collections.abc import Iterator

import click

from hardwon.console.cli import options
from hardwon.console.cli.context import Context, confirm, pass_context
from hardwon.console.cli.json_output import print_json
from hardwon.console.cli.prose import say
from hardwon.console.cli.text_output import dim, echo, field_lines, first_lines
from hardwon.engine.api.records import to_datetime
from hardwon.engine.api.retention import MB, Capacity, Eviction, Retention
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted, format_counts, format_size

_REASONS = {"age": "past retention.days", "size": "over retention.max_mb"}
# A shorter time without use, such as a weekend, is not reported.
_MIN_REPORTED_DAYS = 7
_BAR_CELLS = 30
_MAX_LISTED = 10


@click.command("gc")
@click.option("--trust-clock", is_flag=True, help="Age events by the system's clock, however far it has jumped.")
@options.yes
@options.as_json
@pass_context
def gc_command(context: Context, trust_clock: bool, yes: bool, as_json: bool) -> None:
    """Preview, then evict the commands, edits and turns that are past the retention limits, and shrink the store.

    Notes, and the events that a fix or a note rests on, always stay.

    \b
    Example:
      hardwon gc --yes
    """
    context.require_person("evict events")
    retention = Retention(context.handle())
    plan = retention.plan(trusting_clock=trust_clock)
    before = retention.file_bytes()
    say("\n".join(_plan_lines(plan, before, retention.free_bytes())), err=as_json)
    agreed = confirm("Go ahead? What is evicted is not imported again." if plan.cuts else "Go ahead?", yes=yes)
    counts = _evict_with_progress(retention, plan, trust_clock) if agreed else plan.counts
    is_done = agreed and retention.shrink()
    after = retention.file_bytes()
    if as_json:
        cuts = [{"name": c.project.name, "reason": c.reason, "counts": c.counts, "bytes": c.size} for c in plan.cuts]
        sizes = {"bytes_before": before, "bytes_after": after, "bytes_over_cap": plan.excess}
        print_json({"evicted": agreed, "counts": counts, "projects": cuts, **sizes, "days_behind": plan.days_behind})
    elif agreed:
        say(f"\nEvicted {format_counts(counts) or 'nothing'}. The store is now {format_size(after)}.")
    if agreed and not is_done:
        raise HardwonError(
            "Another process is reading the store, so its file has not shrunk yet. "
            "Close that process; the next hardwon command finishes the job."
        )


def _evict_with_progress(retention: Retention, plan: Eviction, trust_clock: bool) -> Counter[str]:
    total = sum(len(cut.events) for cut in plan.cuts)
    is_hidden = not (total and sys.stderr.isatty())
    with click.progressbar(length=total, label="Evicting", file=sys.stderr, hidden=is_hidden) as bar:
        return retention.evict(plan, bar.update, trusting_clock=trust_clock)


def _plan_lines(plan: Eviction, file: int, free: int) -> Iterator[str]:
    for cut in plan.cuts:
        until = f"up to {to_datetime(cut.until).astimezone():%Y-%m-%d}" if cut.until > 0 else "undated"
        yield f"EVICT  {cut.project.name}: {format_counts(cut.counts) or 'what is left of old failures'}"
        yield dim(f"       {format_size(cut.size)}, {until}, {_REASONS[cut.reason]}")
    if plan.cuts:
        yield "KEEP   notes, goals, commits, docs, and the events that a fix or a note rests on"
    else:
        yield "No event is past the retention limits."
    if plan.excess:
        remedy = "Raise retention.max_mb, or forget a project"
        yield f"OVER   the cap by {format_size(plan.excess)}, which must be kept. {remedy}"
    if plan.days_behind >= _MIN_REPORTED_DAYS:
        days = counted(plan.days_behind, "day")
        yield f"CLOCK  {days} passed with the store unused, and do not count. If the date is right, add --trust-clock"
    given_back = min(file, free + sum(cut.size for cut in plan.cuts))
    yield f"SHRINK the store's file, now {format_size(file)}, by about {format_size(given_back)}"


@click.command("capacity")
@options.as_json
@pass_context
def capacity_command(context: Context, as_json: bool) -> None:
    """Show how large the store is and how fast it grows, and propose retention limits.

    \b
    Example:
      hardwon capacity
    """
    capacity = Retention(context.handle()).capacity()
    if not as_json:
        for line in _capacity_lines(capacity, context.home.config_file):
            echo(line)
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
    reclaimable = f"; `hardwon gc` gives back {format_size(capacity.free)}" if capacity.free >= MB else ""
    share_of_cap = capacity.captured / (capacity.max_mb * MB)
    yield from field_lines(
        Store=format_size(capacity.file) + reclaimable,
        Captured=f"{format_size(capacity.captured)}, {share_of_cap:.0%} of the cap",
        Other=f"{format_size(capacity.other)} of commits, docs, threads and notes, which are never evicted",
        Limits=f"{counted(capacity.days, 'day')}, {capacity.max_mb:,} MB",
        Growth=f"{format_size(capacity.per_day)} a day" if capacity.per_day else "nothing in the last four weeks",
    )
    for section in (_weekly_chart(capacity), _project_lines(capacity), _advice_lines(capacity, config_file)):
        if lines := list(section):
            yield from ("", *lines)


def _weekly_chart(capacity: Capacity) -> Iterator[str]:
    largest = max(capacity.weekly)
    if not largest:
        return
    for index, size in enumerate(capacity.weekly, 1):
        weeks_ago = len(capacity.weekly) - index
        week = f"{counted(weeks_ago, 'week')} ago" if weeks_ago else "this week"
        bar = "#" * math.ceil(size * _BAR_CELLS / largest)
        yield f"  {week:13}{format_size(size):>10}  {bar}".rstrip()


def _project_lines(capacity: Capacity) -> Iterator[str]:
    shares = [share for share in capacity.shares if share.captured]
    width = max([13, *(len(share.project.name) + 1 for share in shares[:_MAX_LISTED])])
    lines = []
    for share in shares:
        growth = f"  +{format_size(share.per_day)} a day" if share.per_day else ""
        lines.append(f"  {share.project.name:{width}}{format_size(share.captured):>10}{growth}")
    yield from first_lines(lines, _MAX_LISTED)


def _advice_lines(capacity: Capacity, config_file: str) -> Iterator[str]:
    if capacity.days_that_fit is None:
        return
    whole = f"{counted(capacity.days, 'day')} of work"
    if capacity.days_that_fit >= capacity.days:
        yield f"At this rate {whole} take {format_size(capacity.per_day * capacity.days)}, so the limits can stay."
        if (capacity.proposed_mb or 0) < capacity.max_mb:
            yield f"A cap as low as retention.max_mb = {capacity.proposed_mb} would hold them too."
    else:
        fitting = counted(capacity.days_that_fit, "day")
        yield f"At this rate the cap holds {fitting}. To keep {whole}, set in {config_file}:"
        yield from ("", "  [retention]", f"  max_mb = {capacity.proposed_mb}")
