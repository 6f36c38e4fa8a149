"""What a release stored opens whole. A failure here is mended in the product, never in released/."""

import hashlib
import json
import os
import shutil
import time

import pytest

from hardwon.engine.base.home import Home
from hardwon.engine.store.database import FORMAT
from hardwon.engine.store.migrations import MIGRATIONS
from hardwon.engine.store.store import Store
from tests.contract.world import DENIED, FORGOTTEN, MADE_IN, MASKED, PARAPHRASE, RELEASES, hits, memories, recall
from tests.support.agent import Agent, Clock
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.model import install_model

pytestmark = pytest.mark.parametrize("release", RELEASES)
_YEAR_NS = 365 * 86_400 * 10**9
# Sentences that are composed on each reading, and may be worded better later.
_WORDING = {"standing", "remark", "effect"}
_NOTE_FIELDS = ("id", "kind", "headline", "body", "status", "tags", "triggers")


def losses(was, now, where=""):
    """Yield each recorded value that is gone or changed. A new field is no loss."""
    if isinstance(was, dict) and isinstance(now, dict):
        composed = _WORDING | ({"headline"} if was.get("kind") in ("command", "edit", "patch", "chain") else set())
        # So are a session's title and a recipe's headline.
        composed |= {"title"} if "resume" in was else {"headline"} if "purpose" in was else set()
        for name in was.keys() - composed - ({"reason"} if "effect" in was else set()):
            yield from losses(was[name], now.get(name, "(missing)"), f"{where}.{name}")
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for number, pair in enumerate(zip(was, now, strict=True)):
            yield from losses(*pair, f"{where}[{number}]")
    elif was != now:
        yield f"{where}: {was!r} became {now!r}"


def set_clock(monkeypatch, nanoseconds):
    monkeypatch.setattr(time, "time_ns", lambda: nanoseconds)


def test_a_released_migration_step_is_never_edited(world):
    released = world.recorded["steps"]
    assert [hashlib.sha256(step.encode()).hexdigest() for step in MIGRATIONS[: len(released)]] == released
    assert len(MIGRATIONS) == FORMAT


def test_the_home_holds_something_of_every_sort(world):
    held = world.recorded["memories"]
    assert {event["kind"] for event in held["events"]} >= {
        "command",
        "edit",
        "commit",
        "patch",
        "doc",
        "turn",
        "thread",
    }
    assert {chain["status"] for chain in held["chains"]} == {"open", "resolved", "stale", "reverted", "flaky"}
    assert {note["status"] for note in held["notes"]} == {"pending", "active", "rejected", "superseded", "archived"}
    assert {item["status"] for item in held["goals"][0]["items"]} == {"open", "claimed", "done"}
    assert any(note["proposal"] for note in held["candidates"])
    assert any(event["recalls"] for event in held["events"])
    assert {rule["mask"] for rule in held["rules"]} == {True, False}
    assert list(world.home.glob("spool/*.json"))
    assert "make spooled" in [event["command"] for event in held["events"]]


def test_every_memory_is_as_it_was(world, monkeypatch):
    set_clock(monkeypatch, world.recorded["at"])
    assert list(losses(world.recorded["memories"], memories(world.shop))) == []


@pytest.mark.parametrize("years", [0, 5])
def test_a_search_finds_what_it_found(world, monkeypatch, years):
    set_clock(monkeypatch, world.recorded["at"] + years * _YEAR_NS)
    found = hits(world.shop)
    for query, ids in world.recorded["hits"].items():
        assert ids
        assert set(ids) <= set(found[query]), query


def test_the_hook_recalls_the_same_fix(world):
    told = recall(world.shop)
    quoted = [line for line in world.recorded["recall"].splitlines() if line.startswith(("+ ", "- "))]
    assert len(quoted) == 2
    assert all(line in told for line in (*quoted, world.ids["resolved"][:8]))


def test_its_vectors_answer_without_being_made_again(world):
    install_model(Home.locate())
    assert not ask(world.shop, "search", PARAPHRASE, "--keyword")["hits"]
    assert world.ids["active"] in [hit["id"] for hit in ask(world.shop, "search", PARAPHRASE)["hits"]]


