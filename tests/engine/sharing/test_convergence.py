"""Three homes around one bare repository."""

import os
import random
import signal
import subprocess
import sys

import pytest

from hardwon.engine.memories.notes import list_notes, note_history

# Runs the real command, which is killed as it makes, or has made, its nth call of a function.
_DOOMED = """
import os, signal, sys
from importlib import import_module
module, name, when, nth = sys.argv[1:5]
owner = import_module("hardwon.engine.sharing." + module)
*path, name = name.split(".")
owner = getattr(owner, path[0]) if path else owner
real, calls = getattr(owner, name), []
def doomed(*arguments, **options):
    calls.append(when == "after" and real(*arguments, **options))
    if len(calls) == int(nth):
        os.kill(os.getpid(), signal.SIGKILL)
    return calls[-1] if when == "after" else real(*arguments, **options)
setattr(owner, name, doomed)
from hardwon.console.cli.main import hardwon
hardwon(["share", "--yes"])
"""


def share_until_quiet(machines):
    for _ in range(12):
        moved = 0
        for m in machines:
            report = m.share()
            moved += report["pushed"] + report["pulled"] + len(m.notes("pending"))
            for candidate in m.notes("pending"):
                if m.run("review", "accept", candidate, "--yes").exit_code:
                    # Its target has changed since, and an edit says that the person has seen that.
                    m.ask("note", "edit", candidate, "--confidence", m.note(candidate).confidence)
        if not moved:
            return
    raise AssertionError("The homes never came to rest")


def ever_said(m):
    notes = list_notes(m.store, m.person.in_all_projects(), status=None)
    return {version.headline for note in notes for version in note_history(m.store, m.person, note)}


@pytest.mark.parametrize(("flags", "seed"), [(["--personal"], 1), ([], 2)])
def test_interleaved_adds_edits_and_conflicts_converge(machine, flags, seed):
    dice, machines = random.Random(seed), [machine(*flags) for _ in range(3)]
    added = {machines[0].add(f"First {n}") for n in range(3)}
    share_until_quiet(machines)
    said, conflicts = set(), 0
    for step in range(40):
        m, roll, words = dice.choice(machines), dice.random(), f"Step {step}"
        target = dice.choice(sorted(m.notes(), key=lambda note: m.note(note).created_at)[:3] or [None])
        if roll < 0.35:
            conflicts += m.share()["conflicts"]
            continue
        if roll < 0.5 or target is None:
            added.add(m.add(words))
        elif roll < 0.9:
            m.edit(target, words)
        else:
            added.add(m.add(words, replaces=target))
        said.add(words)
    share_until_quiet(machines)
    assert conflicts
    assert machines[0].notes() == machines[1].notes() == machines[2].notes()
    assert all(machines[0].notes().keys() <= m.notes(None).keys() for m in machines)
    assert all(any(note in m.notes(None) for m in machines) for note in added)
    assert said <= set().union(*map(ever_said, machines))


def test_a_process_killed_at_any_step_loses_nothing(machine, hub):
    a, b, c = machines = [machine("--personal") for _ in range(3)]
    shared, expected = a.add("Round 0"), {}
    steps = [
        "clone Clone._choose_branch before 1",
        "merging NoteMerger.merge_file after 2",
        "clone Clone.commit after 1",
        "clone Clone.push before 1",
        "clone Clone.push after 1",
    ]
    for number, step in enumerate(steps):
        for m, words in ((b, f"B {number}"), (b, f"B {number} too"), (a, f"A {number}")):
            expected[m.add(words)] = words
        b.share()
        a.edit(shared, f"Before kill {number}")
        command = [sys.executable, "-c", _DOOMED, *step.split()]
        assert subprocess.run(command, cwd=a.repo.path, env=os.environ | a.env).returncode == -signal.SIGKILL
        # An edit on top of a push that landed unrecorded must not look like a conflict with itself.
        a.edit(shared, f"After kill {number}")
    for m in (a, b, c):
        assert m.share()["conflicts"] == 0
    assert [m.notes(None) for m in machines] == [expected | {shared: "After kill 4"}] * 3
    assert hub.git("fsck", "--no-dangling") == ""
