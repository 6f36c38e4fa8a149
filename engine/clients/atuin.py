"""Atuin's database of shell history. Unlike a history file, it has each command's folder, status and duration.

This follows Atuin's source. The program itself is not among the tests.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.engine.clients.databases import ClientDatabase
from hardwon.engine.clients.fields import path, status
from hardwon.engine.clients.reading import UnknownVersionError

_COLUMNS = {"id", "timestamp", "duration", "exit", "command", "cwd", "session", "hostname"}
# Each was added by a later version.
_LATER_COLUMNS = ("deleted_at", "author", "author_kind")
_NS_PER_MS = 1_000_000
# The year 2001, in nanoseconds. A database with no later time counts in another unit.
_EARLIEST = 10**18
_PAGE = 2000
_AGENT = 2
# Before it had `author_kind`, only these names told an agent's command.
_AGENT_NAMES = ("claude-code", "codex", "copilot", "opencode", "pi")


class AtuinCommand(NamedTuple):
    id: str
    command: str
    # In milliseconds since 1970.
    started: int
    # These are None, or empty, for a command that is running or that Atuin itself took from a history file.
    duration_ms: int | None
    status: int | None
    directory: str


def is_own(database: ClientDatabase) -> bool:
    """Raises `UnknownVersionError` and `OSError`."""
    columns = database.columns("history")
    if not ({"command", "cwd"} & columns and database.columns("_sqlx_migrations")):
        return False
    kinds = "SELECT max(timestamp), max(typeof(timestamp) != 'integer' OR typeof(duration) != 'integer') FROM history"
    [(latest, has_other_kinds)] = database.rows(kinds) if columns >= _COLUMNS else [(None, True)]
    if has_other_kinds or (latest is not None and latest < _EARLIEST):
        raise UnknownVersionError("Atuin")
    return True


def commands(database: ClientDatabase, skipped: Counter[str]) -> Iterator[AtuinCommand]:
    """Yield the person's own commands, newest first. Raises `OSError`."""
    columns = database.columns("history")
    later = ", ".join(name if name in columns else "NULL" for name in _LATER_COLUMNS)
    sql = (
        "SELECT timestamp, rowid, hex(id), CAST(command AS BLOB), duration, exit, CAST(cwd AS BLOB), hostname, "
        f"{later} FROM history WHERE (timestamp, rowid) < (?, ?) ORDER BY timestamp DESC, rowid DESC LIMIT {_PAGE}"
    )
    position = (2**63 - 1, 0)
    while page := database.rows(sql, *position):
        position = page[-1][:2]
        for started, _, row_id, line, duration, code, cwd, host, deleted_at, author, author_kind in page:
            command, directory = ((value or b"").decode("utf-8", "replace") for value in (line, cwd))
            is_named_agent = author in _AGENT_NAMES and not str(host).endswith(f":{author}")
            if deleted_at is not None:
                skipped["deleted in Atuin"] += 1
            elif author_kind == _AGENT or (author_kind is None and is_named_agent):
                skipped["run by an agent"] += 1
            elif command.strip():
                # -1 stands for what is not known.
                duration_ms, code = duration // _NS_PER_MS if duration >= 0 else None, None if code == -1 else code
                directory = "" if directory == "unknown" else path(directory)
                yield AtuinCommand(row_id, command, started // _NS_PER_MS, duration_ms, status(code), directory)
