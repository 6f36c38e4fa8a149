import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.notes.write import add_note
from hardwon.engine.sharing.overview import origin_of
from tests.engine.sharing.machines import Hub, checkout

LESSON = "Approach: Retried\nSymptom: Timeouts\nCause: No pool\nRetry when: The driver changes"


def test_a_note_arrives_whole_under_its_id(machine, hub):
    a, b = machine("--personal"), machine("--personal")
    labels = {"tags": ("no", "a: b"), "paths": ("src/cart.py",), "triggers": ("round, half",), "confidence": "low"}
    note = a.add("# Totals round half up", body="    code\n\n---\n日本語 😀", kind="decision", **labels)
    lesson = a.add("Pool connections", body=LESSON, kind="lesson", evidence=(note,))
    assert (a.share()["pushed"], b.share()["pulled"]) == (2, 2)
    for name in ("headline", "body", "kind", "author", "status", "reach", "projects", *labels):
        assert getattr(b.note(note), name) == getattr(a.note(note), name)
    assert b.note(lesson).body.startswith(LESSON + "\nEvidence: ")
    assert "projects:\n- example.com/acme/shop\n" in hub.file(note)
    assert hub.git("log", "--format=%an %ae %s", "trunk") == "Hardwon hardwon@localhost Add 2 notes"
    assert [(m.share()["pushed"], m.share()["pulled"]) for m in (b, a)] == [(0, 0), (0, 0)]


def test_edits_supersessions_archiving_and_done_travel_both_ways(machine):
    a, b = machine("--personal"), machine("--personal")
    edited, old, archived, todo = a.add("One"), a.add("Two"), a.add("Three"), a.add("Four", kind="todo")
    a.share(), b.share()
    b.edit(edited, "One, amended")
    new = b.add("Two, replaced", replaces=old)
    b.ask("note", "archive", archived), b.ask("note", "done", todo)
    b.share(), a.share()
    assert a.notes() == b.notes() == {edited: "One, amended", new: "Two, replaced", todo: "Four"}
    assert (a.note(old).status, a.note(archived).status, a.note(todo).done) == ("superseded", "archived", True)
    assert a.found("Two") == [new]
    a.ask("note", "restore", archived)
    a.share(), b.share()
    assert b.note(archived).status == "active"


def test_only_accepted_notes_leave(machine, hub):
    a = machine("--personal")
    proposed = [add_note(a.store, a.person.as_agent(), Draft(f"unaccepted {n}")).id for n in range(3)]
    a.ask("review", "reject", proposed[0], "--yes"), a.ask("note", "archive", proposed[1])
    a.add("unaccepted goal", kind="goal")
    a.ask("reject", a.add("unaccepted afterwards"))
    a.add("Kept")
    assert a.share()["pushed"] == 1
    assert "unaccepted" not in hub.objects


def test_without_yes_it_shows_the_plan_and_changes_nothing(machine, hub):
    a = machine()
    note = a.add("Totals round half up")
    result = a.run("share")
    assert f"{note[:8]}  add        Totals round half up" in result.stdout
    assert (result.exit_code, hub.objects, a.clones) == (0, "", [])


@pytest.mark.parametrize(
    "command", ["", "add x y", "remove hub", "trust hub", "delete 3fa9", "--if-due"], ids=lambda words: words[:6]
)
def test_an_agent_is_refused(machine, command):
    assert "Only the person" in machine(store=False).refusal("share", *command.split(), "--yes", AI_AGENT="1")


def test_an_agent_sees_only_counts_in_the_status(machine):
    a = machine()
    note = a.add("Ask oncall7@acme.io")
    printed = a.run("share", "status", "--json", env={"AI_AGENT": "1"}).stdout
    assert '"quarantined": 1' in printed
    assert note not in printed
    assert "notes.git" not in printed


