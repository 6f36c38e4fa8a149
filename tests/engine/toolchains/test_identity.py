import json
from pathlib import Path

import pytest

from hardwon.engine.toolchains.read import read_output

PAYLOADS = Path(__file__).parents[2] / "recorded" / "claude-payloads"


def only_error(output, **where):
    (error,) = read_output(output, **where).errors
    return error


def raised(message):
    return only_error(f'  File "app.py", line 3, in <module>\nRuntimeError: {message}\n')


def test_a_traceback_and_its_tail_are_one_error():
    whole = json.loads((PAYLOADS / "04-shell-fail.json").read_text())["error"]
    tail = json.loads((PAYLOADS / "06-shell-fail-masked-by-tail.json").read_text())["tool_response"]["stdout"]
    first, second = (only_error(output, root="/home/dev/shop") for output in (whole, tail))
    assert (first.text, first.path, first.identity) == ("KeyError: 'cost'", "cart.py", second.identity)
    assert whole.split("\n")[first.line] == "KeyError: 'cost'"


@pytest.mark.parametrize(
    "names",
    [
        "pytest/long pytest/short pytest/line pytest/verbose pytest/xdist pytest/subfolder",
        "pytest/collection pytest/conftest python/missing-module",
        "pytest/syntax python/syntax",
        "unittest/plain unittest/verbose",
        "ruff/full ruff/concise",
        "go-test/plain go-test/verbose",
        "go-build/undefined go-build/subfolder go-build/vet-undefined golangci-lint/typecheck",
        "go-build/undefined go-test/build-failed",
        "cargo/build cargo/short",
        "tsc/plain tsc/pretty",
        "vitest/verbose vitest/head",
        "node-test/tap node-test/spec",
        "node/missing-module node/missing-package",
        "pnpm/recursive task-runner/turbo",
        "javac/symbol maven/compile gradle/compile",
        "maven-test/plain gradle-test/full",
        "cc/header make/recipe",
        "minitest/plain minitest/verbose",
        "rspec/plain rspec/documentation",
        "rspec/load ruby/missing-library",
        "phpunit/load php/syntax",
        "shellcheck/plain shellcheck/gcc",
        "ctest/plain ctest/tail",
        "bun-test/plain bun-test/agent",
        "playwright/list playwright/line",
        "dotnet/errors dotnet/run",
        "dotnet-test/plain dotnet-test/verbose",
        "shell/bash shell/zsh shell/dash shell/fish make/no-program",
    ],
)
def test_one_error_has_one_identity_under_every_command(names, sample_named):
    first, *others = ({e.identity for e in sample_named(name).read().errors} for name in names.split())
    assert first
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("pytest/long", "pytest/tail"),
        ("go-test/plain", "go-test/grep"),
        ("rspec/plain", "rspec/tail"),
        ("ctest/output", "ctest/tail"),
        ("playwright/list", "playwright/tail"),
        ("maven-test/namesakes", "maven-test/tail"),
        ("gradle-test/full", "gradle-test/plain"),
    ],
)
def test_a_summary_that_cuts_the_assertion_matches_the_outline(whole, cut, sample_named):
    errors = sample_named(cut).read().errors
    assert {e.identity for e in errors} == {e.outline for e in sample_named(whole).read().errors}
    assert all(error.identity == error.outline for error in errors)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("bad at a.py:12:3", "bad at a.py:99:1"),
        ("bad (line 219)", "bad (line 7)"),
        ("gave up after 1.52s", "gave up after 30.1s"),
        ("took 15ms", "took 212ms"),
        ("at 2026-01-06T14:11:05.123Z", "at 2026-03-07T09:00:59.9Z"),
        ("<Cart object at 0x7f3a2c1d0e50>", "<Cart object at 0x10a4be2d0>"),
        ("pid 4121 died", "pid 77 died"),
        ("dial 127.0.0.1:43121", "dial 127.0.0.1:50210"),
        ("no job 3f2b8c1e-1111-4222-8333-abcdefabcdef", "no job 00000000-aaaa-4bbb-8ccc-000000000001"),
        ("no commit 163270c", "no commit 7c5eb62"),
        ("no '/tmp/pytest-of-a/pytest-3/x0/db.json'", "no '/private/var/folders/k2/T/pytest-9/db.json'"),
    ],
)
def test_what_varies_between_runs_is_no_part_of_an_identity(first, second):
    assert raised(first).identity == raised(second).identity


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("assert 3 == 4", "assert 5 == 4"),
        ("assert 1234567 == 1", "assert 1234568 == 1"),
        ("assert 0.25 == 1", "assert 0.35 == 1"),
        ("assert 'line 1' == ''", "assert 'line 2' == ''"),
        ("got 0xff", "got 0xfe"),
        ("got 5s, want 10s", "got 6s, want 10s"),
        ("dial 127.0.0.1:5432", "dial 127.0.0.1:6379"),
        ("no '/tmp/a1/db.json'", "no '/tmp/a1/log.txt'"),
    ],
)
def test_values_are_part_of_an_identity(first, second):
    assert raised(first).identity != raised(second).identity


