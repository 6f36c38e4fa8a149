"""A damaged store is set aside, never overwritten, and gives up all that can be read."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.notes.write import add_note
from hardwon.engine.store import spool
from hardwon.engine.store.copy_file import copy_path
from hardwon.engine.store.salvage.pages import PAGE
from hardwon.engine.store.vectors import has_extension, put_vector, switch_vector_space
from tests.console.terminal import Terminal
from tests.engine.sharing.machines import Hub
from tests.faults.processes import ROUNDS, SEED, answer, command, hardwon, until
from tests.faults.stores import ERROR, assert_whole, checksum, destroy, fill, mend_cart, pages_of, picture
from tests.hooks.mcp.client import serving
from tests.support.agent import Agent
from tests.support.cart import TEST
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk

REMEDY = "hardwon recover"


def recover(repo):
    report = ask(repo, "recover", "--yes")
    assert report["recovered"]
    assert_whole()
    return report


def test_a_whole_recovery_as_the_person_meets_it(filled, repo, store):
    before = picture()
    destroy([1], os.urandom)
    damaged = checksum(filled)
    Agent(repo).report("echo meanwhile")
    for words in (["log"], ["status"], ["note", "add", "x"], ["search", "x"], ["sync"], ["forget", "abcdef"], ["gc"]):
        assert REMEDY in refusal(repo, *words)
    assert REMEDY in run(repo, "doctor").stdout
    assert "Only the person" in refusal(repo, "recover", "--yes", env={"CLAUDECODE": "1"})

    preview = hardwon(repo, "recover")
    assert (preview.returncode, checksum(filled)) == (0, damaged)
    assert "63 events, 1 goal, 33 notes, 2 rejections, 1 tombstone, 2 work items" in preview.stdout
    assert ("1 call that hooks" in preview.stdout, "LOSE" in preview.stdout) == (True, False)
    assert {"damaged", "recovering"}.isdisjoint(os.listdir(store.home.data))

    aside = Path(answer(repo, "recover", "--yes")["set_aside"], filled.name)
    after = picture()
    assert [event[3] for event in after["events"] - before["events"]] == ["echo meanwhile"]
    assert after | {"events": after["events"] & before["events"]} == before
    assert (checksum(aside), aside.stat().st_mode & 0o777, filled.stat().st_mode & 0o777) == (damaged, 0o600, 0o600)
    assert ask(repo, "search", "Reworded", "--keyword")["hits"][0]["headline"] == "Reworded at last"
    assert not ask(repo, "recover", "--yes")["damaged"]


async def test_the_console_and_the_server_name_the_remedy(filled, repo):
    destroy([1])
    async with serving(repo.path) as tools:
        assert REMEDY in await tools.refusal("status")
        with Terminal(command("hardwon"), cwd=repo.path, env=os.environ, size=(200, 40)) as console:
            console.expect(REMEDY)
            recover(repo)
            console.expect("step-59")
        assert "Reworded at last" in await tools.text("search", query="Reworded")


@pytest.mark.parametrize("layout", ["as made", "purged", "purged with vectors"])
def test_nothing_is_lost_with_the_schema_and_every_inner_page(agent, repo, store, layout):
    events = fill(agent)
    if "vectors" in layout:
        with store.writing() as db:
            assert has_extension(db)
            switch_vector_space(db, "a model", 8)
            for seq in range(1, 60):
                put_vector(db, seq, 1, [seq / 60] * 8)
    if "purged" in layout:
        ask(repo, "forget", "--id", events[5].id, "--yes")
    store.close()
    before = picture()
    inner = [page for name in ("events", "notes", "note_versions") for page in pages_of(name, "internal")]
    assert len(inner) == 3
    destroy([*pages_of("sqlite_schema"), *inner])
    recover(repo)
    assert picture() == before


def test_a_whole_table_comes_back_from_the_second_copy(filled, repo, store, checkpoint):
    before, restore = picture(), checkpoint(store.home.data)
    for table in ("notes", "note_versions", "links", "rejections", "tombstones", "projects", "worktrees", "chains"):
        restore()
        destroy(pages_of(table))
        recover(repo)
        assert (table, picture()) == (table, before)
        assert "Reworded at last" in [note["headline"] for note in ask(repo, "note", "list")["notes"]]


def test_without_a_copy_a_note_whose_status_or_reach_is_lost_never_reaches_further(filled, repo, store):
    destroy([*pages_of("notes"), *pages_of("note_scopes")])
    os.unlink(copy_path(store.home))
    report = recover(repo)
    assert (report["pending"], {note[1] for note in picture()["notes"]}) == (34, {"pending"})
    assert "notes" in report["incomplete"]


def test_a_destroyed_page_costs_only_its_own_events(filled, repo):
    before, [_, page, *_] = picture(), pages_of("events", "leaf")
    held = filled.read_bytes()[(page - 1) * PAGE : page * PAGE]
    destroy([page, *pages_of("events", "overflow")], os.urandom)
    assert recover(repo)["incomplete"] == ["events"]
    lost = {event[0] for event in before["events"]} - {event[0] for event in picture()["events"]}
    assert lost == {event[0] for event in before["events"] if event[0].encode() in held} != set()


@pytest.mark.parametrize("rot", [b"\xff", b'"'], ids=["not UTF-8", "not JSON"])
def test_damage_within_a_value_is_named_and_recovered(filled, repo, rot):
    before, data, words = picture(), bytearray(filled.read_bytes()), b'Reworded at last"'
    at = next(at for page in pages_of("notes") if (at := data.find(words, (page - 1) * PAGE, page * PAGE)) > 0)
    data[at + 3 : at + 4] = rot
    filled.write_bytes(data)
    assert REMEDY in refusal(repo, "note", "list")
    recover(repo)
    assert picture() == before


def test_a_file_that_is_cut_short_gives_all_that_is_left(filled, repo):
    before, last = picture(), max(pages_of("events", "leaf"))
    os.truncate(filled, (last - 1) * PAGE + 1000)
    left = filled.read_bytes()
    recover(repo)
    kept = {event[0] for event in picture()["events"]}
    assert {event[0] for event in before["events"] if event[3] and f"{event[3]}{{".encode() in left} <= kept
    assert 40 < len(kept) < len(before["events"])


def test_what_only_the_wal_holds_is_saved_and_set_aside_too(filled, repo, store, person, tmp_path):
    add_note(store, person, Draft("Only in the WAL"))
    subprocess.run(["cp", filled, f"{filled}-wal", tmp_path], check=True)
    before = picture()
    store.close()
    harmed = pages_of("chains")
    for name in (filled.name, f"{filled.name}-wal"):
        shutil.copy(tmp_path / name, filled.parent)
    destroy(harmed)
    report = recover(repo)
    assert picture() == before
    assert checksum(Path(report["set_aside"], f"{filled.name}-wal")) == checksum(tmp_path / f"{filled.name}-wal")


def test_a_forget_that_only_a_lost_wal_held_is_not_undone(filled, repo, store):
    earlier = filled.read_bytes()
    ask(repo, "forget", "step-17", "--yes")
    filled.write_bytes(bytes(PAGE) + earlier[PAGE:])
    recover(repo)
    assert on_disk(filled, ["step-17", "step-18"]) == ["step-18"]


def test_random_damage_never_ends_in_a_traceback_or_a_made_up_row(filled, repo, store, checkpoint):
    before, restore, size = picture(), checkpoint(store.home.data), filled.stat().st_size
    for number in range(6 * ROUNDS):
        chance = random.Random(f"{SEED} {number}")
        restore()
        if number % 3 == 2:
            os.truncate(filled, chance.randrange(2, size - PAGE))
        else:
            pages = chance.sample(range(1, size // PAGE + 1), chance.choice([3, 10, 40]))
            destroy(pages, chance.choice([bytes, chance.randbytes]))
        for words in (["status"], ["log"], ["chains"], ["note", "list"], ["search", "case", "--keyword"], ["brief"]):
            result = run(repo, *words)
            assert result.exit_code == 0 or (REMEDY in result.stderr and result.stderr.count("\n") == 1), number
        recover(repo)
        after = picture()
        assert {event[:4] for event in after["events"]} <= {event[:4] for event in before["events"]}, number
        assert {note[1] for note in after["notes"] if "Turned down" in note[4]} <= {"rejected", "pending"}, number
        for words in (["status"], ["log"], ["chains"], ["note", "list"], ["goal", "list"], ["sync", "--no-embed"]):
            ask(repo, *words)


def test_lost_history_returns_with_the_next_sync(agent, repo, store):
    mend_cart(agent)
    ask(repo, "sync", "--no-embed")
    store.close()
    history = {event[0] for event in picture()["events"] if event[1] in ("commit", "patch")}
    destroy(pages_of("events"))
    recover(repo)
    ask(repo, "sync", "--no-embed")
    assert {event[0] for event in picture()["events"]} == history != set()


def test_a_lost_shared_note_is_not_deleted_for_the_others_and_comes_back(repo, store, person, tmp_path):
    hub = Hub(tmp_path / "notes.git")
    ask(repo, "share", "add", "hub", str(hub.path), "--personal", "--yes")
    note = add_note(store, person, Draft("Shared", reach="general")).id
    ask(repo, "share", "--yes")
    store.close()
    destroy([*pages_of("notes"), *pages_of("note_versions")])
    os.unlink(copy_path(store.home))
    recover(repo)
    report = ask(repo, "share", "--yes")
    assert (report["pushed"], report["pulled"], [each[0] for each in picture()["notes"]]) == (0, 1, [note])


def test_a_fix_is_recalled_from_the_new_store(agent, repo, store):
    mend_cart(agent)
    store.close()
    destroy([1])
    recover(repo)
    assert 'i["price"]' in Agent(repo, session="later").report(TEST, 1, ERROR)


def test_a_forget_previews_and_then_deletes_what_is_set_aside(filled, repo, store):
    destroy([1])
    folder = recover(repo)["set_aside"]
    destroy([1])
    assert recover(repo)["set_aside"] != folder
    assert "recover --discard" in run(repo, "doctor").stdout
    assert "damaged store" not in run(repo, "scrub", "--yes").stdout
    assert f"all of {folder}" in run(repo, "forget", "step-17").stdout
    assert os.path.exists(folder)
    result = run(repo, "forget", "step-17", "--yes")
    assert (result.exit_code, f"Deleted the damaged store in {folder}" in result.stdout) == (0, True)
    assert on_disk(store.home.data, ["step-17", "step-18"]) == ["step-18"]


def test_what_is_set_aside_can_be_discarded(filled, repo):
    destroy([1])
    folder = recover(repo)["set_aside"]
    assert not ask(repo, "recover", "--discard")["discarded"]
    assert os.path.exists(folder)
    assert ask(repo, "recover", "--discard", "--yes")["discarded"]
    assert not os.path.exists(folder)


def test_a_store_that_another_process_has_open_is_left_alone(filled, repo, store):
    destroy(pages_of("chains"))
    store.connection()
    done = hardwon(repo, "recover", "--yes")
    assert (done.returncode, "Quit the console" in done.stderr) == (1, True)
    assert not os.path.exists(store.home.path("damaged"))


def test_a_command_that_waited_through_a_recovery_writes_to_the_new_store(filled, repo, store):
    destroy(pages_of("chains"))
    with Terminal(command("hardwon", "recover"), cwd=repo.path, env=os.environ) as recovery:
        recovery.expect("Go ahead?")
        Agent(repo).report("echo meanwhile")
        with subprocess.Popen(command("hardwon", "note", "add", "Patient"), cwd=repo.path) as writer:
            files = Path(f"/proc/{writer.pid}/fd")
            until(lambda: not files.exists() or any(os.path.realpath(fd) == str(filled) for fd in files.iterdir()))
            recovery.send("y\n")
        assert (recovery.finish(), writer.returncode) == (0, 0)
    assert_whole()
    assert ask(repo, "note", "list")["notes"][0]["headline"] == "Patient"
    assert ask(repo, "log")["events"][0]["command"] == "echo meanwhile"


def test_the_spool_of_a_damaged_store_is_bounded_and_counts_the_rest(agent, repo, store):
    agent.report("ls")
    store.close()
    destroy([1])
    Agent(repo).report("echo kept")
    [kept] = spool.spooled_files(store.home)
    for number in range(1, spool.MAX_SPOOLED):
        os.link(kept, store.home.path("spool", f"{number}.json"))
    Agent(repo).report("echo one too many")
    assert (len(spool.spooled_files(store.home)), len(spool.read_drops(store.home))) == (spool.MAX_SPOOLED, 1)
