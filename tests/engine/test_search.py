import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.dates import parse_moment, to_milliseconds
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.embeddings.queue import embed_pending
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.lookup import headline_of, kind_of
from hardwon.engine.memories.notes import list_notes
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.search import keyword, scoring
from hardwon.engine.search.evaluation import BUILT_IN, evaluate, read_set
from hardwon.engine.search.explaining import format_withheld_reason
from hardwon.engine.search.links import link_tree
from hardwon.engine.search.quoting import estimate_tokens
from hardwon.engine.search.search import search
from hardwon.engine.store.word_index import index_new_events
from tests.support.cart import solve
from tests.support.model import add_events
from tests.support.repos import Repo

HEADLINES = [
    "parseHttpHeader rejects folded lines",
    "The retry_limit in src/net/client.py is per host",
    "结账时金额必须四舍五入",
    "배포는 금요일에 하지 않는다",
    "Use C++17, NOT exceptions",
]


@pytest.fixture
def found(store, person):
    for headline in HEADLINES:
        add_note(store, person, Draft(headline))
    return lambda query, **options: [headline_of(hit.memory) for hit in search(store, person, query, **options).hits]


@pytest.mark.parametrize(
    ("query", "index"),
    [
        ("http header", 0),
        ("parseHttpHeader()", 0),
        ("why does it reject a folded line?", 0),
        ("net/client.py", 1),
        ("retry limit", 1),
        ("金额", 2),
        ("배포", 3),
        ('"C++17" NOT (', 4),
    ],
)
def test_any_text_is_a_query(found, query, index):
    assert found(query) == [HEADLINES[index]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.text(st.characters() | st.sampled_from('"*^:()-')))
def test_no_query_is_an_error(found, query):
    assert set(found(query)) <= set(HEADLINES)


@pytest.mark.parametrize("query", ["kubernetes ingress certificate", "folded paper airplane origami", "", "?!"])
def test_a_query_about_something_else_is_declined(found, store, person, query):
    answer = search(store, person, query)
    assert (answer.declined, answer.hits) == (True, ())


def test_a_failure_brings_its_chain_unless_commands_are_asked_for(agent, store, person):
    solve(agent)
    assert headline_of(search(store, person, "KeyError cost").hits[0].memory).endswith("passed after cart.py")
    assert [kind_of(hit.memory) for hit in search(store, person, "KeyError", kinds=["command"]).hits] == ["command"]


def test_a_body_is_expanded_only_for_an_open_todo_or_a_very_strong_match(store, person):
    add_note(store, person, Draft("Invoices round half up", "Ask finance."))
    add_note(store, person, Draft("Check invoices", "Before March.", kind="todo"))
    assert [hit.text.count("\n") for hit in search(store, person, "invoices", kinds=["finding"]).hits] == [0]
    assert "Before March." in search(store, person, "invoices", kinds=["todo"]).hits[0].text
    assert "Ask finance." in search(store, person, "invoices round half").hits[0].text


def test_hits_fit_the_budget_and_the_rest_is_explained(store, person):
    for number in range(30):
        add_note(store, person, Draft(f"Walrus fact {number}"))
    candidate = add_note(store, person.as_agent(), Draft("Walrus rumour"))
    answer = search(store, person, "walrus", budget=100, explain=True)
    assert 60 < sum(estimate_tokens(hit.text) for hit in answer.hits) <= 100
    assert len(answer.hits) + len(answer.withheld) == 31
    assert [withheld.id for withheld in answer.withheld if withheld.reason == "pending"] == [candidate.id]
    assert {withheld.id for withheld in search(store, person.as_agent(), "walrus", explain=True).withheld} == {None}


def test_a_filter_applies_before_the_ranking(store, person):
    for number in range(250):
        add_note(store, person.as_agent(), Draft(f"walrus walrus {number}"))
    add_note(store, person, Draft("A long note that mentions the walrus only in passing"))
    assert len(search(store, person, "walrus").hits) == 1


