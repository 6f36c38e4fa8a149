import os
import shutil

import apsw
from textual import events

from hardwon.engine.base.calls import Origin, ShellCall
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import StoreBusyError
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.store.spool import count_drop
from tests.support.agent import Agent
from tests.support.repos import Repo


def steps(agent, count, start=0):
    for number in range(start, start + count):
        agent.report(f"echo step-{number:03}")


async def test_an_event_from_the_installed_hook_appears_and_is_followed(console, agent, repo):
    steps(agent, 3)
    async with console() as ui:
        Agent(repo).report("echo from-the-hook")
        await ui.until("from-the-hook")
        assert "from-the-hook" in ui.cursor
        assert "following" in ui.text


async def test_moving_up_pauses_and_arrivals_never_move_the_cursor(console, agent):
    steps(agent, 40)
    async with console(size=(80, 24)) as ui:
        await ui.press("k", "k")
        before = ui.find("step-037")
        steps(agent, 12, start=40)
        await ui.until("paused, 12 new below, G to follow")
        assert "step-037" in ui.cursor
        assert ui.find("step-037") == before
        await ui.press("G")
        assert "step-051" in ui.cursor
        assert "following" in ui.text


async def test_paging_reaches_every_row_of_a_history_longer_than_what_is_held(console, agent):
    steps(agent, 200)
    async with console(size=(80, 24)) as ui:
        await ui.press(*["pageup"] * 7, "k")
        assert "step-065" in ui.cursor
        await ui.press("g", "j")
        assert "step-001" in ui.cursor
        await ui.press(*"j" * 130)
        assert "step-131" in ui.cursor
        assert len(ui.app.main.view.events.rows) < 100


async def test_an_old_event_that_arrives_late_takes_its_place_in_time(console, agent):
    steps(agent, 3)
    async with console() as ui:
        await ui.press("k")
        agent.clock.now -= 2500
        agent.report("echo latecomer")
        await ui.until("latecomer")
        assert ui.find("step-000")[1] < ui.find("latecomer")[1] < ui.find("step-001")[1]
        assert "step-001" in ui.cursor


async def test_a_row_on_screen_gains_its_chain_and_an_erased_one_goes(console, agent, store):
    agent.run("python test_cart.py")
    agent.edit("cart.py", '"cost"', '"price"')
    agent.report("echo hush-hush")
    async with console(size=(200, 30)) as ui:
        await ui.press("f")
        assert "chain" not in ui.lines[ui.find("✎ edit")[1]]
        agent.run("python test_cart.py")
        await ui.until("chain resolved")
        assert "chain" in ui.lines[ui.find("✎ edit")[1]]
        assert ui.text.count("hush-hush") == 2
        with store.writing() as db:
            db.execute("DELETE FROM events WHERE command LIKE '%hush%'")
        await ui.until("hush-hush", gone=True)


async def test_a_told_row_shows_and_copies_exactly_what_the_agent_got(console, agent, fixed):
    agent.edit("cart.py", '"price"', '"cost"')
    recall = agent.other("second").run("python test_cart.py")
    async with console(size=(200, 50)) as ui:
        assert "» told" in ui.cursor
        await ui.press("enter", "z", "y")
        assert all(line in ui.text for line in recall.splitlines())
        assert ui.app.clipboard == recall


async def test_a_dropped_call_is_a_gap_row_and_shows_in_the_header(console, agent, store):
    steps(agent, 1)
    async with console() as ui:
        count_drop(store.home, "claude", "the payload was too large")
        await ui.until("! gap")
        assert "the payload was too large" in ui.cursor
        assert "1 dropped" in ui.lines[0]


async def test_a_filter_counts_its_matches_and_escape_clears_it(console, agent):
    steps(agent, 12)
    async with console(size=(80, 24)) as ui:
        await ui.press("/", *"step-00 !007q", "backspace", "enter", "k")
        assert "9 of 12 match" in ui.text
        assert "step-008" in ui.cursor
        assert "step-007" not in ui.text
        await ui.press("/", *"xyz !nothing absent")
        assert "0 of 12 match. Esc clears." in ui.text
        await ui.press("ctrl+u", *"status:sour")
        assert 'There is no status "sour"' in ui.text
        await ui.press("escape")
        assert "step-011" in ui.text


async def test_captured_text_is_never_markup(console, agent):
    command = "pytest 'tests/test_paths.py::test_join[/tmp]' -k 'list[str] [b'"
    agent.report(command, 1, "FAILED tests/test_paths.py::test_join[/tmp] - KeyError: '[/]'\n1 failed in 1s")
    async with console(size=(200, 30)) as ui:
        await ui.press("/", *"[/tmp]", "enter")
        assert "KeyError: '[/]' (test_join[/tmp])" in ui.cursor
        assert command in ui.text
        await ui.press("3")
        assert "test_join[/tmp]" in next(line for line in ui.lines if "Chain " in line)


