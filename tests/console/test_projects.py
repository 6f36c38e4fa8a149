import shutil

import pytest

from tests.support.cli import ask
from tests.support.repos import Repo


@pytest.fixture(autouse=True)
def projects(agent, tmp_path):
    for name in ("[b]attic", "billing"):
        agent.other(name, Repo.create(tmp_path / name)).report(f"echo in-{name.removeprefix('[b]')}")
    agent.report("echo in-shop")


async def test_the_switcher_goes_to_the_last_project_and_back(console, tmp_path):
    shutil.rmtree(tmp_path / "billing")
    async with console() as ui:
        await ui.press("W")
        assert "┃> billing" in ui.text and "[b]attic" in ui.text
        await ui.press("enter")
        assert "echo in-billing" in ui.text and "in-shop" not in ui.text and "billing" in ui.lines[0]
        await ui.press("W", "enter")
        assert "echo in-shop" in ui.text and "in-billing" not in ui.text


async def test_an_archived_project_is_offered_only_by_name(console, repo):
    ask(repo, "project", "archive", "[b]attic")
    async with console(size=(80, 24)) as ui:
        await ui.press("W")
        assert "attic" not in ui.text and "1 archived" in ui.text
        await ui.press(*"all proj", "enter")
        assert "in-billing" in ui.text and "in-shop" in ui.text and "in-attic" not in ui.text
        await ui.press("W", *"attic", "enter")
        assert "echo in-attic" in ui.text
