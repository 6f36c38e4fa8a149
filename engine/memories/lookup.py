"""Finds one memory of any kind by its id."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line, plain
from hardwon.engine.memories.chains import chains_by_prefix
from hardwon.engine.memories.events import commits_by_hash, events_by_prefix
from hardwon.engine.memories.notes import notes_by_prefix, replacement_of
from hardwon.engine.memories.recalls import recalls_by_prefix
from hardwon.engine.memories.records import ChainRecord, EventRecord, NoteRecord, RecallRecord
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

Memory = EventRecord | ChainRecord | RecallRecord | NoteRecord
# As git abbreviates one.
_SHORT_HASH = 7


def memories_by_prefix(store: Store, caller: Caller, prefix: str) -> list[Memory]:
    finders = (notes_by_prefix, chains_by_prefix, events_by_prefix, recalls_by_prefix)
    found: list[Memory] = [memory for finder in finders for memory in finder(store, caller, prefix)]
    return found if found or len(prefix) < _SHORT_HASH else list(commits_by_hash(store, caller, prefix))


def find_memory(store: Store, caller: Caller, prefix: str) -> Memory:
    """Return the one memory whose id starts with `prefix`.

    The person may name one of any project. An agent that names a superseded note gets its replacement.
    """
    wanted = plain(prefix).strip().lower()
    for asker in (caller, caller.with_widest_scope()) if wanted else ():
        found = memories_by_prefix(store, asker, wanted)
        if len(found) > 1:
            raise HardwonError(f"Several ids start with {wanted}, such as {found[0].id}. Give more of it.")
        if found:
            return found[0]
    if wanted and (replacement := replacement_of(store, caller, wanted)):
        return replacement
    raise HardwonError(f"No memory has the id {one_line(wanted, 40)!r}. `hardwon search` finds ids.")


def kind_of(memory: Memory) -> str:
    """Return `chain`, `recall`, or the kind of an event or a note."""
    if isinstance(memory, EventRecord | NoteRecord):
        return memory.kind
    return "chain" if isinstance(memory, ChainRecord) else "recall"


def is_rejected(memory: Memory) -> bool:
    if isinstance(memory, NoteRecord):
        return memory.status == "rejected"
    return isinstance(memory, EventRecord | ChainRecord) and memory.rejected


def headline_of(memory: Memory) -> str:
    """Return one line that says what a memory is."""
    if isinstance(memory, NoteRecord):
        return memory.headline
    if isinstance(memory, RecallRecord):
        return memory.summary
    error = f": {one_line(memory.errors[0], 140)}" if memory.errors else ""
    if isinstance(memory, ChainRecord):
        changes = [*(change.path for change in memory.fix.files), *memory.fix.commands] if memory.fix else []
        after = f"; passed after {one_line(', '.join(changes), 100)}" if changes else ""
        return f"{memory.status} `{one_line(memory.command, 80)}`{error}{after}"
    if memory.change:
        change = f"{memory.change.path} +{memory.change.added} -{memory.change.removed}"
        return f"{one_line(memory.headline, 140)} ({change})" if memory.headline else change
    if memory.kind == "doc":
        return f"{memory.path}: {one_line(memory.headline, 140)}"
    if memory.kind != "command":
        return one_line(memory.headline or memory.text, 200)
    return f"{memory.outcome} `{one_line(memory.command, 120)}`{error}"


def find_session(store: Store, prefix: str) -> str:
    """Return the id of the session that starts so, or `prefix` itself if none is known."""
    prefix = plain(prefix).strip()
    with store.reading() as db:
        found = rows(db, "SELECT DISTINCT session FROM sessions WHERE instr(session, ?) = 1", prefix) if prefix else []
    sessions = [session for (session,) in found]
    if not prefix or (prefix not in sessions and len(sessions) > 1):
        raise HardwonError(f"Several sessions start with {one_line(prefix, 40)!r}. Give more of its id.")
    return prefix if prefix in sessions or not sessions else sessions[0]
