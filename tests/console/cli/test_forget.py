"""`forget`, `scrub`, `pause` and `resume`, as scripts and people see them."""

import os
import pty
import subprocess

import pytest

from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.isolation import BIN

VALUE = "Zebracorn-Holdings"


@pytest.fixture(autouse=True)
def planted(agent):
    agent.report(f"echo {VALUE}")
    agent.report("ls")


def commands(repo):
    return [event["command"] for event in ask(repo, "log")["events"]]


def test_without_a_yes_it_previews_and_changes_nothing(repo):
    printed = run(repo, "forget", VALUE)
    assert (printed.exit_code, "Add --yes" in printed.stderr) == (0, True)
    assert all(part in printed.stdout for part in ("ERASE  1 command", f"echo {VALUE}", "transcripts", str(repo.path)))
    assert "prompt histories" in printed.stdout and "Add --mask" in printed.stdout
    answer = ask(repo, "forget", VALUE)
    assert (answer["erased"], answer["counts"], len(commands(repo))) == (False, {"command": 1}, 2)


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_a_value_from_stdin_is_erased_and_the_receipt_does_not_repeat_it(repo, store, as_json):
    done = run(repo, "forget", "-", "--yes", *as_json, input=f"\ufeff{VALUE}\r\n")
    assert ('"erased": true' if as_json else "found no trace") in done.stdout
    printed = done.output + run(repo, "audit").output + run(repo, "forget", "--list").output
    assert (VALUE in printed, on_disk(store.home.data, [VALUE]), commands(repo)) == (False, [], ["ls"])
    assert ask(repo, "audit")["entries"][0]["action"] == "forget"


@pytest.mark.parametrize("agreement", [b"y\n", b"forget\n"])
def test_the_prompt_hides_the_value_and_the_person_confirms(repo, agreement):
    ours, theirs = pty.openpty()
    command = [BIN / "hardwon", "forget", "--mask"]
    with subprocess.Popen(command, cwd=repo.path, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True):

        def answer(prompt, reply):
            seen = b""
            while prompt not in seen:
                seen += os.read(ours, 4096)
            os.write(ours, reply)
            return seen

        answer(b"(hidden)", VALUE.upper().encode() + b"\n")
        assert VALUE.upper().encode() not in answer(b"[y/N]", agreement)
        answer(b"keeps it out", b"")
    assert commands(repo) == ["ls", "echo <redacted>"]


def test_rules_are_listed_exported_lifted_and_imported(repo, tmp_path):
    rule = ask(repo, "forget", VALUE, "--yes")["rule"]
    assert "confirm a guessable value" in run(repo, "forget", "--export", str(tmp_path / "rules.json")).stderr
    ask(repo, "forget", "--lift", rule[:6])
    assert ask(repo, "forget", "--list") == {"rules": []}
    ask(repo, "forget", "--import", str(tmp_path / "rules.json"))
    assert [listed["id"] for listed in ask(repo, "forget", "--list")["rules"]] == [rule]


@pytest.mark.parametrize("words", [[], [VALUE, "--id", "ab"], ["--session", "a", "--mask"], ["--list", VALUE]])
def test_it_takes_exactly_one_way_to_choose(repo, words):
    assert run(repo, "forget", *words, "--yes").exit_code == 2


def test_a_bad_date_source_or_value_is_named(repo):
    assert "not a time" in refusal(repo, "forget", "--before", "01/02/2026", "--yes")
    assert "no source 'codecs'" in refusal(repo, "forget", "--source", "codecs", "--yes")
    assert "too short" in refusal(repo, "forget", "", "--yes")
    assert len(commands(repo)) == 2


@pytest.mark.parametrize("words", [f"forget {VALUE} --yes", "forget --list", "scrub --yes", "pause", "resume"])
def test_an_agent_is_refused(repo, words):
    assert "Only the person" in refusal(repo, *words.split(), env={"CLAUDECODE": "1"})


def test_scrub_previews_then_applies_a_new_policy(repo):
    assert run(repo, "scrub").stdout == "No memory matches.\n"
    repo.write(".hardwon/config.toml", f'privacy.deny_terms = ["{VALUE}"]')
    assert "MASK   1 command" in run(repo, "scrub").stdout
    assert ask(repo, "scrub", "--yes")["erased"]
    assert commands(repo) == ["ls", "echo <redacted>"]


def test_status_shows_a_pause_and_a_projects_resume_leaves_the_machines(repo):
    assert [ask(repo, *words.split())["paused"] for words in ("pause --project", "pause", "resume --project")] == [
        "project",
        "machine",
        "machine",
    ]
    assert "Paused on this machine" in run(repo, "status").stdout
    assert ask(repo, "resume") == {"paused": None}
