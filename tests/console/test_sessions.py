import asyncio
import os
import re
from datetime import UTC, datetime

import pytest

from hardwon.console.render.blocks import no_highlight
from hardwon.console.render.markdown import Markdown
from hardwon.console.widgets import session_list
from hardwon.console.widgets.session_list import SessionList
from hardwon.engine.base.locks import job_lock
from hardwon.engine.jobs.demo import sample_store
from hardwon.engine.sessions.reading import list_sessions, session_events
from hardwon.engine.store.first_run import save_import_percent
from hardwon.engine.store.progress import save_embedding_progress
from tests.console.driver import running
from tests.console.terminal import Terminal
from tests.support.agent import HOUR, WallClock
from tests.support.isolation import BIN
from tests.support.sessions import turn

SMALL = (80, 24)


@pytest.fixture
def talked(agent):
    turn(agent, "Why does the cart test fail?", by_person=True)
    turn(agent, "I will **run** it.")
    agent.run("python test_cart.py")
    agent.edit("cart.py", '"cost"', '"price"')
    agent.run("python test_cart.py")
    turn(agent, "The key was misnamed.")


@pytest.fixture
def long_session(agent, store):
    with store.writing():
        for number in range(220):
            turn(agent, f"Do step {number} of the migration", by_person=True)
            turn(agent, f"Step {number} is done." + " The zebra table moved." * (number % 100 == 7))


@pytest.fixture
def codex(tmp_path, monkeypatch):
    """A program of that name, which prints its arguments."""
    program = tmp_path / "bin" / "codex"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "codex got: $*"\nexit 7\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:/usr/bin:/bin")


async def test_it_opens_on_sessions_unless_an_agent_is_at_work(console, talked, agent):
    async with console(on=None) as ui:
        assert ui.cursor.endswith("Why does the cart test fail? ✓ passing")
        agent.clock = WallClock()
        turn(agent, "One more thing came up.", by_person=True)
        await ui.until("One more thing came up.")
        assert ui.cursor.endswith("● at work")
    async with console(on=None) as ui:
        assert "Live: all sessions" in ui.text
    turn(agent, "That is done too.")
    async with console(on=None) as ui:
        assert ui.cursor.endswith("✓ passing")


async def test_the_list_is_by_day_and_pages_through_any_number(console, agent, store):
    agent.clock.now = int(datetime(2026, 3, 1, 0, 30, tzinfo=UTC).timestamp() * 1000)
    with store.writing():
        for number in range(72):
            turn(agent.other(f"session-{number}"), f"Look into ticket {number} today", by_person=True)
            agent.clock.now += HOUR
    async with console(on=None, size=SMALL, now=lambda: datetime(2026, 3, 4, 9, tzinfo=UTC)) as ui:
        assert "Yesterday" in ui.lines[3] and "1 of 72" in ui.text
        await ui.press(*"j" * 24)
        assert "ticket 47" in ui.cursor and "Monday 2 March" in ui.text
        await ui.press("G", "enter")
        assert "You     Look into ticket 0 today" in ui.text


async def test_calls_fold_into_a_line_that_opens_to_output_and_diffs(console, talked):
    async with console(on=None, size=(120, 44)) as ui:
        assert ui.style_of("run it").bold and "**" not in ui.text
        await ui.press("enter", "]", "]", "]")
        assert ui.cursor == "▸ edited cart.py +1 -1, python failed, then passed"
        assert "Traceback" not in ui.text
        await ui.press("enter")
        assert "KeyError: 'cost'" in ui.text and '"price"' in ui.text
        await ui.press("enter")
        assert '"price"' not in ui.text
        await ui.press("v", "o")
        assert '"price"' in ui.text and ui.cursor.startswith("Session claude")
        await ui.press("j", "j", "j", "j", "enter")
        assert "first failure" in ui.text


async def test_each_subagents_work_has_one_fold_however_their_calls_mix(console, agent):
    turn(agent, "Survey the project", by_person=True)
    for command in ("ls", "pwd"):
        for name in ("one", "two"):
            agent.other(agent_id=name).report(f"{command} {name}")
    async with console(on=None, size=SMALL) as ui:
        await ui.press("enter", "G", "enter")
        assert ui.text.count("Subagent: ran 2 commands (ls, pwd)") == 2
        assert "ls two" in ui.text and "pwd two" in ui.text and "ls one" not in ui.text


