"""`hardwon config`."""

import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import ask, refusal, run
from tests.support.isolation import BIN


@pytest.fixture
def file(repo):
    path = Path(run(repo, "config", "path").stdout.strip())
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def value(repo, key):
    return ask(repo, "config", "get", key)["value"]


def test_each_setting_says_where_it_comes_from(repo, file):
    file.write_text('[retention]\ndays = 90\nmax_mb = 100\n[privacy]\ndeny_paths = ["a/"]\n')
    repo.write(".hardwon/config.toml", '[retention]\ndays = 30\nmax_mb = 500\n[privacy]\ndeny_paths = ["b/"]\n')
    found = {one["key"]: (one["value"], one["source"]) for one in ask(repo, "config")["settings"]}
    assert found["retention.days"] == (30, "repository")
    assert found["retention.max_mb"] == (100, "user")
    assert found["privacy.deny_paths"] == (["a/", "b/"], "user and repository")
    assert found["recall.match"] == ("error", "default")
    assert 'recall.match = "error"' in run(repo, "config").stdout
    assert "it is 30 here" in run(repo, "config", "set", "retention.days", "60").stderr


def test_get_prints_the_bare_value_for_a_script(repo, file):
    file.write_text('platforms = ["go", "aws"]')
    keys = ("recall.match", "sources.github", "retention.days", "platforms", "sources.exclude")
    assert [run(repo, "config", "get", key).stdout for key in keys] == ["error\n", "false\n", "365\n", "go\naws\n", ""]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("sources.github true", True),
        ("sources.github Yes", True),
        ("sources.background off", False),
        ("retention.days 30", 30),
        ("curator.max_bytes 20,000", 20_000),
        ("recall.match execution", "execution"),
        ("""recall.match '"execution"'""", "execution"),
        ("models.chat ollama:qwen3:8b", "ollama:qwen3:8b"),
        ("models.folder 2026", "2026"),
        ("console.theme light", "light"),
        ("platforms python", ["python"]),
        ("privacy.deny_terms 'Project Zebra'", ["Project Zebra"]),
        ("privacy.deny_terms 1234", ["1234"]),
        ("privacy.deny_paths a/ b/", ["a/", "b/"]),
        ("privacy.deny_paths a/,b/", ["a/", "b/"]),
        ("privacy.deny_paths a/, b/", ["a/", "b/"]),
        ("""privacy.deny_terms '["Doe, Jane", "캐시"]'""", ["Doe, Jane", "캐시"]),
        ("""privacy.deny_paths ["a/", "b/"]""", ["a/", "b/"]),
        ("sources.exclude '[Cc]hange*'", ["[Cc]hange*"]),
        ("sources.exclude []", []),
        ("sources.exclude ''", []),
    ],
)
def test_a_value_is_taken_as_people_type_it(repo, typed, expected):
    key, *words = shlex.split(typed)
    ask(repo, "config", "set", key, *words)
    assert value(repo, key) == expected


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("retention.days 30d", "whole number"),
        ("retention.days 0", "above 0"),
        ("sources.github maybe", "true or false"),
        ("recall.match fuzzy", '"error" or "execution"'),
        ("console.theme lite", "lite"),
        ("console.keys x", "is a table"),
        ("retention.dayz 3", "Did you mean retention.days?"),
        ("privacy.deny_terms caf\udce9", "not UTF-8"),
        ("theme light", "Did you mean console.theme?"),
        ("platforms --remove go", 'does not hold "go"'),
    ],
)
def test_a_bad_value_is_refused_and_the_file_is_untouched(repo, file, typed, cause):
    file.write_text("# mine\n")
    assert cause in refusal(repo, "config", "set", *typed.split())
    assert file.read_text() == "# mine\n"


def test_comments_and_layout_stay(repo, file):
    before = (
        '# mine\n[privacy]\ndeny_paths = [\n  "a/",  # legal\n  "b/",\n]\n\n[retention]\ndays   = 90  # a quarter\n'
    )
    file.write_text(before)
    ask(repo, "config", "set", "retention.days", "30")
    ask(repo, "config", "set", "privacy.deny_paths", "--add", "c/")
    ask(repo, "config", "set", "privacy.deny_paths", "--remove", "b/")
    assert file.read_text() == before.replace("90", "30").replace("b/", "c/")
    ask(repo, "config", "set", "platforms", "go")
    assert (value(repo, "platforms"), value(repo, "retention.days")) == (["go"], 30)


def test_a_typed_folder_is_the_one_meant_here_and_not_one_in_every_project(repo, file):
    file.write_text('privacy.exclude_dirs = ["vendor"]')
    ask(repo, "config", "set", "privacy.exclude_dirs", "--add", ".", "../clients", "~/private")
    ask(repo, "config", "set", "privacy.exclude_dirs", "--remove", "vendor")
    assert value(repo, "privacy.exclude_dirs") == [str(repo.path), str(repo.path.parent / "clients"), "~/private"]


def test_additions_at_the_same_time_are_all_kept(repo, file):
    terms = [f"zebra{number}" for number in range(6)]
    command = [BIN / "hardwon", "config", "set", "privacy.deny_terms", "--add"]
    started = [subprocess.Popen([*command, term], cwd=repo.path) for term in terms]
    assert [process.wait() for process in started] == [0] * len(terms)
    assert sorted(value(repo, "privacy.deny_terms")) == terms


def test_replacing_a_list_says_what_it_lost(repo, file):
    file.write_text('privacy.deny_terms = ["zebra"]')
    assert 'no longer holds ["zebra"]' in run(repo, "config", "set", "privacy.deny_terms", "okapi").stdout


def test_a_broken_file_is_mended_one_setting_at_a_time(repo, file):
    file.write_text('colour = 1\n[recall]\nmatch = execution  # loose\n[retention]\ndays = "a year"\ndayz = 3\n')
    assert str(file) in refusal(repo, "config")
    assert ask(repo, "config", "path") == {"path": str(file)}
    for line in ("set retention.days 365", "unset retention.dayz", "unset colour"):
        result = run(repo, "config", *line.split())
        assert result.exit_code == 0 and "cannot be used yet" in result.stderr
        assert "match = execution  # loose" in file.read_text()
    assert run(repo, "config", "set", "recall.match", "execution").stderr == ""
    assert file.read_text() == '[recall]\nmatch = "execution"  # loose\n[retention]\ndays = 365\n'


@pytest.mark.parametrize("data", [b"[retention\ndays = 3\n", b"# caf\xe9\nplatforms = go\n"])
def test_a_file_that_cannot_be_edited_safely_is_untouched(repo, file, data):
    file.write_bytes(data)
    assert str(file) in refusal(repo, "config", "set", "retention.days", "30")
    assert file.read_bytes() == data


def test_an_agent_changes_nothing_and_does_not_learn_what_is_denied(repo, file, monkeypatch):
    file.write_text('[privacy]\ndeny_terms = ["zebra"]\ndeny_paths = ["zebra/"]\nexclude_dirs = ["~/zebra"]\n')
    ask(repo, "config", "set", "sources.exclude", "zebra/")
    ask(repo, "config", "set", "models.folder", "~/zebra/models")
    before = file.read_text()
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("AI_AGENT", "1")
    for line in ("set retention.days 1", "unset privacy.deny_terms", "get privacy.deny_terms"):
        assert "Only the person" in refusal(repo, "config", *line.split())
    listed = run(repo, "config").stdout + str(ask(repo, "config"))
    assert "retention.days = 365" in listed and "zebra" not in listed
    assert file.read_text() == before
