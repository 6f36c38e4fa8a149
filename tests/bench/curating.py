"""Replays the public sessions, curating each as it ends, and counts the candidates. `-v` prints each."""

import re
import sys
import time
from collections import Counter
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import curate
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.memories.proposals import review_queue
from hardwon.engine.store.store import Store
from tests.bench.measure import public_sessions, require_throwaway_home

PROJECT = "/home/dev/cli"
TIME = re.compile(r'"timestamp": ?"([^"]+)"')


def replay(files, conversations):
    store = Store(Home(str(Path.home() / conversations)))
    write_private(store.home.config_file, f"sources.conversations = {conversations}".encode())
    person, made, spent = Caller.at(PROJECT), [], []
    for file in files:
        import_paths(store, [file], here=None)
        started = time.process_time()
        made.append(len(curate(store, person).proposed + consolidate(store, person).proposed))
        spent.append(time.process_time() - started)
    print(
        f"conversations = {conversations}: {sum(made)} candidates from {len(made)} sessions, "
        f"{sum(made) / len(made):.2f} a session; sessions by their candidates: {dict(sorted(Counter(made).items()))}; "
        f"{1000 * sum(spent) / len(spent):.0f} ms of CPU a session"
    )
    return review_queue(store, person)


def main():
    require_throwaway_home()
    files = sorted(map(str, public_sessions().iterdir()), key=lambda file: max(TIME.findall(Path(file).read_text())))
    replay(files, "false")
    for number, note in enumerate(replay(files, "true"), 1):
        if "-v" in sys.argv:
            labels = "; ".join(f"{name}: {', '.join(getattr(note, name))}" for name in ("tags", "paths", "triggers"))
            print(f"\n{number}. {note.kind}: {note.headline}", note.body, labels, sep="\n")


if __name__ == "__main__":
    main()
