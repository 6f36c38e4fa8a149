import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardwon.engine.faults import HardwonError
from hardwon.engine.notes.draft import Draft
from hardwon.engine.notes.write import add_note
from hardwon.engine.reads.memories import headline_of, kind_of
from hardwon.engine.search.quoting import tokens
from hardwon.engine.search.search import search
from tests.support.cart import solve

HEADLINES = [
    "parseHttpHeader rejects folded lines",
    "The retry_limit in src/net/client.py is per host",
    "结账时金额必须四舍五入",
    "배포는 금요일에 하지 않는다",
    "Use C++17, NOT exceptions",
]


@pytest.fixture
def found(store, person):
    for headline in HEADLINES:
        add_note(store, person, Draft(headline))
    return lambda query, **options: [headline_of(hit.memory) for hit in search(store, person, query, **options).hits]


@pytest.mark.parametrize(
    ("query", "index"),
    [
        ("http header", 0),
        ("parseHttpHeader()", 0),
        ("why does it reject a folded line?", 0),
        ("net/client.py", 1),
        ("retry limit", 1),
        ("金额", 2),
        ("배포", 3),
        ('"C++17" NOT (', 4),
    ],
)
def test_any_text_is_a_query(found, query, index):
    assert found(query) == [HEADLINES[index]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.text(st.characters() | st.sampled_from('"*^:()-')))
def test_no_query_is_an_error(found, query):
    assert set(found(query)) <= set(HEADLINES)


@pytest.mark.parametrize("query", ["kubernetes ingress certificate", "folded paper airplane origami", "", "?!"])
def test_a_query_about_something_else_is_declined(found, store, person, query):
    answer = search(store, person, query)
    assert (answer.declined, answer.hits) == (True, ())


def test_a_failure_brings_its_chain_unless_commands_are_asked_for(agent, store, person):
    solve(agent)
    assert headline_of(search(store, person, "KeyError cost").hits[0].memory).endswith("passed after cart.py")
    assert [kind_of(hit.memory) for hit in search(store, person, "KeyError", kinds=["command"]).hits] == ["command"]


def test_a_body_is_expanded_only_for_an_open_todo_or_a_very_strong_match(store, person):
    add_note(store, person, Draft("Invoices round half up", "Ask finance."))
    add_note(store, person, Draft("Check invoices", "Before March.", kind="todo"))
    assert [hit.text.count("\n") for hit in search(store, person, "invoices", kinds=["finding"]).hits] == [0]
    assert "Before March." in search(store, person, "invoices", kinds=["todo"]).hits[0].text
    assert "Ask finance." in search(store, person, "invoices round half").hits[0].text


def test_hits_fit_the_budget_and_the_rest_is_explained(store, person):
    for number in range(30):
        add_note(store, person, Draft(f"Walrus fact {number}"))
    candidate = add_note(store, person.as_agent(), Draft("Walrus rumour"))
    answer = search(store, person, "walrus", budget=100, explain=True)
    assert 60 < sum(tokens(hit.text) for hit in answer.hits) <= 100
    assert len(answer.hits) + len(answer.withheld) == 31
    assert [withheld.id for withheld in answer.withheld if withheld.reason == "pending"] == [candidate.id]
    assert {withheld.id for withheld in search(store, person.as_agent(), "walrus", explain=True).withheld} == {None}


def test_a_filter_applies_before_the_ranking(store, person):
    for number in range(250):
        add_note(store, person.as_agent(), Draft(f"walrus walrus {number}"))
    add_note(store, person, Draft("A long note that mentions the walrus only in passing"))
    assert len(search(store, person, "walrus").hits) == 1


def test_as_of_leaves_out_what_was_recorded_later(found):
    assert (found("retry", as_of="2020-01-01"), found("retry", as_of="2999-01-01")) == ([], [HEADLINES[1]])
    with pytest.raises(HardwonError, match="not a date"):
        found("retry", as_of="01/02/2024")
