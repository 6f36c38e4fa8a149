"""The keys of config.toml, and what a repository's own file may set."""

import pytest

from hardwon.engine.base.home import Home, write_private
from hardwon.engine.base.settings import load_settings
from tests.support.cli import ask, refusal

PERSONAL = """
[privacy]
deny_paths = ["customers/"]
deny_terms = ["codename-zebra"]
exclude_dirs = ["~/clients"]

[recall]
match = "execution"

[retention]
days = 100
max_mb = 1000

[sources]
conversations = true
github = false
exclude = ["CHANGE*"]

[models]
embeddings = "none"
chat = "none"
"""
DEFAULTS = {
    "recall.match": "error",
    "retention.days": 365,
    "retention.max_mb": 2048,
    "sources.conversations": True,
    "sources.github": False,
    "models.embeddings": "builtin",
    "models.chat": "none",
}
LISTS = ("privacy.deny_paths", "privacy.deny_terms", "privacy.exclude_dirs", "sources.exclude")
THE_REPOSITORYS = ("platforms", *LISTS, "retention.days", "retention.max_mb")


def settings(repo, personal=None, committed=None):
    if personal:
        write_private(Home.locate().config_file, personal.encode())
    if committed:
        repo.write(".hardwon/config.toml", committed)
    return load_settings(Home.locate(), str(repo.path))


def test_the_defaults_stay(repo):
    assert settings(repo).items() >= DEFAULTS.items()


def test_the_persons_file_lies_in_hardwon_home_and_takes_effect(repo, throwaway_home):
    write_private(str(throwaway_home / "hardwon" / "config.toml"), PERSONAL.encode())
    assert ask(repo, "capacity")["bounds"] == {"days": 100, "max_mb": 1000}
    assert refusal(repo, "note", "add", "Ship CODENAME-ZEBRA")


@pytest.mark.parametrize("line", ['embeddings = "builtin"', 'embeddings = "ollama:a"', 'chat = "ollama:a:1b"'])
def test_a_model_may_be_named(repo, line):
    key, _, value = line.partition(" = ")
    assert settings(repo, f"[models]\n{line}")[f"models.{key}"] == value.strip('"')


def test_a_repository_adds_to_lists_lowers_budgets_and_declares_platforms(repo):
    own = settings(repo, PERSONAL)
    lines = ['platforms = ["python", "aws"]', *(f'{key} = ["more"]' for key in LISTS)]
    both = settings(repo, committed="\n".join([*lines, "retention.days = 10", "retention.max_mb = 9000"]))
    assert all(both[key] == [*own[key], "more"] for key in LISTS)
    assert (both["platforms"], both["retention.days"], both["retention.max_mb"]) == (["python", "aws"], 10, 1000)


def test_a_repository_sets_nothing_else(repo):
    for key in settings(repo).keys() - set(THE_REPOSITORYS):
        repo.write(".hardwon/config.toml", f"{key} = true")
        said = refusal(repo, "note", "add", "Hello")
        assert f".hardwon/config.toml: a repository may not set {key}" in said


@pytest.mark.parametrize(
    "line",
    ["privacy.deny = []", "colour = 1", 'recall.match = "both"', "retention.days = 0", 'privacy.deny_terms = "a"'],
)
@pytest.mark.parametrize("command", ["note add Hello", "sync", "search hello", "brief", "capacity"])
def test_an_unknown_key_or_a_bad_value_is_an_error_that_names_the_file_and_the_key(repo, line, command):
    write_private(Home.locate().config_file, line.encode())
    said = refusal(repo, *command.split())
    assert Home.locate().config_file in said
    assert line.partition(" ")[0] in said
    assert ask(repo, "status")["stopped"] in said
