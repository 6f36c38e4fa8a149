"""Decides when a command is worth a look at the working tree, and adds what that shows to its entry."""

from __future__ import annotations

import time

from hardwon.engine.capture.job_starter import start_retention_job
from hardwon.engine.capture.outside_edits import compare_tree
from hardwon.engine.chains.coverage import may_resolve, passes_failure
from hardwon.engine.chains.experiments import is_experiment, is_on_same_code
from hardwon.engine.chains.fix_checks import FixChecker
from hardwon.engine.chains.queries import reverted_chains, waiting_chains
from hardwon.engine.chains.rebuild import rebuild_if_quick
from hardwon.engine.privacy.gate import Gate, is_still_admitted
from hardwon.engine.shell.effects import rewrites_files
from hardwon.engine.store.entry import SPOOL_FAULTS, Entry, read_spooled_entry
from hardwon.engine.store.spool import spooled_files
from hardwon.engine.store.store import Store

# Half of the hook's deadline. A tree that takes longer counts as unknown.
GIT_SECONDS = 1.0
_RECENT_FIXES = 20
_RECENT_SPOOLED = 20


def inspect_tree(store: Store, entry: Entry, gate: Gate) -> None:
    event = entry.event
    if event.run.failed_step and not rebuild_if_quick(store, event.project):
        start_retention_job(store.home, entry.place)
    deadline = time.monotonic() + GIT_SECONDS
    with store.reading() as db:
        waiting = waiting_chains(db, event)
        if waiting or reverted_chains(db, event):
            entry.add_report()
        # An experiment ran on other code, so the tree as it is now says nothing of it.
        failed = event.run.failed_step is not None and not is_experiment(db, event)
        resolves = any(may_resolve(chain, event) and is_on_same_code(db, chain, event) for chain in waiting)
        continued = resolves or (failed and any(is_on_same_code(db, chain, event) for chain in waiting))
    unstored = _spooled_runs(store, entry)
    resolves = resolves or any(passes_failure(event, earlier.event) for earlier in unstored)
    if entry.place.repository and (failed or resolves):
        compare_tree(store, entry, gate, deadline, continued=continued or bool(unstored), spooled=unstored)
    rewrites = any(step.role == "change" and rewrites_files(step.text) for step in event.run.steps)
    if event.project and (rewrites or failed):
        checker = FixChecker(store, gate, event, deadline)
        if failed:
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
