"""Decides when a command is worth a look at the working tree, and adds what that shows to its entry."""

from __future__ import annotations

import time

from hardwon.engine.capture.outside_edits import compare_tree
from hardwon.engine.chains.evidence import may_resolve, passes_failure
from hardwon.engine.chains.fix_checks import FixChecker
from hardwon.engine.chains.queries import reverted_chains, waiting_chains
from hardwon.engine.privacy.gate import Gate, is_still_admitted
from hardwon.engine.projects.identity import find_worktree
from hardwon.engine.store.entry import SPOOL_FAULTS, Entry, read_spooled_entry
from hardwon.engine.store.spool import spooled_files
from hardwon.engine.store.store import Store

# Half of the hook's deadline. A tree that takes longer counts as unknown.
GIT_SECONDS = 1.0
# After these, a recent fix may be gone, or back.
_REWRITERS = ("git ", "sed ", "perl ", "patch ", "cp ", "mv ", "rm ", "cat ")
_RECENT_FIXES = 20
_RECENT_SPOOLED = 20


def inspect_tree(store: Store, entry: Entry, gate: Gate) -> None:
    event = entry.event
    deadline = time.monotonic() + GIT_SECONDS
    with store.reading() as db:
        event.project, event.worktree = find_worktree(db, entry.place)
        waiting = waiting_chains(db, event)
        if waiting or reverted_chains(db, event):
            entry.add_passed_tests()
    failed = event.run.failed_step is not None
    unstored = _spooled_runs(store, entry)
    settles = any(may_resolve(chain, event) for chain in waiting) or any(
        passes_failure(event, e.event) for e in unstored
    )
    if entry.place.repository and (failed or settles):
        compare_tree(store, entry, gate, deadline, continued=bool(waiting or unstored), spooled=unstored)
    rewrites = any(step.role == "change" and step.text.startswith(_REWRITERS) for step in event.run.steps)
    if event.project and (rewrites or failed):
        checker = FixChecker(store, gate, event, deadline)
        checker.check_errors()
        if rewrites:
            checker.check_recent(_RECENT_FIXES)
        shown = {found.path for found in entry.found}
        entry.found += [found for found in checker.found if found.path not in shown]


def _spooled_runs(store: Store, entry: Entry) -> list[Entry]:
    """Return the runs that looked at this tree while the store was locked, and whose chains it does not yet have."""
    runs = []
    for path in spooled_files(store.home)[-_RECENT_SPOOLED:]:
        try:
            runs.append(read_spooled_entry(path))
        except SPOOL_FAULTS:
            continue  # Whoever collects it counts the drop.
    runs = [run for run in runs if run.place.root == entry.place.root and is_still_admitted(store.home, run)]
    return sorted((run for run in runs if run.snapshot is not None), key=lambda run: run.event.at)
