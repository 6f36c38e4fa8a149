"""Listing sessions must not slow as the store grows. `python -m tests.bench.listing_sessions [EVENTS]`.

A filter by client, or by `--until` alone, goes through the newer sessions that it leaves out, and is not constant.
"""

import statistics
import sys
import time
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import Origin, Turn
from hardwon.engine.base.clock import HOUR, now
from hardwon.engine.base.home import Home
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.sessions.filters import SessionFilter
from hardwon.engine.sessions.reading import list_sessions, load_session, session_events
from hardwon.engine.store.database import rows
from hardwon.engine.store.event_format import WRITTEN_COLUMNS
from hardwon.engine.store.store import Store
from tests.bench.measure import require_throwaway_home
from tests.bench.stores import fill
from tests.bench.worlds import sentences
from tests.support.repos import Repo

ROUNDS = 30
SESSIONS, TURNS_EACH = 20, 10
SMALL = SESSIONS * (40 + TURNS_EACH)
READS = {
    "the newest 20": lambda store, caller: list_sessions(store, caller, limit=20),
    "as an agent": lambda store, caller: list_sessions(store, caller.as_agent(), limit=20),
    "of all projects": lambda store, caller: list_sessions(store, caller.in_all_projects(), limit=20),
    "since two days ago": lambda store, caller: list_sessions(
        store, caller, SessionFilter(since=to_datetime(now() - 44.5 * HOUR))
    ),
    "of a branch": lambda store, caller: list_sessions(store, caller, SessionFilter(branch="main"), 20),
    "of a branch that has none": lambda store, caller: list_sessions(store, caller, SessionFilter(branch="x"), 20),
    "of a file that none edited": lambda store, caller: list_sessions(store, caller, SessionFilter(path="x"), 20),
    "one session, with its events": lambda store, caller: session_events(
        store, caller, load_session(store, caller, "session-7").id
    ),
}


def make_store(root, events):
    """The newest thousand events pass the gate. The rest are older copies of them, each under other ids."""
    store = Store(Home(str(Path.home() / str(events))))
    fill(store, root, SESSIONS * 40)
    for number, (session, at) in enumerate(rows(store.connection(), "SELECT session, started_at FROM session_spans")):
        for turn in range(TURNS_EACH):
            origin = Origin("claude", session, at + turn * 20_000, root, live=False, branch="main")
            text = " ".join(sentences()[number * 100 + turn * 5 :][:5])
            Recorder(store, starts_jobs=False).record(Turn(origin, text, by_person=not turn % 5))
    changed = {"id": "lower(hex(randomblob(8)))", "session": "?1 || '-' || session", "at": f"at - ?1 * {21 * HOUR}"}
    values = ", ".join(changed.get(name, name) for name in WRITTEN_COLUMNS)
    copy = f"INSERT INTO events ({', '.join(WRITTEN_COLUMNS)}) SELECT {values} FROM events WHERE seq <= {SMALL}"
    store.connection().pragma("cache_size", -500_000)
    with store.writing() as db:
        db.executemany(copy, [(number,) for number in range(1, events // SMALL)])
        assert db.execute("SELECT count(*) FROM events").get == events
    store.close()
    return store


def cost_ms(read, store, caller):
    began = time.process_time()
    read(store, caller)
    return (time.process_time() - began) * 1000


def main():
    require_throwaway_home()
    root, large = str(Repo.create(Path.home() / "shop").path), int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    stores, caller = [make_store(root, events) for events in (SMALL, large)], Caller.at(root)
    print(f"Median CPU time at {SMALL:,} and {large:,} events in one project (target 2x):")
    for name, read in READS.items():
        rounds = [[cost_ms(read, store, caller) for store in stores] for _ in range(ROUNDS)]
        few, many = map(statistics.median, zip(*rounds, strict=True))
        print(f"  {name}: {few:.1f} ms and {many:.1f} ms, {many / few:.2f}x", flush=True)


if __name__ == "__main__":
    main()
