"""Advises a search, once, to an agent that is about to send a subagent exploring.

Gemini CLI, Kimi Code and Pi report no delegation, so their agents get none.
"""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.recall.framing import RecallMessage, frame
from hardwon.engine.store.database import Database

_ADVICE = (
    "This project's memory has not been searched in this session. It may already answer what is being explored: "
    'Hardwon\'s `search` tool, or `hardwon search "QUESTION"`.'
)


def advise_search(visibility: AgentVisibility, origin: Origin) -> RecallMessage | None:
    """A search does not always know its session, so any agent's in this project since this one began counts."""
    db = visibility.db
    if db.execute("SELECT 1 FROM recalls WHERE session = ? AND reason = 'delegation'", (origin.session,)).fetchall():
        return None
    sql = "SELECT started_at FROM sessions WHERE project = ? AND session = ?"
    started_at = db.execute(sql, (visibility.project, origin.session)).get or origin.at
    if was_searched(db, visibility.project, started_at) or not _has_answers(visibility, started_at):
        return None
    return RecallMessage("delegation", "advice to search before delegating", frame([_ADVICE]), [])


def _has_answers(visibility: AgentVisibility, before: int) -> bool:
    """Whether there is a note, an earlier session's chain, or the project's history."""
    queries = (
        f"notes WHERE {visibility.notes()}",
        f"chains WHERE last_at < {before:d} AND {visibility.chains()}",
        f"events WHERE commit_hash != '' AND {visibility.events()}",
    )
    return any(visibility.db.execute(f"SELECT 1 FROM {query} LIMIT 1").get for query in queries)


def was_searched(db: Database, project: int, since: int) -> bool:
    return bool(db.execute("SELECT 1 FROM searches WHERE project = ? AND last_at >= ?", (project, since)).get)
