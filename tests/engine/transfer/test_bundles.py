import gzip
import hashlib
import json
import os
import shutil
from contextlib import closing, contextmanager

import apsw
import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.events import ChangeDetail, CommandStep, Event, ProseDetail, RunCounts, RunDetail, RunError
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.store import events
from hardwon.engine.store.event_format import event_to_fields
from hardwon.engine.store.store import Store
from hardwon.engine.transfer import restore
from hardwon.engine.transfer.shapes import DETAIL_FIELDS
from tests.support.agent import Agent, Clock
from tests.support.cart import FIXED, TEST, solve
from tests.support.cli import ask, refusal, run
from tests.support.repos import Repo

QUERIES = ("KeyError cost", "cents", "describe the shop", "sells parcels", "pin tools", "checkout")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """`with machine("name")` is another Hardwon home, and so another key."""

    @contextmanager
    def enter(name="laptop"):
        with monkeypatch.context() as patch:
            patch.setenv("HARDWON_HOME", str(tmp_path / "homes" / name))
            with closing(Store(Home.locate())) as store:
                yield store

    return enter


@pytest.fixture
def clone(repo, tmp_path):
    def make(name="elsewhere/shop"):
        repo.git("clone", "-q", ".", str(tmp_path / name))
        return Repo(tmp_path / name)

    return make


@pytest.fixture
def export(repo, tmp_path):
    def write(name="shop.hardwon", source=repo):
        assert ask(source, "project", "export", str(tmp_path / name), "--yes")["exported"]
        return str(tmp_path / name)

    return write


@pytest.fixture
def lived_in(agent, repo, store, person):
    """A project with history, chains of several statuses, and notes of every status."""
    repo.write("README.md", "# Shop\n\nIt sells parcels.\n")
    repo.commit("Describe the shop")
    agent.run(TEST)
    agent.edit("test_cart.py", "1 passed", "all passed")
    solve(agent)
    agent.report("pytest -q", 1, "FAILED tests/test_pay.py::test_checkout - assert 1 == 2\n1 failed in 0.1s")
    agent.report("echo not for agents")
    ask(repo, "reject", ask(repo, "log")["events"][0]["id"])
    ask(repo, "sync", "--no-embed")
    [commit] = ask(repo, "search", "describe the shop", "--keyword", "--kind", "commit")["hits"]
    evidence = (ask(repo, "chains", "--status", "resolved")["chains"][0]["id"], commit["id"])
    cents = add_note(store, person, Draft("Prices are in cents", "Für alle.", tags=("money",), evidence=evidence)).id
    edit_note(store, person, cents, Draft("Prices are in whole cents", "Für alle.", evidence=evidence))
    ask(repo, "note", "pin", cents)
    ask(repo, "note", "add", "Checkout asks twice", "--replaces", ask(repo, "note", "add", "Checkout asks once")["id"])
    ask(repo, "note", "add", "Pin all tools", "--reach", "general")
    ask(repo, "note", "add", "Wheels need a tag", "--platform", "python")
    ask(repo, "note", "archive", ask(repo, "note", "add", "An old idea")["id"])
    ask(repo, "note", "link", ask(repo, "note", "add", "Round cents", "--kind", "todo")["id"], "relates", cents)
    add_note(store, person.as_agent(), Draft("A candidate about cents"))
    ask(repo, "reject", add_note(store, person.as_agent(), Draft("A wrong idea")).id)
    goal = ask(repo, "goal", "add", "Ship checkout")["id"]
    item = ask(repo, "goal", "item", goal, "# Beta", "Take cards", "Take cash")["items"][-1]["id"]
    ask(repo, "goal", "done", item)


