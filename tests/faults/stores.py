"""A store with some of everything, and ways to look at it and to harm it."""

import os
import subprocess
from contextlib import closing
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.goals.planning import add_goal
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.store.database import rows
from hardwon.engine.store.salvage.pages import PAGE
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import STRAY_WORDS, UNINDEXED
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.recorded import transcript

ERROR = "Traceback (most recent call last):\n  File \"cart.py\", line 2, in total\nKeyError: 'cost'"
_PICTURED = {
    "notes": "id, status, reach, revision, content FROM notes",
    "scopes": "note, scope FROM note_scopes",
    "work": "id, goal, title FROM work",
    "links": "* FROM links",
    "tombstones": "id FROM tombstones",
    "rejections": "* FROM rejections",
    "events": "id, kind, at, command, body FROM events",
    "chains": "id, status FROM chains",
}


def mend_cart(agent):
    agent.report(TEST, 1, ERROR)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report(TEST)


def fill(agent, *, commands=60, notes=30):
    store, person = agent.store, Caller.at(str(agent.repo.path))
    mend_cart(agent)
    for number in range(commands):
        agent.report(f"echo step-{number} {'naïve ' * (number % 40)}")
    agent.write("long.txt", "".join(f"line {number} of a long file\n" for number in range(400)))
    events = list_events(store, person)
    for number in range(notes):
        body = f"Because of case {number}. " * (1 + number % 3 * 60)
        note = add_note(store, person, Draft(f"Finding {number} about café", body, evidence=(events[0].id,)))
    edit_note(store, person, note.id, Draft("Reworded at last"))
    add_note(store, person, Draft("Holds on any Python", reach="platform", platforms=("python",)))
    add_note(store, person.as_agent(), Draft("Still a candidate"))
    reject_memory(store, person, add_note(store, person.as_agent(), Draft("Turned down")).id)
    add_goal(store, person, "Move to Postgres", lines=["Port the schema", "Port the reports"])
    reject_memory(store, person, events[3].id)
    reject_memory(store, person, list_chains(store, person)[0].id)
    return events


def leave_transcripts(repo, number):
    """Each has the same 8 calls under other ids."""
    folder = Path.home() / ".claude/projects/shop"
    folder.mkdir(parents=True, exist_ok=True)
    text = transcript("session", repo.path)
    session = text.partition('"sessionId":')[2].split('"')[1]
    for each in range(number):
        own = text.replace("toolu_", f"toolu_{each:04}").replace(session, f"{each:04}{session[4:]}")
        (folder / f"{each}.jsonl").write_text(own)


def picture():
    """Return all that the person would miss."""
    with closing(Store(Home.locate())) as store, store.reading() as db:
        return {name: set(rows(db, f"SELECT {sql}")) for name, sql in _PICTURED.items()}


def assert_whole():
    with closing(Store(Home.locate())) as store, store.reading() as db:
        assert rows(db, "PRAGMA integrity_check") == [("ok",)]
        assert rows(db, STRAY_WORDS) + rows(db, UNINDEXED) == []
        assert (
            rows(db, "SELECT id FROM notes WHERE (seq, revision) NOT IN (SELECT note, revision FROM note_versions)")
            == []
        )
        assert rows(db, "SELECT * FROM chain_events WHERE event NOT IN (SELECT seq FROM events)") == []


def pages_of(name, kind="%"):
    with closing(Store(Home.locate())) as store, store.reading() as db:
        sql = "SELECT pageno FROM dbstat WHERE name = ? AND pagetype LIKE ?"
        return [number for (number,) in rows(db, sql, name, kind)]


def destroy(pages, noise=bytes):
    """No connection may be open in this process, whose locks closing the file would drop."""
    with open(Home.locate().store_file, "r+b") as file:
        for number in pages:
            file.seek((number - 1) * PAGE)
            file.write(noise(PAGE))


def checksum(path):
    return subprocess.check_output(["cksum", os.fspath(path)]).split()[:2]
