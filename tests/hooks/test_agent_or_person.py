"""An agent is never taken for the person, nor the person's own jobs for an agent."""

import json
import os
import pty
import socket
import subprocess
import time

import pytest

from hardwon.engine.base.home import Home
from hardwon.engine.clients.markers import agent_marker
from tests.support.agent import run_hook
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.isolation import BIN

KIMI_VARIABLES = {"NO_COLOR": "1", "TERM": "dumb", "GIT_TERMINAL_PROMPT": "0"}


@pytest.fixture
def kimi(repo):
    def send(event, command="hardwon pause", session="one", **arguments):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo.path)}
        if "ToolUse" in event:
            payload |= {"tool_name": "Bash", "tool_call_id": "c1", "tool_input": {"command": command, **arguments}}
        run_hook(payload, "kimi")

    return send


def may_pause(repo, variables=None, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    done = subprocess.run([BIN / "hardwon", "pause"], cwd=repo.path, env=os.environ | (variables or {}), **streams)
    assert done.returncode == 0 or b"Only the person" in done.stderr
    return done.returncode == 0


@pytest.mark.parametrize(
    "setting",
    "CURSOR_AGENT=1 OPENCODE=1 AI_AGENT=x COPILOT_CLI=1 COPILOT_AGENT=1 QWEN_CODE=1 CLINE_ACTIVE=true AGENT=amp "
    "GOOSE_TERMINAL=1 AUGMENT_AGENT=1".split(),
)
def test_another_agents_marker_is_known(setting, repo, monkeypatch):
    monkeypatch.setenv(*setting.split("="))
    assert setting.partition("=")[0] in refusal(repo, "pause")


@pytest.mark.parametrize("setting", ["CURSOR_TRACE_ID=1", "AGENT=builder-3", "REPL_ID=1", "OPENCODE_CLIENT=desktop"])
def test_what_the_persons_own_terminal_has_is_no_marker(setting, repo, monkeypatch):
    monkeypatch.setenv(*setting.split("="))
    assert ask(repo, "pause")["paused"] == "machine"


@pytest.mark.parametrize("ending", ["PostToolUse", "PostToolUseFailure", "Stop", "UserPromptSubmit", "SessionEnd"])
def test_an_announced_call_is_the_agents_until_it_ends_or_is_given_up(ending, kimi, repo):
    kimi("PreToolUse")
    kimi(ending, session="another")
    assert not may_pause(repo)
    kimi(ending)
    assert may_pause(repo)


@pytest.mark.parametrize(
    "command",
    [
        "/opt/bin/hardwon -C ../billing pause",
        "cd /tmp && python3 -m hardwon pause",
        "bash -c 'H=hardwon; $H pause'",
        "cd tools && X=1 timeout 5 ./outer.sh",
        "sh tools/any.sh pause",
        "make -j2 quiet",
    ],
)
def test_a_call_is_known_however_it_reaches_the_program(command, kimi, repo):
    repo.write("tools/outer.sh", "#!/bin/sh\nbash any.sh pause\nhardwon pause\n")
    repo.write("tools/any.sh", 'exec hardwon "$@"\n')
    repo.write("Makefile", "H := hardwon\nall:\n\ttrue\nquiet: stop\nstop:\n\t@$(H) pause\n")
    kimi("PreToolUse", command)
    assert not may_pause(repo)


@pytest.mark.parametrize("command", ["pytest -k pause", "hardwon search totals", "cat stop.sh", "make test"])
def test_the_persons_job_goes_on_while_the_agent_runs_something_else(command, kimi, repo):
    repo.write("stop.sh", "hardwon pause\n")
    repo.write("Makefile", "test:\n\tpytest\nstop:\n\thardwon pause\n")
    kimi("PreToolUse", command)
    assert may_pause(repo)


def test_the_persons_terminal_works_while_the_same_command_is_announced(kimi, repo):
    kimi("PreToolUse")
    screen, terminal = pty.openpty()
    try:
        assert may_pause(repo, stdin=terminal)
        assert may_pause(repo, KIMI_VARIABLES | {"OLDPWD": "/"}, stdout=terminal)
    finally:
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize("call", [{"command": "(sleep 5; hardwon pause) &"}, {"run_in_background": True}])
def test_a_background_call_is_the_agents_from_its_launch_to_the_end_of_its_turn(call, kimi, repo):
    kimi("PreToolUse", **call)
    kimi("PostToolUse", **call)
    assert not may_pause(repo)
    kimi("Stop")
    assert may_pause(repo)


def test_the_announcement_of_a_killed_client_lapses(kimi, monkeypatch):
    kimi("PreToolUse")
    assert agent_marker(subcommand="pause")
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert agent_marker(subcommand="pause") is None


def test_its_shell_is_known_without_an_announcement(kimi, repo):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert not may_pause(repo, KIMI_VARIABLES, stdin=theirs)
        assert may_pause(repo, stdin=theirs)
    assert may_pause(repo, KIMI_VARIABLES | {"OLDPWD": "/"})
    kimi("SessionStart")
    assert not may_pause(repo, KIMI_VARIABLES | {"OLDPWD": "/"})
    assert may_pause(repo, KIMI_VARIABLES)


def test_an_announcement_holds_no_text_and_is_made_even_with_capture_off(kimi, repo, monkeypatch):
    with monkeypatch.context() as off:
        off.setenv("HARDWON_OFF", "1")
        kimi("PreToolUse", "hardwon pause # Whitcombe")
    assert not may_pause(repo)
    assert on_disk(Home.locate().data, ["Whitcombe"]) == []


def test_doctor_asks_for_the_hook_that_older_settings_lack_and_setup_adds_it(repo, throwaway_home):
    def detail():
        return next(c for c in json.loads(run(repo, "doctor", "--json").stdout)["checks"] if c["name"] == "kimi")[
            "detail"
        ]

    ask(repo, "setup", "kimi", "--apply", "--yes")
    file = throwaway_home / ".kimi-code" / "config.toml"
    file.write_text("[[hooks]]".join(part for part in file.read_text().split("[[hooks]]") if "PreToolUse" not in part))
    assert "PreToolUse" in detail()
    ask(repo, "setup", "kimi", "--apply", "--yes")
    assert "PreToolUse" not in detail()
