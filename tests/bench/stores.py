"""Fills a store with made-up work, through the same gate and rules as real work."""

import random

from hardwon.engine.base.calls import EditCall, Origin, ShellCall
from hardwon.engine.base.clock import now
from hardwon.engine.capture.entries import EntryBuilder
from hardwon.engine.chains.rebuild import rebuild_chains
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.store.events import insert_event

_WORDS = "cart tax order invoice refund stock price coupon ledger parcel basket account session export".split()
_SESSION_EVENTS = 40


def session_calls(number, root, at):
    """One session in the proportions of the public ones: half edits, and two failures that are mended."""
    generator = random.Random(number)

    def origin():
        nonlocal at
        at += 5000
        return Origin("claude", f"session-{number}", at, root, call_id=f"toolu_{number}_{at}", branch="main")

    def name():
        return f"{generator.choice(_WORDS)}_{generator.choice(_WORDS)}{generator.randrange(50)}"

    def edit(module):
        lines = [f"    {name()} = compute_{name()}({name()}, limit={generator.randrange(99)})\n" for _ in range(12)]
        before, after = "".join(lines[:4] + lines[8:]), "".join(lines[:3] + lines[4:])
        return EditCall(origin(), f"src/{module}.py", before=before, after=after)

    for _ in range(2):
        module, test = name(), name()
        failure = f"FAILED tests/test_{module}.py::test_{test} - assert {number} == 0\n1 failed, 9 passed in 0.31s"
        for _ in range(_SESSION_EVENTS // 4 - 2):
            yield ShellCall(origin(), f"rg --line-number {name()} src | head -20", 0, "src/a.py:1:x")
            yield edit(name())
        yield ShellCall(origin(), "pytest -q 2>&1 | tail -20", 0, failure)
        yield edit(module)
        yield ShellCall(origin(), "pytest -q", 0, "10 passed in 0.30s")
        yield ShellCall(origin(), "git status --short", 0, " M src/a.py")


def fill(store, root, count):
    """Store `count` events for the project at `root`, in sessions an hour apart that end yesterday."""
    builder, sessions = EntryBuilder(store.home), count // _SESSION_EVENTS
    with store.writing() as db:
        project, worktree = get_or_create_project(db, builder.place(str(root), ""))
        for number in range(sessions):
            for call in session_calls(number, str(root), now() - (sessions - number + 24) * 3_600_000):
                event = builder.entry(call).event
                event.project, event.worktree = project, worktree
                insert_event(db, event)
    rebuild_chains(store, project)
    store.close()
