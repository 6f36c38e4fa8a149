"""Words a recall: quoted history within a fixed size, and never an instruction."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, ChainError, Fix
from hardwon.engine.base.dates import format_day
from hardwon.engine.base.events import Event
from hardwon.engine.base.text import SHORT_ID, counted, one_line, shorten
from hardwon.engine.chains.attempts import Attempts
from hardwon.engine.chains.fix_excerpt import most_relevant_lines
from hardwon.engine.diffs.hunks import count
from hardwon.engine.diffs.placeholders import NOT_KEPT
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import MAX_RECALL, TRIED, frame, redact_for_recall
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import load_events

_MAX_TRIED = 3
_WRITERS = ("sed ", "perl ", "cat ", "echo ", "printf ")


def format_past_failure(db: Database, finding: PastFailure, event: Event, gate: Gate) -> tuple[str, str]:
    """Return a line for the person, and the text for the agent."""
    error, fix = finding.error, finding.fix
    seen = format_day(finding.first_at, event.at)
    if error is None:
        subject = "same command"
        lines = [f"`{one_line(finding.chain.command, 100)}` also failed on {seen}. The error may differ."]
    elif finding.reason == "test":
        subject = "same test"
        lines = [f"This test also failed on {seen}, though its error may differ: {one_line(error.text, 170)}"]
    elif finding.reason == "rule":
        subject = "same rule elsewhere"
        lines = [f"The same rule elsewhere failed on {seen}: {one_line(error.text, 170)}"]
    else:
        subject = "same error"
        lines = [f"This error was seen on {seen}: {one_line(error.text, 170)}"]
    lines += _tried(db, finding, gate, 1 if fix else 2)
    if finding.flaky_at is not None:
        lines.append(f"On {format_day(finding.flaky_at, event.at)} it passed with nothing changed, so it may be flaky.")
    if fix is None:
        summary = f"{subject} outlived {counted(len(finding.tried), 'attempt')} since {seen}"
        return summary, _framed([*lines, "No fix for it is known."], finding.chain, gate)

    files = fix.files
    if error and finding.reason == "rule":
        files = {path: diff for path, diff in files.items() if path == error.path}
    ran = [text for text in fix.commands if not (fix.live and _only_wrote(text, files))]
    commands = [] if finding.reason == "rule" else [f"`{one_line(text, 100)}`" for text in ran[-2:]]
    what = " and ".join([*commands, *(["this change:"] if files else [])]) or "a change that is withheld"
    passed = f"passed on {format_day(fix.at, event.at)} after"
    lines.append(f"It {passed} {what}{'' if files else '.'}")
    state, standing = _fix_status(fix, finding, event)
    room = MAX_RECALL - len(_framed([*lines, standing], finding.chain, gate)) - 1
    shown, main_file = most_relevant_lines(files, error, room)
    cause = f"a change to {main_file.rpartition('/')[2]}" if files else what.replace("`", "")
    summary = f"{subject} {passed} {cause}{state and '; '}{state}"
    return summary, _framed([*lines, *shown, standing], finding.chain, gate)


def format_repeat(chain: Chain, error: str, edit: Event, at: int, gate: Gate, *, was_reverted: bool) -> tuple[str, str]:
    when = format_day(at, edit.at)
    if was_reverted:
        summary = f"this edit repeats a fix that was reverted on {when}"
        line = f"This edit to {shorten(edit.path, 200)} repeats a fix that passed, and was reverted on {when}."
    else:
        summary = f"this edit was tried on {when} without success"
        line = f"This edit to {shorten(edit.path, 200)} was already tried on {when}, and it still failed."
    return summary, _framed([line, f"The error: {one_line(error, 200)}"], chain, gate)


def _only_wrote(command: str, files: dict[str, str]) -> bool:
    """Whether the diff already says what a command did. It says so better, without the wrong guesses."""
    return command.startswith(_WRITERS) and any(
        diff and path.rpartition("/")[2] in command for path, diff in files.items()
    )


def _tried(db: Database, finding: PastFailure, gate: Gate, depth: int) -> list[str]:
    """Describe the latest failed attempts, each by up to `depth` of its parts."""
    lines = []
    for seqs in finding.tried[-_MAX_TRIED:]:
        attempts = Attempts(load_events(db, seqs), finding.chain)
        files = attempts.files()
        ran = attempts.commands(beside_files=bool(files))
        parts = [f"`{one_line(text, 80)}`" for text in ran if not gate.withholds(text, command=text)]
        parts += [_sketch(path, diff) for path, diff in files.items() if not gate.withholds(diff, path)]
        if parts:
            more = f" and {len(parts) - depth} more" if len(parts) > depth else ""
            lines.append(shorten(f"- {'; '.join(parts[:depth])}", 130 * depth) + more)
    return [f"{TRIED} success:", *dict.fromkeys(lines)] if lines else []


def _sketch(path: str, diff: str) -> str:
    changed = [line for line in diff.split("\n") if line[:1] in ("+", "-") and line[1:].strip()]
    changed = [line for line in changed if NOT_KEPT not in line]
    sample = next((line for line in changed if line[0] == "+"), changed[0] if changed else "")
    if not sample:
        return path
    added, removed = count(diff)
    return f"{path} (+{added} -{removed}): {sample[0]} {one_line(sample[1:], 70)}"


def _fix_status(fix: Fix, finding: PastFailure, event: Event) -> tuple[str, str]:
    """Return a word for whether the fix held, and a sentence."""
    is_here = event.run.fixes_present.get(fix.id)
    if fix.undone_at is not None:
        file = shorten(fix.undone_in, 100)
        return (
            "reverted",
            f"That fix was reverted: it was undone in {file} by {format_day(fix.undone_at, event.at)}.",
        )
    if fix.stale_at is not None:
        when = "now" if fix.stale_at == event.at else f"on {format_day(fix.stale_at, event.at)}"
        after = {
            True: " with the fix still in place",
            False: ", and the fix is not whole in this working tree",
            None: "",
        }
        return "stale", f"That fix went stale: the error came back {when}{after[is_here]}."
    if finding.reason != "error" and is_here is not False:
        return "", "That fix has held."
    made = f"on branch {shorten(fix.branch, 60)}" if fix.branch and fix.branch != event.branch else "where it was made"
    if is_here is False:
        return "not on this branch", f"That fix has held {made}, but this working tree does not have it."
    return "", f"That fix has held {made}."


def _framed(lines: list[str], chain: Chain, gate: Gate) -> str:
    more = f"More: hardwon show {chain.id[:SHORT_ID]}"
    body = redact_for_recall("\n".join(lines), gate, code=True)
    return frame([shorten(body, MAX_RECALL - len(frame(["", more]))), more])


class PastFailure:
    """What the past has to say about a failure.

    `reason` is what matched: the `error`, only a `test`'s name, a `rule`, or only the `execution`.
    """

    def __init__(self, reason: str, chain: Chain, error: ChainError | None, fix: Fix | None) -> None:
        self.reason = reason
        self.chain = chain
        self.error = error
        self.fix = fix
        self.first_at = error.first_at if error else chain.marks[0].at
        # The events of each attempt that the error outlived, oldest first.
        self.tried: list[list[int]] = []
        self.flaky_at: int | None = None
