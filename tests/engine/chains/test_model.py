"""Random histories in a project whose truth is known. Every line of every recall is held against that truth.

Each test of the project passes only while both of its files say "ready", and otherwise fails with one fixed error.
`HARDWON_SEEDS=500` plays more histories.
"""

import os
import random
import re
from collections import Counter
from dataclasses import dataclass

import pytest

from hardwon.engine.memories.chains import list_chains

# The last two once drew a false claim.
SEEDS = sorted({*range(int(os.environ.get("HARDWON_SEEDS", "10"))), 52, 82})
STEPS = 70
SUBJECTS = ("oven", "mixer")
PARTS = {subject: (f"{subject}.py", f"{subject}_power.py") for subject in SUBJECTS}
READY, UNSET = "ready", "unset"
SKIP = '    @unittest.skip("later")\n'
TEST = """import unittest

import {0}
import {0}_power


class Check(unittest.TestCase):
    def test_{0}(self):
        if {{{0}.{1}, {0}_power.{1}_POWER}} != {{"ready"}}:
            raise RuntimeError("{0} needs {1} and {1}_POWER")
"""


def line_of(path, word):
    return f'{path.removesuffix(".py").upper()} = "{word}"'


@dataclass
class Run:
    """What was true when one of the project's tests ran."""

    subject: str
    lines: set[str]
    passed: bool


class History:
    def __init__(self, agent, seed):
        self.repo, self.random = agent.repo, random.Random(seed)
        self.agents = [agent, agent.other("second")]
        self.runs, self.log, self.claims = [], [], Counter()
        self.repo.git("rm", "-q", "cart.py", "test_cart.py")
        for subject, paths in PARTS.items():
            self.repo.write(f"test_{subject}.py", TEST.format(subject, subject.upper()))
            for path, word in zip(paths, (UNSET, self.random.choice([READY, UNSET])), strict=True):
                self.repo.write(path, f"{line_of(path, word)}\n")
        self.repo.write("README.md", "A bakery.\n")
        self.repo.commit("Open the bakery")
        self.repo.git("branch", "side")

    def play(self):
        moves = {self.run_tests: 14, self.edit: 12, self.new_session: 4, self.restore: 2, self.commit: 2}
        moves |= dict.fromkeys([self.edit_prose, self.switch, self.revert, self.experiment, self.toggle_skip], 1)
        for move in self.random.choices(list(moves), list(moves.values()), k=STEPS):
            move(self.random.choice(self.agents))

    def shell(self, agent, command):
        self.log.append(f"{agent.session}: $ {command}")
        self.check(agent.run(command))

    def any_part(self):
        return self.random.choice([path for paths in PARTS.values() for path in paths])

    def lines(self):
        return {self.repo.read(path).strip() for paths in PARTS.values() for path in paths}

    def run_tests(self, agent):
        one = self.random.choice(SUBJECTS)
        arguments, chosen = self.random.choice([("", SUBJECTS), (" -v", SUBJECTS), (f" test_{one}", [one])])
        self.shell(agent, f"python3 -m unittest{arguments}" + self.random.choice(["", "", " 2>&1 | tail -40"]))
        for subject in chosen:
            if SKIP not in self.repo.read(f"test_{subject}.py"):
                needed = {line_of(path, READY) for path in PARTS[subject]}
                self.runs.append(Run(subject, self.lines(), needed <= self.lines()))

    def edit(self, agent):
        path = self.any_part()
        word = self.random.choice([READY, READY, READY, READY, UNSET, "warm", "cold"])
        old, new = self.repo.read(path).strip(), line_of(path, word)
        how = self.random.choice(["tool", "tool", "sed", "editor"])
        if old == new:
            return
        self.log.append(f"{agent.session}: {how}: {new}")
        if how == "tool":
            self.check(agent.edit(path, old, new))
        elif how == "sed":
            self.shell(agent, f"sed -i 's/{old}/{new}/' {path}")
        else:
            self.repo.write(path, f"{new}\n")

    def edit_prose(self, agent):
        self.check(agent.edit("README.md", "bakery", "fine bakery"))

    def toggle_skip(self, agent):
        path = f"test_{self.random.choice(SUBJECTS)}.py"
        old, new = (SKIP, "") if SKIP in self.repo.read(path) else ("    def test", f"{SKIP}    def test")
        self.log.append(f"{agent.session}: {'skip' if new else 'unskip'} {path}")
        self.check(agent.edit(path, old, new))

    def new_session(self, agent):
        self.agents[self.agents.index(agent)] = agent.other(f"session-{len(self.log)}")

    def restore(self, agent):
        self.shell(agent, self.random.choice([f"git restore {self.any_part()}", "git reset -q --hard"]))

    def commit(self, agent):
        self.shell(agent, "git commit -q --allow-empty -am Work")

    def revert(self, agent):
        if not self.repo.git("status", "--porcelain") and self.repo.git("log", "-1", "--format=%s") == "Work":
            self.shell(agent, "git revert --no-edit HEAD")

    def switch(self, agent):
        self.commit(agent)
        self.shell(agent, f"git switch -q {'main' if self.repo.git('branch', '--show-current') == 'side' else 'side'}")

    def experiment(self, agent):
        path = self.any_part()
        if self.repo.git("status", "--porcelain"):
            self.shell(agent, "git stash -q; python3 -m unittest; git stash pop -q")
        else:
            self.shell(agent, f"sed -i s/ready/unset/ {path}; python3 -m unittest; git checkout -q {path}")

    def check(self, recall):
        if recall:
            self.log.append(recall)
            for claim, is_true in Claims(self, recall).judged():
                self.claims[claim] += 1
                assert is_true, "\n".join([*self.log, f"False: {claim}"])


