"""What a release stored is read, and written again, under the same names."""

import json

import apsw
import pytest

from hardwon.engine.store.chain_format import chain_from_json, chain_to_json
from hardwon.engine.store.event_format import EVENT_COLUMNS, event_from_row, event_to_row
from tests.contract.world import RELEASES

pytestmark = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture
def released(world):
    db = apsw.Connection(str(world.home / "hardwon.db"))
    yield db
    db.close()


def test_every_event_is_written_as_it_was_read(released):
    stored = released.execute(f"SELECT {EVENT_COLUMNS} FROM events").fetchall()
    assert len(stored) > 20
    for row in stored:
        *values, detail = event_to_row(event_from_row(row))
        assert (*values, json.loads(detail or "{}")) == (*row[1:-1], json.loads(row[-1] or "{}"))


def test_every_chain_can_be_read_until_it_is_derived_again(released):
    states = [state for (state,) in released.execute("SELECT state FROM chains")]
    assert len(states) >= 5
    for state in states:
        was, now = json.loads(state), json.loads(chain_to_json(chain_from_json(state)))
        assert all(now[name] == was[name] for name in ("id", "command", "status", "marks"))
