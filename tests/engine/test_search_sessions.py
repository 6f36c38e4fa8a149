"""Finding a whole session, and what search says of sessions."""

from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.jobs.sync import sync
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.search import session_words, sessions
from hardwon.engine.search.search import search
from hardwon.engine.search.sessions import rank_sessions
from hardwon.engine.sessions.filters import SessionFilter
from hardwon.engine.sessions.reading import session_events
from hardwon.engine.store.sessions import record_fork
from tests.support.cli import ask, run
from tests.support.repos import Repo
from tests.support.sessions import note, turn

TALK = {
    "retry": [
        "Add retries to the webhook sender",
        "I will look first. The backoff doubles after each attempt. It starts at a second.",
        "Jitter keeps the clients apart.",
        "A dead letter queue takes what is left.",
    ],
    "export": ["The CSV export hangs on large accounts", "The cursor was never closed."],
    "login": ["Login sessions expire after 30 minutes of inactivity", "The cookie now lasts a day."],
}


@pytest.fixture(autouse=True)
def talked(agent):
    for session, (asked, *answers) in TALK.items():
        turn(agent.other(session), asked, by_person=True)
        for answer in answers:
            turn(agent.other(session), answer)


@pytest.fixture
def ranked(store, person):
    return lambda query, *more, caller=person: [one.session.id for one in rank_sessions(store, caller, query, *more)]


def test_words_spread_over_a_session_outrank_fewer_in_one_turn(agent, ranked):
    turn(agent.other("passing"), "Explain jitter", by_person=True)
    assert ranked("backoff jitter queue") == ["retry", "passing"]
    assert ranked("backoff jitter queue", SessionFilter(), 1) == ["retry"]


def test_what_was_asked_outranks_what_a_long_session_mentions(agent, ranked):
    for number in range(30):
        turn(agent.other("long"), f"Step {number} is done." if number % 10 else f"The export is step {number}.")
    assert ranked("export") == ["export", "long"]


def test_a_match_gives_its_sentence_and_the_event_to_open_at(store, person):
    [found] = rank_sessions(store, person, "doubling backoff")
    assert (found.excerpt, found.weak) == ("The backoff doubles after each attempt.", False)
    assert found.event == session_events(store, person, "retry")[1].id


def test_an_excerpt_of_a_long_sentence_starts_near_the_match(agent, store, person):
    turn(agent, "so on and " * 60 + "the walrus levy")
    assert rank_sessions(store, person, "walrus")[0].excerpt.endswith("the walrus levy")


def test_a_session_is_found_by_its_error_its_file_and_its_commit(agent, repo, ranked):
    agent.other("failed").report("python3 job.py", 1, "Traceback (most recent call last):\nValueError: walrus quota")
    agent.other("edited").write("narwhal.py", "x = 1\n")
    agent.other("committed").run("git add -A && git commit -m 'Raise the otter levy'")
    queries = ("walrus quota", "narwhal.py", "otter levy", repo.git("rev-parse", "HEAD"))
    assert [ranked(query)[0] for query in queries] == ["failed", "edited", "committed", "committed"]


def test_a_question_in_the_past_tense_finds_the_present(ranked):
    assert ranked("it hung") == ["export"]


def test_a_poor_match_is_listed_as_weak(store, person):
    [found] = rank_sessions(store, person, "kubernetes ingress certificate cursor")
    assert (found.session.id, found.weak) == ("export", True)


def test_meaning_finds_a_session_that_shares_no_word(model, store, person):
    embed_pending(store)
    query = "users get signed out when idle"
    assert rank_sessions(store, person, query)[0].session.id == "login"
    assert rank_sessions(store, person, query, keyword=True) == []


def test_a_listing_says_when_no_session_has_the_word(model, store, repo):
    embed_pending(store)
    assert "None of these has any of those words" in run(repo, "sessions", "zebra fjord").stderr
    assert "No session matches" in run(repo, "sessions", "zebra-fjord-4412").stderr
    assert "None of these" not in run(repo, "sessions", "webhook").stderr


def test_a_session_that_outranks_a_strong_match_is_not_weak(store, person, monkeypatch):
    monkeypatch.setattr(sessions, "_NEAR_THE_BEST", 0)
    monkeypatch.setattr(sessions._Match, "is_about_query", lambda match, _: match.session == "retry")
    found = rank_sessions(store, person, "webhook backoff jitter cursor closed")
    assert [(one.session.id, one.weak) for one in found] == [("export", False), ("retry", False)]


def test_a_fork_counts_as_its_session(agent, store, person, ranked):
    turn(agent.other("fork"), "The walrus levy")
    with store.writing() as db:
        record_fork(db, "fork", "retry")
    assert (ranked("walrus webhook"), search(store, person, "walrus").hits[0].session) == (["retry"], "retry")


def test_a_filter_applies_before_the_shortlist(agent, ranked, monkeypatch):
    monkeypatch.setattr(session_words, "_MOST_SESSIONS", 1)
    turn(agent.other("passing"), "Some day we may well want to export all of this, or at least a part")
    assert (ranked("export"), ranked("export", SessionFilter(session="passing"))) == (["export"], ["passing"])
    assert ranked("export", SessionFilter(client="codex")) == []


def test_an_agent_finds_nothing_that_the_read_gate_withholds(agent, store, person, ranked, tmp_path):
    turn(agent.other("abroad", repo=Repo.create(tmp_path / "billing")), "The cursor blinks")
    reject_memory(store, person, session_events(store, person, "export")[1].id)
    assert sorted(ranked("cursor", caller=person.in_all_projects())) == ["abroad", "export"]
    assert ranked("cursor", caller=person.as_agent()) == []
    assert "cursor" not in rank_sessions(store, person.as_agent(), "export cursor closed")[0].excerpt


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=40)
@given(st.text(st.characters() | st.sampled_from('"*^:()- ')))
def test_no_query_is_an_error(ranked, query):
    assert "retry" in ranked(f"webhook {query}")


def test_search_gives_a_weak_match_where_no_turn_has_enough_of_the_question(store, person):
    answer = search(store, person, "why the backoff, jitter and queue for the webhook")
    assert (answer.declined, [(hit.session, hit.weak) for hit in answer.hits]) == (False, [("retry", True)])
    assert "session retry, weak match)" in answer.hits[0].text
    assert search(store, person, "kubernetes ingress certificate cursor").declined


def test_a_commit_names_the_session_that_wrote_it(agent, repo, store, person):
    agent.other("writer").write("tax.py", "".join(f"walrus_rate_{number} = {number}\n" for number in range(5)))
    repo.commit("Charge the levy")
    sync(store, person.place)
    assert [hit.session for hit in search(store, person, "charge levy", kinds=["commit"]).hits] == ["writer"]


def test_search_filters_by_session_client_and_time(agent, store, person):
    note(agent, "The export is in UTC")
    turn(agent.other("retry"), "The export retries too")

    def sessions(**wanted):
        return sorted(hit.session for hit in search(store, person, "export", wanted=SessionFilter(**wanted)).hits)

    long_ago = datetime(2001, 1, 1, tzinfo=UTC)
    assert (sessions(since=long_ago), sessions(until=long_ago)) == (["", "export", "retry"], [])
    assert (sessions(session="retry"), sessions(client="codex")) == (["retry"], [])


def test_the_command_filters_and_names_each_hits_session(agent, repo):
    turn(agent.other("retry"), "The export retries too")
    [hit] = ask(repo, *"search export --keyword --since yesterday --client claude --session exp".split())["hits"]
    assert (hit["session"], hit["weak"]) == ("export", False)
