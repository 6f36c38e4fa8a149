"""Derives a project's chains again from its events, in time order."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain
from hardwon.engine.chains.advance import advance
from hardwon.engine.chains.table import delete_chain
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import load_events, select_events
from hardwon.engine.store.progress import erasures_so_far, mark_disordered
from hardwon.engine.store.store import Store

_TABLES = ("chains", "chain_keys", "chain_events")
_MATTERS = "project = ? AND at IS NOT NULL AND detail != '' AND kind IN ('command', 'edit')"
_PAGE = 500


def rebuild_disordered(store: Store) -> None:
    """Rebuild every project whose events arrived out of order."""
    with store.reading() as db:
        projects = rows(db, "SELECT seq FROM projects WHERE disordered")
    for (project,) in projects:
        rebuild_chains(store, project)


def rebuild_chains(store: Store, project: int) -> None:
    """Work in temporary tables that hide the real ones, so that hooks wait only for the final swap."""
    try:
        with store.reading() as db:
            _create_drafts(db)
            disordered = db.execute("SELECT disordered FROM projects WHERE seq = ?", (project,)).get
            newest = db.execute("SELECT coalesce(max(seq), 0) FROM events").get
            erasures = erasures_so_far(db)
            _replay(db, project)
        with store.writing() as db:
            if erasures_so_far(db) != erasures:
                # The drafts quote what has just been forgotten. The next caller starts afresh.
                mark_disordered(db, project)
                return
            for event in select_events(db, f"seq > ? AND +{_MATTERS} ORDER BY at, seq", newest, project):
                advance(db, event)
            _swap(db, project)
            sql = "UPDATE projects SET disordered = 0 WHERE seq = ? AND disordered = ?"
            db.execute(sql, (project, disordered))
    finally:
        with store.reading() as db:
            _drop_drafts(db)


def derive_again(db: Database, chains: list[Chain]) -> None:
    """Replace `chains` with what their remaining events give, within the caller's transaction."""
    seqs = {seq for chain in chains for mark in chain.marks for seq in (mark.seq, *mark.attempts)}
    runs = {mark.seq for chain in chains for mark in chain.marks}
    for chain in chains:
        delete_chain(db, chain)
        db.execute("DELETE FROM chain_events WHERE chain = ?", (chain.id,))
    _create_drafts(db)
    for event in load_events(db, list(seqs)):
        # An attempt may also have failed, and that belongs to some other chain.
        if event.kind == "edit" or event.seq in runs:
            advance(db, event)
    db.execute("DELETE FROM temp.chain_keys WHERE chain IN (SELECT id FROM main.chains)")
    for table in _TABLES:
        db.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM temp.{table}")
    _drop_drafts(db)


def _drop_drafts(db: Database) -> None:
    for table in _TABLES:
        db.execute(f"DROP TABLE IF EXISTS temp.{table}")


def _create_drafts(db: Database) -> None:
    sql = f"SELECT sql FROM main.sqlite_schema WHERE tbl_name IN {_TABLES} AND sql IS NOT NULL ORDER BY rowid"
    for (statement,) in rows(db, sql):
        db.execute(statement.replace("TABLE ", "TABLE temp.", 1).replace("INDEX ", "INDEX temp.", 1))


def _replay(db: Database, project: int) -> None:
    at = seq = -(1 << 62)
    clause = f"{_MATTERS} AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT {_PAGE}"
    while page := select_events(db, clause, project, at, seq):
        for event in page:
            advance(db, event)
        at, seq = page[-1].at, page[-1].seq


def _swap(db: Database, project: int) -> None:
    own = "(SELECT id FROM main.chains WHERE project = ?)"
    db.execute(f"DELETE FROM main.chain_events WHERE chain IN {own}", (project,))
    db.execute("DELETE FROM main.chain_keys WHERE project = ?", (project,))
    db.execute("DELETE FROM main.chains WHERE project = ?", (project,))
    for table in _TABLES:
        db.execute(f"INSERT OR REPLACE INTO main.{table} SELECT * FROM temp.{table}")