def test_what_was_forgotten_denied_or_paused_stays_out(world):
    store = Store(Home.locate())
    agent = Agent(world.shop, store, Clock(), session="third")
    agent.clock.now = max(time.time_ns(), world.recorded["at"]) // 1_000_000
    before = {event["id"] for event in ask(world.shop, "log", "--all-projects")["events"]}
    for word in (FORGOTTEN, MASKED, DENIED):
        agent.report(f"make greet NAME={word}")
    agent.send(
        hook_event_name="PostToolUse",
        tool_name="Bash",
        tool_input={"command": "make mistake"},
        tool_response={"stdout": "", "stderr": ""},
        tool_use_id=world.ids["erased_call"],
    )
    agent.other(repo=world.billing).report("make paused")
    store.close()
    added = [event for event in ask(world.shop, "log", "--all-projects")["events"] if event["id"] not in before]
    assert [event["command"] for event in added] == ["make greet NAME=<redacted>"] * 2
    assert refusal(world.shop, "note", "add", f"Deploy to {FORGOTTEN}")
    assert on_disk(world.home, [FORGOTTEN, MASKED]) == []


def test_a_sync_and_an_import_find_nothing_new(world):
    assert not any(ask(world.shop, "sync", "--no-embed")["added"].values())
    talk = world.user / "talk.jsonl"
    talk.write_text(talk.read_text().replace(str(MADE_IN), str(world.folder)))
    assert not any(ask(world.shop, "import", str(talk))["added"].values())


def test_the_store_passes_every_check(world):
    ask(world.shop, "status")
    checks = json.loads(run(world.shop, "doctor", "--full", "--json").stdout)["checks"]
    # The hooks name an install that is not here.
    assert [check for check in checks if check["state"] == "fail" and "/opt/hardwon" not in check["detail"]] == []


def test_its_shared_store_carries_on(world):
    assert ask(world.shop, "share", "--yes")["pushed"] == 0
    ask(world.shop, "note", "edit", world.ids["general"], "Pin the time zone in every test")
    done = ask(world.shop, "share", "--yes")
    assert (done["pushed"], done["pulled"], done["conflicts"]) == (1, 0, 0)


def test_its_setup_is_undone_to_the_byte(world):
    def name(path):
        return f"{hashlib.blake2b(os.fsencode(path), digest_size=8).hexdigest()}.json"

    # A receipt is filed under its file's path, which has changed with the unpacking.
    for file in world.user.glob("**/*"):
        if (receipt := world.home / "setup" / name(MADE_IN / file.relative_to(world.folder))).exists():
            receipt.with_name(name(file)).write_text(receipt.read_text().replace(str(MADE_IN), str(world.folder)))
    assert ask(world.shop, "setup", "all", "--undo", "--yes")["applied"]
    assert (world.user / ".claude" / "settings.json").read_text() == '{\n  "theme": "dark"\n}\n'
    assert (world.user / ".zshrc").read_text() == "alias ll='ls -l'\n"
    left = {path.name for path in world.user.iterdir()}
    assert left == {".claude", ".gitconfig", ".zshrc", "hardwon", "talk.jsonl"}


@pytest.fixture
def newcomer(world, tmp_path, monkeypatch):
    """The same repository, on a machine where nothing is stored."""
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "new"))
    return world.shop


def test_its_bundle_is_restored(world, newcomer):
    ask(newcomer, "import", str(world.files / "shop.hardwon"))
    held, restored = world.recorded["memories"], memories(newcomer)
    for sort, fields in {"events": ("id", "kind", "at", "command", "diff"), "notes": _NOTE_FIELDS}.items():
        was, now = (
            [{name: m[name] for name in fields} for m in of[sort] if m["project"] == "shop"] for of in (held, restored)
        )
        assert [memory for memory in was if memory not in now] == []
    assert "order.new_tax" in recall(newcomer)


def test_its_note_file_is_read(world, newcomer):
    shutil.rmtree(newcomer.path / ".hardwon" / "notes")
    newcomer.write(f".hardwon/notes/{world.ids['active']}.md", (world.files / "note.md").read_text("utf-8"))
    newcomer.commit("Share a note")
    ask(newcomer, "sync", "--no-embed")
    ask(newcomer, "review", "accept", world.ids["active"], "--yes")
    [was] = [note for note in world.recorded["memories"]["notes"] if note["id"] == world.ids["active"]]
    now = ask(newcomer, "show", was["id"])
    assert [now[name] for name in _NOTE_FIELDS] == [was[name] for name in _NOTE_FIELDS]


def test_its_exported_rules_still_refuse(world, newcomer):
    ask(newcomer, "note", "add", "Nothing is refused yet")
    ask(newcomer, "forget", "--import", str(world.files / "rules.json"))
    assert refusal(newcomer, "note", "add", f"Deploy to {FORGOTTEN}")


def test_a_note_file_may_have_fields_from_a_later_release(world, newcomer):
    [file] = newcomer.path.glob(".hardwon/notes/*.md")
    file.write_text(file.read_text().replace("---\n", "---\nnovelty: [1, 2]\n", 1))
    newcomer.commit("Share a note")
    assert ask(newcomer, "sync", "--no-embed")["added"]["note"] == 1
