from hardwon.engine.goals.leases import LeaseHolder, claim
from hardwon.engine.goals.planning import add_goal
from hardwon.engine.goals.reading import list_goals
from tests.console.driver import configure


async def test_a_goal_and_its_list_are_typed_in_one_go(console, store, person):
    async with console(size=(80, 24)) as ui:
        await ui.press("7")
        assert "No open goals." in ui.text
        await ui.press("A", *"Ship [b]", "enter", *"Quit jk", "enter", "enter", "m", *"Beta", "enter", *"Test", "enter")
        await ui.press("escape", "f")
        assert ui.cursor == "✓ done Test"
        assert "Ship [b]" in ui.text
        assert "1 item left" in ui.text
    [goal] = list_goals(store, person)
    assert [(work.title, work.done) for work in goal.work] == [("Quit jk", False), ("Beta", True), ("Test", True)]


async def test_an_agents_claim_shows_and_can_be_released(console, store, person):
    goal = add_goal(store, person, "Move to Postgres", lines=["Back up"])
    async with console() as ui:
        await ui.press("7", "j")
        claim(store, person.as_agent(), goal.note.id, LeaseHolder("one"))
        await ui.until("claimed")
        assert (ui.cursor, "c release" in ui.footer) == ("» claimed Back up by an agent", True)
        await ui.press("c")
        assert ui.cursor == "◦ to do Back up"
        await ui.press("k", "x")
        assert "No open goals." in ui.text
        await ui.press("v", "x", "e", *"!", "enter")
        assert ui.cursor == "◦ to do Move to Postgres! 0/1"


async def test_a_refused_title_stays_to_be_mended(console, store, person):
    configure(store, '[privacy]\ndeny_terms = ["zebra"]')
    async with console() as ui:
        await ui.press("7", "A", *"Ship zebra", "enter")
        assert "deny_terms" in ui.text
        await ui.press("ctrl+w", *"it", "enter", "escape")
    assert [goal.note.headline for goal in list_goals(store, person)] == ["Ship it"]


async def test_review_shows_a_proposed_goals_list(console, store, person):
    add_goal(store, person.as_agent(), "Drop the old API", lines=["# Notice", "Warn callers"])
    async with console(size=(80, 24)) as ui:
        await ui.press("4")
        assert "Warn callers" in ui.text


async def test_the_filter_keeps_matching_items_under_their_goal(console, store, person):
    add_goal(store, person, "Move to Postgres", lines=["Back up", "Port reports"])
    add_goal(store, person, "Ship coupons")
    async with console(size=(80, 24)) as ui:
        await ui.press("7", "/", *"REPORTS", "enter", "G")
        assert ui.cursor == "◦ to do Port reports"
        assert [title in ui.text for title in ("Move to Postgres", "Back up", "Ship coupons")] == [True, False, False]
        await ui.press("/", *"zz", "enter")
        assert "0 of 2 goals match" in ui.text
