"""SIGKILL at seeded points inside the work: the store is whole, the work is done or not, and the next run ends it."""

import os
import random
import signal
from contextlib import closing

import apsw
import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.notes.write import add_note
from hardwon.engine.store.database import FORMAT
from hardwon.engine.store.migrations import MIGRATIONS
from tests.engine.sharing.machines import Hub
from tests.faults.processes import ROUNDS, SEED, all_end, hardwon
from tests.faults.stores import assert_whole, checksum, destroy, leave_transcripts, pages_of, picture
from tests.support.cli import ask
from tests.support.disk import on_disk


@pytest.fixture
def kills(repo, store, tmp_path, checkpoint):
    """Run a command to its end, and then yield after each of several runs that are killed, all from one start."""

    def run(phase, *words, also=()):
        store.close()
        restore, record = checkpoint(store.home.data, *also), tmp_path / "steps"
        done = hardwon(repo, *words, phase=phase, steps=str(record))
        assert done.returncode == 0, done.stderr
        steps, finished, chance = record.read_text().split(), picture(), random.Random(f"{SEED} {phase}")
        # Most steps are within a transaction, and most mistakes are between two.
        edges = [at for at, kind in enumerate(steps) if kind == "edge"]
        chosen = [
            *chance.sample(range(len(steps)), min(ROUNDS, len(steps))),
            *chance.sample(edges, min(2 * ROUNDS, len(edges))),
        ]
        assert len(chosen) >= 3
        for step in chosen:
            restore()
            print(f"killed at step {step} of {len(steps)}")
            status = hardwon(repo, *words, phase=phase, kill=step).returncode
            # Random ids make a few steps come or go.
            assert status == -signal.SIGKILL or (status == 0 and step > len(steps) - 10)
            yield finished

    return run


def test_a_killed_sync_keeps_whole_events_and_the_next_one_adds_the_rest(kills, agent, repo):
    agent.report("ls")
    leave_transcripts(repo, 3)
    for number in range(3):
        repo.write(f"docs/{number}.md", f"# Page {number}\n\nIt says a thing about carts.\n")
        repo.commit(f"Add page {number}")
    for finished in kills("hardwon.engine.api.sync:sync", "sync", "--no-embed"):
        assert_whole()
        assert picture()["events"] <= finished["events"]
        ask(repo, "sync", "--no-embed")
        assert picture() == finished
        assert {event[1] for event in finished["events"]} == {"command", "edit", "turn", "commit", "patch", "doc"}


def test_a_killed_migration_leaves_the_old_format_or_the_new(kills, repo, store):
    os.makedirs(store.home.data)
    with closing(apsw.Connection(store.home.store_file)) as db:
        db.execute(f"PRAGMA application_id={0x48574F4E}; PRAGMA user_version=2; {';'.join(MIGRATIONS[:2])}").fetchall()
        db.execute("INSERT INTO projects (name) VALUES ('shop')")
        tables = db.execute("SELECT count(*) FROM sqlite_schema").get
    for _ in kills("hardwon.engine.store.store:Store._upgrade", "status"):
        with closing(apsw.Connection(store.home.store_file)) as db:
            found = db.pragma("user_version"), db.execute("SELECT count(*) FROM sqlite_schema").get
        assert found == (2, tables)
        ask(repo, "status")
        assert_whole()
        with closing(store), store.reading() as db:
            assert (db.pragma("user_version"), db.execute("SELECT name, salt FROM projects").get) == (
                FORMAT,
                ("shop", "1"),
            )


def test_a_killed_accept_takes_every_candidate_or_none(kills, repo, store, person):
    for number in range(3):
        old = add_note(store, person, Draft(f"Old belief {number}"))
        add_note(store, person.as_agent(), Draft(f"Better belief {number}"), replaces=old.id)
    before = picture()
    for finished in kills("hardwon.engine.api.review:Review.accept", "review", "accept", "--all", "--yes"):
        assert_whole()
        assert picture() in (before, finished)
        ask(repo, "review", "accept", "--all", "--yes")
        assert picture() == finished
        assert sorted(note[1] for note in finished["notes"]) == ["active"] * 3 + ["superseded"] * 3


def test_a_killed_forget_has_happened_or_not_and_leaves_no_byte_if_it_has(kills, agent, repo, store, person):
    for number in range(5):
        agent.report(f"./deploy.sh zebra-crossing {number}", 1, "fatal: zebra-crossing refused")
        agent.report(f"echo {number}")
    add_note(store, person, Draft("Mind the zebra-crossing"))
    ask(repo, "search", "deploy", "--keyword")
    before = picture()
    for finished in kills("hardwon.engine.api.forget:Forget.erase", "forget", "zebra-crossing", "--yes"):
        assert_whole()
        assert picture() in (before, finished)
        has_happened = picture() == finished
        assert len(ask(repo, "forget", "--list")["rules"]) == has_happened
        if not has_happened:
            ask(repo, "forget", "zebra-crossing", "--yes")
        assert (picture(), on_disk(store.home.data, ["zebra-crossing"])) == (finished, [])


def test_a_killed_share_sends_and_takes_each_note_once(kills, repo, store, person, tmp_path):
    hub = Hub(tmp_path / "notes.git")
    ask(repo, "share", "add", "hub", str(hub.path), "--personal", "--yes")
    hub.put(theirs="---\nreach: general\n---\nTheirs")
    mine = [add_note(store, person, Draft(f"Mine {number}", reach="general")).id for number in range(2)]
    for finished in kills("hardwon.engine.api.sharing:Sharing.exchange", "share", "--yes", also=[hub.path]):
        all_end(store.home.data)
        assert_whole()
        ask(repo, "share", "--yes")
        assert (picture()["notes"], len(finished["notes"])) == (finished["notes"], 3)
        assert hub.git("ls-tree", "--name-only", "HEAD:notes").split() == sorted(f"{n}.md" for n in [*mine, "theirs"])
        again = ask(repo, "share", "--yes")
        assert (hub.git("rev-list", "--count", "HEAD"), again["pushed"], again["pulled"]) == ("2", 0, 0)


@pytest.mark.parametrize("phase", ["recover:salvage", "files:DamagedFiles.replace_with"])
def test_a_killed_recovery_harms_neither_file(kills, agent, repo, store, person, phase):
    agent.report("ls")
    add_note(store, person, Draft("Worth keeping"))
    store.close()
    before = picture()
    destroy([1, *pages_of("chains")])
    damaged = checksum(store.home.store_file)
    for _ in kills(f"hardwon.engine.recovery.{phase}", "recover", "--yes"):
        assert checksum(Home.locate().store_file) == damaged
        hardwon(repo, "status")
        assert not os.path.exists(store.home.path("recovering"))
        folder = ask(repo, "recover", "--yes")["set_aside"]
        assert (picture(), checksum(os.path.join(folder, "hardwon.db"))) == (before, damaged)
        assert len(os.listdir(store.home.path("damaged"))) == 1
