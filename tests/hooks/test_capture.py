"""What the installed hook stores for each payload that the real client sends."""

import pytest

from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.status import list_drops
from tests.support.agent import run_hook
from tests.support.recorded import PAYLOADS, payload

COST = ("KeyError: 'cost'",)
COMMANDS = {
    4: ("failed", "exit", 1, "", COST),
    5: ("failed", "output", 0, "status hidden", COST),
    6: ("failed", "output", 0, "status hidden", COST),
    8: ("passed", "exit", 0, "", ()),
    9: ("passed", "exit", 1, "no match", ()),
    18: ("failed", "exit", 1, "", ()),
    19: ("failed", "exit", 127, "", ("pytestx: command not found",)),
    20: ("failed", "exit", 137, "", ()),
    21: ("passed", "exit", 0, "", ()),
    22: ("failed", "exit", 3, "", ()),
    24: ("passed", "exit", 0, "", ()),
    25: ("unknown", None, None, "timed out; in the background", ()),
    27: ("unknown", None, None, "in the background", ()),
    28: ("unknown", None, 1, "status hidden", ()),
    33: ("failed", "exit", 1, "", COST),
    36: ("failed", "exit", 143, "timed out", ()),
}
EDITS = {7: ("cart.py", 1, 1), 29: ("notes.txt", 1, 0)}


@pytest.fixture
def send(repo, store, person):
    def sent(*numbers):
        for number in numbers:
            assert run_hook(payload(number, repo.path)) is None
        assert list_drops(store.home) == []
        return list_events(store, person)

    return sent


@pytest.mark.parametrize("number", COMMANDS, ids=lambda number: PAYLOADS[number - 1])
def test_a_shell_call_is_stored_at_once(send, repo, number):
    [event] = send(number)
    sent = payload(number, repo.path)
    assert (event.outcome, event.basis, event.exit_code, event.remark, event.errors) == COMMANDS[number]
    assert (event.command, event.call_id) == (sent["tool_input"]["command"], sent["tool_use_id"])
    assert (event.session, event.agent, event.branch) == (
        sent["session_id"],
        sent.get("agent_id", ""),
        "main",
    )
    assert event.outcome == "failed" or event.excerpt == ""


@pytest.mark.parametrize("number", EDITS, ids=lambda number: PAYLOADS[number - 1])
def test_an_edit_is_stored_as_a_diff(send, number):
    [event] = send(number)
    assert (event.change.path, event.change.added, event.change.removed) == EDITS[number]
    assert event.change.diff.startswith("@@ -")


def test_every_other_payload_stores_nothing_but_words(without_conversations, send):
    assert send(*(n for n in range(1, len(PAYLOADS) + 1) if n not in COMMANDS | EDITS)) == []


def test_the_recorded_session_is_one_resolved_chain(send, store, person):
    assert len(send(4, 4, 5, 6, 7, 8, 9)) == 6
    [chain] = list_chains(store, person)
    assert (chain.status, chain.failures, [f.path for f in chain.fix.files]) == ("resolved", 3, ["cart.py"])


def test_a_cd_is_not_applied_twice(send, repo):
    (repo.path / "sub").mkdir()
    assert send(24)[0].directory == "sub"


def test_a_background_result_completes_its_command(send, repo, tmp_path, store, person):
    launch = payload(25, repo.path)
    launch["tool_response"]["backgroundOutputPath"] = str(tmp_path / "task.output")
    (tmp_path / "task.output").write_text(payload(6, repo.path)["tool_response"]["stdout"])
    run_hook(launch)
    [event] = send(26, 26)
    assert (event.outcome, event.basis, event.exit_code, event.errors) == ("failed", "exit", 5, COST)


def test_a_long_excerpt_keeps_an_error_in_the_middle_and_both_ends(agent, store, person):
    noise = "".join(f"step {n} done\n" for n in range(3000))
    agent.report("make", 2, f"first\n{noise}src/a.c:3:1: error: the real cause\n{noise}last")
    excerpt = list_events(store, person)[0].excerpt
    assert len(excerpt) <= 4000
    assert (excerpt[:5], "the real cause" in excerpt, excerpt[-4:]) == ("first", True, "last")


def test_a_verdict_past_the_payloads_end_is_read_from_the_saved_output(agent, tmp_path, store, person):
    (tmp_path / "saved.txt").write_text("noise\n" * 9000 + "1 failed in 0.10s\n")
    response = {"stdout": "noise\n" * 5000, "persistedOutputPath": str(tmp_path / "saved.txt")}
    arguments = {"command": "pytest || true"}
    agent.send(hook_event_name="PostToolUse", tool_name="Bash", tool_input=arguments, tool_response=response)
    assert list_events(store, person)[0].outcome == "failed"


def test_an_edit_keeps_its_tabs_and_a_huge_one_is_bounded(agent, repo, store, person):
    repo.write("Makefile", "all:\n\told\n")
    agent.edit("Makefile", "old", "new")
    agent.write("big.txt", "line\n" * 50_000)
    big, small = list_events(store, person)
    assert small.change.diff == "@@ -1,2 +1,2 @@\n all:\n-\told\n+\tnew\n"
    assert (len(big.change.diff) < 13_000, big.change.added) == (True, 50_000)


def test_hardwon_off_stores_nothing(send, monkeypatch):
    monkeypatch.setenv("HARDWON_OFF", "1")
    assert send(4, 7) == []
    monkeypatch.delenv("HARDWON_OFF")
    assert len(send(5)) == 1
