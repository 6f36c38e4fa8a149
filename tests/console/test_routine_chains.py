"""Slips that were mended at once fold away, and every other chain's row says what went wrong."""

import pytest

from hardwon.engine.memories.error_lines import brief_error, likely_error
from tests.support.cli import ask, run

UNUSED = "{0}.py:1:8: F401 [*] `os` imported but unused\nFound 1 error."


def lint(agent, name, *, passes=False):
    agent.report(f"ruff check {name}.py", *((0, "All checks passed!") if passes else (1, UNUSED.format(name))))


def slip(agent, name, *, tries=1):
    agent.write(f"{name}.py", "import os\nSIZE = 0\n")
    for size in range(tries):
        lint(agent, name)
        agent.edit(f"{name}.py", f"SIZE = {size}", f"SIZE = {size + 1}")
    agent.edit(f"{name}.py", "import os\n", "")
    lint(agent, name, passes=True)


@pytest.fixture
def mixed(agent, fixed):
    slip(agent, "alpha")
    slip(agent, "beta")


def test_only_a_resolved_slip_that_was_mended_at_once_is_routine(agent, repo, fixed):
    slip(agent, "quick")
    slip(agent, "stubborn", tries=3)
    agent.write("undone.py", "def add(items=[]):\n    return items\n")
    agent.report("ruff check undone.py", 1, "undone.py:1:15: B006 Do not use mutable defaults\nFound 1 error.")
    agent.edit("undone.py", "items=[]", "items=None")
    lint(agent, "undone", passes=True)
    assert ask(repo, "chains")["chains"][0]["routine"]
    agent.edit("undone.py", "items=None", "items=[]")
    agent.write("left.py", "import os\n")
    lint(agent, "left")
    found = {
        chain["command"].split()[-1]: (chain["status"], chain["routine"]) for chain in ask(repo, "chains")["chains"]
    }
    assert found == {
        "quick.py": ("resolved", True),
        "stubborn.py": ("resolved", False),
        "undone.py": ("reverted", False),
        "left.py": ("open", False),
        "test_cart.py": ("resolved", False),
    }


def test_the_command_counts_them_and_any_filter_lists_them(repo, mixed):
    printed = run(repo, "chains", "-n", "1").stdout
    assert "KeyError" in printed and "F401" not in printed and "2 routine chains" in printed
    for flags in ("--all", "--status resolved", "--client claude"):
        printed = run(repo, "chains", *flags.split()).stdout
        assert printed.count("F401") == 2 and "routine" not in printed


async def test_one_key_unfolds_them_and_folds_them_again(console, mixed):
    async with console(size=(80, 24)) as ui:
        await ui.press("3")
        assert "2 routine chains: f unfolds" in ui.text
        assert "KeyError: 'cost'" in ui.cursor and "F401" not in ui.text
        await ui.press("f")
        assert ui.text.count("F401") == 2 and "KeyError" in ui.cursor
        await ui.press("g", "f")
        assert "F401" not in ui.text and "2 routine chains" in ui.text


async def test_a_filter_and_a_jump_reach_a_folded_chain(console, mixed):
    async with console(size=(80, 24)) as ui:
        await ui.press("3", *"/alpha", "enter")
        assert "F401" in ui.cursor and "1 of 3 match" in ui.text
        await ui.press("escape", "2", "G", "c")
        assert "passed after beta.py" in ui.text
        await ui.press("escape")
        assert "beta" in ui.cursor and "1 routine chain:" in ui.text


async def test_a_list_of_only_routine_chains_is_not_called_empty(console, agent):
    slip(agent, "alpha")
    async with console(size=(80, 24)) as ui:
        await ui.press("3")
        assert "1 routine chain: f unfolds" in ui.text and "No failed commands" not in ui.text
        await ui.press("f")
        assert "F401" in ui.cursor


async def test_the_chain_under_the_cursor_stays_when_it_turns_routine(console, agent):
    agent.write("alpha.py", "import os\nSIZE = 0\n")
    lint(agent, "alpha")
    async with console() as ui:
        await ui.press("3")
        agent.edit("alpha.py", "import os\n", "")
        lint(agent, "alpha", passes=True)
        await ui.until("The fix: passed after alpha.py")
        assert "F401" in ui.cursor


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_a_long_command_gives_way_to_its_error(console, agent, size):
    test = "tests/integration/checkout/test_discounts.py::test_a_coupon_is_applied_only_once_for_each_cart"
    agent.report(f"python -m pytest -x -q {test}", 1, f"FAILED {test} - assert 1800 == 1620\n1 failed in 0.1s")
    agent.report("./scripts/verify-release.sh --channel stable --sign", 1, "Checking tags\n✗ Tag v2 is not signed")
    async with console(size=size) as ui:
        await ui.press("3")
        assert "Tag v2 is not signed" in ui.cursor
        await ui.press("j")
        assert "assert 1800 == 1620" in ui.cursor


@pytest.mark.parametrize(
    ("error", "brief"),
    [
        ("cmd/shop/cart.go: undefined: regexp", "undefined: regexp (cart.go)"),
        ("src/a.ts: lint/style/useConst This let is never set.", "useConst This let is never set. (a.ts)"),
        ("cart.go: noctx os/exec.Command must not be called", "noctx os/exec.Command must not be called (cart.go)"),
        ("tests/test_tax.py::Rates::test_rate: assert 1 == 2", "assert 1 == 2 (test_rate)"),
        ("TestTotal/empty_cart: got 1, want > 2", "got 1, want > 2 (TestTotal/empty_cart)"),
        ("cart > totals > rounds half up: expected 2", "rounds half up: expected 2"),
        ("docs/notes.md:72 error MD040 Name the language", "MD040 Name the language (notes.md)"),
        ("KeyError: 'cost'", "KeyError: 'cost'"),
        ("requests.ConnectionError: refused", "requests.ConnectionError: refused"),
        ("expected 3 > 4 to hold", "expected 3 > 4 to hold"),
        ("std::bad_alloc thrown", "std::bad_alloc thrown"),
    ],
)
def test_what_an_error_says_comes_first(error, brief):
    assert brief_error(error) == brief


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("Checking\n✗ Branch not found\n", "Branch not found"),
        ("✖ markdownlint:\nnotes.md:72 error MD040 Name the language", "notes.md:72 error MD040 Name the language"),
        ("cd: build: No such file or directory", "cd: build: No such file or directory"),
        ("error: a test's own log\n  × Some errors were emitted while running checks.", ""),
        ('error: script "lint" exited with code 1\nerror: the next step\'s log', ""),
        ("3 files had no error", ""),
    ],
)
def test_an_unread_failure_shows_a_line_only_if_it_reads_like_the_error(output, line):
    assert likely_error(output) == line
