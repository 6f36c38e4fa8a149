"""Chains, from real commands in real repositories."""

import pytest

from hardwon.engine.chains.fix_checks import check_fixes
from hardwon.engine.memories.chains import chain_history
from hardwon.engine.memories.events import list_events
from tests.support.agent import HOUR
from tests.support.cart import BROKEN, FIXED, TEST, solve


def changed_lines(chain):
    lines = (line for change in chain.fix.files for line in change.diff.split("\n"))
    return [line[0] + line[1:].strip() for line in lines if line[:1] in ("+", "-")]


THE_FIX = ['-return sum(i["cost"] for i in items)', '+return sum(i["price"] for i in items)']


def test_a_failure_opens_a_chain_that_other_spellings_join(agent, chains):
    agent.run(TEST)
    agent.run(f"{TEST} 2>&1 | tail -5")
    agent.run("python3 -B ./test_cart.py")
    [chain] = chains()
    assert (chain.status, chain.command, chain.failures, chain.fix) == ("open", TEST, 3, None)
    assert chain.errors == ("KeyError: 'cost'",)


def test_a_pass_after_an_edit_resolves_it(agent, chains, store, person):
    solve(agent)
    [chain] = chains()
    assert (chain.status, changed_lines(chain)) == ("resolved", THE_FIX)
    assert [event.chain for event in list_events(store, person)] == [chain.id] * 3


def test_an_attempt_that_still_stands_is_part_of_the_fix_behind_its_core(agent, chains, store, person):
    agent.run(TEST)
    agent.write("conftest.py", "import cart\n")
    agent.run(TEST)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    [chain] = chains()
    assert [change.path for change in chain.fix.files] == ["cart.py", "conftest.py"]
    steps = chain_history(store, person, chain.id).steps
    assert [(step.role, step.remark, [f.path for f in step.files]) for step in steps] == [
        ("fail", "first failure", []),
        ("fail", "same error", ["conftest.py"]),
        ("pass", "", ["cart.py"]),
    ]


def test_a_fix_starts_from_the_broken_line_and_not_from_a_wrong_guess(agent, chains):
    agent.run(TEST)
    agent.edit("cart.py", BROKEN, 'i["amount"]')
    agent.run(TEST)
    agent.edit("cart.py", 'i["amount"]', FIXED)
    agent.run(TEST)
    [chain] = chains()
    assert (chain.errors, changed_lines(chain)) == (("KeyError: 'cost'", "KeyError: 'amount'"), THE_FIX)


def test_taking_a_failed_attempt_back_is_no_part_of_the_fix(agent, chains):
    agent.run(TEST)
    agent.edit("test_cart.py", "\n\n", "\nimport os\n\n")
    agent.run(TEST)
    agent.edit("test_cart.py", "import os\n", "")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    assert changed_lines(chains()[0]) == THE_FIX


@pytest.mark.parametrize("committed", [False, True])
def test_a_change_made_in_an_editor_is_the_fix(agent, repo, chains, committed):
    repo.write("notes.txt", "already dirty\n")
    agent.run(TEST)
    repo.write("cart.py", repo.read("cart.py").replace(BROKEN, FIXED))
    if committed:
        repo.commit("Mend it")
    agent.run(TEST)
    assert changed_lines(chains()[0]) == THE_FIX


def test_an_editor_and_the_edit_tool_in_one_file_sum_once(agent, repo, chains):
    repo.write("cart.py", "# Totals.\n" + repo.read("cart.py"))
    agent.run(TEST)
    agent.edit("cart.py", BROKEN, 'i["prise"]')
    repo.write("cart.py", repo.read("cart.py").replace("prise", "price"))
    agent.run(TEST)
    assert changed_lines(chains()[0]) == THE_FIX


def test_sed_in_the_passing_line_is_the_fix(agent, chains):
    agent.run(TEST)
    agent.run(f"sed -i s/cost/price/ cart.py && {TEST}")
    [chain] = chains()
    assert (changed_lines(chain), chain.fix.commands) == (THE_FIX, ())


def test_an_edit_that_git_took_back_is_no_part_of_the_fix(agent, repo, chains):
    agent.run(TEST)
    agent.edit("test_cart.py", "1 passed", "all passed")
    repo.git("checkout", "test_cart.py")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    assert changed_lines(chains()[0]) == THE_FIX


def test_an_install_is_a_fix(agent, chains):
    agent.report("pytest", 2, "E   ModuleNotFoundError: No module named 'yaml'\n1 error in 0.1s")
    agent.report("pip install pyyaml")
    agent.report("pytest", 0, "3 passed in 0.1s")
    [chain] = chains()
    assert (chain.status, chain.fix.commands, chain.fix.files) == ("resolved", ("pip install pyyaml",), ())


