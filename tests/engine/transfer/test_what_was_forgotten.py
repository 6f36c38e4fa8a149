"""What was forgotten stays out of the machine that a project moves to."""

import os
from pathlib import Path

import pytest

from hardwon.engine.base.home import write_private
from tests.engine.transfer.test_bundles import clone, export, machine, unpacked  # noqa: F401
from tests.support.cli import ask, run
from tests.support.disk import on_disk
from tests.support.recorded import transcript
from tests.support.repos import Repo

# ruff: noqa: F811
GONE = ["Zanzibarholdings", "Quimby", "Pemberton", "Fairweather", "ACME-123456", "Thistlewood"]


def hit(repo, words, kind):
    return ask(repo, "search", words, "--keyword", "--kind", kind)["hits"][0]["id"]


def write_history(repo):
    repo.write("bill.py", "monthly = True\n")
    repo.commit("Bill Zanzibarholdings monthly")
    repo.write("rant.py", "about = 'Quimby'\n")
    repo.commit("Rant about Quimby")
    repo.write("staff.py", "boss = 'Pemberton'\n")
    repo.write("kept.py", "walrus = 1\n")
    repo.commit("List the staff")
    repo.write(
        "README.md", "# Shop\n\nIt sells parcels.\n\n## Gossip\n\nFairweather.\n\n## Bills\n\nSee ACME-123456.\n"
    )
    repo.commit("Describe the shop")
    repo.write("late.py", "late = True\n")
    repo.commit("Wait for Thistlewood")


def forget_history(repo):
    ask(repo, "sync", "--no-embed")
    # An amended commit keeps the id of its old self, which no clone can work out.
    repo.git("commit", "--amend", "-qm", "Wait longer for Thistlewood")
    ask(repo, "sync", "--no-embed")
    ask(repo, "forget", "Zanzibarholdings", "--yes")
    ask(repo, "forget", "--regex", "Pember.on", "--yes")
    ask(repo, "forget", "--regex", r"ACME-\d+", "--mask", "--yes")
    for words, kind in (("Quimby", "commit"), ("Thistlewood", "commit"), ("Fairweather", "doc")):
        ask(repo, "forget", "--id", hit(repo, words, kind), "--yes")
    ask(repo, "forget", "--id", hit(repo, "Fairweather", "patch"), "--yes")


@pytest.mark.parametrize("has_read_history", [False, True])
def test_values_commits_patches_and_docs_stay_out_of_a_sync(repo, export, machine, clone, has_read_history):
    there = clone()
    write_history(repo)
    forget_history(repo)
    bundle = export()
    assert [word for word in GONE if word.encode() in unpacked(bundle)] == []
    with machine() as store:
        if has_read_history:
            ask(there, "sync", "--no-embed")
        ask(there, "import", bundle)
        there.git("pull", "-q")
        for flags in ((), ("--rebuild", "--yes")):
            ask(there, "sync", "--no-embed", *flags)
            assert on_disk(store.home.data, [*GONE, "walrus", "parcels"]) == ["walrus", "parcels"]


def test_they_stay_out_after_a_second_move(repo, export, machine, clone):
    second = clone("second/shop")
    write_history(repo)
    forget_history(repo)
    bundle, third = export(), clone("third/shop")
    with machine("second"):
        ask(second, "sync", "--no-embed")
        ask(second, "import", bundle)
        bundle = export("second.hardwon", second)
    with machine("third") as store:
        ask(third, "import", bundle)
        ask(third, "sync", "--no-embed")
        assert on_disk(store.home.data, [*GONE, "walrus"]) == ["walrus"]


def test_scrub_erases_what_the_other_machine_had_read_before_the_import(repo, export, machine, clone):
    write_history(repo)
    forget_history(repo)
    bundle, there = export(), clone()
    with machine() as store:
        ask(there, "sync", "--no-embed")
        done = run(there, "import", bundle)
        assert done.output.count("`hardwon scrub`") == 2
        ask(there, "scrub", "--yes")
        ask(there, "sync", "--no-embed", "--rebuild", "--yes")
        assert on_disk(store.home.data, [*GONE, "walrus"]) == ["walrus"]


@pytest.mark.parametrize("choice", [("--session", "a49cbd75"), ("--source", "claude")])
def test_a_session_stays_out_of_an_import_of_its_transcript(repo, export, machine, clone, tmp_path, choice):
    write_private(path := str(tmp_path / "one.jsonl"), transcript("session", repo.path).encode())
    assert ask(repo, "import", path)["added"]["command"]
    ask(repo, "forget", *choice, "--yes")
    bundle, there = export(), clone()
    with machine():
        ask(there, "import", bundle)
        assert ask(there, "import", path, "--here")["skipped"] == {"forgotten": 14}


def test_a_forgotten_note_stays_out_of_an_older_bundle(repo, export, machine, clone):
    note = ask(repo, "note", "add", "Ask Quimby")["id"]
    older = export("older.hardwon")
    ask(repo, "forget", "--id", note, "--yes")
    newer, there = export(), clone()
    with machine() as store:
        ask(there, "import", newer)
        assert ask(there, "import", older)["skipped"] == {"forgotten": 1}
        assert on_disk(store.home.data, ["Quimby"]) == []


def test_a_project_that_was_moved_away_and_forgotten_still_imports_elsewhere(repo, export, machine, tmp_path):
    other = Repo.create(tmp_path / "other")
    ask(other, "note", "add", "Ask Quimby")
    moved = export("other.hardwon", other)
    ask(other, "project", "forget", "--yes")
    ask(repo, "note", "add", "Prices are in cents")
    bundle = export()
    with machine():
        ask(repo, "import", bundle)
        assert ask(other, "import", moved)["added"]["note"] == 1


def test_the_preview_says_what_the_rules_reveal_and_how_to_leave_them_out(repo, tmp_path):
    ask(repo, "note", "add", "Prices are in cents")
    ask(repo, "forget", "Zanzibarholdings", "--yes")
    path = str(tmp_path / "shop.hardwon")
    shown = run(repo, "project", "export", path).stderr
    assert "1 forget rule" in shown and "test a guess" in shown and not os.path.exists(path)
    assert "forget rule" not in run(repo, "project", "export", path, "--no-rules", "--yes").stderr
    assert b'"type":"rule"' not in unpacked(Path(path))


def test_a_forgotten_projects_history_is_read_again_without_what_was_forgotten_in_it(repo, store):
    write_history(repo)
    ask(repo, "sync", "--no-embed")
    ask(repo, "forget", "--id", hit(repo, "Quimby", "commit"), "--yes")
    ask(repo, "project", "forget", "--yes")
    ask(repo, "sync", "--no-embed")
    assert on_disk(store.home.data, ["Quimby", "walrus"]) == ["walrus"]


def test_a_forgotten_item_stays_out_of_a_later_version_of_its_goal(repo, export, machine, clone):
    ask(repo, "goal", "add", "Tidy up", "--item", "Ring Quimby", "--item", "Rename the cart")
    [goal] = ask(repo, "goal", "list")["goals"]
    there, first = clone(), export()
    with machine() as store:
        ask(there, "import", str(first))
        ask(there, "forget", "--id", goal["items"][0]["id"], "--yes")
    ask(repo, "note", "edit", goal["id"], "Tidy up the shop")
    later = export(name="later.hardwon")
    with machine() as store:
        ask(there, "import", str(later))
        assert on_disk(store.home.data, ["Quimby", "up the shop"]) == ["up the shop"]