def everything(repo):
    """Return all that the person can read of a project."""
    notes = [n for status in ("active", "pending", "rejected", "archived", "superseded") for n in listed(repo, status)]
    chains = ask(repo, "chains")["chains"]
    return {
        "notes": [ask(repo, "show", note["id"], "--history") for note in notes],
        "goals": [ask(repo, "goal", "show", note["id"]) for note in notes if note["kind"] == "goal"],
        "chains": [ask(repo, "show", chain["id"]) for chain in chains],
        "events": ask(repo, "log", "--limit", "0")["events"],
        "searches": [ask(repo, "search", query, "--keyword")["hits"] for query in QUERIES],
    }


def listed(repo, status="active"):
    return ask(repo, "note", "list", "--status", status)["notes"]


def unpacked(path):
    with gzip.open(path) as file:
        return file.read()


def resealed(path, change):
    """Change a bundle's records, and give it the checksum that then fits."""
    *records, _ = map(json.loads, unpacked(path).splitlines())
    for record in records:
        change(record)
    lines = [json.dumps(record, separators=(",", ":")).encode() for record in records]
    end = json.dumps({"type": "end", "sha256": hashlib.sha256(b"".join(lines)).hexdigest()})
    return gzip.compress(b"\n".join([*lines, end.encode()]))


def is_empty(repo):
    return ask(repo, "project", "list")["projects"] == [] and ask(repo, "log", "--all-projects")["events"] == []


