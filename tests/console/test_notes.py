import pytest
from textual import events

from hardwon.engine.base.drafts import Draft
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.filters import NOTE_FIELDS, Filter
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.memories.pages import FIRST, notes_page
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.write import edit_note
from hardwon.engine.search.links import link_tree


@pytest.fixture
def notes(console):
    return lambda size=(120, 30): console(size=size, view="notes")


@pytest.fixture
def three(write):
    """In the order of the list."""
    oldest = write("Alpha", kind="decision", tags=("money",), body="Uses 100% décimal")
    middle = write("Beta", kind="todo", paths=("src/cart.py",))
    return [write("Gamma", kind="todo"), middle, oldest]


@pytest.mark.parametrize(
    ("text", "headlines"),
    [
        ("kind:todo", ["Gamma", "Beta"]),
        ("kind:todo !status:arch", ["Beta"]),
        ("tag:mon", ["Alpha"]),
        ("!tag:money", ["Gamma", "Beta"]),
        ("file:cart", ["Beta"]),
        ("!file:cart", ["Gamma", "Alpha"]),
        ("DÉCIMAL 100%", ["Alpha"]),
        ("headline", []),
    ],
)
def test_filters(store, person, three, text, headlines):
    change_notes(store, person, "archive", three[:1])
    page = notes_page(store, person, Filter.parse(text, NOTE_FIELDS), FIRST, 10)
    assert [row.record.headline for row in page.rows] == headlines


async def test_a_wrong_kind_is_explained(notes, three):
    async with notes() as ui:
        await ui.press(*"/kind:x")
        assert 'There is no kind "x" here' in ui.text


@pytest.mark.parametrize(
    ("keys", "field", "changed", "back"),
    [
        ("xu", "status", "archived", "active"),
        ("rr", "status", "rejected", "active"),
        ("-+", "tier", "short", "long"),
        ("**", "pinned", True, False),
        ("ff", "done", True, False),
    ],
)
async def test_an_action_applies_to_the_marked_notes_and_can_be_reversed(
    notes, three, note, keys, field, changed, back
):
    async with notes() as ui:
        await ui.press(" ", " ", keys[0])
        assert "2 notes" in ui.footer
        assert [getattr(note(n), field) for n in three] == [changed, changed, back]
        await ui.press(*"/kind:todo", "enter", "M", keys[1])
    assert [getattr(note(n), field) for n in three] == [back] * 3


async def test_one_refusal_changes_none_and_keeps_the_marks(notes, three, note):
    async with notes() as ui:
        await ui.press("M", "f")
        assert "Only a todo can be done" in ui.text
        assert "3 marked" in ui.text
    assert not any(note(n).done for n in three)


async def test_a_note_is_added_then_edited_and_shows_its_versions(notes, store, person):
    async with notes() as ui:
        assert "No notes yet." in ui.text
        await ui.press("a", "ctrl+s")
        assert "needs a headline" in ui.text
        await ui.press(*"Use tabs", "ctrl+s", "e", "ctrl+w", *"spaces", "ctrl+s")
        await ui.until("Version 2")
        assert "- Use tabs" in ui.text
    assert [note.headline for note in list_notes(store, person)] == ["Use spaces"]


async def test_an_edit_does_not_overwrite_one_made_meanwhile(notes, store, person, three, note):
    async with notes() as ui:
        await ui.press("e", *" mine")
        edit_note(store, person, three[0], Draft("Gamma theirs"))
        await ui.press("ctrl+s")
        assert "changed while you edited it" in ui.text
        assert "Gamma mine" in ui.text
    assert note(three[0]).headline == "Gamma theirs"


async def test_the_editor_moves_through_wrapped_wide_text_pastes_and_undoes(notes, three, note):
    async with notes((80, 24)) as ui:
        await ui.press("e")
        ui.app.post_message(events.Paste("\r" + "語" * 60 + "\rlast"))
        await ui.press(*" typo", "ctrl+z", "up", "X", "up", "Y", "ctrl+s")
    assert note(three[0]).body == "語" * 2 + "Y" + "語" * 37 + "X" + "語" * 21 + "\nlast"


async def test_notes_are_linked_by_words_or_id_and_unlinked(notes, fixed, store, person, three, note):
    chain = list_chains(store, person)[0].id
    async with notes() as ui:
        await ui.press("L", *"alpha", "enter", "L", "tab", *chain[:8], "enter")
        await ui.until("evidence chain")
        assert "relates decision" in ui.text
        await ui.press("L", *"alpha", "enter")
    assert [(link.type, link.memory.id) for link in link_tree(store, person, three[0])] == [("evidence", chain)]
