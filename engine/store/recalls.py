"""Writes the ledger of recalls, and what is known of the agents that receive them."""

from collections.abc import Iterable

from hardwon.engine.base.text import to_json
from hardwon.engine.store.admitted import AdmittedText
from hardwon.engine.store.database import IN_JSON_LIST, Database


def insert_recall(
    db: Database,
    recall_id: str,
    *,
    project: int,
    at: int,
    session: AdmittedText,
    agent: AdmittedText,
    event: int | None,
    chain: str | None,
    reason: str,
    summary: AdmittedText,
    text: AdmittedText,
) -> int | None:
    """Return its number, or None if it was stored before."""
    seq: int | None = db.execute(
        "INSERT OR IGNORE INTO recalls (id, project, at, session, agent, event, chain, reason, summary, text) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
        (recall_id, project, at, session, agent, event, chain, reason, summary, text),
    ).get
    return seq


def add_quotes(db: Database, recall: int, memory_ids: Iterable[str]) -> None:
    """Say whose words a recall holds, so that a forget of any of them finds it."""
    db.executemany("INSERT OR IGNORE INTO recall_quotes VALUES (?, ?)", [(recall, memory) for memory in memory_ids])


def hold_recall(db: Database, recall: int) -> None:
    db.execute("INSERT INTO held_recalls VALUES (?)", (recall,))


def release_recall(db: Database, recall: int) -> None:
    db.execute("DELETE FROM held_recalls WHERE recall = ?", (recall,))


def rewrite_recall(db: Database, recall_id: str, summary: AdmittedText, text: AdmittedText) -> None:
    db.execute("UPDATE recalls SET summary = ?, text = ? WHERE id = ?", (summary, text, recall_id))


def delete_recall(db: Database, recall_id: str) -> None:
    db.execute("DELETE FROM recalls WHERE id = ?", (recall_id,))


def save_compaction(db: Database, session: AdmittedText, agent: AdmittedText, at: int) -> None:
    sql = "INSERT INTO compactions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET at = max(at, excluded.at)"
    db.execute(sql, (session, agent, at))


def add_listener(db: Database, listener_id: str) -> None:
    """Its first brief is due from now on."""
    db.execute("INSERT OR IGNORE INTO listeners VALUES (?, 0, 0)", (listener_id,))


def save_briefing(db: Database, listener_id: str, at: int, *, followed_compaction: bool) -> None:
    db.execute("INSERT OR REPLACE INTO listeners VALUES (?, ?, ?)", (listener_id, at, followed_compaction))


def record_note_uses(db: Database, ids: Iterable[str], how: str, at: int) -> None:
    """`how` is `brief`, `prompt`, `search` or `fetch`. Ids of anything but notes are passed over."""
    db.execute(
        f"INSERT INTO note_uses SELECT seq, ?, 1, ? FROM notes WHERE id {IN_JSON_LIST} "
        "ON CONFLICT DO UPDATE SET times = times + 1, last_at = max(last_at, excluded.last_at)",
        (how, at, to_json(list(ids))),
    )


def record_project_search(db: Database, project: int, at: int) -> None:
    db.execute("INSERT OR REPLACE INTO searches VALUES (?, ?)", (project, at))
