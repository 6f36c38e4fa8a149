"""What Chains shows of a chain: its row, its timeline, and each attempt's details."""

from dataclasses import dataclass
from datetime import datetime

from rich.text import Text

from hardwon.console.glyphs import label, style_of
from hardwon.console.render.blocks import Block, Divider, Document, Line, Output, Prose, status_line
from hardwon.console.render.diff import Diff, unified_diff
from hardwon.console.render.text import (
    age,
    badge,
    command_and_error,
    fit,
    inline,
    line_counts,
    short_time,
)
from hardwon.engine.api.records import ChainHistory, ChainRecord, FileChange, RecallRecord, TimelineStep, brief_error
from hardwon.engine.base.text import counted

_ERRORS_SHOWN = 2
_SHORT_PATH = 24
_TIME_MIN_WIDTH = 64
# The widths from which a row has room for its status in words, and a row's words for the command to lead.
_STATUS_MIN_WIDTH, _COMMAND_MIN_WIDTH = 56, 54
_BADGE_WIDTH = 11
_LEADS = {
    "pass": "Passed after",
    "fail": "Still failed after",
    "abandoned": "Abandoned after",
    "untried": "Not yet tried:",
}


@dataclass(frozen=True, slots=True)
class TimelineRow:
    """A row of the timeline."""

    # Empty for what is no run or change: a recall, or the fix as a whole.
    number: str
    word: str
    at: datetime
    summary: str
    document: Document


