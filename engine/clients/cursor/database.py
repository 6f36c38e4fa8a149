"""Cursor's `state.vscdb`: a row of JSON for each chat, and one for each of its messages, which it calls bubbles.

A duplicated chat counts as a session of its own.
"""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from hardwon.engine.clients.cursor import FACTS, bubbles
from hardwon.engine.clients.cursor.workspaces import folder_of_uri, folders_by_chat
from hardwon.engine.clients.databases import ClientDatabase
from hardwon.engine.clients.documents import UnreadableSessionError, written_at
from hardwon.engine.clients.fields import instant, number, parse_object, path, table, tables, text
from hardwon.engine.clients.reading import Opening, StoredSession, UnknownVersionError
from hardwon.engine.clients.steps import Step, SteppedSession, date_steps, key_by_content

# The highest values of `_v` that this was written for.
_CHAT_VERSION, _BUBBLE_VERSION = 18, 3
# Keys that start with a word and a colon lie below that word and a semicolon.
_CHATS = """
    SELECT substr(key, 14), json_object(
        'version', chat -> '_v', 'createdAt', chat -> 'createdAt', 'subagentInfo', chat -> 'subagentInfo',
        'workspaceIdentifier', chat -> 'workspaceIdentifier', 'lastUpdatedAt', chat -> 'lastUpdatedAt',
        'length', json_array_length(chat, '$.fullConversationHeadersOnly'),
        'inline', json_array_length(chat, '$.conversation')
    )
    FROM (
        SELECT key, CAST(value AS TEXT) AS chat FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'
    ) WHERE json_valid(chat)
"""
_OF_CHAT = "FROM cursorDiskKV WHERE key = 'composerData:' || ?1 OR key > 'bubbleId:' || ?1 || ':' "
_OF_CHAT += "AND key < 'bubbleId:' || ?1 || ';'"
_VERSION = f"SELECT count(*), max(rowid), sum(octet_length(value)) {_OF_CHAT}"
_ROWS = f"SELECT key, CAST(value AS BLOB) {_OF_CHAT} AND value NOT NULL"
_VALUE = "SELECT CAST(value AS BLOB) FROM {} WHERE key = ? AND value NOT NULL"


def is_own(database: ClientDatabase) -> bool:
    return bool(database.columns("cursorDiskKV"))


def stored_sessions(database: ClientDatabase, skipped: Counter[str]) -> list[StoredSession]:
    if not {"key", "value"} <= database.columns("cursorDiskKV"):
        raise UnknownVersionError(FACTS.title)
    index = _Index(database)
    chats = {path(chat_id): parse_object(fields) for chat_id, fields in database.rows(_CHATS)}
    parents = {chat_id: index.parent(chat_id, chat) for chat_id, chat in chats.items()}
    found: list[StoredSession] = []
    for chat_id, chat in chats.items():
        if not _is_known(chat.get("version"), _CHAT_VERSION):
            skipped[UnknownVersionError(FACTS.title).reason] += 1
        elif chat.get("length") or chat.get("inline"):
            main = _main_chat(chat_id, parents)
            launch = index.folder(chat_id, chat) or index.folder(main, chats.get(main, {}))
            opening = Opening(launch, main.lower(), chat_id.lower() if main != chat_id else "")
            version, steps = partial(database.rows, _VERSION, chat_id), partial(_steps, database, chat_id, opening)
            created_at, active_at = (instant(chat.get(name)) or 0 for name in ("createdAt", "lastUpdatedAt"))
            found.append(SteppedSession(opening, created_at, version, steps, active_at=active_at))
    return found


class _Index:
    """The lists of chats that the editor shows. Each of its versions has kept them somewhere else."""

    def __init__(self, database: ClientDatabase) -> None:
        self._database = database

    def parent(self, chat_id: str, chat: dict[str, Any]) -> str:
        info = chat.get("subagentInfo") or self._headers.get(chat_id, {}).get("subagentInfo")
        return path(table(info).get("parentComposerId"))

    def folder(self, chat_id: str, chat: dict[str, Any]) -> str:
        workspace = chat.get("workspaceIdentifier") or self._headers.get(chat_id, {}).get("workspaceIdentifier")
        return folder_of_uri(table(workspace).get("uri")) or self._in_workspaces.get(chat_id, "")

    @cached_property
    def _headers(self) -> dict[str, dict[str, Any]]:
        headers = []
        if self._database.columns("ItemTable"):
            listed = _value(self._database, "composer.composerHeaders", "ItemTable")
            headers += tables(parse_object(listed or "").get("allComposers"))
        if "value" in self._database.columns("composerHeaders"):
            rows = self._database.rows("SELECT CAST(value AS BLOB) FROM composerHeaders WHERE value NOT NULL")
            headers += [parse_object(value) for (value,) in rows]
        return {path(header.get("composerId")): header for header in headers}

    @cached_property
    def _in_workspaces(self) -> dict[str, str]:
        return folders_by_chat(os.path.join(os.path.dirname(os.path.dirname(self._database.path)), "workspaceStorage"))


def _is_known(version: object, highest: int) -> bool:
    return version is None or (number(version) or highest + 1) <= highest


def _main_chat(chat_id: str, parents: dict[str, str]) -> str:
    seen = set()
    while parents.get(chat_id) and chat_id not in seen:
        seen.add(chat_id)
        chat_id = parents[chat_id]
    return chat_id


def _value(database: ClientDatabase, key: str, name: str = "cursorDiskKV") -> str | None:
    return next((value.decode("utf-8", "replace") for (value,) in database.rows(_VALUE.format(name), key)), None)


def _steps(database: ClientDatabase, chat_id: str, opening: Opening) -> list[Step]:
    rows = {key: value for key, value in database.rows(_ROWS, chat_id) if value}
    chat = parse_object(rows.get(f"composerData:{chat_id}", ""))
    steps = []
    for bubble in _bubbles(chat, chat_id, rows):
        if not _is_known(bubble.get("_v"), _BUBBLE_VERSION):
            raise UnreadableSessionError(UnknownVersionError(FACTS.title).reason)
        steps += bubbles.steps_of(bubble, opening.launch, partial(_value, database))
    if chat.get("status") == "generating" and steps and steps[-1].kind == "answer":
        steps.pop()  # It is still being written.
    if steps:
        # It is made of the first prompt, so a pause that covers the one must cover the other.
        steps.insert(1, Step("title", text(chat.get("name"))))
    # A chat's own time of change is that of its last prompt, before the work that followed.
    is_over = chat.get("status") != "generating"
    times = [instant(chat.get(name)) or 0 for name in ("lastUpdatedAt", "conversationCheckpointLastUpdatedAt")]
    ended = max(times) if is_over and any(times) else written_at(database.path)
    started = instant(chat.get("createdAt")) or ended
    return date_steps(key_by_content(steps, opening.session, opening.agent), started, ended)


def _bubbles(chat: dict[str, Any], chat_id: str, rows: dict[str, bytes]) -> Iterator[dict[str, Any]]:
    """The first versions kept them within the chat."""
    yield from tables(chat.get("conversation"))
    for header in tables(chat.get("fullConversationHeadersOnly")):
        yield parse_object(rows.get(f"bubbleId:{chat_id}:{text(header.get('bubbleId'))}", ""))
