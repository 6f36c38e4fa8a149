import pytest

from hardwon.engine.forget import clones
from tests.engine.sharing.machines import Hub, all_objects
from tests.support.disk import on_disk


def in_clones(m):
    return "".join(map(all_objects, m.clones)).lower()


def test_forget_deletes_only_the_clones_that_hold_the_value_and_says_what_remains(machine, hub, tmp_path):
    a, other = machine("--personal", "--accepts", "project"), Hub(tmp_path / "other.git")
    a.ask("share", "add", "other", str(other.path), "--yes")
    note, unshared = a.add("Bill Quuxbar monthly"), a.add("Unrelated", reach="general")
    a.share()
    a.ask("note", "publish", note, "--yes")
    a.edit(unshared, "Unrelated, amended"), a.add("Not yet shared")
    shown = a.run("forget", "quuxbar").stdout
    assert "Hardwon's copy of the store hub" in shown
    assert f"hub ({hub.path}) still holds it in 1 file version" in shown
    assert len(a.clones) == 2
    receipt = a.run("forget", "quuxbar", "--yes").stdout.partition("Done")[2]
    for line in ("Deleted the clone of hub", "The history of hub", f".hardwon/notes/{note}.md still holds it"):
        assert line in receipt
    assert (len(a.clones), "quuxbar" in in_clones(a), on_disk(a.home, ["quuxbar"])) == (1, False, [])
    hub.put(**{note: hub.file(note).replace("Quuxbar", "them")})
    assert a.share()["pushed"] == 2
    a.ask("sync", "--no-embed")
    assert set(a.notes(None).values()) == {"Unrelated, amended", "Not yet shared"}
    assert "quuxbar" not in in_clones(a)


@pytest.mark.parametrize(
    "text", ["# Was about Quux'bar", '---\ntags: ["Quux\\x27bar"]\n---\n# Tagged'], ids=["body", "escaped"]
)
def test_a_value_that_only_the_history_holds_is_found(machine, hub, text):
    a = machine()
    hub.put(old=text), hub.put(old=None)
    a.share()
    assert a.ask("forget", "--regex", "Quux.bar", "--yes")["clones_deleted"] == ["hub"]
    assert a.clones == []


def test_a_forgotten_value_that_arrives_later_is_kept_nowhere(machine, hub):
    a = machine("--trusted")
    a.add("Mine"), a.share()
    a.ask("forget", "quuxbar", "--yes")
    assert a.clones
    clean = hub.git("rev-parse", "HEAD")
    hub.put(new="---\nreach: general\n---\nBill Quuxbar")
    assert "forgotten" in a.share()["refused"][0]["reason"]
    assert (a.clones, on_disk(a.home, ["quuxbar"])) == ([], [])
    hub.git("update-ref", "HEAD", clean)
    a.share()
    assert len(a.clones) == 1
    assert "quuxbar" not in in_clones(a)


def test_the_receipt_says_how_to_take_a_forgotten_note_from_the_others(machine, hub):
    a = machine("--personal")
    note = a.add("Bill Quuxbar monthly")
    a.share()
    assert f"until `hardwon share delete {note[:8]}`" in a.run("forget", "quuxbar", "--yes").stdout.partition("Done")[2]
    a.ask("share", "delete", note[:8], "--yes")
    assert "Quuxbar" not in hub.file(note)


def test_a_note_forgotten_by_id_stays_with_the_others_and_does_not_come_back(machine, hub):
    a, b = machine("--personal"), machine("--personal")
    note = a.add("Original")
    a.share(), b.share()
    assert a.ask("forget", "--id", note, "--yes")["clones_deleted"] == ["hub"]
    b.edit(note, "Amended"), b.share()
    a.share()
    a.ask("share", "remove", "hub", "--yes"), a.ask("share", "add", "hub", str(hub.path), "--yes")
    a.share(), b.share()
    assert (a.notes(None), b.notes()) == ({}, {note: "Amended"})
    assert a.clones == []


def test_a_store_whose_name_holds_the_value_goes_too(machine, hub):
    a = machine(store=False)
    a.ask("share", "add", "quuxbar", str(hub.path), "--yes")
    a.share()
    assert "quuxbar" not in a.run("forget", "quuxbar", "--yes").output
    assert (a.ask("share", "status")["stores"], a.clones, on_disk(a.home, ["quuxbar"])) == ([], [], [])


def test_the_next_command_deletes_a_clone_that_a_killed_forget_left(machine, monkeypatch):
    a = machine()
    a.add("Bill Quuxbar"), a.share()

    def die(store):
        raise SystemExit(9)

    monkeypatch.setattr(clones, "drop_unwanted", die)
    assert (a.run("forget", "quuxbar", "--yes").exit_code, len(a.clones)) == (9, 1)
    a.ask("note", "list")
    assert a.clones == []


def test_a_deletion_for_everyone_needs_confirming_and_is_for_good(machine, hub):
    a, trusting, wary, editing = machine(), machine("--trusted"), machine(), machine("--trusted")
    note = a.add("Regretted")
    for m in (a, trusting, wary, editing):
        m.share(), m.decide()
    assert a.ask("share", "delete", note[:8])["deleted"] is False
    assert "Regretted" in hub.file(note)
    assert a.ask("share", "delete", note[:8], "--yes")["deleted"]
    editing.edit(note, "Amended meanwhile")
    assert [m.share()["pushed"] for m in (a, trusting, wary, editing)] == [0] * 4
    assert a.notes(None) == trusting.notes(None) == {}
    assert wary.notes("archived") == {note: "Regretted"}
    assert list(editing.notes(None).values()) == list(editing.notes("pending").values()) == ["Amended meanwhile"]
    wary.ask("note", "restore", note)
    assert (wary.share()["pushed"], "Regretted" in hub.file(note)) == (0, False)