class TestRoundTrip:
    def test_export_then_import_gives_the_same_notes_chains_and_search_results(
        self, lived_in, repo, export, machine, clone, tmp_path
    ):
        before, bundle, there = everything(repo), export(), clone()
        assert len(before["notes"]) == 10 and len(before["chains"]) == 2 and all(before["searches"])
        with machine():
            ask(Repo.create(tmp_path / "first"), "sync", "--no-embed")
            ask(there, "import", bundle)
            assert everything(there) == before
            assert ask(there, "import", bundle)["added"] == {"command": 0, "edit": 0}
            assert ask(there, "sync", "--no-embed")["added"] == {"command": 0, "edit": 0}
            assert everything(there) == before

    def test_a_restored_error_is_recalled_when_it_comes_back(self, agent, repo, store, export, machine, clone):
        solve(agent)
        agent.report("cd web && make check", 2, "it broke somehow")
        agent.write("web/cure.txt", "the cure\n")
        agent.report("cd web && make check")
        bundle, there = export(), clone()
        with machine() as other:
            assert other.home.key != store.home.key and store.home.key.hex().encode() not in unpacked(bundle)
            ask(there, "import", bundle)
            later = Agent(there, other, Clock(), "later")
            later.clock.now += 60_000
            assert FIXED in later.run(TEST)
            assert "the cure" in later.report("cd web && make check", 2, "it broke somehow")

    def test_an_edit_that_failed_is_known_again(self, agent, export, machine, clone):
        agent.run(TEST)
        agent.edit("cart.py", "sum(i", "sum(2 * i")
        agent.run(TEST)
        agent.edit("cart.py", "sum(2 * i", "sum(i")
        agent.run(TEST)
        bundle, there = export(), clone()
        with machine() as other:
            ask(there, "import", bundle)
            later = Agent(there, other, Clock(), "later")
            later.clock.now += 60_000
            later.run(TEST)
            assert later.edit("cart.py", "sum(i", "sum(2 * i")

    def test_history_that_was_already_read_there_stays_single(self, lived_in, repo, export, machine, clone):
        counts, bundle, there = ask(repo, "status")["counts"], export(), clone()
        with machine():
            ask(there, "sync", "--no-embed")
            ask(there, "import", bundle)
            assert ask(there, "status")["counts"] == counts
            links = ask(there, "show", listed(there)[0]["id"])["links"]
            assert "Describe the shop" in [link["headline"] for link in links]

    def test_an_edit_made_there_comes_back_and_one_made_on_both_stays(self, repo, export, machine, clone):
        one, both = (ask(repo, "note", "add", text)["id"] for text in ("First words", "Other words"))
        bundle, there = export(), clone()
        with machine():
            ask(there, "import", bundle)
            for note in (one, both):
                ask(there, "note", "edit", note, "--headline", "Edited there")
            back = export("back.hardwon", there)
        ask(repo, "note", "edit", both, "--headline", "Edited here")
        assert ask(repo, "import", back)["skipped"] == {"note edited on both machines": 1}
        assert {note["id"]: note["headline"] for note in listed(repo)} == {one: "Edited there", both: "Edited here"}

    def test_an_import_that_was_stopped_is_finished_by_the_next(
        self, lived_in, repo, export, machine, clone, monkeypatch
    ):
        chains, bundle, there = ask(repo, "chains"), export(), clone()
        inserted = iter(range(4))
        with machine():
            with monkeypatch.context() as patch, pytest.raises(StopIteration):
                patch.setattr(restore, "_BATCH", 3)
                patch.setattr(
                    restore,
                    "insert_event",
                    lambda db, event, lasting: next(inserted) >= 0 and events.insert_event(db, event),
                )
                ask(there, "import", bundle)
            assert ask(there, "import", bundle)["skipped"] == {"already stored": 3}
            assert ask(there, "chains") == chains

    def test_an_old_fix_arrives_where_its_time_has_been_evicted(self, agent, export, machine, clone):
        agent.clock.now -= 400 * 86_400_000
        agent.report("ls")
        solve(agent)
        bundle, there = export(), clone()
        with machine() as other:
            Agent(there, other, agent.clock, "own").report("ls")
            assert ask(there, "gc", "--yes")["counts"] == {"command": 1}
            assert ask(there, "import", bundle)["skipped"] == {"evicted": 1}
            assert [chain["status"] for chain in ask(there, "chains")["chains"]] == ["resolved"]

    def test_every_detail_travels_but_a_path_on_the_old_machine(self):
        run, change, doc = (Event("0" * 16, kind, 1) for kind in ("command", "edit", "doc"))
        run.author = change.author = doc.author = "person"
        step, error = CommandStep("k", "test", "failed", "pytest"), RunError("k", "", "", "test", "a", "", False, [])
        run.detail = RunDetail([step], step, [error], ["a"], "remark", "/tmp/out", "head", "tree", {"a": True})
        run.run.fix_commits, run.run.tools, run.run.skipped_names = {"a": ["b", ""]}, ["pytest"], ["b"]
        run.run.counts, run.run.shows_every_error, run.run.made_commits = RunCounts(2, 1, 0), True, ["9f3c2ab"]
        change.detail, doc.detail = ChangeDetail(1, 1, True, 1, "a:0"), ProseDetail("a", "plan")
        stored = {name for event in (run, change, doc) for name in event_to_fields(event)["detail"]}
        only_in_old_bundles = {"moved", "stashed"}
        assert stored == {"task", *DETAIL_FIELDS} - only_in_old_bundles

    def test_another_machines_events_say_nothing_of_this_ones_hooks(self, agent, export, machine, clone):
        def hook():
            checks = json.loads(run(there, "doctor", "--json").stdout)["checks"]
            return next(check for check in checks if check["name"] == "claude")

        solve(agent)
        bundle, there = export(), clone()
        with machine() as other:
            ask(there, "setup", "claude", "--apply", "--yes")
            ask(there, "import", bundle)
            assert (hook()["state"], hook()["last_event"], ask(there, "status")["clients"]) == ("warn", None, {})
            yesterday = Agent(there, other, Clock(), "earlier")
            yesterday.clock.now -= 86_400_000
            yesterday.report("ls")
            assert hook()["detail"] == "Working."
            again = export("again.hardwon", there)
        assert all(json.loads(line).get("live", True) for line in unpacked(again).splitlines())


