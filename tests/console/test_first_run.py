import re

import pytest

from hardwon.console.desk import EXPLORE_SAMPLE
from hardwon.hooks.setup.claude import is_connected
from tests.support.isolation import ROOT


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


async def test_connecting_shows_the_change_first_then_waits_for_an_event(console, settings, agent, repo):
    before = settings.read_text()
    async with console(size=(80, 24)) as ui:
        assert "~/hardwon/hardwon.db" in ui.text
        await ui.press("enter")
        assert "Nothing has been written yet" in ui.text
        assert '+   "hooks": {' in ui.text
        await ui.press("escape")
        assert settings.read_text() == before
        await ui.press("enter")
        await ui.press("enter")
        assert is_connected(str(repo.path))
        await ui.until("Claude Code is connected")
        agent.report("echo first")
        await ui.until("echo first")
        assert "capturing, last" in ui.lines[0]


async def test_settings_that_cannot_be_read_are_explained_and_left_alone(console, settings):
    settings.write_text('{"model": ')
    async with console() as ui:
        await ui.press("enter")
        await ui.press("enter")
        assert "Cannot connect Claude Code" in ui.text
    assert settings.read_text() == '{"model": '


async def test_the_first_run_offers_this_projects_sessions_and_imports_them(console, transcript):
    async with console(size=(80, 24)) as ui:
        assert "1 transcript found" in ui.text
        await ui.press("j", "enter")
        assert re.search(r"Added \d+ commands, \d+ edit", ui.text)
        await ui.press("enter")
        assert "✓ imported" in ui.text
        await ui.press("escape")
        await ui.press("/", *"status:fail")
        assert "✗ fail" in ui.cursor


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
        await ui.press("j", "j")
        await ui.pilot.press("enter")
    assert ui.app.return_value == EXPLORE_SAMPLE


async def test_live_says_why_nothing_is_captured(console, monkeypatch):
    monkeypatch.setenv("HARDWON_OFF", "1")
    async with console() as ui:
        await ui.press("escape")
        assert "Nothing is being captured here." in ui.text
        assert "not capturing: HARDWON_OFF is set" in ui.lines[0]


async def test_a_fix_undone_while_the_console_was_closed_is_noticed(console, repo, fixed):
    repo.git("checkout", "cart.py")
    async with console() as ui:
        await ui.press("2")
        await ui.until("↶ reverted")