async def test_find_highlights_output_and_steps_through_the_matches(console, agent):
    output = "\n".join(f"line {n} {'needle' if n in (2, 30) else 'hay'}" for n in range(32))
    agent.report("./check", 1, output)
    async with console(size=(80, 24)) as ui:
        await ui.press("enter", "/", *"NEEDLE", "enter")
        assert "match 1 of 2" in ui.text
        assert "line 30" not in ui.text
        await ui.press("n")
        assert "match 2 of 2" in ui.text
        assert "line 30 needle" in ui.text
        assert ui.style_of("needle").underline
        await ui.press("N", "escape")
        assert "line 2 needle" in ui.text
        assert not ui.style_of("needle").underline


async def test_copy_is_unabridged_and_takes_the_marked_rows(console, agent):
    long = "echo " + "word " * 300 + "end"
    steps(agent, 3)
    agent.report(long)
    async with console(size=(80, 24)) as ui:
        await ui.press("y")
        assert ui.app.clipboard == long
        assert "Copied the command" in ui.footer
        await ui.press("g", "space", "j", "space", "y")
        assert ui.app.clipboard == "echo step-000\necho step-002"
        await ui.press("escape", "g", "Y")
        assert "```console\n$ echo step-000\n```" in ui.app.clipboard


async def test_the_mouse_selects_opens_scrolls_and_drags(console, agent):
    steps(agent, 40)
    async with console(size=(80, 24)) as ui:
        await ui.click("step-030")
        assert "step-030" in ui.cursor
        ui.app.post_message(events.MouseScrollUp(None, 20, 5, 0, 0, 0, False, False, False, 20, 5))
        await ui.until("step-018")
        x, y = ui.find("step-025")
        await ui.pilot.hover(offset=(x, y))
        await ui.pilot.mouse_down(offset=(x, y))
        await ui.pilot.hover(offset=(x + 7, y))
        await ui.pilot.mouse_up(offset=(x + 7, y))
        await ui.press("y")
        assert ui.app.clipboard == "step-025"
        await ui.click("step-022", times=2)
        assert "$ echo step-022" in ui.text
        await ui.click("esc back")
        await ui.click("Chains")
        assert "No failed commands yet." in ui.text


async def test_an_unavailable_action_says_why(console, agent):
    steps(agent, 1)
    async with console() as ui:
        await ui.press("c")
        assert "in no chain" in ui.footer
        await ui.press("L")
        assert "is for Chains. Press 3" in ui.footer


async def test_other_projects_show_only_when_asked_for(console, agent, tmp_path):
    steps(agent, 1)
    agent.other(repo=Repo.create(tmp_path / "blog")).report("echo elsewhere")
    async with console() as ui:
        assert "elsewhere" not in ui.text
        await ui.press("P")
        assert "blog echo elsewhere" in ui.cursor


async def test_a_damaged_store_looks_broken_rather_than_empty(console, agent, store):
    steps(agent, 1)
    store.close()
    with open(store.home.store_file, "wb") as file:
        file.write(b"not a database" * 500)
    async with console() as ui:
        assert "The store cannot be read." in ui.text
        assert "store unusable" in ui.lines[0]
        shutil.move(store.home.store_file, store.home.store_file + ".damaged")
        await ui.until("No agent is connected yet.")


async def test_a_write_lock_leaves_the_console_usable_and_spooled_events_follow(console, agent, store, repo):
    steps(agent, 3)
    async with console() as ui:
        holder = apsw.Connection(store.home.store_file)
        holder.execute("BEGIN IMMEDIATE")
        Agent(repo).report("echo was-spooled")
        await ui.press("g")
        assert "step-000" in ui.cursor
        holder.close()
        await ui.until("was-spooled")


async def test_an_open_console_never_blocks_a_checkpoint(console, store, fixed):
    async with console(size=(200, 50)) as ui:
        await ui.press("/", "c", "enter", "3")
        assert store.connection().execute("PRAGMA wal_checkpoint(TRUNCATE)").get == (0, 0, 0)


async def test_a_busy_store_keeps_its_rows_on_screen_with_their_age(console, agent, store, monkeypatch):
    def busy():
        raise StoreBusyError("Another process is holding the store.")

    steps(agent, 3)
    async with console() as ui:
        with monkeypatch.context() as patch:
            patch.setattr(store, "reading", busy)
            await ui.until("store busy, ")
            assert "step-002" in ui.cursor
        await ui.until("store busy", gone=True)


async def test_copy_also_reaches_the_systems_clipboard(console, agent, tmp_path, monkeypatch):
    program = tmp_path / "pbcopy"
    program.write_text(f"#!/bin/sh\ncat > {tmp_path}/clipboard\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    agent.report("echo café")
    async with console() as ui:
        await ui.press("y")
    assert (tmp_path / "clipboard").read_text() == "echo café"


async def test_rows_name_their_client_once_there_are_two_and_can_be_filtered_by_it(console, agent, repo, store):
    agent.report("echo first")
    async with console(size=(80, 24)) as ui:
        assert "claude" not in ui.text
        Recorder(store).record(ShellCall(Origin("codex", "other", now(), str(repo.path), call_id="c"), "make it", 0))
        await ui.until("make it")
        assert "claude  echo first" in ui.text and "codex   make it" in ui.text
        await ui.press(*"/client:cod", "enter")
        assert "make it" in ui.text and "echo first" not in ui.text
