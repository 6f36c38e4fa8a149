"""Listings on a terminal of 80x24."""

import os

from hardwon.engine.base.text import plain
from tests.console.terminal import Terminal
from tests.support.isolation import BIN
from tests.support.sessions import turn

TITLE = "Make the nightly export survive a restart {}"


def printed(repo, *arguments):
    command = ["sh", "-c", '"$@"; echo END', "sh", BIN / "hardwon", *arguments]
    with Terminal(command, cwd=repo.path, env=os.environ, size=(80, 24)) as terminal:
        return plain(terminal.expect("END").replace("\r\n", "\n")).splitlines()[:-1]


def test_the_first_rows_stay_in_sight_and_none_wraps(agent, repo):
    repo.git("checkout", "-qb", "feature/a-rather-long-branch-name")
    for number in range(30):
        session = agent.other(f"{number:08}")
        turn(session, TITLE.format(number), by_person=True)
        session.report("make export")
    for arguments in (["sessions"], ["sessions", "export", "--keyword"], ["log"]):
        lines = printed(repo, *arguments)
        assert len(lines) < 23 and max(map(len, lines)) <= 80
        assert "Add -n 0" in lines[-1]
    assert TITLE.format(29) in printed(repo, "sessions")[0]
    assert len(printed(repo, "sessions", "-n", "0")) == 30


def test_sentences_break_between_words_and_code_stays_whole(agent, repo):
    asked, code = "Please make the nightly export survive a restart. " * 4, "export " + "--every-night " * 8
    turn(agent, asked, by_person=True)
    turn(agent, f"Run this:\n```\n{code.strip()}\n```")
    lines = printed(repo, "show", agent.session)
    assert [line.strip() for line in lines if len(line) > 80 and "directory" not in line] == [code.strip()]
    assert asked.strip() in " ".join(line.strip() for line in lines)
    for arguments in (["status"], ["doctor"], ["note", "delete"], ["forget", "--session", agent.session]):
        lines = printed(repo, *arguments, *(["--yes"] if "forget" in arguments else []))
        assert lines and all(len(line) <= 80 or "/" in line for line in lines)
