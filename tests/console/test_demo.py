import os
import signal
import subprocess

import pytest

from hardwon.engine.jobs.demo import sample_store
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.records import CHAIN_STATUSES
from hardwon.engine.memories.status import last_live_by_client, read_status
from tests.console.terminal import Terminal
from tests.support.isolation import BIN


def test_the_sample_has_every_status_and_recalls_and_is_removed(throwaway_home):
    with sample_store() as (store, caller):
        status = read_status(store, caller)
    assert {name for name, count in status.chains.items() if count} == set(CHAIN_STATUSES)
    assert status.counts["recall"] >= 2
    assert not os.path.exists(store.home.data)
    assert not os.path.exists(caller.place.root)
    assert list(throwaway_home.iterdir()) == []


def test_the_sample_shows_several_clients_a_shell_a_brief_and_a_proposal():
    with sample_store() as (store, caller):
        assert set(last_live_by_client(store, caller)) == {"claude", "codex", "gemini", "pi", "zsh"}
        assert {chain.command: chain.status for chain in list_chains(store, caller)}["npm run build"] == "resolved"
        with store.reading() as db:
            assert {reason for (reason,) in db.execute("SELECT reason FROM recalls")} >= {"brief", "prompt", "error"}
            assert db.execute("SELECT action FROM proposals").get == "merge"


def test_the_sample_leaves_a_repository_named_by_the_environment_alone(repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(repo.path / ".git"))
        with sample_store() as (store, caller):
            assert read_status(store, caller).chains["flaky"] == 1
    assert repo.git("log", "--all", "--format=%s") == "Add the cart"


@pytest.mark.parametrize("ending", ["q", signal.SIGHUP])
def test_the_demo_leaves_nothing_behind_however_it_ends(throwaway_home, tmp_path, ending):
    with Terminal([BIN / "hardwon", "demo"], cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)}) as terminal:
        terminal.expect("make smoke")
        assert len(list(tmp_path.iterdir())) == 1
        if ending == "q":
            terminal.send("q")
        else:
            terminal.process.send_signal(ending)
        assert terminal.finish() == (0 if ending == "q" else 129)
    assert list(tmp_path.iterdir()) == list(throwaway_home.iterdir()) == []


def test_the_demo_ends_when_its_terminal_goes(tmp_path):
    terminal = Terminal([BIN / "hardwon", "demo"], cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)})
    try:
        terminal.expect("shop-api")
        os.close(terminal._master)
        assert terminal.process.wait(30) > 128
    finally:
        terminal.process.kill()
        terminal.process.wait()
    assert list(tmp_path.iterdir()) == []


def test_off_a_terminal_the_demo_says_what_it_needs():
    done = subprocess.run([BIN / "hardwon", "demo"], input="", capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs a terminal" in done.stderr
