"""Random days of edits, pauses, denials, forgets, failures and syncs leave no byte of excluded text anywhere."""

import itertools
import os
import random

import pytest

from hardwon.engine.base.home import write_private
from hardwon.engine.memories.events import list_events
from hardwon.hooks.mcp.answers import answer
from tests.support.agent import Agent, WallClock
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.cli import ask
from tests.support.disk import on_disk

SEEDS = range(int(os.environ.get("HARDWON_FUZZ_SEED", "0")) * 1000, 10**9)[
    : 6 * int(os.environ.get("HARDWON_FUZZ", "1"))
]
STEPS = 45
TRACKED = ("cart.py", "plans.py", "vault/deals.py")


class Day:
    """Plays one person and their agents. Each line that they write has a word of its own, by which it is traced."""

    def __init__(self, repo, store, person, seed, monkeypatch):
        self.repo, self.store, self.person, self.monkeypatch = repo, store, person, monkeypatch
        self.random = random.Random(seed)
        self.sessions = (f"session-{number}" for number in itertools.count())
        self.agent = Agent(repo, store, WallClock(), next(self.sessions))
        self.is_paused = self.is_denied = False
        # Words that must be nowhere, and those that must be nowhere until they are committed.
        self.excluded, self.uncommitted = set(), set()
        # By word: the session whose edit tool wrote it. And all the words that were seen to be stored.
        self.observed, self.stored = {}, set()
        self.vault_words, self.served = set(), []
        repo.write("plans.py", "# Plans\n")
        repo.write("vault/deals.py", "# Deals\n\n\ndef close():\n    return {}['deal']\n")
        repo.commit("Add plans")

    def step(self):
        writes = [self.edit_with_a_tool, self.edit_in_an_editor, self.edit_with_sed, self.edit_off_the_record]
        runs = [self.run, self.run, self.run_in_the_vault, self.break_or_mend, self.start_a_session]
        others = [self.drop_a_file, self.pause_or_resume, self.pause_or_resume, self.forget, self.deny, self.sync]
        self.random.choice([*writes, *writes, *runs, *runs, *others, self.commit, self.restore, self.stash_and_pop])()

    def word(self):
        return "zq" + "".join(self.random.choices("bcdfghjklmnprstvw", k=10))

    def rewrite(self, *, is_unobserved=False):
        """Return a file, and its text with a comment added, reworded or removed."""
        name, word = self.random.choice(TRACKED), self.word()
        lines = self.repo.read(name).splitlines()
        comments = [at for at, line in enumerate(lines) if line.startswith("# about ")]
        how = self.random.choice(["add", "add", "reword", "remove"] if comments else ["add"])
        if how == "add":
            lines.insert(self.random.randint(0, len(lines)), f"# about {word}")
        elif how == "reword":
            lines[self.random.choice(comments)] += f" and {word}"
        else:
            del lines[self.random.choice(comments)]
        if name.startswith("vault/"):
            self.vault_words.add(word)
            self.excluded |= {word} if self.is_denied else set()
        if self.is_paused or is_unobserved:
            self.uncommitted.add(word)
        return name, "\n".join(lines) + "\n", word

    def edit_with_a_tool(self):
        name, text, word = self.rewrite()
        self.served.append(self.agent.write(name, text))
        self.observed[word] = self.agent.session

    def edit_in_an_editor(self):
        self.repo.write(*self.rewrite()[:2])

    def edit_with_sed(self):
        word = self.word()
        self.uncommitted |= {word} if self.is_paused else set()
        self.served.append(self.agent.run(f"sed -i '1a # about {word}' plans.py"))

    def edit_off_the_record(self):
        name, text, _ = self.rewrite(is_unobserved=True)
        with self.monkeypatch.context() as off:
            off.setenv("HARDWON_OFF", "1")
            hooked = Agent(self.repo, session=next(self.sessions))
            if self.random.random() < 0.5:
                hooked.write(name, text)
            else:
                self.repo.write(name, text)
                hooked.report("./generate.sh")

    def drop_a_file(self):
        word = self.word()
        self.repo.write(self.random.choice([".vault_pass", "list.csv", "notes.md", "scratch.py"]), f"# {word}\n")
        self.excluded.add(word)

    def run(self):
        self.served.append(self.agent.run(TEST))

    def run_in_the_vault(self):
        """The traceback quotes the denied file."""
        self.served.append(
            self.agent.run('python3 -Bc \'import importlib as i; i.import_module("vault" + "." + "deals").close()\'')
        )

    def break_or_mend(self):
        text = self.repo.read("cart.py")
        text = text.replace(BROKEN, FIXED) if BROKEN in text else text.replace(FIXED, BROKEN)
        self.random.choice([self.agent, self.repo]).write("cart.py", text)
        self.run()

    def start_a_session(self):
        self.agent = self.agent.other(next(self.sessions))
        self.served.append(self.agent.send(hook_event_name="SessionStart", source="startup"))

    def pause_or_resume(self):
        ask(self.repo, "resume" if self.is_paused else "pause")
        self.is_paused = not self.is_paused

    def deny(self):
        if not self.is_denied:
            write_private(self.store.home.config_file, b'privacy.deny_paths = ["vault/"]')
            ask(self.repo, "scrub", "--yes")
            self.excluded |= self.vault_words | {"{}['deal']"}
            self.is_denied = True

    def forget(self):
        stored = on_disk(self.store.home.data, sorted(self.observed)) if self.observed else []
        if not stored:
            return
        word, how = self.random.choice(stored), self.random.choice(["value", "--regex", "--id", "--session"])
        if how in ("value", "--regex"):
            ask(self.repo, "forget", *([word] if how == "value" else [how, f"zq+{word[2:]}"]), "--yes")
            self.excluded.add(word)
            return
        # An id or a session erases memories, so every one that has quoted the word is chosen.
        while holding := [event for event in list_events(self.store, self.person, limit=0) if word in repr(event)]:
            by_session = how == "--session" and holding[0].session
            ask(self.repo, "forget", *(["--session", by_session] if by_session else ["--id", holding[0].id]), "--yes")
        if word not in self.repo.git("log", "-p"):
            self.uncommitted.add(word)

    def sync(self):
        if not self.is_paused:
            ask(self.repo, "sync", "--no-embed")

    def commit(self):
        self.repo.git("commit", "--allow-empty", "-qam", "Carry on")
        self.uncommitted -= {word for word in self.uncommitted if word in self.repo.git("show")}

    def restore(self):
        self.served.append(self.agent.run(f"git restore {self.random.choice(TRACKED[:2])}"))

    def stash_and_pop(self):
        if self.repo.git("status", "--porcelain", "-uno"):
            self.agent.run("git stash -q")
            self.run()
            self.agent.run("git stash pop -q")

    def ask_as_an_agent(self):
        events = [event.id for event in list_events(self.store, self.person.as_agent(), limit=20)]
        questions = [("search", {"query": "about"}), ("failures", {}), ("recent", {}), ("brief", {"task": "cart"})]
        for tool, arguments in questions + [("get", {"ids": events})] * bool(events):
            self.served.append(answer(str(self.repo.path), tool, arguments)["text"])

    def leaks(self):
        """Return the excluded words that are in the home, or were served since the last look."""
        words, served = sorted(self.excluded | self.uncommitted), "".join(filter(None, self.served))
        self.served = []
        found = on_disk(self.store.home.data, [*words, *self.observed]) if words or self.observed else []
        self.stored.update(found)
        return [word for word in words if word in found or word in served]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_byte_of_excluded_text_is_ever_stored_or_served(repo, store, person, monkeypatch, seed):
    day = Day(repo, store, person, seed, monkeypatch)
    day.edit_with_a_tool()
    for number in range(STEPS):
        assert day.leaks() == [], f"before step {number}"
        day.step()
        if number % 5 == 4:
            day.ask_as_an_agent()
    assert day.leaks() == []
    assert day.stored and day.excluded | day.uncommitted
