"""`hardwon --help` and `hardwon help`."""

import re

import pytest

from hardwon.console.cli.main import COMMANDS
from tests.support.cli import ask, run


def test_the_overview_names_every_command_and_leaves_room_for_the_prompt(repo):
    text = run(repo, "--help", terminal_width=78).stdout
    lines = text.splitlines()
    assert len(lines) <= 23 and max(map(len, lines)) <= 80
    assert set(COMMANDS) <= set(re.findall(r"\w+", text))


def test_the_long_list_has_each_command_on_one_whole_line(repo):
    listed = run(repo, "help", "--all", terminal_width=78).stdout.partition("\nEvery day:\n")[2]
    commands, _, flags = listed.partition("\nOptions:\n")
    assert sorted(line.split()[0] for line in commands.splitlines() if line.startswith(" ")) == sorted(COMMANDS)
    assert "-C DIR" in flags


@pytest.mark.parametrize("words", [[], ["log"], ["note"], ["note", "add"], ["config", "set"]], ids=" ".join)
def test_help_prints_what_the_flag_does(repo, words):
    expected = run(repo, *words, "--help").stdout
    assert run(repo, "help", *words).stdout == expected == ask(repo, "help", *words)["text"] + "\n"
