"""Reads and lays out the part of a session that is around the reader's cursor. It runs off the drawing thread."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime

from rich.text import Text

from hardwon.console.render.reader_rows import Folds, ReaderRow
from hardwon.engine.api.browsing import Passage, SessionPages, SessionRecord
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.memories import Memories

# Enough for the first screens of nearly any session. The rest is indexed once the reader moves.
_FIRST_EVENTS = 400
_SUMMARY = Passage("summary", [""])


@dataclass(frozen=True, slots=True)
class Request:
    session: SessionRecord
    # An event of the passage to lay out around; empty for the summary, and None for the last passage.
    event: str | None
    # The number of the passage to take instead, if the event is gone.
    near: int
    width: int
    # How many lines are wanted on either side of that passage.
    lines: int
    folds: Folds
    wanted: str
    now: datetime
    needs_whole_index: bool


@dataclass(frozen=True, slots=True)
class Reading:
    """What was read for a request. The next one takes from it whatever still holds."""

    request: Request | None = None
    # The first is the summary.
    passages: list[Passage] = field(default_factory=list)
    is_whole: bool = False
    # The events that have the wanted text, and how many lines have it in each passage, by the passage's number.
    found: frozenset[str] = frozenset()
    matches: dict[int, int] = field(default_factory=dict)
    # The number of the passage that was asked for, and the rows of those around it.
    centre: int = 0
    laid_out: dict[int, list[ReaderRow]] = field(default_factory=dict)

    @property
    def rows(self) -> list[ReaderRow]:
        return [row for number in sorted(self.laid_out) for row in self.laid_out[number]]


def read_around(handle: Handle, request: Request, last: Reading, *, has_changed: bool) -> Reading:
    """`has_changed` says that the store may have, since `last`."""
    pages, session, before = SessionPages(handle), request.session, last.request
    if before is None or has_changed or before.session != session or request.needs_whole_index > last.is_whole:
        is_short = session.turns + session.commands + session.edits < _FIRST_EVENTS
        limit = 0 if request.needs_whole_index or is_short else _FIRST_EVENTS
        last, before = Reading(None, [_SUMMARY, *pages.passages(session.id, limit)], is_whole=not limit), None
    if before is None or before.wanted != request.wanted:
        lines = pages.find(session.id, request.wanted) if request.wanted else Counter()
        counts = (sum(lines[event] for event in passage.events) for passage in last.passages if lines)
        matches = {number: count for number, count in enumerate(counts) if count}
        last = replace(last, found=frozenset(lines), matches=matches, laid_out={})
    elif (before.width, before.folds) != (request.width, request.folds):
        last = replace(last, laid_out={})

    centre = len(last.passages) - 1
    if request.event is not None:
        holding = (number for number, passage in enumerate(last.passages) if request.event in passage.events)
        centre = next(holding, min(request.near, centre))
    laid_out = {centre: last.laid_out.get(centre) or _lay_out(handle, request, last, centre)}
    for numbers in (range(centre + 1, len(last.passages)), range(centre - 1, -1, -1)):
        missing = request.lines
        for number in numbers:
            laid_out[number] = last.laid_out.get(number) or _lay_out(handle, request, last, number)
            missing -= len(laid_out[number])
            if missing <= 0:
                break
    # Wrapping and markup make the lines that are drawn differ from those that are stored.
    drawn = {number: sum(row.has_match for row in rows) for number, rows in laid_out.items() if request.wanted}
    matches = {number: count for number, count in sorted((last.matches | drawn).items()) if count}
    return replace(last, request=request, matches=matches, centre=centre, laid_out=laid_out)


def _lay_out(handle: Handle, request: Request, reading: Reading, number: int) -> list[ReaderRow]:
    # The Markdown parser is slow to import, and the first frame does not need it.
    from hardwon.console.render.passages import Layout

    layout = Layout(request.width, request.folds, request.wanted, reading.found | request.folds.revealed)
    passage = reading.passages[number]
    is_spoken = passage.kind in ("prompt", "answer")
    # The agent is named once for all that it says and does between two prompts.
    is_named = passage.kind == "prompt" or reading.passages[number - 1].kind in ("prompt", "summary")
    if passage is _SUMMARY:
        rows = layout.summary(request.session, _commit_subjects(handle, request.session), request.now)
    elif events := SessionPages(handle).events(passage.events):
        rows = layout.turn(events[0], is_named=is_named) if is_spoken else layout.calls(events, is_named=is_named)
    else:
        rows = []
    # Calls stay close under the agent's words that led to them.
    if number > 1 and (is_spoken or is_named):
        rows.insert(0, ReaderRow(Text(), is_spacer=True))
    for offset, row in enumerate(rows):
        row.passage, row.offset = number, offset
    return rows


def _commit_subjects(handle: Handle, session: SessionRecord) -> dict[str, str]:
    return {commit: subject for commit in session.commits if (subject := Memories(handle).commit_subject(commit))}
