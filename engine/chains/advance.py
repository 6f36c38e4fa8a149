"""Moves chains on by one event. Most events concern none, and load nothing more than this."""

from __future__ import annotations

from hardwon.engine.base.events import Event
from hardwon.engine.chains.evidence import is_stash, may_resolve, passed_keys
from hardwon.engine.chains.failures import on_failure
from hardwon.engine.chains.passes import on_pass
from hardwon.engine.chains.queries import chains_with, reverted_chains, waiting_chains
from hardwon.engine.chains.reverts import on_edit
from hardwon.engine.store.database import Database

_FIXES_PER_FILE = 12


def advance_chains(db: Database, event: Event) -> None:
    if event.kind == "edit":
        chains = chains_with(db, event.project, f"file:{event.path}", _FIXES_PER_FILE) if event.body else []
        if chains:
            on_edit(db, event, chains)
        return
    # Between `git stash` and its pop, a run is about other code.
    if any(is_stash(step.text) for step in event.run.steps):
        return
    if passed := [*passed_keys(event), *event.run.passed_names]:
        nearby = waiting_chains(db, event, passed) + reverted_chains(db, event)
        chains = [chain for chain in nearby if may_resolve(chain, event)]
        if chains:
            for chain in chains:
                on_pass(db, chain, event)
    if event.run.failed_step:
        on_failure(db, event, event.run.failed_step)
