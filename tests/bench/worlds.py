"""A year of made-up work over 50 projects, stored through the same gate and rules as real work.

The first project has 22% of it, the second half as much, and so on. Of 60 events, 40 are an agent's session, 8 are
typed at a shell, and 12 are three commits with their patches. There is a note for every 500 events.
"""

import functools
import os
import random
import sys
import sysconfig
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.calls import Origin, ShellCall
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.events import ChangeDetail, Event
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.capture.entries import EntryBuilder
from hardwon.engine.chains.rebuild import rebuild_chains
from hardwon.engine.embeddings.loading import load_embedder
from hardwon.engine.notes.write import add_note
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.store.database import FORMAT, rows
from hardwon.engine.store.events import insert_event
from hardwon.engine.store.store import Store
from hardwon.engine.store.vectors import IS_EMBEDDED, NOTES_PARTITION, put_vector, switch_vector_space
from hardwon.engine.store.word_index import index_new_events
from tests.bench.stores import session_calls
from tests.support.agent import Agent
from tests.support.cart import solve
from tests.support.model import install_model
from tests.support.repos import Repo

SIZES = (1_000, 100_000, 1_000_000)
PROJECTS = 50
OLDEST = "the-oldest-event"
_SPAN = 350 * 86_400_000
_ROUND = 60


@dataclass(frozen=True)
class World:
    events: int
    home: Home
    # The largest project. Its last session mended the test repository's own failure.
    repo: Repo

    @property
    def environment(self):
        return os.environ | {"HARDWON_HOME": self.home.data}


@functools.cache
def sentences():
    """Comments of Python's own library, for words as common and as rare as real ones."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = (line.strip() for file in files for line in file.read_text(errors="replace").split("\n"))
    return [line[2:] for line in lines if line.startswith("# ") and len(line.split()) > 6]


def world(events):
    """Return the world of this size, which the first benchmark to ask for it builds."""
    folder = Path(os.environ["HARDWON_STORES"], f"{events}-format-{FORMAT}")
    made = World(events, Home(str(folder / "home")), Repo(folder / "project-0"))
    if not (folder / "ready").exists():
        if folder.exists():
            sys.exit(f"{folder} was left half built. Remove it.")
        began = time.monotonic()
        _build(made, [Repo.create(folder / f"project-{number}") for number in range(PROJECTS)])
        (folder / "ready").touch()
        size = os.path.getsize(made.home.store_file) / 1e6
        print(f"(built {events:,} events in {time.monotonic() - began:.0f} s; {size:,.0f} MB)", flush=True)
    return made


def _build(made, repos):
    store, generator = Store(made.home), random.Random(0)
    write_private(made.home.config_file, b"retention.max_mb = 100000\n")
    install_model(made.home)
    store.connection().pragma("cache_size", -1_000_000)
    builder, rounds = EntryBuilder(made.home), made.events // _ROUND
    weights = [1 / rank for rank in range(1, PROJECTS + 1)]
    with store.writing() as db:
        homes = {repo.path: get_or_create_project(db, builder.place(str(repo.path), "")) for repo in repos}
        for number, repo in enumerate([repos[0], *generator.choices(repos, weights, k=rounds)]):
            at = now() - 86_400_000 - _SPAN * (rounds - number) // rounds
            for event in _round(builder, generator, number, str(repo.path), at):
                event.project, event.worktree = homes[repo.path]
                insert_event(db, event)
    for project, _ in homes.values():
        rebuild_chains(store, project)
    with store.writing():
        for number, repo in enumerate(generator.choices(repos, weights, k=made.events // 500)):
            headline, *body = generator.choices(sentences(), k=4)
            add_note(store, Caller.at(str(repo.path)), Draft(f"{headline} ({number})", " ".join(body)))
    index_new_events(store)
    _add_vectors(store)
    store.close()
    mend(made)


def mend(made):
    """Start from the commit, and leave the failure mended, as the next benchmark expects it."""
    made.repo.git("reset", "--hard", "--quiet")
    with closing(Store(made.home)) as store:
        solve(Agent(made.repo, store, _Now(), session=os.urandom(4).hex()))


class _Now:
    tick = staticmethod(now)


def _round(builder, generator, number, root, at):
    texts = sentences()
    for step in range(8):
        word, other = (generator.choice(generator.choice(texts).split()) for _ in range(2))
        line = generator.choice(
            [f"git log --oneline -- {word}", f"vim src/{word}.py", f"rg -n {word} {other}", "ls -la"]
        )
        origin = Origin("bash", f"shell-{number}", at - (8 - step) * 1000, root, call_id=f"{number}-{step}")
        yield builder.entry(ShellCall(origin, line if number or step else OLDEST, 0, duration_ms=20)).event
    yield from (builder.entry(call).event for call in session_calls(number, root, at))
    for step in range(12):
        event = Event(f"{generator.getrandbits(64):016x}", "patch" if step % 4 else "commit", at + 300_000 + step // 4)
        event.client, event.commit_hash = "git", f"{number:036x}{step // 4:04x}"
        if event.kind == "commit":
            event.headline, event.body = generator.choice(texts), " ".join(generator.choices(texts, k=3))
        else:
            event.path, event.detail = f"src/module_{generator.randrange(300)}.py", ChangeDetail(4, 2)
            event.body = "@@ -1,2 +1,4 @@\n" + "".join(f"{mark}# {generator.choice(texts)}\n" for mark in "--++++")
        yield event


def _add_vectors(store):
    """They are random, which costs a search the same."""
    vectors = numpy.random.default_rng(0)
    with store.writing() as db:
        switch_vector_space(db, load_embedder(store.home).space, 384)
        sql = f"SELECT seq, project FROM events WHERE {IS_EMBEDDED} UNION ALL SELECT -seq, {NOTES_PARTITION} FROM notes"
        for rowid, partition in rows(db, sql):
            put_vector(db, rowid, partition, vectors.normal(size=384).tolist())
        db.execute("INSERT OR REPLACE INTO progress SELECT 'vectors', max(seq) FROM events")