def test_as_of_leaves_out_what_was_recorded_later(found):
    assert (found("retry", as_of="2020-01-01"), found("retry", as_of="2999-01-01")) == ([], [HEADLINES[1]])
    with pytest.raises(HardwonError, match="not a time"):
        found("retry", as_of="01/02/2024")


def test_a_near_miss_spelling_is_found(found):
    assert found("exceptoins") == [HEADLINES[4]]


def committed(repo, store, person, changes):
    for subject, files in changes.items():
        for name, text in files.items():
            repo.write(name, text)
        repo.commit(subject)
    sync(store, person.place)


def test_a_commit_and_its_patches_are_one_hit_found_through_either(repo, store, person):
    files = {"tax.py": "def walrus_rate(): ...\n", "fees.py": "walrus_fee = 1\n"}
    committed(repo, store, person, {"Charge the walrus levy": files, "Tidy up": {"b.py": "narwhal_limit = 3\n"}})
    [hit] = search(store, person, "walrus").hits
    assert (kind_of(hit.memory), hit.memory.commit) == ("commit", repo.git("rev-parse", "HEAD~1"))
    [hit] = search(store, person, "narwhal limit", kinds=["commit"]).hits
    assert (hit.memory.headline, hit.path) == ("Tidy up", "b.py")
    assert [kind_of(hit.memory) for hit in search(store, person, "narwhal", kinds=["patch"]).hits] == ["patch"]


def test_a_fix_outranks_a_chore_that_matches_as_well(repo, store, person):
    committed(repo, store, person, {"fix: walrus levy": {"a.py": "1\n"}, "chore: walrus levy": {"b.py": "1\n"}})
    assert [hit.memory.headline[:3] for hit in search(store, person, "walrus levy").hits] == ["fix", "cho"]


@given(st.sampled_from(sorted(scoring.PROVENANCES)), st.booleans(), st.floats(-10, 1e5), st.integers(0, 10**6))
def test_priors_together_overturn_relevance_by_at_most_twice(kind, failed, age_days, files):
    priors = scoring.priors(kind, failed=failed, headline="chore: fix", age_days=age_days, files=files)
    assert 0.707 <= scoring.Score(None, 0, 0, 0, 1, priors).total <= 1.415


def test_meaning_finds_a_paraphrase_that_words_do_not_and_still_declines(model, store, person):
    add_note(store, person, Draft("Login sessions expire after 30 minutes of inactivity"))
    add_note(store, person, Draft("Invoices are rounded half up"))
    query = "users get signed out when idle for half an hour"
    assert search(store, person, query).hits[0].memory.headline.startswith("Login")
    assert search(store, person, query, keyword=True).declined
    assert search(store, person, "how to bake sourdough bread").declined


def test_without_a_model_words_answer_and_it_says_so(found, store, person):
    answer = search(store, person, "retry limit")
    assert (len(answer.hits), "has not been fetched" in answer.notice) == (1, True)
    assert search(store, person, "retry limit", keyword=True).notice == ""


@pytest.mark.parametrize("keyword", [True, False])
def test_both_arms_filter_events_before_they_rank(model, store, person, agent, keyword):
    agent.report("ls")
    add_events(store, ["The walrus levy"] * 99, project=person.project(store) + 1)
    add_events(store, ["The walrus levy"] * 99, kind="turn", project=person.project(store))
    add_events(store, ["Some day we may charge a levy for each walrus"], project=person.project(store))
    embed_pending(store)
    hits = search(store, person.as_agent(), "walrus levy", kinds=["commit"], keyword=keyword).hits
    assert [(hit.memory.headline[:8], hit.score.cosine is None) for hit in hits] == [("Some day", keyword)]


def test_talk_about_an_open_chain_is_linked_as_possibly_discussed_and_never_as_a_fix(agent, store, person):
    agent.report("python3 job.py", 1, "Traceback (most recent call last):\nValueError: walrus quota exceeded")
    add_events(store, ["I think the ValueError means the walrus quota was exceeded"], "turn", person.project(store))
    [hit] = search(store, person, "walrus quota", kinds=["chain"]).hits
    assert (hit.memory.status, hit.memory.fix, "possibly discussed in [" in hit.text) == ("open", None, True)
    assert [link.type for link in link_tree(store, person, hit.memory.id)] == ["possibly discussed"]


