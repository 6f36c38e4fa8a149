"""What a session's title, request, plan and answer are, and that each of its turns is counted once."""

import json

import pytest

from hardwon.engine.clients.registry import CLIENTS
from hardwon.engine.sessions.reading import list_sessions, session_events
from hardwon.engine.sessions.requests import title_from
from tests.support import recorded
from tests.support.agent import Agent, run_hook
from tests.support.cart import TEST, solve
from tests.support.cli import ask
from tests.support.sessions import say, stop

REQUEST, ANSWER = "Add retries to the webhook sender", "Step 1 is done. Remaining: wire it into the transport."


def test_a_session_is_current_while_it_runs(agent, cli):
    say(agent, REQUEST)
    assert [(one["title"], one["request"], one["answer"]) for one in cli.sessions()] == [(REQUEST, REQUEST, None)]
    solve(agent)
    agent.run("git commit -am 'Use the price'")
    stop(agent, ANSWER)
    [session] = cli.sessions()
    assert (session["answer"], session["files"], session["branch"]) == (ANSWER, ["cart.py"], "main")
    assert [(check["command"], check["outcome"]) for check in session["checks"]] == [(TEST, "passed")]
    assert session["chains"] == [chain["id"] for chain in ask(agent.repo, "chains")["chains"]]
    assert session["commits"] == [agent.repo.git("rev-parse", "--short", "HEAD")]
    assert session["resume"] == "claude --resume first"


@pytest.mark.parametrize("hooks_first", [True, False])
def test_words_from_a_hook_and_from_the_transcript_are_one_turn(agent, transcript, cli, hooks_first):
    wrapped = "<command-name>/fix</command-name><command-args>the <private>a</private> sender</command-args>"
    transcript.talk(wrapped, ANSWER)
    if not hooks_first:
        cli.sync()
    say(agent, "/fix the <private>a</private> sender")
    stop(agent, ANSWER)
    cli.sync()
    cli.sync("--rebuild", "--yes")
    assert cli.said() == ["the [private] sender", ANSWER]


def test_the_same_words_said_twice_are_two_turns(agent, transcript, cli):
    for answer in ("One fails.", "All pass."):
        say(agent, "Run the tests")
        stop(agent, answer)
        transcript.talk("Run the tests", answer)
        cli.sync()
    assert sorted(cli.said()) == ["All pass.", "One fails.", "Run the tests", "Run the tests"]


def test_a_session_outlives_its_transcript(transcript, cli):
    transcript.talk(REQUEST, ANSWER)
    before = cli.sync()
    transcript.file.unlink()
    assert cli.sync("--rebuild", "--yes") == before


@pytest.mark.parametrize(
    "opening",
    [
        "ok, go on",
        "Yes please, continue where you left off",
        "/mode",
        "<command-name>/clear</command-name><command-args></command-args>",
        "<task-notification>done</task-notification>\nRead the output file to retrieve the result: /tmp/a",
        "This session is being continued from a previous conversation.",
        "ok lets get back to main",
        "2 seems best to me",
    ],
)
def test_a_reply_a_chore_or_boilerplate_is_not_the_request(opening, transcript, cli):
    transcript.talk(opening, "Very well.", REQUEST, ANSWER, "commit this", "Committed.")
    [session] = cli.sync()
    assert (session["request"], session["last_request"]) == (REQUEST, REQUEST)


@pytest.mark.parametrize("asked", ["commit this", "2 tests fail", "修复测试", "fix CI"])
def test_a_short_request_is_still_one(asked, transcript, cli):
    transcript.talk(asked, "Done.")
    assert [(one["request"], one["answer"]) for one in cli.sync()] == [(asked, "Done.")]


def test_a_pasted_plan_gives_its_subject_as_the_request(transcript, cli):
    plan = "# Plan: Retry failed webhooks\n\n1. Add a backoff"
    transcript.talk(f"Implement the following plan:\n\n{plan}")
    assert [(one["request"], one["plan"]) for one in cli.sync()] == [("Retry failed webhooks", plan)]


