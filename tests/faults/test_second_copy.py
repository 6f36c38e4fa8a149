"""What the person wrote has a second copy, so no one fault in either file loses any of it."""

import json
import os
import random
import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.goals.planning import add_goal
from hardwon.engine.notes.write import add_note
from hardwon.engine.store import copy_file, copying
from hardwon.engine.store.copy_file import COPIED_TABLES, CopyFile, copy_path
from hardwon.engine.store.database import rows
from hardwon.engine.store.migrations import MIGRATIONS
from hardwon.engine.store.salvage.pages import PAGE
from hardwon.engine.store.store import Store
from tests.engine.sharing.machines import Hub
from tests.faults.stores import ERROR, assert_whole, checksum, destroy, fill, leave_transcripts, pages_of, picture
from tests.support.agent import Agent, Clock
from tests.support.cart import TEST
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.repos import Repo


@pytest.fixture
def small(agent, repo, store, tmp_path):
    """A closed store with a little of everything that the person can write or decide."""
    events = fill(agent, commands=4, notes=2)
    ask(repo, "forget", "--id", events[1].id, "--yes")
    ask(repo, "note", "pin", ask(repo, "note", "add", "Pinned " + "and long " * 20)["id"])
    ask(repo, "share", "add", "hub", str(Hub(tmp_path / "notes.git").path), "--personal", "--yes")
    ask(repo, "project", "alias", "bazaar")
    store.close()
    return Path(store.home.store_file)


def written():
    """Return every row that the copy is to hold."""
    with closing(Store(Home.locate())) as store, store.reading() as db:
        return {record for table in COPIED_TABLES for record in copying.read_records(db, table)}


def copied():
    with CopyFile(copy_path(Home.locate())) as copy:
        return set(copy.records())


def copy_check(repo):
    checks = json.loads(run(repo, "doctor", "--json").stdout)["checks"]
    return next(check for check in checks if check["name"] == "copy")


def test_no_one_damaged_page_loses_anything_that_the_person_wrote(small, repo, store, checkpoint):
    before, restore = written(), checkpoint(store.home.data)
    assert {"work", "rejections", "tombstones", "stores", "links", "note_scopes"} <= {name for name, _, _ in before}
    for page in range(1, small.stat().st_size // PAGE + 1):
        restore()
        destroy([page], bytes if page % 2 else random.Random(page).randbytes)
        assert set(ask(repo, "recover", "--yes")["incomplete"]) <= {"events"}, page
        assert (page, written()) == (page, before)
        assert copied() == before


@pytest.mark.parametrize("left", [None, 0, 50, PAGE, 7 * PAGE + 9, -PAGE], ids=lambda left: f"{left} bytes")
def test_a_deleted_or_truncated_store_is_restored_and_never_overwrites_the_copy(small, repo, store, left):
    before, good = written(), checksum(copy_path(store.home))
    if left is None:
        small.unlink()
    else:
        os.truncate(small, left % small.stat().st_size)
    Agent(repo).report("echo meanwhile")
    for words in (["note", "add", "Too soon"], ["forget", "Reworded", "--yes"], ["gc", "--yes"]):
        assert "hardwon recover" in refusal(repo, *words)
    assert "hardwon recover" in run(repo, "doctor").stdout
    assert checksum(copy_path(store.home)) == good
    assert ask(repo, "recover", "--yes")["recovered"]
    assert written() == before == copied()
    assert ask(repo, "log")["events"][0]["command"] == "echo meanwhile"
    assert_whole()


def test_a_destroyed_header_loses_no_event_either(small, repo):
    before = picture()
    with small.open("r+b") as file:
        file.write(bytes(100))
    assert ask(repo, "recover", "--yes")["incomplete"] == []
    assert picture() == before


def test_a_goals_items_outlive_the_header_of_their_page(small, repo):
    [page] = pages_of("work")
    with small.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(8))
    ask(repo, "recover", "--yes")
    assert "Port the reports" in str(ask(repo, "goal", "list"))


