"""A session as lines of text, as Markdown and as JSON."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

import click

from hardwon.console.cli.prose import wrapped
from hardwon.console.cli.text_output import (
    badge,
    diff_lines,
    dim,
    event_line,
    event_result,
    field_lines,
    first_lines,
    fit_line,
    format_time,
    is_narrow,
)
from hardwon.console.glyphs import event_word
from hardwon.engine.api.records import EventRecord
from hardwon.engine.api.sessions import CheckResult, SessionRecord
from hardwon.engine.base.text import SHORT_ID, counted, one_line

_WORDS = {"passed": "pass", "failed": "fail"}
_MOST_FILES_NAMED = 3


def session_json(session: SessionRecord) -> dict[str, Any]:
    return {
        "id": session.id,
        "client": session.client,
        "project": session.project,
        "directory": session.root,
        "branch": session.branch or None,
        "title": session.title,
        "started": session.started,
        "ended": session.ended,
        "request": session.request or None,
        "last_request": session.last_request or None,
        "plan": session.plan or None,
        "answer": session.answer or None,
        "files": [file.path for file in session.files],
        "changes": [asdict(file) for file in session.files],
        "checks": [check._asdict() for check in session.checks],
        "commits": session.commits,
        "chains": [chain.id for chain in session.chains],
        "resume": session.resume,
        "counts": {"turn": session.turns, "command": session.commands, "edit": session.edits},
    }


def session_row(session: SessionRecord, id_width: int, *, with_project: bool) -> str:
    """A narrow terminal's room goes to the title."""
    ended = session.ended.astimezone()
    when = f"{ended:%Y-%m-%d}" if is_narrow() else f"{ended:%Y-%m-%d %H:%M}"
    lead = f"{dim(session.short_id.ljust(id_width))}  {when}  {session.client:6}"
    notes = [one_line(session.project, 12 if is_narrow() else 200) if with_project else ""]
    if not is_narrow():
        notes += [one_line(session.branch, 24), counted(len(session.files), "file") if session.files else ""]
    failed = [badge("fail")] if any(check.outcome == "failed" for check in session.checks) else []
    return fit_line(lead, session.title, "  ".join([dim("  ".join(filter(None, notes))), *failed]))


def session_lines(session: SessionRecord, events: Sequence[EventRecord], *, unfolded: bool) -> Iterator[str]:
    """Each run of commands and edits is folded into a line, unless `unfolded`."""
    yield click.style(session.title, bold=True)
    yield from field_lines(
        id=session.id,
        client=session.client,
        when=f"{format_time(session.started)} to {format_time(session.ended)}",
        project=session.project + (f", on {session.branch}" if session.branch else ""),
        directory=session.root,
        commits=", ".join(commit[:SHORT_ID] for commit in session.commits),
    )
    files = [line for file in session.files for line in field_lines(file=f"{file.path} +{file.added} -{file.removed}")]
    yield from files if unfolded else first_lines(files)
    for check in session.checks:
        yield from field_lines(check=f"{badge(_WORDS[check.outcome])}  {one_line(check.command, 200)}{_caveat(check)}")
    for chain in session.chains:
        yield from field_lines(chain=f"{chain.id[:SHORT_ID]} {badge(chain.status)}  {one_line(chain.command, 200)}")
    if session.plan:
        yield from ["", click.style("Plan", bold=True), *_indented(session.plan)]
    for is_spoken, run in _runs(events):
        if is_spoken:
            for turn in run:
                stamp = dim(f"{format_time(turn.at)}  {turn.id[:SHORT_ID]}")
                yield from ["", f"{click.style(_speaker(turn), bold=True)}  {stamp}", *_indented(turn.text)]
        elif unfolded:
            yield ""
            for event in run:
                yield event_line(event)
                yield from (f"    {line}" for line in diff_lines(event.change)[1:]) if event.change else ()
        else:
            yield from ["", dim(wrapped(f"  > {_folded(run)}"))]


