import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardwon.engine.toolchains.read import read_output
from hardwon.engine.toolchains.supported import all_readers

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 1\n'


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ("", None),
        ('  File "a.py", line 3, in load\n    read()\nKeyError: 1\nWrote 3 rows', None),
        ('  File "a.py", line 3, in load\n    read()\nKeyError: 1', "failed"),
        ("Exit Code: 7\nerror: only a log line\n2 failed uploads", None),
        ("--- PASS: TestA (0.00s)\nPASS", None),
        ("ok  \tshop/a\t0.1s\n=== RUN   TestB", None),
        ("ok  \tshop/a\t0.1s\nFAIL", "failed"),
        ("main.go:12: error: logged\nok  \tshop/a\t0.1s", "passed"),
        ("test result: ok. 1 passed; 0 failed\n\nrunning 3 tests\n", None),
        ("All checks passed!\n=== test session starts ===", None),
        ("[lint] 0 issues.\n[test] === RUN   TestA\n[lint] done", None),
        ("0 issues.\n[test] ERROR task failed", "failed"),
        ("3 passed, 1 xfailed, 2 warnings in 0.10s", "passed"),
        ("= 3 passed, 1 error in 62.10s (0:01:02) =", "failed"),
        ("no tests ran in 0.01s", None),
        (TRACEBACK + "3 passed in 0.10s", "passed"),
        ("All checks passed!\n" + TRACEBACK, "failed"),
        ("sh: 1: lsof: not found\nok  \tshop/a\t0.1s", "passed"),
        ("Exception ignored in: <function f>\n" + TRACEBACK.replace("<module>", "__del__"), None),
        ("child process exited with code 1\n3 passed in 0.10s", "passed"),
        ("Found 2 errors (2 fixed, 0 remaining).", "passed"),
    ],
)
def test_verdict_is_a_runners_own_word(output, verdict):
    reading = read_output(output)
    assert reading.verdict == verdict
    assert verdict == "failed" or not reading.errors


@pytest.mark.parametrize(
    "output",
    [
        "[lint] ERROR task failed",
        "make: *** [Makefile:2: test] Error 1",
        "npm error code 1\nnpm error command failed",
        "exit status 1",
        "error Command failed with exit code 1.",
        "error: could not compile `shop` (lib) due to 2 previous errors",
    ],
)
def test_a_wrapper_gives_a_verdict_but_no_error(output):
    reading = read_output(output, failed=True)
    assert (reading.verdict, reading.errors) == ("failed", [])


def test_signs_name_the_task_then_the_program_then_the_step():
    output = "[unit] ok  \tshop/a\t0.1s\n[style] 1 issues:\n[style] ERROR task failed"
    assert read_output(output).failure_hints == ["style", "golangci-lint", "lint"]


def test_interleaved_tasks_are_read_apart():
    output = "[a] --- FAIL: TestA (0s)\n[b] --- FAIL: TestB (0s)\n[a]     a_test.go:1: got 1, want 2\n"
    assert [e.text for e in read_output(output).errors] == ["TestB failed", "TestA: got 1, want 2"]


def test_a_go_log_line_never_stands_for_the_assertion():
    output = "--- FAIL: TestA (0s)\n    a_test.go:1: Phase 1: should start\n    a_test.go:2: pay (should be 4)\n"
    assert [error.text for error in read_output(output).errors] == ["TestA failed"]


def test_a_tail_of_verbose_go_output_keeps_the_assertion(sample_named):
    sample = sample_named("go-test/verbose")
    tail = sample.output.partition("=== RUN   TestTotal\n")[2]
    assert sample.read(tail).errors[0].identity == sample.read().errors[0].identity


@pytest.mark.parametrize(
    ("failing", "passing"),
    [
        ("go-test/plain", "ok  \texample.com/shop/cart\t0.1s"),
        ("go-test/plain", "--- PASS: TestTotal (0.00s)\nFAIL\texample.com/shop/cart\t0.1s"),
        ("pytest/first", "tests/test_cart.py ....   [100%]"),
        ("pytest/first", "tests/test_cart.py::test_total PASSED   [100%]"),
        ("unittest/plain", "test_price (test_unit.CartTest) ... ok"),
        ("jest/plain", "PASS j/cart.test.js"),
        ("vitest/verbose", " ✓ v/cart.test.mjs > cart > adds up 2ms"),
        ("cargo-test/plain", "  Running unittests src/lib.rs (target/debug/deps/shop-1f)\ntest tests::adds_up ... ok"),
        ("gradle-test/plain", "CartTest > addsUp() PASSED"),
    ],
)
def test_a_pass_spells_a_test_as_its_failure_does(failing, passing, sample_named):
    (name,) = read_output(passing).passed
    assert name in sample_named(failing).read().errors[0].subjects


