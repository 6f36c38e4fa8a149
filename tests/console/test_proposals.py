"""Proposals in Review, and a note's use in Notes."""

import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.memories.usage import record_fetch
from hardwon.engine.notes.write import edit_note
from tests.support.curating import pass_sessions


@pytest.fixture
def notes(store, person, write):
    """An unused note, then the kept and the superseded one of a merge."""
    unused = write("Deploys need the [VPN]")
    pass_sessions(store, person, 50)
    ids = [unused, write("Store money as Decimal", body="Floats lose cents."), write("Money is stored as a Decimal")]
    consolidate(store, person)
    return ids


async def test_each_proposal_says_what_accepting_does_and_can_be_undone(console, notes, note):
    async with console(size=(80, 24), view="review") as ui:
        assert "Merge? Store money as Decimal" in ui.text and f"supersede note {notes[2][:8]}" in ui.text
        await ui.press("a")
        assert "Archive? Deploys need the [VPN]" in ui.text and "50 sessions" in ui.text
        await ui.press("e")
        assert "no words of its own" in ui.footer
        await ui.press("a")
        assert "2 proposals: 2 accepted" in ui.text
        assert [note(item).status for item in notes] == ["archived", "active", "superseded"]
        await ui.press("u", "u")
        assert "Merge?" in ui.text
        assert {note(item).status for item in notes} == {"active"}
        await ui.press("r", "r")
        assert "0 accepted, 2 rejected" in ui.text


async def test_a_proposal_whose_source_changes_on_screen_is_not_applied(console, store, person, notes, note):
    async with console(size=(80, 24), view="review") as ui:
        edit_note(store, person, notes[2], Draft("Money is stored in cents"))
        await ui.until("no longer waits")
        await ui.press("a")
        assert "Archive?" in ui.text
    assert note(notes[2]).status == "active"


async def test_notes_shows_when_a_note_was_used(console, store, person, write):
    record_fetch(store, person.as_agent(), [write("Store money as Decimal")])
    async with console(view="notes") as ui:
        await ui.until("1 time, last")
        assert "Served   never" in ui.text
