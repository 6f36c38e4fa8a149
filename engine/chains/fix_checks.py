"""Checks fixes against the working tree, since most ways to undo one leave no edit behind.

What it finds becomes edits, so that chains still derive from events alone.
"""

from __future__ import annotations

import os
import time

from hardwon.engine.base.chains import Fix, location_key
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import ConfigError, StoreBusyError
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import MASK
from hardwon.engine.chains.advance import advance_chains
from hardwon.engine.chains.evidence import is_stash
from hardwon.engine.chains.fingerprints import describe_edit
from hardwon.engine.chains.queries import chains_with, chains_with_error
from hardwon.engine.diffs.hunks import invert
from hardwon.engine.diffs.placeholders import NOT_KEPT
from hardwon.engine.diffs.presence import pieces, searchable
from hardwon.engine.git.place import Place, read_file
from hardwon.engine.git.runner import run_git
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_worktree, get_or_create_project
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import rows
from hardwon.engine.store.events import insert_event
from hardwon.engine.store.store import Store


def check_fixes(store: Store, place: Place) -> None:
    """Notice which of the project's recent fixes were undone, or put back, in the worktree at `place`."""
    moment = Event("", "command", now())
    moment.branch = place.branch
    try:
        with store.reading() as db:
            moment.project, moment.worktree = find_worktree(db, place)
        checker = FixChecker(store, Gate(store.home, place), moment, time.monotonic() + 1)
        checker.check_recent(200)
        if checker.found:
            with store.writing() as db:
                for event in checker.found:
                    event.project, event.worktree = get_or_create_project(db, checker.gate.admit_place())
                    if insert_event(db, event):
                        advance_chains(db, event)
    except (ConfigError, StoreBusyError):
        pass  # Nothing is captured there, or the next look will find the same.


def parts_present(gate: Gate, path: str, diff: str) -> list[bool | None]:
    """Return, for each part of a change, whether the file has it now."""
    text = read_file(os.path.join(gate.place.root, path)) if diff else None
    if text is None:
        return [None] if diff else []
    lines = searchable(gate.as_stored(path, text, diff))
    return [piece.found_in(lines, whole=True) for piece in pieces(diff)]


def written_since(gate: Gate, path: str, at: int) -> bool:
    """Whether a file may have changed after `at`. If not, it cannot have lost a change that it then had."""
    try:
        changed = os.lstat(os.path.join(gate.place.root, path)).st_ctime_ns // 1_000_000
    except (OSError, ValueError):
        return True
    # Some file systems keep only every second second.
    return changed + (0 if changed % 1000 else 2000) >= at


