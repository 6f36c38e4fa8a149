"""Turns an id, a session, a source or a date into a selector."""

from collections.abc import Sequence

from hardwon.engine.dates import parse_date
from hardwon.engine.faults import HardwonError
from hardwon.engine.forget.selectors import Chosen
from hardwon.engine.goals.reading import work_id
from hardwon.engine.history.shells import SHELLS
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.memories import find_memory
from hardwon.engine.reads.records import ChainRecord, EventRecord
from hardwon.engine.sources.names import SOURCES
from hardwon.engine.store.store import Store, literal, rows
from hardwon.engine.text import one_line, plain


def by_ids(store: Store, caller: Caller, prefixes: Sequence[str]) -> Chosen:
    """A chain is forgotten by erasing the events that it derives from, and a commit goes with its patches."""
    work = {prefix: found for prefix in prefixes if (found := work_id(store, prefix))}
    memories = [find_memory(store, caller, prefix) for prefix in prefixes if prefix not in work]
    events = ", ".join(literal(memory.id) for memory in memories if isinstance(memory, EventRecord))
    chains = ", ".join(literal(memory.id) for memory in memories if isinstance(memory, ChainRecord))
    condition = f"id IN ({events}) OR seq IN (SELECT event FROM chain_events WHERE chain IN ({chains}))"
    commits = f"SELECT project, commit_hash FROM events WHERE kind = 'commit' AND id IN ({events})"
    condition += f" OR (commit_hash != '' AND (project, commit_hash) IN ({commits}))"
    return Chosen(ids=(*(memory.id for memory in memories), *work.values()), condition=condition)


def by_session(store: Store, prefix: str) -> Chosen:
    prefix = plain(prefix).strip()
    with store.reading() as db:
        found = rows(db, "SELECT DISTINCT session FROM sessions WHERE instr(session, ?) = 1", prefix) if prefix else []
    sessions = [session for (session,) in found]
    if not prefix or (prefix not in sessions and len(sessions) > 1):
        raise HardwonError(f"Several sessions start with {one_line(prefix, 40)!r}. Give more of its id.")
    session = prefix if prefix in sessions or not sessions else sessions[0]
    return Chosen(condition=f"session = {literal(session)}", session=session)


def by_origin(store: Store, caller: Caller, *, source: str | None, before: str | None) -> Chosen:
    """Choose the events of the caller's project, or of all, that came from a source or before a date."""
    conditions = ["1" if caller.all_projects else caller.events(store)]  # Archived projects too.
    if source is not None:
        if source not in (known := (*SOURCES, *SHELLS)):
            raise HardwonError(f"There is no source {one_line(source, 40)!r}. Use {', '.join(known)}.")
        conditions.append(f"client = {literal(source)}")
    if before is not None:
        conditions.append(f"at < {parse_date(before):d}")
    return Chosen(condition=" AND ".join(conditions))
