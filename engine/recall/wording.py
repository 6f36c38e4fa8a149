"""Words a recall: quoted history within a fixed size, and never an instruction. Each sentence follows from a run."""

from __future__ import annotations

import posixpath

from hardwon.engine.base.chains import Chain, ChainError, Fix
from hardwon.engine.base.clock import format_elapsed
from hardwon.engine.base.events import Event
from hardwon.engine.base.text import SHORT_ID, counted, one_line, shorten
from hardwon.engine.chains.attempts import Attempts
from hardwon.engine.chains.fix_excerpt import most_relevant_lines
from hardwon.engine.chains.relevance import is_part_of, is_related
from hardwon.engine.diffs.hunks import count
from hardwon.engine.diffs.placeholders import NOT_KEPT
from hardwon.engine.diffs.presence import pieces
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import MAX_RECALL, TRIED, RecallMessage, frame, redact_for_recall
from hardwon.engine.sessions.outline import Said
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import load_events

_MAX_TRIED = 3


class PastFailure:
    """What the past has to say about a failure.

    `reason` is what matched: the `error`, only a `test`'s name, or only the `execution`.
    """

    def __init__(self, reason: str, chain: Chain, error: ChainError | None) -> None:
        self.reason = reason
        self.chain = chain
        self.error = error
        self.first_at = error.first_at if error else chain.marks[0].at
        # The fixes that may apply now, the most useful first.
        self.fixes: list[Fix] = []
        # Whether it has had any fix at all.
        self.is_explained = False
        # The events of each attempt that it still failed after, oldest first: those taken back, and the others.
        self.dead_ends: list[list[int]] = []
        self.still_failed_after: list[list[int]] = []
        self.flaky_at: int | None = None
        # How the agent that made the first of the fixes explained the error.
        self.cause: Said | None = None


def format_past_failure(db: Database, past: PastFailure, event: Event, gate: Gate) -> RecallMessage:
    error, when = past.error, format_elapsed(event.at - past.first_at)
    if error is None:
        subject = "same command"
        lines = [f"`{one_line(past.chain.command, 100)}` also failed {when}. The error may differ."]
    elif past.reason == "test":
        subject = "same test"
        lines = [f"This test also failed {when}, though its error may differ: {one_line(error.text, 170)}"]
    else:
        subject = "same error"
        lines = [f"This error was seen {when}: {one_line(error.text, 170)}"]
    if past.flaky_at is not None:
        lines.append(f"It passed {format_elapsed(event.at - past.flaky_at)} with nothing changed, so it may be flaky.")
    lines += _attempt_lines(db, past, past.dead_ends, f"{TRIED} success, and taken back:", gate)
    if past.cause:
        lines.append(f'The agent then gave its cause as: "{one_line(past.cause.text, 240)}"')
    if past.fixes:
        outcome, fix_lines = _describe_fixes(past, event, MAX_RECALL - len(_framed(lines, past.chain, gate)))
        lines += fix_lines
    else:
        lines += _attempt_lines(db, past, past.still_failed_after, f"{TRIED} success so far:", gate)
        outcome = f"still failed after {counted(len(past.dead_ends) + len(past.still_failed_after), 'attempt')}"
    quoted = [past.cause.event] if past.cause else []
    return RecallMessage(past.reason, f"{subject} {outcome}", _framed(lines, past.chain, gate), quoted)


def format_repeat(chain: Chain, error: str, edit: Event, at: int, gate: Gate) -> RecallMessage:
    when, path = format_elapsed(edit.at - at), shorten(edit.path, 200)
    lines = [
        f"This edit to {path} was already tried {when}, and it still failed.",
        f"The error: {one_line(error, 200)}",
    ]
    return RecallMessage("repeat", "this edit was tried before without success", _framed(lines, chain, gate), [])


def _describe_fixes(past: PastFailure, event: Event, room: int) -> tuple[str, list[str]]:
    """Return a few words for the person, and the lines for the agent."""
    fix, *others = past.fixes
    # A diagnostic may have gone from a run that others still failed.
    ended = "went away" if past.error and past.error.kind == "diagnostic" else "passed"
    opening = f"It {ended} {_cause(fix, 'this change:')}" + ("" if fix.files else ".")
    state, closing = _where_it_stands(fix, event)
    if fix.files and fix.invocation:
        closing.insert(0, f"It was then run as `{one_line(fix.invocation, 120)}`.")
    if others:
        changed = f"a change to {', '.join(others[0].core[:2])}"
        closing.append(f"Another time it {ended} {one_line(_cause(others[0], changed), 160)}.")
    room -= len("\n".join([opening, *closing])) + 60
    shown, main_file = most_relevant_lines(fix.core_files, past.error, room)
    if left_out := len(fix.files) - len(fix.core):
        shown.append(f"(and edits in {counted(left_out, 'other file')})")
    outcome = f"{ended} {_cause(fix, f'a change to {posixpath.basename(main_file)}')}".replace("`", "")
    return f"{outcome}; {state}" if state else outcome, [opening, *shown, *closing]