def test_an_import_cycle_is_the_same_wherever_it_is_entered():
    inside = "package a\n\timports b from a.go\n\timports a from b.go: import cycle not allowed"
    outside = "package main\n\timports b\n\timports a\n\timports b: import cycle not allowed"
    texts = {read_output(output).errors[0].text for output in (inside, outside)}
    assert texts == {"import cycle not allowed: a, b"}


def test_errors_text_and_names_are_bounded():
    errors = read_output("".join(f"a{n}.go:1:2: undefined: {'x' * 5000}\n" for n in range(30))).errors
    assert [len(error.text) for error in errors] == [240] * 20
    passed = read_output("".join(f"--- PASS: Test{n} (0s)\n" for n in range(500)) + "ok  \tshop\t1s").passed
    assert (len(passed), passed[0]) == (200, "shop")


@pytest.mark.parametrize(("line", "loaded"), [("git status && ls | head", ""), ("pytest -q", "pytest python")])
def test_a_passing_call_loads_only_the_toolchains_that_it_needs(line, loaded):
    code = (
        "import sys\n"
        "from hardwon.engine.shell import outcome, reduce\n"
        "steps = reduce.reduce_line(sys.argv[1], '/p')[1]\n"
        "assert outcome.decide_outcome(steps, 0, '3 passed in 0.1s', None, benign=False).outcome == 'passed'\n"
        "print(*sorted(name.rpartition('.')[2] for name in sys.modules if '.supported.' in name))"
    )
    result = subprocess.run([sys.executable, "-c", code, line], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == loaded


@pytest.mark.parametrize(
    ("output", "lists_every_error"),
    [
        ("a.py:1:1: F821 Undefined name `a`\na.py:2:1: F821 Undefined name `a`\nFound 2 errors.", True),
        ("a.py:1:1: F821 Undefined name `a`\na.py:1:1: F821 Undefined name `a`\nFound 2 errors.", False),
        ("".join(f"a{n}.py:1:1: F821 Undefined name `a`\n" for n in range(21)) + "Found 21 errors.", False),
        ("a.py:1:1: F821 Undefined name `a`", None),
        ("All checks passed!\n0 issues.\n--- FAIL: TestA (0s)\nFAIL", None),
        ("FAIL a.test.js\n  ● adds\n\n    no\n\nTest Suites: 2 failed, 2 total\nTests: 1 failed, 1 total", False),
    ],
)
def test_a_list_of_errors_is_whole_only_by_its_tools_own_count(output, lists_every_error):
    assert read_output(output).lists_every_error is lists_every_error


def test_an_error_names_its_reader_and_a_runner_comes_before_its_wrapper():
    reading = read_output("npm error code 1\nsrc/a.c:1:2: error: no\nmake: *** [Makefile:2: all] Error 1")
    assert reading.tools == ["cc", "npm", "make"]
    assert [error.tool for error in reading.errors] == ["cc"]
    assert [error.tool for error in read_output("fatal: not a git repository", failed=True).errors] == [""]


def test_a_failure_after_thousands_of_passes_is_read():
    output = "a.test.ts:\n" + "".join(f"(pass) t{n}\n" for n in range(3000)) + "error: no\n(fail) last\n"
    assert [error.text for error in read_output(output).errors] == ["last: no"]


def check_sound(output, failed):
    reading = read_output(output, root="/home/dev/shop", directory="web", failed=failed)
    assert len({error.identity for error in reading.errors}) == len(reading.errors) <= 20
    for error in reading.errors:
        assert 0 <= error.line <= output.count("\n")
        assert 0 < len(error.text) <= 240
        assert "\n" not in error.text


NEEDLES = [needle for reader in all_readers() for needle in reader.needles]


@given(st.lists(st.text() | st.sampled_from([*NEEDLES, "\n", "\ud800", "\0"])).map("".join), st.booleans())
@settings(deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture], database=None)
def test_arbitrary_text_never_raises(output, failed):
    check_sound(output, failed)


def test_a_sample_with_a_line_missing_or_cut_never_raises(sample):
    lines = sample.output.split("\n")
    for number, line in enumerate(lines):
        check_sound("\n".join(lines[:number] + lines[number + 1 :]), True)
        check_sound("\n".join([*lines[:number], line[: len(line) // 2]]), True)
