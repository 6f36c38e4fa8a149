"""What the api adds to the engine: a handle's scope, and the steps that always go together."""

import pytest

from hardwon.engine.api.details import Details
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.lookup import Lookup
from hardwon.engine.api.notes import Notes
from hardwon.engine.api.search import Search
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError


@pytest.fixture
def handle(store, person):
    return Handle(store, person)


@pytest.fixture
def agents_handle(store, person):
    return Handle(store, person.as_agent())


@pytest.fixture
def note_id(handle):
    return Notes(handle).add(Draft("Store money as Decimal")).id


def test_a_subject_answers_as_its_handles_caller(handle, agents_handle):
    proposed = Notes(agents_handle).add(Draft("Refunds need a reason"))
    assert Notes(handle).find(proposed.id).status == "pending"
    assert Notes(agents_handle).with_ids([proposed.id]) == []


def test_only_the_person_can_widen_a_handle(handle, agents_handle):
    assert handle.in_all_projects().all_projects
    assert handle.in_all_projects().in_own_project() == handle
    assert not agents_handle.with_widest_scope().all_projects
    with pytest.raises(HardwonError, match="only its own project"):
        agents_handle.in_all_projects()


def test_serving_and_fetching_count_as_use_and_looking_does_not(handle, agents_handle, note_id):
    def uses():
        note = Notes(handle).find(note_id)
        return note.served, note.fetched

    assert Search(agents_handle).preview("money Decimal", keyword=True).hits
    Details(agents_handle).read(note_id)
    assert uses() == (0, 0)
    Search(agents_handle).serve("money Decimal", keyword=True)
    Details(agents_handle).fetch(note_id)
    assert uses() == (1, 1)


def test_full_texts_gives_a_memory_once_and_explains_each_miss(agents_handle, note_id):
    result = Lookup(agents_handle).full_texts([note_id, note_id[:8], "zzzz"])
    assert [memory.id for memory, _ in result.found] == [note_id]
    assert list(result.errors) == ["zzzz"]


def test_one_refused_link_takes_back_the_others(handle, note_id):
    other = Notes(handle).add(Draft("Tax applies to the subtotal")).id
    with pytest.raises(HardwonError, match="cannot link to itself"):
        Notes(handle).link([other, note_id], "relates", note_id)
    assert Details(handle).links(other) == ()
