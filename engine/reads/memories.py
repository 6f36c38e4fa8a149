"""Finds one memory of any kind by its id."""

from hardwon.engine.faults import HardwonError
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.chains import chains_by_prefix
from hardwon.engine.reads.events import events_by_prefix
from hardwon.engine.reads.recalls import recalls_by_prefix
from hardwon.engine.reads.records import ChainRecord, EventRecord, RecallRecord
from hardwon.engine.store.store import Store
from hardwon.engine.text import one_line, plain

Memory = EventRecord | ChainRecord | RecallRecord


def find_memory(store: Store, caller: Caller, prefix: str) -> Memory:
    """Return the one memory whose id starts with `prefix`. The person may name one of any project."""
    wanted = plain(prefix).strip().lower()
    for asker in [caller] if caller.is_agent else [caller, caller.everywhere()]:
        finders = (chains_by_prefix, events_by_prefix, recalls_by_prefix)
        found: list[Memory] = (
            [m for finder in finders for m in finder(store, asker, wanted)] if wanted else []
        )
        if len(found) > 1:
            raise HardwonError(f"Several ids start with {wanted}, such as {found[0].id}. Give more of it.")
        if found:
            return found[0]
    raise HardwonError(
        f"No memory has the id {one_line(wanted, 40)!r}. `hardwon log` and `chains` list them."
    )
