import pytest

from hardwon.engine.memories.filters import Filter
from hardwon.engine.memories.pages import count_notes
from hardwon.engine.recipes.listing import list_recipes


@pytest.fixture
def slip(agent):
    agent.report("python seed.py", 127, "bash: line 1: python: command not found")
    agent.report("python3 seed.py")


async def test_a_recipe_shows_its_evidence_and_can_be_rejected_restored_and_kept(console, slip, store, person):
    async with console(on="recipes") as ui:
        assert ui.cursor.startswith("✓ sound python3")
        assert "✗ fail  python seed.py" in ui.text and "✓ pass  python3 seed.py" in ui.text
        await ui.press("r")
        assert ui.cursor.startswith("✗ rejected python3")
        assert not list_recipes(store, person.as_agent(), "python3")
        await ui.press("r", "L")
        assert ui.cursor.startswith("✓ sound python3")
        assert count_notes(store, person, Filter())[1] == 1
        await ui.press("s")
        assert "seed.py" in ui.cursor and ui.app.main.view.NAME == "sessions"


async def test_with_no_recipe_it_says_how_one_is_learnt(console, agent):
    agent.report("ls")
    async with console(on="recipes") as ui:
        assert "When a command fails and a near one works" in ui.text
        await ui.press("r")
        assert "No recipe is selected" in ui.footer


async def test_health_counts_what_came_of_recalls(console, slip, agent):
    second = agent.other("second")
    told = second.report("python seed.py", 127, "bash: line 1: python: command not found")
    second.report("python3 seed.py")
    async with console(on="health", size=(120, 44)) as ui:
        words = " ".join(ui.text.split())
        assert "Followed 1" in words and "Slipped anyway 0" in words
        assert f"{len(told):,} characters" in words
