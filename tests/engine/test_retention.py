import json
import re
import time

import pytest

from hardwon.engine.base.clock import DAY
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import write_private
from hardwon.engine.chains.rebuild import rebuild_chains
from hardwon.engine.notes.write import add_note
from hardwon.engine.retention import clock, evict, plan
from hardwon.engine.retention.sizes import MB, file_bytes, read_sizes
from hardwon.engine.store import events
from hardwon.engine.store.database import rows
from hardwon.engine.store.vectors import put_vector, switch_vector_space
from hardwon.engine.store.word_index import index_new_events
from tests.bench.stores import fill
from tests.support.agent import Agent
from tests.support.cart import BROKEN, FIXED, TEST, solve
from tests.support.cli import ask, refusal, run
from tests.support.recorded import transcript
from tests.support.repos import Repo


def configure(store, text):
    write_private(store.home.config_file, text.encode())


@pytest.fixture(autouse=True)
def chosen_retention(store):
    configure(store, "retention.days = 360")


def long_ago(agent, days=400):
    agent.clock.now -= days * DAY
    return agent


def failure(name):
    return f"FAILED tests/test_a.py::test_{name} - assert 1 == 2\n1 failed in 0.1s"


def commands(repo):
    return [event["command"] for event in reversed(ask(repo, "log", "--limit", "0")["events"]) if event["command"]]


def count(store, table):
    with store.reading() as db:
        return db.execute(f"SELECT count(*) FROM {table}").get


def chains_survive_gc_and_a_rebuild(repo):
    before = ask(repo, "chains")
    assert ask(repo, "gc", "--yes")["counts"]
    ask(repo, "sync", "--rebuild", "--yes", "--no-embed")
    assert ask(repo, "chains") == before
    return before["chains"]


@pytest.fixture
def tiny_cap(store, monkeypatch):
    monkeypatch.setattr(plan, "MB", 100)
    configure(store, "retention.max_mb = 1")


