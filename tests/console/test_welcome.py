"""The first run's one question, and what follows from each answer."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from hardwon.console import first_run
from hardwon.console.dialogs import welcome
from hardwon.engine.access.caller import Caller
from hardwon.engine.api.first_run import FirstRun
from hardwon.engine.api.handle import Handle
from hardwon.engine.base import config_writer
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.settings import load_settings
from hardwon.engine.jobs.background import run_job
from hardwon.engine.sessions.browsing import session_endings
from hardwon.hooks.setup import checks, codex
from hardwon.hooks.setup.targets import TARGETS, is_connected
from tests.console.driver import configure, running
from tests.console.terminal import Terminal
from tests.support.cli import ask
from tests.support.isolation import BIN
from tests.support.past_sessions import past_session

SLIP = [("python seed.py", "bash: line 1: python: command not found"), "python3 seed.py"]


@pytest.fixture(autouse=True)
def fetches(monkeypatch):
    """No client is on the path, and each fetch of the model is recorded and fails."""
    monkeypatch.setattr(checks, "shutil", SimpleNamespace(which=lambda program: None))
    tried = []

    def download(*given):
        tried.append(given)
        raise HardwonError("The hub is down.")

    monkeypatch.setattr(first_run, "download_model", download)
    return tried


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    return tmp_path / "blog"


@pytest.fixture
def history(repo, blog):
    past_session("old", repo.path, 1, "Seed the shop", SLIP)
    past_session("new", repo.path, 9, "Round the totals", SLIP)
    past_session("post", blog, 20, "From now on, always write titles in sentence case.")
    (Path.home() / ".codex").mkdir()


@pytest.fixture
def no_model(store):
    configure(store, '[models]\nembeddings = "none"\n')


async def test_two_keys_connect_every_agent_and_read_the_newest_session(console, history, repo, no_model):
    async with console(size=(80, 24), on=None) as ui:
        assert re.search(r"\[x\] Connect Claude Code.*\n.*\[x\] Connect Codex", ui.text)
        assert "3 sessions in 2 projects" in ui.text
        assert not is_connected(str(repo.path))
        await ui.press("enter", "enter")
        await ui.until("Finished what new was asked")
    assert is_connected(str(repo.path), "claude")
    assert TARGETS["codex"].connection(str(repo.path)).is_registered


async def test_the_diff_is_one_key_away_and_putting_it_off_changes_nothing(console, history, store, person, fetches):
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("v")
        assert "~/.claude/settings.json" in ui.text
        assert '+   "hooks": {' in ui.text
        await ui.press("escape", "escape")
        assert "Press I to import" in ui.text
    assert not (Path.home() / ".claude" / "settings.json").exists()
    assert (session_endings(store, person.in_all_projects()), fetches) == ([], [])
    async with console(on=None) as ui:
        assert "Welcome to Hardwon" in ui.text


async def test_what_is_unticked_is_not_done_and_the_question_is_not_asked_again(console, history, store, repo, fetches):
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("j", "space", "j", "space", "j", "space", "j", "space", "enter")
        await ui.until("Waiting for your agent's first command")
    assert is_connected(str(repo.path), "claude")
    assert list((Path.home() / ".codex").iterdir()) == []
    assert not load_settings(store.home)["sources.conversations"]
    # As a connected agent's next session would.
    run_job(store.home, str(repo.path))
    assert (session_endings(store, Caller.at(str(repo.path)).in_all_projects()), fetches) == ([], [])
    async with console(on=None) as ui:
        assert "Welcome" not in ui.text
        assert "transcript" not in ui.footer
    ask(repo, "import", "--agents")
    past_session("later", repo.path, 25)
    run_job(store.home, str(repo.path))
    assert session_endings(store, Caller.at(str(repo.path)))[0].id == "later"


async def test_a_model_that_cannot_be_fetched_is_said_once(console, fetches):
    async with console(size=(80, 24), on=None) as ui:
        assert "24 MB model from huggingface.co" in ui.text
        await ui.press("enter")
        await ui.until("The model was not fetched")
        while FirstRun(ui.app.context.handle).is_model_wanted():
            await ui.wait_until_idle()
    async with console(on=None):
        assert len(fetches) == 1


@pytest.mark.parametrize(("keys", "state"), [(("G", "space"), "ok"), ((), "warn")])
async def test_a_missing_model_is_a_warning_only_if_it_was_wanted(console, fetches, repo, keys, state):
    async with console(size=(80, 24), on=None) as ui:
        await ui.press(*keys, "enter")
    assert [check["state"] for check in ask(repo, "doctor")["checks"] if check["name"] == "embeddings"] == [state]


async def test_it_shows_what_it_found_and_each_finding_leads_to_its_view(console, history, no_model):
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("enter")
        await ui.until("Imported 3 sessions in 2 projects")
        assert re.search("1 recurring slip +`python` failed", ui.text)
        assert re.search("2 notes to review +Recurring: python", ui.text)
        await ui.press("f", "enter")
        assert "━ Recipe " in ui.text
        await ui.press("1")
        assert "Imported" not in ui.text
        await ui.press("f", "G", "enter")
        assert "Candidate 1 of 1" in ui.text
        assert ui.lines[1].startswith(" blog ")
    async with console(on=None) as ui:
        assert "Round the totals" in ui.text
        assert "Imported" not in ui.text


async def test_a_forget_takes_the_findings_off_the_screen(console, history, no_model):
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("enter")
        await ui.until("`python3` worked")
        forget = [BIN / "hardwon", "forget", "python3", "--yes"]
        await asyncio.to_thread(subprocess.run, forget, check=True, capture_output=True)
        await ui.until("python3", gone=True)


async def test_a_client_that_needs_approval_is_waiting_until_it_has_it(console, history, no_model, monkeypatch):
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("enter")
        await ui.until("◦ Codex waiting")
        assert "Start `codex`, and approve the hooks" in ui.text
        assert "failing" not in ui.lines[1]
        monkeypatch.setattr(codex, "_approvals", lambda hooks, config: {"PostToolUse": "trusted"})
        await ui.until("● connected")
        assert "Codex" not in "".join(ui.lines[:-1])


@pytest.mark.parametrize("folder", ["home", "empty"])
async def test_a_folder_with_no_sessions_opens_on_those_of_all_projects(store, history, no_model, tmp_path, folder):
    (tmp_path / "empty").mkdir()
    person = Caller.at(str(Path.home() if folder == "home" else tmp_path / "empty"))
    async with running(store, person, on=None) as ui:
        await ui.press("enter")
        await ui.until("Imported 3 sessions")
        assert "From now on" in ui.cursor
    async with running(store, person, on=None) as ui:
        assert "Sessions: all projects" in ui.text
        await ui.press("5", "a", *"Use tabs", "ctrl+s")
        assert re.search(("general" if folder == "home" else "empty") + " +Use tabs", ui.cursor)


async def test_an_import_that_was_interrupted_is_carried_on_by_the_next_console(console, history, store, person):
    FirstRun(Handle(store, person)).save_answer(wants_model=False)
    FirstRun(Handle(store, person)).begin_import()
    async with console(on=None) as ui:
        await ui.until("Imported 3 sessions")


async def test_an_empty_list_offers_only_the_steps_that_are_left(console, history, no_model):
    shutil.rmtree(Path.home() / ".claude" / "projects")
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("enter")
        await ui.until("Codex is waiting for you")
        assert "to connect" not in ui.text
        assert "import" not in ui.text


async def test_importing_one_project_offers_the_others(console, history, agent):
    agent.report("ls")
    async with console(size=(80, 24)) as ui:
        await ui.press("I")
        assert "Your other projects have 1 session." in ui.text
        await ui.press("enter")
        await ui.until("From now on")


def test_the_import_goes_on_after_the_console_has_quit(store, person, history, repo, no_model):
    environment = {name: value for name, value in os.environ.items() if name != "HARDWON_BACKGROUND_SYNC"}
    with Terminal([BIN / "hardwon"], cwd=repo.path, env=environment, size=(80, 24)) as terminal:
        terminal.expect("3 sessions in 2 projects")
        terminal.send("\rq")
        assert terminal.finish() == 0
    first, give_up = FirstRun(Handle(store, person)), time.monotonic() + 60
    while first.import_state().is_running:
        assert time.monotonic() < give_up
        time.sleep(0.1)
    assert len(session_endings(store, person.in_all_projects())) == 3


def test_a_key_typed_before_the_question_is_drawn_does_not_answer_it(store, person, history, repo, no_model):
    with Terminal([BIN / "hardwon"], cwd=repo.path, env=dict(os.environ), size=(80, 24)) as terminal:
        terminal.expect("\x1b[?1049h")
        terminal.send("\r")
        terminal.expect("3 sessions in 2 projects")
        terminal.send("q")
        assert terminal.finish() == 0
    assert not is_connected(str(repo.path))
    assert FirstRun(Handle(store, person)).is_due()


async def test_read_only_settings_stop_only_an_answer_that_would_change_them(console, history, no_model, monkeypatch):
    def refuse(path, *given, **options):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(config_writer, "write_file", refuse)
    async with console(size=(80, 24), on=None) as ui:
        await ui.press("G", "space", "enter")
        assert "Cannot write" in ui.text
        await ui.press("space", "enter")
        await ui.until("Imported 3 sessions")


@pytest.mark.parametrize(
    ("size", "last"), [((80, 24), "Search by meaning"), ((120, 40), "Search by"), ((60, 16), "4 more")]
)
async def test_no_step_is_out_of_sight_without_a_word(console, history, monkeypatch, size, last):
    installed = {name: replace(target, is_installed=lambda: True) for name, target in list(welcome.AGENTS.items())[:10]}
    monkeypatch.setattr(welcome, "AGENTS", installed)
    async with console(size=size, on=None) as ui:
        assert "to do what is ticked" in ui.text
        assert last in ui.text


async def test_a_file_that_cannot_be_read_is_mentioned(console, history, no_model):
    database = Path.home() / ".local/share/opencode/opencode.db"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"SQLite format 3\0" + b"x" * 9000)
    async with console(on=None) as ui:
        await ui.press("enter")
        await ui.until("Some sessions could not be imported")


async def test_a_client_that_writes_its_settings_meanwhile_is_still_connected(console, history, repo, no_model):
    state = Path.home() / ".claude" / "settings.json"
    state.write_text('{"model": "opus"}')
    async with console(on=None) as ui:
        state.write_text('{"model": "haiku"}')
        await ui.press("enter")
    assert is_connected(str(repo.path), "claude")
    assert json.loads(state.read_text())["model"] == "haiku"
