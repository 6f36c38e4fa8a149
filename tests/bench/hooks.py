"""The hook's CPU time and memory against `python -c pass`, with 100,000 events stored.

A session's hooks are also measured with 2,000 notes, all in one project.
"""

import itertools
import json
import random
import sys
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.write import add_note
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from tests.bench.measure import compile_source, cost_of, median, require_throwaway_home
from tests.bench.stores import fill
from tests.bench.worlds import sentences
from tests.support.agent import Agent
from tests.support.cart import solve
from tests.support.isolation import BIN
from tests.support.recorded import payload
from tests.support.repos import Repo

EVENTS = 100_000
NOTES = 2_000
ROUNDS = 60
_CALLING = "Add partial refunds to gateway.py, and check that the value is returned if the file exists"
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
    compile_source()
    repo = Repo.create(Path.home() / "shop")
    fill(Store(Home.locate()), repo.path, EVENTS)
    solve(Agent(repo))
    return repo


def write_notes(store, root):
    """One in twenty is a todo, and ten are pinned."""
    generator, person = random.Random(0), Caller.at(str(root))
    with store.writing():
        for number in range(NOTES - 1):
            headline, *body = generator.choices(sentences(), k=4)
            words = headline.split()
            labels = {"tags": (max(words, key=len),), "triggers": (" ".join(words[1:3]),)}
            kind, paths = "finding" if number % 20 else "todo", (f"src/module_{number % 300}.py",)
            added = add_note(
                store, person, Draft(f"{headline} ({number})", " ".join(body), kind, paths=paths, **labels)
            )
            if number % 200 == 1:
                change_notes(store, person, "pin", [added.id])
        add_note(store, person, Draft("Refunds reuse their key", triggers=("partial refund",), paths=("gateway.py",)))
    index_new_events(store)


def session_hooks(root):
    prose = " ".join(random.Random(1).choices(sentences(), k=2_000))
    # Each prompt, and whether it must be told something; None where either will do.
    prompts = {
        '"ok"': ("ok", False),
        "a prompt that is told nothing": ("Can you check why the build is slow on my machine since Monday?", False),
        "a prompt that is told a note": (_CALLING, True),
        f"a prompt of {len(prose):,} characters": (prose, None),
        "a prompt that ends in ***": ("Where are we? ***", True),
    }
    rounds = {name: [] for name in ("bare", "a session's start", *prompts)}
    for _ in range(ROUNDS // 2 + 1):
        session = {"session_id": f"measured-{next(_NUMBERS)}"}
        rounds["bare"].append(cost_of(sys.executable, "-c", "pass"))
        rounds["a session's start"].append(cost := hook_cost(payload(1, root) | session))
        assert b"Last session" in cost.output
        for name, (prompt, is_told) in prompts.items():
            rounds[name].append(cost := hook_cost(payload(2, root) | session | {"prompt": prompt}))
            assert is_told in (None, bool(cost.output)), name
    bare, *hooks = (median(costs[1:]) for costs in rounds.values())
    for name, hook in zip(list(rounds)[1:], hooks, strict=True):
        report(f"  {name}", hook, bare, 7)


def report(name, hook, bare, target, more=""):
    print(
        f"{name}: {hook.own_ms / bare.own_ms:.2f}x{f' (target {target}x)' if target else ''}; "
        f"{hook.own_ms:.1f} ms against {bare.own_ms:.1f} ms{more}; {hook.mib:.0f} MiB (target 30)",
        flush=True,
    )


def main():
    require_throwaway_home()
    repo = prepared_repository()
    root = repo.path
    edit = payload(7, root)
    edit["tool_input"]["file_path"] = str(root / "tax.py")
    cases = {
        "an edit": (edit, 5),
        "a passing `git status`": (shell_payload(root, "git status --short", " M cart.py"), 5),
        "a passing `pytest`": (shell_payload(root, "pytest -q", "..........\n10 passed in 0.30s"), 5),
        "a failure with recall": (payload(4, root), 7),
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
        report(name, hook, bare, target, git)
    store = Store(Home.locate())
    write_notes(store, root)
    store.close()
    print(f"With {NOTES:,} notes:")
    session_hooks(root)


if __name__ == "__main__":
    main()
