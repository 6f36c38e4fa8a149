"""Finds the staged lines that touch a failure with no pass: those that it names, or that were tried against it."""

import os
import re
from collections.abc import Iterator

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.chains import Chain
from hardwon.engine.base.clock import DAY, format_elapsed, now
from hardwon.engine.base.events import Event
from hardwon.engine.chains.attempts import attempts_among, changes_since_last_mark
from hardwon.engine.chains.relevance import is_related, shares_identifiers
from hardwon.engine.diffs.hunks import parse, substance
from hardwon.engine.diffs.make import make_diff
from hardwon.engine.git.place import Place
from hardwon.engine.projects.identity import find_worktree
from hardwon.engine.recall.precheck.staged import Concern, Staged
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import load_events
from hardwon.engine.store.store import Store

_MAX_CHAINS = 50
# A chain is passed over once it is both this old, and this many sessions behind.
_IDLE_MS, _IDLE_SESSIONS = 14 * DAY, 5
# Runners also list the files that passed, so output names a file only by giving a line of it.
_LOCATION = re.compile(
    r"""(?<![^\s"'(])([^\s:"'(]{1,300}+)(?::(\d{1,7})|\((\d{1,7}),\d)|File "([^"\n]{1,300})", line (\d{1,7})"""
)
# An error on one line is often mended on another nearby.
_NEAR_LINES = 5


def unsolved_chains(store: Store, caller: Caller, staged: Staged) -> Iterator[Concern]:
    condition = caller.visible_chains(store)
    with store.reading() as db:
        found = [_OpenFailure(db, chain, Place(root)) for chain, root in _waiting(db, condition, caller.place)]
    files = [file for file in staged.own if any({file.path, file.old_path} & failure.paths for failure in found)]
    texts = iter(staged.texts([blob for file in files for blob in (file.before, file.after)]) if files else ())
    diffs = {file: make_diff(next(texts) or "", next(texts) or "") for file in files}
    for failure in found:
        chain = failure.chain
        failed = f"`{chain.command}` failed {format_elapsed(now() - chain.last_at)} and has not passed since"
        for file, diff in diffs.items():
            if how := failure.touched_by(file.path, diff) or failure.touched_by(file.old_path, diff):
                errors = sorted(chain.unresolved_errors, key=lambda error: (error.path != file.old_path, error.routine))
                yield Concern("open_chain", file.path, f"{how}: {failed}", chain.id, errors[0].text if errors else "")


def _waiting(db: Database, condition: str, place: Place) -> Iterator[tuple[Chain, str]]:
    project, worktree = find_worktree(db, place)
    sql = "SELECT started_at FROM sessions WHERE project = ? ORDER BY started_at DESC LIMIT 1 OFFSET ?"
    since = min(now() - _IDLE_MS, db.execute(sql, (project, _IDLE_SESSIONS - 1)).get or 0)
    found = rows(
        db,
        "SELECT state, root, repository FROM chains CROSS JOIN worktrees ON worktrees.seq = worktree "
        f"WHERE {condition} AND waiting AND status IN ('open', 'stale', 'reverted') AND last_at >= ? "
        "ORDER BY last_at DESC LIMIT ?",
        since,
        _MAX_CHAINS,
    )
    for state, root, repository in found:
        chain = chain_from_json(state)
        # Work on another branch in another worktree is someone else's to commit.
        if chain.worktree == worktree or chain.branch == place.branch or not repository:
            yield chain, root


class _OpenFailure:
    def __init__(self, db: Database, chain: Chain, place: Place) -> None:
        self.chain = chain
        marks = chain.marks[chain.waiting_from :]
        tried = load_events(db, [seq for mark in marks for seq in mark.attempts])
        untried = filter(chain.is_near, attempts_among(changes_since_last_mark(db, chain, None), chain, None))
        self._edits = [
            *((edit, "holds an attempt that it still failed after") for edit in tried if self._is_aimed_at_it(edit)),
            *((edit, "was changed after a failure") for edit in untried if self._is_aimed_at_it(edit)),
        ]
        self._lines: dict[str, set[int]] = {}
        for failure in load_events(db, [mark.seq for mark in marks if mark.role == "fail"][-1:]):
            for match in _LOCATION.finditer(failure.body):
                printed, line = filter(None, match.groups())
                path = os.path.join(place.root, failure.path, printed.removeprefix("file://"))
                self._lines.setdefault(place.relative(os.path.normpath(path)), set()).add(int(line))
        named = (path for error in chain.unresolved_errors for path in (error.path, *error.files))
        self.paths = {*self._lines, *named, *(edit.path for edit, _ in self._edits)}

    def touched_by(self, path: str, diff: str) -> str:
        """Return how a file's staged change touches the failure, or "" if none of its lines does."""
        changed = set(substance(diff))
        for edit, how in self._edits:
            if edit.path == path and not changed.isdisjoint(substance(edit.body)):
                return how
        is_near = any(
            abs(line - own) <= _NEAR_LINES for line in _changed_lines(diff) for own in self._lines.get(path, ())
        )
        errors = [error for error in self.chain.unresolved_errors if path in (error.path, *error.files)]
        is_named = is_near or any(shares_identifiers(error, diff) for error in errors)
        return "changes lines that an error names" if is_named else ""

    def _is_aimed_at_it(self, edit: Event) -> bool:
        errors = self.chain.unresolved_errors
        return edit.kind == "edit" and (not errors or any(is_related(error, edit.path, edit.body) for error in errors))


def _changed_lines(diff: str) -> Iterator[int]:
    """Yield the number that each changed line has after the change, which is how the failure saw the file."""
    for hunk in parse(diff):
        number = hunk.new_start
        for line in hunk.lines:
            if line[0] != " ":
                yield number
            number += line[0] != "-"
