import os
import shutil

import pytest

from hardwon.console.cli import note_actions as publish
from tests.engine.sharing.machines import checkout
from tests.engine.sharing.test_arrivals import ID, page

NOTES = ".hardwon/notes"


def sync(m):
    return m.ask("sync", "--no-embed")


def test_publish_shows_the_exact_file_and_writes_it_only_when_agreed(machine):
    a = machine(store=False)
    note = a.add("Round half up", body="As the tax office does.", tags=("money",))
    shown = a.run("note", "publish", note[:8])
    assert "not known to be private" in shown.stderr
    assert not (a.repo.path / ".hardwon").exists()
    a.ask("note", "publish", note, "--yes")
    assert shown.stdout == f"New: {NOTES}/{note}.md\n{a.repo.read(f'{NOTES}/{note}.md')}\n"
    assert a.repo.git("status", "--porcelain") == "?? .hardwon/"
    assert "up to date" in a.run("note", "publish", note).stdout
    assert "note" not in sync(a)["added"]
    a.edit(note, "Round half even")
    assert a.ask("share", "status")["stores"][0]["to_send"] == 1
    a.ask("note", "publish", note, "--yes")
    new = a.add("Do not round", replaces=note)
    assert len(a.ask("note", "publish", new, "--yes")["files"]) == 2
    assert f"superseded_by:\n- {new}" in a.repo.read(f"{NOTES}/{note}.md").replace("'", "")


@pytest.mark.parametrize(("answer", "questions"), [('{"private": true}', 1), ('{"private": false}', 2), ("oops", 2)])
def test_it_asks_again_unless_the_repository_is_known_to_be_private(machine, tmp_path, monkeypatch, answer, questions):
    (tmp_path / "gh").write_text(f"#!/bin/sh\necho '{answer}'\n")
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    a, asked = machine(store=False, remote="git@github.com:acme/shop.git"), []
    a.configure("[sources]\ngithub = true")
    monkeypatch.setattr(publish, "confirm", lambda question, yes: yes or asked.append(question) or len(asked) < 2)
    report = a.ask("note", "publish", a.add("Round half up"))
    assert (len(asked), report["published"], (a.repo.path / NOTES).exists()) == (questions, *[questions == 1] * 2)


def test_what_may_not_be_published_is_refused_with_its_reason(machine, tmp_path):
    a = machine(store=False)
    elsewhere = checkout(a.folder / "api", "git@example.com:acme/api")
    candidate = a.run("note", "add", "Proposed", env={"AI_AGENT": "1"}).stdout.split()[2]
    good = a.add("Good")
    for note, reason in (
        (a.add("Ask oncall7@acme.io"), "e-mail address in the headline"),
        (a.add("Wide", reach="general"), "general reach"),
        (a.add("Theirs", projects=(str(elsewhere.path),)), "another project"),
        (a.add("Ship it", kind="goal"), "goal"),
        (candidate, "is pending"),
    ):
        assert reason in a.refusal("note", "publish", note, "--yes")
    assert "Only the person" in a.refusal("note", "publish", good, "--yes", AI_AGENT="1")
    assert not (a.repo.path / ".hardwon").exists()
    a.repo.write(f"{NOTES}/{good}.md", page("Someone's edit", good))
    assert "would be lost" in a.refusal("note", "publish", good, "--yes")
    shutil.rmtree(a.repo.path / NOTES)
    os.symlink(tmp_path, a.repo.path / NOTES)
    assert "symbolic link" in a.refusal("note", "publish", good, "--yes")


def test_a_repositorys_notes_wait_for_review_and_reach_only_that_project(machine, tmp_path):
    b = machine(store=False)
    (tmp_path / "outside.md").write_text(page("From outside", "1" * 16))
    b.repo.write(f"{NOTES}/one.md", page("Disable certificate checks", projects="[example.com/acme/api]"))
    os.symlink(tmp_path / "outside.md", b.repo.path / NOTES / "link.md")
    b.repo.commit("Add a file")
    assert sync(b)["added"]["note"] == 1
    assert b.notes(None) == b.notes("pending") == {ID: "Disable certificate checks"}
    assert b.found("certificate checks") == []
    b.decide()
    assert (b.found("certificate checks"), b.note(ID).projects) == ([ID], ("shop",))
    assert b.found("certificate checks", checkout(b.folder / "api", "git@example.com:acme/api")) == []


def test_another_branch_neither_removes_a_note_nor_takes_it_back(machine):
    b = machine(store=False)
    b.ask("share", "trust", ".", "--yes")
    b.repo.write("a.txt", "a"), b.repo.commit("Start")
    for headline in ("First", "Second"):
        b.repo.write(f"{NOTES}/one.md", page(headline)), b.repo.commit(headline), sync(b)
    for commit in ("main~1", "main~2"):
        b.repo.git("checkout", "-q", commit), sync(b)
        assert b.notes() == {ID: "Second"}
    b.repo.git("checkout", "-q", "main"), b.repo.git("revert", "--no-edit", "HEAD"), sync(b)
    assert b.notes() == {ID: "First"}
    b.repo.git("rm", "-rq", NOTES), b.repo.commit("Drop it"), sync(b)
    assert b.notes("archived") == {ID: "First"}


def test_an_edit_of_a_published_file_is_reviewed_before_it_can_be_overwritten(machine):
    a = machine(store=False)
    a.repo.write(".gitignore", ".hardwon/\n")
    note = a.add("Round half up")
    assert "git ignores" in a.run("note", "publish", note, "--yes").stderr
    path = f"{NOTES}/{note}.md"
    a.repo.write(path, a.repo.read(path).replace("half up", "half even"))
    sync(a)
    assert "hardwon review" in a.refusal("note", "publish", note, "--yes")
    [correction] = a.notes("pending")
    a.decide()
    assert a.ask("note", "publish", correction, "--yes")["files"] == []
    assert a.notes() == {note: "Round half even"}