def test_a_command_is_no_part_of_its_own_fix_and_nor_is_what_follows_it(agent, chains):
    agent.report("make migrate", 2, "ValueError: no such column")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("make migrate && rm -f dump.sql")
    assert (changed_lines(chains()[0]), chains()[0].fix.commands) == (THE_FIX, ())


def test_a_pass_with_nothing_changed_is_flaky(agent, chains):
    agent.run(TEST)
    agent.run("git status && cat cart.py")
    agent.repo.write("__pycache__/cart.pyc", "litter")
    agent.report(TEST, 0, "1 passed")
    assert [(chain.status, chain.fix) for chain in chains()] == [("flaky", None)]


@pytest.mark.parametrize("command", ["./prepare.sh", "npm run lint:fix", "ruff check --fix ."])
def test_a_command_that_may_have_changed_something_is_the_fix_where_nothing_else_did(agent, chains, command):
    agent.run(TEST)
    agent.report(command)
    agent.report(TEST, 0, "1 passed")
    assert [(chain.status, chain.fix.commands) for chain in chains()] == [("resolved", (command,))]


def test_an_unknown_wrapper_around_the_check_is_no_fix(agent, chains):
    agent.report("npm run lint", 1)
    agent.report("quiet npm run lint")
    agent.report("npm run lint")
    assert [(chain.status, chain.fix) for chain in chains()] == [("resolved", None)]


def test_outside_git_a_pass_is_never_called_flaky(agent, repo, chains):
    (repo.path / ".git").rename(repo.path.parent / "away")
    agent.run(TEST)
    agent.report(TEST, 0, "1 passed")
    assert [(chain.status, chain.fix) for chain in chains()] == [("resolved", None)]


def test_the_same_error_with_the_fix_in_place_is_stale_until_fixed_again(agent, repo, chains, store, person):
    solve(agent)
    later = agent.other("second")
    repo.write("cart.py", repo.read("cart.py") + '\n\ntotal([]) or {}["cost"]\n')
    later.run(TEST)
    [chain] = chains()
    assert (chain.status, chain.failures) == ("stale", 2)
    later.edit("cart.py", ' or {}["cost"]', "")
    later.run(TEST)
    [chain] = chains()
    assert (chain.status, changed_lines(chain)) == ("resolved", ['-total([]) or {}["cost"]', "+total([])"])
    assert [step.role for step in chain_history(store, person, chain.id).steps] == ["fail", "pass"] * 2


def test_another_error_from_the_same_command_is_a_new_chain(agent, statuses):
    solve(agent)
    agent.edit("test_cart.py", "== 2", "== 2 / 0")
    agent.run(TEST)
    assert statuses() == ["open", "resolved"]


UNDOINGS = {
    "an edit": lambda agent: agent.edit("cart.py", FIXED, BROKEN),
    "git restore": lambda agent: agent.run("git restore cart.py"),
    "git checkout": lambda agent: agent.run("git checkout -- ."),
    "git reset": lambda agent: (agent.repo.commit("Fix"), agent.run("git reset --hard HEAD~1")),
    "git revert": lambda agent: (agent.repo.commit("Fix"), agent.run("git revert --no-edit HEAD")),
    "sed": lambda agent: agent.run("sed -i s/price/cost/ cart.py"),
}


@pytest.mark.parametrize("undo", UNDOINGS.values(), ids=UNDOINGS)
def test_undoing_the_fix_reverts_it_and_that_outranks_stale(agent, statuses, undo):
    solve(agent)
    undo(agent)
    assert statuses() == ["reverted"]
    agent.other("second").run(TEST)
    assert statuses() == ["reverted"]


def test_a_revert_that_no_hook_saw_is_found_in_the_tree(agent, repo, store, person, chains):
    solve(agent)
    repo.git("restore", "cart.py")
    check_fixes(store, person.place)
    check_fixes(store, person.place)
    [chain] = chains()
    assert (chain.status, chain.standing.startswith("undone in cart.py on ")) == ("reverted", True)
    assert sum(event.outside for event in list_events(store, person)) == 1


def test_a_revert_is_judged_on_content_and_not_on_names(agent, repo, statuses):
    repo.write("cart.py", repo.read("cart.py") + "\n\n\n\nLIMIT = 1\n")
    solve(agent)
    repo.commit("Fix")
    agent.edit("cart.py", "LIMIT = 1", "LIMIT = 2")
    agent.run("git commit -qam 'Revert \"Fix\"' && git checkout cart.py")
    assert statuses() == ["resolved"]


def test_undoing_part_of_a_fix_is_no_revert(agent, statuses):
    agent.run(TEST)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.edit("test_cart.py", "1 passed", "1 test passed")
    agent.run(TEST)
    agent.edit("cart.py", FIXED, BROKEN)
    assert statuses() == ["resolved"]
    agent.edit("test_cart.py", "1 test passed", "1 passed")
    assert statuses() == ["reverted"]


