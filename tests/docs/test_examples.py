"""Every block of code in the README and the manual is run, or loaded by the code that would load it."""

import json
import os
import runpy
import tomllib
from pathlib import Path

import pytest

from hardwon.console.keymap import Keymap
from hardwon.engine.base.config_parser import parse_config
from hardwon.engine.sharing.front_matter import read_document
from hardwon.engine.sharing.note_file import parse, render
from hardwon.engine.toolchains import read
from hardwon.themes.palette import load_palette
from tests.docs.markdown import PAGES, blocks, name_of
from tests.docs.sample import SECRET, environment, make_sample
from tests.docs.shell import Reader, examples
from tests.engine.toolchains.conftest import Sample, header_of
from tests.faults.processes import all_end
from tests.support.agent import HOUR, run_hook
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.cli import ask
from tests.support.isolation import ROOT
from tests.support.warm import Server

TUTORIAL = ROOT / "docs" / "tutorial.md"
# Its one block is generated, and test_reference.py holds it to the code.
KEYS = ROOT / "docs" / "reference" / "keys.md"
SHELLS = ("sh", "console")
# Each of these has a test below.
LANGUAGES = (*SHELLS, "toml", "markdown", "json", "jsonl", "python", "sample", "text")


def in_language(language):
    found = [(page, text) for page in PAGES if page != KEYS for name, text in blocks(page) if name == language]
    return pytest.mark.parametrize("text", [text for _, text in found], ids=[page.stem for page, _ in found])


@pytest.fixture
def shop(throwaway_home, monkeypatch):
    monkeypatch.delenv("HARDWON_HOME")
    for name, value in environment(throwaway_home).items():
        monkeypatch.setenv(name, value)
    return make_sample(throwaway_home)


def follow(page, reader):
    for language, text in blocks(page):
        for command, shown in examples(language, text) if language in SHELLS else ():
            reader.follow(command, shown)
            # A person reads on more slowly than a background job works.
            all_end(Path.home())


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_block_goes_unchecked(page):
    assert [text for language, text in blocks(page) if language not in LANGUAGES] == []


def test_the_tutorial_does_what_it_says(shop, throwaway_home):
    with_background_jobs = {name: value for name, value in os.environ.items() if name != "HARDWON_BACKGROUND_SYNC"}
    agree_read_and_quit = (("newest first", "\r"), ("Imported", "\r"), ("retries are committed", "q"))
    follow(TUTORIAL, Reader(shop.path, with_background_jobs, agree_read_and_quit))

    [export] = ask(shop, "sessions", "--path", "export.py")["sessions"]
    assert (throwaway_home / "started").read_text() == f"claude --resume {export['id']}\n"
    assert "hardwon-hook" in (throwaway_home / ".claude" / "settings.json").read_text()
    told = run_hook(
        {"hook_event_name": "SessionStart", "source": "startup", "session_id": "new", "cwd": str(shop.path)}
    )
    assert "Store money as Decimal" in told
    assert "Never push directly to main" in [note["headline"] for note in ask(shop, "note", "list")["notes"]]
    ask(shop, "sync", "--rebuild", "--no-embed")
    assert SECRET not in str(ask(shop, "log"))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != TUTORIAL and any(name in SHELLS for name, _ in blocks(page))],
    ids=name_of,
)
def test_a_pages_commands_run_once_the_project_is_synced(shop, page):
    ask(shop, "sync", "--no-embed")
    follow(page, Reader(shop.path, os.environ))


@pytest.mark.parametrize(
    ("command", "shown"),
    [("hardwon no-such-command", None), ("echo one; echo two", "one\n"), ("echo no id", "3fa9c2d1 id\n")],
)
def test_a_command_that_fails_or_prints_something_else_is_noticed(tmp_path, command, shown):
    with pytest.raises(AssertionError):
        Reader(tmp_path, os.environ).follow(command, shown)


@in_language("toml")
def test_settings_and_themes_load(text, tmp_path):
    keys = tomllib.loads(text)
    if "extends" in keys:
        (tmp_path / "mine.toml").write_text(text)
        load_palette("mine", tmp_path)
    else:
        settings = parse_config(text.encode(), "config.toml", in_repository="platforms" in keys)
        Keymap(settings.get("console.keys", {}), "config.toml")


@in_language("markdown")
def test_a_notes_file_is_read_with_every_field(text):
    assert read_document(render(parse(text.encode(), ""))).fields == read_document(text).fields


@in_language("json")
def test_an_editors_entry_starts_the_server_on_its_project(text, repo, throwaway_home):
    entry = json.loads(text.replace("${workspaceFolder}", str(repo.path)))["servers"]["hardwon"]
    with Server(throwaway_home, [entry["command"], *entry["args"]]) as server:
        assert server.tool("status")["project"] == "shop"


@in_language("jsonl")
def test_a_set_of_questions_is_scored(text, repo, tmp_path):
    (tmp_path / "set.jsonl").write_text(text)
    scores = ask(repo, "eval", str(tmp_path / "set.jsonl"), "--keyword")
    assert (scores["mrr"], scores["declined_unanswerable"]) == (1, 1)


def test_the_error_reader_reads_its_sample(tmp_path, monkeypatch):
    [code], [recorded] = (
        [text for page in PAGES for name, text in blocks(page) if name == language] for language in ("python", "sample")
    )
    (tmp_path / "toolchain.py").write_text(code)
    (tmp_path / "output.txt").write_text(recorded)
    monkeypatch.setattr("tests.engine.toolchains.conftest.FOLDER", tmp_path)
    sample = Sample("output")
    assert header_of(sample.read()) != sample.expected
    readers = (*runpy.run_path(tmp_path / "toolchain.py")["READERS"], *read.all_readers())
    monkeypatch.setattr(read, "all_readers", lambda: readers)
    assert header_of(sample.read()) == sample.expected


@in_language("text")
def test_a_quoted_recall_is_what_an_agent_is_told(text, agent, repo):
    agent.run(TEST)
    agent.edit("cart.py", "sum(", "max(")
    agent.run(TEST)
    agent.edit("cart.py", "max(", "sum(")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    repo.commit("Use the price")
    repo.git("revert", "--no-edit", "HEAD")
    agent.clock.now += 3 * 24 * HOUR
    recall = agent.other("second").run(TEST)
    Reader(repo.path, os.environ).compare(f"...\n{text}...\n", f"{recall}\n")
