"""Saves chains, and finds them by what they hold.

Besides the keys of its errors and their rules, a chain is listed under `run:` for each execution,
`file:` for each file of a fix, `edit:` for each edit that failed or was reverted, and `undone:` for
the worktree and branch where a pass would follow its revert.
"""

from __future__ import annotations

from hardwon.engine.base.chains import REACH_MS, Chain, ChainError, where
from hardwon.engine.base.durations import DAY
from hardwon.engine.base.events import Event, RunError
from hardwon.engine.store.chain_format import chain_from_json, chain_to_json
from hardwon.engine.store.database import Database

# How long a chain waits for its session to be resumed.
_SESSION_MS = 90 * DAY


def chains_with(db: Database, project: int, key: str, limit: int = 8) -> list[Chain]:
    """Return the newest chains that are listed under `key`."""
    rows = db.execute(
        "SELECT state FROM chain_keys CROSS JOIN chains ON chains.id = chain "
        "WHERE chain_keys.project = ? AND key = ? ORDER BY at DESC, chain DESC LIMIT ?",
        (project, key, limit),
    )
    return [chain_from_json(state) for (state,) in rows]


def chains_with_error(db: Database, project: int, error: RunError) -> list[tuple[Chain, ChainError]]:
    """Return the newest chains that had `error`, each with its own record of it."""
    keys = dict.fromkeys(filter(None, (error.key, error.outline)))
    chains = {chain.id: chain for key in keys for chain in chains_with(db, project, key)}
    found = [(chain, own) for chain in chains.values() if (own := chain.find(error))]
    return sorted(found, key=lambda pair: -pair[0].last_at)


def waiting_chains(db: Database, event: Event, mentioning: list[str] | None = None) -> list[Chain]:
    """Return the chains that wait for a pass and that `event` reaches, newest first.

    `mentioning` spares the parsing of those that hold none of these keys.
    """
    rows = db.execute(
        "SELECT state FROM chains WHERE waiting AND worktree = ? AND last_at > ? "
        "AND (last_at >= ? OR instr(state, ?)) ORDER BY last_at DESC, id LIMIT 40",
        (event.worktree, event.at - _SESSION_MS, event.at - REACH_MS, event.session or "\0"),
    )
    states = (state for (state,) in rows if mentioning is None or any(key in state for key in mentioning))
    return [chain for chain in map(chain_from_json, states) if chain.reaches(event)]


def reverted_chains(db: Database, event: Event) -> list[Chain]:
    """Return the chains whose fix was undone where `event` happened, with no run since."""
    return chains_with(db, event.project, f"undone:{where(event)}")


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


def _keys(chain: Chain) -> set[str]:
    keys = {key for error in chain.errors for key in (error.key, error.outline, error.rule) if key}
    keys |= {f"run:{execution}" for execution in chain.executions}
    keys |= {f"edit:{key}" for key in chain.failed_edits}
    if not chain.heir_of:
        keys |= {f"file:{path}" for fix in chain.fixes for path, diff in fix.files.items() if diff}
    if chain.status == "reverted" and not chain.waiting:
        keys |= {f"undone:{fix.undone_where}" for fix in chain.fixes if fix.undone_where}
    return keys