def test_putting_the_fix_back_or_passing_without_it_ends_the_revert(agent, statuses):
    solve(agent)
    agent.run("git stash")
    assert statuses() == ["reverted"]
    agent.run("git stash pop")
    assert statuses() == ["resolved"]
    agent.edit("cart.py", FIXED, BROKEN)
    agent.edit("test_cart.py", '"price"', '"cost"')
    agent.run(TEST)
    assert statuses() == ["resolved"]


def test_a_branch_that_never_had_the_fix_is_no_revert_and_not_stale(agent, repo, statuses):
    repo.git("branch", "old")
    solve(agent)
    repo.commit("Fix")
    later = agent.other("second")
    later.run("git checkout -q old")
    later.run(TEST)
    assert statuses() == ["open", "resolved"]


def test_a_revert_on_a_branch_that_had_the_fix_counts(agent, repo, statuses):
    solve(agent)
    repo.commit("Fix")
    repo.git("checkout", "-qb", "next")
    repo.git("revert", "--no-edit", "HEAD")
    agent.other("second").run(TEST)
    assert statuses() == ["reverted"]


def test_a_pass_in_another_worktree_resolves_nothing(agent, repo, tmp_path, statuses):
    other = agent.other(repo=repo.add_worktree(tmp_path / "side", "side"))
    agent.run(TEST)
    other.edit("cart.py", BROKEN, FIXED)
    other.run(TEST)
    assert statuses() == ["open"]


@pytest.mark.parametrize(
    ("session", "hours", "expected"),
    [("second", 11, "resolved"), ("second", 13, "open"), ("first", 48, "resolved")],
)
def test_a_pass_counts_in_the_same_session_or_within_twelve_hours(agent, statuses, session, hours, expected):
    agent.run(TEST)
    agent.clock.now += hours * HOUR
    later = agent.other(session)
    later.edit("cart.py", BROKEN, FIXED)
    later.run(TEST)
    assert statuses() == [expected]


def test_a_chain_left_open_takes_the_next_ones_resolution(agent, chains):
    agent.run(TEST)
    agent.clock.now += 13 * HOUR
    solve(agent.other("second"))
    assert [(chain.status, changed_lines(chain)) for chain in chains()] == [("resolved", THE_FIX)] * 2


def test_a_pass_with_the_work_stashed_resolves_nothing(agent, repo, statuses):
    repo.write("cart.py", repo.read("cart.py").replace(BROKEN, FIXED))
    repo.commit("Fix")
    agent.edit("cart.py", FIXED, BROKEN)
    agent.run(TEST)
    agent.run(f"git stash -q && {TEST}; git stash pop -q")
    agent.run("git stash")
    agent.run(TEST)
    assert statuses() == ["open"]


GO_FAILURE = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 1, want 2\nFAIL\nFAIL\tshop/cart\t0.1s\nFAIL"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        (
            "go test -v -run TestTotal ./cart",
            "--- PASS: TestTotal (0.00s)\nPASS\nok  \tshop/cart\t0.1s",
            "resolved",
        ),
        ("go test ./cart", "ok  \tshop/cart\t0.1s", "resolved"),
        ("go test -run Total ./cart", "ok  \tshop/cart\t0.1s", "resolved"),
        ("go test -run TestOther ./cart", "ok  \tshop/cart\t0.1s", "open"),
        ("go test ./tax", "ok  \tshop/tax\t0.1s", "open"),
    ],
)
def test_another_command_resolves_it_by_naming_the_test_as_passed(agent, statuses, command, output, expected):
    agent.report("make test", 2, GO_FAILURE)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report(command, 0, output)
    assert statuses() == [expected]


def test_a_broken_build_does_not_count_as_the_test_having_passed(agent, chains):
    agent.report("go test ./...", 1, GO_FAILURE)
    agent.write("a.go", "first\n")
    agent.report("go test ./...", 1, "# shop/cart\n./a.go:1:1: undefined: x\nFAIL\tshop/cart [build failed]")
    agent.write("b.go", "second\n")
    agent.report("go test ./...", 0, "ok  \tshop/cart\t0.1s")
    recall = agent.other("second").report("go test ./...", 1, GO_FAILURE)
    assert "+ first" in recall
    assert "+ second" in recall


def test_each_step_of_a_line_is_its_own_execution(agent, chains):
    agent.report("ruff check . && go test ./...", 1, "All checks passed!\n" + GO_FAILURE)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("ruff check .", 0, "All checks passed!")
    assert [(chain.command, chain.status) for chain in chains()] == [("go test ./...", "open")]
    agent.report("go vet ./... && go test ./...")
    assert chains()[0].status == "resolved"


