import pytest

from hardwon.console.cli.main import COMMANDS
from tests.support.cli import run


def test_the_help_has_each_command_on_one_whole_line(repo):
    listed = run(repo, "--help", terminal_width=78).stdout.partition("\nStart:\n")[2]
    rows = [line.split() for line in listed.splitlines() if line.startswith(" ")]
    assert sorted(row[0] for row in rows) == sorted(COMMANDS)
    assert "..." not in listed


@pytest.mark.parametrize(
    ("typo", "ending"), [("serch", "mean 'search'?"), ("notes", "mean 'note'?"), ("xyz", "'xyz'.")]
)
def test_a_mistyped_command_is_answered_with_the_nearest(repo, typo, ending):
    result = run(repo, typo)
    assert result.exit_code == 2 and result.stderr.strip().endswith(ending)
