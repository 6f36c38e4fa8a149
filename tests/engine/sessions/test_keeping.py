"""Consent, forget, retention, export and the read gate all cover a session."""

import os

import pytest

from hardwon.engine.base.clock import DAY
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.settings import CONVERSATIONS, load_settings
from tests.console.terminal import Terminal
from tests.contract.world import World
from tests.support.agent import Agent
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.isolation import BIN
from tests.support.recorded import transcript as recorded_transcript
from tests.support.repos import Repo
from tests.support.sessions import say, stop

REQUEST, ANSWER = "Move the ledger to harbour-seven", "It has moved."
AGENT = {"env": {"CODEX_THREAD_ID": "a"}}


@pytest.fixture
def forked(agent, transcript, cli):
    """A session with a title, a plan and a fork, all of which name the same value."""
    say(agent, REQUEST)
    transcript.talk(REQUEST, ANSWER)
    transcript.tool("TodoWrite", todos=[{"content": "Drain harbour-seven", "status": "pending"}])
    transcript.add(type="ai-title", aiTitle="The harbour-seven move", sessionId="first")
    transcript.fork("forked-later").talk("Try a queue instead", "It has a queue now.")
    [session] = cli.sync()
    return session


@pytest.mark.parametrize("masks", [True, False])
def test_a_forgotten_value_leaves_the_title_the_request_and_the_plan(forked, repo, store, cli, masks):
    ask(repo, "forget", "harbour-seven", "--yes", *["--mask"] * masks)
    [session] = cli.sync("--rebuild", "--yes")
    assert session["request"] == ("Move the ledger to <redacted>" if masks else "Try a queue instead")
    assert on_disk(store.home.data, ["harbour-seven"]) == []


def test_a_forgotten_branch_leaves_the_session(agent, repo, store, cli):
    repo.git("switch", "-qc", "for-wombat-ltd")
    say(agent, REQUEST)
    stop(agent, ANSWER)
    ask(repo, "forget", "wombat-ltd", "--mask", "--yes")
    assert [one["branch"] for one in cli.sessions()] == ["for-<redacted>"]
    assert on_disk(store.home.data, ["wombat-ltd"]) == []


def test_a_forgotten_turn_comes_back_from_no_transcript(forked, repo, cli):
    request = ask(repo, "show", "first")["events"][0]
    ask(repo, "forget", "--id", request["id"], "--yes")
    [session] = cli.sync("--rebuild", "--yes")
    assert session["request"] == "Try a queue instead"
    assert session["started"] > forked["started"]


def test_a_forgotten_session_takes_its_forks(forked, repo, store, cli):
    ask(repo, "forget", "--session", "first", "--yes")
    assert cli.sync("--rebuild", "--yes") == []
    assert on_disk(store.home.data, ["harbour-seven", "queue instead", "forked-later"]) == []


def test_retention_shortens_a_session_and_then_removes_it(agent, repo, store, cli):
    write_private(store.home.config_file, b"retention.days = 30")
    agent.clock.now -= 100 * DAY
    say(agent.other("old"), "An old request")
    say(agent, REQUEST)
    agent.clock.now += 100 * DAY
    stop(agent, ANSWER)
    ask(repo, "gc", "--yes")
    [session] = cli.sessions()
    assert (session["id"], session["request"], session["started"]) == ("first", None, session["ended"])


def test_a_bundle_carries_a_session_whole(forked, repo, tmp_path, monkeypatch, cli):
    ask(repo, "project", "export", str(tmp_path / "out"), "--yes")
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "elsewhere"))
    ask(repo, "import", str(tmp_path / "out"))
    assert cli.sessions() == [forked]


def test_a_session_follows_its_project_into_a_merge(agent, repo, tmp_path, cli):
    say(agent.other("billing", Repo.create(tmp_path / "billing")), "Round the totals")
    say(agent, REQUEST)
    assert (cli.ids(), cli.ids("--all-projects")) == (["first"], ["first", "billing"])
    ask(repo, "project", "merge", "billing", "shop", "--yes")
    assert cli.ids() == ["first", "billing"]


def test_a_recovery_keeps_sessions_and_their_forks(forked, repo, store, cli):
    store.close()
    with open(store.home.store_file, "r+b") as file:
        file.write(bytes(16))
    ask(repo, "recover", "--yes")
    assert cli.sessions() == [forked]


def test_an_agent_gets_no_other_projects_session_and_no_withheld_words(forked, agent, repo, tmp_path, monkeypatch):
    say(agent.other("billing", Repo.create(tmp_path / "billing")), "Round the totals")
    ask(repo, "reject", ask(repo, "show", "first")["events"][-1]["id"])
    write_private(Home.locate().config_file, b'privacy.deny_terms = ["harbour-seven"]')
    monkeypatch.chdir(repo.path)
    [session] = ask(repo, "sessions", **AGENT)["sessions"]
    assert (session["title"], session["plan"], session["answer"]) == ("Try a queue instead", None, ANSWER)
    assert "harbour" not in run(repo, "show", "first", **AGENT).stdout
    assert "No memory has the id" in refusal(repo, "show", "billing", **AGENT)
    assert "Only the person" in refusal(repo, "continue", "--print", **AGENT)


def test_with_words_off_a_session_has_only_its_work_and_an_empty_search_says_so(
    agent, repo, cli, without_conversations
):
    say(agent, REQUEST)
    agent.write("ledger.py", "HOST = 7\n")
    stop(agent, ANSWER)
    assert [(one["title"], one["request"], one["answer"]) for one in cli.sessions()] == [
        ("Edited ledger.py", None, None)
    ]
    for command in ("search", "sessions"):
        assert "is not kept" in run(repo, command, "harbour", "--keyword").stderr


def test_setup_and_the_first_import_say_that_words_are_kept(transcript, repo):
    way_out = f"config set {CONVERSATIONS} false"
    assert way_out in run(repo, "setup", "claude").stderr
    said = []
    for request in (REQUEST, "Round the totals"):
        transcript.talk(request)
        said.append(way_out in run(repo, "import", str(transcript.file)).stderr)
    assert said == [True, False]


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """The home that version 0.1.0 left, for a person who never turned conversations on."""
    world = World(tmp_path / "old", "0.1.0")
    for name, value in world.environment.items():
        monkeypatch.setenv(name, value)
    write_private(Home.locate().config_file, b"")
    file = world.user / ".claude" / "projects" / "shop" / "a.jsonl"
    write_private(str(file), recorded_transcript("session", world.shop.path).encode())
    return world.shop


def requests(repo):
    return {one["request"] for one in ask(repo, "sessions")["sessions"]}


def test_an_older_store_keeps_no_new_words_unasked(upgraded):
    before = requests(upgraded)
    say(Agent(upgraded, session="new"), REQUEST)
    ask(upgraded, "sync", "--no-embed", "--yes")
    assert requests(upgraded) == before
    assert "only if you agree" in run(upgraded, "doctor").stdout


@pytest.mark.parametrize("agrees", [True, False])
def test_an_older_stores_person_is_asked_once(upgraded, agrees):
    ask(upgraded, "sync", "--no-embed")
    for is_first in (True, False):
        with Terminal([BIN / "hardwon", "sessions"], cwd=upgraded.path, env=os.environ) as terminal:
            if is_first:
                terminal.expect("Keep conversations")
                terminal.send("y\n" if agrees else "\n")
            terminal.expect("a49cbd75")
            assert terminal.finish() == 0
    assert load_settings(Home.locate())[CONVERSATIONS] == agrees
    assert ("Fix the failing test" in requests(upgraded)) == agrees