class TestPlacing:
    def test_a_later_clone_of_the_remote_finds_it(self, agent, repo, export, machine, tmp_path):
        repo.git("remote", "add", "origin", "git@example.com:acme/shop.git")
        solve(agent)
        bundle, unrelated = export(), Repo.create(tmp_path / "fork", "https://example.com/me/shop")
        shutil.rmtree(repo.path)
        with machine():
            assert "A clone of example.com/acme/shop will find it" in run(unrelated, "import", bundle).stdout
            assert ask(unrelated, "chains")["chains"] == []
            assert len(ask(Repo.create(tmp_path / "new", "https://example.com/acme/shop"), "chains")["chains"]) == 1

    def test_here_files_it_under_any_folder(self, agent, export, machine, tmp_path):
        solve(agent)
        bundle, folder = export(), Repo(tmp_path / "plain")
        folder.write("cart.py", "")
        with machine():
            ask(folder, "import", bundle, "--here")
            assert len(ask(folder, "chains")["chains"]) == 1


class TestScreening:
    def test_the_file_is_private_previewed_and_never_overwritten(self, agent, repo, tmp_path, export):
        agent.report("ls")
        file = tmp_path / "shop.hardwon"
        assert ask(repo, "project", "export", str(file))["counts"] == {"command": 1} and not file.exists()
        data = unpacked(export())
        assert file.stat().st_mode & 0o777 == 0o600
        assert "never overwrites" in refusal(repo, "project", "export", str(file), "--yes")
        os.symlink(tmp_path / "target", tmp_path / "link")
        assert "never overwrites" in refusal(repo, "project", "export", str(tmp_path / "link"), "--yes")
        assert unpacked(file) == data and not (tmp_path / "target").exists()

    @pytest.fixture
    def sensitive(self, agent, repo, store, person):
        agent.report("pytest", 1, "FAILED tests/test_a.py::test_a - ValueError: no zebra\n1 failed in 0.1s")
        agent.write("customers/list.txt", "okapi\n")
        agent.report("pytest", 0, "1 passed in 0.1s")
        ask(repo, "note", "add", "The zebra is a codename")
        edit_note(store, person, add_note(store, person, Draft("A zebra once")).id, Draft("Reworded"))
        ask(repo, "goal", "item", ask(repo, "goal", "add", "Ship it")["id"], "Feed the zebra")
        return b'privacy.deny_terms = ["zebra"]\nprivacy.deny_paths = ["customers/"]'

    def test_todays_policy_applies_on_the_way_out(self, sensitive, repo, store, tmp_path):
        write_private(store.home.config_file, sensitive)
        done = ask(repo, "project", "export", str(tmp_path / "out"), "--yes")
        assert (done["withheld"], done["masked"]) == ({"edit": 1, "note": 1}, {"command": 1, "note": 2})
        data = unpacked(tmp_path / "out")
        assert b"Reworded" in data and b"zebra" not in data and b"okapi" not in data

    def test_the_other_machines_gate_applies_on_the_way_in(self, sensitive, export, machine, clone):
        bundle, there = export(), clone()
        with machine() as other:
            write_private(other.home.config_file, sensitive)
            assert ask(there, "import", bundle)["skipped"] == {"policy": 2}
            stored = str(everything(there))
            assert "Reworded" in stored and "zebra" not in stored and "okapi" not in stored

    def test_a_secret_in_a_bundle_is_masked(self, agent, export, machine, clone, tmp_path):
        agent.report("echo hello")
        bundle, there, secret = export(), clone(), "ghp_" + "aB3dE6gH9" * 4
        changed = resealed(bundle, lambda r: r.update(command=f"echo \x1b[31m{secret}") if "command" in r else None)
        (tmp_path / "changed").write_bytes(changed)
        with machine():
            ask(there, "import", str(tmp_path / "changed"))
            assert ask(there, "log")["events"][0]["command"] == "echo <redacted>"

    def test_a_key_that_only_the_publishing_screen_knows_is_masked(self, repo, export):
        key = "Zk3vQ9xL2mB7pR4tW8yN1cF6hJ5dS0aGeU2iKo9X"
        ask(repo, "note", "add", f"Signing\nSign with {key} today\nAsk ann@example.com")
        assert key in listed(repo)[0]["body"]
        data = unpacked(export())
        assert key.encode() not in data and b"ann@example.com" in data

    def test_what_was_forgotten_does_not_come_back(self, agent, repo, export):
        agent.report("echo regret")
        note = ask(repo, "note", "add", "A regret")["id"]
        bundle = export()
        ask(repo, "forget", "--id", note, "--id", ask(repo, "log")["events"][0]["id"], "--yes")
        assert ask(repo, "import", bundle)["skipped"] == {"forgotten": 2}

    def test_an_agent_may_not_import_one(self, agent, repo, export, monkeypatch):
        agent.report("ls")
        bundle = export()
        monkeypatch.setenv("AI_AGENT", "1")
        monkeypatch.chdir(repo.path)
        assert "Only the person" in refusal(repo, "import", bundle)


