"""Recall on a prompt, `***`, and the advice before delegating."""

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import write_private
from hardwon.engine.memories.usage import record_fetch, record_search, usage_of
from hardwon.engine.notes.manage import change_notes
from tests.support.repos import Repo
from tests.support.sessions import compact, delegate, note, say, start

HEADLINE = "Refunds must reuse the idempotency key of their charge"
LABELS = {"tags": ("payments",), "triggers": ("partial refund",), "paths": ("src/billing/gateway.py",)}
CALLING = "Add partial refunds to gateway.py"


@pytest.fixture
def refunds(agent):
    start(agent)
    return note(agent, HEADLINE, body="Stripe otherwise pays the customer twice on a retry.", **LABELS)


def test_a_prompt_is_told_the_headline_and_no_more(agent, refunds):
    assert say(agent, CALLING).split("\n") == [
        "<hardwon-recall>",
        "From the person's own notes. Follow them where they apply.",
        f"[{refunds[:8]}] {HEADLINE}",
        "More: hardwon show ID",
        "</hardwon-recall>",
    ]


@pytest.mark.parametrize(
    "prompt",
    [
        "Can you write the changelog entry for a partial refund?",
        "Format src/billing/gateway.py for me",
        "Refunds reuse the idempotency key of their charge, right?",
        "Tidy the payments code in /home/dev/shop/src/billing/gateway.py:41",
        r"Tidy the payments code in src\billing\gateway.py.",
        "请把gateway.py里的payments整理一下",
        "Which idempotency setting does a Partial-Refund get?",
        "why does @src/billing/gateway.py build an idempotency header",
        "In payments, where does the idempotency key come from?",
        "<ide_opened_file>a.py</ide_opened_file>\nAdd partial refunds to gateway.py on <branch-name>",
        "<command-name>/plan</command-name><command-args>partial refunds in gateway.py</command-args>",
        "log line\n" * 100_000 + CALLING,
    ],
    ids=lambda prompt: prompt[:40],
)
def test_a_trigger_a_path_or_its_words_call_a_note(agent, refunds, prompt):
    assert HEADLINE in say(agent, prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "ok",
        "",
        "Who owns payments these days?",
        "Rename the payments label in src/shipping/gateway.py",
        f"<task-notification>\n<summary>{CALLING}</summary>\n</task-notification>\nRead the output of {CALLING}",
        f"<system-reminder>{CALLING}</system-reminder> go on",
        f"This session is being continued from a previous conversation. {CALLING}",
        f"<private>{CALLING}</private> go on",
        f"<hook_context>&lt;hardwon-recall&gt;\n{CALLING}\n&lt;/hardwon-recall&gt;</hook_context>\n\ngo on",
        'NOT "payments OR (x* \0 \ud83d NEAR/2 ^',
        "<a-b>" * 50_000 + "</",
        "a/" * 200_000,
    ],
    ids=lambda prompt: ascii(prompt[:40]),
)
def test_anything_less_is_met_with_silence(agent, refunds, prompt):
    assert say(agent, prompt) is None


def test_short_and_common_words_can_be_a_tag_or_a_trigger(agent):
    start(agent)
    note(agent, "It needs the network", tags=("ci",), triggers=("make check",))
    assert "network" in say(agent, "run make check as CI does")


def test_a_phrase_may_lie_within_a_name_but_not_across_its_edge(agent):
    start(agent)
    note(agent, "Cookies last an hour", tags=("auth",), triggers=("log out",))
    assert say(agent, "Move GetAuditLog out of auth") is None
    assert "Cookies" in say(agent, "Move forceLogOutAll into auth")


@pytest.mark.parametrize(
    ("headline", "trigger", "calling", "other"),
    [
        (
            "返金は元の決済と同じ冪等キーを使う",
            "部分返金",
            "部分返金で冪等キーはどうなりますか",
            "部分返金の画面を使うのは誰ですか",
        ),
        ("退款必须复用原订单的幂等键", "部分退款", "部分退款的幂等键怎么生成", "帮我看一下部分退款的页面"),
        (
            "Die Rückgabe darf nicht über die Kasse laufen",
            "Rückgabe",
            "Rückgabe an der KASSE",
            "Die Rückgabe ist nicht da",
        ),
        ("Возврат идёт только через шлюз", "возврат", "Почему возврат обходит шлюз?", "Возврат только что сломался"),
    ],
)
def test_other_languages_call_a_note_too(agent, headline, trigger, calling, other):
    start(agent)
    note(agent, headline, triggers=(trigger,))
    assert say(agent, other.replace(trigger, "").replace(trigger.capitalize(), "")) is None
    assert headline in say(agent, calling)


