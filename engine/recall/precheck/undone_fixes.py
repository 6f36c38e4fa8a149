"""Finds the recorded fixes that a staged change takes out. Only content decides, never a chain's status.

A staged rename is followed. One that was committed earlier is not, so that file's older fixes go unwatched.
"""

import json
from collections.abc import Iterator

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.chains import Chain, Fix
from hardwon.engine.base.clock import format_elapsed, now
from hardwon.engine.base.text import MASK
from hardwon.engine.diffs.hunks import substance
from hardwon.engine.diffs.make import make_diff
from hardwon.engine.diffs.placeholders import NOT_KEPT
from hardwon.engine.diffs.presence import FileText, Piece, pieces
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.precheck.staged import Concern, Staged, StagedFile
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import IN_JSON_LIST, rows
from hardwon.engine.store.store import Store

_MAX_CHAINS = 200


def undone_fixes(store: Store, caller: Caller, staged: Staged) -> Iterator[Concern]:
    files = [file for file in (*staged.files, *staged.merged) if file.before != file.after]
    fixes = list(_fixes_in(store, caller, {path for file in files for path in (file.path, file.old_path)}))
    fixed = {path for _, fix in fixes for path in fix.core}
    files = [file for file in files if file.path in fixed or file.old_path in fixed]
    if not files:
        return
    gate, texts = Gate(store.home, caller.place), iter(staged.texts([h for f in files for h in (f.before, f.after)]))
    changes = [_Change(gate, file, next(texts), next(texts)) for file in files]
    for change in changes:
        if change.file in staged.merged and change.file not in staged.files:
            change.fork = staged.texts([staged.at_fork(change.file.old_path)])[0]
    said = set()
    for chain, fix in fixes:
        undone = {change.file.path: parts for change in changes if (parts := change.undone_parts(chain, fix))}
        is_whole = sum(undone.values()) >= sum(len(pieces(diff)) for diff in fix.core_files.values())
        for path in undone:
            # One change may have been the fix many times.
            if (key := (path, *substance(fix.files.get(path, "")))) not in said:
                said.add(key)
                what = "the fix" if is_whole else "part of the fix"
                message = f"undoes {what} that `{chain.command}` passed after {format_elapsed(now() - fix.at)}"
                yield Concern("undoes_fix", path, message, chain.id, _error_of(chain, path))


def _fixes_in(store: Store, caller: Caller, paths: set[str]) -> Iterator[tuple[Chain, Fix]]:
    listed = f"SELECT chain FROM chain_keys WHERE project = {caller.project(store) or 0:d} AND key {IN_JSON_LIST}"
    visible = caller.visible_chains(store)
    sql = f"SELECT state FROM chains WHERE id IN ({listed}) AND +({visible}) ORDER BY last_at DESC LIMIT ?"
    with store.reading() as db:
        states = rows(db, sql, json.dumps([f"file:{path}" for path in paths]), _MAX_CHAINS)
    for (state,) in states:
        chain = chain_from_json(state)
        # A fix that its error came back in spite of, or that a pass has since done without, protects nothing.
        if chain.fix is not None and chain.status in ("resolved", "reverted"):
            fix = chain.fixes[chain.fix]
            if fix.undone_at is None or chain.status == "reverted":
                yield chain, fix


def _error_of(chain: Chain, path: str) -> str:
    errors = sorted(chain.errors, key=lambda error: (error.routine, error.path != path))
    return errors[0].text if errors else ""


class _Change:
    def __init__(self, gate: Gate, file: StagedFile, before: str | None, after: str | None) -> None:
        self.file = file
        # For the other side of a merge, the text that both sides started from.
        self.fork: str | None = None
        self._gate = gate
        self._texts = ("", "") if before is None or after is None else (before, after)
        self._views: dict[tuple[str, str], FileText] = {}

    def undone_parts(self, chain: Chain, fix: Fix) -> int:
        diff = fix.core_files.get(self.file.old_path) or fix.core_files.get(self.file.path, "")
        # Only what the gate changed in a diff changes how a text is compared with it.
        gated = diff if MASK in diff or NOT_KEPT in diff else ""
        undone = sum(self._undoes(piece, gated) for piece in pieces(diff))
        # An unused import comes back with the code that uses it. So a slip counts only where nothing else changes.
        if undone and chain.errors and all(error.routine for error in chain.errors):
            before, after = self._texts
            return undone if substance(make_diff(after, before)) == substance(diff) else 0
        return undone

    def _undoes(self, piece: Piece, gated: str) -> bool:
        before, after = (self._view(text, gated) for text in self._texts)
        if piece.found_in(after) is not False:
            return False
        # If both sides once had the fix, this branch took it out in an earlier commit.
        if self.fork is not None and piece.found_in(self._view(self.fork, gated)):
            return False
        was = piece.found_in(before)
        # Where the parent has neither form, the file was staged before its fix.
        return bool(was) or (was is None and not (set(after.lines) - set(before.lines)).isdisjoint(piece.removed))

    def _view(self, text: str, gated: str) -> FileText:
        if (text, gated) not in self._views:
            self._views[text, gated] = FileText(self._gate.as_stored(self.file.path, text, gated))
        return self._views[text, gated]