def test_a_damaged_bundle_is_refused_by_name_with_nothing_imported(agent, repo, export, machine, tmp_path):
    solve(agent)
    ask(repo, "note", "add", "Prices are in cents")
    bundle = export()
    packed, plain = (tmp_path / "shop.hardwon").read_bytes(), unpacked(bundle)
    lines = plain.splitlines(keepends=True)

    def changed(kind, **fields):
        return resealed(bundle, lambda record: record.update(fields) if record.get("type") == kind else None)

    damages = [
        (b"", "cut short"),
        (packed[:-3], "cut short"),
        (packed[: len(packed) // 2], "cut short"),
        (packed[:900] + bytes([packed[900] ^ 1]) + packed[901:], "damaged bundle"),
        (b"\0" * 50 + packed[50:], "line 1 is no record"),
        (b"".join(lines[:-1]), "cut short"),
        (b"".join([*lines[:-2], lines[-1]]), "checksum"),
        (plain.replace(b"cents", b"euros"), "checksum"),
        (plain + lines[-2], "follows its end"),
        (plain.replace(b'"version":2', b'"version":3'), "Upgrade Hardwon"),
        (changed("event", worktree=99), "out of order"),
        (changed("event", at="yesterday"), "bad at"),
        (changed("event", detail={"failed": ["0" * 16, "test", "x"]}), "bad detail"),
        (changed("event", detail={"words": "that no gate reads"}), "bad detail"),
        (changed("event", commit_hash="words that no gate reads"), "bad commit_hash"),
        (changed("event", command="words that no gate reads"), "bad kind"),
        (changed("event", live=1), "bad live"),
        (changed("event", **{"words that no gate reads": 1}), "bad set of fields"),
        (changed("note", versions=[]), "bad list of versions"),
        (changed("note", status=["active"]), "bad status"),
    ]
    with machine():
        for data, cause in damages:
            (tmp_path / "bad.hardwon").write_bytes(data)
            said = refusal(repo, "import", bundle, str(tmp_path / "bad.hardwon"))
            assert "bad.hardwon" in said and cause in said
            assert "no gate reads" not in said and "yesterday" not in said
        assert is_empty(repo)
        (tmp_path / "unpacked.jsonl").write_bytes(b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n\r\n"))
        assert ask(repo, "import", str(tmp_path / "unpacked.jsonl"))["added"] == {"command": 2, "edit": 1, "note": 1}


def test_a_foreign_database_is_refused_by_name(repo, store, tmp_path):
    with closing(apsw.Connection(str(tmp_path / "birds.db"))) as db:
        db.execute("CREATE TABLE observations (species, seen); INSERT INTO observations VALUES ('wren', 1)")
    assert "birds.db holds nothing that Hardwon can import" in refusal(repo, "import", str(tmp_path / "birds.db"))
    assert "is a Hardwon store" in refusal(repo, "import", store.home.store_file)
    assert is_empty(repo)


def test_an_export_does_not_claim_to_have_masked_a_note_that_it_left_as_it_was(repo, tmp_path):
    ask(repo, "note", "add", "Prices are in cents")
    assert ask(repo, "project", "export", str(tmp_path / "shop.hardwon"), "--yes")["masked"] == {}
