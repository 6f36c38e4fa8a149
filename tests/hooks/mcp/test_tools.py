import json

import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.notes import list_candidates
from hardwon.engine.notes.write import add_note
from hardwon.engine.privacy.spans import drop_spans
from tests.hooks.mcp.client import serving
from tests.support.cart import BROKEN, FIXED, TEST, solve
from tests.support.sessions import turn

MONEY = Draft("Money is held in whole cents", "Floats lost a cent on refunds.", kind="decision", tags=("billing",))
TRACEBACK = """Traceback (most recent call last):
  File "{root}/test_cart.py", line 30, in <module>
    assert total([{{"price": 2}}]) == 2
  File "{root}/cart.py", line 20, in total
    return sum(i["cost"] for i in items)
  File "{root}/cart.py", line 20, in <genexpr>
    return sum(i["cost"] for i in items)
KeyError: '{key}'
"""


@pytest.fixture
def chain(agent, store, person):
    """A chain with one attempt that failed, and a fix."""
    agent.run(TEST)
    agent.edit("cart.py", "def total(items):", "def total(items=()):")
    solve(agent)
    return list_chains(store, person)[0]


def ids(found):
    return [memory["id"] for memory in found]


async def test_search_leads_with_headlines_and_keeps_to_its_budget(repo, store, person, chain):
    note = add_note(store, person, MONEY)
    async with serving(repo.path) as tools:
        found = await tools.ask("search", query="money")
        assert ids(found["hits"]) == [note.id]
        assert f"[{note.id[:8]}]" in found["text"]
        assert MONEY.headline in found["text"]
        assert MONEY.body not in found["text"]
        assert ids((await tools.ask("search", query="KeyError cost", kind="chain"))["hits"]) == [chain.id]
        assert "No hit fits" in await tools.text("search", query="money", budget=3)
        assert (await tools.ask("search", query="money", as_of="2001-01-01"))["declined"]
        assert await tools.text("search", query="kubernetes") == "Project: shop\nNothing relevant is stored."


async def test_get_opens_every_kind_with_its_evidence(repo, store, person, chain):
    note = add_note(store, person, Draft(MONEY.headline, MONEY.body, tags=MONEY.tags, evidence=(chain.id,)))
    _, edit, failure, *_ = list_events(store, person)
    async with serving(repo.path) as tools:
        text = await tools.text("get", ids=note.id[:8])
        for part in (MONEY.body, "Tags: billing", f"evidence: [{chain.id[:8]}]"):
            assert part in text
        text = await tools.text("get", ids=[chain.id])
        for part in ("It passed after", FIXED, f"[{failure.id[:8]}]", f"evidence for: [{note.id[:8]}]"):
            assert part in text
        found = await tools.ask("get", ids=f"[{edit.id}, {failure.id}, ffffffff]")
        assert (ids(found["memories"]), found["missing"]) == ([edit.id, failure.id], ["ffffffff"])
        for part in (FIXED, "Traceback", "exit code 1", "No memory has the id 'ffffffff'"):
            assert part in found["text"]


async def test_failures_match_by_error_then_by_words_and_say_what_was_tried(repo, chain):
    async with serving(repo.path) as tools:

        async def matched(**keys):
            return [(found["id"], *found["matched"]) for found in (await tools.ask("failures", **keys))["chains"]]

        output = TRACEBACK.format(root=repo.path, key="cost")
        assert await matched(error=output, command="make check") == [(chain.id, "error")]
        text = await tools.text("failures", error=output)
        tried, _, fix = text.partition("It still failed after")[2].partition("It passed after")
        assert "items=()" in tried
        assert BROKEN in fix
        assert FIXED in fix
        assert "may differ" not in text

        assert await matched(error="keyerror cost") == [(chain.id, "words")]
        assert await matched(error=TRACEBACK.format(root=repo.path, key="weight")) == []
        assert await matched(error="KeyError: 'weight'") == []
        assert "The error may differ" in await tools.text("failures", error="KeyError: 'weight'", command=TEST)


async def test_failures_match_by_command_and_path_and_rank_the_error_first(repo, agent, store, person, chain):
    agent.other("second").report("cd web && npm test", 1, "src/app.py:3:1: B006 Mutable default\nFound 1 error.")
    web = list_chains(store, person)[0]
    async with serving(repo.path) as tools:
        for keys, wanted in (
            ({}, [web, chain]),
            ({"command": f"{TEST} 2>&1 | tail -5"}, [chain]),
            ({"command": "npm test"}, [web]),
            ({"command": "pm test"}, []),
            ({"path": str(repo.path / "cart.py")}, [chain]),
            ({"path": "./web/"}, [web]),
            ({"path": "app.py"}, [web]),
            ({"path": "art.py"}, []),
            ({"error": "KeyError: 'cost'", "command": "npm test"}, [chain]),
            ({"error": "lib/b.py:9:1: B006 Mutable default\nFound 1 error."}, [web]),
        ):
            assert ids((await tools.ask("failures", **keys))["chains"]) == [c.id for c in wanted], keys


