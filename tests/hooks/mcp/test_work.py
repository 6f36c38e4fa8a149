from hardwon.engine.memories.notes import list_candidates
from hardwon.engine.notes.review import accept
from hardwon.engine.privacy.spans import drop_spans
from tests.hooks.mcp.client import serving


async def test_two_agents_share_a_list_once_its_goal_is_accepted(repo, store, person):
    async with serving(repo.path) as first, serving(repo.path) as second:
        goal = await first.ask("work", action="propose", title="Move to Postgres", items='["# Reads", "Port reports"]')
        assert "no open goals" in await second.text("work", action="list")
        accept(store, person, list_candidates(store, person))
        await second.ask("work", action="add", id=goal["id"], items=["Back up"])
        [held] = (await first.ask("work", action="claim", id=goal["id"]))["items"]
        assert "Port reports" in await second.text("work", action="claim", id=goal["id"])
        assert "held by an agent" in await second.refusal("work", action="done", id=held["id"])
        assert "1 of 2 done" in await first.text("work", action="done", id=held["id"])
        listed = await first.text("work", action="list")
        assert "claimed: Port reports (held by an agent until" in listed
        assert "Back up" not in listed
        assert "Port" not in drop_spans(listed)
        assert "Back up" in await first.text("get", ids=[goal["id"]])
        assert "needs `id` to claim" in await first.refusal("work", action="claim")
        assert "Only the person" in await first.refusal("work", action="done", id=goal["id"])
