"""Moves chains on by one event."""

from __future__ import annotations

from hardwon.engine.base.events import Event
from hardwon.engine.chains.failures import on_failure
from hardwon.engine.chains.passes import on_pass
from hardwon.engine.chains.queries import chains_fixed_in, reverted_chains, waiting_chains
from hardwon.engine.chains.reverts import on_edit
from hardwon.engine.store.database import Database


def advance_chains(db: Database, event: Event) -> None:
    if event.kind == "edit":
        if event.body and (chains := chains_fixed_in(db, event)):
            on_edit(db, event, chains)
        return
    has_passed = any(step.outcome == "passed" for step in event.run.steps)
    if has_passed or event.run.passed_names:
        for chain in waiting_chains(db, event) + reverted_chains(db, event):
            on_pass(db, chain, event)
    if event.run.failed_step:
        on_failure(db, event, event.run.failed_step)
