from contextlib import nullcontext

import pytest

from hardwon.console.actions import UnavailableError
from hardwon.console.editors import editor_command


def fail(agent, name):
    output = f"FAILED tests/test_{name}.py::test_it - KeyError: '{name}'\n1 failed in 0.1s"
    agent.report(f"pytest tests/test_{name}.py", 1, output)


async def test_a_chain_opens_on_its_fix_and_steps_through_its_attempts(console, fixed):
    async with console() as ui:
        await ui.press("3")
        assert ui.cursor.startswith("✓ KeyError: 'cost' python test_cart.py")
        assert "passed after cart.py and test_cart.py" in ui.text
        assert '+     return sum(i["price"] for i in items)' in ui.text
        await ui.press("v")
        assert 'print("all passed")' in ui.text
        assert 'i["price"]' in ui.text
        await ui.press("[")
        assert "3. Passed after cart.py" in ui.text
        await ui.press("[")
        assert "2. Still failed after test_cart.py" in ui.text
        assert 'i["price"]' not in ui.text
        await ui.press("[")
        assert "Traceback" in ui.text


@pytest.mark.parametrize(("width", "is_split"), [(80, False), (159, False), (160, True), (200, True)])
async def test_the_diff_splits_from_160_columns(console, fixed, width, is_split):
    async with console(size=(width, 40)) as ui:
        await ui.press("3", "enter")
        assert (ui.find("-     return")[1] == ui.find("+     return")[1]) == is_split


async def test_live_leads_to_the_rows_chain_past_any_filter(console, agent):
    for name in ("alpha", "beta", "gamma"):
        fail(agent, name)
    async with console(size=(80, 24)) as ui:
        await ui.press("3", "/", *"gamma", "enter", "2", "g", "c")
        assert "KeyError: 'alpha'" in ui.text
        await ui.press("escape")
        assert "test_alpha" in ui.cursor
        assert "3 of 3" in ui.text


async def test_the_cursor_stays_on_its_chain_as_others_overtake_it(console, agent):
    fail(agent, "alpha")
    fail(agent, "beta")
    async with console() as ui:
        await ui.press("3")
        fail(agent, "alpha")
        await ui.until("2 of 2")
        assert "KeyError: 'beta'" in ui.cursor


async def test_an_open_chain_on_screen_moves_on_to_its_fix(console, agent):
    agent.run("python test_cart.py")
    async with console() as ui:
        await ui.press("3")
        agent.edit("cart.py", '"cost"', '"price"')
        await ui.until("Not yet tried: cart.py")
        agent.run("python test_cart.py")
        await ui.until("The fix: passed after cart.py")


async def test_a_view_keeps_its_filter_and_cursor_across_switches_and_resizes(console, agent, fixed):
    fail(agent, "alpha")
    fail(agent, "beta")
    async with console() as ui:
        await ui.press("3", "/", *"status:open", "enter", "j", "2")
        await ui.resize(50, 12)
        assert "The console needs 60x16." in ui.text
        assert "This terminal is 50x12." in ui.text
        await ui.resize(80, 24)
        await ui.press("3")
        assert "test_alpha" in ui.cursor
        assert "2 of 3 match" in ui.text


async def test_an_abandoned_chain_is_never_said_to_have_passed(console, agent, fixed):
    agent.write("test_tax.py", "def test_rate():\n    assert rate() == 2\n")
    agent.report("pytest", 1, "FAILED test_tax.py::test_rate - assert 1 == 2\n1 failed, 1 passed in 0.1s")
    agent.edit("test_tax.py", "def test_rate", "@pytest.mark.skip\ndef test_rate")
    agent.report("pytest", 0, "1 passed, 1 skipped in 0.1s")
    async with console() as ui:
        await ui.press("3", *"/status:abandoned", "enter")
        assert ui.cursor.startswith("⊘ abandoned assert 1 == 2")
        assert "2. Abandoned after test_tax.py" in ui.text
        assert "its test was skipped" in ui.text
        assert "resolved" not in ui.text


async def test_copy_gives_the_patch_from_the_diff_and_markdown_for_the_chain(console, repo, fixed):
    async with console() as ui:
        await ui.press("3", "Y")
        assert "Passed after:\n\n```diff\n--- a/cart.py" in ui.app.clipboard
        await ui.press("tab", "tab", "y")
        repo.write("fix.patch", ui.app.clipboard)
    repo.git("apply", "--reverse", "fix.patch")
    assert '"cost"' in repo.read("cart.py")


async def test_open_file_starts_the_editor_at_the_changed_line(console, repo, fixed, tmp_path, monkeypatch):
    editor = tmp_path / "vim"
    editor.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/opened\n')
    editor.chmod(0o755)
    async with console() as ui:
        await ui.press("3", "o")
        assert "Set $VISUAL or $EDITOR" in ui.footer
        monkeypatch.setenv("EDITOR", f"{editor} -p")
        # With no terminal, there is none to hand over.
        monkeypatch.setattr(ui.app, "suspend", nullcontext)
        await ui.press("o")
    assert (tmp_path / "opened").read_text() == f"-p +2 {repo.path}/cart.py\n"


def test_a_file_that_is_gone_or_an_editor_that_is_missing_is_named(repo, monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor")
    with pytest.raises(UnavailableError, match=r"gone\.py is no longer"):
        editor_command(str(repo.path), "gone.py", 1)
    with pytest.raises(UnavailableError, match="no-such-editor is not installed"):
        editor_command(str(repo.path), "cart.py", 1)