def session_markdown(session: SessionRecord, events: Sequence[EventRecord], *, unfolded: bool) -> Iterator[str]:
    yield from [f"# {session.title}", ""]
    yield f"- Session: {_code(session.id)}, in {session.client}"
    yield f"- When: {format_time(session.started)} to {format_time(session.ended)}"
    yield f"- Project: {session.project}" + (f", on {_code(session.branch)}" if session.branch else "")
    yield from (f"- File: {_code(file.path)} +{file.added} -{file.removed}" for file in session.files)
    yield from (f"- Check: {_code(check.command)} {check.outcome}{_caveat(check)}" for check in session.checks)
    yield from (f"- Chain: {_code(chain.command)} {chain.status}" for chain in session.chains)
    yield from (f"- Commit: {_code(commit)}" for commit in session.commits)
    if session.plan:
        yield from ["", "## Plan", "", _closed(session.plan)]
    for is_spoken, run in _runs(events):
        if is_spoken:
            for turn in run:
                yield from ["", f"## {_speaker(turn)}", "", _closed(turn.text)]
        elif unfolded:
            yield from (line for event in run for line in _call_markdown(event))
        else:
            yield from ["", *(f"- {_call_summary(event)}" for event in run)]


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _runs(events: Sequence[EventRecord]) -> Iterator[tuple[bool, list[EventRecord]]]:
    """Yield the turns and the calls by turns. The plan is shown once, and what subagents said is left out."""
    shown = (event for event in events if not (event.kind == "turn" and (event.role or event.agent)))
    return ((is_spoken, list(run)) for is_spoken, run in groupby(shown, key=lambda event: event.kind == "turn"))


def _folded(calls: Sequence[EventRecord]) -> str:
    paths = list(dict.fromkeys(call.change.path for call in calls if call.change))
    outcomes = Counter(call.outcome for call in calls if call.kind == "command")
    parts = []
    if paths:
        parts.append(f"edited {counted(len(paths), 'file') if paths[_MOST_FILES_NAMED:] else ', '.join(paths)}")
    if outcomes.total() == 1:
        command = next(call for call in calls if call.kind == "command")
        parts.append(f"{'failed' if outcomes['failed'] else 'ran'} `{one_line(command.command, 80)}`")
    elif outcomes:
        failed = f", of which {outcomes['failed']} failed" if outcomes["failed"] else ""
        parts.append(f"ran {counted(outcomes.total(), 'command')}{failed}")
    return "; ".join(parts)


def _call_summary(event: EventRecord) -> str:
    if event.change:
        return f"Edited {_code(event.change.path)} {event_result(event)}"
    return f"Ran {_code(event.command)}" + (", which failed" if event_word(event) == "fail" else "")


def _call_markdown(event: EventRecord) -> Iterator[str]:
    yield from ["", _call_summary(event)]
    if detail := event.change.diff if event.change else event.excerpt:
        yield from ["", fenced(detail, "diff" if event.change else "text")]


def _speaker(turn: EventRecord) -> str:
    return "Person" if turn.said_by == "person" else "Agent"


def _caveat(check: CheckResult) -> str:
    return ", before its final edit" if check.was_edited_since else ""


def _indented(text: str) -> list[str]:
    """Code is left for the terminal to break, so that it can be copied."""
    lines, is_code = [], False
    for line in text.split("\n"):
        is_code ^= line.lstrip().startswith("```")
        indented = f"  {line}".rstrip()
        lines.append(indented if is_code else wrapped(indented))
    return lines


def _code(text: str) -> str:
    text = one_line(text, 200)
    ticks, space = "`" * (_longest_backticks(text) + 1), " " * ("`" in text)
    return f"{ticks}{space}{text}{space}{ticks}"


def _closed(markdown: str) -> str:
    """A fence that is left open would take in the rest of the document."""
    fences = re.findall(r"(?m)^ {0,3}(`{3,})[^`\n]*$", markdown)
    return f"{markdown}\n{fences[-1]}" if len(fences) % 2 else markdown


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
