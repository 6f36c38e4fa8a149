"""The hook's CPU time and memory against `python -c pass`, with 100,000 events stored."""

import compileall
import itertools
import json
import sys
from pathlib import Path

import hardwon
from hardwon.engine.home import Home
from hardwon.engine.store.store import Store
from tests.bench.measure import cost_of, median, require_throwaway_home
from tests.bench.stores import fill
from tests.support.agent import Agent
from tests.support.cart import solve
from tests.support.isolation import BIN
from tests.support.recorded import payload
from tests.support.repos import Repo

EVENTS = 100_000
ROUNDS = 60
_NUMBERS = itertools.count()


def hook_cost(sent):
    number = next(_NUMBERS)
    sent = sent | {"tool_use_id": f"toolu_{number}"}
    if "error" in sent:
        sent["session_id"] = f"new-{number}"
    return cost_of(BIN / "hardwon-hook", "claude", stdin=json.dumps(sent).encode())


def shell_payload(root, command, output):
    return payload(8, root) | {"tool_input": {"command": command}, "tool_response": {"stdout": output}}


def prepared_repository():
    """Return a repository with a full store behind it, and one fix of its own."""
    compileall.compile_dir(Path(hardwon.__file__).parents[2] / "engine", quiet=1)
    repo = Repo.create(Path.home() / "shop")
    fill(Store(Home.locate()), repo.path, EVENTS)
    solve(Agent(repo))
    return repo


def main():
    require_throwaway_home()
    repo = prepared_repository()
    root = repo.path
    edit = payload(7, root)
    edit["tool_input"]["file_path"] = str(root / "tax.py")
    cases = {
        "an edit": (edit, 2),
        "a passing `git status`": (shell_payload(root, "git status --short", " M cart.py"), 2),
        "a passing `pytest`": (shell_payload(root, "pytest -q", "..........\n10 passed in 0.30s"), 2),
        "a failure with recall": (payload(4, root), 4),
        "a passing `pytest` while a chain is open": (
            shell_payload(root, "pytest", "9 passed in 0.30s"),
            None,
        ),
    }
    for name, (sent, target) in cases.items():
        if "error" in sent:
            repo.git("restore", "cart.py")
        hook_cost(sent)
        pairs = [(cost_of(sys.executable, "-c", "pass"), hook_cost(sent)) for _ in range(ROUNDS)]
        assert all(bool(cost.output) == ("error" in sent) for _, cost in pairs)
        bare, hook = map(median, zip(*pairs, strict=True))
        git = f", plus {hook.total_ms - hook.own_ms:.1f} ms of git" if "error" in sent else ""
        print(
            f"{name}: {hook.own_ms / bare.own_ms:.2f}x{f' (target {target}x)' if target else ''}; "
            f"{hook.own_ms:.1f} ms against {bare.own_ms:.1f} ms{git}; {hook.mib:.0f} MiB (target 30)"
        )


if __name__ == "__main__":
    main()