class TestAge:
    def test_gc_previews_and_then_evicts_only_what_is_old(self, agent, repo):
        long_ago(agent).report("echo old")
        agent.clock.now += 100 * DAY
        agent.report("echo recent")
        preview = ask(repo, "gc")
        assert (preview["evicted"], preview["counts"]) == (False, {"command": 1})
        assert commands(repo) == ["echo old", "echo recent"]
        assert ask(repo, "gc", "--yes")["counts"] == {"command": 1}
        assert commands(repo) == ["echo recent"]
        assert ask(repo, "audit")["entries"][0]["action"] == "evict"

    def test_a_fix_outlives_its_retention_and_is_still_recalled(self, agent, repo):
        long_ago(agent).report("ls")
        solve(agent)
        assert [chain["status"] for chain in chains_survive_gc_and_a_rebuild(repo)] == ["resolved"]
        assert commands(repo) == [TEST, TEST]
        repo.git("restore", "cart.py")
        agent.clock.now += 400 * DAY
        assert FIXED in agent.other("later").run(TEST)

    def test_a_fix_that_was_undone_piece_by_piece_stays_reverted(self, agent, repo):
        repo.write("tax.py", "RATE = compute_rate(1)\n")
        repo.commit("Add tax")
        long_ago(agent).run(TEST)
        agent.edit("cart.py", BROKEN, FIXED)
        agent.edit("tax.py", "rate(1)", "rate(2)")
        agent.run(TEST)
        agent.edit("tax.py", "rate(2)", "rate(1)")
        agent.write("notes.txt", "unrelated\n")
        agent.edit("cart.py", FIXED, BROKEN)
        assert [chain["status"] for chain in chains_survive_gc_and_a_rebuild(repo)] == ["reverted"]

    def test_a_chain_without_a_fix_goes_whole_once_its_last_run_is_old(self, agent, repo):
        long_ago(agent).report("pytest tests/a", 1, failure("abandoned"))
        lasting = agent.other("long")
        agent.clock.now += 30 * DAY
        lasting.report("pytest tests/b", 1, failure("lasting"))
        agent.clock.now += 30 * DAY
        lasting.report("pytest tests/b", 1, failure("lasting"))
        assert ask(repo, "gc", "--yes")["counts"] == {"chain": 1, "command": 1}
        ask(repo, "sync", "--rebuild", "--yes", "--no-embed")
        assert [(c["command"], c["failures"]) for c in ask(repo, "chains")["chains"]] == [("pytest tests/b", 2)]

    def test_what_a_note_cites_stays_with_all_of_its_chain(self, agent, repo, store, person):
        long_ago(agent).report("echo cited")
        agent.report("echo uncited")
        agent.report("pytest", 1, failure("seen"))
        agent.report("./generate.sh")
        agent.report("pytest", 0, "1 passed in 0.1s")
        [chain], first = ask(repo, "chains")["chains"], ask(repo, "log")["events"][-1]
        add_note(store, person, Draft("It passes by itself", evidence=(chain["id"], first["id"])))
        assert chains_survive_gc_and_a_rebuild(repo)[0]["status"] == "resolved"
        assert commands(repo) == ["echo cited", "pytest", "./generate.sh", "pytest"]

    def test_what_is_cited_after_the_preview_stays(self, agent, repo, store, person):
        long_ago(agent).report("echo cited late")
        previewed = plan.plan_eviction(store)
        add_note(store, person, Draft("Look at this", evidence=(ask(repo, "log")["events"][0]["id"],)))
        assert previewed.counts and not evict.evict(store, previewed, "person")

    def test_notes_goals_and_history_stay(self, repo, store, monkeypatch):
        monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        repo.write("README.md", "# Shop\n\nIt sells.\n")
        repo.commit("Describe it")
        ask(repo, "sync", "--no-embed")
        ask(repo, "note", "add", "Prices are in cents")
        ask(repo, "goal", "add", "Ship it")
        before = ask(repo, "status")["counts"]
        assert ask(repo, "gc", "--yes")["counts"] == {}
        assert ask(repo, "status")["counts"] == before

    def test_the_index_vectors_and_ledger_go_with_their_events(self, agent, repo, store):
        solve(long_ago(agent))
        agent.report("pytest", 1, failure("lost"))
        for number in range(2):
            agent.write("a.py", f"lost = {number}\n")
            agent.report("pytest", 1, failure("lost"))
        agent.clock.now += DAY
        assert agent.other("told").report("pytest", 1, failure("lost"))
        index_new_events(store)
        with store.writing() as db:
            switch_vector_space(db, "test", 2)
            for seq, project in rows(db, "SELECT seq, project FROM events WHERE outcome = 'failed'"):
                put_vector(db, seq, project, [1, 0])
        evict.enforce_retention(store)
        assert [count(store, table) for table in ("events", "words", "vectors", "embedded", "recalls")] == [
            3,
            3,
            1,
            1,
            0,
        ]
        assert count(store, "chain_events") == 3

    def test_a_repository_shortens_only_its_own_retention(self, agent, repo, store, tmp_path):
        other = Repo.create(tmp_path / "other")
        repo.write(".hardwon/config.toml", "retention.days = 5")
        long_ago(agent, 10).report("echo here")
        agent.other(repo=other).report("echo there")
        evict.enforce_retention(store)
        assert (commands(repo), commands(other)) == ([], ["echo there"])

    def test_nothing_goes_before_an_imports_chains_are_derived(self, agent, store):
        long_ago(agent).report("echo old")
        with store.writing() as db:
            db.execute("UPDATE projects SET disordered = 1")
        assert not evict.enforce_retention(store)
        rebuild_chains(store, 1)
        assert evict.enforce_retention(store)