def _cause(fix: Fix, change: str) -> str:
    """Return "after `pip install x` and CHANGE", or "when run as `…`"."""
    causes = [f"`{one_line(command, 100)}`" for command in fix.commands[-2:]]
    if fix.files:
        return f"after {' and '.join([*causes, change])}"
    parts = [f"after {' and '.join(causes)}"] if causes else []
    if fix.invocation:
        parts.append(f"when run as `{one_line(fix.invocation, 120)}`")
    return ", ".join(parts)


def _where_it_stands(fix: Fix, event: Event) -> tuple[str, list[str]]:
    """Return a word for what became of a fix's edits, and sentences that say it."""
    is_present = event.run.fixes_present.get(fix.id)
    made_by, undone_by = event.run.fix_commits.get(fix.id, ("", ""))
    lines = [f"Commit {made_by} made that change."] if made_by else []
    if fix.undone_at is not None and not is_present:
        is_whole = len(fix.undone) >= sum(len(pieces(diff)) for diff in fix.core_files.values())
        by = f" by commit {undone_by}" if undone_by else ""
        what = "That fix was reverted: it" if is_whole else "That fix was reverted in part: some of it"
        return "reverted", [*lines, f"{what} was undone in {shorten(fix.undone_in, 100)}{by}."]
    if is_present is False:
        made_on = f" It was made on branch {shorten(fix.branch, 60)}." if fix.branch not in ("", event.branch) else ""
        return "not in this tree", [*lines, f"This working tree does not have it.{made_on}"]
    if fix.stale_at == event.at or (is_present and fix.is_only_edits):
        return "stale", ["That fix went stale: the error came back with it still in place."]
    if is_present:
        return "", ["This working tree already has the change itself."]
    if fix.stale_at is not None:
        return "stale", [f"The error came back in spite of it {format_elapsed(event.at - fix.stale_at)}."]
    return "", []


def _attempt_lines(db: Database, past: PastFailure, attempts: list[list[int]], heading: str, gate: Gate) -> list[str]:
    described = (
        describe_attempt(db, past.chain, past.error, seqs, past.fixes, gate) for seqs in attempts[-_MAX_TRIED:]
    )
    lines = [f"- {attempt}" for attempt in described if attempt]
    return [heading, *dict.fromkeys(lines)] if lines else []


def describe_attempt(
    db: Database, chain: Chain, error: ChainError | None, seqs: list[int], fixes: list[Fix], gate: Gate
) -> str:
    """Describe an attempt by the part of it that bears on the error. Return "" if no part may be told."""
    attempt = Attempts(load_events(db, seqs), chain)
    files = attempt.files()
    aimed = [path for path, diff in files.items() if error and is_related(error, path, diff)]
    # What led nowhere alone may have been a part of a fix.
    failed = [path for path in aimed if not any(is_part_of(path, files[path], fix) for fix in fixes)]
    parts = [_sketch(path, files[path]) for path in failed if not gate.withholds(files[path], path)]
    parts += [f"`{one_line(text, 80)}`" for text in attempt.commands(files) if not gate.withholds(text, command=text)]
    more = f" and {len(parts) - 1} more" if parts[1:] else ""
    return shorten(parts[0], 148) + more if parts else ""


def _sketch(path: str, diff: str) -> str:
    changed = [line for line in diff.split("\n") if line[:1] in ("+", "-") and line[1:].strip()]
    changed = [line for line in changed if NOT_KEPT not in line]
    sample = next((line for line in changed if line[0] == "+"), changed[0] if changed else "")
    if not sample:
        return path
    added, removed = count(diff)
    return f"{path} (+{added} -{removed}): {sample[0]} {one_line(sample[1:], 70)}"


def _framed(lines: list[str], chain: Chain, gate: Gate) -> str:
    more = f"More: hardwon show {chain.id[:SHORT_ID]}"
    body = redact_for_recall("\n".join(lines), gate, code=True)
    return frame([shorten(body, MAX_RECALL - len(frame(["", more]))), more])