@pytest.mark.parametrize(
    "text", ["[b]list[str][/b] <div>", "pkg/__init__.py", r"C:\_new\*", "&#27;[2J &amp;", "[note]: kept", "one\ntwo"]
)
def test_markdown_loses_nothing_that_is_plain_text(text):
    assert "\n".join(line.plain for line in Markdown(text).lines(60, no_highlight)) == text


def test_emphasis_nested_without_end_is_shown_as_it_was_typed():
    assert Markdown("*a " * 2000 + "b* " * 2000).lines(60, no_highlight)[0].plain.startswith("*a *a ")


def test_markdown_fits_its_width_and_shows_control_characters():
    table = f"| a | b |\n|-|-|\n| {'wide ' * 20} | 2 |"
    text = f"# Plan\n\n- [x] a\x1b[2J\n- [ ] {'long ' * 20}\n\n{table}\n\n```sh\n\x07\n```"
    lines = Markdown(text).lines(30, no_highlight)
    assert max(line.cell_len for line in lines) <= 30
    assert [line.plain for line in lines[:3]] == ["Plan", "", "✓ a␛[2J"] and lines[-1].plain == "│ ␇"
    assert sum(line.plain.count("wide") for line in lines) == 20


async def test_a_long_session_is_paged_and_searched_from_end_to_end(console, long_session):
    async with console(on=None, size=SMALL) as ui:
        await ui.press("enter", "G")
        assert ui.cursor == "Agent Step 219 is done." and len(ui.app.main.view.reader.rows) < 150
        await ui.press(*"k" * 40)
        assert ui.cursor == "Agent Step 199 is done."
        await ui.press("/", *"ZEBRA", "enter")
        assert "Step 207" in ui.cursor and "match 3 of 3" in ui.text
        await ui.press("n")
        assert "Step 7 " in ui.cursor and "match 1 of 3" in ui.text
        await ui.press("N", "N")
        assert "Step 107" in ui.cursor
        await ui.press("escape", "}", "y")
        assert ui.app.clipboard == "Do step 108 of the migration"
        await ui.press("escape", "enter")
        assert "step 108" in ui.cursor


async def test_a_search_ranks_marks_weak_matches_and_opens_at_the_turn(console, long_session, agent):
    turn(agent.other("other"), "Polish the dining table", by_person=True)
    async with console(on=None, size=SMALL, sample=True) as ui:
        await ui.press("/", *"zebra table moved", "enter")
        assert "Do step 0" in ui.cursor
        assert ui.find("Best matches")[1] < ui.find("Weak matches")[1] < ui.find("Polish")[1]
        await ui.press("enter")
        assert "The zebra table moved" in ui.cursor
        await ui.press("escape", "/", "ctrl+u", *"qqqq", "enter")
        assert "No session has any of those words" in ui.text


async def test_the_reader_follows_a_running_session_only_from_its_end(console, talked, agent):
    async with console(on=None, size=SMALL) as ui:
        await ui.press("enter", "G")
        turn(agent, "Now the docs.")
        await ui.until("Now the docs.")
        assert ui.cursor == "Now the docs."
        await ui.press("k")
        turn(agent, "And the changelog.")
        await ui.until("And the changelog.")
        assert ui.cursor == "The key was misnamed."


async def test_it_says_when_conversations_are_not_kept(without_conversations, console, fixed):
    async with console(on=None, size=SMALL) as ui:
        assert "Conversations are not kept" in ui.text and "config set sources.conversations true" in ui.text
        await ui.press("enter")
        assert "None were kept of this session" in ui.text


