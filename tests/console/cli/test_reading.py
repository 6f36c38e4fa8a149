"""`log`, `chains`, `show`, `status`, `sync` and `import`, as scripts and people see them."""

import json
import os
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from hardwon.console.cli.main import COMMANDS
from tests.support.cart import TEST, solve
from tests.support.cli import ask, refusal, run
from tests.support.isolation import BIN
from tests.support.recorded import transcript
from tests.support.repos import Repo

AS_AGENT = {"env": {"CLAUDECODE": "1"}}


def test_log_lists_events_newest_first_with_the_promised_fields(agent, repo):
    solve(agent)
    passed, edit, failed = ask(repo, "log")["events"]
    promised = "id kind at client session call_id command outcome basis exit_code path chain"
    assert set(promised.split()) <= set(edit)
    assert (failed["command"], failed["outcome"], failed["basis"], failed["exit_code"]) == (
        TEST,
        "failed",
        "exit",
        1,
    )
    assert (edit["kind"], edit["path"], edit["command"], edit["chain"]) == (
        "edit",
        "cart.py",
        None,
        passed["chain"],
    )
    assert datetime.fromisoformat(passed["at"]).utcoffset() == timedelta(0)
    assert [len(ask(repo, "log", "--limit", limit)["events"]) for limit in "20"] == [2, 3]


def test_chains_gives_the_fix_and_filters_by_status(agent, repo):
    solve(agent)
    [chain] = ask(repo, "chains", "--status", "resolved")["chains"]
    assert (chain["command"], chain["errors"], chain["failures"]) == (TEST, ["KeyError: 'cost'"], 1)
    assert (chain["fix"]["files"], chain["fix"]["commands"]) == (["cart.py"], [])
    assert ask(repo, "chains", "--status", "open") == {"chains": []}
    subprocess.run(["git", "apply", "--reverse"], input=chain["fix"]["diff"].encode(), cwd=repo.path, check=True)
    assert ask(repo, "chains")["chains"][0]["status"] == "reverted"


def test_show_takes_the_start_of_any_id(agent, repo):
    solve(agent)
    repo.git("restore", "cart.py")
    recall = agent.other("second").run(TEST)
    event = ask(repo, "show", ask(repo, "log")["events"][0]["id"][:6])
    assert event["excerpt"].endswith("KeyError: 'cost'")
    assert ask(repo, "show", event["recalls"][0]["id"])["text"] == recall
    timeline = ask(repo, "show", event["chain"][:6])["timeline"]
    assert [step["role"] for step in timeline] == ["fail", "pass", "undone", "fail"]
    assert "No memory has the id 'zz'" in refusal(repo, "show", "zz")


def test_an_ambiguous_id_is_refused(agent, repo):
    for number in range(17):
        agent.report(f"ls {number}")
    starts = [event["id"][0] for event in ask(repo, "log")["events"]]
    assert "Several ids start with" in refusal(repo, "show", max(starts, key=starts.count))


def test_piped_text_is_plain_and_whole(agent, repo):
    solve(agent)
    agent.report("echo '[bold]\x1b[31m" + "x" * 300 + "'")
    chain = ask(repo, "chains")["chains"][0]["id"]
    printed = "".join(run(repo, *words).stdout for words in (["log"], ["chains"], ["show", chain, "--history"]))
    assert "\x1b" not in printed
    for expected in (
        "[bold]" + "x" * 300,
        f"✓ resolved  {TEST}",
        "passed after cart.py",
        '+    return sum(i["price"]',
    ):
        assert expected in printed


def test_off_a_terminal_the_bare_command_prints_the_status(agent, repo):
    assert "no agent has reported yet" in run(repo).stdout
    solve(agent)
    assert "2 commands, 1 edit, 1 chain" in run(repo).stdout
    status = ask(repo, "status")
    assert (status["project"], status["counts"]["command"], status["pending"]) == ("shop", 2, 0)


def test_an_agent_reads_its_own_project_only(agent, repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    agent.report("ours")
    agent.other(repo=other).report("theirs")
    theirs = ask(other, "log")["events"][0]["id"]
    assert len(ask(repo, "log", "--all-projects")["events"]) == 2
    assert ask(repo, "show", theirs)["command"] == "theirs"
    os.chdir(repo.path)
    assert [event["command"] for event in ask(repo, "log", **AS_AGENT)["events"]] == ["ours"]
    assert "only its own project" in refusal(repo, "log", "--all-projects", **AS_AGENT)
    assert "only its own project" in refusal(other, "log", **AS_AGENT)
    assert "No memory" in refusal(repo, "show", theirs, **AS_AGENT)


def test_import_reports_what_it_added_and_a_rebuild_needs_a_yes(repo, tmp_path):
    (tmp_path / "one.jsonl").write_text(transcript("session", "/gone/shop"))
    done = ask(repo, "import", str(tmp_path), "--here")
    assert (done["added"], done["skipped"]) == ({"command": 7, "edit": 1, "turn": 6}, {"other kind of file": 2})
    before = ask(repo, "chains")
    assert "Add --yes" in run(repo, "sync", "--rebuild").stderr
    assert run(repo, "sync", "--rebuild", "--yes", "--no-embed").stdout == "Added 1 commit, 2 patches.\n"
    assert ask(repo, "chains") == before
    assert "Cannot read nope.jsonl" in refusal(repo, "import", "nope.jsonl")


def test_a_damaged_store_and_a_bad_config_are_named(agent, repo, store):
    agent.report("ls")
    Path(store.home.config_file).write_text("nonsense = 1")
    assert "unknown key nonsense" in ask(repo, "status")["stopped"]
    store.close()
    Path(store.home.store_file).write_text("garbage " * 1000)
    assert "hardwon.db is damaged" in refusal(repo, "log")


def test_follow_prints_each_event_as_it_arrives(agent, repo):
    agent.report("before")
    command = [BIN / "hardwon", "log", "--follow", "--json"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) as follower:
        try:
            lines = [follower.stdout.readline()]
            agent.report("after")
            lines.append(follower.stdout.readline())
        finally:
            follower.kill()
    assert [[event["command"] for event in json.loads(line)["events"]] for line in lines] == [
        ["before"],
        ["after"],
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_and_exits_2_on_wrong_usage(repo, command):
    assert "Example" in run(repo, command, "--help").stdout
    assert run(repo, command, "--no-such-flag").exit_code == 2
