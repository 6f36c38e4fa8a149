import os
import subprocess
import time

import pytest

from hardwon.engine.base.locks import job_lock
from hardwon.engine.capture import job_starter
from hardwon.engine.capture.job_starter import start_background_sync
from hardwon.engine.capture.pausing import pause
from hardwon.engine.jobs.background import run_job
from tests.support.agent import run_hook
from tests.support.recorded import payload


@pytest.fixture(autouse=True)
def allowed(throwaway_home, monkeypatch):
    monkeypatch.delenv("HARDWON_BACKGROUND_SYNC")


@pytest.fixture
def started(monkeypatch):
    commands = []
    monkeypatch.setattr(job_starter, "_detach", commands.append)
    return commands


def test_a_session_start_syncs_in_a_process_that_then_exits(repo, store, stored):
    def is_running():
        return store.home.data in subprocess.check_output(["ps", "-Aww", "-o", "args="], text=True)

    repo.write("json.py", "raise SystemExit('a module of the project was run')\n")
    assert run_hook(payload(1, repo.path), cwd=repo.path) is None
    deadline = time.monotonic() + 60
    while (not stored("commit") or is_running()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert (len(stored("commit")), len(stored("patch")), is_running()) == (1, 2, False)


def test_it_starts_only_every_few_minutes(store, person, started):
    assert [start_background_sync(store.home, person.place) for _ in range(2)] == [True, False]
    earlier = time.time() - job_starter.INTERVAL_SECONDS - 1
    os.utime(job_starter.stamp_file(store.home, person.place.root), (earlier, earlier))
    assert start_background_sync(store.home, person.place)
    assert len(started) == 2


@pytest.mark.parametrize("switch", ["pause", "off", "variable", "setting", "excluded", "broken"])
def test_each_switch_keeps_it_from_starting(store, person, started, configure, monkeypatch, switch):
    {
        "pause": lambda: pause(store, person, project_only=True),
        "off": lambda: monkeypatch.setenv("HARDWON_OFF", "1"),
        "variable": lambda: monkeypatch.setenv("HARDWON_BACKGROUND_SYNC", "0"),
        "setting": lambda: configure("[sources]\nbackground = false\n"),
        "excluded": lambda: configure(f'[privacy]\nexclude_dirs = ["{person.place.root}"]\n'),
        "broken": lambda: configure("["),
    }[switch]()
    assert (start_background_sync(store.home, person.place), started) == (False, [])


def test_a_second_process_leaves_and_lets_the_next_trigger_try(store, person, stored, started):
    start_background_sync(store.home, person.place)
    with job_lock(store.home, "sync"):
        run_job(store.home, person.place.root)
    assert stored("commit") == []
    assert start_background_sync(store.home, person.place)