async def test_a_turn_or_the_whole_session_is_copied_and_forgotten(console, talked, store, person):
    async with console(on=None) as ui:
        await ui.press("Y")
        assert "## Agent\n\nI will **run** it." in ui.app.clipboard and "```diff" in ui.app.clipboard
        await ui.press("enter", "G", "d")
        await ui.press(*"forget", "enter")
        await ui.press("escape")
        assert "misnamed" not in ui.text and "edited cart.py" in ui.cursor
        assert len(session_events(store, person, "first")) == 5
        await ui.press("escape", "d")
        assert "Forget this session? Nothing has been erased yet" in ui.text
        await ui.press(*"forget", "enter")
        await ui.press("escape")
        assert "No agent is connected yet" in ui.text and not list_sessions(store, person)
        await ui.press("C")
        assert type(ui.app.screen).__name__ == "ConnectDialog"


async def test_an_event_a_chain_and_a_commit_each_lead_to_their_session():
    with sample_store() as (store, caller):
        async with running(store, caller, size=SMALL, sample=True) as ui:
            await ui.press("k", "k", "s")
            assert "Round cart totals half up" in ui.lines[2] and "✎ edit src/cart/total.py" in ui.cursor
            await ui.press("3", "/", *"test_invoice", "enter", "s")
            assert "Get the invoice tests green" in ui.lines[2]
            await ui.press("6", *"Write exports as UTF-8, and send the cart as JSON", "enter")
            await ui.click("✓ commit")
            await ui.press("s")
            assert "Mend the export and checkout" in ui.lines[2]
            await ui.click("Write exports as UTF-8", times=2)
            assert "Commit" in ui.lines[0] and "src/orders/export.py" in ui.text
            await ui.press("escape", "2", "/", *"client:zsh", "enter", "s")
            assert "your own shell" in ui.text


async def test_a_client_that_is_not_installed_is_named_and_the_console_stays(console, talked, codex):
    async with console(on=None) as ui:
        await ui.press("c")
        assert "Claude Code is not installed. Press C for another client." in ui.footer


def test_continuing_leaves_the_console_for_the_client(talked, codex, repo):
    with Terminal([BIN / "hardwon"], cwd=repo.path, env=os.environ) as terminal:
        terminal.expect("cart test fail")
        terminal.send("C")
        terminal.expect("not on the PATH")
        terminal.send("\r")
        terminal.expect("codex got: ")
        assert terminal.finish() == 7


def test_a_change_of_branch_is_shown_in_time_to_stop(talked, codex, repo):
    repo.git("checkout", "-qb", "other")
    with Terminal([BIN / "hardwon", "continue", "--in", "codex"], cwd=repo.path, env=os.environ) as terminal:
        shown = terminal.expect("ctrl+c to stop")
        assert "its folder is now on other" in shown and "codex got" not in shown
        terminal.expect("codex got: ")


async def test_a_line_leads_to_the_session_that_wrote_it_at_its_edit(console, talked, agent, repo):
    turn(agent.other("second"), "Look at cart.py:2 and cart.py:1 again", by_person=True)
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("w")
        assert "PATH:LINE" in ui.footer
        await ui.press(*"cart.py:2", "enter")
        assert "Wrote that line" in ui.text and "asked  Why does the cart test fail?" in ui.text
        await ui.press("enter")
        assert 'i["price"]' in ui.cursor
        await ui.press("w", *"cart.py:1", "enter")
        assert "No session is known to have written it." in ui.text and "It is from commit" in ui.text
        assert "enter read" not in ui.footer
        await ui.press("w", *"web/cart.py:2", "enter")
        assert "is no file or commit" in ui.text and "Wrote that line" not in ui.text


async def test_a_line_has_the_day_of_its_edit_and_not_of_a_later_prompt(console, talked, agent, repo):
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("w", *"cart.py:2", "enter")
        day = ui.cursor.split()[:2]
    repo.git("checkout", "-qb", "later")
    agent.clock.now += 40 * 24 * HOUR
    turn(agent, "Remind me why the price is used", by_person=True)
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("w", *"cart.py:2", "enter")
        assert ui.cursor.split()[:2] == day and "later" not in ui.cursor


