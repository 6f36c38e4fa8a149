"""The git hooks, run by real commits."""

import glob
import os
import subprocess
import time

import pytest

from hardwon.engine.base.locks import job_lock
from hardwon.engine.capture.pausing import pause
from hardwon.engine.memories.status import list_drops
from hardwon.engine.store.git_hook_runs import last_git_hook_run
from tests.support.cart import TEST
from tests.support.cli import ask
from tests.support.hooked import UNDOES, commit, set_up, undo_a_fix


@pytest.fixture
def undone(agent, repo):
    undo_a_fix(agent)
    set_up(repo)


@pytest.mark.parametrize(
    "arguments", [["-a"], ["cart.py"], ["--include", "cart.py"], ["-a", "--amend", "--allow-empty"]]
)
def test_it_sees_what_each_form_of_commit_stages_and_only_warns(undone, repo, arguments):
    status, said = commit(repo, *arguments)
    assert (status, UNDOES in said, repo.git("log", "-1", "--format=%s")) == (0, True, "Change it")


def test_a_partial_commit_is_not_blamed_for_what_stays_staged(undone, repo):
    repo.write("test_cart.py", "pass\n")
    repo.git("add", "cart.py")
    assert commit(repo, "test_cart.py") == (0, "")


def test_strict_stops_the_commit_until_it_is_overridden(undone, repo):
    repo.git("config", "hardwon.strict", "yes")
    head = repo.git("rev-parse", "HEAD")
    status, said = commit(repo, "-a")
    assert (status, UNDOES in said, repo.git("rev-parse", "HEAD")) == (1, True, head)
    assert "git -c hardwon.strict=false commit" in said
    assert commit(repo, "-a", settings=["-c", "hardwon.strict=false"])[0] == 0


def test_every_worktree_is_covered(agent, repo, tmp_path):
    other = repo.add_worktree(tmp_path / "with space", "feature")
    undo_a_fix(agent.other(repo=other))
    set_up(repo)
    assert UNDOES in commit(other, "-a")[1]


def test_concluding_a_merge_warns_only_of_what_was_resolved(agent, repo):
    repo.git("switch", "-qc", "side")
    repo.write("cart.py", repo.read("cart.py") + "# theirs\n")
    repo.write("test_cart.py", repo.read("test_cart.py") + "# theirs\n")
    repo.commit("Theirs")
    repo.git("switch", "-q", "main")
    repo.write("cart.py", ours := repo.read("cart.py") + "# ours\n")
    repo.commit("Ours")
    agent.run(TEST)
    set_up(repo)
    assert subprocess.run(["git", "merge", "side"], cwd=repo.path, capture_output=True).returncode == 1
    repo.write("cart.py", ours + "# theirs\n")
    status, said = commit(repo, "-a")
    assert (status, "warning: cart.py changes lines that an error names" in said, "other file" in said) == (
        0,
        True,
        False,
    )


@pytest.mark.parametrize("fault", ["uninstalled", "script", "store", "config", "paused", "off"])
def test_nothing_but_a_warning_disturbs_even_a_strict_commit(undone, repo, store, person, monkeypatch, fault):
    repo.git("config", "hardwon.strict", "true")
    script = repo.path / ".git" / "hardwon-hook"
    store.close()
    {
        "uninstalled": lambda: script.write_text(script.read_text().replace("/bin/hardwon-hook", "/gone")),
        "script": script.unlink,
        "store": lambda: os.truncate(store.home.store_file, 50),
        "config": lambda: repo.write(".hardwon/config.toml", "["),
        "paused": lambda: pause(store, person, project_only=True),
        "off": lambda: monkeypatch.setenv("HARDWON_OFF", "1"),
    }[fault]()
    assert commit(repo, "-a") == (0, "")
    assert {drop.client for drop in list_drops(store.home)} == ({"git"} if fault in ("store", "config") else set())


def test_a_commit_and_a_merge_are_each_synced_in_the_background(repo, store, person, monkeypatch):
    def wait_for(commits):
        deadline = time.monotonic() + 90
        while ask(repo, "status")["counts"].get("commit", 0) < commits or is_running():
            assert time.monotonic() < deadline
            time.sleep(0.2)

    def is_running():
        return store.home.data in subprocess.check_output(["ps", "-Aww", "-o", "args="], text=True)

    repo.git("switch", "-qc", "side")
    repo.write("side.py", "x = 1\n")
    repo.commit("Add a side")
    repo.git("switch", "-q", "main")
    set_up(repo)
    monkeypatch.delenv("HARDWON_BACKGROUND_SYNC")
    assert last_git_hook_run(store.home, person.place.repository) is None
    repo.write("cart.py", "x = 2\n")
    # As if a sync that began before the commit were still running.
    with job_lock(store.home, "sync"):
        assert commit(repo, "-a") == (0, "")
        while not glob.glob(store.home.path("cache", "sync-*.lock")):
            assert is_running()
            time.sleep(0.1)
    wait_for(2)
    repo.git("merge", "--no-edit", "side")
    wait_for(3)
    assert last_git_hook_run(store.home, person.place.repository)