def test_a_short_reply_is_kept_and_names_a_session_that_has_nothing_else(agent, transcript, cli):
    for asked, answer in (("hello", "Shall I run the tests?"), ("yes", "They pass.")):
        say(agent, asked)
        stop(agent, answer)
        transcript.talk(asked, answer)
    cli.sync()
    assert sorted(cli.said()) == ["Shall I run the tests?", "They pass.", "hello", "yes"]
    assert [(one["title"], one["request"]) for one in cli.sessions()] == [("hello", None)]


def test_an_answer_does_not_pass_for_the_request(agent, cli):
    stop(agent, "Done.")
    assert [one["title"] for one in cli.sessions()] == ["Answered: Done"]


def test_a_long_answer_keeps_its_end(agent, cli):
    stop(agent, "Many words here. " * 2000 + ANSWER)
    assert cli.sessions()[0]["answer"].endswith(ANSWER)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Why is the export so slow? It took an hour.", "Why is the export so slow?"),
        ("Odd. The export hangs now and then. Look.", "Odd. The export hangs now and then"),
        ("Evaluate the services and create a new \n  package", "Evaluate the services and create a new package"),
        ("word " * 40, "word " * 14 + "word…"),
    ],
)
def test_a_title_ends_with_a_sentence_or_a_word(text, title):
    assert title_from(text) == title


def test_the_persons_title_outranks_the_clients_and_another_sessions_is_ignored(transcript, cli):
    transcript.add(type="summary", summary="Some other session", leafUuid="elsewhere")
    _, leaf = transcript.talk(REQUEST, ANSWER)
    assert cli.sync()[0]["title"] == REQUEST
    titles = []
    for record in (
        {"type": "ai-title", "aiTitle": "Webhook retries", "sessionId": "first"},
        {"type": "custom-title", "customTitle": "My retries", "sessionId": "first"},
        {"type": "summary", "summary": "Retries added", "leafUuid": leaf},
    ):
        transcript.add(**record)
        titles.append(cli.sync()[0]["title"])
    assert titles == ["Webhook retries", "My retries", "My retries"]


def test_an_older_clients_summary_is_its_title(transcript, cli):
    transcript.add(type="summary", summary="Retries added", leafUuid=transcript.talk(REQUEST, ANSWER)[1])
    assert cli.sync()[0]["title"] == "Retries added"


def test_the_plan_is_the_latest_list_even_if_that_changes_between_two_syncs(transcript, cli):
    transcript.tool("TodoWrite", todos=[{"content": "Look", "status": "in_progress"}])
    assert cli.sync()[0]["plan"] == "- [ ] Look (in progress)"
    for number, subject in enumerate(("Add a backoff", "Wire it in"), 1):
        result = {"task": {"id": str(number), "subject": subject}}
        transcript.tool("TaskCreate", f"Task #{number} created successfully", result, subject=subject)
    cli.sync()
    transcript.tool("TaskUpdate", taskId="1", status="completed")
    assert cli.sync()[0]["plan"] == "- [x] Add a backoff\n- [ ] Wire it in"


def test_a_subagent_works_for_its_session_but_does_not_speak_for_it(agent, transcript, cli):
    transcript.talk(REQUEST, ANSWER)
    for kind in ("user", "assistant"):
        transcript.message(kind, "Words of a subagent", isSidechain=True, agentId="helper")
    agent.other(agent_id="helper").write("retry.py", "TRIES = 5\n")
    assert [(one["last_request"], one["answer"], one["files"]) for one in cli.sync()] == [
        (REQUEST, ANSWER, ["retry.py"])
    ]