async def test_hits_are_marked_until_the_model_has_ranked_them(console, talked, monkeypatch):
    has_answered, by_meaning = asyncio.Event(), SessionList._load_by_meaning

    async def held_back(sessions):
        await has_answered.wait()
        await by_meaning(sessions)

    monkeypatch.setattr(SessionList, "_load_by_meaning", held_back)
    async with console(on="sessions", size=SMALL) as ui:
        typing = asyncio.create_task(ui.press("/", *"cart", "enter"))
        async with asyncio.timeout(20):
            while "still ranking… 1 of 1" not in ui.text:
                await asyncio.sleep(0.02)
        has_answered.set()
        await typing
        assert "1 of 1" in ui.text and "still ranking" not in ui.text


async def test_hits_are_marked_while_sessions_are_being_embedded(console, talked, store):
    with store.writing() as db:
        save_embedding_progress(db, 2, 5)
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("/", *"cart", "enter")
        await ui.until("40% indexed")
        with store.writing() as db:
            save_embedding_progress(db, 5, 5)
        await ui.until("indexed", gone=True)


async def test_the_rows_above_the_cursor_stay_in_sight_after_an_erasure(console, talked, agent):
    for number in range(30):
        turn(agent.other(f"newest-{number}"), f"Raise the limit to {number}", by_person=True)
    agent.report("echo quokka-7741")
    turn(agent, "That is all.")
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("down", "D", *"quokka-7741", "enter")
        await ui.press(*"forget", "enter")
        await ui.press("escape")
        assert "limit to 29" in ui.cursor and "Why does the cart" in ui.text


@pytest.mark.parametrize(("keys", "most_ranked"), [(["enter"], 20), (["enter"], 1), ([], 20)])
async def test_a_better_hit_that_comes_later_takes_neither_the_reader_nor_the_cursor(
    console, talked, agent, monkeypatch, keys, most_ranked
):
    monkeypatch.setattr(session_list, "_MOST_RANKED", most_ranked)
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("/", *"cart walrus", "enter")
        await ui.press(*keys)
        turn(agent.other("better"), "The cart has a walrus in it", by_person=True)
        ui.app.main.view.reload()
        await ui.wait_until_idle()
        await ui.press("C")
        assert "Why does the cart test fail?" in ui.text and "has a walrus" not in ui.text


async def test_an_answer_without_prose_is_summed_up_by_its_heading(console, talked, agent):
    turn(agent, "---\n\n## Results of the search\n\n### Functions\n- `total`\n- `price`")
    async with console(on="sessions") as ui:
        assert re.search(r"Ended +Results of the search *[│┃]", ui.text)


@pytest.mark.parametrize(("imported", "first"), [(40, "Round the totals"), (None, "Why does the cart")])
async def test_the_cursor_stays_on_top_only_while_an_import_fills_the_list(
    console, talked, agent, store, imported, first
):
    if imported:
        with store.writing() as db:
            save_import_percent(db, imported)
    with job_lock(store.home, "import"):
        async with console(on="sessions", size=SMALL) as ui:
            turn(agent.other("newer"), "Round the totals", by_person=True)
            await ui.until("Round the totals")
            assert first in ui.cursor


async def test_a_long_request_is_wrapped_so_that_its_reason_shows(console, agent):
    turn(agent, "Read the price, and not the cost, " * 4 + "because costs are gone", by_person=True)
    agent.edit("cart.py", '"cost"', '"price"')
    async with console(on="sessions", size=SMALL) as ui:
        await ui.press("w", *"cart.py:2", "enter")
        assert "costs are gone" in ui.text


async def test_why_can_be_asked_where_the_console_opened_on_live(console, talked):
    async with console(on="live", size=SMALL) as ui:
        await ui.press("w", *"cart.py:2", "enter")
        assert "Wrote that line" in ui.text


async def test_erase_in_the_palette_asks_for_a_value_and_does_not_take_the_row(console, talked):
    async with console(on="sessions") as ui:
        await ui.press(":", *"erase")
        await ui.until("Forget a value")
        await ui.press("enter")
        await ui.until("Value (hidden)")


@pytest.mark.parametrize(("word", "title"), [("erase", "Forget"), ("secret", "Forget a value"), ("why", "Ask why")])
async def test_the_palette_knows_the_words_of_the_manual(console, talked, word, title):
    async with console(on="sessions") as ui:
        await ui.press(":", *word)
        await ui.until(title)
        assert "Filter a list" not in ui.text