def chain_row(chain: ChainRecord, width: int, now: datetime, *, with_project: bool) -> Text:
    # A narrow list has the chain's details beside it, and so spells out only a status that is news.
    is_narrow = width < _STATUS_MIN_WIDTH
    status = badge(chain.status, 0 if is_narrow else _BADGE_WIDTH)
    before = [status[:1] if is_narrow and chain.status == "resolved" else status]
    before += [Text("rejected", "bad")] if chain.rejected else []
    before += [fit(Text(inline(chain.project), "accent"), min(10, width // 7))] if with_project else []
    after = [] if is_narrow else [fit(Text(age(chain.last_at, now), "muted"), 4, right=True)]
    room = width - sum(column.cell_len + 1 for column in before + after)
    return Text(" ").join([*before, fit(chain_words(chain, room), room), *after])


def chain_words(chain: ChainRecord, width: int) -> Text:
    """Return its command and its first error, or else the most that is known of it. With little room, that leads."""
    fix = f"passed after {_describe_changes(chain.fix.files, chain.fix.commands)}" if chain.fix else ""
    problem = next(iter(chain.errors), "") or chain.output_line or fix
    if problem and width < _COMMAND_MIN_WIDTH:
        return Text.assemble(inline(brief_error(problem)), "  ", (inline(chain.command), "muted"))
    return command_and_error(chain.command, problem, width, stresses_error=True)


def folded_row(count: int, key: str) -> Block:
    lead = f" ▸ {counted(count, 'routine chain')}: "
    return Line(Text.assemble((lead, "muted"), (key, "key"), (" unfolds", "muted")))


def chain_heading(chain: ChainRecord) -> tuple[Block, ...]:
    more = len(chain.errors) - _ERRORS_SHOWN
    summary = "; ".join(filter(None, (counted(chain.failures, "failure"), chain.standing)))
    return (
        status_line(chain.status, summary),
        *([status_line("rejected", "This is withheld from agents.")] if chain.rejected else []),
        *(Prose(inline(error)[:200], "bad") for error in chain.errors[:_ERRORS_SHOWN]),
        *([Prose(inline(chain.output_line), "bad")] if chain.output_line else []),
        *([Prose(f"and {counted(more, 'other error')}", "muted")] if more > 0 else []),
        Prose(),
    )


def timeline_row(row: TimelineRow, width: int, now: datetime, *, dated: bool) -> Text:
    columns = [Text(row.number.rjust(2), "muted"), badge(row.word, _BADGE_WIDTH)]
    if width >= _TIME_MIN_WIDTH:
        columns.append(Text(short_time(row.at, now).rjust(12 if dated else 8) + " ", "muted"))
    columns.append(Text(inline(row.summary), "told" if row.word == "told" else ""))
    return fit(Text(" ").join(columns), width)


def timeline(history: ChainHistory) -> tuple[list[TimelineRow], int]:
    """Return a chain's rows in order, and which to show first: the fix if there is one."""
    chain, fix = history.chain, history.chain.fix
    words = [step.role for step in history.steps]
    if chain.status == "abandoned":
        # Its last run passed, but only because the failure was put out of sight.
        words[-1] = "abandoned"
    rows = [_step_row(chain, step, index + 1, words[index]) for index, step in enumerate(history.steps)]
    first = rows[-1] if rows else None
    if fix is not None:
        summary = "passed after " + _describe_changes(fix.files, fix.commands)
        blocks = _change_blocks(fix.files, fix.commands)
        text = unified_diff(fix.files) or "\n".join(fix.commands)
        document = Document(f"{chain.id}/fix", f"The fix: {summary}", blocks, text)
        steps = enumerate(history.steps)
        passes = [index for index, step in steps if step.role == "pass" and step.at <= fix.passed_at]
        last = history.steps[passes[-1]] if passes else None
        if last and (last.files, last.commands) == (fix.files, fix.commands):
            step = rows[passes[-1]]
            first = rows[passes[-1]] = TimelineRow(step.number, "pass", step.at, step.summary, document)
        else:
            first = TimelineRow(
                "", "fix", fix.passed_at, "in all: " + _describe_changes(fix.files, fix.commands), document
            )
            rows.insert(passes[-1] + 1 if passes else len(rows), first)
    for recall in history.recalls:
        place = next((n for n, row in enumerate(rows) if row.at > recall.at), len(rows))
        rows.insert(place, _recall_row(recall))
    return rows, rows.index(first) if first else 0


def net_diff_document(history: ChainHistory) -> Document:
    counts = f"  {line_counts(*history.net).plain}" if history.net else ""
    blocks = _change_blocks(history.net, ()) or (Prose("The edits in this chain add up to no change.", "muted"),)
    return Document(f"{history.chain.id}/net", f"All edits, net{counts}", blocks, unified_diff(history.net))


def _step_row(chain: ChainRecord, step: TimelineStep, number: int, word: str) -> TimelineRow:
    names = _describe_changes(step.files, step.commands)
    after = names and (f"after {names}" if step.role in ("pass", "fail") else names)
    summary = "; ".join(filter(None, (after, step.remark)))
    blocks = list(_change_blocks(step.files, step.commands))
    event = step.event
    if event is not None and event.command:
        blocks += [Prose()] if blocks else []
        blocks.append(Prose(event.command, "strong", label(step.role) + "  $ ", style_of(step.role)))
        blocks += [Prose(error, "bad", "  ") for error in event.errors]
        if event.excerpt:
            blocks += [Divider("Output"), Output(event.excerpt, event.errors)]
    lead = f"{_LEADS[word]} {names}" if names and word in _LEADS else step.remark or step.role
    title = f"{number}. {lead[:1].upper()}{lead[1:]}"
    run = (event.excerpt or event.command) if event else ""
    text = unified_diff(step.files) or run or summary
    shown = tuple(blocks) or (Prose(step.remark or chain.standing, "muted"),)
    document = Document(f"{chain.id}/{number}", title, shown, text)
    return TimelineRow(str(number), word, step.at, summary or (event.command if event else ""), document)


def _recall_row(recall: RecallRecord) -> TimelineRow:
    document = Document(recall.id, "What the agent was told", (Output(recall.text),), recall.text)
    return TimelineRow("", "told", recall.at, recall.summary, document)


def _change_blocks(files: tuple[FileChange, ...], commands: tuple[str, ...]) -> tuple[Block, ...]:
    blocks: list[Block] = [Prose(command, "strong", "$ ") for command in commands]
    for change in files:
        blocks += [Prose(), Diff(change)] if blocks else [Diff(change)]
    return tuple(blocks)


def _describe_changes(files: tuple[FileChange, ...], commands: tuple[str, ...]) -> str:
    # The diff has each whole path; a row has room only for what tells them apart.
    paths = (c.path if len(c.path) <= _SHORT_PATH else c.path.rpartition("/")[2] for c in files)
    names = [*paths, *commands]
    if len(names) > 2:
        return f"{names[0]} and {len(names) - 1} more"
    return " and ".join(names)