class TestImportingAgain:
    def test_evicted_events_stay_out_at_the_cost_of_one_row(self, repo, store, tmp_path):
        file = tmp_path / "session.jsonl"
        file.write_text(re.sub(r'"20\d\d(-\d\d-\d\dT)', r'"2020\1', transcript("session", repo.path)))
        assert ask(repo, "import", str(file))["added"]["command"]
        assert ask(repo, "gc", "--yes")["counts"]["command"]
        copy = file.rename(tmp_path / "copy.jsonl")
        assert ask(repo, "import", str(copy))["added"] == {"command": 0, "edit": 0}
        assert [count(store, table) for table in ("evicted_spans", "evicted_ids", "tombstones")] == [1, 0, 0]

    def test_undated_history_stays_out_and_new_lines_come_in(self, repo, store, tmp_path, monkeypatch):
        file = tmp_path / ".bash_history"
        file.write_text("make one\nmake two\nmake three\n")
        ask(repo, "import", str(file))
        assert not evict.enforce_retention(store)
        with store.writing() as db:
            db.execute("UPDATE events SET recorded_at = recorded_at - ?", (400 * DAY,))
        assert evict.enforce_retention(store) == {"command": 3}
        file.write_text(file.read_text() + "make four\n")
        assert ask(repo, "import", str(file))["added"]["command"] == 1
        monkeypatch.setattr("hardwon.engine.store.eviction._MAX_IDS", 2)
        with store.writing() as db:
            db.execute("UPDATE events SET recorded_at = 1")
        evict.enforce_retention(store)
        assert count(store, "evicted_ids") == 2


class TestClock:
    @pytest.fixture
    def jump(self, monkeypatch):
        def move(days):
            moment = time.time_ns() // 1_000_000 + int(days * DAY)
            for module in (clock, evict, events, plan):
                monkeypatch.setattr(module, "now", lambda: moment)

        return move

    def test_a_jump_forward_evicts_nothing_however_often_it_is_looked_at(self, agent, repo, store, jump):
        agent.report("echo before")
        for minutes in range(5):
            jump(3650 + minutes / 1440)
            agent.clock.now = events.now()
            agent.report(f"echo after {minutes}")
            assert not evict.enforce_retention(store)
        assert "--trust-clock" in run(repo, "gc", "--yes").stdout
        assert len(commands(repo)) == 6
        assert ask(repo, "gc", "--yes", "--trust-clock")["counts"] == {"command": 1}

    def test_the_default_retention_gives_old_sessions_a_week_after_their_import(self, agent, repo, store, jump):
        configure(store, "")
        long_ago(agent).report("echo old")
        assert ask(repo, "gc")["counts"] == {"command": 1}
        gone = [jump(day) or evict.enforce_retention(store).total() for day in (0, 2, 4, 6, 8)]
        assert gone == [0, 0, 0, 0, 1]

    def test_it_catches_up_after_a_holiday(self, agent, store, jump):
        configure(store, "retention.days = 20")
        agent.report("echo before")
        gone = {}
        for day in range(30, 45):
            jump(day)
            gone[day] = evict.enforce_retention(store).total()
        assert [day for day, number in gone.items() if number] == [36]

    def test_a_clock_that_goes_back_and_returns_loses_no_time(self, agent, store, jump):
        long_ago(agent).report("echo old")
        jump(-9000)
        assert not evict.enforce_retention(store)
        jump(0)
        assert evict.enforce_retention(store)

    def test_an_evicted_event_from_the_future_bars_no_import(self, agent, repo, store, tiny_cap):
        agent.clock.now += 3650 * DAY
        agent.report("echo from a wrong clock")
        ask(repo, "project", "archive")
        assert evict.enforce_retention(store) == {"command": 1}
        assert (count(store, "evicted_spans"), count(store, "evicted_ids")) == (0, 1)


