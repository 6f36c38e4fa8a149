"""Cursor's agent transcripts: lines of JSON with words and calls, but no results, and no time but that of a prompt.

With no results, a call that the person refused cannot be told from one that ran.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from hardwon.engine.base.hashing import digest
from hardwon.engine.clients.cursor import FACTS, database, tools
from hardwon.engine.clients.cursor.folders import TRANSCRIPTS, database_file
from hardwon.engine.clients.cursor.workspaces import folder_of_project
from hardwon.engine.clients.databases import ClientDatabase
from hardwon.engine.clients.documents import UnreadableSessionError, file_version, read_text, written_at
from hardwon.engine.clients.fields import parse_object, path, table, tables, text
from hardwon.engine.clients.reading import Opening, StoredSession, UnknownVersionError
from hardwon.engine.clients.steps import Step, SteppedSession, date_steps, key_by_content

_FIRST_LINE = re.compile(r'\s*\{\s*"role"\s*:\s*"user"\s*,\s*"message"\s*:\s*\{\s*"content"')
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_QUERY = re.compile(r"(?s)<user_query>(.*?)(?:</user_query>|\Z)")
_CONTEXT = re.compile(r"(?s)\A\s*(?:<(\w+)>.*?</\1>\s*)++")
# As in `Friday, Jul 10, 2026, 10:29 AM (UTC-7)`.
_STAMP = re.compile(
    r"<timestamp>\w+, ([A-Z][a-z]{2})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_MINUTE_MS = 60_000
_ROLES = ("user", "assistant", "system", "tool")
# It stands for the model's reasoning.
_HIDDEN = "[REDACTED]"


def is_own(file: str, head: str) -> bool:
    if TRANSCRIPTS in Path(file).parts[-4:-1] or _FIRST_LINE.match(head):
        return True
    return parse_object(head.lstrip().partition("\n")[0]).keys() == {"role", "message"}


def stored_sessions(file: str, head: str, skipped: Counter[str], near: Sequence[str]) -> list[StoredSession]:
    """A chat that is in the editor's database too is read from there, where it has its results and times."""
    if not head.strip():
        return []
    own = Path(file).absolute()
    named = _UUID.search(own.stem)
    chat = named[0].lower() if named else digest(*head.split()[:50])
    if named and (fuller := _in_database(chat)):
        return [fuller]
    if not head.lstrip().startswith("{"):
        raise UnknownVersionError(FACTS.title)
    project = next((above.parent for above in own.parents[:3] if above.name == TRANSCRIPTS), None)
    launch = folder_of_project(str(project), near) if project else ""
    is_subagent = own.parent.name == "subagents"
    opening = Opening(launch, path(own.parents[1].name).lower(), chat) if is_subagent else Opening(launch, chat)
    version, steps = partial(file_version, file), partial(_read, file, opening)
    return [SteppedSession(opening, _created_at(file), version, steps, active_at=written_at(file))]


def _in_database(chat: str) -> StoredSession | None:
    file = os.path.realpath(database_file())
    versions = [file_version(one) for one in (file, f"{file}-wal") if os.path.isfile(one)]
    # Each import needs a session of its own.
    return copy(_placed_chats(file, *versions).get(chat)) if versions else None


@lru_cache(1)
def _placed_chats(file: str, *versions: tuple[int, ...]) -> dict[str, StoredSession]:
    # Reading the database itself reports these.
    with suppress(OSError, UnknownVersionError):
        chats = database.stored_sessions(ClientDatabase(file), Counter())
        return {one.opening.agent or one.opening.session: one for one in chats if one.opening.launch}
    return {}


def _created_at(file: str) -> int:
    """Where a file has no time of birth, its own folder was made with it."""
    folder = os.path.dirname(os.path.abspath(file))
    born = round(getattr(os.stat(file), "st_birthtime", 0) * 1000)
    times = [written_at(file), born, written_at(folder) if os.path.basename(folder) == Path(file).stem else 0]
    return min(filter(None, times), default=0)


def _read(file: str, opening: Opening) -> list[Step]:
    records = list(filter(None, map(parse_object, read_text(file).split("\n"))))
    messages = [record for record in records if "content" in table(record.get("message")) and "role" in record]
    has_other_records = any(record.get("type") != "turn_ended" for record in records)
    if any(message["role"] not in _ROLES for message in messages) or (has_other_records and not messages):
        raise UnreadableSessionError(UnknownVersionError(FACTS.title).reason)
    if not records:
        raise UnreadableSessionError("unfinished file")
    steps = [step for message in messages for step in _steps(message, opening.launch)]
    started = next((step.at for step in steps[:1] if step.at), _created_at(file))
    return date_steps(key_by_content(steps, opening.session, opening.agent), started, written_at(file), _MINUTE_MS)


def _steps(record: dict[str, Any], launch: str) -> Iterator[Step]:
    content = record["message"]["content"]
    said = text(content)
    if record["role"] == "user":
        query = _QUERY.search(said)
        yield Step("prompt", query[1] if query else _CONTEXT.sub("", said), at=_time(said), is_exact=False)
    elif record["role"] == "assistant":
        yield Step("answer", said.replace(_HIDDEN, ""))
        for block in tables(content):
            if block.get("type") == "tool_use":
                yield from tools.steps_of(text(block.get("name")), block.get("input"), launch)


def _time(said: str) -> int:
    """Return the minute at which a prompt was sent, or 0."""
    if stamp := _STAMP.search(said.partition("<user_query>")[0]):
        month, day, year, hour, minute, half, sign, hours, minutes = stamp.groups()
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1)
        with suppress(ValueError, OverflowError):
            hour = int(hour) % 12 + (12 if half == "P" else 0)
            local = datetime(int(year), _MONTHS.index(month) + 1, int(day), hour, int(minute), tzinfo=UTC)
            return max(0, round((local - offset).timestamp() * 1000))
    return 0
