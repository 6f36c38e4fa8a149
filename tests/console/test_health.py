"""The Health view, and what the header says of it."""

import asyncio
import os
import re
import threading
from datetime import UTC, datetime

import pytest

from hardwon.console import monitor
from hardwon.engine.health import storage
from hardwon.engine.health.usage import read_usage
from hardwon.engine.search.quoting import estimate_tokens
from hardwon.engine.store.progress import save_embedding_progress
from hardwon.engine.store.word_index import index_new_events
from tests.support.agent import HOUR, Agent
from tests.support.cart import TEST, solve
from tests.support.cli import ask
from tests.support.repos import Repo


@pytest.fixture(autouse=True)
def prompt_checks(monkeypatch):
    monkeypatch.setattr(monitor, "_FIRST_CHECK_SECONDS", 0.01)


def meet_again(agent, session):
    """Have another session run into the error, where the fix is missing."""
    agent.repo.git("checkout", "cart.py")
    return agent.other(session).run(TEST)


async def test_a_failure_shows_in_the_header_and_goes_once_corrected(console, fixed, repo):
    ask(repo, "setup", "claude", "codex", "--apply", "--yes")
    with open(os.path.expanduser("~/.codex/config.toml"), "a") as config:
        config.write("\n[features]\nhooks = false\n")
    async with console() as ui:
        await ui.until("✗ failing: Codex")
        await ui.click("failing")
        assert ui.cursor.startswith("✗ fail Codex")
        assert "Remedy    Remove the setting." in ui.text
        await ui.press("/", *"claude", "enter")
        assert ui.cursor.startswith("✓ ok Claude Code Working. Last event")
        ask(repo, "setup", "codex", "--undo", "--yes")
        await ui.press("r")
        assert "● capturing" in ui.lines[0]
        assert "✗" not in ui.lines[0]


async def test_the_header_shows_how_far_embedding_has_come(console, fixed, store):
    async with console() as ui:
        with store.writing() as db:
            save_embedding_progress(db, 2, 5)
        await ui.until("embedding 40%")
        with store.writing() as db:
            save_embedding_progress(db, 5, 5)
        await ui.until("embedding", gone=True)


async def test_a_slow_checks_failure_stays_in_the_header_in_other_views(console, fixed, store):
    index_new_events(store)
    with store.writing() as db:
        db.execute("DELETE FROM words")
    async with console(size=(80, 24)) as ui:
        await ui.press("8")
        await ui.press("2")
        assert " 8Health✗ " in ui.lines[0] and ui.lines[1].startswith(" shop │ ✗ failing: Search index")


async def test_keys_work_during_a_slow_check_which_stops_on_leaving(console, fixed, monkeypatch):
    began, stopped = threading.Event(), threading.Event()

    def endless(store, full):
        began.set()
        try:
            with store.reading() as db:
                db.execute("WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n").fetchall()
        finally:
            stopped.set()

    monkeypatch.setattr(storage, "check_integrity", endless)
    async with console() as ui:
        ui.app.post_message(ui.key("8"))
        assert await asyncio.to_thread(began.wait, 30)
        await ui.pilot.pause(0.1)
        assert "checking…" in ui.text
        assert "Search index" in ui.text
        await ui.press("2")
        assert await asyncio.to_thread(stopped.wait, 30)
        assert "✗" not in ui.lines[0]


async def test_it_reports_on_a_store_that_cannot_be_read(console, fixed, store):
    store.close()
    os.truncate(store.home.store_file, 50)
    async with console() as ui:
        await ui.press("8")
        assert ui.cursor.startswith("✗ fail Store")
        assert "hardwon recover" in ui.text


@pytest.mark.parametrize("width", [80, 93, 94, 100])
async def test_the_header_fits_80_columns_with_every_tab_the_project_and_the_state(
    console, fixed, repo, propose, width
):
    ask(repo, "setup", "claude", "--apply", "--yes")
    propose("Prices are in cents")
    async with console(size=(width, 24)) as ui:
        tabs = "1Sessions 2Live 3Chains 4Review(1) 5Notes 6Search 7Goals 8Health 9Recipes"
        assert re.match(rf" {re.escape(tabs)}\s+shop (│ )?● capturing", ui.text)
        await ui.click("Recipes")
        assert "━ Recipes ━" in ui.text


async def test_a_connected_shell_counts_as_capture(console, fixed, repo):
    ask(repo, "setup", "bash", "--apply", "--yes")
    async with console(size=(60, 16)) as ui:
        assert ui.lines[0].split() == "1Sessions 2Live 3Chains 4Review 5Notes 6Search 7 8 9".split()
        assert ui.lines[1].startswith(" shop │ ● capturing")


async def test_usage_is_one_key_away_on_a_narrow_screen_and_its_text_is_no_markup(console, agent):
    for session in ("a", "b"):
        agent.other(session).report("pytest", 1, "FAILED t.py::test_join[/tmp] - assert [b] == 2\n1 failed in 0.1s")
    async with console(size=(80, 24)) as ui:
        await ui.press("8")
        assert "30 days: 2 commands, 2 failed; 0 recalls" in ui.text
        await ui.press("v")
        assert "t.py::test_join[/tmp]" in ui.text
        assert "2 runs, 2 sessions" in ui.text


def test_usage_counts_this_projects_days_errors_and_tokens(agent, store, person, tmp_path):
    agent.clock.now -= 40 * 24 * HOUR
    agent.report("make", 2, "make: *** No rule to make target 'old'.  Stop.")
    agent.clock.now += 38 * 24 * HOUR
    solve(agent)
    agent.clock.now += 24 * HOUR
    recall = meet_again(agent, "second")
    Agent(Repo.create(tmp_path / "other"), store, agent.clock).run(TEST)
    usage = read_usage(store, person, datetime.fromtimestamp(agent.clock.now / 1000, UTC))
    assert [(day.commands, day.failures, day.recalls) for day in usage.days if day.commands] == [(2, 1, 0), (1, 1, 1)]
    [error] = usage.errors
    assert ("KeyError" in error.text, error.runs, error.sessions, bool(error.chain)) == (True, 2, 2, True)
    assert [(part.reason, part.recalls, part.tokens) for part in usage.spending] == [
        ("error", 1, estimate_tokens(recall))
    ]
