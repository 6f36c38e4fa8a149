"""Saves chains, and finds them by what they hold.

Besides the keys of its errors and their rules, a chain is listed under `run:` for each execution,
`file:` for each file of a fix, `edit:` for each edit that failed or was reverted, and `undone:` for
each execution whose pass would follow a revert.
"""

from __future__ import annotations

from hardwon.engine.chains.state import REACH_MS, Chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.store.events import Event
    from hardwon.engine.store.store import Database

# How long a chain waits for its session to be resumed.
_SESSION_MS = 90 * 86_400_000


def chains_with(db: Database, project: int, key: str, limit: int = 8) -> list[Chain]:
    """Return the newest chains that are listed under `key`."""
    rows = db.execute(
        "SELECT state FROM chain_keys CROSS JOIN chains ON chains.id = chain "
        "WHERE chain_keys.project = ? AND key = ? ORDER BY at DESC, chain DESC LIMIT ?",
        (project, key, limit),
    )
    return [Chain.parse(state) for (state,) in rows]


def waiting_chains(db: Database, event: Event) -> list[Chain]:
    """Return the chains that wait for a pass and that `event` reaches, newest first."""
    rows = db.execute(
        "SELECT state FROM chains WHERE waiting AND worktree = ? AND last_at > ? "
        "AND (last_at >= ? OR instr(state, ?)) ORDER BY last_at DESC, id LIMIT 40",
        (event.worktree, event.at - _SESSION_MS, event.at - REACH_MS, event.session or "\0"),
    )
    return [chain for (state,) in rows if (chain := Chain.parse(state)).reaches(event)]


def save_chain(db: Database, chain: Chain) -> None:
    delete_chain(db, chain)
    db.execute(
        "INSERT INTO chains VALUES (?, ?, ?, ?, ?, ?, ?)",
        (chain.id, chain.project, chain.worktree, chain.status, chain.waiting, chain.last_at, chain.dump()),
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


def _keys(chain: Chain) -> set[str]:
    keys = {key for error in chain.errors.values() for key in (error.key, error.rule) if key}
    keys |= {f"run:{execution}" for execution in chain.executions}
    keys |= {f"edit:{key}" for key in chain.failed_edits}
    if not chain.heir_of:
        keys |= {f"file:{path}" for fix in chain.fixes for path, diff in fix.files.items() if diff}
    if chain.status == "reverted" and not chain.waiting:
        keys |= {f"undone:{execution.partition('+')[0]}" for execution in chain.executions}
    return keys