class FixChecker:
    def __init__(self, store: Store, gate: Gate, moment: Event, deadline: float) -> None:
        self.store = store
        self.gate = gate
        self.moment = moment
        self.deadline = deadline
        self.found: list[AdmittedEvent] = []
        self._checked: dict[str, bool | None] = {}

    def check_errors(self) -> None:
        """Check the earlier fixes of the errors that this run shows, and note on it which are here."""
        if failed := self.moment.run.failed_step:
            self._check_execution(failed.key)
        for error in self.moment.run.errors:
            with self.store.reading() as db:
                chains = chains_with_error(db, self.moment.project, error)[:4]
            for chain, own in chains:
                fix = None if chain.resolved_by else chain.fix_of(own)
                if fix is None:
                    continue
                if chain.fix is not None:
                    self._check(chain.fixes[chain.fix])
                if (is_here := self._check(fix)) is not None:
                    self.moment.run.fixes_present[fix.id] = is_here

    def _check_execution(self, execution: str) -> None:
        """Where either run has no error to go by, a recall may quote the last fix of the same execution."""
        with self.store.reading() as db:
            chains = chains_with(db, self.moment.project, f"run:{execution}")
        chains = [chain for chain in chains if not (chain.errors and self.moment.run.errors)]
        fix = next((chain.fixes[chain.fix] for chain in chains if chain.fix is not None), None)
        if fix is not None and (is_here := self._check(fix)) is not None:
            self.moment.run.fixes_present = {fix.id: is_here}

    def check_recent(self, limit: int) -> None:
        with self.store.reading() as db:
            states = rows(
                db,
                "SELECT state FROM chains WHERE project = ? AND status IN ('resolved', 'stale', 'reverted') "
                "ORDER BY last_at DESC LIMIT ?",
                self.moment.project,
                limit,
            )
        for (state,) in states:
            chain = chain_from_json(state)
            if chain.fix is not None and not chain.resolved_by:
                self._check(chain.fixes[chain.fix])

    def _check(self, fix: Fix) -> bool | None:
        """Return whether the tree has the fix, or None if its content cannot tell."""
        if fix.id not in self._checked and time.monotonic() < self.deadline:
            self._checked[fix.id] = self._judge(fix)
        return self._checked.get(fix.id)

    def _judge(self, fix: Fix) -> bool | None:
        if not os.path.isdir(self.gate.place.root):
            return None
        parts = {found for path, diff in fix.files.items() for found in parts_present(self.gate, path, diff)}
        # An imported fix may have been made in an earlier checkout at this path, unless its error is back.
        is_back = fix.stale_at is not None or bool(self.moment.run.errors)
        is_home = fix.was_made_in_location_of(self.moment) and (fix.live or is_back)
        is_home = is_home and any(written_since(self.gate, path, fix.at) for path in fix.files)
        if parts == {False} and fix.undone_at is None:
            if is_home and self._went_to_another_branch(fix):
                self.moment.run.fixes_moved.append(fix.id)
            elif is_home or self._branch_had(fix):
                self._report({path: invert(diff) for path, diff in fix.files.items()})
        elif parts == {True} and fix.undone_at is not None and fix.undone_location == location_key(self.moment):
            self._report(fix.files)
        return None if True not in parts and False not in parts else False not in parts

    def _went_to_another_branch(self, fix: Fix) -> bool:
        """Whether the fix, made here, was only ever committed on a branch that was started for it."""
        search = self._search(fix)
        if not search:
            return False
        log = ("log", "-n1", "--format=%h", f"--since=@{fix.at // 1000 - 1}", "--branches", "--not", "HEAD")
        return bool(run_git(self.gate.place.root, *log, *search, deadline=self.deadline)) and not self._branch_had(fix)

    def _search(self, fix: Fix) -> tuple[str, ...]:
        """Return the arguments with which git finds the changes to the fix's most telling line."""
        lines = [
            (line[0] == "+", len(line[1:].strip()), line[1:].strip(), path)
            for path, diff in fix.files.items()
            for line in diff.split("\n")
            if line[:1] in ("+", "-") and MASK not in line and NOT_KEPT not in line and not os.path.isabs(path)
        ]
        if not lines or not self.gate.place.repository:
            return ()
        _, _, line, path = max(lines)
        return (f"-S{line}", "--", path)

    def _branch_had(self, fix: Fix) -> bool:
        """Whether a commit on this branch, or an uncommitted change, has taken the fix out."""
        root, search = self.gate.place.root, self._search(fix)
        if not search:
            return False
        # A commit from before the fix may hold the same line for another reason.
        commits = [f"{fix.head}..HEAD"] if fix.head else [f"--since=@{fix.at // 1000}", "HEAD"]
        return bool(
            run_git(root, "log", "-n1", "--format=%h", *commits, *search, deadline=self.deadline)
            or run_git(root, "diff-index", "--name-only", "HEAD", *search, deadline=self.deadline)
        )

    def _report(self, diffs: dict[str, str]) -> None:
        for path, diff in diffs.items():
            found = self.moment.new_at_same_moment(digest(self.gate.place.root, path, str(self.moment.at)), "edit")
            describe_edit(found, path, diff, self.store.home.key)
            # It happened at some time before now, so it is no attempt at any open problem.
            found.changes, found.change.is_outside = 0, True
            found.change.is_stashed = any(is_stash(step.text) for step in self.moment.run.steps)
            if diff and (admitted := self.gate.admit(found)):
                self.found.append(admitted)