def test_a_changed_letter_that_sqlite_cannot_notice_is_found_and_put_right(small, repo):
    before = written()
    small.write_bytes(small.read_bytes().replace(b"Port the schema", b"Port the scheme"))
    assert copy_check(repo)["state"] == "fail"
    ask(repo, "recover", "--yes")
    assert written() == before


def test_a_store_that_went_back_in_time_takes_no_note_until_it_is_recovered(small, repo):
    earlier = small.read_bytes()
    ask(repo, "note", "add", "Written later")
    gone = next(note["id"] for note in ask(repo, "note", "list")["notes"] if note["headline"] == "Reworded at last")
    event = ask(repo, "log")["events"][1]
    ask(repo, "forget", "--id", gone, "--id", event["id"], "--yes")
    before = written()
    small.write_bytes(earlier)
    assert "hardwon recover" in refusal(repo, "note", "add", "Too soon")
    assert copy_check(repo)["state"] == "fail"
    ask(repo, "recover", "--yes")
    assert written() == before
    assert on_disk(small, ["Reworded at last", "Written later"]) == ["Written later"]
    assert event["id"] not in {each[0] for each in picture()["events"]}


def test_another_stores_copy_is_left_alone(small, repo, store, tmp_path, monkeypatch):
    with monkeypatch.context() as other:
        other.setenv("HARDWON_HOME", str(tmp_path / "other"))
        ask(repo, "note", "add", "Of another machine")
    good = checksum(copy_path(store.home))
    shutil.copy(tmp_path / "other" / small.name, small)
    assert "another store" in refusal(repo, "note", "add", "Too soon")
    assert checksum(copy_path(store.home)) == good


def test_a_store_with_nothing_written_in_it_may_simply_be_deleted(agent, repo, store):
    agent.report("ls")
    store.close()
    os.unlink(store.home.store_file)
    ask(repo, "note", "add", "A fresh start")
    assert written() == copied()


HARM = {
    "deleted": lambda data: None,
    "emptied": lambda data: b"",
    "header": lambda data: bytes(100) + data[100:],
    "last page": lambda data: data[:-PAGE] + bytes(PAGE),
    "one letter": lambda data: data.replace(b"Port the schema", b"Port the scheme"),
}


@pytest.mark.parametrize("words", [["status"], ["recover"]], ids=" ".join)
@pytest.mark.parametrize("harm", HARM.values(), ids=HARM)
def test_a_damaged_copy_is_reported_and_made_again(small, repo, store, harm, words):
    path = Path(copy_path(store.home))
    assert copy_check(repo)["state"] == "ok"
    data = harm(path.read_bytes())
    path.unlink() if data is None else path.write_bytes(data)
    assert copy_check(repo)["state"] == "warn"
    ask(repo, *words)
    assert (copy_check(repo)["state"], copied(), path.stat().st_mode & 0o777) == ("ok", written(), 0o600)


def test_what_is_left_of_both_files_is_put_together(small, repo, store):
    before, path = written(), Path(copy_path(store.home))
    path.write_bytes(path.read_bytes().replace(b"Pinned and long", b"Pinned and lung"))
    harmed = checksum(path)
    destroy(pages_of("work"))
    run(repo, "status")
    assert checksum(path) == harmed
    ask(repo, "recover", "--yes")
    assert {record for record in written() if record[0] != "stores"} == {r for r in before if r[0] != "stores"}


@pytest.mark.parametrize("then", ["a command", "damage"])
def test_a_writer_that_died_before_it_reached_the_copy_loses_nothing(small, repo, store, monkeypatch, then):
    with monkeypatch.context() as killed:
        killed.setattr("hardwon.engine.store.store.try_update_copy", lambda *_, **__: None)
        ask(repo, "note", "add", "Only in the store")
    before = written()
    assert (copied() != before, copy_check(repo)["state"]) == (True, "warn")
    if then == "damage":
        destroy(pages_of("work"))
    ask(repo, *(["status"] if then == "a command" else ["recover", "--yes"]))
    assert written() == before == copied()