@pytest.mark.parametrize("was_live", [True, False])
def test_a_fork_belongs_to_its_session(agent, transcript, cli, was_live):
    if was_live:
        say(agent, REQUEST)
        stop(agent, ANSWER)
    transcript.talk(REQUEST, ANSWER)
    transcript.fork("second").talk("Try a queue instead", "It has a queue now.")
    [session] = cli.sync()
    assert (session["id"], session["resume"]) == ("first", "claude --resume second")
    assert cli.said("second") == [REQUEST, ANSWER, "Try a queue instead", "It has a queue now."]
    assert len(ask(agent.repo, "log", "--session", "second")["events"]) == 4


def test_two_sessions_with_one_prompt_are_two(agent, transcript, throwaway_home, cli):
    for name in ("first", "second"):
        say(agent.other(name), REQUEST)
        type(transcript)(agent, throwaway_home, name).talk(REQUEST, ANSWER)
    assert [one["request"] for one in cli.sync()] == [REQUEST, REQUEST]


@pytest.mark.parametrize("client", CLIENTS)
def test_each_clients_prompt_is_stored_once_by_its_hook(client, repo, tmp_path, cli):
    sent = recorded.payload(2, repo.path, client)
    run_hook(sent, client)
    assert [(one["client"], one["request"]) for one in cli.sessions()] == [(client, "Fix the failing test")]
    file = tmp_path / sent["session_id"] / "agents" / "main" / "wire.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(recorded.transcript("wire" if client == "kimi" else "session", repo.path, client))
    ask(repo, "import", str(file))
    assert cli.ids() == [sent["session_id"]]
    assert cli.said(sent["session_id"]).count("Fix the failing test") == 1


@pytest.mark.parametrize("client", ["codex", "gemini", "kimi", "pi"])
def test_each_clients_own_title_is_taken(client, repo, tmp_path, cli):
    session = recorded.payload(2, repo.path, client)["session_id"]
    file = tmp_path / "sessions" / session / "agents" / "main" / "wire.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(recorded.transcript("wire" if client == "kimi" else "session", repo.path, client))
    where, record = {
        "codex": (tmp_path / "session_index.jsonl", {"id": session, "thread_name": "Cart total"}),
        "gemini": (file, {"$set": {"summary": "Cart total"}}),
        "kimi": (file.parents[2] / "state.json", {"title": "Cart total", "titleKind": "generated"}),
        "pi": (file, {"type": "session_info", "name": "Cart total"}),
    }[client]
    with where.open("a") as lines:
        print(json.dumps(record), file=lines)
    ask(repo, "import", str(file))
    assert [one["title"] for one in cli.sessions()] == ["Cart total"]


def test_pages_of_sessions_and_of_events_meet(agent, store, person):
    agent.clock.tick = lambda: agent.clock.now
    for number in range(5):
        say(agent.other(f"s{number}"), REQUEST)
        agent.report(f"make step{number}")
    pages = [list_sessions(store, person, limit=4)]
    pages.append(list_sessions(store, person, limit=4, before=pages[0][-1]))
    assert [session.id for page in pages for session in page] == ["s4", "s3", "s2", "s1", "s0", "first"]
    events = session_events(store, person, "first")
    assert [event.command for event in events] == [f"make step{number}" for number in range(5)]
    assert session_events(store, person, "first", after=events[1].id, limit=2) == events[2:4]
    assert session_events(store, person, "first", before=events[3].id, limit=2) == events[1:3]


def test_nothing_off_the_record_is_a_session(repo, cli):
    agent = Agent(repo)
    say(agent, "Off the record: what does Ada earn?")
    stop(agent, "She earns a lot.")
    assert cli.sessions() == []


def test_every_public_session_has_a_title_and_no_boilerplate_for_its_request(public_data, repo, cli):
    ask(repo, "import", "--here", str(public_data / "public-transcripts" / "cipher-box"))
    sessions = cli.sessions()
    assert len(sessions) == 16
    assert all(one["answer"] and one["title"] != "Untitled" for one in sessions)
    openings = ("<", "/", "Implement the following", "Read the output", "Full transcript", "ok lets get back")
    assert [one["id"] for one in sessions if (one["request"] or "").startswith(openings)] == []
