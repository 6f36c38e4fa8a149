"""Importing one public session into a project of 100,000 events, against importing it into an empty one.

Chains are derived again from the session's first hour, so the cost grows with the events that are later than it.
"""

import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hardwon.engine.base.home import Home
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.store.database import FORMAT
from hardwon.engine.store.store import Store
from tests.bench.measure import compile_source, cost_of, median, public_sessions, require_throwaway_home
from tests.bench.stores import fill
from tests.support.isolation import BIN

EVENTS = 100_000
ROOT = "/home/dev/cli"
ROUNDS = 7
# The project's own sessions are an hour apart, and end a day ago.
AGES = {"the newest": timedelta(hours=12), "two days old": timedelta(days=2), "a month old": timedelta(days=30)}
_TIMESTAMP = re.compile(r'(?<="timestamp":")[^"]+')


def built_home(events):
    """Return the folder of a store with so many events, which is kept with the other benchmarks' stores."""
    folder = Path(os.environ["HARDWON_STORES"], f"one-project-{events}-format-{FORMAT}")
    if not folder.exists():
        store = Store(Home(str(folder.with_suffix(".part"))))
        fill(store, ROOT, events)
        import_paths(store, [], here=None)  # As after any import, recipes are learnt and commits are linked.
        store.close()
        folder.with_suffix(".part").rename(folder)
    return folder


def moved_in_time(transcript, age):
    """Return a copy of a transcript that ends so long ago."""
    text = transcript.read_text()
    shift = datetime.now(UTC) - age - max(map(datetime.fromisoformat, _TIMESTAMP.findall(text)))
    copy = Path.home() / transcript.name
    copy.write_text(_TIMESTAMP.sub(lambda found: (datetime.fromisoformat(found[0]) + shift).isoformat(), text))
    return copy


def import_cost(transcript, home):
    scratch = Path.home() / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(home, scratch)
    return cost_of(BIN / "hardwon", "import", transcript, env=os.environ | {"HARDWON_HOME": str(scratch)})


def main():
    require_throwaway_home()
    compile_source()
    by_size = sorted(public_sessions().iterdir(), key=lambda file: file.stat().st_size)
    median_session, largest = by_size[len(by_size) // 2], by_size[-1]
    homes = built_home(EVENTS), built_home(0)
    cases = [("the median session", median_session, when) for when in AGES] + [("the largest", largest, "the newest")]
    for name, transcript, when in cases:
        moved = moved_in_time(transcript, AGES[when])
        pairs = [[import_cost(moved, home) for home in homes] for _ in range(ROUNDS)]
        full, empty = map(median, zip(*pairs, strict=True))
        print(
            f"{name}, {when}: {full.total_ms / empty.total_ms:.2f}x (target 1.5x); "
            f"{full.total_ms:.0f} ms against {empty.total_ms:.0f} ms; {pairs[0][0].output.decode().splitlines()[0]}"
        )


if __name__ == "__main__":
    main()
