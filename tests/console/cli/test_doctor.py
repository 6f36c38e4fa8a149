"""`doctor` reports whatever state things are in, and leaves them in it."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from hardwon.engine.base.calls import Origin, ShellCall
from hardwon.engine.base.clock import now
from hardwon.engine.capture.entries import EntryBuilder
from hardwon.engine.capture.recorder import store_entry
from hardwon.engine.health import storage
from hardwon.engine.recall.preview import session_brief
from hardwon.engine.store.database import FORMAT
from hardwon.engine.store.entry import spool_entry
from hardwon.engine.store.spool import count_drop
from hardwon.engine.store.word_index import index_new_events
from tests.console.driver import configure
from tests.support.cart import solve
from tests.support.cli import ask, run
from tests.support.hooked import commit, picture, set_up


@pytest.fixture
def doctor(repo, throwaway_home):
    """Gives the checks by name, having made sure of all that holds for every run."""

    def examine(*options):
        before = picture(throwaway_home, repo.path)
        result = run(repo, "doctor", "--json", *options)
        assert picture(throwaway_home, repo.path) == before
        checks = {check["name"]: check for check in json.loads(result.stdout)["checks"]}
        assert result.exit_code == any(check["state"] == "fail" for check in checks.values())
        assert all(check["detail"] and (check["state"] == "ok" or check["remedy"]) for check in checks.values())
        assert checks.keys() >= {
            "claude",
            "pi",
            "bash",
            "git",
            "store",
            "policy",
            "index",
            "integrity",
            "brief",
            "disk",
        }
        return checks

    return examine


@pytest.fixture
def connected(repo):
    ask(repo, "setup", "claude", "--apply", "--yes")


def failing(checks):
    return {name for name, check in checks.items() if check["state"] == "fail"}


def sql(store, statement):
    with store.writing() as db:
        db.execute(statement).fetchall()


def call(repo, store, client="claude", at=None, live=True):
    entry = EntryBuilder(store.home).entry(
        ShellCall(Origin(client, "s", at or now(), str(repo.path), call_id="c"), "ls", 0, "")
    )
    entry.event.live = live
    return entry


def test_a_new_machine_passes_and_gets_no_files(doctor, throwaway_home):
    (throwaway_home / ".codex").mkdir()
    checks = doctor()
    assert (failing(checks), (throwaway_home / "hardwon").exists()) == (set(), False)
    assert (checks["codex"]["state"], checks["codex"]["remedy"]) == ("warn", "Run `hardwon setup codex --apply`.")
    assert (checks["pi"]["state"], checks["pi"]["installed"]) == ("ok", False)


def test_reading_the_settings_makes_neither_a_cache_nor_a_key(doctor, throwaway_home):
    (throwaway_home / "hardwon").mkdir()
    (throwaway_home / "hardwon" / "config.toml").write_text('[privacy]\ndeny_terms = ["zebra", "okapi"]\n')
    checks = doctor()
    assert "2 denied terms" in checks["policy"]["detail"]
    assert "zebra" not in json.dumps(checks)


@pytest.mark.parametrize("state", ["closed", "open", "left by a crash"])
def test_a_sound_store_is_left_as_it_is(doctor, agent, store, state):
    solve(agent)
    if state == "left by a crash":
        subprocess.run(["cp", "-a", store.home.data, f"{store.home.data}.crashed"], check=True)
    if state != "open":
        store.close()
    if state == "left by a crash":
        shutil.rmtree(store.home.data)
        os.rename(f"{store.home.data}.crashed", store.home.data)
    checks = doctor()
    assert (failing(checks), checks["index"]["waiting"]) == (set(), 3)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("garbage", "damaged"),
        ("cut", "damaged"),
        ("newer", "Upgrade Hardwon"),
        ("foreign", "another program"),
        ("folder", "Cannot use"),
    ],
)
def test_a_store_that_cannot_be_used_fails_and_the_rest_is_still_reported(
    doctor, connected, agent, store, fault, words
):
    solve(agent)
    path = Path(store.home.store_file)
    if statement := {"newer": f"PRAGMA user_version={FORMAT + 1}", "foreign": "PRAGMA application_id=7"}.get(fault):
        sql(store, statement)
    store.close()
    if fault == "folder":
        path.unlink()
        path.mkdir()
    elif not statement:
        path.write_bytes(b"garbage" * 999 if fault == "garbage" else path.read_bytes()[:9000])
    checks = doctor()
    assert "store" in failing(checks)
    assert words in checks["store"]["detail"] + checks["store"]["remedy"]
    assert (checks["claude"]["registered"], "Working" in checks["claude"]["detail"]) == (True, False)


def test_an_agent_is_told_of_a_damaged_store_too(doctor, agent, repo, store, monkeypatch):
    solve(agent)
    store.close()
    os.truncate(store.home.store_file, 50)
    monkeypatch.setenv("AI_AGENT", "1")
    monkeypatch.chdir(repo.path)
    assert "store" in failing(doctor())


def test_an_older_store_is_not_upgraded(doctor, store):
    sql(store, "PRAGMA user_version=1")
    store.close()
    assert "older format" in doctor()["store"]["detail"]


@pytest.mark.parametrize("is_large", [False, True])
def test_a_damaged_page_fails_the_integrity_check(doctor, agent, store, monkeypatch, is_large):
    solve(agent)
    monkeypatch.setattr(storage, "_SMALL_BYTES", 0 if is_large else 1 << 30)
    assert doctor()["integrity"]["state"] == "ok"
    with store.reading() as db:
        offset = (db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'chains'").get - 1) * db.pragma(
            "page_size"
        )
    store.close()
    with open(store.home.store_file, "r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 64)
    assert "damaged" in doctor()["integrity"]["detail"]


def test_a_large_store_says_how_much_was_checked_in_the_time(doctor, store, monkeypatch):
    sql(store, "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 50000) INSERT INTO tombstones SELECT i FROM n")
    monkeypatch.setattr(storage, "_SMALL_BYTES", 0)
    monkeypatch.setattr(storage, "_BUDGET_SECONDS", 0)
    assert "`hardwon doctor --full` checks all" in doctor()["integrity"]["detail"]
    assert doctor("--full")["integrity"]["detail"] == "Every page and index is sound."


@pytest.mark.parametrize("is_large", [False, True])
def test_a_store_over_its_cap_is_a_warning(doctor, agent, store, monkeypatch, is_large):
    solve(agent)
    sql(store, "UPDATE events SET body = hex(zeroblob(400000))")
    monkeypatch.setattr(storage, "_SMALL_BYTES", 0 if is_large else 1 << 30)
    assert doctor()["growth"]["state"] == "ok"
    configure(store, "retention.max_mb = 1")
    assert "hardwon gc" in doctor()["growth"]["remedy"]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM words WHERE rowid = 1",
        "DELETE FROM words WHERE rowid < 0",
        "INSERT INTO words (rowid, headline) VALUES (999, 'stray')",
        "UPDATE words_content SET c0 = 'other words'",
    ],
)
def test_an_index_that_disagrees_fails_until_its_remedy_is_run(doctor, agent, repo, store, damage):
    solve(agent)
    ask(repo, "note", "add", "Prices are in cents")
    index_new_events(store)
    sql(store, damage)
    checks = doctor()
    assert [checks[name]["remedy"] for name in failing(checks)] == ["Run `hardwon sync --rebuild`."]
    ask(repo, "sync", "--rebuild", "--yes", "--no-embed")
    assert failing(doctor()) == set()


@pytest.mark.parametrize(
    ("name", "text"), [("config.toml", "nonsense = 1"), ("pauses.json", "{"), ("forgotten.json", "")]
)
def test_a_broken_setting_fails_by_name(doctor, connected, agent, store, name, text):
    solve(agent)
    Path(store.home.path(name)).write_text(text)
    checks = doctor()
    assert (failing(checks), name in checks["policy"]["detail"]) == ({"policy"}, True)
    assert (checks["integrity"]["state"], "Working" in checks["claude"]["detail"]) == ("ok", False)


def test_a_lost_key_fails(doctor, agent, store):
    solve(agent)
    os.unlink(store.home.path("key"))
    assert failing(doctor()) == {"store"}


def test_working_is_said_only_after_a_live_event_of_that_client(doctor, connected, agent, repo, store):
    with store.writing() as db:
        store_entry(db, call(repo, store, at=now() - 86_400_000, live=False))
        store_entry(db, call(repo, store, "codex"))
    claude = doctor()["claude"]
    assert (claude["state"], claude["last_event"], "working" in claude["detail"].lower()) == ("warn", None, False)
    agent.report("ls")
    assert doctor()["claude"].items() >= {"state": "ok", "detail": "Working.", "registered": True}.items()
    assert list(ask(repo, "status")["clients"]) == ["codex", "claude"]
    ask(repo, "pause")
    checks = doctor()
    assert (checks["claude"]["detail"], checks["policy"]["remedy"]) == ("Registered.", "`hardwon resume` restarts it.")


def test_a_hook_that_has_fallen_silent_is_noticed(doctor, connected, agent, repo, store):
    agent.clock.now -= 86_400_000
    agent.report("ls")
    with store.writing() as db:
        store_entry(db, call(repo, store, live=False))
    assert "did not report its latest commands" in doctor()["claude"]["detail"]


def test_drops_and_backlog_are_counted_for_their_own_client(doctor, connected, agent, repo, store):
    agent.report("ls")
    count_drop(store.home, "claude", "the hook reached its deadline")
    count_drop(store.home, "shell", "an empty payload")
    spool_entry(store.home, call(repo, store, "zsh"))
    checks = doctor()
    counts = {name: (checks[name]["drops"], checks[name]["backlog"]) for name in ("claude", "zsh", "codex")}
    assert (counts, checks["drops"]["drops"]) == ({"claude": (1, 0), "zsh": (0, 1), "codex": (0, 0)}, 2)
    assert (checks["claude"]["state"], "Working" in checks["claude"]["detail"]) == ("warn", False)


def test_hooks_that_wait_for_approval_are_waiting_and_not_failing(doctor, repo):
    ask(repo, "setup", "codex", "--apply", "--yes")
    checks = doctor()
    assert (checks["codex"]["trusted"], failing(checks)) == (False, set())
    assert (checks["codex"]["state"], checks["codex"]["waiting"]) == ("warn", True)
    result = run(repo, "doctor")
    assert (result.exit_code, result.stdout.splitlines()[-1].split(". ")[1]) == (0, "Waiting for you: Codex.")
    assert "◦ waiting Codex" in result.stdout and "approve the hooks" in result.stdout


def test_git_hooks_work_once_a_commit_has_run_them(doctor, repo):
    set_up(repo)
    assert doctor()["git"]["remedy"] == "Make a commit."
    commit(repo, "--allow-empty")
    assert doctor()["git"]["detail"] == "Working."
    (repo.path / ".git" / "hardwon-hook").write_text('said=$(echo "$1" | /gone/hardwon-hook git)\n')
    assert failing(doctor()) == {"git"}


def test_notes_and_the_briefs_cost(doctor, agent, repo, store, person, monkeypatch):
    solve(agent)
    ask(repo, "note", "add", "Cart totals round half up to whole cents")
    ask(repo, "note", "add", "The cart totals always round half up to whole cents")
    monkeypatch.setenv("AI_AGENT", "1")
    monkeypatch.chdir(repo.path)
    ask(repo, "note", "add", "A walrus waits for review")
    checks = doctor()
    assert (checks["pending"]["pending"], checks["duplicates"]["duplicates"]) == (1, 1)
    assert checks["brief"]["bytes"] == len(session_brief(store, person).encode()) > checks["brief"]["tokens"] > 0
    assert "walrus" not in json.dumps(checks)


def test_a_model_that_is_out_of_reach_is_a_warning(doctor, store, monkeypatch):
    store.connection()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{unused.getsockname()[1]}")
        configure(store, '[models]\nembeddings = "ollama:tiny"\nchat = "ollama:tiny"\n')
        checks = doctor()
    assert {(checks[name]["state"], checks[name]["remedy"]) for name in ("embeddings", "chat")} == {
        ("warn", "Start it with `ollama serve`.")
    }


def test_the_text_gives_each_remedy_and_ends_with_a_count(repo, store):
    store.connection()
    configure(store, "nonsense = 1")
    result = run(repo, "doctor")
    assert "✗ fail    Policy" in result.stdout
    assert (result.exit_code, result.stdout.splitlines()[-1].split(",")[0]) == (1, "1 failure")
    assert result.stderr == "hardwon: Failing: policy. Each check gives its remedy.\n"
