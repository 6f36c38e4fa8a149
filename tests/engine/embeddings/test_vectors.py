"""The nearest vectors are the true ones, whatever the condition."""

import subprocess
import sys

import numpy
import pytest

from hardwon.engine.embeddings.nearest import count_vectors, nearest, similarities
from hardwon.engine.store import vectors
from hardwon.engine.store.vectors import drop_vectors, put_vector, switch_vector_space
from tests.support.model import add_events

SPACE, DIMENSION = "random", 32


def fill(store, count, project=1, seed=0):
    seqs = add_events(store, ["x"] * count, project=project)
    made = numpy.random.default_rng(seed).normal(size=(count, DIMENSION))
    made /= numpy.linalg.norm(made, axis=1, keepdims=True)
    with store.writing() as db:
        switch_vector_space(db, SPACE, DIMENSION)
        for seq, vector in zip(seqs, made.tolist(), strict=True):
            put_vector(db, seq, project, vector)
    return dict(zip(seqs, made.tolist(), strict=True))


@pytest.fixture(params=["sqlite-vec", "numpy"])
def either_scan(request, monkeypatch):
    if request.param == "numpy":
        monkeypatch.setattr("hardwon.engine.embeddings.nearest._FEW_BLOCKS", -1)


def ranked(store, query, seqs):
    cosines = similarities(store, SPACE, query, "events", seqs)
    return sorted(cosines.items(), key=lambda pair: -pair[1])


def assert_same(found, expected):
    assert [seq for seq, _ in found] == [seq for seq, _ in expected]
    assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


@pytest.mark.parametrize("excluded", [0, 7, 50, 500, 1980, 1998, 2000])
def test_the_top_k_is_true_however_many_of_the_nearest_fail(store, either_scan, excluded):
    own = fill(store, 2000)
    fill(store, 50, project=2)
    order = ranked(store, own[1], own)
    condition = f"events.seq NOT IN ({', '.join(str(seq) for seq, _ in order[:excluded])}) OR events.kind = 'none'"
    assert_same(nearest(store, SPACE, own[1], "events", condition, 5, 1), order[excluded : excluded + 5])


def test_without_a_project_all_are_searched(store, either_scan):
    both = fill(store, 30) | fill(store, 30, project=2, seed=1)
    assert_same(nearest(store, SPACE, both[40], "events", "1", 10_000), ranked(store, both[40], both))
    assert nearest(store, SPACE, both[40], "events", "1", 5, project=3) == []


def test_a_byte_for_each_dimension_keeps_the_cosine(store):
    made = fill(store, 100)
    exact = {seq: numpy.dot(made[1], vector) for seq, vector in made.items()}
    assert similarities(store, SPACE, made[1], "events", [*made, 999]) == pytest.approx(exact, abs=0.01)


def test_vectors_stay_with_their_rows_when_blocks_are_emptied_and_vacuumed(store, either_scan):
    made = fill(store, 900)
    gone = [*range(1, 300), *range(600, 900, 2)]
    with store.writing() as db:
        drop_vectors(db, gone)
    store.connection().execute("VACUUM")
    store.close()
    kept = {seq: vector for seq, vector in made.items() if seq not in gone} | fill(store, 300, seed=1)
    for seq in (300, 555, 899, 901, 1200):
        assert nearest(store, SPACE, kept[seq], "events", "1", 1, 1) == [(seq, pytest.approx(1, abs=1e-5))]
    assert {seq for seq, _ in nearest(store, SPACE, kept[300], "events", "1", 2000, 1)} == set(kept)


def test_another_space_finds_nothing(store):
    made = fill(store, 5)
    assert len(nearest(store, SPACE, made[1], "events", "1", 5)) == 5
    assert nearest(store, "other", made[1], "events", "1", 5) == []
    assert similarities(store, "other", made[1], "events", made) == {}


def test_dropping_loads_nothing_while_there_are_no_vectors(store, monkeypatch):
    monkeypatch.setattr(vectors, "has_extension", lambda db: pytest.fail("loaded the extension"))
    with store.writing() as db:
        before = db.total_changes()
        drop_vectors(db, [1, -1])
        assert db.total_changes() == before


def test_a_small_store_is_searched_without_numpy(store):
    fill(store, 5)
    script = f"""
import sys
from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.queue import load_embedder
from hardwon.engine.embeddings.nearest import nearest
from hardwon.engine.store.store import Store
found = nearest(Store(Home.locate()), "{SPACE}", [1.0] * {DIMENSION}, "events", "1", 3, 1)
print(len(found), load_embedder(Home.locate()), {{"numpy", "onnxruntime", "httpx"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3 None set()\n"


def test_vectors_are_counted_by_project_without_the_dropped_or_the_unembedded(store):
    own = fill(store, 300)
    fill(store, 50, project=2)
    add_events(store, ["waiting"] * 9)
    with store.writing() as db:
        drop_vectors(db, list(own)[:7])
    assert [count_vectors(store, SPACE, "events", project) for project in (1, 2, None)] == [293, 50, 343]
    assert count_vectors(store, SPACE, "notes", 1) == 0
