"""What must hold of a store, whatever was put into it."""

from hardwon.console.cli.text_output import chain_lines, event_line
from hardwon.engine.access.caller import Caller
from hardwon.engine.base.text import plain
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.lookup import find_memory
from hardwon.engine.search.full_text import full_text
from hardwon.engine.store.spool import spooled_files


def assert_readable(store, newest=2):
    """The newest events and chains can be read and worded, and hold no control character."""
    person = Caller.at("/").in_all_projects()
    with store.reading() as db:
        ids = [found for (found,) in db.execute("SELECT id FROM events ORDER BY seq DESC LIMIT ?", (newest,))]
    events, chains = [find_memory(store, person, found) for found in ids], list_chains(store, person, limit=2)
    assert all(map(event_line, events)) and all(map(chain_lines, chains)) and not spooled_files(store.home)
    for memory in (*events, *chains):
        text = full_text(store, person, memory)
        assert plain(text) == text
