"""What changes under an agent's environment marker."""

import pytest

from tests.contract.test_commands import LISTINGS, contents
from tests.support.cli import ask, refusal, run

MARKERS = (
    *("AI_AGENT", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "GEMINI_CLI", "PI_CODING_AGENT", "PI_SESSION_ID"),
    *("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
)
THE_PERSONS = (
    *("setup claude", "setup git --apply", "setup claude --undo", "review", "review accept {pending}"),
    *("review reject {pending}", "reject {resolved}", "reject {withheld} --undo", "scrub", "pause", "resume", "gc"),
    *(f"note {action} {{todo}}" for action in ("archive", "restore", "promote", "demote", "pin", "done", "publish")),
    *("note edit {todo} Reworded", "note link {todo} relates {general}"),
    *("forget Gift", "forget --id {todo}", "forget --session first", "forget --source git", "forget --list"),
    *("forget --before 2999-01-01", "forget --lift a", "forget --export out", "forget --import {files}/rules.json"),
    *("share", "share add more ../more.git", "share remove team", "share trust team", "share delete {general}"),
    *("project alias store", "project merge billing shop", "project archive", "project unarchive"),
    *(
        "recover",
        "project export out",
        "project forget",
        "goal reopen {item}",
        "goal rename {item} X",
        "goal remove {item}",
    ),
)
REACHING = (
    *(f"{line} --all-projects" for line in LISTINGS),
    *(f"-C ../billing {line}" for line in (*LISTINGS, "status", "brief", "sync", "precheck", "doctor", "capacity")),
    *(f"-C ../billing {line}" for line in ("note add Hello", "goal add Hello", "curate", "show {elsewhere}", "eval")),
    "note add Hello --project billing",
    "import {folder}/user/talk.jsonl --here",
    "show {elsewhere}",
)


@pytest.mark.parametrize("marker", MARKERS)
def test_an_agent_is_refused_the_persons_commands(world, monkeypatch, marker):
    ask(world.shop, "status")
    before = contents(world)
    monkeypatch.setenv(marker, "1")
    for line in THE_PERSONS:
        assert marker in refusal(world.shop, *world.words(line), "--yes", "--json"), line
    assert contents(world) == before


def test_an_agent_reaches_no_other_project(world, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    results = {line: run(world.shop, *world.words(line), "--json") for line in REACHING}
    assert [line for line, result in results.items() if (result.exit_code, result.stdout) != (1, "")] == []


def test_an_agents_reads_pass_its_gate(world, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI", "1")
    lines = (*LISTINGS.keys() - {"forget --list"}, "note list --status all", "status", "capacity", "brief", "curate")
    lines += ("search 'staging smoke round invoices noise' --keyword --explain", "doctor", "consolidate")
    printed = {line: run(world.shop, *world.words(line), "--json").stdout for line in lines}
    assert "Store money as Decimal" in printed["note list"]
    hidden = ("staging", "Skip the smoke", "Round each", "make noise", "Invoices", "test_invoice", "billing")
    assert [(line, words) for line, text in printed.items() for words in hidden if words in text] == []
    for name in ("pending", "rejected", "archived", "withheld"):
        assert refusal(world.shop, "show", world.ids[name])


def test_an_agent_proposes_and_learns_only_how_many_wait(world, monkeypatch):
    waiting = ask(world.shop, "review", "list")["count"]
    monkeypatch.setenv("CLAUDECODE", "1")
    assert ask(world.shop, "note", "add", "Carts expire")["status"] == "pending"
    assert ask(world.shop, "review", "list") == {"count": waiting + 1, "candidates": []}
