"""Derives a project's chains again from its events, in time order."""

from __future__ import annotations

import re

from hardwon.engine.base.chains import Chain
from hardwon.engine.base.events import Event
from hardwon.engine.chains.advance import advance_chains
from hardwon.engine.chains.fingerprints import hashed_error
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
from hardwon.engine.toolchains.read import read_output

_AFFECTS_CHAINS = "project = ? AND at IS NOT NULL AND detail != '' AND kind IN ('command', 'edit')"
_PAGE = 500
# About half a second's work.
_FEW_EVENTS = 1_500


def rebuild_outdated_chains(store: Store) -> None:
    """Rebuild every project whose events arrived out of order."""
    with store.reading() as db:
        projects = rows(db, "SELECT seq FROM projects WHERE disordered")
    for (project,) in projects:
        rebuild_chains(store, project)


def rebuild_if_quick(store: Store, project: int) -> bool:
    """Bring a project's chains up to date for a hook. Return False if that would take longer than a hook has."""
    with store.reading() as db:
        if not db.execute("SELECT disordered FROM projects WHERE seq = ?", (project,)).get:
            return True
        sql = "SELECT 1 FROM events WHERE project = ? AND kind IN ('command', 'edit') LIMIT 1 OFFSET ?"
        if rows(db, sql, project, _FEW_EVENTS):
            return False
    rebuild_chains(store, project)
    return True


def rebuild_chains(store: Store, project: int) -> None:
    """Work in temporary tables that hide the real ones, so that hooks wait only for the final swap."""
    try:
        with store.reading() as db:
            create_scratch_tables(db)
            disordered = db.execute("SELECT disordered FROM projects WHERE seq = ?", (project,)).get
            newest = newest_event_seq(db)
            erasures = erasure_count(db)
            _replay(db, project, store.home.key)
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


def _replay(db: Database, project: int, key: bytes) -> None:
    roots = dict(rows(db, "SELECT seq, root FROM worktrees WHERE project = ?", project))
    at = seq = -(1 << 62)
    clause = f"{_AFFECTS_CHAINS} AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT {_PAGE}"
    while page := select_events(db, clause, project, at, seq):
        for event in page:
            _qualify_tests(event, roots.get(event.worktree, ""), key)
            advance_chains(db, event)
        at, seq = page[-1].at, page[-1].seq


def _qualify_tests(event: Event, root: str, key: bytes) -> None:
    """Name a failure's tests in full, where version 0.1.0 did not, so that today's runs match them."""
    unnamed = [error for error in event.run.errors if error.kind == "test" and not error.tool]
    found = read_output(event.body, root=root, directory=event.path, failed=True).errors if unnamed else []
    for error in unnamed:
        same = [new for new in found if new.test_name and re.search(rf"{re.escape(new.test_name)}(?!\w)", error.text)]
        if len(same) == 1:
            new = hashed_error(same[0], key)
            error.tool, error.files = new.tool, new.files
            error.test_name, error.test_group = new.test_name, new.test_group
            # Its identity came from the output before redaction, and pytest's has always had the full name.
            if new.tool != "pytest":
                error.key, error.outline = new.key, new.outline
