"""A hook that is sent to the MCP server does what the command hook does, whatever happens around the server."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hardwon.engine.base.home import Home, write_private
from hardwon.engine.clients.registry import payload_format
from hardwon.engine.clients.server_hooks import argument_templates, payload_from_arguments
from hardwon.engine.memories.status import list_drops
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import last_indexed_event
from tests.support.agent import Agent, run_hook
from tests.support.cart import FIXED, TEST, solve
from tests.support.cli import ask
from tests.support.isolation import BIN, ROOT
from tests.support.recorded import payload, payload_names, transcript
from tests.support.repos import Repo
from tests.support.sessions import say
from tests.support.warm import Server, WarmAgent, hook_call, memory_holds, wait_until

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def server(repo):
    with Server(repo.path) as running:
        yield running


@pytest.fixture
def warm(repo, server):
    return WarmAgent(repo, server)


def hardwon(repo, *arguments):
    """From another process, as the person would."""
    done = subprocess.run([BIN / "hardwon", *arguments, "--json"], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def commands(repo):
    return [event["command"] for event in hardwon(repo, "log")["events"] if event["kind"] == "command"][::-1]


def described(value):
    if isinstance(value, list | tuple):
        return [described(item) for item in value]
    names = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    names += getattr(value, "__dict__", ())
    return {name: described(getattr(value, name)) for name in names} if names else value


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_every_recorded_payload_gives_the_same_calls_either_way(client, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", "")
    compared = 0
    for name in payload_names(client):
        sent = payload(int(name[:2]), tmp_path, client)
        if sent["hook_event_name"] not in argument_templates(client):
            continue
        if parent := sent.get("parent_tool_use_id"):
            command = f"apply_patch <<'EOF'\n{sent['tool_input']['command']}\nEOF"
            calls = [(parent, command), ("later", "echo '*** Begin Patch'")]
            records = [{"payload": {"call_id": one, "arguments": json.dumps({"cmd": line})}} for one, line in calls]
            sent["transcript_path"] = str(tmp_path / "rollout.jsonl")
            Path(sent["transcript_path"]).write_text("".join(f"{json.dumps(record)}\n" for record in records))
        call = hook_call(sent, client)
        named, rebuilt = payload_from_arguments(call["arguments"], call.get("_meta", {}))
        read = payload_format(named).read_payload
        assert described(read(rebuilt, 1)) == described(read(sent, 1)), name
        compared += bool(read(sent, 1))
    assert compared >= 15


def test_a_fix_is_learnt_and_recalled_and_the_tool_is_not_listed(repo, server, warm):
    assert "hook" not in [tool["name"] for tool in server.request("tools/list")["tools"]]
    solve(warm)
    repo.git("restore", "cart.py")
    assert FIXED in WarmAgent(repo, server, "second").run(TEST)
    assert list_drops(Home.locate()) == []


def test_calls_that_are_sent_together_are_each_answered_and_stored_once(repo, server):
    sent = [payload(8, repo.path) | {"tool_use_id": f"t{n}", "agent_id": f"a{n % 3}"} for n in range(30)]
    asked = [server.send("tools/call", **hook_call(one)) for one in (*sent, sent[0])]
    assert [server.receive()["id"] for _ in asked] == asked
    stored = hardwon(repo, "log", "--limit", "100")["events"]
    assert sorted((one["call_id"], one["agent"]) for one in stored) == sorted(
        (one["tool_use_id"], one["agent_id"]) for one in sent
    )


def test_a_hook_is_answered_while_a_tool_call_is_held_up(repo, server, store):
    ask(repo, "note", "add", "Prices are in cents")
    with store.writing():
        waiting = server.send("tools/call", name="remember", arguments={"headline": "Carts expire after a day"})
        # Its id is checked, so an answer to the tool's call would fail here.
        WarmAgent(repo, server).report("make lint")
    assert server.receive()["id"] == waiting
    assert commands(repo) == ["make lint"]


def test_a_session_that_moves_is_recorded_where_each_call_ran(repo, server, tmp_path):
    other = Repo.create(tmp_path / "billing")
    repo.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    WarmAgent(repo, server).report("make one")
    WarmAgent(other, server).report("make two")
    server.hook(payload(8, tmp_path / "side") | {"tool_input": {"command": "make three"}})
    events = hardwon(repo, "log")["events"][::-1]
    assert [(event["command"], event["branch"]) for event in events] == [("make one", "main"), ("make three", "side")]
    assert commands(other) == ["make two"]


def test_settings_and_a_pause_from_another_process_hold_for_the_next_call(repo, warm):
    warm.report("make first")
    write_private(Home.locate().config_file, b'privacy.deny_terms = ["bluebird"]')
    warm.report("make bluebird")
    hardwon(repo, "pause")
    warm.report("make paused")
    hardwon(repo, "resume")
    write_private(Home.locate().config_file, b"not toml")
    warm.report("make unreadable")
    os.unlink(Home.locate().config_file)
    assert not any(word in " ".join(commands(repo)) for word in ("bluebird", "paused", "unreadable"))
    wait_until(lambda: warm.report("make last") or "make last" in commands(repo))


@needs_proc
def test_after_a_forget_the_server_holds_none_of_it_and_serves_on(repo, server, warm):
    value = f"larkspur{os.urandom(6).hex()}"
    warm.report(f"deploy --to {value}", 1, f"error: no host {value}")
    assert value in server.tool("search", query="deploy")["text"]
    hardwon(repo, "goal", "add", "Ship it", "--item", "Write the notes")
    item = server.tool("work", action="claim", id=server.tool("work", action="list")["goals"][0]["id"])["items"][0]
    assert memory_holds(server.process.pid, value)

    assert hardwon(repo, "forget", value, "--yes")["leftovers"] == []
    warm.report(f"ping {value}")
    wait_until(lambda: not memory_holds(server.process.pid, value))

    warm.report("make after")
    assert value not in server.tool("search", query="deploy")["text"] + " ".join(commands(repo))
    assert commands(repo)[-1] == "make after"
    assert server.tool("work", action="done", id=item["id"])["items"][0]["status"] == "done"


@needs_proc
@pytest.mark.parametrize("stray", ["initialize", "ping"])
def test_a_fresh_start_keeps_the_protocol_that_has_no_handshake(repo, stray):
    value, client = f"larkspur{os.urandom(6).hex()}", {"name": "test", "version": "1"}
    fields = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    envelope = {f"io.modelcontextprotocol/{name}": field for name, field in fields.items()}
    with Server(repo.path, greets=False) as server:
        server.request("server/discover", _meta=envelope)
        if stray == "initialize":
            server.send(stray, protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
            assert "error" in server.receive()
        WarmAgent(repo, server).report(f"deploy --to {value}")
        hardwon(repo, "forget", value, "--yes")
        wait_until(lambda: not memory_holds(server.process.pid, value))
        if stray == "ping":
            server.send(stray)
            server.receive()
        status = server.request("tools/call", name="status", arguments={}, _meta=envelope)
        assert status["structuredContent"]["project"] == "shop"


@needs_proc
@pytest.mark.parametrize("program", [[BIN / "hardwon"], [sys.executable, "-P", "-m", "hardwon"]])
@pytest.mark.parametrize("is_named", [False, True])
def test_a_server_whose_folder_is_gone_still_starts_afresh(repo, tmp_path, program, is_named):
    side, value = tmp_path / "side", f"larkspur{os.urandom(6).hex()}"
    repo.git("worktree", "add", "-q", "-b", "side", str(side))
    with Server(repo.path if is_named else side, [*program, *(["-C", side] if is_named else []), "mcp"]) as server:
        WarmAgent(repo, server).report(f"deploy --to {value}")
        shutil.rmtree(side)
        hardwon(repo, "forget", value, "--yes")
        wait_until(lambda: server.process.poll() is not None or not memory_holds(server.process.pid, value))
        WarmAgent(repo, server).report("make after")
    assert commands(repo)[-1] == "make after"


@needs_proc
def test_a_server_that_runs_across_an_upgrade_becomes_the_new_version(repo, tmp_path):
    def install(folder, version):
        shutil.copytree(ROOT / ".src" / "hardwon", folder / "hardwon", ignore=shutil.ignore_patterns("__pycache__"))
        answers = folder / "hardwon" / "hooks" / "mcp" / "answers.py"
        answers.write_text(answers.read_text().replace("Project: ", f"Edition{version}zq: "))
        script = folder / "run"
        script.write_text(f"#!{sys.executable}\nfrom hardwon.console.cli.main import main\nmain()\n")
        script.chmod(0o755)
        return script

    link = tmp_path / "hardwon"
    link.symlink_to(install(tmp_path / "1", 1))
    with Server(repo.path, [link, "mcp"]) as server:
        WarmAgent(repo, server).report("make before")
        assert server.tool("status")["text"].startswith("Edition1zq")
        upgraded = install(tmp_path / "2", 2)
        link.unlink()
        link.symlink_to(upgraded)
        # The server may still be writing bytecode there, which would defeat a delete.
        (tmp_path / "1").rename(tmp_path / "removed")
        # It starts afresh only at an idle moment, so it is left alone meanwhile.
        wait_until(lambda: not memory_holds(server.process.pid, "Edition1zq"))
        assert server.tool("status")["text"].startswith("Edition2zq")
        WarmAgent(repo, server).report("make after")
    assert commands(repo) == ["make before", "make after"]


def test_recover_gets_the_store_from_a_server_that_has_it_open(repo, warm):
    warm.report("make before")
    store = Store(Home.locate())
    store.connection().execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    store.close()
    with open(Home.locate().store_file, "r+b") as file:
        file.write(b"not a database at all")
    hardwon(repo, "recover", "--yes")
    warm.report("make after")
    assert commands(repo) == ["make before", "make after"]


def test_a_home_that_is_deleted_is_made_anew(repo, warm):
    warm.report("make before")
    shutil.rmtree(Home.locate().data)
    warm.report("make after")
    assert commands(repo) == ["make after"]


def test_an_idle_server_indexes_what_it_captured(store, warm):
    warm.report("make release")
    wait_until(lambda: last_indexed_event(store.connection()) == 1)


def test_a_hook_that_outlasts_its_deadline_is_dropped_and_the_next_is_not(repo, warm):
    os.makedirs(Home.locate().config, exist_ok=True)
    os.mkfifo(Home.locate().config_file)
    assert warm.report("make stuck") is None
    os.unlink(Home.locate().config_file)
    warm.report("make next")
    assert commands(repo) == ["make next"]
    assert [drop.reason for drop in list_drops(Home.locate())] == ["the hook reached its deadline"]


@pytest.mark.parametrize("arguments", [None, [], {"client": "../pi"}, {"client": "gemini"}, {"client": "claude"}])
def test_a_malformed_hook_gets_an_empty_answer(server, arguments):
    assert server.request("tools/call", name="hook", arguments=arguments)["content"] == [{"type": "text", "text": ""}]


def test_what_a_killed_server_missed_arrives_from_the_transcript_once(repo, throwaway_home, without_conversations):
    file = throwaway_home / "session.jsonl"
    file.write_text(transcript("session", repo.path))
    with Server(repo.path) as server:
        server.hook(payload(4, repo.path))
        server.process.send_signal(signal.SIGKILL)
    hardwon(repo, "import", str(file))
    calls = [event["call_id"] for event in hardwon(repo, "log", "--limit", "100")["events"]]
    assert len(calls) == len(set(calls)) > 1 and payload(4, repo.path)["tool_use_id"] in calls


@pytest.mark.parametrize(
    ("said", "is_kept"), [("Off the record: what do we pay?", False), ("Is it off the record?", True)]
)
@pytest.mark.parametrize("through", ["the server", "the command"])
def test_a_prompt_that_the_server_missed_still_takes_the_session_off_the_record(repo, tmp_path, said, is_kept, through):
    file = tmp_path / "session.jsonl"
    record = {"type": "user", "sessionId": "first", "uuid": "u", "timestamp": "2026-01-01T00:00:00Z"}
    file.write_text(json.dumps(record | {"cwd": str(repo.path), "message": {"role": "user", "content": said}}) + "\n")
    if through == "the command":
        answer = "The rate for contractors is listed in the payroll sheet, under the second tab."
        Agent(repo).send(hook_event_name="Stop", last_assistant_message=answer, transcript_path=str(file))
    else:
        with Server(repo.path) as server:
            server.hook(payload(8, repo.path) | {"session_id": "first", "transcript_path": str(file)})
    assert bool(hardwon(repo, "sessions")["sessions"]) == is_kept


def test_the_servers_tools_know_of_a_session_that_its_own_hook_took_off_the_record(repo, server):
    say(WarmAgent(repo, server, "resumed"), "Off the record, please")
    assert server.tool("status")["stopped"] == "This session is off the record."


def test_the_tools_serve_the_session_that_follows_one_off_the_record(repo, monkeypatch):
    def stopped():
        return server.tool("status").get("stopped")

    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    with Server(repo.path, env=os.environ | {"CLAUDE_CODE_SESSION_ID": "first"}) as server:
        say(WarmAgent(repo, server), "Off the record, please")
        assert stopped()
        Agent(repo).send(hook_event_name="SessionEnd", reason="clear")
        assert not stopped()
        Agent(repo).send(hook_event_name="SessionStart", source="resume")
        assert stopped()


def test_an_off_the_record_that_could_not_be_noted_holds_for_the_next_call(repo, server, tmp_path):
    file, said = tmp_path / "session.jsonl", "Off the record: what do we pay?"
    record = {"type": "user", "sessionId": "first", "uuid": "u", "timestamp": "2026-01-01T00:00:00Z"}
    session = {"session_id": "first", "transcript_path": str(file)}
    WarmAgent(repo, server).report("make before")
    obstacle = Path(Home.locate().path("off-record"))
    obstacle.touch()
    say(WarmAgent(repo, server), said)
    file.write_text(json.dumps(record | {"cwd": str(repo.path), "message": {"role": "user", "content": said}}) + "\n")
    obstacle.unlink()
    server.hook(payload(8, repo.path) | session)
    assert commands(repo) == ["make before"]


def test_a_plugins_child_answers_each_line_and_ends_with_its_input(repo):
    solve(Agent(repo))
    repo.git("restore", "cart.py")
    lines = [json.dumps(payload(4, repo.path)), "{not json", json.dumps(payload(8, repo.path))]
    command = [BIN / "hardwon-hook", "claude", "--stream"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, timeout=60)
    recall, *others = (json.loads(line)["reply"] for line in done.stdout.splitlines())
    assert FIXED in json.loads(recall)["hookSpecificOutput"]["additionalContext"]
    assert (others, done.returncode, done.stderr) == (["", ""], 0, "")
    assert run_hook(payload(8, repo.path)) is None and len(commands(repo)) == 4
