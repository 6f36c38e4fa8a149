"""Commands that the person typed: what is read from a prompt's report, and the chains that they form."""

import itertools
import os
import subprocess
import time

import pytest

from hardwon.engine.base.clock import now
from hardwon.engine.capture.typed import record_typed
from hardwon.engine.shell.prompt_payloads import read_payload
from hardwon.engine.store.spool import read_drops, spooled_files
from hardwon.engine.store.store import Store
from tests.support.agent import Agent, run_hook
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.cli import ask
from tests.support.typed import payload, type_line


def edit(repo, old=BROKEN, new=FIXED):
    """Save the file in an editor, some moments after the last command and before the next."""
    time.sleep(0.015)
    repo.write("cart.py", repo.read("cart.py").replace(old, new))
    time.sleep(0.002)


def chains(repo):
    return [(c["status"], c["failures"], c["fix"] and c["fix"]["files"]) for c in ask(repo, "chains")["chains"]]


@pytest.mark.parametrize(
    ("line", "stages", "outcome", "remark"),
    [
        ("pytest", "1", "failed", None),
        ("pytest | tail -5", "1 0", "failed", None),
        ("pytest | grep FAIL", "0 1", "passed", "no match"),
        ("pytest | head -1", "141 0", "unknown", "status hidden"),
        # An agent's silent build has passed. Here no one has seen whether it was silent.
        ("go build ./... | head", "0", "unknown", "status hidden"),
        ("make | tail; echo a | cat", "0 0", "unknown", "status hidden"),
        ("pytest &", "0", "unknown", "status hidden"),
        ("pytest", "130", "unknown", "interrupted"),
        ("grep x cart.py", "1", "passed", "no match"),
    ],
)
def test_a_line_is_judged_by_its_statuses_alone(line, stages, outcome, remark, repo, store):
    type_line(store, repo, line, int(stages.split()[-1]), stages=stages)
    [event] = ask(repo, "log")["events"]
    assert (event["outcome"], event["remark"], event["by"], event["client"]) == (outcome, remark, "person", "zsh")


def test_probes_and_typos_are_events_and_no_chains(repo, store):
    for line, status in (("gti status", 127), ("cat nothing", 1), ("./deploy.sh", 1), ("./deploy.sh", 0)):
        type_line(store, repo, line, status)
    assert (len(ask(repo, "log")["events"]), chains(repo)) == (4, [])


def test_any_line_that_passes_after_a_change_is_a_chain(repo, store):
    type_line(store, repo, "clear; touch x.log; ./deploy.sh", 1)
    edit(repo)
    type_line(store, repo, "./deploy.sh", 0)
    assert chains(repo) == [("resolved", 1, ["cart.py"])]


def test_a_rerun_that_passes_is_never_flaky_and_never_a_fix(repo, store):
    type_line(store, repo, TEST, 1)
    type_line(store, repo, TEST, 0)
    assert chains(repo) == [("resolved", 1, None)]


def test_the_person_ends_what_an_agent_failed_at_and_gets_no_recall(repo, store):
    Agent(repo).run(TEST)
    edit(repo)
    type_line(store, repo, TEST, 0)
    assert chains(repo) == [("resolved", 1, ["cart.py"])]

    edit(repo, FIXED, BROKEN)
    assert "This error was seen" in Agent(repo, session="second").run(TEST)
    type_line(store, repo, TEST, 1)
    with store.reading() as db:
        assert db.execute("SELECT session FROM recalls").fetchall() == [("second",)]
        assert db.execute("SELECT count(*) FROM sessions").get == 2


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_writers_that_start_late_and_in_any_order_give_one_chain(order, repo, store):
    reports = [payload(repo, TEST, 1)]
    edit(repo)
    reports.append(payload(repo, "pip install shop-tools", 0))
    time.sleep(0.003)
    reports.append(payload(repo, TEST, 0))
    for index in order:
        record_typed(store, read_payload(reports[index], now()))

    with store.reading() as db:
        assert not db.execute("SELECT disordered FROM projects").get
    [chain] = ask(repo, "chains")["chains"]
    fix = chain["fix"]
    assert (chain["status"], fix["files"], fix["commands"]) == ("resolved", ["cart.py"], ["pip install shop-tools"])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_shell_with_no_clock_keeps_the_order_of_its_lines(order, repo, store):
    reports = [(payload(repo, "ls one", 0, ended=""), now()), (payload(repo, "ls two", 0, ended=""), now() - 50)]
    for index in order:
        record_typed(store, read_payload(*reports[index]))
    assert [event["command"] for event in ask(repo, "log")["events"]] == ["ls two", "ls one"]


def test_a_change_after_the_pass_is_no_part_of_its_fix(repo, store):
    type_line(store, repo, TEST, 1)
    edit(repo)
    passed = payload(repo, TEST, 0)
    time.sleep(0.015)
    repo.write("later.py", "x = 1\n")
    record_typed(store, read_payload(passed, now()))
    assert chains(repo) == [("resolved", 1, ["cart.py"])]


def test_a_locked_store_loses_nothing(repo, store):
    hasty = Store(store.home, busy_timeout=0.01)
    with store.writing():
        type_line(hasty, repo, TEST, 1)
        edit(repo)
        type_line(hasty, repo, TEST, 0)
    hasty.close()
    assert len(spooled_files(store.home)) == 2
    assert chains(repo) == [("resolved", 1, ["cart.py"])]


def test_the_hook_counts_what_it_drops_under_the_shell_s_name(repo, store):
    assert run_hook(payload(repo, "make", 0, shell="fish"), "shell") is None
    for broken in (b"", b'{"a": 1}', payload(repo, "make", "x"), payload(repo, "make", 0, shell="csh")):
        run_hook(broken, "shell")
    with open(store.home.config_file, "w") as file:
        file.write("[nonsense")
    run_hook(payload(repo, "make", 0, shell="fish"), "shell")
    os.unlink(store.home.config_file)

    assert [client for _, client, _ in read_drops(store.home)] == ["shell"] * 4 + ["fish"]
    assert [event["client"] for event in ask(repo, "log")["events"]] == ["fish"]


def test_an_agent_s_shell_with_no_terminal_is_not_recorded(repo):
    run_hook(payload(repo, "make", 0, terminal=""), "shell", env=os.environ | {"CLAUDECODE": "1"})
    assert ask(repo, "log")["events"] == []
    run_hook(payload(repo, "make", 0, terminal=""), "shell")
    assert len(ask(repo, "log")["events"]) == 1


def test_a_folder_whose_name_is_not_utf8_is_recorded(repo):
    folder = os.fsencode(repo.path) + b"/caf\xe9"
    subprocess.run(["mkdir", folder], check=True)
    run_hook(payload(repo, "ls \udcff", 0, directory=os.fsdecode(folder)), "shell")
    assert [(e["command"], e["directory"]) for e in ask(repo, "log")["events"]] == [("ls \ufffd", "caf\ufffd")]


def test_times_are_read_in_any_locale(repo):
    call = read_payload(payload(repo, "make", 0, started="1700000000,25", ended="1700000001.000001"), 0)
    assert (call.origin.at, call.duration_ms) == (1_700_000_001_000, 750)
