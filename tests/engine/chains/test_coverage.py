"""A check is what it covers, and an error is gone only if a run would have shown it."""

import pytest

from tests.engine.chains.parcels import FILES, SUITE, WITH_POUNDS, mend, solve

pytestmark = pytest.mark.usefixtures("parcels")

PYTEST = "FAILED tests/test_parcel.py::test_weight - KeyError: 'lb'\n1 failed, 4 passed in 0.2s"
GO = "--- FAIL: TestWeight (0.00s)\n    parcel_test.go:9: got 0, want 454\nFAIL\nFAIL\tpost/parcel\t0.1s\nFAIL"
PASSED = "5 passed in 0.2s"
GO_PASSED = "ok  \tpost/parcel\t0.1s"


@pytest.mark.parametrize(
    ("failed", "passed", "output"),
    [
        ("pytest -x -q", "pytest -q", PASSED),
        ("pytest tests/test_parcel.py", "pytest 2>&1 | tail -1", PASSED),
        ("pytest", "pytest tests/test_parcel.py", "2 passed in 0.1s"),
        ("pytest", "pytest tests/test_parcel.py::test_weight", "1 passed in 0.1s"),
        ("pytest", "pytest -k weight", "1 passed, 4 deselected in 0.1s"),
        ("pytest -q", "timeout 60 python -m pytest --tb=short", PASSED),
        ("uv run pytest", "pytest", PASSED),
        ("make test", "pytest -q", PASSED),
        ("pytest -q", "make test", f"pytest -q\n{PASSED}"),
        ("git commit -m 'Weigh in pounds'", "git commit -am 'Know the pound'", PASSED),
        ("go test -run TestWeight ./parcel", "go test ./...", GO_PASSED),
        ("go test ./...", "go test -count=1 ./parcel", GO_PASSED),
    ],
)
def test_a_run_that_covers_the_failing_test_resolves_it(agent, statuses, failed, passed, output):
    agent.report(failed, 1, GO if failed.startswith("go ") else PYTEST)
    mend(agent)
    agent.report(passed, 0, output)
    assert statuses() == ["resolved"]


@pytest.mark.parametrize(
    ("failed", "passed", "output"),
    [
        ("pytest", "pytest -k 'not weight'", "4 passed, 1 deselected in 0.1s"),
        ("pytest", "pytest tests/test_parcel.py::test_carrier", "1 passed in 0.1s"),
        ("pytest", "pytest tests/test_banner.py", "3 passed in 0.1s"),
        ("pytest", "pytest --deselect tests/test_parcel.py", "3 passed, 2 deselected in 0.1s"),
        ("pytest", "pytest --collect-only -q", "5 tests collected in 0.1s"),
        ("pytest", "QUICK=1 pytest", "4 passed, 1 skipped in 0.1s"),
        ("pytest", "timeout 5 pytest 2>&1 | tail -3", ""),
        ("pytest", "make lint", "All checks passed!"),
        ("git commit -m 'Weigh in pounds'", "git commit --no-verify -m 'Weigh in pounds'", ""),
        ("go test ./...", "go test -run TestCarrier ./parcel", GO_PASSED),
        ("go test -race ./...", "go test ./...", GO_PASSED),
    ],
)
def test_a_run_that_would_not_have_shown_it_leaves_it_open(agent, statuses, failed, passed, output):
    agent.report(failed, 1, GO if failed.startswith("go ") else PYTEST)
    agent.edit("banner.py", "red", "blue")
    agent.report(passed, 0, output)
    assert statuses() == ["open"]


def test_a_run_of_no_tests_is_no_pass(agent, statuses):
    agent.run(SUITE)
    agent.run("mv test_parcel.py parcel_checks.py")
    agent.run(SUITE)
    assert "resolved" not in statuses()


def test_a_pass_stands_although_a_later_probe_fails_the_line(agent, statuses):
    agent.run(SUITE)
    mend(agent)
    agent.run(f"{SUITE} && ls coverage.xml")
    assert statuses() == ["resolved"]


def test_one_errors_fix_is_told_while_another_test_stays_red(agent, repo):
    repo.write("parcel.py", FILES["parcel.py"].replace("post", "pigeon"))
    repo.commit("Use pigeons")
    solve(agent)
    repo.git("restore", "parcel.py")
    assert f"+ return {WITH_POUNDS}[unit]" in agent.other("second").run(SUITE)


def summary(*names):
    return "".join(f"FAILED tests/test_parcel.py::test_{name} - ValueError: no {name}\n" for name in names)


@pytest.mark.parametrize(
    ("command", "output", "is_told"),
    [
        ("pytest", f"{summary('size')}1 failed, 4 passed in 0.2s", True),
        ("pytest -x", f"{summary('size')}!!! stopping after 1 failures !!!\n1 failed in 0.2s", False),
        ("pytest | tail -2", f"{summary('size')}2 failed, 3 passed in 0.2s", False),
        ("pytest", f"{summary('size')}\n... [9000 characters truncated] ...\n\n2 failed, 3 passed in 0.2s", False),
    ],
    ids=["whole", "stopped early", "behind tail", "cut by the client"],
)
def test_an_error_that_is_only_out_of_sight_has_no_fix(agent, repo, command, output, is_told):
    both = f"{summary('size', 'weight')}2 failed, 3 passed in 0.2s"
    agent.report("pytest", 1, both)
    mend(agent)
    agent.report(command, 1, output)
    repo.git("restore", "parcel.py")
    assert ("It passed" in (agent.other("second").report("pytest", 1, both) or "")) == is_told


