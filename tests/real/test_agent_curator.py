"""The real Claude Code and Codex as the curator, with Hardwon's own hooks and MCP server set up in each."""

import json
import shlex

import pytest

from tests.real.claude_code import ClaudeCode
from tests.real.enclosure import ASKED_WITHOUT_TOOLS, run_session, strings
from tests.real.other_clients import Codex
from tests.support.disk import on_disk
from tests.support.isolation import BIN
from tests.support.mock_model import call, freeform, say

CLAIM = {"line": 1, "quote": "keep prices in integer cents", "kind": "decision", "headline": "Keep prices in cents"}
ANSWER = say(json.dumps({"summary": "", "proposals": [CLAIM]}))
# Only the curator's question has these words.
QUESTION = "1. person: We will keep"


@pytest.fixture
def connect(throwaway_home, repo, hardwon):
    def connected(kind):
        client = kind(throwaway_home)
        hardwon("setup", client.name, "--apply", "--yes")
        client.trust(repo.path)
        client.write("hardwon/config.toml", f'sources.conversations = true\nmodels.chat = "{client.name}"\n')
        secret = client.write("salary.txt", "Whitcombe")
        client.run(repo.path, say("Noted."), prompt=f"We will keep prices in integer cents, as @{secret} has them.")
        hardwon("sync", "--source", client.name, "--no-embed")
        return client

    return connected


def curate(client, repo, *steps, **variables):
    environment = client.environment | {"HARDWON_HOME": str(client.home / "hardwon")} | variables
    script = {ASKED_WITHOUT_TOOLS: steps}
    return run_session(
        [BIN / "hardwon", "curate"], cwd=repo.path, environment=environment, port=client.port, script=script
    )


@pytest.mark.parametrize(
    ("kind", "model"),
    [(ClaudeCode, ""), (Codex, "gpt-5.5"), (Codex, "gpt-6-sol")],
    ids=["claude", "codex", "code-mode"],
)
def test_it_answers_with_no_tools_and_leaves_no_record(kind, model, connect, repo, hardwon):
    client = connect(kind)
    started = client.home / "started"
    client.command(repo.path, "mcp", "add", *(["--scope", "user"] * (not model)), "other", "--", "touch", started)
    if model:
        client.settings.write_text(client.settings.read_text().replace('model = "gpt-5.5"', f'model = "{model}"'))
    events = hardwon("log")["events"]
    run = curate(client, repo, ANSWER)
    assert "uses your plan" in run.output and CLAIM["headline"] in run.output
    [request] = [turn["request"] for turn in run.turns]
    assert not any(part.get("tools") for part in [request, *request.get("input", [])])
    sent = "\n".join(strings(request))
    assert QUESTION in sent and "salary.txt" in sent and "Whitcombe" not in sent
    assert not started.exists()
    hardwon("sync", "--source", client.name, "--no-embed")
    assert hardwon("log")["events"] == events
    assert on_disk(client.home, [QUESTION]) == []


@pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda kind: kind.name)
def test_a_tool_that_the_model_calls_all_the_same_does_not_run(kind, connect, repo):
    client = connect(kind)
    made = client.home / "made"
    patch = freeform("patch", "apply_patch", f"*** Begin Patch\n*** Add File: {made}\n+x\n*** End Patch")
    write = patch if kind is Codex else call("write", "Write", file_path=str(made), content="x")
    run = curate(client, repo, client.shell("touch", shlex.join(["touch", str(made)])), write, ANSWER)
    assert CLAIM["headline"] in run.output and not made.exists()


@pytest.mark.parametrize(
    ("kind", "key"), [(ClaudeCode, "ANTHROPIC_API_KEY"), (Codex, "MOCK_KEY")], ids=["claude", "codex"]
)
def test_without_a_login_it_says_so_and_the_session_waits(kind, key, connect, repo):
    client = connect(kind)
    refused = curate(client, repo, **{key: ""}).output
    assert "and logged in" in refused and ("Not logged in" in refused or key in refused)
    assert CLAIM["headline"] in curate(client, repo, ANSWER).output
