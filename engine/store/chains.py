"""Writes chains. They hold nothing but what their events do.

Besides the keys of its errors and their rules, a chain is listed under `run:` for each execution,
`fix:` for each fix, `file:` for each file of a fix's core, `edit:` for each edit that failed,
and `undone:` for the worktree and branch where a pass would follow its revert.
"""

from hardwon.engine.base.chains import Chain
from hardwon.engine.store.chain_format import chain_to_json
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import retarget_links
from hardwon.engine.store.rejections import move_rejection

_TABLES = ("chains", "chain_keys", "chain_events")


def save_chain(db: Database, chain: Chain) -> None:
    delete_chain(db, chain)
    db.execute(
        "INSERT INTO chains VALUES (?, ?, ?, ?, ?, ?, ?)",
        (chain.id, chain.project, chain.worktree, chain.status, chain.waiting, chain.last_at, chain_to_json(chain)),
    )
    if chain.status is None:
        return
    keys = [(chain.project, key, chain.last_at, chain.id) for key in _keys(chain)]
    db.executemany("INSERT INTO chain_keys VALUES (?, ?, ?, ?)", keys)
    events = {seq for mark in chain.marks for seq in (mark.seq, *mark.attempts)}
    db.executemany("INSERT OR IGNORE INTO chain_events VALUES (?, ?)", [(chain.id, seq) for seq in events])


def delete_chain(db: Database, chain: Chain) -> None:
    db.execute("DELETE FROM chains WHERE id = ?", (chain.id,))
    db.execute("DELETE FROM chain_keys WHERE chain = ?", (chain.id,))


def delete_chain_events(db: Database, chain: Chain) -> None:
    db.execute("DELETE FROM chain_events WHERE chain = ?", (chain.id,))


def mark_chains_outdated(db: Database, project: int | None) -> None:
    """Have a project's chains derived again. Call it in the transaction that makes that necessary."""
    db.execute("UPDATE projects SET disordered = disordered + 1 WHERE seq = ?", (project,))


def mark_chains_current(db: Database, project: int, times_outdated: int) -> None:
    """It does nothing if they were outdated once more after that count was read."""
    db.execute("UPDATE projects SET disordered = 0 WHERE seq = ? AND disordered = ?", (project, times_outdated))


def create_scratch_tables(db: Database) -> None:
    """Hide the tables of chains behind empty temporary ones, which take no lock."""
    sql = f"SELECT sql FROM main.sqlite_schema WHERE tbl_name IN {_TABLES} AND sql IS NOT NULL ORDER BY rowid"
    for (statement,) in rows(db, sql):
        db.execute(statement.replace("TABLE ", "TABLE temp.", 1).replace("INDEX ", "INDEX temp.", 1))


def replace_with_scratch_chains(db: Database, project: int) -> None:
    _redirect_references(db, project)
    own = "(SELECT id FROM main.chains WHERE project = ?)"
    db.execute(f"DELETE FROM main.chain_events WHERE chain IN {own}", (project,))
    db.execute("DELETE FROM main.chain_keys WHERE project = ?", (project,))
    db.execute("DELETE FROM main.chains WHERE project = ?", (project,))
    for table in _TABLES:
        db.execute(f"INSERT OR REPLACE INTO main.{table} SELECT * FROM temp.{table}")


def _redirect_references(db: Database, project: int) -> None:
    """Point what names a chain that is about to vanish at the chain that has its first failure, or at that event."""
    vanishing = (
        "SELECT old.id, first.seq, first.id, (SELECT min(chain) FROM temp.chain_events WHERE event = first.seq) "
        "FROM main.chains AS old CROSS JOIN events AS first ON first.seq = old.state ->> '$.marks[0].seq' "
        "WHERE old.project = ? AND old.status IS NOT NULL "
        "AND old.id NOT IN (SELECT id FROM temp.chains WHERE status IS NOT NULL)"
    )
    for old_id, seq, event_id, new_id in rows(db, vanishing, project):
        retarget_links(db, old_id, new_id or event_id)
        move_rejection(db, old_id, new_id or event_id, seq)
        if new_id:
            db.execute("UPDATE recalls SET chain = ? WHERE chain = ?", (new_id, old_id))


def add_scratch_chains(db: Database) -> None:
    """Where a chain is both there and in the real tables, the real one stays."""
    db.execute("DELETE FROM temp.chain_keys WHERE chain IN (SELECT id FROM main.chains)")
    for table in _TABLES:
        db.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM temp.{table}")


def drop_scratch_tables(db: Database) -> None:
    for table in _TABLES:
        db.execute(f"DROP TABLE IF EXISTS temp.{table}")


def _keys(chain: Chain) -> set[str]:
    keys = {key for error in chain.errors for key in (error.key, error.outline, error.rule) if key}
    keys |= {f"run:{execution}" for execution in chain.executions}
    keys |= {f"edit:{key}" for key in chain.failed_edits}
    if not chain.resolved_by:
        keys |= {f"file:{path}" for fix in chain.fixes for path, diff in fix.core_files.items() if diff}
        keys |= {f"fix:{fix.id}" for fix in chain.fixes if fix.files}
    if chain.status == "reverted" and not chain.waiting:
        keys |= {f"undone:{fix.undone_location}" for fix in chain.fixes if fix.undone_location}
    return keys
