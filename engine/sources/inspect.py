"""Decides when a command is worth a look at the working tree, and adds what that shows to its entry."""

from __future__ import annotations

import time

from hardwon.engine.chains.advance import may_settle
from hardwon.engine.chains.table import reverted_chains, waiting_chains
from hardwon.engine.projects.identity import find_worktree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.privacy.gate import Gate
    from hardwon.engine.sources.entries import Entry
    from hardwon.engine.store.store import Store

# Half of the hook's deadline. A tree that takes longer counts as unknown.
GIT_SECONDS = 1.0
# After these, a recent fix may be gone, or back.
_REWRITERS = ("git ", "sed ", "perl ", "patch ", "cp ", "mv ", "rm ", "cat ")
_RECENT_FIXES = 20


def inspect_tree(store: Store, entry: Entry, gate: Gate) -> None:
    event = entry.event
    deadline = time.monotonic() + GIT_SECONDS
    with store.reading() as db:
        event.project, event.worktree = find_worktree(db, entry.place)
        waiting = waiting_chains(db, event)
        if waiting or reverted_chains(db, event):
            entry.name_passes()
    failed = "failed" in event.detail
    if entry.place.repository and (failed or any(may_settle(chain, event) for chain in waiting)):
        from hardwon.engine.sources.tree import compare_tree

        compare_tree(store, entry, gate, deadline, continued=bool(waiting))
    rewrites = any(role == "change" and text.startswith(_REWRITERS) for _, role, _, text in event.detail["steps"])
    if event.project and (rewrites or failed):
        from hardwon.engine.chains.checking import Checker

        checker = Checker(store, gate, event, deadline)
        checker.check_errors()
        if rewrites:
            checker.check_recent(_RECENT_FIXES)
        shown = {found.path for found in entry.found}
        entry.found += [found for found in checker.found if found.path not in shown]
