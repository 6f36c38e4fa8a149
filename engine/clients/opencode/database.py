"""OpenCode's database. Each session in it is given the form that `opencode export` writes.

The `storage/` folder of the versions before the database is not read.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from hardwon.engine.clients.databases import ClientDatabase
from hardwon.engine.clients.fields import number, parse_object, path, text
from hardwon.engine.clients.opencode import FACTS
from hardwon.engine.clients.opencode.forks import PARENT_SQL
from hardwon.engine.clients.opencode.tools import TOOLS
from hardwon.engine.clients.opencode.transcripts import PLAN_TOOL, is_known_version
from hardwon.engine.clients.reading import Opening, StoredSession, UnknownVersionError

_COLUMNS = {
    "session": {"id", "project_id", "parent_id", "directory", "title", "version", "time_created"},
    "message": {"id", "session_id", "time_created", "data"},
    "part": {"id", "message_id", "session_id", "time_updated", "data"},
}
_SESSIONS = f"SELECT id, parent_id, directory, title, version, time_created, {PARENT_SQL} FROM session"
# A later design of the client's keeps its messages in this table.
_WITH_NEWER_MESSAGES = """
    SELECT id FROM session WHERE EXISTS (
        SELECT 1 FROM session_message WHERE session_id = session.id AND type = 'user'
        AND time_created > coalesce((SELECT max(time_created) FROM message WHERE session_id = session.id), 0)
    )
"""
_VERSION = "SELECT count(*), max(time_updated) FROM part WHERE session_id = ? AND rowid <= ?"
# Most of a session's bytes are the files that were read, and the diffs that a prompt's message sums up.
_PARTS = f"""
    SELECT message.id, json_remove(message.data, '$.summary.diffs'), part.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? AND part.rowid <= ? AND json_valid(message.data) AND CASE WHEN json_valid(part.data)
        THEN part.data ->> 'type' = 'text' OR part.data ->> 'tool' IN {(*TOOLS, PLAN_TOOL)} END
    ORDER BY message.time_created, message.id, part.id
"""


@dataclass(frozen=True, slots=True)
class _Session:
    database: ClientDatabase
    opening: Opening
    created_at: int
    title: str
    # Later parts are left for the next import, so that every reading by this one finds the same prompts.
    last_part: int

    def version(self) -> str:
        return json.dumps([self.title, *self.database.rows(_VERSION, self._id, self.last_part)], default=str)

    def lines(self) -> Iterator[bytes]:
        yield json.dumps({"info": {"title": self.title, "time": {"created": self.created_at}}}).encode()
        rows = self.database.rows(_PARTS, self._id, self.last_part)
        for (_, message), parts in groupby(rows, key=lambda row: row[:2]):
            record = {"info": parse_object(message), "parts": [parse_object(part) for _, _, part in parts]}
            yield json.dumps(record).encode()

    @property
    def _id(self) -> str:
        return self.opening.agent or self.opening.session


def is_own(database: ClientDatabase) -> bool:
    return {"project_id", "slug"} <= database.columns("session")


def stored_sessions(database: ClientDatabase, skipped: Counter[str]) -> list[StoredSession]:
    if not all(wanted <= database.columns(table) for table, wanted in _COLUMNS.items()):
        raise UnknownVersionError(FACTS.title)
    [(last_part,)] = database.rows("SELECT coalesce(max(rowid), 0) FROM part")
    rows = database.rows(_SESSIONS)
    parents = {path(session): path(parent) for session, parent, *_ in rows}
    has_newer_table = {"session_id", "type", "time_created"} <= database.columns("session_message")
    partly_unread = {session for (session,) in database.rows(_WITH_NEWER_MESSAGES)} if has_newer_table else set()
    found: list[StoredSession] = []
    for session, parent, directory, title, version, created_at, forked_from in rows:
        if session in partly_unread or not is_known_version(text(version)):
            skipped[UnknownVersionError(FACTS.title).reason] += 1
            continue
        main = _main_session(path(session), parents)
        opening = Opening(path(directory), main, path(session) if parent else "", forked_from=path(forked_from))
        found.append(_Session(database, opening, number(created_at) or 0, text(title), last_part))
    return found


def _main_session(session: str, parents: dict[str, str]) -> str:
    """A subagent has a session of its own, and may have started another."""
    seen = set()
    while parents.get(session) and session not in seen:
        seen.add(session)
        session = parents[session]
    return session
