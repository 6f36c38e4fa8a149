"""Finding the nearest among random vectors, against a bare scan by sqlite-vec.

`python -m tests.bench.vectors N` in a throwaway home puts N vectors in 49 other projects.
"""

import os
import statistics
import sys
import time

import numpy

from hardwon.engine.base.events import Event
from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.nearest import nearest, similarities
from hardwon.engine.store.events import insert_event
from hardwon.engine.store.store import Store
from hardwon.engine.store.vectors import has_extension, switch_vector_space
from tests.bench.measure import require_throwaway_home

OWN, K, DIMENSION, SPACE = 100_000, 50, 384, "random"
RANDOM = numpy.random.default_rng(0)


def fill(store, others):
    projects = RANDOM.permutation(numpy.concatenate([numpy.ones(OWN, int), RANDOM.integers(2, 51, others)]))
    with store.writing() as db:
        switch_vector_space(db, SPACE, DIMENSION)
        has_extension(db)
        db.pragma("cache_size", -400_000)
        for number, project in enumerate(projects.tolist()):
            event = Event(f"e{number}", "commit", number)
            event.project, event.body = project, "word " * 60
            insert_event(db, event)
            sql = "INSERT INTO vectors (rowid, project, vector) VALUES (?, ?, vec_int8(?))"
            db.execute(sql, (event.seq, project, RANDOM.bytes(DIMENSION)))
        db.execute("INSERT INTO progress VALUES ('vectors', ?)", (len(projects),))
    store.close()


def main():
    require_throwaway_home()
    store, others = Store(Home.locate()), int(sys.argv[1]) if sys.argv[1:] else 100_000
    fill(store, others)
    megabytes = os.path.getsize(store.home.store_file) / 1e6
    print(f"{OWN:,} vectors in one project and {others:,} in 49 others; k = {K}; {megabytes:.0f} MB with their events")

    def bare(_):
        with store.reading() as db:
            has_extension(db)
            sql = "SELECT rowid FROM vectors WHERE vector MATCH vec_int8(?) AND k = 1 AND project = 1"
            db.execute(sql, (RANDOM.bytes(DIMENSION),)).fetchall()

    def among(share, project=1):
        condition = f"events.project = {project} AND events.recorded_at > 0 AND events.seq % 100 < {share}"
        return lambda vector: nearest(store, SPACE, vector, "events", condition, K, project)

    jobs = {
        "bare scan for the one nearest": bare,
        "nearest, all pass": among(100),
        "nearest, half pass": among(50),
        "nearest, 10% pass": among(10),
        "nearest, 1% pass": among(1),
        "nearest, none pass": among(0),
        "nearest, a small project": among(100, project=2),
        "nearest, all projects": lambda vector: nearest(store, SPACE, vector, "events", "1", K),
        "similarities of 200": lambda vector: similarities(store, SPACE, vector, "events", range(1, OWN, 500)),
    }
    baseline = None
    for name, job in jobs.items():
        times = []
        for _ in range(21):
            vector, start = RANDOM.normal(size=DIMENSION).tolist(), time.thread_time()
            job(vector)
            times.append((time.thread_time() - start) * 1000)
        median = statistics.median(times[1:])
        baseline = baseline or median
        print(f"{name:32}{median:7.1f} ms CPU, p95 {sorted(times[1:])[-2]:6.1f}, {median / baseline:.2f}x")


if __name__ == "__main__":
    main()
