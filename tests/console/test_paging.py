import pytest

from hardwon.engine.base.errors import StoreError
from hardwon.engine.memories.filters import Filter, FilterError
from hardwon.engine.memories.pages import FIRST, LAST, chains_page, count_chains, count_live, interruptible, live_page
from hardwon.engine.store.spool import count_drop


@pytest.fixture
def history(agent, store, fixed):
    agent.report("echo 100%_done")
    agent.report("echo ÉCOLE [a*b]")
    agent.edit("cart.py", '"price"', '"cost"')
    assert agent.other("second").run("python test_cart.py")
    count_drop(store.home, "claude", "too large")


def test_walking_a_row_at_a_time_meets_the_same_rows_in_both_directions(store, person, history):
    with store.writing() as db:
        db.execute("UPDATE events SET at = NULL WHERE command LIKE 'echo%'")
        db.execute("UPDATE events SET at = (SELECT max(at) FROM recalls) WHERE kind = 'edit'")
    whole = live_page(store, person, Filter(), FIRST, 100).rows
    kinds = [type(row.record).__name__ for row in whole]
    assert kinds == ["EventRecord"] * 9 + ["RecallRecord", "DroppedCall"]
    assert [row.record.at for row in whole[:2]] == [None, None]
    for index, row in enumerate(whole):
        page = live_page(store, person, Filter(), row.position, 1)
        assert page.rows == whole[max(0, index - 1) : index + 2]
        assert page.rows[page.cursor] == row
        assert (page.more_before, page.more_after) == (index > 1, index < len(whole) - 2)
    assert live_page(store, person, Filter(), LAST, 3).rows == whole[-3:]


def test_filters_take_words_as_plain_text_and_fields_by_their_start(store, person, history):
    expected = {
        "": 11,
        "status: ! file:": 11,
        "%": 1,
        "0%_d": 1,
        "1_0": 0,
        "école": 1,
        "écol?": 0,
        '"école [a*"': 1,
        "echo !done": 1,
        "' OR 1=1 --": 0,
        "keyerror": 4,
        "status:fail": 3,
        "status:failed": 3,
        "status:told,gap": 2,
        "!status:pass": 8,
        "status:edit file:test_": 1,
        "status:edit status:rev": 2,
        "session:sec": 2,
        "large": 1,
    }
    assert {text: count_live(store, person, Filter.parse(text))[0] for text in expected} == expected
    assert {t: len(live_page(store, person, Filter.parse(t), LAST, 50).rows) for t in expected} == expected


def test_chains_are_filtered_by_status_and_by_what_their_events_hold(store, person, agent, history):
    agent.report("pytest", 1, "FAILED tests/test_tax.py::test_it - ValueError: no rate\n1 failed in 1s")
    expected = {"status:reverted": 1, "status:stale": 0, "file:cart": 1, "file:tax": 1, "!rate": 1, "py": 2}
    assert {text: count_chains(store, person, Filter.parse(text))[0] for text in expected} == expected
    page = chains_page(store, person, Filter(), LAST, 0)
    assert ([row.record.status for row in page.rows], page.offset, page.total) == (["reverted"], 1, 2)
    with pytest.raises(FilterError, match="Use open, resolved"):
        chains_page(store, person, Filter.parse("status:told"), FIRST, 5)


def test_an_abandoned_read_stops_and_leaves_no_transaction(store):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    with pytest.raises(StoreError), interruptible(store, lambda: True), store.reading() as db:
        db.execute(endless).fetchall()
    assert not store.connection().in_transaction
