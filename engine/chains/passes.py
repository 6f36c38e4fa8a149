"""What a passing run does to a chain: it resolves it, with a fix if a change was seen, or shows it flaky."""

from __future__ import annotations

from hardwon.engine.base.chains import SAME_PROBLEM_MS, Chain, Fix, TimelineMark, location_key
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.chains.attempts import (
    MAX_ATTEMPTS,
    Attempts,
    attempts_among,
    changes_since_last_mark,
    state_changing_steps,
)
from hardwon.engine.chains.evidence import is_stash, names_as_passed, passed_executions
from hardwon.engine.chains.queries import chains_with_error
from hardwon.engine.store.chains import delete_chain, save_chain
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import load_events


def on_pass(db: Database, chain: Chain, event: Event) -> None:
    executions = passed_executions(chain, event)
    follows_revert = not chain.waiting
    if follows_revert:
        _resume_after_revert(chain, event)
    nearby = changes_since_last_mark(db, chain, event) if chain.is_near(event) else []
    attempts = attempts_among(nearby, chain, event)
    if _ran_other_code(chain, event, attempts):
        return
    failure = next(mark for mark in reversed(chain.marks) if mark.role == "fail")
    index = len(chain.marks)
    chain.marks.append(TimelineMark.of("pass", event, [attempt.seq for attempt in attempts]))
    ended = [e for e in chain.unresolved_errors if executions.intersection(e.executions) or names_as_passed(event, e)]
    builder = _FixBuilder(db, chain, event)
    last_run = max(at for at, mark in enumerate(chain.marks[:index]) if mark.role != "pass")
    changed = builder.fix([range(min([last_run, *(e.shown or 0 for e in ended)]) + 1, index + 1)]) is not None
    if not (executions or changed or (follows_revert and len(ended) == len(chain.unresolved_errors))):
        return  # A test that passes alone may still fail among the others.
    for error in ended:
        error.gone = index
    if not executions and chain.unresolved_errors:
        if follows_revert:
            return
        chain.marks[-1].remark = "some of its tests passed"
    elif not changed and chain.status is None:
        delete_chain(db, chain)
        return
    else:
        is_unchanged = bool(failure.tree) and failure.tree == event.run.tree
        is_quiet = all(other.kind == "edit" or other.seq == event.seq for other in nearby)
        if not changed and is_unchanged and is_quiet and chain.errors and chain.status == "open":
            chain.status, chain.marks[-1].remark = "flaky", "nothing had changed"
        else:
            _resolve(chain, builder, last_run)
            chain.marks[-1].remark = "" if changed else "no change was seen"
            _resolve_earlier_chains(db, chain, event)
        chain.waiting = False
    save_chain(db, chain)


def _resume_after_revert(chain: Chain, event: Event) -> None:
    """Let a pass follow a revert: whatever changed since then is the new fix."""
    undone = [fix for fix in chain.fixes if fix.undone_location == location_key(event)]
    chain.start_waiting(event)
    chain.sessions = [chain.marks[-1].observer.partition("/")[0]]
    for error in chain.errors:
        if chain.fix_of(error) in undone:
            error.shown = len(chain.marks) - 1


def _ran_other_code(chain: Chain, event: Event, attempts: list[Event]) -> bool:
    """Passing with the work stashed, or on another branch, mends nothing."""
    reported = [attempt for attempt in attempts if not attempt.change.is_outside]
    if reported and any(is_stash(step.text) for step in state_changing_steps(reported[-1], chain)[-1:]):
        return True
    edited = any(attempt.kind == "edit" for attempt in reported)
    return (
        event.branch != chain.branch
        and not edited
        and any(
            step.text.startswith(("git checkout", "git switch"))
            for a in attempts
            for step in state_changing_steps(a, chain)
        )
    )


def _resolve(chain: Chain, builder: _FixBuilder, last_run: int) -> None:
    spans = []
    for error in chain.errors:
        if error.shown is not None and error.gone is not None:
            spans.append(range(error.shown + 1, error.gone + 1))
            error.fix = _add_fix(chain, builder.fix(spans[-1:]), error.fix)
        error.shown = error.gone = None
    chain.fix = _add_fix(chain, builder.fix(spans or [range(last_run + 1, len(chain.marks))]), chain.fix)
    chain.status = "resolved"


def _add_fix(chain: Chain, fix: Fix | None, earlier: int | None) -> int | None:
    if fix is None:
        return earlier
    for index, other in enumerate(chain.fixes):
        if other.id == fix.id:
            chain.fixes[index] = fix
            return index
    chain.fixes.append(fix)
    return len(chain.fixes) - 1


class _FixBuilder:
    """Takes fixes from the attempts of the round that `passed` ends."""

    def __init__(self, db: Database, chain: Chain, passed: Event) -> None:
        self.marks = chain.marks
        self.passed = passed
        seqs = [seq for mark in chain.marks[chain.waiting_from :] for seq in mark.attempts]
        self.attempts = Attempts(load_events(db, seqs[-MAX_ATTEMPTS:]), chain)
        self._fixes: dict[frozenset[int], Fix | None] = {}

    def fix(self, spans: list[range]) -> Fix | None:
        """Return the net change of the attempts before these marks, or None if there is none."""
        chosen = {seq for span in spans for index in span for seq in self.marks[index].attempts}
        if frozenset(chosen) not in self._fixes:
            files = self.attempts.files(chosen)
            commands = self.attempts.commands(chosen, beside_files=bool(files))
            fix_id = digest(*files, *files.values(), *([] if files else commands))
            self._fixes[frozenset(chosen)] = Fix.of(fix_id, files, commands, self.passed) if files or commands else None
        return self._fixes[frozenset(chosen)]


def _resolve_earlier_chains(db: Database, chain: Chain, event: Event) -> None:
    """Resolve the chains with one of these errors that were left open beyond a pass's reach."""
    for error in chain.errors:
        fix = chain.fix_of(error)
        if fix is None or fix.at != event.at:
            continue
        for other, _ in chains_with_error(db, chain.project, error):
            is_left = other.worktree == event.worktree or event.at - other.last_at > SAME_PROBLEM_MS
            if other.id != chain.id and other.status == "open" and is_left and not other.is_near(event):
                _copy_resolution(other, chain, event)
                save_chain(db, other)


def _copy_resolution(earlier: Chain, chain: Chain, event: Event) -> None:
    for error in earlier.errors:
        own = chain.find(error)
        error.fix = _add_fix(earlier, chain.fix_of(own) if own else None, None)
        error.shown = error.gone = None
    earlier.fix = len(earlier.fixes) - 1
    earlier.marks.append(TimelineMark.of("pass", event, [], "in a later chain"))
    earlier.status, earlier.waiting, earlier.resolved_by = "resolved", False, chain.id
