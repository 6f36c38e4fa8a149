"""Records as lines of text. Colour is added for a terminal, and never carries meaning alone."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime

import click
from click.core import ParameterSource

from hardwon.console.cli.json_output import is_read_by_agent
from hardwon.console.glyphs import event_word, label, needs_ascii, style_of
from hardwon.engine.api.quoting import without_frame_tags
from hardwon.engine.api.records import (
    ChainRecord,
    EventRecord,
    FileChange,
    NoteRecord,
    RecallRecord,
    brief_error,
    headline_of,
)
from hardwon.engine.base.private_spans import RECALL_OPEN
from hardwon.engine.base.text import SHORT_ID, counted, one_line, plain

_COLOURS = {"good": "green", "bad": "red", "warning": "yellow", "edit": "blue", "told": "magenta"}
_OWN_STYLE = re.compile(r"(\x1b\[(?:[0127]|3[1-6])m)")
DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
# For the command, a closing remark and the next prompt.
_ROWS_KEPT_FREE = 4
_NARROW_COLUMNS, _LEAST_TEXT = 100, 20


def echo(line: str = "", *, err: bool = False) -> None:
    """Print no control but our own styles. A folder's name passes no gate, and may hold any."""
    if is_read_by_agent() and not line.startswith(RECALL_OPEN):
        text = without_frame_tags(line)
    else:
        # The split leaves the text at the even places, and our styles between them.
        parts = _OWN_STYLE.split(line)
        parts[::2] = map(plain, parts[::2])
        text = "".join(parts)
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def badge(word: str, width: int = 0) -> str:
    return click.style(label(word, ascii_only=needs_ascii()).ljust(width), fg=_COLOURS.get(style_of(word)))


def format_time(at: datetime | None) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M:%S}" if at else "time unknown".ljust(19)


def fit_line(lead: str, text: str, trail: str = "") -> str:
    """Fit `text` between two styled parts. In a pipe, nothing is cut."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    room = width - len(click.unstyle(lead + trail)) - 4
    if room < _LEAST_TEXT:
        # The terminal would break the line in the middle of a word.
        trail, room = "", max(_LEAST_TEXT, width - len(click.unstyle(lead)) - 2)
    return f"{lead}  {one_line(text, room)}  {trail}".rstrip()


def field_lines(**fields: str | None) -> Iterator[str]:
    """Yield a column of names and one of values, without those that are empty."""
    return (f"{dim(name.ljust(10))}{value}" for name, value in fields.items() if value)


def first_lines(lines: Sequence[str], most: int = 20) -> list[str]:
    """Return the start of a long list, and a line that counts the rest."""
    if len(lines) <= most:
        return list(lines)
    return [*lines[:most], dim(f"  and {len(lines) - most:,} more")]


def event_line(event: EventRecord, *, with_project: bool = False) -> str:
    lead = f"{dim(event.id[:SHORT_ID])}  {format_time(event.at)}  {badge(event_word(event), 8)}"
    notes = [event.project if with_project else "", event_result(event)]
    notes += ["rejected"] if event.rejected else []
    notes += [f"chain {event.chain[:SHORT_ID]}"] if event.chain else []
    return fit_line(lead, event_title(event), dim("  ".join(filter(None, notes))))


def event_title(event: EventRecord) -> str:
    if event.kind == "command":
        return event.command
    return event.change.path if event.change else headline_of(event)


def event_result(event: EventRecord) -> str:
    if event.kind in ("turn", "thread"):
        return speaker(event)
    if event.commit:
        commit = event.commit[:SHORT_ID]
        return f"{format_line_counts(event.change)} in {commit}" if event.change else commit
    if event.change:
        return format_line_counts(event.change) + (" found in the tree" if event.outside else "")
    return event.remark or (f"exit {event.exit_code}" if event.exit_code else "")


def speaker(event: EventRecord) -> str:
    if event.kind == "thread":
        return "by a third party" if event.said_by == "third party" else "by a project member"
    return f"the session's {event.role}" if event.role else f"by the {event.said_by}"


def recall_line(recall: RecallRecord) -> str:
    return fit_line(f"{dim(recall.id[:SHORT_ID])}  {format_time(recall.at)}  {badge('told', 8)}", recall.summary)


def chain_lines(chain: ChainRecord, *, with_project: bool = False) -> list[str]:
    lead = f"{dim(chain.id[:SHORT_ID])}  {format_time(chain.last_at)}  {badge(chain.status, 11)}"
    notes = [chain.project if with_project else "", counted(chain.failures, "failure")]
    notes += ["rejected"] if chain.rejected else []
    lines = [fit_line(lead, chain.command, dim("  ".join(filter(None, notes))))]
    indent = " " * SHORT_ID
    if chain.errors or chain.output_line:
        first, *others = chain.errors or [chain.output_line]
        more = dim(f"+{len(others)} more") if others else ""
        line = fit_line(indent, first, more)
        # Where the line is cut, what the error says comes before where it is.
        lines.append(line if first in line else fit_line(indent, brief_error(first), more))
    if chain.fix:
        paths = [change.path for change in chain.fix.files]
        lines.append(fit_line(indent, "passed after " + ", ".join([*paths, *chain.fix.commands])))
    return lines


def note_line(note: NoteRecord) -> str:
    kind = note.proposal.action if note.proposal else note.kind
    lead = f"{dim(note.id[:SHORT_ID])}  {badge(note.status, 12)}  {kind:8}"
    flags = [word for word, is_set in (("pinned", note.pinned), ("done", note.done)) if is_set]
    flags += [f"served {note.served:,}, fetched {note.fetched:,}"] if note.status == "active" else []
    return fit_line(lead, note.headline, dim("  ".join([f"{note.confidence} confidence", reach_words(note), *flags])))


def reach_words(note: NoteRecord) -> str:
    return ", ".join(note.projects or note.platforms) or "general"


def format_line_counts(change: FileChange) -> str:
    return f"+{change.added} -{change.removed}"


def diff_lines(change: FileChange) -> list[str]:
    lines = [click.style(line, fg=DIFF_COLOURS.get(line[:1])) for line in change.diff.split("\n")[:-1]]
    return [
        f"{click.style(change.path, bold=True)}  {format_line_counts(change)}",
        *(lines or [dim("Its content is not kept.")]),
    ]


def screenful(limit: int, rows_each: int = 1) -> int:
    """Return how many to list. Unless the person gave a number, the first of them must not scroll out of sight."""
    ctx = click.get_current_context()
    if (
        ctx.params["as_json"]
        or not sys.stdout.isatty()
        or ctx.get_parameter_source("limit") is not ParameterSource.DEFAULT
    ):
        return limit
    return max(1, min(limit, (shutil.get_terminal_size().lines - _ROWS_KEPT_FREE) // rows_each))


def note_if_cut(count: int, limit: int) -> None:
    if count == limit and sys.stdout.isatty():
        click.echo(dim(f"These are the first {limit:,}. Add -n 0 to list them all."), err=True)


def is_narrow() -> bool:
    return sys.stdout.isatty() and shutil.get_terminal_size().columns < _NARROW_COLUMNS