@pytest.mark.parametrize(
    "command",
    [
        "ls nope",
        "cat nope.py",
        "pytestx -q",
        "false",
        "cd nope && pytest",
        "python3 -c '1/0'",
        "git show nope",
        "rm .git/index.lock",
    ],
)
def test_probes_and_typos_are_events_but_not_chains(agent, chains, store, person, command):
    agent.run(command)
    assert [event.outcome for event in list_events(store, person)] == ["failed"]
    assert chains() == []


def test_a_silent_failure_is_a_chain_if_it_is_a_check_or_later_passes_after_a_change(agent, chains):
    agent.report("npm test", 1)
    agent.report("./deploy.sh", 1)
    agent.report("./other.sh", 1)
    agent.report("./other.sh")
    assert [chain.command for chain in chains()] == ["npm test"]
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("./deploy.sh")
    assert [(chain.command, chain.status) for chain in chains()] == [
        ("./deploy.sh", "resolved"),
        ("npm test", "open"),
    ]


def test_a_silent_failure_is_never_flaky_or_stale(agent, statuses):
    agent.report("npm test", 1)
    agent.report("npm test")
    agent.report("npm test", 1)
    agent.edit("cart.py", BROKEN, FIXED)
    agent.report("npm test")
    agent.report("npm test", 1)
    assert statuses() == ["open", "resolved", "resolved"]


def test_a_summary_that_cuts_the_assertion_joins_the_same_chain(agent, repo, chains):
    name = "test_a_total_with_a_name_that_is_long_enough_to_fill_the_whole_summary_line"
    repo.write("test_long.py", f"def {name}():\n    assert 1 + 1 == 3\n")
    agent.run("pytest -q -p no:cacheprovider test_long.py | tail -2")
    agent.run("python3 -m pytest -p no:cacheprovider test_long.py")
    [chain] = chains()
    assert chain.errors == (f"test_long.py::{name}: assert (1 + 1) == 3",)


def test_a_fix_that_was_committed_on_a_new_branch_is_not_reverted_on_the_old_one(agent, statuses):
    solve(agent)
    agent.run("git checkout -q -b next && git commit -qam Fix")
    agent.run("git checkout -q main")
    assert statuses() == ["resolved"]
    assert "This working tree does not have it" in agent.other("second").run(TEST)
    assert statuses() == ["open", "resolved"]


def test_a_runs_own_log_is_no_part_of_its_fix(agent, chains):
    agent.run(f"{TEST} > result.txt 2>&1; tail result.txt")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(f"{TEST} > second.txt")
    assert [change.path for change in chains()[0].fix.files] == ["cart.py"]


def test_a_fix_is_found_across_the_first_commit(agent, repo, chains):
    repo.git("update-ref", "-d", "HEAD")
    agent.run(TEST)
    repo.write("cart.py", repo.read("cart.py").replace(BROKEN, FIXED))
    repo.commit("Add the cart")
    agent.run(TEST)
    assert changed_lines(chains()[0]) == THE_FIX


@pytest.mark.parametrize("name", ["my notes/größe.txt", 'größe "a".txt'])
def test_a_change_is_found_whatever_the_file_is_called(agent, repo, chains, name):
    repo.write(name, "old\r\n")
    repo.commit("Add a note")
    agent.run(TEST)
    repo.write(name, "new\r\n")
    agent.report(TEST)
    assert changed_lines(chains()[0]) == ["-old", "+new"]


def test_chores_are_no_part_of_a_fix_that_changed_a_file(agent, chains):
    agent.run(TEST)
    agent.report("source .venv/bin/activate && ruff check .")
    agent.report("rm -f /tmp/scratch.txt")
    agent.edit("cart.py", BROKEN, FIXED)
    agent.run(TEST)
    assert not chains()[0].fix.commands


def test_entering_the_same_environment_again_is_no_fix(agent, chains):
    enter = "source .venv/bin/activate &&"
    agent.report(f"{enter} pytest", 1, "FAILED test_a.py::test_x - assert 1 == 2")
    agent.report(f"{enter} ruff check .")
    agent.report(f"{enter} pytest")
    assert chains()[0].fix is None


def test_code_typed_into_a_line_rules_out_flaky(agent, statuses):
    agent.run(TEST)
    agent.report("python3 -c 'import db; db.reset()'")
    agent.report(TEST)
    assert statuses() == ["resolved"]


@pytest.mark.parametrize(("second", "folder"), [("npm test", "api/"), ("pytest", "")])
def test_an_error_names_its_file_from_where_its_own_step_ran(agent, chains, second, folder):
    agent.report(f"cd api && pytest && cd ../web && {second}", 1, "FAILED test_a.py::test_x - assert 1 == 2")
    assert chains()[0].errors == (f"{folder}test_a.py::test_x: assert 1 == 2",)
