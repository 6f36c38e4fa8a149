"""Sessions of the real clients are current as they run, and `hardwon continue` goes on with them."""

import pytest

from tests.real.claude_code import ClaudeCode
from tests.real.enclosure import strings
from tests.real.other_clients import Codex, Kimi, OpenCode, Pi, Qwen
from tests.real.team import KINDS
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.mock_model import call, say

REQUEST = "Mend the cart's total, then wire it into the $(touch ~/ran) checkout"
HALF_WAY = "Step 1 is done. Remaining: wire it into the checkout."
CONTINUE = "HARDWON_HOME=~/hardwon GEMINI_MODEL=gemini-2.5-pro hardwon continue"
PLAN = "- [x] Mend the total\n- [ ] Wire it in"
PLANS = {
    "claude": [
        call("plan_1", "TaskCreate", subject="Mend the total", description="In cart.py"),
        call("plan_2", "TaskCreate", subject="Wire it in", description="In checkout.py"),
        call("plan_3", "TaskUpdate", taskId="1", status="completed"),
    ],
    "codex": [
        call(
            "plan",
            "update_plan",
            plan=[{"step": "Mend the total", "status": "completed"}, {"step": "Wire it in", "status": "pending"}],
        )
    ],
    "gemini": [
        call(
            "plan",
            "write_todos",
            todos=[
                {"description": "Mend the total", "status": "completed"},
                {"description": "Wire it in", "status": "pending"},
            ],
        )
    ],
    "kimi": [
        call(
            "plan",
            "TodoList",
            todos=[{"title": "Mend the total", "status": "done"}, {"title": "Wire it in", "status": "pending"}],
        )
    ],
    "pi": [],
    # Its todo list is off by default.
    "qwen": [],
    "copilot": [
        call(
            "plan",
            "sql",
            description="Plan",
            query="INSERT INTO todos (id, title, status) "
            "VALUES ('a', 'Mend the total', 'done'), ('b', 'Wire it in', 'pending')",
        )
    ],
    "opencode": [
        call(
            "plan",
            "todowrite",
            todos=[
                {"content": "Mend the total", "status": "completed", "priority": "high"},
                {"content": "Wire it in", "status": "pending", "priority": "high"},
            ],
        )
    ],
}
each_client = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)


@pytest.fixture
def connect(throwaway_home, repo, hardwon):
    def connected(kind):
        client = kind(throwaway_home)
        hardwon("setup", client.name, "--apply", "--yes")
        client.trust(repo.path)
        if kind is ClaudeCode:
            client.skip_dialogs(repo.path)
            client.environment["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
        return client

    return connected


def stop_half_way(client, repo):
    steps = [*client.edit("edit", repo.path / "cart.py", BROKEN, FIXED), client.shell("test", TEST)]
    return client.run(repo.path, *steps, *PLANS[client.name], say(HALF_WAY), prompt=REQUEST)


def said(hardwon, session):
    events = hardwon("show", session["id"])["events"]
    return [event["text"] for event in events if event["kind"] == "turn" and not event["role"]]


@each_client
def test_a_session_is_current_and_continue_reopens_it(kind, connect, repo, hardwon):
    client = connect(kind)
    stop_half_way(client, repo)
    [live] = hardwon("sessions")["sessions"]
    # Kimi Code's answer is only in its transcript.
    assert (live["request"], live["answer"]) == (REQUEST, None if kind is Kimi else HALF_WAY)
    hardwon("sync", "--source", client.name, "--no-embed")
    [read] = hardwon("sessions")["sessions"]
    assert (said(hardwon, read), read["files"]) == ([REQUEST, HALF_WAY], ["cart.py"])
    assert read["plan"] == (PLAN if PLANS[client.name] else None)

    trust = "await a 'Trust this folder'; enter a ''" if kind is Kimi else ""
    script = f"""
        mkdir below; open a 'cd below; {CONTINUE}; sleep 60'
        {trust}
        await a 'Step 1 is done'; sleep 3; enter a 'Now do the second step'; await a 'Wired in'; sleep 3
    """
    resumed = client.at_terminal(repo.path, script, say("Wired in."))
    received = "\n".join(strings(resumed.requests()[0]))
    assert (REQUEST in received, HALF_WAY in received, "Continue: " in received) == (True, True, False)
    hardwon("sync", "--source", client.name, "--no-embed")
    [after] = hardwon("sessions")["sessions"]
    assert (after["id"], said(hardwon, after)) == (
        read["id"],
        [REQUEST, HALF_WAY, "Now do the second step", "Wired in."],
    )


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind is not Kimi], ids=lambda kind: kind.name)
def test_another_client_takes_over_where_claude_code_stopped(kind, connect, repo, hardwon, throwaway_home):
    stop_half_way(connect(ClaudeCode), repo)
    client = connect(kind)
    script = f"open a '{CONTINUE} --in {client.name}; sleep 60'; await a 'Taken over'; sleep 2"
    received = "\n".join(strings(client.at_terminal(repo.path, script, say("Taken over.")).requests()[0]))
    for part in (REQUEST, HALF_WAY, "- [ ] Wire it in", "Edited cart.py", f"`{TEST}` last passed"):
        assert part in received
    assert not (throwaway_home / "ran").exists()
    newest, _ = hardwon("sessions")["sessions"]
    assert (newest["client"], newest["title"]) == (client.name, f"Continue: {REQUEST}")


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Kimi, Pi, OpenCode, Qwen], ids=lambda kind: kind.name)
def test_a_fork_is_counted_once(kind, connect, repo, hardwon):
    client = connect(kind)
    client.run(repo.path, say(HALF_WAY), prompt=REQUEST)
    script = {
        "claude": "claude -c --fork-session -p",
        "codex": "codex exec fork $(ls ~/.codex/sessions/*/*/*/* | grep -oE '.{36}.jsonl' | cut -c-36)",
        "kimi": "kimi -S $(kimi fork --yes | cut -d' ' -f3) -p",
        "pi": "pi --provider mock --model mock --fork ~/.pi/agent/sessions/*/* -p",
        "opencode": "opencode run --continue --fork",
        "qwen": "qwen --continue --fork-session -p",
    }[client.name]
    [parent] = hardwon("sessions")["sessions"]
    client.at_terminal(repo.path, f"{script} 'Try another way'", say("Tried."))
    hardwon("sync", "--source", client.name, "--no-embed")
    [session] = hardwon("sessions")["sessions"]
    assert (session["id"], said(hardwon, session)) == (parent["id"], [REQUEST, HALF_WAY, "Try another way", "Tried."])
    assert parent["id"] not in session["resume"]
