"""The record of typed lines stays small, and still keeps a later import from repeating them."""

import time
from pathlib import Path

import pytest

from hardwon.engine.privacy import typed_lines
from tests.support.cli import ask
from tests.support.typed import type_line

LONG_AGO = int(time.time()) - 200 * 86_400


@pytest.fixture
def typed(store):
    return Path(store.home.path("typed"))


@pytest.fixture
def imported(repo, tmp_path):
    """Import lines as a history with their times, or without, and return how many were added."""

    def load(lines, *, has_times):
        path = tmp_path / ".zsh_history"
        path.write_text("".join(f": {at:.0f}:0;{line}\n" if has_times else f"{line}\n" for line, at in lines))
        return ask(repo, "import", str(path))["added"]["command"]

    return load


@pytest.mark.parametrize("has_times", [True, False])
@pytest.mark.parametrize("words", [["gc", "--yes"], ["sync", "--no-embed"]], ids=lambda words: words[0])
def test_old_rows_go_and_their_lines_stay_out(store, repo, typed, imported, words, has_times):
    lines = [("make all", LONG_AGO), ("ping zebra", LONG_AGO + 60), ("make check", time.time())]
    for line, at in lines:
        type_line(store, repo, line, ended=at)
    ask(repo, "forget", "--regex", "zebra", "--yes")
    ask(repo, *words)
    assert len(typed.read_text().splitlines()) == 1
    assert imported([*lines, ("never reported", LONG_AGO + 30)], has_times=has_times) == 1


def test_a_trimmed_line_is_still_imported_from_before_the_hook(store, repo, imported):
    type_line(store, repo, "make all", ended=LONG_AGO)
    ask(repo, "gc", "--yes")
    assert imported([("make all", LONG_AGO - 3600), ("make all", LONG_AGO)], has_times=True) == 1


@pytest.mark.parametrize("has_times", [True, False])
def test_the_prompt_alone_keeps_it_within_its_bound(store, repo, typed, imported, monkeypatch, has_times):
    monkeypatch.setattr(typed_lines, "MAX_BYTES", 300)
    lines = [(f"echo {number}", time.time() - 600 + 10 * number) for number in range(40)]
    for line, at in lines:
        type_line(store, repo, line, ended=at)
        assert typed.stat().st_size <= 300
    assert imported(lines, has_times=has_times) == 0


@pytest.mark.parametrize("has_times", [True, False])
@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["machine", "project"])
def test_a_paused_line_gets_no_row_and_is_not_imported(store, repo, typed, imported, scope, has_times):
    type_line(store, repo, "echo before", ended=time.time() - 60)
    before = typed.read_bytes()
    ask(repo, "pause", *scope)
    type_line(store, repo, "echo paused", ended=(at := time.time()))
    ask(repo, "resume", *scope)
    assert typed.read_bytes() == before
    assert imported([("echo paused", at)], has_times=has_times) == 0
    assert Path(store.home.path("typed-filter")).stat().st_mode & 0o777 == 0o600


def test_rows_that_cannot_be_read_are_trimmed_too(store, repo, typed):
    type_line(store, repo, "ls")
    before = typed.read_bytes()
    typed.write_bytes(before + f"zz 1\n\0\0\0\nabc {'9' * 40}\n{1:016x} 1400000000\n".encode())
    ask(repo, "gc", "--yes")
    assert typed.read_bytes() == before
