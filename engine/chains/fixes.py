"""Works out what ended an error: its fix, and the dead ends on the way there."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, ChainError, FailedCheck, Fix
from hardwon.engine.base.events import Event
from hardwon.engine.chains.abandonment import how_abandoned
from hardwon.engine.chains.attempts import MAX_ATTEMPTS, Attempts, was_taken_back
from hardwon.engine.chains.coverage import CheckRun
from hardwon.engine.chains.relevance import builds_on, core_paths, names_file, shares_identifiers
from hardwon.engine.shell.checks import read_check
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import load_events


class FixFinder:
    """Serves one run, whose mark is the chain's last."""

    def __init__(self, db: Database, chain: Chain, event: Event) -> None:
        self._chain = chain
        self._event = event
        self._mark = len(chain.marks) - 1
        seqs = [seq for mark in chain.marks[chain.waiting_from :] for seq in mark.attempts]
        self._events = load_events(db, seqs[-MAX_ATTEMPTS:])
        # The fix that a revert took out, where no failure has followed. Later changes go on from it.
        self.reverted: Fix | None = None

    def attempts(self, first: int, last: int | None = None) -> Attempts:
        """Return what was done after the mark at `first`, up to that at `last`."""
        marks = self._chain.marks[first + 1 : None if last is None else last + 1]
        seqs = {seq for mark in marks for seq in mark.attempts}
        base = self.reverted.files if self.reverted and last is None else None
        return Attempts([event for event in self._events if event.seq in seqs], self._chain, base)

    def end_error(self, error: ChainError, run: CheckRun, failed: FailedCheck) -> None:
        """Record how an error ended, now that `run` has shown it to be gone."""
        attempts = self.attempts(error.since)
        files = attempts.files()
        error.gone = self._mark
        error.abandoned = "" if run.names_as_passed(error) else how_abandoned(error, attempts, files)
        if self._is_back_to_earlier_fix(error):
            return
        self.sort_attempts(error, files, is_fixed=not error.abandoned)
        fix = None if error.abandoned else self._fix(error, attempts, run, failed)
        if fix is not None:
            fix.is_narrow = run.check.tool == read_check(failed.steps[-1], failed.directory).tool and not run.repeats(
                failed
            )
            position = self._chain.add_fix(fix)
            error.fixes = [*(other for other in error.fixes if other != position), position]

    def whole_fix(self, errors: list[ChainError], run: CheckRun, failed: FailedCheck) -> Fix | None:
        """Return all that it took, from the first failure of this stretch."""
        attempts = self.attempts(min([error.since for error in errors] or [self._chain.waiting_from]))
        others = {event.seq for event in attempts.events if self._is_anothers(event, errors, attempts)}
        return self._new_fix(attempts, attempts.files(without=others), errors, run, failed)

    def sort_attempts(self, error: ChainError, net: dict[str, str], *, is_fixed: bool) -> None:
        """Find the dead ends among the attempts that an error still failed after. The rest are part of any fix."""
        earlier = [span for span in error.tried if span[0] <= error.since]
        spans = [span for span in error.tried if span[0] > error.since]
        dead = [span for span in spans if was_taken_back(self._related_files(error, span), net)]
        error.taken_back = [last for last in error.taken_back if last <= error.since] + [last for _, last in dead]
        if is_fixed:
            error.tried = earlier + dead

    def _related_files(self, error: ChainError, span: list[int]) -> dict[str, str]:
        files = self.attempts(span[0] - 1, span[1]).files()
        return {path: files[path] for path in core_paths(files, [error])}

    def _is_back_to_earlier_fix(self, error: ChainError) -> bool:
        """Whether the error came back only for an experiment, which has now been undone."""
        fix = self._chain.fix_of(error)
        if fix is None or error.abandoned != "discarded" or fix.undone_at is not None:
            return False
        error.abandoned = ""
        if fix.stale_at is not None and fix.stale_at >= self._chain.marks[error.since].at:
            fix.stale_at = None
        error.tried = [span for span in error.tried if span[0] <= error.since]
        return True

    def _fix(self, error: ChainError, attempts: Attempts, run: CheckRun, failed: FailedCheck) -> Fix | None:
        left_out = {event.seq for event in attempts.events if self._is_anothers(event, [error], attempts)}
        left_out |= self._other_errors_fixes(error, attempts)
        return self._new_fix(attempts, attempts.files(without=left_out), [error], run, failed)

    def _new_fix(
        self, attempts: Attempts, files: dict[str, str], errors: list[ChainError], run: CheckRun, failed: FailedCheck
    ) -> Fix | None:
        invocation = run.step.text if run.is_launched_otherwise(failed) else ""
        commands = attempts.commands(files or ({"": ""} if invocation else {}))
        if not (files or commands or invocation):
            return None
        fix = Fix(files, commands, invocation).shown_by(self._event)
        fix.core = core_paths(files, errors)
        return fix

    def _is_anothers(self, edit: Event, errors: list[ChainError], attempts: Attempts) -> bool:
        """Whether another session made this edit for its own ends, though perhaps in a file that an error names."""
        own_sessions = {*self._chain.sessions, self._event.session, ""}
        if edit.kind != "edit" or edit.session in own_sessions or edit.author == "person":
            return False
        if any(shares_identifiers(error, edit.body) for error in errors):
            return False
        has_own_edits = any(other.kind == "edit" and other.session in own_sessions for other in attempts.events)
        return has_own_edits or not any(names_file(error, edit.path) for error in errors)

    def _other_errors_fixes(self, error: ChainError, attempts: Attempts) -> set[int]:
        """Return the edits that ended another error while this one stayed, unless they seem to bear on it too."""
        chain, shown = self._chain, error.shown or 0
        ends = {
            other.gone for other in chain.errors if other.gone and other.fixes and error.since < other.gone <= shown
        }
        seqs = {seq for end in ends for seq in chain.marks[end].attempts}
        edits = [event for event in attempts.events if event.kind == "edit"]
        later = [edit.body for edit in edits if edit.seq not in seqs]
        return {
            edit.seq
            for edit in edits
            if edit.seq in seqs and not shares_identifiers(error, edit.body) and not builds_on(edit.body, "", later)
        }