class TestConcurrentEdits:
    def collide(self, machine, *flags):
        a, b = machine(*flags), machine(*flags)
        note = a.add("Original")
        a.share(), b.share(), b.decide()
        a.edit(note, "Said by a"), b.edit(note, "Said by b")
        a.share()
        assert b.share()["conflicts"] == 1
        [(candidate, headline)] = b.notes("pending").items()
        assert b.note(candidate).replaces == note
        assert {headline, b.note(note).headline} == {"Said by a", "Said by b"}
        assert "hub" in origin_of(b.store, candidate)
        return a, b, note

    @pytest.mark.parametrize(
        ("flags", "verdict", "winner"),
        [(["--personal"], "accept", "b"), (["--personal"], "reject", "a"), ([], "accept", "a"), ([], "reject", "b")],
    )
    def test_the_decision_reaches_everyone_under_the_same_id(self, machine, flags, verdict, winner):
        a, b, note = self.collide(machine, *flags)
        assert b.share()["pushed"] == 0
        b.decide(verdict)
        b.share(), a.share(), a.decide()
        assert [m.share()["pushed"] for m in (a, b)] == [0, 0]
        assert a.notes() == b.notes() == {note: f"Said by {winner}"}
        assert set(b.notes(None).values()) == {"Said by a", "Said by b"}

    def test_an_edit_of_a_note_that_was_archived_meanwhile_comes_up(self, machine):
        a, b = machine("--personal"), machine("--personal")
        note = a.add("Original")
        a.share(), b.share()
        a.edit(note, "Amended"), b.ask("note", "archive", note)
        a.share(), b.share()
        assert list(b.notes("pending").values()) == ["Amended"]
        b.decide("reject"), b.share(), a.share()
        assert a.notes("archived") == b.notes("archived") == {note: "Amended"}

    @pytest.mark.parametrize(("first", "flags"), [(0, ["--personal"]), (1, ["--personal"]), (0, [])])
    def test_an_edit_of_a_note_that_was_superseded_meanwhile_corrects_its_replacement(self, machine, first, flags):
        pair = [machine(*flags), machine(*flags)]
        note = pair[0].add("Original")
        pair[0].share(), pair[1].share(), pair[1].decide()
        pair[0].edit(note, "Amended")
        new = pair[1].add("Replaced", replaces=note)
        pair[first].share()
        late = pair[1 - first]
        assert late.share()["conflicts"] == 1
        [(candidate, headline)] = late.notes("pending").items()
        assert (headline, late.note(candidate).replaces, late.notes()) == ("Amended", new, {new: "Replaced"})
        late.decide(), late.share(), pair[first].share(), pair[first].decide()
        assert pair[0].notes() == pair[1].notes() == {new: "Amended"}

    def test_an_edit_outlives_the_removal_of_its_file(self, machine, hub):
        a = machine("--personal")
        note, other = a.add("Original"), a.add("Untouched")
        a.share()
        hub.put(**{note: None, other: None})
        a.edit(note, "Amended")
        assert a.share()["pushed"] == 0
        assert (a.notes(), list(a.notes("pending").values())) == ({}, ["Amended"])
        a.ask("note", "restore", other)
        assert a.share()["pushed"] == 1

    def test_a_rewritten_history_loses_nothing(self, machine, hub):
        a = machine("--personal")
        note = a.add("Original")
        a.share()
        first = hub.git("rev-parse", "HEAD")
        a.edit(note, "Amended")
        later = a.add("Later")
        a.share()
        hub.git("update-ref", "HEAD", first)
        a.share()
        assert "Later" in hub.file(later)
        assert set(a.notes(None).values()) == {"Original", "Amended", "Later"}


