"""Replays the public sessions, curating each as it ends, and counts the candidates. `-v` prints each."""

import re
import sys
import time
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import curate
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.memories.proposals import review_queue
from hardwon.engine.store.store import Store
from tests.bench.finding_sessions import ROOTS
from tests.bench.measure import public_sessions, require_throwaway_home

LABELS = ("tags", "paths", "triggers")
TIME = re.compile(r'"timestamp": ?"([^"]+)"')


def replay(project):
    files = (public_sessions().parent / project).glob("*.jsonl")
    store = Store(Home(str(Path.home() / project)))
    write_private(store.home.config_file, b"sources.conversations = true")
    person, made, spent = Caller.at(ROOTS[project]), [], []
    for file in sorted(files, key=lambda file: max(TIME.findall(file.read_text()))):
        import_paths(store, [str(file)], here=None)
        started = time.process_time()
        made.append(len(curate(store, person).proposed + consolidate(store, person).proposed))
        spent.append(time.process_time() - started)
    print(
        f"{project}: {sum(made)} candidates from {len(made)} sessions, {sum(made) / len(made):.2f} a session; "
        f"{1000 * sum(spent) / len(spent):.0f} ms of CPU a session"
    )
    return review_queue(store, person)


def main():
    require_throwaway_home()
    for project in ROOTS:
        for number, note in enumerate(replay(project), 1):
            if "-v" in sys.argv:
                labels = "; ".join(f"{name}: {', '.join(getattr(note, name))}" for name in LABELS)
                print(f"\n{number}. {note.kind}: {note.headline}", note.body, labels, sep="\n")


if __name__ == "__main__":
    main()
