import gc
import subprocess

import apsw
import pytest
from rich.text import Text
from textual import events
from textual.strip import Strip

from hardwon.console.actions import VIEWS
from hardwon.console.render.blocks import Document
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.memories.records import ChainRecord, EventRecord, NoteRecord
from hardwon.engine.memories.status import paused_for
from tests.support.isolation import BIN

SECRET = "zanzibar"
AGREE = (*"forget", "enter")


@pytest.fixture
def elsewhere(repo):
    """Runs a command in a second process."""
    return lambda *words: subprocess.run([BIN / "hardwon", *words], cwd=repo.path, check=True, capture_output=True)


@pytest.fixture
def commands(store, person):
    return lambda: [event.command for event in reversed(list_events(store, person))]


async def test_nothing_is_erased_until_the_word_is_typed(console, agent, commands):
    agent.report("echo kept")
    agent.report(f"echo {SECRET}")
    async with console(size=(80, 24)) as ui:
        await ui.press("d")
        assert "ERASE   1 command" in ui.text
        assert ui.style_of("[ Cancel ]").reverse
        await ui.press("enter")
        assert "Nothing was erased" in ui.footer
        await ui.press("d")
        await ui.press(*"forge", "enter")
        await ui.click("( Erase )")
        assert len(commands()) == 2
        await ui.press("t")
        await ui.click("[ Erase ]")
        assert "Forgotten: 1 command." in ui.text
        assert SECRET not in ui.text
        await ui.press("enter")
        assert "echo kept" in ui.cursor
    assert commands() == ["echo kept"]


async def test_marked_rows_chains_notes_and_candidates_can_be_forgotten(console, fixed, write, propose, store, person):
    kept = write("Kept")
    write("One")
    write("Two")
    propose("Three")
    async with console() as ui:
        for keys in ("3d", "4d", "5  d"):
            await ui.press(*keys)
            await ui.press(*AGREE)
            await ui.press("escape")
    assert list_chains(store, person) == []
    assert [note.id for note in list_notes(store, person)] == [kept]


async def test_a_hidden_value_is_highlighted_and_can_be_masked(console, agent, commands):
    agent.report(f"deploy --for {SECRET}")
    async with console(size=(80, 24)) as ui:
        await ui.press(":", *"forget a value", "enter", "z", "enter")
        assert "too short" in ui.text
        ui.app.post_message(events.Paste(SECRET[1:].upper()))
        await ui.wait_until_idle()
        assert "•" * 8 + " " in ui.text
        await ui.press("enter")
        assert ui.style_of(SECRET).underline
        await ui.press("tab", "space")
        assert "MASK    1 command" in ui.text
        await ui.press(*AGREE)
        assert "found no trace" in ui.text
    assert commands() == ["deploy --for <redacted>"]


async def test_a_pasted_value_keeps_all_its_lines(console, write, store, person):
    kept = write("Only the first line", body=f"{SECRET} one")
    write("Both lines", body=f"{SECRET} one\nand two")
    async with console(view="notes") as ui:
        await ui.press("D")
        ui.app.post_message(events.Paste(f"{SECRET} one\rand two"))
        await ui.press("enter")
        await ui.press(*AGREE)
    assert [note.id for note in list_notes(store, person)] == [kept]


async def test_selected_text_is_forgotten_as_a_value(console, agent, write, store, person):
    write(f"The customer is {SECRET}")
    agent.report(f"echo {SECRET} twice")
    async with console() as ui:
        x, y = ui.find(SECRET)
        await ui.pilot.hover(offset=(x, y))
        await ui.wait_until_idle()
        await ui.pilot.mouse_down(offset=(x, y))
        await ui.pilot.hover(offset=(x + len(SECRET) - 1, y))
        await ui.pilot.mouse_up(offset=(x + len(SECRET) - 1, y))
        await ui.press("d")
        assert "1 command, 1 note" in ui.text


async def test_a_changed_plan_is_shown_and_asked_again(console, agent, commands):
    agent.report(f"echo {SECRET}")
    async with console() as ui:
        await ui.press("D", *SECRET, "enter")
        agent.report(f"ping {SECRET}")
        await ui.press(*AGREE)
        assert "This is the new plan" in ui.text
        assert "ERASE   2 commands" in ui.text
        assert "( Erase )" in ui.text
        assert len(commands()) == 2
        await ui.press(*AGREE)
    assert commands() == []


async def test_the_receipt_owns_up_to_a_blocked_purge(console, agent, store):
    agent.report(f"echo {SECRET}")
    store.busy_timeout = 0.5
    reader = apsw.Connection(store.home.store_file)
    reader.execute("BEGIN; SELECT count(*) FROM events").fetchall()
    async with console() as ui:
        await ui.press("d")
        await ui.press(*AGREE)
        assert "The purge was blocked" in ui.text
    reader.close()


