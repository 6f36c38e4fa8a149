"""How the console looks. After a change that is meant, `make snapshots` records it."""

import os
import random
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from hardwon.console.app import ConsoleApp
from hardwon.engine.api.handle import Handle
from hardwon.engine.jobs.demo import sample_store
from hardwon.hooks.setup.claude import plan_claude
from hardwon.hooks.setup.plan import apply_plan
from tests.console.driver import Driver, configure

NOW = datetime(2026, 3, 9, 14, 5, tzinfo=UTC)
# The modules that make random ids which are on screen: those of notes and work, the salt of commits and docs, and
# the key of recipes.
ID_MAKERS = (
    "hardwon.engine.notes",
    "hardwon.engine.goals",
    "hardwon.engine.store.projects",
    "hardwon.engine.base.home",
)
SMALL, MEDIUM, LARGE = (80, 24), (120, 32), (200, 50)


@pytest.fixture(autouse=True)
def fixed_clock(monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: int(NOW.timestamp()) * 10**9)


@pytest.fixture(scope="module")
def built_once():
    """Holds the sample, which the first test builds, since only a test has the throwaway environment."""
    with ExitStack() as stack:
        yield stack, []


@pytest.fixture(scope="module")
def report_folder():
    """Where the plugin gathers its report, read before a test's environment replaces the real one."""
    return os.environ["TEXTUAL_SNAPSHOT_TEMPDIR"]


def steady_ids(urandom):
    seeded = defaultdict(lambda: random.Random(len(seeded)))

    def steady(size):
        module = sys._getframe(1).f_globals["__name__"]
        return seeded[module].randbytes(size) if module.startswith(ID_MAKERS) else urandom(size)

    return steady


@pytest.fixture
def looks_right(snap_compare, store, person, built_once, report_folder, monkeypatch):
    monkeypatch.setenv("TEXTUAL_SNAPSHOT_TEMPDIR", report_folder)

    def compare(size, *keys, theme="dark", sample=True):
        stack, built = built_once
        if sample and not built:
            # A note's id is random, and is on screen.
            with monkeypatch.context() as patch:
                patch.setattr(os, "urandom", steady_ids(os.urandom))
                built.extend(stack.enter_context(sample_store(NOW)))
        if theme == "colourless":
            monkeypatch.setenv("NO_COLOR", "1")
        else:
            configure(store, f'[console]\ntheme = "{theme}"\n')

        async def drive(pilot):
            driver = Driver(pilot)
            await driver.wait_until_idle()
            for key in keys:
                await driver.press(*([key] if key in ("enter", "escape") else key))

        handle = Handle(*built) if sample else Handle(store, person)
        app = ConsoleApp(handle, home=store.home, sample=sample, now=lambda: NOW)
        return snap_compare(app, terminal_size=size, run_before=drive)

    return compare


@pytest.mark.parametrize("theme", ["dark", "light", "colourless"])
@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "200x50"])
class TestViews:
    def test_sessions(self, looks_right, size, theme):
        assert looks_right(size, "jjjj", theme=theme)

    def test_reader(self, looks_right, size, theme):
        assert looks_right(size, "enter", "]" * 5, "enter", theme=theme)

    def test_live(self, looks_right, size, theme):
        assert looks_right(size, "2" + "k" * 9, theme=theme)

    def test_chains(self, looks_right, size, theme):
        assert looks_right(size, "3", "enter", theme=theme)

    def test_review(self, looks_right, size, theme):
        assert looks_right(size, "4", theme=theme)

    def test_notes(self, looks_right, size, theme):
        assert looks_right(size, "5", theme=theme)

    def test_goals(self, looks_right, size, theme):
        assert looks_right(size, "7jjjjjjj", theme=theme)

    def test_search(self, looks_right, size, theme):
        assert looks_right(size, "6cart rounding", "enter", theme=theme)


# The sample is shared, so these only skip candidates.
@pytest.mark.parametrize("size", [SMALL, MEDIUM], ids=["80x24", "120x32"])
class TestReview:
    def test_correction(self, looks_right, size):
        assert looks_right(size, "4s")

    def test_goal(self, looks_right, size):
        assert looks_right(size, "4ssss")

    def test_proposal(self, looks_right, size):
        assert looks_right(size, "4sssss")

    def test_editor(self, looks_right, size):
        assert looks_right(size, "4sse")

    def test_empty(self, looks_right, size):
        assert looks_right(size, "4", sample=False)


@pytest.mark.parametrize("size", [SMALL, MEDIUM], ids=["80x24", "120x32"])
class TestForget:
    def test_preview(self, looks_right, size):
        assert looks_right(size, "Dhalf down", "enter", "forget")

    def test_receipt(self, looks_right, size, write):
        write("The customer is Zanzibar Freight")
        assert looks_right(size, "5d", "forget", "enter", sample=False)


@pytest.mark.parametrize("key", ["B", "H"], ids=["brief", "sharing"])
def test_dialog(looks_right, key):
    assert looks_right(SMALL, key)


def test_session_search(looks_right):
    assert looks_right(MEDIUM, "/export slow", "enter")


def test_found_in_a_session(looks_right):
    assert looks_right(SMALL, "jjjj", "enter", "/utf-8", "enter", "n")


def test_no_sessions(looks_right):
    assert looks_right(SMALL, "1", sample=False)


def test_recipes(looks_right):
    assert looks_right(MEDIUM, "9")


def test_agents_text(looks_right):
    assert looks_right(SMALL, "6cart rounding", "enter", "v")


def test_nothing_relevant(looks_right):
    assert looks_right(SMALL, "6zebra", sample=False)


def test_tally(looks_right):
    assert looks_right(SMALL, "4ssssss")


def test_note_details(looks_right):
    assert looks_right(SMALL, "5", "enter")


def test_linking(looks_right):
    assert looks_right(SMALL, "5L")


def test_chains_list(looks_right):
    assert looks_right(SMALL, "3")


def test_reverted_chain_in_high_contrast(looks_right):
    assert looks_right(MEDIUM, "3", "jj", theme="high-contrast")


def test_abandoned_chain(looks_right):
    assert looks_right(SMALL, "3/status:abandoned", "enter", "enter")


def test_output_with_matches_in_terminal_colours(looks_right):
    assert looks_right(MEDIUM, "2kkk", "enter", "/cart", theme="terminal")


def test_ascii(looks_right, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    assert looks_right(MEDIUM, "3", theme="colourless")


def test_forget_controls_without_colour(looks_right):
    assert looks_right(SMALL, "Dhalf down", "enter", theme="colourless")


def test_help(looks_right):
    assert looks_right(SMALL, "?")


def test_palette(looks_right):
    assert looks_right(MEDIUM, "2:copy")


def test_no_match(looks_right):
    assert looks_right(SMALL, "2/zebra")


def test_first_run(looks_right):
    assert looks_right(SMALL, sample=False)


def test_live_with_no_agent(looks_right):
    assert looks_right(SMALL, "escape", sample=False)


def test_live_waiting(looks_right):
    apply_plan(plan_claude())
    assert looks_right(SMALL, "escape", sample=False)


def test_no_chains(looks_right):
    assert looks_right(SMALL, "3", sample=False)