def test_three_notes_at_most_and_each_once_until_a_compaction(agent):
    start(agent)
    for number in range(5):
        note(agent, f"Rule {number}", **LABELS)
    assert [(say(agent, CALLING) or "").count("] Rule") for _ in range(3)] == [3, 2, 0]
    assert say(agent.other("second"), CALLING).count("] Rule") == 3
    compact(agent)
    assert say(agent, CALLING).count("] Rule") == 3


@pytest.mark.parametrize("reads_reply", [True, False])
def test_what_the_brief_quotes_is_not_told_again(agent, reads_reply):
    note(agent, HEADLINE, pinned=True, **LABELS)
    assert f"{start(agent, reads_reply)}{say(agent, CALLING)}".count(HEADLINE) == 1


def test_only_what_passes_the_read_gate_is_told(agent, store, person, tmp_path):
    start(agent)
    note(agent, "A candidate", pending=True, **LABELS)
    note(agent, "About a zebra", **LABELS)
    change_notes(store, person, "archive", [note(agent, "Archived", **LABELS)])
    change_notes(store, person, "done", [note(agent, "Finished", kind="todo", **LABELS)])
    blog = agent.other(repo=Repo.create(tmp_path / "blog"))
    for number in range(30):
        note(blog, f"Another project's {number}", **LABELS)
    write_private(store.home.config_file, b'[privacy]\ndeny_terms = ["zebra"]\n')
    assert say(agent, CALLING) is None
    note(blog, "For everyone", reach="general", **LABELS)
    assert "For everyone" in say(agent, CALLING)


class TestWhatIsOpen:
    def test_three_stars_list_todos_and_decisions_each_time(self, agent):
        todo = note(agent, "Drop the coupon table", kind="todo")
        question = note(agent, "Choose a tax provider", kind="todo", tags=("Decision",))
        note(agent, "A candidate's words stay out", kind="decision", pending=True)
        start(agent)
        for prompt in ("***", "Where are we?***  \n"):
            assert say(agent, prompt).split("\n")[2:-2] == [
                "Decisions awaited:",
                f"- [{question[:8]}] Choose a tax provider",
                "Open todos:",
                f"- [{todo[:8]}] Drop the coupon table",
                "1 candidate awaits the person's review: 1 decision.",
            ]

    @pytest.mark.parametrize("prompt", ["This is ***urgent***", "password: ******", "*** first"])
    def test_other_stars_do_not(self, agent, prompt):
        start(agent)
        note(agent, "Drop the coupon table", kind="todo")
        assert say(agent, prompt) is None


class TestAdvice:
    @pytest.fixture
    def bot(self, repo):
        return Caller.at(str(repo.path), is_agent=True)

    def test_a_search_is_advised_once(self, agent, refunds):
        assert "hardwon search" in delegate(agent)
        compact(agent)
        assert delegate(agent) is None

    def test_not_where_there_is_nothing_to_find(self, agent):
        start(agent)
        assert delegate(agent) is None

    def test_not_after_an_agents_search_in_this_session(self, agent, refunds, store, person, bot):
        record_search(store, bot)
        assert delegate(agent) is None
        agent.clock.now += 7_200_000
        start(later := agent.other("later"))
        assert delegate(later)


def test_each_serving_and_fetch_by_an_agent_is_counted(agent, refunds, store, person, repo):
    def usage():
        with store.reading() as db:
            return vars(usage_of(db, refunds))

    record_search(store, person, [refunds])
    record_fetch(store, person, [refunds])
    assert usage() == {"served": 0, "served_at": None, "fetched": 0, "fetched_at": None}
    say(agent, CALLING)
    change_notes(store, person, "pin", [refunds])
    start(agent.other("second"))
    assert usage() == {"served": 2, "served_at": agent.clock.now, "fetched": 0, "fetched_at": None}
    record_search(store, person.as_agent(), [refunds, "0123456789abcdef"])
    record_fetch(store, person.as_agent(), [refunds])
    assert (usage()["served"], usage()["fetched"]) == (3, 1)
    assert usage()["fetched_at"] >= usage()["served_at"] > agent.clock.now