async def test_the_receipt_names_a_file_that_still_holds_the_value(console, agent, store):
    agent.report(f"echo {SECRET}")
    with open(store.home.path("stray.txt"), "w") as file:
        file.write(SECRET)
    async with console() as ui:
        await ui.press("D", *SECRET, "enter")
        await ui.press(*AGREE)
        assert "stray.txt" in ui.text
        assert "no trace" not in ui.text


@pytest.mark.parametrize("keys", ["e", "L", "d", "/quetzal"])
async def test_a_forget_by_another_process_leaves_nothing_here(console, agent, write, propose, elsewhere, keys):
    value = f"quetzal{ord(keys[0])}"
    agent.report(f"pytest tests/{value}.py", 1, f"FAILED tests/{value}.py::test_a - KeyError: 'a'\n1 failed in 1s")
    write("An unrelated note")
    write(f"Deploys go to {value}")
    propose(f"Ask {value} first")

    def holders():
        gc.collect()
        drawn = (Text, Strip, Document, EventRecord, ChainRecord, NoteRecord)
        return [found for found in gc.get_objects() if type(found) in drawn and value in repr(found)]

    async with console(size=(170, 40)) as ui:
        for visit in (["6", *"deploys", "enter"], *"12345"):
            await ui.press(*visit)
            assert value in ui.text
        await ui.press("j", "y", *keys)
        assert holders()
        elsewhere("forget", value, "--yes")
        await ui.until(value, gone=True)
        assert holders() == []
        assert value not in ui.app.clipboard
        await ui.press("escape")
        for number in range(len(VIEWS)):
            await ui.press(str(number + 1))
            assert value not in ui.text


async def forgotten_elsewhere(ui, elsewhere, *words):
    """Wait until the console has replaced its views, as it does after every erasure."""
    view = ui.app.main.view
    elsewhere("forget", *words, "--yes")
    while ui.app.main.view is view:
        await ui.pilot.pause(0.05)
    await ui.wait_until_idle()


@pytest.mark.parametrize("keys", ["5e", "5a", "4e", "3L"], ids=["note", "new note", "candidate", "lesson"])
async def test_an_edit_outlives_an_unrelated_forget(console, fixed, write, propose, elsewhere, store, person, keys):
    propose("An unrelated candidate")
    write(f"Deploys go to {SECRET}")
    write("An unrelated note")
    async with console(size=(80, 24)) as ui:
        await ui.press(*keys, *"-still")
        await forgotten_elsewhere(ui, elsewhere, SECRET)
        await ui.press(*"-here", "ctrl+s")
    assert [note.status for note in list_notes(store, person) if "-still-here" in note.headline] == ["active"]


@pytest.mark.parametrize("how", ["typed value", "id", "regex", "masked regex"])
async def test_an_edit_that_holds_what_is_forgotten_goes(console, agent, write, elsewhere, how):
    agent.report("ls")
    note = write("Deploys go to kiwi-7")
    words = {"typed value": [SECRET], "id": ["--id", note], "regex": ["--regex", r"kiwi-\d"]}
    async with console(size=(80, 24)) as ui:
        await ui.press("5", "e", *SECRET)
        await forgotten_elsewhere(ui, elsewhere, *words.get(how, [*words["regex"], "--mask"]))
        assert "Nothing was saved" in ui.footer
        assert SECRET not in ui.text


async def test_undo_does_not_bring_a_forgotten_value_back(console, agent, write, elsewhere):
    agent.report("ls")
    write("An unrelated note")
    async with console(size=(80, 24)) as ui:
        await ui.press("5", "e", "space", *SECRET, "ctrl+w")
        await forgotten_elsewhere(ui, elsewhere, SECRET)
        await ui.press("ctrl+z")
        assert ("Edit note" in ui.text, SECRET in ui.text) == (True, False)


async def test_text_that_was_refused_outlives_an_unrelated_forget_in_the_console(console, agent, write):
    agent.report(f"echo {SECRET}")
    write("An unrelated note")
    async with console(size=(80, 24)) as ui:
        await ui.press("5", "e", *"-kept", "up", "up", "end", *"bogus", "ctrl+s", "escape")
        await ui.press("D", *SECRET, "enter")
        await ui.press(*AGREE)
        await ui.press("escape")
        await ui.press("e")
        assert "An unrelated note-kept" in ui.text


async def test_one_key_pauses_and_resumes_the_project(console, agent, commands, store, person):
    agent.report("echo before")
    async with console(size=(80, 24)) as ui:
        await ui.press("p")
        assert "project paused" in ui.lines[1]
        await ui.press(":", *"pause machine", "enter")
        assert "machine paused" in ui.lines[1]
        await ui.press("p")
        assert "paused" not in ui.lines[1]
    assert paused_for(store, person) is None


async def test_a_pause_from_the_command_line_shows_in_the_header(console, agent, elsewhere):
    agent.report("ls")
    async with console(size=(80, 24)) as ui:
        elsewhere("pause")
        await ui.until("machine paused")
        assert "p resume" in ui.footer
