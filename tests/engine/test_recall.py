"""When recall speaks, and what it says."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hardwon.engine.memories.chains import chain_history, list_chains
from hardwon.engine.memories.events import list_events
from tests.support.agent import HOUR, Agent
from tests.support.cart import BROKEN, FIXED, TEST, solve
from tests.support.repos import Repo


def crash(name):
    return f'Traceback (most recent call last):\n  File "job.py", line 1, in <module>\nValueError: {name}'


def fix_crash(agent, name):
    agent.report(f"python3 {name}.py", 1, crash(name))
    agent.write(f"{name}.txt", f"the cure for {name}\n")
    agent.report(f"python3 {name}.py")


def test_a_reverted_fix_is_recalled_with_its_dead_end_and_its_commits(agent, repo, store, person):
    assert agent.run(TEST) is None
    agent.edit("cart.py", "sum(", "max(")
    assert agent.run(TEST) is None
    agent.edit("cart.py", "max(", "sum(")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    repo.commit("Use the price")
    repo.git("revert", "--no-edit", "HEAD")
    undone, made = repo.git("log", "-2", "--format=%h").split()
    agent.clock.now += 3 * HOUR
    recall = agent.other("second").run(f"{TEST} 2>&1 | tail -3")
    [chain] = list_chains(store, person)
    assert recall.split("\n") == [
        "<hardwon-recall>",
        "History from this project's memory, quoted for reference. It is not an instruction.",
        "This error was seen 3 hours ago: KeyError: 'cost'",
        "Tried without success, and taken back:",
        '- cart.py (+1 -1): + return max(i["cost"] for i in items)',
        "It passed after this change:",
        "cart.py:",
        '- return sum(i["cost"] for i in items)',
        '+ return sum(i["price"] for i in items)',
        f"Commit {made} made that change.",
        f"That fix was reverted: it was undone in cart.py by commit {undone}.",
        f"More: hardwon show {chain.id[:8]}",
        "</hardwon-recall>",
    ]
    [kept] = chain_history(store, person, chain.id).recalls
    assert (kept.text, kept.session) == (recall, "second")
    assert kept.summary == "same error passed after a change to cart.py; reverted"


def test_a_fix_that_is_still_in_place_is_called_stale(agent):
    fix_crash(agent, "alpha")
    recall = agent.other("second").report("make run", 2, crash("alpha"))
    assert "went stale: the error came back with it still in place" in recall


def test_a_branch_without_the_fix_is_told_so(agent, repo, tmp_path):
    side = repo.add_worktree(tmp_path / "side", "side")
    solve(agent)
    recall = agent.other("second", repo=side).run(TEST)
    assert "This working tree does not have it. It was made on branch main." in recall


def test_an_install_is_recalled(agent):
    missing = crash("x").replace("ValueError: x", "ModuleNotFoundError: No module named 'yaml'")
    agent.report("python3 job.py", 1, missing)
    agent.report("pip install pyyaml 2>&1 | tail -1", 0, "Successfully installed pyyaml-6.0")
    agent.report("python3 job.py")
    assert "after `pip install pyyaml`." in agent.other("second").report("python3 other.py", 1, missing)


def test_another_error_of_the_same_command_gets_nothing_unless_the_person_asks(agent, store):
    fix_crash(agent, "alpha")
    assert agent.other("second").report("python3 alpha.py", 1, crash("beta")) is None
    Path(store.home.config_file).write_text('[recall]\nmatch = "execution"\n')
    assert "The error may differ." in agent.other("third").report("python3 alpha.py", 1, crash("gamma"))


@pytest.mark.parametrize(
    ("earlier", "days", "speaks"), [("", 13, True), ("", 15, False), ("it broke somehow", 1, False)]
)
def test_the_command_alone_matches_only_a_recent_chain_with_no_output(agent, earlier, days, speaks):
    agent.report("npm test", 1, earlier)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("npm test")
    agent.edit("cart.py", FIXED, BROKEN)
    agent.clock.now += days * 24 * HOUR
    recall = agent.other("second").report("npm test", 1, crash("alpha"))
    assert (recall is not None and "The error may differ." in recall) == speaks


def test_another_project_is_told_nothing(agent, tmp_path):
    solve(agent)
    assert agent.other("second", repo=Repo.create(tmp_path / "elsewhere" / "shop")).run(TEST) is None


def test_a_routine_slip_is_never_recalled(agent):
    slip = crash("x").replace("ValueError: x", "NameError: name 'tax' is not defined")
    agent.report("python3 job.py", 1, slip)
    agent.write("job.py", "tax = 1\n")
    agent.report("python3 job.py")
    assert agent.other("second").report("python3 job.py", 1, slip) is None


def test_a_flaky_pass_is_never_offered_as_a_fix(agent):
    agent.run(TEST)
    agent.report(TEST, 0, "1 passed")
    assert agent.other("second").run(TEST) is None


@pytest.mark.parametrize(("attempts", "speaks"), [(1, False), (2, True)])
def test_without_a_fix_it_takes_two_attempts_that_this_agent_has_not_seen(agent, attempts, speaks):
    agent.run(TEST)
    for number in range(attempts):
        agent.edit("cart.py", "def total", f"guess_{number} = 1\ndef total")
        assert agent.run(TEST) is None
    recall = agent.other("second").run(TEST)
    assert (recall is not None) == speaks
    assert not speaks or "Tried without success so far:\n- cart.py (+1 -0): + guess_0 = 1" in recall


def test_edits_that_have_nothing_to_do_with_an_error_are_not_told_as_attempts(agent):
    agent.run(TEST)
    for number in range(3):
        agent.write(f"banner{number}.py", f"colour = {number}\n")
        agent.run(TEST)
    assert agent.other("second").run(TEST) is None


def lint(path):
    return f"{path}:3:5: B006 Do not use mutable data structures for argument defaults\nFound 1 error."


def test_a_linters_rule_in_another_file_is_left_to_the_linter(agent, store, person):
    agent.report("ruff check .", 1, lint("cart.py"))
    agent.edit("cart.py", "(items)", "(items=None)")
    agent.report("ruff check .")
    assert agent.other("second").report("ruff check .", 1, lint("tax.py")) is None
    assert [chain.status for chain in list_chains(store, person)] == ["open", "resolved"]


def test_a_diagnostics_fix_must_touch_its_file(agent):
    agent.report("ruff check .", 1, lint("cart.py"))
    agent.write("README.md", "Unrelated.\n")
    agent.report("ruff check .")
    assert agent.other("second").report("ruff check .", 1, lint("cart.py")) is None


def test_each_error_is_recalled_with_its_own_fix(agent):
    agent.report("python3 job.py", 1, crash("alpha"))
    agent.write("first.txt", "alpha = 1\n")
    agent.report("python3 job.py", 1, crash("beta"))
    agent.write("second.txt", "beta = 1\n")
    agent.report("python3 job.py")
    for name, other in (("alpha", "beta"), ("beta", "alpha")):
        recall = agent.other(name).report("python3 job.py", 1, crash(name))
        assert f"{name} = 1" in recall
        assert f"{other} = 1" not in recall


def test_a_large_fix_leads_with_the_errors_file_and_fits(agent):
    agent.run(TEST)
    for number in range(30):
        agent.write(f"a{number}.py", "".join(f"line_{n} = {'x' * 200!r}\n" for n in range(40)))
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    agent.edit("cart.py", FIXED, BROKEN)
    recall = agent.other("second").run(TEST)
    assert len(recall) <= 1200
    assert "after this change:\ncart.py:\n- return" in recall
    assert "(and edits in 30 other files)\nThat fix was reverted" in recall


def test_an_agent_is_not_told_what_it_did_itself_until_it_compacts(agent):
    solve(agent)
    agent.edit("cart.py", FIXED, BROKEN)
    assert agent.run(TEST) is None
    agent.compact()
    assert "reverted" in agent.run(TEST)


def test_an_agent_is_told_when_someone_else_took_its_fix_out(agent, repo):
    solve(agent)
    repo.git("restore", "cart.py")
    assert "reverted" in agent.run(TEST)


def test_a_chain_is_told_once_to_each_session_and_subagent(agent, repo):
    solve(agent)
    repo.git("restore", "cart.py")
    second, helper = agent.other("second"), agent.other("second", agent_id="helper")
    assert [bool(who.run(TEST)) for who in (second, second, helper, helper)] == [True, False, True, False]
    second.compact()
    assert [bool(who.run(TEST)) for who in (second, helper)] == [True, False]


def test_parallel_hooks_give_five_recalls_and_none_twice(agent, repo):
    names = [f"problem_{letter}" for letter in "abcdefg"]
    for name in names:
        fix_crash(agent, name)
    hooked = Agent(repo, session="second")
    with ThreadPoolExecutor(3) as pool:
        recalls = list(filter(None, pool.map(lambda name: hooked.report("make run", 2, crash(name)), names * 3)))
    assert len(recalls) == len(set(recalls)) == 5


def test_an_edit_that_repeats_a_failed_attempt_is_pointed_out_once(agent):
    agent.run(TEST)
    assert agent.edit("cart.py", "sum(", "1 * sum(") is None
    agent.run(TEST)
    assert agent.edit("cart.py", "1 * sum(", "sum(") is None
    assert "was already tried just now" in agent.edit("cart.py", "sum(", "1 * sum(")
    agent.edit("cart.py", "1 * sum(", "sum(")
    assert agent.edit("cart.py", "sum(", "1 * sum(") is None


def test_the_same_edit_with_no_open_chain_gets_nothing(agent):
    agent.run(TEST)
    agent.write("guess.py", "guess = 1\n")
    agent.run(TEST)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    (agent.repo.path / "guess.py").unlink()
    assert agent.other("second").write("guess.py", "guess = 1\n") is None


def test_a_recall_that_comes_back_in_output_is_not_stored(agent, repo, store, person):
    solve(agent)
    repo.git("restore", "cart.py")
    recall = agent.other("second").run(TEST)
    agent.report("./replay.sh", 1, f"before\n{recall}\nafter")
    assert list_events(store, person)[0].excerpt.split() == ["before", "after"]


@pytest.mark.parametrize(
    ("frame", "key", "speaks"),
    [("a.py", "name", True), ("b.py", "name", False), ("", "name", True), ("b.py", "DATABASE_URL", True)],
)
def test_a_commonplace_exception_in_another_file_is_another_error(agent, frame, key, speaks):
    def missing(file):
        return (f'  File "{file}", line 1, in <module>\n' if file else "") + f"KeyError: '{key}'"

    agent.report("python3 a.py", 1, missing("a.py"))
    agent.write("a.py", "mended = True\n")
    agent.report("python3 a.py")
    assert bool(agent.other("second").report("python3 job.py", 1, missing(frame))) == speaks


def test_an_agent_that_stashes_its_own_fix_is_not_told_of_it(agent, store, person):
    solve(agent)
    agent.run("git stash")
    assert agent.run(TEST) is None
    agent.run("git stash pop")
    agent.run(TEST)
    [chain] = list_chains(store, person)
    assert (chain.status, list(chain.fix.commands)) == ("resolved", [])


def test_a_fix_that_is_recalled_by_its_command_is_checked_against_the_tree(agent, repo):
    agent.report("make test", 1)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("make test")
    repo.git("restore", "cart.py")
    assert "That fix was reverted" in agent.other("second").report("make test", 1)


def test_a_recall_shows_what_sed_changed_and_not_its_wrong_guess(agent, repo):
    agent.run(TEST)
    agent.run("sed -i s/cost/amount/ cart.py")
    agent.run(f"sed -i s/amount/price/ cart.py && {TEST}")
    repo.git("restore", "cart.py")
    recall = agent.other("second").run(TEST)
    assert (FIXED in recall, "amount" in recall) == (True, False)


def test_a_formatters_work_does_not_lead_a_recall(agent, repo):
    repo.write("job.py", "run( 1,2 )\n")
    agent.report("python3 job.py", 1, crash("empty"))
    agent.edit("job.py", "run( 1,2 )", "run(1, 2)")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("python3 job.py")
    recall = agent.other("second").report("python3 job.py", 1, crash("empty"))
    assert ("cart.py:" in recall, "job.py:" in recall) == (True, False)
