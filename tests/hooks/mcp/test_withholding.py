import json

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.notes import list_candidates
from hardwon.engine.notes.manage import change_notes, link_notes
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.write import add_note
from tests.hooks.mcp.client import serving
from tests.support.repos import Repo


def fail(agent, store, name):
    """Store a failure that says `name`, and return the ids of its event and chain."""
    agent.report(
        f"pytest -k {name}", 1, f'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: walrus {name}'
    )
    person = Caller.at(str(agent.repo.path))
    return [list_events(store, person)[0].id, list_chains(store, person)[0].id]


async def every_read(tools, ids):
    """Return all that each tool gives for "walrus". One of `ids` must be visible."""
    calls = {
        "search": ("search", {"query": "walrus", "budget": 5000, "explain": True}),
        "get": ("get", {"ids": ids}),
        "recent": ("recent", {"limit": 100}),
        "chains": ("recent", {"kind": "chain"}),
        "newest": ("failures", {}),
        "error": ("failures", {"error": "walrus"}),
        "command": ("failures", {"command": "pytest"}),
        "path": ("failures", {"path": "a.py"}),
        "remember": ("remember", {"headline": "Walrus", "reach": "general"}),
        "status": ("status", {}),
    }
    return {name: await tools.ask(tool, **arguments) for name, (tool, arguments) in calls.items()}


async def test_what_is_withheld_comes_out_of_no_tool_while_its_twin_does(repo, store, person, agent, tmp_path):
    other = Repo.create(tmp_path / "other")
    hidden = fail(agent.other("far", other), store, "hiddenfar") + fail(agent, store, "hiddenwrong")
    reject_memory(store, person, hidden[2])
    event, chain = fail(agent.other("second"), store, "shown")
    authors = {"pending": person.as_agent(), "rejected": person, "archived": person, "far": Caller.at(str(other.path))}
    notes = {why: add_note(store, by, Draft(f"Walrus hidden{why}")).id for why, by in authors.items()}
    reject_memory(store, person, notes["rejected"])
    change_notes(store, person, "archive", [notes["archived"]])
    hidden += notes.values()
    twin = add_note(store, person, Draft("Walrus shown", evidence=(chain,))).id
    for memory in hidden:
        link_notes(store, person, twin, "relates", memory)

    async with serving(repo.path) as tools:
        replies = await every_read(tools, [twin, event, chain, *hidden])
        for memory in hidden:
            assert "No memory has the id" in await tools.refusal("recent", around=memory)
            assert "No memory has the id" in await tools.refusal("remember", headline="a", evidence=memory)
            assert "No note has the id" in await tools.refusal("remember", headline="a", replaces=memory)
    assert replies["get"]["missing"] == hidden
    assert replies["search"]["withheld"] == {"pending": 1, "rejected": 2, "archived": 1, "reach": 1}
    assert replies.pop("status")["counts"] == {"command": 1, "edit": 0, "chain": 1, "recall": 0, "note": 1}
    for name, reply in replies.items():
        text = json.dumps(reply)
        assert "shown" in text, name
        assert "hidden" not in text, name
        # `get` repeats the ids that it was given.
        assert not any(f"[{memory[:8]}" in text if name == "get" else memory[:8] in text for memory in hidden), name


async def test_with_no_project_only_general_notes_are_served(store, person, agent, throwaway_home):
    general = add_note(store, person, Draft("Walrus shown", reach="general")).id
    hidden = [add_note(store, person, Draft("Walrus hidden")).id, *fail(agent, store, "hidden")]
    async with serving(throwaway_home) as tools:
        replies = await every_read(tools, [general, *hidden])
        assert "would reach nobody" in await tools.refusal("remember", headline="Walrus")
    assert all("Walrus shown" in replies[name]["text"] for name in ("search", "get", "recent", "remember"))
    for reply in replies.values():
        assert reply["project"] is None
        assert reply["text"].startswith("No project is open")
        assert "hidden" not in reply["text"]


async def test_work_done_in_the_home_folder_is_not_served_there(store, agent, throwaway_home):
    hidden = fail(agent.other("home", Repo(throwaway_home)), store, "hidden")
    async with serving(throwaway_home) as tools:
        assert "No memory has the id" in await tools.refusal("get", ids=hidden)


async def test_switched_off_it_serves_and_stores_nothing_and_says_so(repo, store, person, monkeypatch):
    note = add_note(store, person, Draft("Walrus"))
    monkeypatch.setenv("HARDWON_OFF", "1")
    reads = {
        "search": {"query": "walrus"},
        "get": {"ids": note.id},
        "how": {},
        "failures": {},
        "recent": {},
        "status": {},
    }
    async with serving(repo.path) as tools:
        for tool, arguments in reads.items():
            text = await tools.text(tool, **arguments)
            assert text == "Project: shop\nHardwon serves and stores nothing here. HARDWON_OFF is set."
        assert "HARDWON_OFF" in await tools.refusal("remember", headline="Tusks")
    assert list_candidates(store, person) == []


async def test_a_term_that_is_denied_later_is_withheld_from_the_next_call(repo, store, agent):
    fail(agent, store, "zebra")
    async with serving(repo.path) as tools:
        assert "zebra" in await tools.text("failures", error="walrus")
        repo.write(".hardwon/config.toml", '[privacy]\ndeny_terms = ["zebra"]\n')
        for tool, arguments in (("failures", {"error": "walrus"}), ("failures", {}), ("recent", {})):
            assert "zebra" not in await tools.text(tool, **arguments)
