"""How often `why` names a session that really made a commit. It reads each commit's diff, and no trailer."""

import json
import os
import sys
import time
from statistics import median

from hardwon.engine.access.caller import Caller
from hardwon.engine.authorship.why import explain
from hardwon.engine.base.home import Home
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.store.store import Store
from tests.bench.measure import public_sessions, require_throwaway_home
from tests.support.isolation import DATA


def main():
    require_throwaway_home()
    sessions, clone = public_sessions(), os.path.join(os.environ.get("HARDWON_REPOS", os.devnull), "cli")
    if not os.path.isdir(clone):
        print("Skipped: HARDWON_REPOS does not name a folder with a clone of entireio/cli.")
        sys.exit()
    store, person = Store(Home.locate()), Caller.at(clone)
    import_paths(store, [str(sessions)], here=person.place)
    labels = [json.loads(line) for line in (DATA / "history" / "cli-commits.jsonl").read_text().splitlines()]
    answers, seconds = [], []
    for label in labels:
        started = time.perf_counter()
        authors = explain(store, person, label["commit"], clone).authors
        seconds.append(time.perf_counter() - started)
        if authors:
            answers.append(authors[0].session.id in label["sessions"])
    print(
        f"Answered {len(answers)} of {len(labels)} commits, {len(answers) / len(labels):.1%} (target 65%); "
        f"the first session was right for {sum(answers)}, {sum(answers) / len(answers):.1%} (target 95%); "
        f"median {median(seconds) * 1000:.0f} ms"
    )


if __name__ == "__main__":
    main()
