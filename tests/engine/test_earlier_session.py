"""A prompt that points at earlier work gets that session's headline and id."""

import pytest

from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.sessions.reading import session_events
from tests.support.repos import Repo
from tests.support.sessions import compact, say, start, turn

TRACEBACK = 'Traceback (most recent call last):\n  File "job.py", line 3\nValueError: walrus quota of 12 exceeded'


@pytest.fixture
def asker(agent):
    """A briefed session, after three others."""
    turn(agent.other("retry"), "Add retries to the webhook sender", by_person=True)
    turn(agent.other("retry"), "The backoff doubles. Remaining: wire it into the transport.")
    turn(agent.other("export"), "The CSV export hangs on large accounts", by_person=True)
    turn(agent.other("quota"), "Run the nightly job", by_person=True)
    agent.other("quota").report("python3 job.py", 1, TRACEBACK)
    turn(agent.other("quota"), "The walrus quota is too low.")
    start(agent)
    return agent


@pytest.mark.parametrize(
    ("prompt", "session"),
    [
        ("continue the retry work", "retry"),
        ("Let's pick up the webhook retries, and add tests for the parser", "retry"),
        ("continue the webhook work from yesterday", "retry"),
        ("How did we do the backoff for webhooks?", "retry"),
        ("that time the export hung", "export"),
        ("Last time, the CSV export was hanging. Is it fixed?", "export"),
        (TRACEBACK.replace("12", "40"), "quota"),
        ("why do I get `ValueError: walrus quota of 7 exceeded` again?", "quota"),
    ],
)
def test_it_names_the_session(asker, prompt, session):
    assert f"- [{session}] " in say(asker, prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "continue",
        "ok, continue the work",
        "Add retries to the CSV export",
        "The loop should continue the export after a bad row",
        "continue the kubernetes work",
        "continue the transport work",
        "most of the time the export hangs",
        "that time the export leaked passwords",
        "ValueError: walrus tusk is missing",
        "catch the ValueError: ",
    ],
)
def test_other_prompts_get_nothing(asker, prompt):
    assert say(asker, prompt) is None


def test_it_is_framed_and_told_once_until_a_compaction(asker):
    assert say(asker, "continue the retry work").split("\n")[2:-1] == [
        "The prompt may mean this earlier session:",
        '- [retry] just now on main: "Add retries to the webhook sender"',
        "More: hardwon show ID",
    ]
    assert say(asker, "that time we doubled the backoff") is None
    compact(asker)
    assert "[retry]" in say(asker, "that time we doubled the backoff")


def test_going_on_with_this_sessions_own_work_names_no_other(asker):
    turn(asker, "Make the export faster", by_person=True)
    assert say(asker, "continue the export work") is None


def test_going_on_means_the_latest_of_a_few_and_none_of_many(asker):
    turn(asker.other("later"), "Add retries to the mail sender", by_person=True)
    assert "[later]" in say(asker, "continue the retry work")
    for name in ("sms", "push", "fax", "chat"):
        turn(asker.other(name), f"Translate the {name} sender", by_person=True)
    assert say(asker, "continue the translate work") is None


def test_it_tells_nothing_that_the_read_gate_withholds(asker, store, person, tmp_path):
    reject_memory(store, person, session_events(store, person, "export")[0].id)
    assert say(asker, "that time the export hung") is None
    assert say(asker.other("abroad", repo=Repo.create(tmp_path / "billing")), "continue the retry work") is None
