"""The brief for a task, and which of its notes are possibly stale."""

import os
import time

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import write_private
from hardwon.engine.capture.pausing import pause
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.usage import usage_of
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.recall.task import task_brief
from tests.support.cart import TEST
from tests.support.repos import Repo
from tests.support.sessions import note

LESSON = "Approach: floats\nSymptom: a cent off\nCause: binary fractions\nEvidence: a run\nRetry when: never"


@pytest.fixture(autouse=True)
def no_model(store):
    write_private(store.home.config_file, b'[models]\nembeddings = "none"\n')


def ids(store, caller, **asked):
    return list(task_brief(store, caller, **asked).ids)


def test_lessons_and_dead_ends_come_first_with_what_was_tried(agent, store, person):
    decision = note(agent, "The cart is priced on the server", kind="decision", paths=("cart.py",))
    agent.run(TEST)
    agent.edit("cart.py", '"cost"]', '"cost"] * 1')
    agent.run(TEST)
    lesson = note(agent, "Floats lose cents", kind="lesson", body=LESSON, paths=("cart.py",))
    note(agent, "About something else", paths=("tax.py",))
    brief = task_brief(store, person, paths=["cart.py"])
    assert brief.ids == (lesson, list_chains(store, person)[0].id, decision)
    assert "\n  Approach: floats Symptom: a cent off" in brief.text
    assert "\n  Still failed after: cart.py +1 -1" in brief.text
    assert brief.text.startswith("<hardwon-recall>\nHistory from")


@pytest.mark.parametrize(
    "asked", ["src/billing/tax.py", "./src/billing", "src/", "tax.py", "{root}/src/billing/tax.py"]
)
def test_a_path_may_be_a_file_a_folder_or_absolute(agent, store, person, repo, asked):
    wanted = note(agent, "Rates come from the table", paths=("src/billing/tax.py",))
    note(agent, "Not this", paths=("docs/syntax.py",))
    assert ids(store, person, paths=[asked.format(root=repo.path)]) == [wanted]


def test_a_symbol_matches_as_a_whole_word_and_a_task_by_search(agent, store, person):
    total = note(agent, "Rounding happens once", body="Only order_total() may round.")
    note(agent, "order_totals is cached")
    assert ids(store, person, symbols=["order_total"]) == ids(store, person, symbols=["Cart.order_total()"]) == [total]
    assert ids(store, person, task="where does rounding happen") == [total]
    assert task_brief(store, person, "kubernetes ingress", ["nowhere.py"], ["(", "%"]).text == ""


@pytest.mark.parametrize("size", [1, 150, 300, 700, 2000])
def test_the_cap_is_in_bytes_and_headlines_come_before_details(agent, store, person, size):
    for number in range(6):
        note(agent, f"{number} 金額は整数で持つ", body="理由 " * 300, paths=("cart.py",))
    brief = task_brief(store, person, paths=["cart.py"], size=size)
    assert len(brief.text.encode()) <= size
    assert (len(brief.ids), brief.left_out) == {1: (0, 6), 150: (0, 6), 300: (2, 4)}.get(size, (6, 0))
    assert ("理由" in brief.text) == (size == 2000)


def test_the_person_is_shown_only_what_an_agent_would_be(agent, store, person):
    note(agent, "A candidate", pending=True, paths=("cart.py",))
    change_notes(store, person, "done", [note(agent, "Finished", kind="todo", paths=("cart.py",))])
    agent.report("go build", 1, "./cart.py:9:2: undefined: total")
    served = note(agent, "Served", paths=("cart.py",))
    assert ids(store, person, paths=["cart.py"]) == ids(store, person.as_agent(), paths=["cart.py"]) == [served]
    with store.reading() as db:
        assert usage_of(db, served).served == 1
    pause(store, person, project_only=False)
    assert task_brief(store, person, paths=["cart.py"]).text == ""


class TestStaleness:
    def is_stale(self, store, folder):
        text = task_brief(store, Caller.at(str(folder)), symbols=["Rates"]).text
        assert "Rates" in text
        return "possibly stale" in text

    def change(self, repo):
        repo.write("src/tax.py", "rate = 2\n")
        os.utime(repo.path / "src/tax.py", (time.time() + 5,) * 2)

    @pytest.fixture(params=["src/tax.py", "src", "src/*.py"])
    def noted(self, request, agent, repo):
        repo.write("src/tax.py", "rate = 1\n")
        repo.git("add", ".")
        repo.git("commit", "-m", "Add tax")
        note(agent, "Rates are whole", paths=(request.param,))
        time.sleep(0.02)  # A file's time may lag the clock by a tick.

    def test_a_change_marks_it_whether_or_not_it_is_committed(self, noted, store, repo):
        assert not self.is_stale(store, repo.path)
        self.change(repo)
        assert self.is_stale(store, repo.path)
        repo.git("commit", "-am", "Raise the rate")
        assert self.is_stale(store, repo.path)

    def test_an_older_commit_that_arrives_later_marks_it(self, agent, store, repo, monkeypatch):
        repo.git("switch", "-c", "theirs")
        self.change(repo)
        repo.commit("Raise the rate")
        repo.git("switch", "main")
        repo.write("src/tax.py", "rate = 1\n")
        repo.commit("Add tax")
        note(agent, "Rates are whole", paths=("src/tax.py",))
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{time.time() + 60:.0f} +0000")
        repo.git("reset", "--hard", "theirs")
        os.utime(repo.path / "src/tax.py", (time.time() + 5,) * 2)
        assert self.is_stale(store, repo.path)

    def test_a_deletion_marks_it(self, noted, store, repo):
        (repo.path / "src/tax.py").unlink()
        assert self.is_stale(store, repo.path)

    def test_a_touch_a_new_worktree_and_other_files_do_not(self, noted, store, repo, tmp_path):
        os.utime(repo.path / "src/tax.py", (time.time() + 5,) * 2)
        repo.write("cart.py", "")
        repo.git("commit", "-am", "Empty the cart")
        repo.git("worktree", "add", str(tmp_path / "fresh"))
        assert not self.is_stale(store, repo.path)
        assert not self.is_stale(store, tmp_path / "fresh")

    def test_a_file_that_does_not_exist_yet_does_not(self, agent, store, repo):
        note(agent, "Rates need a module", kind="todo", paths=("src/rates.py",))
        assert not self.is_stale(store, repo.path)

    def test_outside_git_the_files_time_decides(self, agent, store, tmp_path):
        folder = Repo(tmp_path / "plain")
        folder.write("src/tax.py", "rate = 1\n")
        note(agent.other(repo=folder), "Rates are whole", paths=("src/tax.py",))
        assert not self.is_stale(store, folder.path)
        self.change(folder)
        assert self.is_stale(store, folder.path)
