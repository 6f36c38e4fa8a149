"""What must not grow with the store: each hook, a search, and the disk that a command takes."""

import itertools
import json
import os
import random
import statistics
import sys
import time
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import ShellCall
from hardwon.engine.base.clock import now
from hardwon.engine.base.home import Home
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.search.search import search
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from tests.bench.hooks import shell_payload
from tests.bench.measure import compile_source, cost_of, median, require_throwaway_home
from tests.bench.stores import session_calls
from tests.bench.worlds import SIZES, mend, sentences, world
from tests.support.isolation import BIN
from tests.support.recorded import payload
from tests.support.repos import Repo

ROUNDS = 30
_NUMBERS = itertools.count(time.time_ns())


def from_agent(sent, *, new_session=False):
    number = next(_NUMBERS)
    sent |= {"tool_use_id": f"toolu_{number}"} | ({"session_id": f"new-{number}"} if new_session else {})
    return "claude", json.dumps(sent).encode()


def edit(root):
    sent = payload(7, root)
    sent["tool_input"]["file_path"] = str(root / "tax.py")
    return from_agent(sent)


def signal(root, event, **fields):
    return from_agent({"hook_event_name": event, "cwd": str(root), **fields}, new_session=event == "SessionStart")


def typed(root):
    fields = {
        "shell": "zsh",
        "session": 1,
        "number": next(_NUMBERS),
        "command": "ls -la",
        "directory": root,
        "status": 0,
    }
    return "shell", "".join(f"{name}={value}\0" for name, value in fields.items()).encode()


# In this order, since the failure leaves a chain open.
HOOKS = {
    "an edit": edit,
    "a passing `pytest`": lambda root: from_agent(shell_payload(root, "pytest -q", "....\n10 passed in 0.30s")),
    "a session's start": lambda root: signal(root, "SessionStart", source="startup"),
    "a prompt": lambda root: signal(
        root, "UserPromptSubmit", session_id="one", prompt="Why is the header encoded twice?"
    ),
    "a command typed at a shell": typed,
    "before a commit": lambda root: ("git", b"pre-commit"),
    "a failure with recall": lambda root: from_agent(payload(4, root), new_session=True),
}


def hook_cost(made, make):
    client, sent = make(made.repo.path)
    return cost_of(BIN / "hardwon-hook", client, stdin=sent, env=made.environment, cwd=made.repo.path)


def hooks(worlds):
    print(f"CPU time over `python -c pass`, at {', '.join(f'{made.events:,}' for made in worlds)} events:")
    for made in worlds:
        made.repo.git("restore", "--staged", "--worktree", ".")
        made.repo.write("tax.py", "RATE = 20\n")
        made.repo.git("add", "tax.py")
    for name, make in HOOKS.items():
        rounds = [
            [cost_of(sys.executable, "-c", "pass"), *(hook_cost(made, make) for made in worlds)] for _ in range(ROUNDS)
        ]
        assert "recall" not in name or all(cost.output for _, *costs in rounds for cost in costs)
        bare, *costs = map(median, zip(*rounds, strict=True))
        ratios = ", ".join(f"{cost.own_ms / bare.own_ms:.2f}x" for cost in costs)
        print(f"  {name}: {ratios}; largest over smallest {costs[-1].own_ms / costs[0].own_ms:.2f}x (target 1.2x)")


def searches(worlds):
    for made in worlds:
        store, agent = Store(made.home), Caller.at(str(made.repo.path), is_agent=True)
        search(store, agent, "the first search loads the model")
        times = []
        for query in random.Random(1).sample(sentences(), 200):
            began = time.process_time()
            search(store, agent, query)
            times.append((time.process_time() - began) * 1000)
        p95, target = statistics.quantiles(times, n=20)[-1], " (target 150)" if made.events == max(SIZES) else ""
        print(
            f"warm hybrid search at {made.events:,}: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms{target}"
        )
        store.close()


def disk():
    """Commands of whole sessions, one failure in ten among them, with their chains and words."""
    store, root = Store(Home.locate()), str(Repo.create(Path.home() / "shop").path)

    def size():
        index_new_events(store)
        store.close()
        return os.path.getsize(store.home.store_file)

    before, recorder, count = size(), Recorder(store), 0
    for number in range(250):
        for call in session_calls(number, root, now() - (300 - number) * 3_600_000):
            if isinstance(call, ShellCall):
                call.origin.live, call.duration_ms, count = False, 120, count + 1
                recorder.record(call)
    print(f"disk for a command, indexes included: {(size() - before) / count:.0f} bytes (target 1,500)")


def main():
    require_throwaway_home()
    compile_source()
    worlds = [world(int(size)) for size in sys.argv[1:] or SIZES]
    hooks(worlds)
    for made in worlds:
        mend(made)
    searches(worlds)
    disk()


if __name__ == "__main__":
    main()