def test_a_bare_exception_is_known_by_where_it_was_raised():
    places = [("a.py", 1, "load"), ("a.py", 9, "load"), ("a.py", 1, "save"), ("b.py", 1, "load")]
    found = [only_error('  File "{}", line {}, in {}\nAssertionError'.format(*p)).identity for p in places]
    assert found[0] == found[1]
    assert len(set(found)) == 3


def test_a_rule_matches_across_files_but_not_across_findings():
    unchecked = "{}.go:1:2: Error return value of `{}` is not checked (errcheck)"
    first, moved, other = (
        only_error(unchecked.format(*parts)) for parts in [("a", "os.Remove"), ("b", "os.Remove"), ("a", "os.Chdir")]
    )
    assert first.identity != moved.identity
    assert first.rule == moved.rule != other.rule


def test_a_rule_drops_the_files_own_names_but_not_a_missing_modules():
    repeated = "a.go:1:2: string `{}` has {} occurrences, make it a constant (goconst)"
    assert only_error(repeated.format("user", 5)).rule == only_error(repeated.format("text", 3)).rule
    missing = "a.ts(1,2): error TS2307: Cannot find module '{}'."
    assert only_error(missing.format("react")).rule != only_error(missing.format("zod")).rule
    assert only_error("a.go:1:2: undefined: rate").rule == ""


GO = "--- FAIL: TestAdd (0.00s)\n    add_test.go:5: got 1, want 2\nFAIL\nFAIL\tshop/{}\t0.1s\n"
UNITTEST = (
    "FAIL: test_add ({0}.test_add.T.test_add)\nTraceback (most recent call last):\n"
    '  File "{0}/test_add.py", line 3, in test_add\nAssertionError: 1 != 2\n\n'
)
JEST = "FAIL {}/add.test.js\n  ● adds\n\n    expect(received).toBe(expected)\n\n"
VITEST = " FAIL  {}/add.test.js > adds\nAssertionError: expected 1 to be 2\n\n"
MOCHA = "  1 failing\n\n  1) adds:\n     Error: no\n      at Context.<anonymous> ({}/add.js:3:1)\n\n"
NODE = "not ok 1 - adds\n  ---\n  location: '{}/add.test.js:3:1'\n  error: 'no'\n  ...\n"
CARGO = "     Running tests/{0}.rs (target/debug/deps/{0}-1f)\n\nrunning 1 test\ntest adds ... FAILED\n\n"
MAVEN = "[ERROR] adds({}.AddTest)  Time elapsed: 0 s  <<< FAILURE!\njava.lang.AssertionError: no\n\n"
BUN = "{}/add.test.ts:\nerror: no\n(fail) adds [0.31ms]\n\n"
PLAYWRIGHT = "  1) [chromium] › {}/add.spec.js:4:3 › adds ───\n\n    Error: no\n\n"
RSPEC = "rspec ./{}/add_spec.rb:4 # adds\n"
MINITEST = "  1) Failure:\n{}::AddTest#test_add [add_test.rb:4]:\nExpected: 2\n\n"
PHPUNIT = "1) {}\\AddTest::testAdd\nFailed asserting that 3 is identical to 4.\n\n"
DOTNET = "  Failed {}.AddTests.Adds [2 ms]\n  Error Message:\n   no\n  Stack Trace:\n"
PYTEST = "FAILED {}/test_add.py::test_add - assert 1 == 2\n"


@pytest.mark.parametrize(
    "report",
    [GO, UNITTEST, JEST, VITEST, MOCHA, NODE, CARGO, MAVEN, PYTEST, BUN, PLAYWRIGHT, RSPEC, MINITEST, PHPUNIT, DOTNET],
)
def test_tests_of_one_name_in_two_places_are_two_errors(report):
    first, second = read_output(report.format("cart") + report.format("tax")).errors
    assert not {first.identity, first.subjects[0]} & {second.identity, second.outline, second.subjects[0]}
    assert first.test_name == second.test_name
    assert "cart" in first.test_group
    assert "tax" in second.test_group
    assert only_error(report.format("tax")).identity == second.identity


def test_a_unittest_is_one_error_however_its_module_was_imported():
    whole = UNITTEST.format("tests")
    assert only_error(whole).identity == only_error(whole.replace("(tests.", "(")).identity