def test_tests_of_one_name_in_two_modules_are_two_errors(agent, repo, statuses):
    solve(agent)
    repo.write("test_letter.py", FILES["test_parcel.py"].replace('parcel.grams("lb")', '{}["lb"]'))
    assert agent.other("second").run(SUITE) is None
    assert statuses() == ["open", "resolved"]


def test_a_test_that_passes_only_alone_ends_nothing(agent, statuses):
    agent.report("pytest", 1, PYTEST)
    agent.report("pytest tests/test_parcel.py::test_weight", 0, "1 passed in 0.1s")
    assert statuses() == ["open"]


def test_an_earlier_runs_log_is_no_evidence(agent, statuses):
    mend(agent)
    agent.run(f"{SUITE} > run.log 2>&1")
    agent.run("git restore parcel.py")
    agent.run(SUITE)
    agent.edit("parcel.py", "1000}", "1000,,}")
    agent.run(f"python3 -c 'import parcel' && {SUITE} > run.log 2>&1; tail -3 run.log")
    assert statuses() == ["open"]


@pytest.mark.parametrize(
    ("plain", "mending"), [("ruff check", "ruff check --fix"), ("npm run lint", "npm run lint:fix")]
)
def test_a_linter_is_one_check_whether_or_not_it_mends(agent, chains, plain, mending):
    agent.report(mending, 1, "parcel.py:1:5: B006 Do not use mutable defaults\nFound 1 error.")
    mend(agent)
    agent.report(plain)
    agent.report(plain, 1, "banner.py:1:1: UP009 UTF-8 encoding declaration is unnecessary\nFound 1 error.")
    agent.report(mending)
    assert [(chain.status, chain.fix.commands) for chain in chains()] == [("resolved", (mending,)), ("resolved", ())]


BIOME = (
    "parcel.py format ━━━━━━━━━━\n\n  × Formatter would have printed the following content:\n\n"
    "Checked 3 files in 9ms. No fixes applied.\nFound 1 error.\n"
)
BIOME_PASSED = "Checked 3 files in 9ms. No fixes applied."
UNDEFINED = "# post/parcel\nparcel/parcel.go:9:2: undefined: pounds"


@pytest.mark.parametrize(
    ("ending", "passed", "output", "status"),
    [
        ('error: script "lint" exited with code 1', "bun run lint", "", "resolved"),
        ('error: script "lint" exited with code 1', "bun run typecheck", "", "open"),
        ("", "bun run lint", BIOME_PASSED, "resolved"),
        ("", "bun run lint", "", "open"),
        ("", "bun run typecheck", "", "open"),
    ],
)
def test_one_of_two_tasks_ends_an_error_that_it_would_have_shown(agent, statuses, ending, passed, output, status):
    agent.report("bun run lint && bun run typecheck", 1, BIOME + ending)
    mend(agent)
    agent.report(passed, 0, output)
    assert statuses() == [status]


def test_a_task_does_not_answer_for_another_that_may_run_its_tool_elsewhere(agent, statuses):
    agent.report("bun run lint:api && bun run lint:web", 1, BIOME)
    mend(agent)
    agent.report("bun run lint:api", 0, BIOME_PASSED)
    assert statuses() == ["open"]


def test_a_task_that_failed_within_another_is_not_taken_for_a_later_step(agent, chains):
    ending = 'error: script "lint" exited with code 1\nerror: script "check" exited with code 1'
    agent.report("bun run check && bun run lint", 1, BIOME + ending)
    assert [chain.command for chain in chains()] == ["bun run check"]


@pytest.mark.parametrize(
    ("failed", "passed", "output", "status"),
    [
        ("go build ./...", "make test", GO_PASSED, "resolved"),
        ("go build ./...", "go test ./parcel", GO_PASSED, "resolved"),
        ("go test ./parcel -run TestWeight", "mise run test 2>&1 | tail -20", GO_PASSED, "resolved"),
        ("go build ./...", "go test ./banner", "ok  \tpost/banner\t0.1s", "open"),
        ("go build -tags=fuse ./...", "make test", GO_PASSED, "open"),
        ("GOOS=windows go build ./...", "make test", GO_PASSED, "open"),
        ("go vet ./...", "make test", GO_PASSED, "open"),
    ],
)
def test_go_tests_that_pass_have_compiled_their_package(agent, statuses, failed, passed, output, status):
    agent.report(failed, 1, UNDEFINED)
    mend(agent)
    agent.report(passed, 0, output)
    assert statuses() == [status]


def test_an_open_chain_leads_with_an_error_that_is_still_there(agent, chains):
    agent.report("ruff check", 1, "parcel.py:1:5: B006 Mutable default\nbanner.py:1:1: B018 Useless\nFound 2 errors.")
    mend(agent)
    agent.report("ruff check parcel.py")
    agent.report("ruff check", 1, "banner.py:1:1: B018 Useless\nFound 1 error.")
    assert [(chain.status, chain.errors[0]) for chain in chains()] == [("open", "banner.py: B018 Useless")]
