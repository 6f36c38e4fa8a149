"""A session that is off the record leaves nothing, by its hooks, its tools or a later import."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from hardwon.engine.capture.entries import session_tombstone_id
from hardwon.engine.capture.off_record import CONFIRMATION
from hardwon.engine.clients.registry import CLIENTS
from hardwon.engine.clients.words import asks_off_record
from hardwon.engine.privacy import off_record
from hardwon.engine.privacy.off_record import (
    NO_IMPORT,
    OFF,
    SessionFlags,
    read_off_record_calls,
    remember_off_record_calls,
)
from hardwon.hooks.mcp.answers import answer
from tests.hooks.mcp.client import serving
from tests.support import recorded
from tests.support.cli import ask, refusal, run
from tests.support.isolation import BIN

each_client = pytest.mark.parametrize("client", CLIENTS)
PHRASE = "Off the record: what do we pay Dana?"


@pytest.fixture
def send(repo):
    """Sends the recorded payload whose name has `kind` to the real hook, and returns what it printed."""

    def sent(client, kind, session="one", *, said=None, variables=None, **changes):
        kinds = ("user-prompt-submit", "before-agent") if kind == "prompt" else (kind,)
        name = next(name for name in recorded.payload_names(client) if any(one in name for one in kinds))
        payload = recorded.payload(int(name[:2]), repo.path, client) | {"session_id": session} | changes
        if said is not None:
            payload.get("event", payload)["prompt"] = said
        options = {"env": os.environ | (variables or {}), "capture_output": True, "text": True}
        done = subprocess.run([BIN / "hardwon-hook", client], input=json.dumps(payload), **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return sent


def sessions(repo):
    return [event["session"] for event in ask(repo, "log")["events"] if event["kind"] == "command"]


@pytest.mark.parametrize(
    "words", ["off the record", "OFF THE RECORD!", "Off-the-record, fix it", "(off the record) hi", "*off the\nrecord*"]
)
def test_the_phrase_is_known_in_any_case_and_punctuation(words):
    assert asks_off_record(words)


@pytest.mark.parametrize(
    "words", ["Keep this off the record", "off the recording, cut 5 s", "off-the-record.md is stale", "off the records"]
)
def test_other_words_are_not_the_phrase(words):
    assert not asks_off_record(words)


@each_client
def test_the_phrase_stops_one_session_and_is_confirmed(client, send, repo):
    assert CONFIRMATION in send(client, "prompt", said=PHRASE)
    assert send(client, "shell-fail") == ""
    assert sessions(repo) == []
    send(client, "shell-fail", "two", tool_use_id="other")
    assert sessions(repo) == ["two"]


def test_what_came_before_stays_and_a_resumed_session_gets_no_recall(send, repo):
    ask(repo, "note", "add", "Deploys wait for the backup")
    ask(repo, "note", "pin", ask(repo, "note", "list")["notes"][0]["id"])
    send("claude", "shell-fail")
    send("claude", "prompt", said=PHRASE)
    assert json.loads(send("claude", "session-start-resume")) == {"systemMessage": CONFIRMATION}
    send("claude", "subagent-shell-fail")
    assert sessions(repo) == ["one"]
    assert "Deploys wait" in send("claude", "session-start-startup", "two")


@pytest.mark.parametrize(
    "changes",
    [
        {"said": "<task-notification>off the record</task-notification>"},
        {"said": "<bash-stdout>off the record</bash-stdout> What does that mean?"},
        {"said": PHRASE, "agent_id": "a1"},
    ],
)
def test_only_the_persons_own_words_count(changes, send, repo):
    send("claude", "prompt", **changes)
    send("claude", "shell-fail")
    assert sessions(repo) == ["one"]


def test_a_claude_fork_is_held_back_until_its_transcript_shows_its_parent(send, repo, tmp_path):
    folder = tmp_path / "projects" / "shop"
    folder.mkdir(parents=True)
    (folder / "one.jsonl").write_text('{"uuid":"first-of-one"}\n')
    send("claude", "prompt", said=PHRASE)
    for session, copied in [("of-one", "first-of-one"), ("of-another", "first-of-another")]:
        file = folder / f"{session}.jsonl"
        send("claude", "session-start-fork", session, transcript_path=str(file))
        send("claude", "shell-fail", session, transcript_path=str(file), tool_use_id=f"early-{session}")
        assert sessions(repo) == []
        file.write_text(json.dumps({"uuid": copied}) + "\n")
        send("claude", "shell-fail", session, transcript_path=str(file), tool_use_id=f"late-{session}")
    assert sessions(repo) == ["of-another"]


@pytest.mark.parametrize(
    ("client", "header"),
    [("codex", {"payload": {"forked_from_id": "one"}}), ("pi", {"parentSession": "/s/2026-12-30T02-34_one.jsonl"})],
)
def test_a_fork_that_names_its_parent_is_off_too(client, header, send, repo, tmp_path):
    send(client, "prompt", said=PHRASE)
    (file := tmp_path / "fork.jsonl").write_text(json.dumps(header) + "\n")
    assert CONFIRMATION in send(client, "session-start", "fork", transcript_path=str(file))
    send(client, "shell-fail", "fork")
    assert sessions(repo) == []


def test_the_person_can_name_a_session_by_its_start(send, repo):
    send("claude", "session-start", "abcdef")
    assert "whole id" in refusal(repo, "pause", "--session", "xyz")
    assert ask(repo, "pause", "--session", "abc") == {"paused": None, "session": "abcdef"}
    send("claude", "shell-fail", "abcdef")
    assert sessions(repo) == []


def test_the_variable_stops_imports_before_the_home_exists_but_not_a_later_resume(send, repo, tmp_path):
    (file := tmp_path / "session.jsonl").write_text(recorded.transcript("session", repo.path))
    session = recorded.payload(1, repo.path)["session_id"]
    assert not os.path.exists(os.environ["HARDWON_HOME"])
    assert send("claude", "session-start", session, variables={"HARDWON_OFF": "1"}) == ""
    assert ask(repo, "import", str(file))["skipped"] == {"capture was off": 14}
    send("claude", "shell-fail", session)
    assert sessions(repo) == [session]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_daemon_that_has_the_variable_is_reported_until_one_without_it_reports(client, send, repo, tmp_path):
    def start(**variables):
        return send(
            client, "session-start", variables={"CLAUDE_JOB_DIR": "/job"} | variables, transcript_path=str(file)
        )

    def doctor():
        return next(c for c in json.loads(run(repo, "doctor", "--json").stdout)["checks"] if c["name"] == client)

    (file := tmp_path / "t.jsonl").write_text('{"payload": {"originator": "codex-tui", "source": "vscode"}}\n')
    ask(repo, "setup", client, "--apply", "--yes")
    assert "daemon stop" in json.loads(start(HARDWON_OFF="1"))["systemMessage"]
    assert ask(repo, "status")["daemons_off"] == [client]
    assert "HARDWON_OFF" in doctor()["detail"]
    start()
    assert ask(repo, "status")["daemons_off"] == []
    assert "HARDWON_OFF" not in doctor()["detail"]


def test_the_agents_commands_serve_and_store_nothing(send, repo, monkeypatch):
    send("codex", "prompt", said=PHRASE)
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("CODEX_THREAD_ID", "one")
    assert "off the record" in refusal(repo, "note", "add", "Dana earns a lot")
    assert "off the record" in refusal(repo, "search", "Dana")
    assert "off the record" in ask(repo, "status")["stopped"]
    monkeypatch.setenv("CODEX_THREAD_ID", "two")
    assert ask(repo, "note", "add", "Prices are in cents")["status"] == "pending"
    monkeypatch.setenv("HARDWON_OFF", "1")
    assert "HARDWON_OFF" in refusal(repo, "note", "add", "Dana earns a lot")


async def test_a_server_that_does_not_know_its_session_stops_while_one_is_open_in_its_project(send, repo):
    async with serving(repo.path) as tools:
        send("gemini", "prompt", said=PHRASE)
        assert "off the record" in await tools.refusal("remember", headline="Dana earns a lot")
        assert "stopped" not in answer(str(repo.path), "status", {}, "a session that is known")
        send("gemini", "session-end")
        assert (await tools.ask("remember", headline="Prices are in cents"))["status"] == "pending"


def test_kimis_server_stops_again_when_the_session_goes_on_after_a_subagents_end(send, repo):
    send("kimi", "prompt", said=PHRASE)
    send("kimi", "stop")
    assert "stopped" not in answer(str(repo.path), "status", {})
    send("kimi", "pre-shell", tool_name="mcp__hardwon__status")
    assert "stopped" in answer(str(repo.path), "status", {})


def test_claudes_server_stops_when_its_client_resumes_such_a_session(send, repo):
    send("claude", "prompt", said=PHRASE, variables={"CLAUDE_PID": "1"})
    assert "stopped" not in answer(str(repo.path), "status", {}, "the first session")
    send("claude", "session-start-resume", variables={"CLAUDE_PID": str(os.getppid())})
    assert "stopped" in answer(str(repo.path), "status", {}, "the first session")


def test_flags_are_bounded_and_those_that_the_person_asked_for_go_last(store, monkeypatch):
    monkeypatch.setattr(off_record, "MAX_FLAGS", 20)
    flags = SessionFlags(store.home)
    flags.add("asked", OFF)
    for number in range(100):
        flags.add(f"job {number}", NO_IMPORT)
    assert len(os.listdir(store.home.path("off-record"))) <= 20
    assert flags.has("asked", OFF)


def test_the_list_of_calls_is_bounded_and_trimming_it_keeps_an_earlier_versions_sessions(store):
    store.connection()
    file = Path(store.home.path("unheard"))
    file.write_text(f"{session_tombstone_id('old')}\n" * 2 + "".join(f"{number:016x}\n" for number in range(40_000)))
    remember_off_record_calls(store.home, ["f" * 16])
    assert file.stat().st_size <= off_record.MAX_CALL_LIST_BYTES
    assert read_off_record_calls(store.home)[-1] == "f" * 16
    assert SessionFlags(store.home).strongest("old") == NO_IMPORT
