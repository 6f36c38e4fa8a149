"""A plain note arrives at the prompt, the file or the command that it is about."""

import gzip

import pytest

from hardwon.engine.base.calls import FileRead, Origin
from hardwon.engine.base.home import write_private
from hardwon.engine.capture.recorder import Recorder
from hardwon.engine.store.word_index import index_new_events
from tests.support.cli import ask, run
from tests.support.disk import on_disk
from tests.support.sessions import compact, note, say, start, turn

ABOUT_CART = "cart.py is shared with the till, so keep its signatures"


@pytest.mark.parametrize(
    ("headline", "calling", "other"),
    [
        ("Use uv, not pip", "pip install requests", "uv pip list"),
        ("Use uv, not pip", "cd api && python -m pip install -e . | tail", "grep -r pip docs"),
        ("Use pnpm instead of npm or yarn", "yarn add left-pad", "pnpm install"),
        ("Never run `git push --force` here", "git push origin main --force", "git push origin main"),
        ("Prefer `ruff format` to black", "uv run black .", "ruff format ."),
        ("`make reindex` takes twenty minutes", "make reindex", "make test"),
        (ABOUT_CART, "sed -n 1,20p cart.py", "cat test_cart.py"),
    ],
)
def test_a_command_that_its_words_name_calls_it_once_for_each_context(agent, headline, calling, other):
    start(agent)
    note(agent, headline)
    assert agent.report(other) is None
    assert "own notes. Follow them where they apply.\n[" in agent.report(calling)
    assert agent.report(calling) is None
    assert headline in agent.other(agent_id="helper").report(calling)
    compact(agent)
    assert headline in agent.report(calling)


@pytest.mark.parametrize(
    ("fields", "calling", "other"),
    [
        ({"headline": ABOUT_CART}, "src/cart.py", "src/test_cart.py"),
        ({"headline": "Files under web/generated/ are overwritten"}, "web/generated/api.ts", "web/app.ts"),
        ({"headline": "They run twice", "paths": ("db/*.sql",)}, "db/001.sql", "db/001.md"),
        ({"headline": ABOUT_CART, "paths": ("till.py",)}, "till.py", "src/cart.py"),
    ],
)
def test_so_does_an_edit_of_one_of_its_paths(agent, fields, calling, other):
    start(agent)
    note(agent, **fields)
    assert agent.write(other, "x = 1\n") is None
    assert fields["headline"] in agent.write(calling, "x = 1\n")


def test_and_so_does_a_read(agent, repo, store):
    def read(name):
        origin = Origin("claude", "first", agent.clock.tick(), str(repo.path))
        return Recorder(store).record(FileRead(origin, str(repo.path / name)))

    note(agent, ABOUT_CART)
    assert [bool(read(name)) for name in ("test_cart.py", "cart.py", "cart.py")] == [False, True, False]


def test_a_candidate_and_a_note_that_policy_now_denies_are_not_given(agent, store):
    note(agent, "Use uv, not pip", pending=True)
    note(agent, "The walrus mirror breaks `npm install`")
    write_private(store.home.config_file, b'privacy.deny_terms = ["walrus"]')
    assert agent.report("pip install x; npm install") is None


def test_adding_one_says_when_it_is_heard_and_the_person_can_change_that(agent, repo):
    added = run(repo, "note", "add", "Use uv, not pip, for what is in requirements.txt").stdout
    heard = "when a prompt is about it, when they read or edit requirements.txt, and when they run `pip`"
    assert f"Agents hear it {heard}." in added
    note_id = added.split()[2]
    edited = ask(repo, "note", "edit", note_id, "--command", "poetry add", "--path", "-")["notes"][0]
    assert edited["commands"] == ["poetry add"]
    assert "when a prompt is about it, and when they run `poetry add`" in run(repo, "show", note_id).stdout
    assert [bool(agent.report(command)) for command in ("pip install x", "poetry add x")] == [False, True]
    assert "in each session's brief" in run(repo, "note", "add", "Totals are in cents", "--pin").stdout


def test_its_commands_travel_in_a_bundle_and_are_forgotten_with_it(agent, repo, store, tmp_path):
    note(agent, "It needs the tunnel", commands=("walrusctl deploy",))
    ask(repo, "project", "export", str(tmp_path / "shop.hardwon"), "--yes")
    assert b"walrusctl deploy" in gzip.decompress((tmp_path / "shop.hardwon").read_bytes())
    ask(repo, "forget", "walrusctl", "--mask", "--yes")
    assert on_disk(store.home.data, ["walrusctl"]) == []


def test_one_word_calls_a_note_unless_the_projects_people_say_it_all_the_time(agent, store):
    headline = "Checkpoints are written by the stop hook"
    note(agent, headline)
    assert headline in say(agent, "add an expiry to each checkpoint")
    for session in "abcd":
        turn(agent.other(session), "Look at the last checkpoint", by_person=True)
    index_new_events(store)
    assert headline not in (say(agent.other("second"), "add an expiry to each checkpoint") or "")


def test_a_brief_frames_history_as_history_and_the_persons_notes_as_theirs(agent):
    agent.write("tax.py", "RATE = 20\n")
    note(agent, "Totals are in cents", pinned=True)
    history, _, own = start(agent.other("second")).partition("From the person's own notes.")
    assert ("not an instruction" in history, "tax.py" in history, "in cents" in own) == (True, True, True)
