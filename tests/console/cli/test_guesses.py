"""What people type from the habits of other tools works, or gets one line that names the right command."""

import re
import shlex
from itertools import product

import pytest
from click.testing import CliRunner

from hardwon.console.cli.guesses import GUESSES, advice_for
from hardwon.console.cli.main import hardwon
from tests.contract.surface import commands
from tests.contract.test_help import parse
from tests.support.cli import ask, run

# What is typed, and what the answer must hold.
ANSWERS = """
init                          `hardwon`
install                       `hardwon setup CLIENT --apply`
connect claude                `hardwon setup claude --apply`
uninstall codex               `hardwon setup codex --undo`
setup claude-code --apply     `hardwon setup claude --apply`
setup gemini-cli              `hardwon setup gemini`
import claude                 `hardwon import --agents`
import claude-code            `hardwon sync --source claude`
import git                    `hardwon sync --source git`
import zsh                    `hardwon import --shells`
import claude-mem             `hardwon import ~/.claude-mem/claude-mem.db`
sync codex --dry-run          `hardwon sync --source codex --dry-run`
continue codex                `hardwon continue --in codex`
note export                   `hardwon note list --json`
log --failed                  `hardwon chains`
why export.py 12              after a colon
doctor --fix                  `hardwon recover`
share push                    `hardwon share` alone
pause 1h                      `hardwon resume`
ls                            `hardwon sessions`
list notes                    `hardwon note list`
history -n 5                  `hardwon log`
resume 1a2b3c4d               `hardwon continue 1a2b3c4d`
resume --last                 `hardwon continue ID`
--resume 1a2b3c4d             `hardwon continue 1a2b3c4d`
remember "use uv, not pip"    `hardwon note add 'use uv, not pip'`
remember use uv               `hardwon note add 'use uv'`
notes                         `hardwon note list`
session list                  `hardwon sessions`
sessions list --json          `hardwon sessions`
sessions show 1a2b3c4d        `hardwon show 1a2b3c4d`
sessions rm 1a2b3c4d --yes    `hardwon forget --session 1a2b3c4d`
blame README.md               `hardwon why README.md`
version                       `hardwon --version`
rm 1a2b3c4d --yes             `hardwon forget --id 1a2b3c4d`
forget list --yes             `hardwon forget --list`
forget everything --yes       `hardwon project forget`
export                        `hardwon project export FILE`
stats                         `hardwon status`
tui                           `hardwon`
update                        `hardwon sync`
grep stale cache              `hardwon search 'stale cache'`
note add -m "use uv"          `hardwon note add 'use uv'`
note add use uv --pin         `hardwon note add 'use uv' --pin`
note "use uv here"            `hardwon note add 'use uv here'`
note ls                       `hardwon note list`
note delete 1a2b3c4d --yes    `hardwon note archive 1a2b3c4d`. To erase it, run `hardwon forget --id 1a2b3c4d`
note frobnicate               add, archive,
note help                     `hardwon note --help`
pin 1a2b3c4d                  `hardwon note pin 1a2b3c4d`
review approve 1a2b3c4d       `hardwon review accept`
serach cache                  `hardwon search`
stauts                        `hardwon status`
xyz                           `hardwon help`
--json log                    `hardwon log --json`
-n 3 log                      `hardwon log -n 3`
--json                        `hardwon status --json`
log -C elsewhere              `hardwon -C DIR log`
log -15                       `hardwon log -n 15`
log --oneline                 `hardwon log`
log --snice 2w                --since?
log --nonsense                `hardwon log` takes --follow, --since,
log --grep stale cache        `hardwon search 'stale cache'`
continue --last               `hardwon continue` alone
show HEAD                     `hardwon why HEAD`
note tag 1a2b3c4d money       `hardwon note edit 1a2b3c4d --tag TAG`
note add --global "use uv"    `hardwon note add 'use uv' --reach general`
review accept all             `hardwon review accept --all`
chains --open                 `hardwon chains --status open`
review --list                 `hardwon review list`
setup --all                   `hardwon setup all`
note add Hello --pinned       --pin?
continue --with codex         --in?
gc --dry-run                  changes nothing until you agree
notes show 1a2b3c4d           `hardwon note show 1a2b3c4d`
setup vscode                  is not one of 'claude',
forget --all --yes            `hardwon project forget`
why                           An example is `hardwon why src/cart.py:18`
-C                            requires an argument
-C nowhere log                does not exist
log --since soon              `hardwon log --help`
log --client claude-code      `hardwon log --client claude`
search -a cache               --all-projects?
chains list                   `hardwon chains`
config list                   `hardwon config`
config retention.days         `hardwon config get retention.days`
config retention.days=30      `hardwon config set retention.days 30`
help blame                    `hardwon why PATH`
help note ad                  `hardwon note add`
show                          Missing argument 'ID'
"""


@pytest.mark.parametrize(("typed", "answer"), [re.split("  +", line) for line in ANSWERS.strip().splitlines()])
def test_a_guess_gets_one_line_and_nothing_is_done(throwaway_home, typed, answer):
    result = CliRunner().invoke(hardwon, shlex.split(typed), catch_exceptions=False)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert answer in result.stderr
    assert list(throwaway_home.iterdir()) == []


@pytest.mark.parametrize(
    "typed",
    [
        *("-v", "-V", "-h", "log -h", "log -n 3", "search flaky login test --keyword", "sessions -- list"),
        *("sessions list of files --keyword", "sessions show totals --keyword", "forget -- list", "resume"),
    ],
)
def test_what_only_looks_like_a_guess_works(repo, typed):
    assert run(repo, *typed.split()).exit_code == 0


def test_every_command_that_the_table_names_parses():
    named = {line for advice in GUESSES.values() for line in re.findall(r"`hardwon ([^`]+)`", advice)}
    for line in named - {"--version"}:
        assert parse(line.replace("{CLIENT}", "claude").replace("DIR", ".").split()), line


def test_no_row_hides_a_command_or_another_row():
    assert [path for path, _ in commands() if advice_for(path)] == []
    samples = {"WORD": "word", "ID": "1a2b3c4d", "NUMBER": "12", "END": "--json"}
    for guess, advice in GUESSES.items():
        for words in product(*(part.split("|") for part in guess.split())):
            assert advice_for([samples.get(word, word) for word in words]).startswith(advice.partition("{")[0]), words


def test_a_folder_with_a_clients_name_is_imported(repo, monkeypatch):
    repo.write("claude/money.md", "# Store money as Decimal\n")
    monkeypatch.chdir(repo.path)
    ask(repo, "import", "claude")
    assert ask(repo, "review", "list")["count"] == 1


def test_the_command_that_is_named_is_for_the_same_project(repo):
    assert f"`hardwon -C {shlex.quote(str(repo.path))} project forget`" in run(repo, "reset").stderr


def test_what_was_typed_reaches_the_terminal_as_text(repo):
    printed = run(repo, "remember", "one\ntwo \x1b[2J$(three)", color=True).stderr
    assert printed.count("\n") == 1 and "note add 'one two $(three)'`" in printed


def test_resume_with_a_session_leaves_capture_paused_and_alone_it_points_to_continue(repo):
    ask(repo, "pause")
    run(repo, "resume", "1a2b3c4d")
    assert "continue" not in run(repo, "resume").stderr
    assert "hardwon continue" in run(repo, "resume").stderr
