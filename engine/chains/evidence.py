"""Which failures a passing run is evidence about."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, ChainError
from hardwon.engine.base.events import Event
from hardwon.engine.shell.selection import runs_test


def is_stash(text: str) -> bool:
    words = text.split()
    return words[:2] == ["git", "stash"] and words[2:3] not in (["pop"], ["apply"])


def passed_keys(event: Event) -> set[str]:
    return {step.key for step in event.run.steps if step.outcome == "passed"}


def passes_failure(event: Event, failure: Event) -> bool:
    """Whether `event` passed the execution that failed in `failure`."""
    failed = failure.run.failed_step
    return failed is not None and passed_keys(event).issuperset(failed.key.split("+"))


def passed_executions(chain: Chain, event: Event) -> set[str]:
    """Return the executions that failed in `chain` and passed in `event`."""
    passed = passed_keys(event)
    return {execution for execution in chain.executions if passed.issuperset(execution.split("+"))}


def names_as_passed(event: Event, error: ChainError) -> bool:
    """Whether the output names a failing test as passed, or its file or package in a run that included it."""
    named = [subject in event.run.passed_names for subject in error.subjects]
    if not any(named) or any(error.is_same(shown) for shown in event.run.errors):
        return False
    name = error.text.removesuffix(" failed").partition(": ")[0]
    return named[0] or all(runs_test(step.text, name) for step in event.run.steps if step.role == "test")


def may_resolve(chain: Chain, event: Event) -> bool:
    """Whether `event` passes something that failed in `chain`."""
    errors = chain.unresolved_errors if chain.waiting else chain.errors
    return bool(passed_executions(chain, event)) or any(names_as_passed(event, error) for error in errors)
