"""`hardwon replay` tells what the hooks would have, and nothing that was not yet known."""

import json
import os

import pytest

from tests.support.cli import ask, refusal, run

CRASH = (
    'Exit code 1\nTraceback (most recent call last):\n  File "job.py", line 1, in <module>\nOSError: no tariff table'
)


def write_session(folder, session, hour, calls):
    """`calls` are commands, each with its error or None."""
    records = []
    for minute, (command, error) in enumerate(calls):
        call_id, at = f"toolu_{session}_{minute}", f"2026-03-03T{hour:02}:{minute:02}:00Z"
        common = {"sessionId": session, "cwd": "/home/dev/depot", "gitBranch": "main", "timestamp": at}
        use = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": error or "", "is_error": bool(error)}
        records.append(common | {"type": "assistant", "uuid": f"{call_id}a", "message": {"content": [use]}})
        records.append(common | {"type": "user", "uuid": f"{call_id}u", "message": {"content": [result]}})
    (folder / f"{session}.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))


@pytest.fixture
def transcripts(tmp_path):
    """The files' names sort against their times."""
    folder = tmp_path / "transcripts"
    folder.mkdir()
    fails, passes = ("python3 job.py", CRASH), ("python3 job.py", None)
    write_session(folder, "c-early", 8, [fails])
    write_session(folder, "b-solver", 9, [fails, ("pip install tariffs", None), passes])
    write_session(folder, "a-late", 11, [fails])
    return str(folder)


def test_a_fix_is_told_only_to_sessions_that_came_after_it(repo, transcripts):
    told = ask(repo, "replay", transcripts)["told"]
    [recall] = [recall for recall in told if recall["on"] == "after"]
    assert (recall["session"], recall["call_id"], recall["at"]) == (
        "a-late",
        "toolu_a-late_0",
        "2026-03-03T11:00:00.000Z",
    )
    assert "It passed after `pip install tariffs`." in recall["text"]
    assert "b-solver" in recall["about"]
    assert [recall["session"] for recall in told if recall["on"] == "start"] == ["b-solver", "a-late"]


def test_the_persons_store_is_left_as_it_was(repo, transcripts, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    lines = run(repo, "replay", transcripts, "--on", "after").stdout.splitlines()
    assert "after python3 job.py" in lines[0]
    assert (
        lines[-1] == "3 sessions and 5 calls gave 3 recalls: 2 at a start, 1 after a call. Chains: 1 open, 1 resolved."
    )
    assert (ask(repo, "log", "--all-projects")["events"], os.listdir(scratch)) == ([], [])


def test_what_the_person_forgot_is_not_told(repo, transcripts):
    ask(repo, "forget", "tariffs", "--yes")
    told = ask(repo, "replay", transcripts)["told"]
    assert told
    assert "tariffs" not in str(told)


def test_a_path_without_transcripts_is_refused(repo):
    assert "holds no agent's transcript" in refusal(repo, "replay", str(repo.path))
    assert "Cannot read" in refusal(repo, "replay", "nowhere")
