"""Turns an id, a session, a source or a date into a selector."""

from collections.abc import Sequence

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.dates import parse_moment, to_milliseconds
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import SHORT_ID, one_line
from hardwon.engine.forget.selectors import ByCondition
from hardwon.engine.goals.reading import work_id
from hardwon.engine.memories.lookup import find_memory, find_session, memories_by_prefix
from hardwon.engine.memories.notes import notes_by_prefix
from hardwon.engine.memories.records import ChainRecord, EventRecord
from hardwon.engine.privacy.rules import read_rules
from hardwon.engine.recipes.listing import find_recipe
from hardwon.engine.store.database import rows, sql_literal
from hardwon.engine.store.store import Store
from hardwon.engine.sync.sources import EVERY_SOURCE

_ID = pattern(r"[\w-]{4,80}")
_HEX = pattern(r"[0-9a-f-]+")
_SHORTEST_EVENT_ID = 6


def by_ids(store: Store, caller: Caller, prefixes: Sequence[str]) -> ByCondition:
    """A chain is forgotten by erasing the events that it derives from, and a commit goes with its patches."""
    for prefix in prefixes:
        command = command_for_id(store, caller, prefix)
        if command in ("forget --session", "reject") and not memories_by_prefix(
            store, caller.with_widest_scope(), prefix
        ):
            raise HardwonError(f"{prefix} is not the id of a stored memory. Run `hardwon {command} {prefix}`.")
    work = {prefix: found for prefix in prefixes if (found := work_id(store, prefix))}
    memories = [find_memory(store, caller, prefix) for prefix in prefixes if prefix not in work]
    events = ", ".join(sql_literal(memory.id) for memory in memories if isinstance(memory, EventRecord))
    chains = ", ".join(sql_literal(memory.id) for memory in memories if isinstance(memory, ChainRecord))
    condition = f"id IN ({events}) OR seq IN (SELECT event FROM chain_events WHERE chain IN ({chains}))"
    commits = f"SELECT project, commit_hash FROM events WHERE kind = 'commit' AND id IN ({events})"
    condition += f" OR (commit_hash != '' AND (project, commit_hash) IN ({commits}))"
    return ByCondition(ids=(*(memory.id for memory in memories), *work.values()), condition=condition)


def command_for_id(store: Store, caller: Caller, value: str) -> str:
    """Return the command that takes away what a value names, if it is an id or the start of one, and else ""."""
    if not _ID.fullmatch(value):
        return ""
    caller, prefix = caller.with_widest_scope(), value.lower()
    with store.reading() as db:
        is_session = bool(rows(db, "SELECT 1 FROM session_spans WHERE instr(session, ?) = 1 LIMIT 1", value))
    # Some clients start every session's id with the same word.
    if is_session and (_HEX.fullmatch(prefix) or len(value) > SHORT_ID):
        return "forget --session"
    if not _HEX.fullmatch(prefix):
        return ""
    # Events are so many that a short number, such as a PIN, would often start the id of one.
    finder = memories_by_prefix if len(prefix) >= _SHORTEST_EVENT_ID else notes_by_prefix
    if finder(store, caller, prefix) or work_id(store, prefix):
        return "forget --id"
    if any(rule["id"].startswith(prefix) for rule in read_rules(store.home)):
        return "forget --lift"
    return "reject" if find_recipe(store, caller, prefix) else ""


def by_session(store: Store, prefix: str) -> ByCondition:
    """A session goes with its forks. A fork's own id chooses only that fork."""
    session = find_session(store, prefix)
    with store.reading() as db:
        forks = [fork for (fork,) in rows(db, "SELECT session FROM session_forks WHERE owner = ?", session)]
    sessions = (session, *forks)
    return ByCondition(condition=f"session IN ({', '.join(map(sql_literal, sessions))})", sessions=sessions)


def by_origin(store: Store, caller: Caller, *, source: str | None, before: str | None) -> ByCondition:
    """Choose the events of the caller's project, or of all, that came from a source or before a date."""
    conditions = ["1" if caller.all_projects else caller.visible_events(store)]  # Archived projects too.
    if source is not None:
        if source not in EVERY_SOURCE:
            raise HardwonError(f"There is no source {one_line(source, 40)!r}. Use {', '.join(EVERY_SOURCE)}.")
        conditions.append(f"client = {sql_literal(source)}")
    if before is not None:
        conditions.append(f"at < {to_milliseconds(parse_moment(before)):d}")
    return ByCondition(condition=" AND ".join(conditions))
