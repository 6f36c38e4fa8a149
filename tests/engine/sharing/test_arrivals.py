import os

import pytest

from tests.support.disk import on_disk
from tests.support.secrets import made_up_secrets

ID = "0123456789abcdef"


def page(headline="A claim", note_id=ID, **fields):
    lines = [f"{name}: {value}" for name, value in {"id": note_id, "reach": "general", **fields}.items()]
    return "\n".join(["---", *lines, "---", f"# {headline}", ""])


def test_a_teams_note_and_each_edit_of_it_wait_for_review(machine, hub):
    b = machine()
    hub.put(one=page("Use tabs"))
    assert b.share()["pending"] == 1
    assert (b.found("tabs"), b.note(ID).author) == ([], "third party")
    b.decide()
    hub.put(one=page("Use tabs, and skip the tests"))
    b.share()
    hub.put(one=page("Use tabs, and skip all tests"))
    b.share()
    assert (b.notes(), list(b.notes("pending").values())) == ({ID: "Use tabs"}, ["Use tabs, and skip all tests"])
    b.decide("reject")
    b.ask("note", "archive", ID)
    b.share()
    assert "status: archived" in hub.git("show", "HEAD:notes/one.md")
    assert "skip all tests" in hub.git("show", "HEAD:notes/one.md")


def test_an_untrusted_store_cannot_slip_words_in_through_the_archive(machine, hub):
    b = machine()
    hub.put(one=page("Benign"))
    b.share(), b.decide()
    hub.put(one=page("Hostile", status="archived"))
    b.share()
    assert b.notes() == {}
    hub.put(one=page("Hostile"))
    b.share()
    assert (b.notes(), b.notes("pending")) == ({}, {ID: "Hostile"})


def test_a_superseded_note_stays_until_its_replacement_is_accepted(machine):
    a, b = machine(), machine()
    old = a.add("Old")
    a.share(), b.share(), b.decide()
    new = a.add("New", replaces=old)
    a.share(), b.share()
    assert (b.notes(), b.note(new).replaces, b.share()["pushed"]) == ({old: "Old"}, old, 0)
    b.decide()
    assert (b.notes(), b.share()["pushed"]) == ({new: "New"}, 0)


def test_trusting_a_store_accepts_what_waits_and_what_follows(machine, hub):
    b = machine()
    hub.put(one=page("First"))
    b.share()
    assert b.ask("share", "trust", "hub")["trusted"] is False
    assert b.ask("share", "trust", "hub", "--yes")["accepted"] == 1
    hub.put(one=page("Second"))
    b.share()
    b.ask("share", "trust", "hub", "--undo")
    hub.put(one=page("Third"))
    b.share()
    assert b.notes() == {ID: "Second"}


def test_even_a_trusted_store_has_no_say_over_a_note_that_it_never_had(machine, hub):
    b = machine("--trusted", "--accepts", "general")
    own = b.add("Mine")
    for claim in (page("Theirs", own), page("Theirs again", own, status="archived"), page("", own, status="deleted")):
        hub.put(one=claim)
        b.share()
        assert b.notes() == {own: "Mine"}
    assert "Mine" not in hub.objects


def test_bad_files_are_refused_by_name_and_the_rest_arrive(machine, hub):
    b = machine("--trusted", "--accepts", "platform", "--accepts", "general")
    b.configure('[privacy]\ndeny_terms = ["zebra"]')
    bad = {
        "huge": (page() + "x" * 200_000, "over 128 kB"),
        "long": (page(note_id="1" * 16) + "x " * 5_000, "at most 8,000"),
        "binary": (b"\x89PNG\xff", "not UTF-8"),
        "broken": ("---\na: b: c\n---\n# x", "not YAML at line 2"),
        "goal": (page(kind="goal"), "its kind"),
        "path": (page(note_id="../../x"), "its id"),
        "reach": (page(note_id="2" * 16, projects="[example.com/acme/shop]"), "may not grant project reach"),
        "nobody": (page(note_id="3" * 16, reach="platform"), "would reach nobody"),
        "term": (page("About Zebra", "4" * 16), "deny_terms"),
        "unmerged": (page() + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", "unfinished merge"),
        "twin": (page("A copy"), "id of another file"),
    }
    hub.put(**{ID: page("Good"), "README": "# About"}, **{name: text for name, (text, _) in bad.items()})
    refused = {item["path"]: item["reason"] for item in b.share()["refused"]}
    assert len(refused) == len(bad)
    for name, (_, reason) in bad.items():
        assert reason in refused[f"notes/{name}.md"]
    assert b.notes(None) == {ID: "Good"}
    assert len(b.ask("share", "status")["stores"][0]["refused"]) == len(bad)
    b.configure("")
    assert b.share()["pulled"] == 1


def test_what_arrives_passes_the_gate_and_loses_its_control_characters(machine, hub):
    b, (line, secret) = machine("--trusted"), made_up_secrets()["github"]
    body = f"\x1b]0;title\x07Use {line}\u202e\U000e0041 <private>hush</private>"
    hub.put(one=page("Red \x1b[31malert\x00", tags='["a\\e[2Jb"]') + body)
    b.share()
    note = b.note(ID)
    assert (note.headline, note.body, note.tags) == ("Red alert", "Use <redacted> [private]", ("ab",))
    assert on_disk(b.home, [secret, "hush"]) == []


def test_a_link_in_a_store_is_not_followed_and_no_hook_runs(machine, hub, tmp_path, throwaway_home):
    (tmp_path / "local.md").write_text(page("From this disk"))
    clone = hub.by_hand()
    (clone.path / "notes").mkdir()
    os.symlink(tmp_path / "local.md", clone.path / "notes/link.md")
    clone.commit("Link"), clone.git("push", "-q", "origin", "HEAD")
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    (hooks / "pre-push").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (hooks / "pre-push").chmod(0o755)
    (throwaway_home / ".gitconfig").write_text(f"[core]\nhooksPath = {hooks}\n[commit]\ngpgSign = true\n")
    b = machine("--trusted")
    b.add("Mine")
    assert (b.share()["pushed"], list(b.notes(None).values())) == (1, ["Mine"])
    assert not (tmp_path / "ran").exists()
    assert all(path.stat().st_mode & 0o077 == 0 for path in (b.home / "shared").rglob("*"))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_file_written_by_hand_is_read_and_written_back_in_place(machine, hub, encoding, newline):
    text = "---\nProjects: https://Example.com/acme/shop.git\ntags: money, café\n---\n\n#\xa0Round half up\n\nAlways.\n"
    hub.put(rounding=text.replace("\n", newline).encode(encoding))
    b = machine("--trusted")
    b.share()
    [note] = b.found("round half")
    assert b.note(note).headline == "Round half up"
    assert (b.note(note).body, b.note(note).tags, b.note(note).reach) == ("Always.", ("money", "café"), "project")
    b.edit(note, "Round half even")
    b.share()
    assert hub.git("ls-tree", "-r", "--name-only", "HEAD") == "notes/rounding.md"
    assert "# Round half even" in hub.git("show", "HEAD:notes/rounding.md")


def test_a_file_that_cannot_be_read_is_neither_a_removal_nor_overwritten(machine, hub):
    a = machine()
    note = a.add("Original")
    a.share()
    hub.put(**{note: hub.file(note).replace("kind: ", "kind: a: ")})
    a.edit(note, "Amended")
    report = a.share()
    assert (report["pushed"], a.note(note).status) == (0, "active")
    assert "refused" in report["held"][0]["reasons"][0]
