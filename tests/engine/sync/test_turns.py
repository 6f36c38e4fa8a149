import json
import os

import pytest

from hardwon.engine.base.clock import now
from hardwon.engine.base.home import write_private
from hardwon.engine.capture.pausing import pause, resume
from hardwon.engine.forget.choosing import by_session
from hardwon.engine.memories.records import to_datetime
from tests.support.agent import run_hook
from tests.support.recorded import payload, transcript

ON = "[sources]\nconversations = true\n"


@pytest.fixture
def save(throwaway_home):
    return lambda text, name="a": write_private(str(throwaway_home / f".claude/projects/p/{name}.jsonl"), text.encode())


@pytest.fixture
def said(repo):
    def line(content, kind="user", **fields):
        record = {"type": kind, "uuid": os.urandom(8).hex(), "sessionId": "one", "cwd": str(repo.path)}
        record |= {"timestamp": to_datetime(now()).isoformat(), "message": {"content": content}}
        return json.dumps(record | fields) + "\n"

    return line


def test_turning_conversations_on_reads_earlier_sessions_once(
    repo, save, read, stored, configure, without_conversations
):
    save(transcript("session", repo.path))
    assert "turn" not in read("claude").added
    configure(ON)
    save(transcript("session", repo.path), "fork")
    assert set(read("claude").added) == {"turn"}
    turns = [(turn.said_by, turn.text) for turn in stored("turn")]
    assert turns.count(("person", "Fix the failing test")) == 1
    assert read("claude", rebuild=True).added == {}


def test_only_what_was_really_said_is_kept(save, said, read, stored, configure):
    configure(ON)
    thought, words = {"type": "thinking", "thinking": "Let me think it over"}, {"type": "text", "text": "B: it rounds"}
    lines = [
        said("A: why so slow?<system-reminder>Mind the rules</system-reminder>"),
        said([thought, words], "assistant"),
        said("C: look for it there", isSidechain=True, agentId="helper"),
        said("", "attachment", attachment={"type": "queued_command", "prompt": "D: use password=hunter2"}),
        said("ok"),
        said("<hardwon-recall>\nThis failed before\n</hardwon-recall>"),
        said([{"type": "tool_result", "tool_use_id": "x", "content": "a file's content"}]),
        said("<task-notification><status>completed</status></task-notification>"),
        said("<bash-stdout>what a command printed</bash-stdout>"),
        said("[Request interrupted by user]"),
        said("A summary of the session", isCompactSummary=True),
        said("The text of a skill", isMeta=True),
    ]
    save("".join(lines))
    read("claude")
    assert [(turn.said_by, turn.text) for turn in stored("turn")] == [
        ("person", "A: why so slow?"),
        ("agent", "B: it rounds"),
        ("agent", "C: look for it there"),
        ("person", "D: use password=<redacted>"),
        ("person", "ok"),
    ]


def test_words_said_during_a_pause_are_never_read(store, person, save, said, read, stored, configure):
    configure(ON)
    pause(store, person, project_only=False)
    save(said("Before the pause", timestamp="2020-01-01T00:00:00Z") + said("During the pause"))
    read("claude")
    resume(store, person, project_only=False)
    read("claude", rebuild=True)
    assert [turn.text for turn in stored("turn")] == ["Before the pause"]


def test_a_session_that_was_switched_off_gives_no_turns(repo, save, said, read, configure):
    configure(ON)
    run_hook(payload(1, repo.path) | {"session_id": "one"}, env=os.environ | {"HARDWON_OFF": "1"})
    save(said("Off the record"))
    assert read("claude").skipped == {"capture was off": 1}


def test_a_forgotten_session_gives_no_turns_later(repo, store, save, read, configure, forget, without_conversations):
    save(transcript("session", repo.path))
    assert read("claude").added
    forget(by_session(store, "a49cbd75"))
    configure(ON)
    assert read("claude").added == {}
