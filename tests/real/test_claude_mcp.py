"""The real Claude Code calls the MCP server that `hardwon setup` registered."""

import json
import os

import pytest

from tests.console.terminal import Terminal
from tests.real.claude_code import ClaudeCode, bash
from tests.real.enclosure import strings
from tests.support.isolation import BIN
from tests.support.mock_model import call

HEADLINE = "Totals are kept in whole cents"
BODY = "Floats lost a penny on refunds."


def tool(call_id, name, **arguments):
    return call(call_id, f"mcp__hardwon__{name}", **arguments)


def accept_in_the_walk(repo, hardwon):
    with Terminal([BIN / "hardwon", "review"], cwd=repo.path, env=dict(os.environ)) as terminal:
        terminal.expect("penny")
        # The walk ignores a key that was typed before its candidate could be read.
        terminal.drain(1.5)
        terminal.send("a")
        for _ in range(30):
            terminal.drain(0.3)
            if not hardwon("review", "list")["candidates"]:
                break


def test_a_note_reaches_the_next_session_only_once_the_walk_accepts_it(throwaway_home, repo, hardwon):
    claude = ClaudeCode(throwaway_home)
    hardwon("setup", "claude", "--apply", "--yes")
    first = claude.run(repo.path, tool("toolu_note", "remember", headline=HEADLINE, body=BODY))
    (candidate,) = hardwon("review", "list")["candidates"]
    assert (candidate["headline"], candidate["author"], candidate["project"]) == (HEADLINE, "agent", "shop")
    assert candidate["id"][:8] in first.received_after("toolu_note")
    assert "Hardwon is this project's memory" in "".join(strings(first.requests()))

    in_shell = f"HARDWON_HOME={os.environ['HARDWON_HOME']} hardwon"
    reads = [
        tool("toolu_search", "search", query="totals", explain=True),
        tool("toolu_get", "get", ids=[candidate["id"]]),
        tool("toolu_recent", "recent"),
        bash("toolu_cli_search", f"{in_shell} search totals"),
        bash("toolu_cli_show", f"{in_shell} show {candidate['id']}"),
        bash("toolu_cli_list", f"{in_shell} note list"),
    ]
    others = [
        tool("toolu_failures", "failures", error="totals"),
        tool("toolu_status", "status"),
        bash("toolu_queue", f"{in_shell} review list"),
        bash("toolu_accept", f"{in_shell} review accept {candidate['id']} --yes"),
    ]
    before = claude.run(repo.path, *reads, *others)
    received = "".join(strings(before.requests()))
    assert HEADLINE not in received
    assert BODY not in received
    assert "pending (1)" in before.received_after("toolu_search")
    assert "Only the person" in before.received_after("toolu_accept")

    accept_in_the_walk(repo, hardwon)
    assert [note["id"] for note in hardwon("note", "list")["notes"]] == [candidate["id"]]

    after = claude.run(repo.path, *reads)
    for read in reads:
        assert HEADLINE in after.received_after(read["id"]), read["id"]
    assert BODY in after.received_after("toolu_get")


@pytest.mark.parametrize("config", [None, "work"])
@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["user", "project"])
def test_the_server_is_found_until_it_is_undone(throwaway_home, repo, hardwon, tmp_path, monkeypatch, scope, config):
    claude = ClaudeCode(throwaway_home)
    state = throwaway_home / (config or "") / ".claude.json"
    if config:
        claude.environment["CLAUDE_CONFIG_DIR"] = str(state.parent)
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(state.parent))
    hardwon("setup", "claude", *scope, "--apply", "--yes")
    written = state.read_text()
    worktree = repo.add_worktree(tmp_path / "feature", "feature")
    worktree.write("web/app.py", "")
    session = claude.run(worktree.path / "web", tool("toolu_status", "status"))
    assert "Project: shop" in session.received_after("toolu_status")

    rewritten = json.loads(state.read_text())
    assert set(rewritten) > set(json.loads(written))
    assert not hardwon("setup", "claude", *scope, "--apply", "--yes")["applied"]
    hardwon("setup", "claude", *scope, "--undo", "--yes")
    assert '"hardwon"' not in state.read_text()
    assert set(rewritten) - {"mcpServers", "projects"} <= set(json.loads(state.read_text()))
    assert "mcp__hardwon" not in "".join(strings(claude.run(repo.path).requests()))