class TestSize:
    @pytest.fixture
    def idle(self, repo, store, tmp_path):
        """A project that was last used a month before `repo`, each with about 0.9 MB."""
        other = Repo.create(tmp_path / "idle")
        fill(store, other.path, 600)
        with store.writing() as db:
            db.execute("UPDATE events SET at = at - ?, id = hex(randomblob(8))", (30 * DAY,))
        rebuild_chains(store, 1)
        fill(store, repo.path, 600)
        index_new_events(store)
        configure(store, "retention.max_mb = 1")
        return other

    def test_the_longest_unused_shrinks_first_and_the_file_with_it(self, repo, idle, store):
        chains, before = ask(repo, "chains", "--all-projects", "--limit", "0"), file_bytes(store)
        done = ask(repo, "gc", "--yes")
        first, *others = done["projects"]
        assert (first["name"], first["reason"], first["counts"]) == ("idle", "size", {"command": 270, "edit": 240})
        assert all(0 < sum(other["counts"].values()) < 300 for other in others)
        assert sum(usage.captured for usage in read_sizes(store).values()) <= MB
        assert done["bytes_after"] == file_bytes(store) < min(before, 1.4 * MB)
        assert ask(repo, "chains", "--all-projects", "--limit", "0") == chains
        assert ask(repo, "gc", "--yes")["counts"] == {}

    def test_an_archived_project_shrinks_before_any_other(self, agent, repo, tmp_path, tiny_cap):
        long_ago(agent, 9).other(repo=Repo.create(tmp_path / "idle")).report("ls")
        agent.report("ls")
        assert [cut["name"] for cut in ask(repo, "gc")["projects"]] == ["idle", "shop"]
        ask(repo, "project", "archive")
        assert [cut["name"] for cut in ask(repo, "gc")["projects"]] == ["shop", "idle"]

    def test_a_cap_that_cannot_be_met_spares_fixes_and_the_work_in_hand(self, agent, repo, tiny_cap, monkeypatch):
        monkeypatch.setattr(plan, "_WORKING_SET", 2)
        solve(agent)
        for number in range(4):
            agent.report(f"echo {number}")
        assert ask(repo, "gc", "--yes")["bytes_over_cap"] > 0
        assert commands(repo) == [TEST, TEST, "echo 2", "echo 3"]


def test_hooks_alone_have_the_bounds_enforced(agent, repo, store, monkeypatch):
    long_ago(agent).report("echo old")
    configure(store, "sources.background = false\nretention.days = 360")
    with store.writing() as db:
        db.execute("UPDATE sqlite_sequence SET seq = 199 WHERE name = 'events'")
    monkeypatch.delenv("HARDWON_BACKGROUND_SYNC")
    Agent(repo).report("echo new")
    give_up = time.monotonic() + 60
    while not count(store, "progress WHERE job = 'bounds'") and time.monotonic() < give_up:
        time.sleep(0.05)
    assert commands(repo) == ["echo new"]


def test_capacity_shows_growth_and_proposes_a_cap_that_holds_the_retention(repo, store):
    assert ask(repo, "capacity")["proposed"] is None
    fill(store, repo.path, 400)
    configure(store, "retention.max_mb = 2")
    found = ask(repo, "capacity")
    assert found["bytes_per_week"][-1] == found["bytes"]["captured"] == found["projects"][0]["bytes"]
    assert found["bytes"]["captured"] / 2 < found["bytes_per_day"] < found["bytes"]["captured"]
    assert found["proposed"]["max_mb"] * MB >= 365 * found["bytes_per_day"]
    assert f"max_mb = {found['proposed']['max_mb']}" in run(repo, "capacity").stdout


def test_an_agent_may_not_evict_and_sees_only_its_own_capacity(agent, repo, tmp_path, monkeypatch):
    agent.other(repo=Repo.create(tmp_path / "secret")).report("ls")
    agent.report("ls")
    monkeypatch.setenv("AI_AGENT", "1")
    monkeypatch.chdir(repo.path)
    assert "Only the person" in refusal(repo, "gc", "--yes")
    assert "secret" not in json.dumps(ask(repo, "capacity"))