@pytest.mark.parametrize(
    "words",
    [
        ["forget", "Quillfeather"],
        ["forget", "Quillfeather", "--mask"],
        ["forget", "--regex", "Quill[a-z]+"],
        ["project", "forget"],
        ["scrub"],
    ],
    ids=" ".join,
)
def test_no_erased_byte_is_left_in_the_copy(repo, store, person, words):
    for number in range(40):
        add_note(store, person, Draft(f"Note {number}", "Ask Quillfeather. " * (number % 2) * number * 5))
    add_goal(store, person, "Hire", lines=["Call Quillfeather"])
    assert on_disk(copy_path(store.home), ["Quillfeather"]) == ["Quillfeather"]
    if words == ["scrub"]:
        Path(store.home.config_file).write_text('[privacy]\ndeny_terms = ["quillfeather"]\n')
    store.close()
    assert ask(repo, *words, "--yes")["erased"]
    Path(store.home.config_file).unlink(missing_ok=True)
    assert (on_disk(store.home.data, ["Quillfeather"]), copied()) == ([], written())


def test_a_rejection_holds_when_its_lost_events_are_read_again(repo, store):
    leave_transcripts(repo, 1)
    ask(repo, "sync", "--no-embed")
    [chain] = ask(repo, "chains")["chains"]
    ask(repo, "reject", chain["id"])
    destroy(pages_of("events"))
    ask(repo, "recover", "--yes")
    ask(repo, "sync", "--no-embed")
    assert [each["id"] for each in ask(repo, "chains")["chains"]] == [chain["id"]]
    assert ask(repo, "chains", env={"CLAUDECODE": "1"})["chains"] == []


def test_an_upgrade_makes_the_copy(store):
    os.makedirs(store.home.data)
    with closing(apsw.Connection(store.home.store_file)) as db:
        db.execute(f"PRAGMA application_id={0x48574F4E}; PRAGMA user_version=11;{';'.join(MIGRATIONS[:11])}").fetchall()
        db.execute("INSERT INTO tombstones VALUES ('0123456789abcdef')")
    store.connection()
    assert [record[:2] for record in copied()] == [("tombstones", "0123456789abcdef")]


def test_every_copied_table_logs_every_kind_of_change(store):
    with store.reading() as db:
        logged = rows(db, "SELECT tbl_name, count(*) FROM sqlite_schema WHERE name GLOB 'copy_*ed_*' GROUP BY 1")
    assert dict(logged) == dict.fromkeys(COPIED_TABLES, 3)


def test_a_hook_in_a_known_project_leaves_the_copy_alone(agent, repo, tmp_path, monkeypatch):
    agent.report("ls")
    refreshed = []
    monkeypatch.setattr("hardwon.engine.store.store.try_update_copy", lambda *_, **__: refreshed.append(True))
    agent.report(TEST, 1, ERROR)
    agent.write("cart.py", "total = 0\n")
    agent.report(TEST)
    assert not refreshed
    agent.other(repo=Repo.create(tmp_path / "new")).report("ls")
    assert refreshed


def test_a_note_costs_the_copy_the_same_work_however_many_there_are(store, person, monkeypatch):
    sums, checksum_of = [], copy_file._checksum
    monkeypatch.setattr(copy_file, "_checksum", lambda *fields: sums.append(fields) or checksum_of(*fields))
    costs = []
    for number in range(30):
        sums.clear()
        add_note(store, person, Draft(f"Note {number}"))
        costs.append(len(sums))
    assert len(set(costs[1:])) == 1


def test_a_hook_leaves_a_large_job_to_the_next_command(small, repo, store, monkeypatch, tmp_path):
    monkeypatch.setattr(copying, "_MAX_ROWS_IN_A_HOOK", 5)
    os.unlink(copy_path(store.home))
    with closing(Store(store.home, busy_timeout=0.4)) as hurried:
        Agent(Repo.create(tmp_path / "new"), hurried, Clock()).report("ls")
    assert not os.path.exists(copy_path(store.home))
    ask(repo, "status")
    assert copied() == written()