class Claims:
    def __init__(self, history, recall):
        self.repo, self.now, self.recall = history.repo, history.lines(), recall
        self.subject = re.search(r"RuntimeError: (\w+) needs", recall)[1]
        runs = [run for run in history.runs if run.subject == self.subject]
        self.failures = [run for run in runs if not run.passed]
        self.passes = [run for run in runs[runs.index(self.failures[0]) :] if run.passed] if self.failures else []
        self.fix = set(re.findall(r"(?m)^\+ (.*)", recall))
        self.needed = {line_of(path, READY) for path in PARTS[self.subject]}

    def judged(self):
        for line in self.recall.split("\n")[2:-2]:
            if not re.match(
                r"[+-] [A-Z_]+ = |- \(1 line not kept|\w+\.py:$|Tried without|The error: |\(and edits in", line
            ):
                yield self.judge(line)

    def judge(self, line):
        if line.startswith("This error was seen"):
            return "seen", bool(self.failures)
        if line == "It passed after this change:":
            has_passed = any(self.fix <= run.lines for run in self.passes)
            return "fix", has_passed and bool(self.fix & self.needed) and "README" not in self.recall
        if line.startswith("Another time it passed after a change to"):
            return "other fix", len(self.passes) > 1 and self.subject in line
        if tried := re.match(r"- \w+\.py \(\+1 -1\): \+ (\w+ = \"\w+\")", line):
            return "attempt", any(tried[1] in run.lines for run in self.failures) and tried[1] not in self.fix
        if edit := re.match(r"This edit to (\w+\.py) was already tried", line):
            return "repeat", any(self.repo.read(edit[1]).strip() in run.lines for run in self.failures)
        if made := re.match(r"Commit (\w+) made", line):
            return "commit", any(f"\n+{added}" in self.repo.git("show", made[1]) for added in self.fix)
        if line.startswith("That fix was reverted"):
            commit = re.search(r"by commit (\w+)", line)
            is_by_it = not commit or any(f"\n-{added}" in self.repo.git("show", commit[1]) for added in self.fix)
            return "reverted", is_by_it and not self.fix <= self.now
        if line.startswith("This working tree does not have it"):
            return "absent", not self.fix <= self.now
        if line.startswith(("That fix went stale", "This working tree already has")):
            return "in place", self.fix <= self.now
        if line.startswith("The error came back in spite of it"):
            return "came back", any(self.fix <= run.lines for run in self.failures)
        return f"a claim that cannot be true here: {line}", False


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    # Two edits of one size within a second would leave Python running the first.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.mark.parametrize("seed", SEEDS)
def test_every_claim_is_true(agent, store, person, seed):
    history = History(agent, seed)
    history.play()
    for chain in list_chains(store, person):
        assert chain.status != "flaky", "\n".join(history.log)
        if chain.status == "resolved":
            passed = {run.subject for run in history.runs if run.passed}
            assert {subject for subject in SUBJECTS if subject in str(chain.errors)} <= passed, "\n".join(history.log)


def test_the_histories_do_draw_claims(agent):
    history = History(agent, 0)
    for _ in range(3):
        history.play()
    assert history.claims.keys() >= {"seen", "fix", "attempt"}
