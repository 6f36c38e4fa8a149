import asyncio
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from hardwon.console.context import EXPLORE_SAMPLE
from hardwon.console.dialogs import model
from hardwon.engine.api import sync as api_sync
from hardwon.engine.embeddings.builtin import is_fetched
from hardwon.engine.jobs.sync import sync
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.targets import is_connected
from tests.support.isolation import ROOT
from tests.support.model import shared_model


@pytest.fixture(autouse=True)
def no_client_on_the_path(monkeypatch):
    monkeypatch.setattr(checks, "shutil", SimpleNamespace(which=lambda program: None))


@pytest.fixture
def settings(throwaway_home):
    file = throwaway_home / ".claude" / "settings.json"
    file.parent.mkdir()
    file.write_text('{\n  "model": "opus"\n}\n')
    return file


@pytest.fixture
def transcript(throwaway_home, repo):
    recorded = (ROOT / "tests/recorded/claude-transcripts/session.jsonl").read_text()
    file = throwaway_home / ".claude" / "projects" / "shop" / "session.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(recorded.replace("/home/dev/shop", str(repo.path)))


async def open_model_dialog(ui):
    await ui.app.main.action_perform("app.model")
    await ui.wait_until_idle()


async def test_connecting_shows_the_change_first_then_waits_for_an_event(console, settings, agent, repo):
    before = settings.read_text()
    async with console(size=(80, 24)) as ui:
        await ui.press("C")
        assert re.search("Claude Code +installed, not connected", ui.cursor)
        await ui.press("enter")
        assert "Nothing has been written yet" in ui.text
        assert '+   "hooks": {' in ui.text
        await ui.press("escape")
        assert settings.read_text() == before
        await ui.press("enter")
        await ui.press("enter")
        assert is_connected(str(repo.path))
        assert re.search("Claude Code +✓ connected", ui.cursor)
        await ui.press("escape")
        await ui.until("Waiting for your agent's first command")
        agent.report("echo first")
        await ui.until("echo first")
        assert "● capturing" in ui.lines[1]


async def test_every_installed_agent_is_connected_at_once_and_the_step_left_is_named(console, settings, repo):
    (settings.parents[1] / ".codex").mkdir()
    async with console(size=(80, 24)) as ui:
        await ui.press("C")
        assert re.search("All installed +Claude Code, Codex", ui.cursor)
        assert re.search("Gemini CLI +not installed", ui.text)
        await ui.press("enter")
        assert "Connect 2 agents?" in ui.text
        await ui.press("enter")
        assert "Hooks need review" in ui.text
        assert re.search("Codex +◦ waiting: Start `codex`, and approve", ui.cursor)
        await ui.press("enter")
        assert "/hooks" in ui.text
    assert is_connected(str(repo.path), "claude")
    assert not is_connected(str(repo.path), "codex")


async def test_settings_that_cannot_be_read_are_explained_and_left_alone(console, settings):
    settings.write_text('{"model": ')
    async with console() as ui:
        assert "its settings cannot be read" in ui.cursor
        await ui.press("v")
        assert "settings.json" in ui.text
        await ui.press("escape", "C")
        assert "its settings cannot be read" in ui.cursor
        await ui.press("enter")
        await ui.press("enter")
        assert "Cannot connect Claude Code" in ui.text
    assert settings.read_text() == '{"model": '


async def test_sessions_are_still_offered_when_capture_began_first(console, agent, transcript):
    agent.report("ls")
    async with console() as ui:
        assert "Press I to import" in ui.footer
        await ui.press("I")
        assert "Imported" in ui.text
    async with console() as ui:
        assert "Press I" not in ui.text


async def test_choosing_sample_data_ends_this_console_with_that_request(console):
    async with console() as ui:
        await ui.pilot.press("s")
    assert ui.app.return_value == EXPLORE_SAMPLE


async def test_live_says_why_nothing_is_captured(console, monkeypatch):
    monkeypatch.setenv("HARDWON_OFF", "1")
    async with console(size=(140, 30)) as ui:
        await ui.press("escape")
        assert "Nothing is being captured here." in ui.text
        assert "not capturing: HARDWON_OFF is set" in ui.lines[0]


async def test_a_fix_undone_while_the_console_was_closed_is_noticed(console, repo, fixed):
    repo.git("checkout", "cart.py", "test_cart.py")
    async with console() as ui:
        await ui.press("3")
        await ui.until("↶ reverted")


async def test_commits_alone_are_not_in_live_and_still_make_a_first_run(console, agent, store, person):
    assert sync(store, person.place).added["commit"]
    async with console() as ui:
        assert "Welcome to Hardwon" in ui.text
        agent.report("echo first")
        await ui.until("echo first")
        await ui.press("/", *"!zebra")
        assert "1 of 1 match" in ui.text
        assert len(ui.app.main.view.events.rows) == 1


async def test_the_model_is_fetched_only_after_its_offer_is_accepted(console, monkeypatch):
    tries, download = [], model.download_model
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(model, "download_model", lambda *given: (tries.append(given), download(*given)))
    async with console(size=(80, 24)) as ui:
        await ui.press("escape")
        await open_model_dialog(ui)
        assert "Nothing has been downloaded yet" in ui.text
        assert tries == []
        await ui.press("enter")
        assert "The model was not fetched" in ui.text
        assert len(tries) == 1


@pytest.mark.parametrize(("sample", "has_begun"), [(False, True), (True, True), (False, False)])
async def test_a_sync_is_started_except_for_the_sample_and_a_first_run_that_is_put_off(
    console, monkeypatch, agent, person, sample, has_begun
):
    started = []
    if has_begun:
        agent.report("ls")
    monkeypatch.setattr(api_sync, "start_background_sync", lambda home, place, sessions: started.append(place.root))
    async with console(sample=sample) as ui:
        await ui.press("escape")
        assert started == ([person.place.root] if has_begun and not sample else [])


@pytest.mark.parametrize("imported", [False, True])
async def test_its_sync_reads_sessions_only_after_a_first_import(
    console, monkeypatch, store, person, agent, transcript, imported
):
    asked = []
    agent.report("ls")
    monkeypatch.setattr(api_sync, "start_background_sync", lambda home, place, sessions: asked.append(sessions))
    sync(store, person.place, sessions=imported)
    async with console() as ui:
        await ui.press("escape")
        assert asked == [imported]


async def test_the_fetch_shows_its_progress_and_ends_with_the_model(console, monkeypatch, store):
    folder, go_on = Path(shared_model()), threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.split("/", 5)[5]
            go_on.wait(20 if name.endswith(".onnx") else 0)
            self.send_response(200)
            self.end_headers()
            self.wfile.write((folder / name).read_bytes())

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        async with console() as ui:
            await ui.press("escape")
            await open_model_dialog(ui)
            ui.app.post_message(ui.key("enter"))
            async with asyncio.timeout(20):
                while "0.7 of 23.7 MB" not in ui.text:
                    await asyncio.sleep(0.03)
            go_on.set()
            await ui.until("Fetched the model")
        hub.shutdown()
    assert is_fetched(store.home)