class TestReach:
    def test_a_platform_note_is_found_only_where_the_platform_is_declared(self, machine):
        a, b = machine("--personal"), machine("--personal")
        note = a.add("Lambda layers unpack into opt", platforms=("AWS",))
        a.share(), b.share()
        for m in (a, b):
            declaring, other = (checkout(m.folder / name, f"git@example.com:acme/{name}") for name in ("api", "web"))
            declaring.write(".hardwon/config.toml", 'platforms = ["aws"]')
            other.write(".hardwon/config.toml", 'platforms = ["python"]')
            assert [m.found("lambda layers", repo) for repo in (declaring, other, m.repo)] == [[note], [], []]

    @pytest.mark.parametrize("remote", ["example.com/acme/api", "git.corp.acme.com/acme/api"])
    def test_a_note_waits_for_a_project_that_is_not_yet_known(self, machine, hub, remote):
        a, b = machine("--personal", remote=f"https://{remote}.git"), machine("--personal")
        note = a.add("Pagination is by cursor")
        assert (a.share()["pushed"], b.share()["pulled"]) == (1, 1)
        assert "corp" not in hub.objects
        assert b.found("pagination") == []
        assert b.found("pagination", checkout(b.folder / "later", "git@" + remote.replace("/", ":", 1))) == [note]

    def test_a_note_goes_to_the_first_store_that_accepts_it_and_moves_with_its_reach(self, machine, hub, tmp_path):
        a, rest = machine("--accepts", "general"), Hub(tmp_path / "rest.git")
        a.ask("share", "add", "rest", str(rest.path), "--yes")
        wide, own = a.add("Wide", reach="general"), a.add("Own")
        a.share()
        assert [h.git("ls-tree", "-r", "--name-only", "HEAD") for h in (hub, rest)] == [
            f"notes/{wide}.md",
            f"notes/{own}.md",
        ]
        a.ask("note", "edit", wide, "--reach", "project")
        a.share()
        assert (hub.git("ls-tree", "-r", "HEAD"), "# Wide" in rest.file(wide)) == ("", True)
        assert a.note(wide).status == "active"

    def test_a_store_for_one_project_gets_no_others_notes(self, machine, hub):
        a = machine("--project", ".")
        hobby = checkout(a.folder / "hobby", "git@example.com:me/hobby")
        a.add("Work"), a.add("Hobby", projects=(str(hobby.path),)), a.add("Hobby too", reach="general")
        assert a.share()["pushed"] == 1
        assert "Hobby" not in hub.objects

    def test_a_teams_notes_are_not_passed_on(self, machine, tmp_path):
        a, b, mine = machine(), machine("--trusted"), Hub(tmp_path / "mine.git")
        a.add("The team's")
        a.share(), b.share()
        b.ask("share", "remove", "hub", "--yes"), b.ask("share", "add", "mine", str(mine.path), "--yes")
        assert (b.share()["pushed"], len(b.notes()), len(b.clones)) == (0, 1, 1)

    def test_a_project_with_no_remote_is_held_and_says_so(self, machine):
        a = machine(remote=None)
        a.add("Local")
        report = a.share()
        assert (report["pushed"], report["quarantined"]) == (0, 0)
        assert "no remote" in report["held"][0]["reasons"][0]


def test_a_pin_travels_both_ways_with_a_notes_commands(machine):
    a, b = machine("--personal"), machine("--personal")
    note = a.add("It needs the tunnel", commands=("make deploy",))
    a.ask("note", "pin", note)
    a.share(), b.share()
    assert (b.note(note).pinned, b.note(note).commands) == (True, ("make deploy",))
    b.ask("note", "unpin", note)
    assert (b.share()["pushed"], a.share()["pulled"], a.note(note).pinned) == (1, 1, False)
    assert [m.share()["pushed"] for m in (a, b)] == [0, 0]


def test_other_people_cannot_pin_a_note_that_was_accepted_without_a_pin(machine):
    a, b = machine("--personal"), machine()
    note = a.add("Totals round half up")
    a.share(), b.share()
    b.ask("review", "accept", note, "--yes")
    a.ask("note", "pin", note)
    a.share()
    assert (b.share()["pushed"], b.note(note).pinned, b.share()["pushed"]) == (0, False, 0)
