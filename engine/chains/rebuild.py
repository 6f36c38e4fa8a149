"""Derives a project's chains again from its events, in time order."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain
from hardwon.engine.chains.advance import advance_chains
from hardwon.engine.store.chains import (
    add_scratch_chains,
    create_scratch_tables,
    delete_chain,
    delete_chain_events,
    drop_scratch_tables,
    mark_chains_current,
    mark_chains_outdated,
    replace_with_scratch_chains,
)
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import load_events, newest_event_seq, select_events
from hardwon.engine.store.progress import erasure_count
from hardwon.engine.store.store import Store

_AFFECTS_CHAINS = "project = ? AND at IS NOT NULL AND detail != '' AND kind IN ('command', 'edit')"
_PAGE = 500


def rebuild_outdated_chains(store: Store) -> None:
    """Rebuild every project whose events arrived out of order."""
    with store.reading() as db:
        projects = rows(db, "SELECT seq FROM projects WHERE disordered")
    for (project,) in projects:
        rebuild_chains(store, project)


def rebuild_chains(store: Store, project: int) -> None:
    """Work in temporary tables that hide the real ones, so that hooks wait only for the final swap."""
    try:
        with store.reading() as db:
            create_scratch_tables(db)
            disordered = db.execute("SELECT disordered FROM projects WHERE seq = ?", (project,)).get
            newest = newest_event_seq(db)
            erasures = erasure_count(db)
            _replay(db, project)
        with store.writing() as db:
            if erasure_count(db) != erasures:
                # The new chains quote what has just been forgotten. The next caller starts afresh.
                mark_chains_outdated(db, project)
                return
            for event in select_events(db, f"seq > ? AND +{_AFFECTS_CHAINS} ORDER BY at, seq", newest, project):
                advance_chains(db, event)
            replace_with_scratch_chains(db, project)
            mark_chains_current(db, project, disordered)
    finally:
        with store.reading() as db:
            drop_scratch_tables(db)


def rederive_chains(db: Database, chains: list[Chain]) -> None:
    """Replace `chains` with what their remaining events give, within the caller's transaction."""
    seqs = {seq for chain in chains for mark in chain.marks for seq in (mark.seq, *mark.attempts)}
    runs = {mark.seq for chain in chains for mark in chain.marks}
    for chain in chains:
        delete_chain(db, chain)
        delete_chain_events(db, chain)
    create_scratch_tables(db)
    for event in load_events(db, list(seqs)):
        # An attempt may also have failed, and that belongs to some other chain.
        if event.kind == "edit" or event.seq in runs:
            advance_chains(db, event)
    add_scratch_chains(db)
    drop_scratch_tables(db)


def _replay(db: Database, project: int) -> None:
    at = seq = -(1 << 62)
    clause = f"{_AFFECTS_CHAINS} AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT {_PAGE}"
    while page := select_events(db, clause, project, at, seq):
        for event in page:
            advance_chains(db, event)
        at, seq = page[-1].at, page[-1].seq
