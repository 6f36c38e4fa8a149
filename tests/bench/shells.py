"""How much later the prompt comes with the hook than without, in real shells on a pseudo-terminal."""

import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from hardwon.engine.base.home import Home
from hardwon.engine.jobs.upkeep import catch_up
from hardwon.engine.store.store import Store
from tests.bench.measure import require_throwaway_home
from tests.real.shells import NAMES, Shell, configure, wait_for_writers
from tests.support.repos import Repo

ROUNDS = 30
WARM_UP = 5
# A person pauses between commands, so one command's writer does not compete with the next one's prompt.
PAUSE_SECONDS = 0.1
_HOLDER = (
    "import apsw, sys; db = apsw.Connection(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); print(flush=True); input()"
)


def wait_ms(shell):
    """From Enter, on a line that does nothing, until the shell reads keys again."""
    shell.send("$null" if shell.kind == "pwsh" else "true")
    shell.drain(PAUSE_SECONDS)
    start = time.perf_counter()
    shell.type("")
    return (time.perf_counter() - start) * 1000


@contextmanager
def locked(store):
    command = [sys.executable, "-c", _HOLDER, store.home.store_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield
        holder.communicate(b"\n")


def count_commands(store):
    catch_up(store)
    with store.reading() as db:
        return db.execute("SELECT count(*) FROM events").get


def compare(plain, hooked, store, state):
    before = count_commands(store)
    with locked(store) if state == "store locked" else nullcontext():
        pairs = [(wait_ms(plain), wait_ms(hooked)) for _ in range(WARM_UP + ROUNDS)][WARM_UP:]
    wait_for_writers()
    assert count_commands(store) == before + WARM_UP + ROUNDS
    without, with_hook = (statistics.median(times) for times in zip(*pairs, strict=True))
    least = min(pair[1] for pair in pairs) - min(pair[0] for pair in pairs)
    medians = f"{with_hook:.1f} ms against {without:.1f} ms"
    return f"{state}: {with_hook - without:+.1f} ms (target 3); {medians}; {least:+.1f} ms between the fastest"


def main():
    require_throwaway_home()
    repo = Repo.create(Path.home() / "shop")
    store = Store(Home.locate())
    for name in sys.argv[1:] or NAMES:
        configure(name, hooked=False)
        with Shell(name, repo.path) as plain:
            configure(name)
            with Shell(name, repo.path) as hooked:
                for state in ("store free", "store locked"):
                    print(f"{name}, {compare(plain, hooked, store, state)}", flush=True)


if __name__ == "__main__":
    main()
