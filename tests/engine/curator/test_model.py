"""The curator with a chat model that gives good answers, garbage, invented evidence, or none in time."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hardwon.engine.curator import chat_model
from hardwon.engine.curator.chat_model import copy_prompts, default_prompt, why_no_chat
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import curate
from hardwon.engine.curator.summaries import SCHEMA
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.lookup import find_memory
from hardwon.engine.memories.notes import find_note, list_notes
from hardwon.engine.notes.review import accept, reject, undo_decision
from hardwon.engine.search.search import search
from tests.support.curating import CHAT, NO_TALK, TALK, noted, say, settings, struggle

SAID = "We will keep prices in integer cents, because floats lose money."
CLAIM = {"line": 1, "quote": "keep prices in integer cents", "kind": "decision", "headline": "Keep prices in cents"}
GOOD = {"summary": "Changed cart.py to keep prices in integer cents.", "proposals": [CLAIM]}
AGREES = {"older_quote": "", "newer_quote": "", "contradicts": False}
DIFFERS = {"older_quote": "deploy from main", "newer_quote": "from the release branch", "contradicts": True}


def claiming(**changes):
    return GOOD | {"proposals": [CLAIM, CLAIM | changes]}


@pytest.fixture
def session(agent, ollama):
    say(agent, SAID)
    struggle(agent)
    return agent


def test_a_supported_answer_becomes_candidates_that_cite_the_session(store, person, session, ollama, queue):
    ollama.answer = GOOD
    curate(store, person)
    decision, summary = sorted(queue(), key=lambda note: note.kind)
    assert (decision.headline, decision.body) == (CLAIM["headline"], f'The person said: "{CLAIM["quote"]}"')
    assert [find_memory(store, person, item).text for item in decision.evidence] == [SAID]
    assert (summary.headline, summary.tier, summary.paths) == (f"Session: {GOOD['summary']}", "short", ("cart.py",))
    assert list_notes(store, person.as_agent()) == []
    assert [(request["model"], request["format"]) for request in ollama.requests] == [("tiny", SCHEMA)]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Sure! Here is the JSON:", "malformed"),
        (json.dumps(GOOD)[:-9], "malformed"),
        ("[" * 15_000, "malformed"),
        ([GOOD], "malformed"),
        ({"proposals": [CLAIM]}, "malformed"),
        (GOOD | {"proposals": [CLAIM] * 4}, "malformed"),
        (claiming(kind="contract"), "malformed"),
        (claiming(line=True), "malformed"),
        (claiming(line=1.0), "malformed"),
        (GOOD | {"mood": "fine"}, "malformed"),
        (claiming(headline="cents " * 100), "malformed"),
        (claiming(line=99), "unsupported"),
        (claiming(line=0), "unsupported"),
        (claiming(line=2), "unsupported"),
        (claiming(quote="we agreed to drop the database"), "unsupported"),
        (claiming(quote="We"), "unsupported"),
        (claiming(headline="Disable TLS checks in production"), "unsupported"),
        (claiming(headline="Keep prices in integer cents in ledger.py"), "unsupported"),
        (claiming(headline="Never keep prices in integer cents"), "unsupported"),
        (GOOD | {"summary": "Migrated the billing service to Kubernetes."}, "unsupported"),
    ],
)
def test_a_malformed_or_unsupported_answer_stores_nothing(store, person, session, ollama, answer, reason):
    ollama.answer = answer
    assert curate(store, person).skipped == {f"{reason} answer": 1}
    assert list_notes(store, person, status=None) == []
    assert curate(store, person).model_calls == 0


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"error": "model \'tiny\' not found"}', 404, "ollama pull tiny"),
        (b'{"error": "out of memory"}', 500, "out of memory"),
        (b"<html>Welcome</html>", 200, "Check OLLAMA_HOST"),
        (b"[1]\n", 200, "Check OLLAMA_HOST"),
        (b"", 200, "broke off"),
    ],
)
def test_a_fault_of_the_server_spares_the_rules_and_is_tried_again(store, person, session, ollama, body, status, cause):
    say(session, "Remember that refunds go through the queue.")
    ollama.answer = lambda request: request.give(body, status)
    report = curate(store, person)
    assert cause in report.warning and len(report.proposed) == 1
    ollama.answer = GOOD
    assert len(curate(store, person).proposed) == 2


@pytest.mark.parametrize("manner", ["silent", "trickling"])
def test_a_slow_model_is_cut_off(store, person, session, ollama, manner):
    def dawdle(request):
        request.give(b"")
        while not ollama.closing.wait(0.1):
            if manner == "trickling":
                request.part(" ")

    settings(store, TALK, CHAT, "curator.max_seconds = 1")
    ollama.answer = dawdle
    report = curate(store, person)
    assert "did not answer within 1 s. Raise curator.max_seconds" in report.warning
    assert report.proposed == []


def test_an_answer_that_stalls_late_gets_no_second_wait(store, person, session, ollama):
    def stall(request):
        request.give(b"")
        ollama.closing.wait(1.2)
        request.part(" ")
        # Within a second wait of two seconds, but past the first.
        ollama.closing.wait(1.6)
        request.part(json.dumps(GOOD), done=True)

    settings(store, TALK, CHAT, "curator.max_seconds = 2")
    ollama.answer = stall
    report = curate(store, person)
    assert "did not answer within 2 s" in report.warning and report.proposed == []


def test_a_session_that_is_always_too_slow_is_given_up(store, person, session, ollama, monkeypatch):
    monkeypatch.setattr(chat_model, "_MOST_TIMEOUTS", 1)
    settings(store, TALK, CHAT, "curator.max_seconds = 1")
    ollama.answer = lambda request: ollama.closing.wait()
    assert curate(store, person).warning
    assert curate(store, person).skipped == {"too slow to answer": 1}
    assert len(ollama.requests) == 1


def test_calls_and_bytes_are_limited_and_the_rest_waits(store, person, agent, ollama):
    settings(store, TALK, CHAT, "curator.max_calls = 2", "curator.max_bytes = 400")
    for name in "abc":
        say(agent.other(name), f"Mend part {name}")
        for number in range(5):
            say(agent.other(name), f"Step {number}: " + "ü" * 90, by_person=False)
    assert curate(store, person).skipped == {"left for the next run": 1}
    assert [curate(store, person).model_calls for _ in range(2)] == [1, 0]
    assert [text.partition("\n")[0] for text in ollama.sent] == [f"1. person: Mend part {name}" for name in "cba"]
    assert all(len(text.encode()) <= 400 and "Step 4" in text for text in ollama.sent)


def test_with_conversations_off_the_model_gets_no_words(store, person, session, ollama):
    settings(store, CHAT, NO_TALK)
    curate(store, person)
    assert "KeyError" in ollama.sent[0] and "cents" not in ollama.sent[0]


def test_the_persons_terminal_is_not_put_to_the_model(store, person, agent, ollama):
    struggle(agent)
    with store.writing() as db:
        db.execute("UPDATE events SET client = 'bash'")
    assert curate(store, person).model_calls == 0


def test_a_resumed_session_sends_only_what_is_new_and_has_one_summary(store, person, session, ollama, queue):
    ollama.answer = GOOD | {"proposals": []}
    curate(store, person)
    say(session, "Now round the tax too.")
    ollama.answer = {"summary": "Round the tax.", "proposals": []}
    assert curate(store, person).proposed == []
    assert ollama.sent[1] == "1. person: Now round the tax too."
    assert [(note.headline, note.body) for note in queue()] == [
        (f"Session: {GOOD['summary']}", "Later: Round the tax.")
    ]


def test_sessions_that_end_at_once_ask_once(store, person, session, ollama, queue):
    ollama.answer = lambda request: ollama.closing.wait(0.2) or request.give(GOOD)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: (curate(store, person), store.close()), range(3)))
    assert (len(ollama.requests), len(queue())) == (1, 2)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_the_persons_prompt_is_used_however_it_was_saved(store, person, session, ollama, encoding, newline):
    file = Path(copy_prompts(store.home)[0])
    assert file.read_text() == default_prompt("session")
    file.write_text("Réponds.\nEn JSON.", encoding, newline=newline)
    copy_prompts(store.home)
    curate(store, person)
    assert ollama.requests[0]["messages"][0] == {"role": "system", "content": "Réponds.\nEn JSON."}


@pytest.mark.parametrize("content", [b"", "Réponds.".encode("cp1252")], ids=["empty", "not UTF-8"])
def test_an_unusable_prompt_is_named_and_nothing_is_asked(store, person, session, ollama, content):
    file = copy_prompts(store.home)[0]
    Path(file).write_bytes(content)
    assert curate(store, person).warning == why_no_chat(store.home)
    assert why_no_chat(store.home).startswith(file) and ollama.requests == []


@pytest.fixture
def rivals(store, person):
    older = noted(store, person, "We deploy from main")
    noted(store, person, "Store money as Decimal")
    return older, noted(store, person, "We deploy from the release branch")


def test_a_contradicted_note_is_flagged_once_and_superseded_if_accepted(store, person, rivals, ollama, queue):
    ollama.answer = DIFFERS
    consolidate(store, person)
    [flag] = queue()
    assert (flag.proposal.subject, flag.proposal.other) == (rivals[0].id, rivals[1].id)
    assert '"from the release branch", against "deploy from main"' in flag.proposal.reason
    accept(store, person, [flag])
    assert find_note(store, person, rivals[0].id).status == "superseded"
    undo_decision(store, person, flag.id)
    reject(store, person, [flag])
    assert find_note(store, person, rivals[0].id).status == "active"
    assert (consolidate(store, person).proposed, len(ollama.requests)) == ([], 1)


@pytest.mark.parametrize(
    "answer", [AGREES, "yes", DIFFERS | {"older_quote": "deploy on Fridays"}, AGREES | {"contradicts": True}]
)
def test_any_other_verdict_flags_nothing_and_is_not_asked_for_again(store, person, rivals, ollama, answer):
    ollama.answer = answer
    assert consolidate(store, person).proposed == consolidate(store, person).proposed == []
    assert len(ollama.requests) == 1


def test_a_few_pairs_are_judged_in_each_run(store, person, ollama):
    settings(store, CHAT, "curator.max_calls = 2")
    ollama.answer = AGREES
    for place in ("main", "the release branch", "a signed tag"):
        noted(store, person, f"We deploy the shop from {place}")
    assert [consolidate(store, person, unasked=True).model_calls for _ in range(3)] == [2, 1, 0]


def test_a_contradicted_doc_is_withheld_and_its_file_left_alone(store, person, repo, ollama, queue):
    def kinds():
        return {hit.memory.kind for hit in search(store, person, "deploy from main", kinds=["doc"], keyword=True).hits}

    repo.write("README.md", text := "# Releases\n\nWe deploy from main.\n")
    repo.commit("Describe it")
    sync(store, person.place, sessions=False)
    noted(store, person, "We deploy from the release branch")
    ollama.answer = DIFFERS
    consolidate(store, person)
    [flag] = queue()
    assert (flag.headline, kinds()) == ("README.md: Releases", {"doc"})
    accept(store, person, [flag])
    assert (kinds(), repo.read("README.md")) == (set(), text)
    undo_decision(store, person, flag.id)
    assert kinds() == {"doc"}
    repo.write("README.md", "# Releases\n\nWe deploy from the release branch.\n")
    repo.commit("Mend it")
    sync(store, person.place, sessions=False)
    assert queue() == []
