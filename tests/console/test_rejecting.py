from hardwon.engine.jobs.demo import sample_store
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.filters import Filter
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.memories.pages import LAST, live_page
from tests.console.driver import running


async def test_one_key_rejects_an_event_and_takes_it_back(console, fixed, store, person):
    last = list_events(store, person)[0].id

    def is_served():
        return last in [event.id for event in list_events(store, person.as_agent())]

    async with console(size=(80, 24)) as ui:
        await ui.press("r")
        assert "rejected" in ui.cursor
        assert not is_served()
        await ui.press("r", "r", "r")
        assert "rejected" not in ui.cursor
        assert is_served()


async def test_a_key_typed_past_the_jump_to_a_chain_rejects_the_chain(console, fixed, store, person):
    async with console() as ui:
        await ui.press("c", "r", "escape")
        assert "rejected" in ui.cursor
        assert list_chains(store, person.as_agent()) == []
        assert not list_events(store, person)[0].rejected
        await ui.press("r")
    assert len(list_chains(store, person.as_agent())) == 1


async def test_on_a_recall_it_rejects_the_chain_behind_it():
    with sample_store() as (store, person):
        recall = live_page(store, person, Filter.parse("status:told same"), LAST, 5).rows[-1].record
        async with running(store, person, sample=True) as ui:
            await ui.press(*"/status:told same", "enter", "r")
            assert "chain rejected" in ui.cursor
        assert [chain.id for chain in list_chains(store, person) if chain.rejected] == [recall.chain]


async def test_one_key_drafts_a_lesson_from_a_chain(console, fixed, store, person):
    async with console(size=(80, 24)) as ui:
        await ui.press("3", "L")
        assert "Approach:" in ui.text
        assert list_notes(store, person) == []
        await ui.press("ctrl+s")
    [lesson] = list_notes(store, person)
    assert (lesson.kind, lesson.evidence) == ("lesson", (list_chains(store, person)[0].id,))
