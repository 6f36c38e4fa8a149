"""What a passing run does to a chain: it ends the errors that it would have shown, and then perhaps the chain."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.engine.base.chains import SAME_PROBLEM_MS, Chain, ChainError, FailedCheck, Fix, TimelineMark, location_key
from hardwon.engine.base.events import Event
from hardwon.engine.chains.abandonment import how_abandoned, removes_other_tests, was_work_discarded
from hardwon.engine.chains.attempts import Attempts, attempt_numbers, changes_since_last_mark
from hardwon.engine.chains.coverage import CheckRun, covering_run, may_resolve, passing_runs, repeating_run
from hardwon.engine.chains.experiments import is_on_other_branch, is_work_set_aside
from hardwon.engine.chains.fixes import FixFinder
from hardwon.engine.chains.queries import chains_with_error
from hardwon.engine.chains.relevance import is_prose
from hardwon.engine.chains.reverts import update_status
from hardwon.engine.store.chains import delete_chain, save_chain
from hardwon.engine.store.database import Database

_ABANDONED = {
    "removed": "its test was removed",
    "skipped": "its test was skipped",
    "discarded": "the work was thrown away",
}


def on_pass(db: Database, chain: Chain, event: Event) -> None:
    if event.at < chain.last_at or not may_resolve(chain, event) or is_work_set_aside(db, event):
        return
    if chain.waiting and is_on_other_branch(db, chain, event):
        return
    reverted = None if chain.waiting else _wait_again_after_revert(chain, event)
    changes = changes_since_last_mark(db, chain, event) if chain.is_near(event) else []
    attempts = attempt_numbers(db, changes, chain, event)
    chain.marks.append(TimelineMark.of("pass", event, attempts))
    finder, runs = FixFinder(db, chain, event), passing_runs(event)
    finder.reverted = reverted
    ended = _end_errors(chain, finder, runs)
    answer = ended[-1] if ended else None if chain.unresolved_errors else repeating_run(runs, chain)
    if answer is None or (chain.unresolved_errors and reverted):
        return
    if chain.unresolved_errors:
        chain.marks[-1].remark = "it did not show every error to be gone"
    elif _end_chain(chain, finder, *answer, changes):
        _resolve_earlier_chains(db, chain, event)
    else:
        if chain.status is None and answer[0].repeats(answer[1]):
            delete_chain(db, chain, event.at)
        return
    update_status(chain)
    save_chain(db, chain, event.at)


def _wait_again_after_revert(chain: Chain, event: Event) -> Fix | None:
    """Let a pass follow a revert, and return the fix that was reverted. Whatever changed since adds to it."""
    undone = [fix for fix in chain.current_fixes if fix.undone_at and fix.undone_location == location_key(event)]
    chain.start_waiting(event)
    chain.sessions = [chain.marks[-1].observer.partition("/")[0]]
    # The edit that undid it may have made the new fix too.
    chain.waiting_from = len(chain.marks) - 1
    for error in chain.errors:
        if chain.fix_of(error) in undone:
            error.since, error.shown = chain.waiting_from - 1, chain.waiting_from
    return next(iter(undone), None)


def _end_errors(chain: Chain, finder: FixFinder, runs: list[CheckRun]) -> list[tuple[CheckRun, FailedCheck]]:
    """End each error that these runs would have shown. Return the run and the failed check for each."""
    ended = []
    for error in chain.unresolved_errors:
        attempts = finder.attempts(error.since)
        files = attempts.files()
        found = covering_run(runs, chain, error)
        if found is None:
            # A test that was skipped for good is covered by no run.
            found = repeating_run(runs, chain)
            if found is None or not how_abandoned(error, attempts, files):
                continue
        elif not _is_evidence(error, *found, attempts, files):
            continue
        finder.end_error(error, *found)
        ended.append(found)
    return ended


def _is_evidence(
    error: ChainError, run: CheckRun, failed: FailedCheck, attempts: Attempts, files: dict[str, str]
) -> bool:
    if not (files or attempts.commands(files) or run.is_launched_otherwise(failed)):
        # With nothing changed, a test that passes alone may still fail among the others, and the reverse.
        return run.is_same_check(failed) or "+" in failed.key or bool(how_abandoned(error, attempts, files))
    if error.kind == "test" and run.has_fewer_tests(failed) and not run.names_as_passed(error):
        return removes_other_tests(files) or bool(how_abandoned(error, attempts, files))
    return True


def _end_chain(chain: Chain, finder: FixFinder, run: CheckRun, failed: FailedCheck, changes: Sequence[Event]) -> bool:
    """Return False if it was no chain: a slip that passed with nothing changed."""
    errors = [error for error in chain.errors if error.gone is not None]
    attempts = finder.attempts(chain.waiting_from)
    how = next((error.abandoned for error in errors if error.abandoned), "")
    if not chain.errors and was_work_discarded(attempts) and chain.whole_fix is None:
        how = "discarded"
    is_restored = was_work_discarded(attempts) and not how
    fix = None if how or is_restored else finder.whole_fix(errors, run, failed)
    mark = chain.marks[-1]
    if chain.status is None and fix is None:
        return False
    if how:
        chain.status, mark.remark = "abandoned", _ABANDONED[how]
    elif fix is None and _was_nothing_changed(chain, run.event, changes):
        chain.status, mark.remark = "flaky", "nothing had changed"
    else:
        chain.status, mark.remark = chain.status_once_fixed, "" if fix or is_restored else "no change was seen"
        chain.fix = chain.fix if fix is None else chain.add_fix(fix)
    chain.waiting = False
    return True


def _was_nothing_changed(chain: Chain, event: Event, changes: Sequence[Event]) -> bool:
    """Whether the tree is known to differ in nothing but prose, and no command could have changed anything else."""
    failure = next(mark for mark in reversed(chain.marks) if mark.role == "fail")
    is_tree_known = bool(failure.tree) and failure.tree == event.run.tree
    edits = [change for change in changes if change.kind == "edit"]
    is_unchanged = all(map(is_prose, Attempts(edits, chain).files()))
    is_quiet = all(change.kind == "edit" or change.seq == event.seq for change in changes)
    return is_tree_known and is_unchanged and is_quiet and bool(chain.errors) and chain.status == "open"


def _resolve_earlier_chains(db: Database, chain: Chain, event: Event) -> None:
    """Resolve the chains that were left open beyond a pass's reach, if this one has fixed all of their errors."""
    for error in chain.errors:
        fix = chain.fix_of(error)
        if fix is None or fix.at != event.at:
            continue
        for earlier, _ in chains_with_error(db, chain.project, error):
            is_left = earlier.worktree == event.worktree or event.at - earlier.last_at > SAME_PROBLEM_MS
            is_open = earlier.id != chain.id and earlier.status == "open" and not earlier.is_near(event)
            if is_left and is_open and _copy_resolution(earlier, chain, event):
                save_chain(db, earlier, event.at)


def _copy_resolution(earlier: Chain, chain: Chain, event: Event) -> bool:
    fixes = [chain.fix_of(own) if own else None for own in map(chain.find, earlier.unresolved_errors)]
    if not fixes or None in fixes:
        return False
    for error, fix in zip(earlier.unresolved_errors, filter(None, fixes), strict=True):
        earlier.fix = earlier.add_fix(fix)
        error.fixes.append(earlier.fix)
        error.gone = len(earlier.marks)
    earlier.marks.append(TimelineMark.of("pass", event, [], "in a later chain"))
    earlier.status, earlier.waiting, earlier.resolved_by = "resolved", False, chain.id
    return True
