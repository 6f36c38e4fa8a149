"""Draws advice from one failure and what its session did next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.engine.base.events import Event
from hardwon.engine.base.patterns import pattern
from hardwon.engine.chains.attempts import starts_service
from hardwon.engine.recipes.advice import Advice, Shape, as_typed, without_timeout
from hardwon.engine.recipes.invocations import ELSEWHERE, Invocation, invocations_of
from hardwon.engine.recipes.replacements import command_head, compare
from hardwon.engine.recipes.safety import may_suggest
from hardwon.engine.shell.checks import read_check
from hardwon.engine.shell.effects import edits_in_place, mends_findings, only_tidies, sets_up_shell
from hardwon.engine.shell.roles import CHECKS, program_name

_MOST_STEPS_FIRST = 2
_USAGE = pattern(r"(?m)^[Uu]sage: (\S+) (\S+)")


class Finding(NamedTuple):
    advice: Advice
    # The failure, and then the commands that show the advice to work.
    evidence: list[Event]


def learn_from(failure: Event, later: Sequence[Event], root: str) -> Finding | None:
    """`later` are the commands and edits that followed in its worktree, in order."""
    failed = slipped_in(invocations_of(failure))
    if failed is None or _was_rewritten(failed):
        return None
    changes: list[Invocation] = []
    was_edited = False
    for event in later:
        if event.kind == "edit":
            # What a remedy itself rewrote is found in the tree, and is no edit of anyone's.
            was_edited |= not (event.change.is_outside and event.author == "agent" and (changes or event.changes))
        is_own = event.kind == "command" and event.observer == failure.observer
        was_edited |= event.kind == "command" and not is_own and bool(event.changes)
        if was_edited and failed.refusal is None:
            return None
        for candidate in invocations_of(event) if is_own else ():
            # No edit makes a program appear, or teaches it a flag.
            is_clean = failed.refusal is not None or not (was_edited or changes)
            has_worked = candidate.outcome == "passed" or (failed.could_not_run and candidate.did_run)
            if is_clean and has_worked and (advice := compare(failed, candidate, root)):
                return _if_sound(Finding(advice, [failure, event]))
            if _is_rerun(failed, candidate) and candidate.outcome == "passed":
                steps = [*changes, candidate] if mends_findings(candidate.text) else changes
                return None if was_edited else _remedy(failed, steps, candidate)
            if _may_have_changed_something(candidate, failed):
                changes.append(candidate)
    return None


def slipped_in(invocations: list[Invocation]) -> Invocation | None:
    """Return the one that a line's failure belongs to."""
    refused = [one for one in invocations if one.refusal]
    failed = refused or [one for one in invocations if one.outcome == "failed"]
    return failed[0] if len(failed) == 1 and failed[0].directory != ELSEWHERE else None


def _was_rewritten(failed: Invocation) -> bool:
    """Whether a wrapper that was never typed refused it, as when a hook adds one. The program itself may be fine."""
    usage = _USAGE.search(failed.event.body) if failed.refusal else None
    return bool(usage and usage[2] == failed.program and usage[1] not in map(program_name, failed.words))


def _is_rerun(failed: Invocation, other: Invocation) -> bool:
    if failed.directory != other.directory or other.pipe:
        return False
    if failed.role not in (*CHECKS, "vcs"):
        return failed.words == other.words
    old, new = read_check(failed.text, ""), read_check(other.text, "")
    return old.tool == new.tool and new.includes(old) and (old.launch, old.options) == (new.launch, new.options)


def _may_have_changed_something(step: Invocation, failed: Invocation) -> bool:
    is_mending = mends_findings(step.text)
    is_change = step.role in ("change", "format", "run", "build", "script") and step.outcome != "failed"
    is_rerun = not is_mending and (_is_rerun(failed, step) or step.text.endswith(f" {failed.text}"))
    # An agent's `export` ends with its call, and is part of how the rest of that call is launched.
    is_passing = sets_up_shell(step.text) and step.event.author == "agent"
    is_chore = only_tidies(step.text) or (step.program == "git" and not {"--cached", "--staged"}.isdisjoint(step.words))
    return (is_change or is_mending) and not (is_rerun or is_passing or is_chore or step.pipe)


def _remedy(failed: Invocation, steps: list[Invocation], rerun: Invocation) -> Finding | None:
    distinct = list({step.text: step for step in steps}.values())
    # Code that was typed into a line is an edit by other means, and of no use another time.
    is_repeatable = all(step.role != "script" and not edits_in_place(step.text) for step in distinct)
    if not (is_repeatable and 0 < len(distinct) <= _MOST_STEPS_FIRST) or failed.role in ("probe", "script"):
        return None
    if any(step.directory != failed.directory for step in distinct):
        return None
    head = command_head(without_timeout(failed.words))
    head = tuple(failed.words) if len(failed.words) <= 4 and read_check(failed.text, "").is_task else head
    head = ("git", "commit") if read_check(failed.text, "").tool == "git commit" else head
    advice = Advice(
        slip=Shape(head, lacking=("--fix",), directory=failed.directory),
        cure=Shape(tuple(distinct[-1].words)),
        command=as_typed(head),
        directory=failed.directory,
        first=" && ".join(f"{step.text} &" if _was_detached(step) else step.text for step in distinct),
    )
    events = [failed.event, *(step.event for step in distinct), rerun.event]
    return _if_sound(Finding(advice, list({event.id: event for event in events}.values())))


def _was_detached(step: Invocation) -> bool:
    return step.role == "run" and starts_service(step.event)


def _if_sound(finding: Finding) -> Finding | None:
    advice, failure = finding.advice, finding.evidence[0]
    # The person's slips of the finger teach an agent nothing.
    is_typo = failure.author == "person" and not all(word in advice.command for word in advice.slip.head)
    is_safe = may_suggest(advice.command) and may_suggest(advice.first) and "redacted" not in advice.instead_of
    return finding if is_safe and not is_typo and advice.command != advice.instead_of + advice.directory else None
