"""Search queries, console filters and dates."""

import pytest
from hypothesis import strategies as st

from hardwon.engine.base.dates import parse_end, parse_moment, to_milliseconds
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.terms import MAX_TERMS, query_terms
from hardwon.engine.base.text import plain
from hardwon.engine.memories.filters import EVENT_FIELDS, NOTE_FIELDS, Filter, FilterError, Term
from hardwon.engine.memories.pages import count_chains, count_live, count_notes
from hardwon.engine.notes.write import add_note
from hardwon.engine.search.search import search
from tests.fuzz.making import holds, lines, mutants, texts
from tests.support.cart import solve

FTS = (" AND ", " OR ", " NOT ", "NEAR(", "headline:", "{a b}:", '""', "' OR 1=1 --", "cents", "KeyError", "한", "ｶ")
FILTERS = ("status:", "file:", "session:", "chain:", "tag:", "kind:", " !", "fail", "res,", "cart", "todo", " ")


@pytest.fixture
def note(agent, store, person):
    solve(agent)
    return add_note(store, person, Draft("Prices are in cents")).id


@holds(query=texts(*FTS), examples=60)
def test_any_query_is_only_words(store, person, note, query):
    terms = query_terms(query)
    assert len(terms) <= MAX_TERMS
    try:
        answer = search(store, person, query, keyword=True, explain=True)
    except HardwonError as error:
        assert not terms and type(error) is HardwonError
    else:
        assert all(plain(hit.text) == hit.text for hit in answer.hits) and (terms or not answer.hits)


@holds(marks=st.lists(st.text("\"'*^-+:(){}[],.\\%; ", min_size=1, max_size=4), min_size=3, max_size=3))
def test_punctuation_never_hides_a_match(store, person, note, marks):
    answer = search(store, person, "{}prices{}cents{}".format(*marks), keyword=True)
    assert [hit.memory.id for hit in answer.hits] == [note]


@holds(text=texts(*FILTERS).map(lambda text: plain(text)[:300]), examples=40)
def test_a_term_and_its_negation_share_out_every_row(store, person, note, text):
    for count, fields in ((count_live, EVENT_FIELDS), (count_chains, EVENT_FIELDS), (count_notes, NOTE_FIELDS)):
        wanted = Filter.parse(text, fields)
        try:
            assert count(store, person, wanted)[0] <= count(store, person, Filter())[0]
        except FilterError as error:
            assert "Use " in str(error)
            continue
        for term in [term for term in wanted.terms if term.field != "status"][:2]:
            halves = (count(store, person, Filter((Term(term.field, term.value, no),)))[0] for no in (True, False))
            assert sum(halves) == count(store, person, Filter())[0]


@holds(value=(lines | st.text("%_\\*?[]éa")).filter(lambda value: value and '"' not in value))
def test_a_filter_matches_its_very_text_and_no_wildcard(store, person, value):
    wanted = Filter.parse(f'"<{value}>"', NOTE_FIELDS)
    before = count_notes(store, person, wanted)[0]
    add_note(
        store, person, Draft(f"A decoy {count_notes(store, person, Filter())}", "<" + "w" * (len(value) + 1) + ">")
    )
    assert count_notes(store, person, wanted)[0] == before or set(value.lower()) == {"w"}
    add_note(store, person, Draft(f"A match {count_notes(store, person, Filter())}", f"<{value}>"))
    assert count_notes(store, person, wanted)[0] == before + 1


@holds(text=mutants(["2026-03-01", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999Z"]), late=st.booleans())
def test_a_date_is_a_time_or_is_refused_in_one_line(text, late):
    try:
        assert abs(to_milliseconds(parse_end(text) if late else parse_moment(text))) < 1 << 48
    except HardwonError as error:
        assert str(error).isprintable() and "is not a time" in str(error)