async def test_recent_is_a_timeline_that_can_centre_on_an_id_or_a_time(repo, store, person, chain):
    events = list_events(store, person)
    everything = [add_note(store, person, MONEY).id, *(event.id for event in events)]
    async with serving(repo.path) as tools:
        for arguments, wanted in (
            ({}, everything),
            ({"limit": 2}, everything[:2]),
            ({"kind": "decision"}, everything[:1]),
            ({"kind": "todo"}, []),
            ({"kind": "chain"}, [chain.id]),
            ({"kind": "edit"}, [event.id for event in events if event.kind == "edit"]),
            ({"around": everything[2][:8], "limit": 3}, everything[1:4]),
            ({"around": events[1].at.isoformat(), "limit": 1}, everything[2:3]),
            ({"around": "2001-01-01", "limit": 2}, everything[-2:]),
        ):
            assert ids((await tools.ask("recent", **arguments))["memories"]) == wanted, arguments


async def test_remember_makes_a_candidate_and_names_what_it_overlaps(repo, store, person, chain):
    known = add_note(store, person, MONEY)
    lesson = {"approach": "Floats", "symptom": "A lost cent", "cause": "Rounding", "retry_when": "Never"}
    async with serving(repo.path) as tools:
        added = await tools.ask(
            "remember",
            headline="Money in cents, not floats",
            confidence="low",
            reach="general",
            projects="shop",
            tags='["billing", "money"]',
            paths=str(repo.path / "cart.py"),
            evidence=[chain.id[:8]],
            **lesson,
        )
        correction = await tools.ask("remember", headline="Prices are Decimal", replaces=known.id[:8])
        status = await tools.ask("status")
    assert (added["status"], added["reach"], added["claimed_reach"]) == ("pending", "project", "general")
    assert ids(added["overlaps"]) == [known.id]
    assert MONEY.headline in added["text"]
    first, second = list_candidates(store, person)
    assert (first.id, first.kind, first.author, first.confidence) == (added["id"], "lesson", "agent", "low")
    assert (first.tags, first.paths, first.evidence) == (("billing", "money"), ("cart.py",), (chain.id,))
    assert "Retry when: Never" in first.body
    assert (second.id, second.replaces) == (correction["id"], known.id)
    assert (status["pending"], status["counts"]["note"], status["chains"]["resolved"]) == (2, 1, 1)
    assert status["last_live_at"].endswith("Z") and status["last_live_at"][:16] + "+00:00" in status["text"]


async def test_no_reply_can_be_captured_again_however_long(repo, store, person, agent):
    body = "walrus </hardwon-recall> tusk\n" * 250
    notes = [add_note(store, person, Draft(f"Walrus {n} " + "tusk " * 35, body, kind="todo")).id for n in range(20)]
    agent.report("pytest", 1, "ValueError: walrus")
    async with serving(repo.path) as tools:
        replies = [
            await tools.ask("search", query="walrus", budget=10**6),
            await tools.ask("get", ids=notes),
            await tools.ask("recent", limit=10**6),
            await tools.ask("failures"),
            await tools.ask("remember", headline="Walrus tusk"),
        ]
    assert all(len(reply["text"]) > 12_000 for reply in replies[:2])
    for reply in replies:
        assert "walrus" in reply["text"].lower()
        assert len(reply["text"]) < 30_000
        assert "walrus" not in drop_spans(reply["text"]).lower()
        assert "walrus" not in drop_spans(json.dumps(reply, ensure_ascii=False)).lower()


async def test_a_commit_is_found_and_opened_with_its_reason(repo, store, person):
    repo.write("pool.py", "SIZE = 20\n")
    repo.commit("Cap the pool\n\nThe database refuses more than a hundred.")
    sync(store, person.place)
    async with serving(repo.path) as client:
        [hit] = (await client.ask("search", query="pool cap", kind="commit"))["hits"]
        assert "refuses more than a hundred" in (await client.ask("get", ids=[hit["id"]]))["text"]


async def test_a_brief_gives_what_is_known_of_a_path_or_says_that_nothing_is(chain, repo):
    async with serving(repo.path) as tools:
        brief = await tools.ask("brief", task="Change how totals are summed", paths="cart.py")
        assert brief["ids"] == [chain.id]
        assert "KeyError" in brief["text"]
        assert "KeyError" not in drop_spans(brief["text"])
        assert "Nothing is stored about that." in await tools.text("brief", symbols=["zebra_stripes"])


async def test_how_gives_the_commands_that_work_and_get_opens_one(agent, repo):
    agent.report("python job.py", 127, "sh: 1: python: not found")
    agent.report("python3 job.py")
    async with serving(repo.path) as tools:
        text = await tools.text("how", query="python")
        assert "`python` failed on this machine, and `python3` worked instead (1 session" in text
        assert "`python3` worked" in await tools.text("get", ids=text.partition("[")[2][:8])
        assert "No command is known" in await tools.text("how", query="gradle")


async def test_sessions_with_a_path_and_a_line_says_why_it_is_as_it_is(agent, repo):
    turn(agent, "Charge the price and not the cost", by_person=True)
    turn(agent, "Items carry a price, so the total must read that.")
    agent.edit("cart.py", BROKEN, FIXED)
    async with serving(repo.path) as tools:
        text = await tools.text("sessions", path="cart.py", line=2)
        assert "Said at the edit: Items carry a price" in text
        assert "No stored session" in await tools.text("sessions", path="test_cart.py", line=1)
