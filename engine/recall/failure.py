"""Decides whether a failure is worth a recall. A miss costs silence; a wrong match teaches a falsehood."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.authorship.explanations import stated_cause
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.chains import Fix, began_before, output_fingerprint
from hardwon.engine.base.clock import DAY
from hardwon.engine.base.events import Event, RunError
from hardwon.engine.chains.experiments import is_experiment
from hardwon.engine.chains.queries import chains_with, chains_with_error
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.how import recall_slip
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.recall.wording import PastFailure, format_past_failure
from hardwon.engine.shell.checks import read_check
from hardwon.engine.store.database import Database

_UNREADABLE_OUTPUT_MS = 14 * DAY
# With no fix to tell of, fewer attempts than this are not worth an interruption, unless one was taken back.
_FEWEST_ATTEMPTS = 2
# A fix that this tree lacks comes first, and one that it already has comes last.
_USEFULNESS = {False: 0, None: 1, True: 2}


def answer_failure(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    """Tell of the error's own history, or else of the recipe for the command."""
    history = recall_failure(db, event, origin, gate) if event.run.failed_step else None
    return history or recall_slip(db, event, origin, gate)


def recall_failure(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    # A slip is worth a word only where the working tree lacks a fix that it has had.
    lacks_fix = False in event.run.fixes_present.values()
    errors = sorted((error for error in event.run.errors if lacks_fix or not error.routine), key=lambda e: e.routine)
    listener = Listener(db, gate, origin)
    if (event.run.errors and not errors) or not listener.has_room or is_experiment(db, event):
        return None
    visibility = AgentVisibility(db, gate, event.project)
    histories = [history for error in errors if (history := _history_of(visibility, event, error, listener))]
    news = [history for history in histories if _is_news(history, listener)]
    past = min(news, key=lambda history: not history.fixes, default=None)
    # Where the error's own history was left out as known, a looser match has nothing to add.
    is_routine = bool(errors) and all(error.routine for error in errors)
    if past is None and not (is_routine or any(history.fixes for history in histories)):
        past = _by_command(visibility, event, listener)
    if past is None:
        return None
    if past.error and past.reason == "error" and past.fixes and past.fixes[0] in past.chain.fixes:
        past.cause = stated_cause(db, visibility.events(), past.chain, past.error, past.fixes[0])
    return listener.tell(event, past.chain.id, format_past_failure(db, past, event, gate))


def _history_of(visibility: AgentVisibility, event: Event, error: RunError, listener: Listener) -> PastFailure | None:
    found = chains_with_error(visibility.db, event.project, error)
    chains = [(chain, own) for chain, own in found if visibility.shows_chain(chain) and not chain.resolved_by]
    if not chains:
        return None
    fixes = [(chain, own, fix) for chain, own in chains for fix in chain.fixes_of(own)]
    fixes.sort(key=lambda found: (_USEFULNESS[event.run.fixes_present.get(found[2].id)], -found[2].at))
    chain, own = fixes[0][:2] if fixes else chains[-1]
    past = PastFailure("test" if error.is_vague or own.is_vague else "error", chain, own)
    past.fixes = list({fix.id: fix for _, _, fix in fixes if _may_apply(fix, error, own, event)}.values())
    past.is_explained = bool(fixes)
    for chain, own in reversed(chains):
        past.first_at = min(past.first_at, own.first_at)
        if chain.status == "flaky":
            past.flaky_at = chain.last_at
        for first, last in own.tried:
            if not listener.saw(chain.marks[last].observer, chain.marks[last].at):
                seqs = [seq for mark in chain.marks[first : last + 1] for seq in mark.attempts]
                (past.dead_ends if last in own.taken_back else past.still_failed_after).append(seqs)
    return past


def _may_apply(fix: Fix, error: RunError, earlier: RunError, event: Event) -> bool:
    """Whether a fix can be told of this failure without misleading."""
    is_present = event.run.fixes_present.get(fix.id)
    if fix.worktree == event.worktree and began_before(event, fix.at):
        return False
    if error.routine:
        # The error says what to do, but not that it has been done elsewhere, or that a commit undid it.
        is_undone_by_commit = bool(event.run.fix_commits.get(fix.id, ("", ""))[1])
        return is_present is False and (is_undone_by_commit or not fix.was_made_in_location_of(event))
    if fix.invocation and not (fix.commands or fix.files):
        advised = read_check(fix.invocation, event.path)
        return not any(read_check(step.text, event.path).is_launched_like(advised) for step in event.run.steps)
    if is_present is False or fix.undone_at is not None:
        return True
    # These match far more than one problem, so only the code that the fix replaced shows that this is the same.
    is_loose = error.is_vague or earlier.is_vague or error.kind in ("diagnostic", "other")
    if is_loose:
        return bool(fix.commands) and not (error.rule and fix.files)
    return not is_present or fix.stale_at is not None or not fix.is_only_edits


def _is_news(past: PastFailure, listener: Listener) -> bool:
    if listener.was_told(past.chain.id):
        return False
    if not past.fixes:
        error = past.error
        is_precise = past.reason == "error" and error and error.kind in ("test", "exception") and not error.routine
        has_attempts = bool(past.dead_ends) or len(past.still_failed_after) >= _FEWEST_ATTEMPTS
        return bool(is_precise) and has_attempts and not past.is_explained
    fix = past.fixes[0]
    # An agent knows its own fix, but not that someone else took it out.
    was_taken_out = fix.undone_at is not None and not listener.saw(fix.undone_by, fix.undone_at)
    return was_taken_out or not listener.saw(fix.observer, fix.at)


def _by_command(visibility: AgentVisibility, event: Event, listener: Listener) -> PastFailure | None:
    """Match by the command alone, where no reader understood its output, or where the settings ask for that."""
    failed = event.run.failed_step
    is_wanted = visibility.gate.settings["recall.match"] == "execution"
    for chain in chains_with(visibility.db, event.project, f"run:{failed.key}") if failed else []:
        fix = chain.whole_fix
        is_routine = bool(chain.errors) and all(error.routine for error in chain.errors)
        if fix is None or is_routine or not visibility.shows_chain(chain):
            continue
        # Output that differs is a sign of another error, even where no reader understands it.
        is_alike = not chain.errors and not {"", output_fingerprint(event)}.isdisjoint(chain.outputs)
        is_missing = event.run.fixes_present.get(fix.id) is False or not fix.is_only_edits
        if is_wanted or (is_alike and is_missing and event.at - fix.at < _UNREADABLE_OUTPUT_MS):
            past = PastFailure("execution", chain, None)
            past.fixes = [fix]
            # Older fixes of the same command are even less likely to apply.
            return past if _is_news(past, listener) else None
    return None
