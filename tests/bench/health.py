"""`doctor`, Health and the git hooks on a large store. `python -m tests.bench.health [EVENTS]`."""

import sys
import time
from datetime import UTC, datetime

from hardwon.engine.access.caller import Caller
from hardwon.engine.api.handle import Handle
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.engine.health.usage import read_usage
from hardwon.engine.store.store import Store
from hardwon.hooks.doctor import run_checks
from tests.bench.measure import compile_source, cost_of, median, require_throwaway_home
from tests.bench.worlds import SIZES, world
from tests.support.isolation import BIN
from tests.support.repos import Repo


def cpu_of(work):
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1000


def checks(home, caller):
    list(run_checks(Handle(Store(home), caller), "quick"))
    quick = cpu_of(lambda: list(run_checks(Handle(Store(home), caller), "quick")))
    print(f"the header's checks, once a minute: {quick:.0f} ms of CPU")
    store = ReadOnlyStore(home)
    print(f"Health's 30 days: {cpu_of(lambda: read_usage(store, caller, datetime.now(UTC))):.0f} ms of CPU")
    store.close()
    began = time.process_time()
    for check in run_checks(Handle(Store(home), caller), "usual"):
        assert check.state != "fail", check.detail
        if (spent := time.process_time() - began) > 0.05:
            print(f"  {check.name}: {spent:.2f} s of CPU. {check.detail}")
        began = time.process_time()


def commands(made):
    options = {"cwd": made.repo.path, "env": made.environment}
    for name, *arguments in (("doctor", "doctor"), ("doctor --full", "doctor", "--full")):
        cost = cost_of(BIN / "hardwon", *arguments, **options)
        print(f"{name}: {cost.total_ms / 1000:.1f} s of CPU, {cost.mib:.0f} MiB")


def hooks(made):
    """A second worktree has the project's chains, and leaves the world's own files as they are."""
    other = Repo(f"{made.repo.path}-staged")
    made.repo.git("worktree", "add", "-q", "--detach", str(other.path))
    try:
        other.write("cart.py", made.repo.read("cart.py"))
        other.commit("Use the price")
        other.git("checkout", "HEAD~", "cart.py")
        options = {"cwd": other.path, "env": made.environment}
        bare = median([cost_of(sys.executable, "-c", "pass", **options) for _ in range(9)])
        for hook in ("pre-commit", "post-commit"):
            costs = [cost_of(BIN / "hardwon-hook", "git", stdin=hook.encode(), **options) for _ in range(9)]
            assert (b"undoes the fix" in costs[-1].output) == (hook == "pre-commit")
            cost = median(costs).total_ms
            print(f"{hook}, with git's processes: {cost:.0f} ms of CPU, {cost / bare.total_ms:.1f}x `python -c pass`")
    finally:
        made.repo.git("worktree", "remove", "--force", str(other.path))


def main(events=SIZES[-1]):
    require_throwaway_home()
    compile_source()
    made = world(events)
    print(f"{events:,} events")
    checks(made.home, Caller.at(str(made.repo.path)))
    commands(made)
    hooks(made)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