def test_the_person_learns_what_reach_and_rejection_withheld(agent, store, person, tmp_path):
    other = Caller.at(str(Repo.create(tmp_path / "billing").path))
    add_note(store, other, Draft("Walrus levy", reach="general", projects=(".",)))
    agent.report("make walrus-levy")
    reject_memory(store, person, list_events(store, person)[0].id)
    assert sorted(map(format_withheld_reason, search(store, person, "walrus levy", explain=True).withheld)) == [
        "its reach was claimed as general and recorded as project (billing)",
        "you rejected it",
    ]
    assert [hit.project for hit in search(store, person.in_all_projects(), "levy", kinds=["note"]).hits] == ["billing"]


def test_eval_scores_the_built_in_set_without_touching_the_store(model, store, person):
    asked = read_set(BUILT_IN)
    report = evaluate(store, person, asked, [1, 5])
    assert (asked.labels, report.unanswerable, list_notes(store, person.in_all_projects())) == (
        "model-labelled",
        12,
        [],
    )
    assert min(report.hit_at[5], report.declined_unanswerable) >= 0.9


def test_eval_counts_ranks_and_declines_against_the_persons_store(repo, store, person, tmp_path):
    committed(repo, store, person, {"fix: walrus levy": {"a.py": "1\n"}, "chore: walrus levy": {"b.py": "1\n"}})
    questions = [("walrus levy", "HEAD~1"), ("walrus levy", "HEAD"), ("narwhal", "HEAD"), ("narwhal", None)]
    lines = [json.dumps({"query": q, "commits": [repo.git("rev-parse", c)] if c else []}) for q, c in questions]
    (tmp_path / "set.jsonl").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    report = evaluate(store, person, read_set(str(tmp_path / "set.jsonl")), [1, 2])
    assert (report.hit_at, report.mrr) == ({1: 1 / 3, 2: 2 / 3}, 0.5)
    assert (report.declined_answerable, report.declined_unanswerable) == (1 / 3, 1)


@pytest.mark.parametrize(("text", "complaint"), [("", "no question"), ("{", "line 1"), ('{"query": 1}', "line 1")])
def test_a_bad_question_set_is_refused_by_its_line(tmp_path, text, complaint):
    (tmp_path / "set.jsonl").write_text(text)
    with pytest.raises(HardwonError, match=complaint):
        read_set(str(tmp_path / "set.jsonl"))


def test_as_of_never_gives_words_that_a_note_got_later(store, person, monkeypatch):
    note = add_note(store, person, Draft("Walrus levy is low"))
    assert len(search(store, person, "walrus", as_of="2900-01-01").hits) == 1
    monkeypatch.setattr("hardwon.engine.store.notes.now", lambda: to_milliseconds(parse_moment("2950-01-01")))
    edit_note(store, person, note.id, Draft("Walrus levy is high"))
    assert [len(search(store, person, "walrus", as_of=f"{year}-01-01").hits) for year in (2900, 2999)] == [0, 1]


def test_common_words_are_told_alike_by_the_index_and_by_a_copy_of_a_few_rows(store, monkeypatch):
    seqs = add_events(store, ["Cache the headers", "Caching parseHeader", "Drop the cache", "缓存失效"])
    index_new_events(store)

    def held(**options):
        with store.reading() as db:
            words = keyword.QueryWords(db, ["cached", "header", "缓"])
            return [sorted(term.word for term in terms) for terms in words.held_by(seqs[1:], **options).values()]

    expected = [["cached", "header"], ["cached"], ["缓"]]
    assert held() == expected
    monkeypatch.setattr(keyword, "_FREQUENT", 1)
    monkeypatch.setattr(keyword, "_ROWS_PER_COPY", 0)
    assert (held(), held(column="headline"), held(column="body")) == (expected, expected, [[], [], []])
