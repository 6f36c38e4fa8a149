"""Jest, and Vitest and Mocha, whose reports are much like its own.

Mocha lists passed and skipped tests without their files, so such a name is not matched with a failure.
"""

from __future__ import annotations

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import RESULT_LIMIT, FailedTest, Report, qualified
from hardwon.engine.toolchains.supported.node import (
    ROUTINE_EXCEPTIONS,
    SCRIPT,
    THROWN,
    message_of,
    stack_files,
    without_time,
)

PROGRAMS = Programs(test="jest vitest mocha ava jasmine karma")

_TYPE = pattern(THROWN + ": ")
_JEST_FILE = pattern(rf" ?(?:FAIL|PASS) +(?:\S+ +)?({SCRIPT})")
_PASS_MARKS = ("✓ ", "✔ ", "√ ")


def _titles(report: Report, marks: tuple[str, ...]) -> Iterator[tuple[int, str, str]]:
    """Yield the line, file and full name of each test that an indented list shows with one of `marks`."""
    if not any(mark in report.text for mark in marks):
        return
    file = ""
    suites: list[tuple[int, str]] = []
    for number, line in enumerate(report.lines):
        title = line.lstrip()
        depth = len(line) - len(title)
        if header := _JEST_FILE.match(line):
            file, suites = report.path(header[1]), []
        elif title and 2 <= depth <= 40:
            suites = [suite for suite in suites if suite[0] < depth]
            if mark := next((mark for mark in marks if title.startswith(mark)), ""):
                names = [*(name for _, name in suites), without_time(title.removeprefix(mark))]
                yield number, file, " > ".join(names)
            else:
                suites.append((depth, title))


def _read_jest(report: Report) -> None:
    is_jest = "Test Suites: " in report.text or "expect(" in report.text or report.passed_groups
    if not is_jest and report.failed_at < 0:
        return  # Other programs print bullets and ticks too.
    report.passed_tests += [qualified(file, name) for _, file, name in _titles(report, _PASS_MARKS)]
    skipped = _titles(report, ("○ skipped ", "✎ todo "))
    report.skipped_tests += [qualified(file, name) for _, file, name in skipped]
    file = ""
    # Each file and title once: a test can throw twice, and a long run repeats its failures at the end.
    seen: set[tuple[str, str]] = set()
    for line, end, (suite, title) in report.blocks(rf"{_JEST_FILE.pattern}|  ● (.+)", RESULT_LIMIT):
        if suite:
            file = report.path(suite)
        if suite or title == "Console" or title.startswith(("Cannot log after", "Deprecation", "Validation")):
            continue
        if (file, title) in seen:
            continue
        seen.add((file, title))
        message, stack = message_of(report.lines[line + 1 : end]), stack_files(report, line, end)
        if title != "Test suite failed to run":
            test = FailedTest(title.replace(" › ", " > "), file or _test_file(stack))
            seen.add((test.group, title))
            report.add_test(line, test, message, [*stack, file])
        elif " - error TS" not in message and message:
            _add_failed_suite(report, line, message, [*stack, file])
    if not report.errors:
        for line, file, name in _titles(report, ("✕ ",)):
            report.add_test(line, FailedTest(name, file), "", [file])
    _announce_unseen_files(report, r"Test Suites: +(\d{1,9}) failed", {file for file, _ in seen if file})


def _test_file(stack: list[str]) -> str:
    """Return the file of a test whose heading was cut off or never printed: its outermost frame."""
    return stack[-1] if stack else ""


def _add_failed_suite(report: Report, line: int, message: str, files: list[str]) -> None:
    report.add_error("exception", line, message, files)
    # The summary counts only tests.
    if report.errors_announced is not None:
        report.announce(1)


def _announce_unseen_files(report: Report, summary: str, seen: set[str]) -> None:
    """A file that failed to load adds nothing to the count of failed tests, so files are counted too."""
    failed_files = sum(int(match[1]) for _, match in report.find(summary))
    if failed_files > len(seen):
        report.announce(failed_files - len(seen))


def _read_vitest(report: Report) -> None:
    for _, match in report.find(rf" ([✓↓□]) (?:\|\S+\| )?({SCRIPT}) > (.+)"):
        names = report.passed_tests if match[1] == "✓" else report.skipped_tests
        names.append(qualified(report.path(match[2]), without_time(match[3])))
    failed_files = set()
    head = rf" FAIL  (?:\|\S+\| )?({SCRIPT})(?: > (.+)| \[ .*)|⎯+ (Unhandled Rejection|Uncaught Exception) "
    for line, end, (printed, name, _) in report.blocks(head):
        # Tests that failed alike are listed together above one message.
        start = line + 1
        while start < min(len(report.lines), line + 200) and report.lines[start].startswith(" FAIL  "):
            start += 1
        if start > line + 1:
            end = start + 30
        file, message = report.path(printed), message_of(report.lines[start : start + 1])
        files = [*stack_files(report, start, end), file]
        failed_files.add(file)
        if name:
            # The list at the top gives the message without its type.
            typed = _TYPE.match(message)
            report.add_test(line, FailedTest(name, file), message[typed.end() if typed else 0 :], files)
        elif message:
            _add_failed_suite(report, start, message, files)
    if not report.errors:
        _read_vitest_list(report)
    failed_files.update(error.test_group for error in report.errors.values())
    _announce_unseen_files(report, r" +Test Files  (\d{1,9}) failed", failed_files - {""})
    # With `--bail`, the total in brackets is more than the results before it.
    for _, match in report.find(r" +(?:Test Files|Tests)  (\d{1,9} failed[^(\n]{0,80})\((\d{1,9})\)$"):
        ended = sum(int(word) for word in match[1].split() if word.isdecimal())
        report.stopped_early |= ended < int(match[2])


def _read_vitest_list(report: Report) -> None:
    file = ""
    listed = rf" ❯ (?:\|\S+\| )?({SCRIPT}) +\(| +× (?:({SCRIPT}) > )?(.+)(?:\n +→ (.+))?"
    for line, match in report.find(listed, 200):
        file = report.path(match[1] or match[2] or "") or file
        if match[3] and file:
            report.add_test(line, FailedTest(without_time(match[3]), file), match[4] or "", [file])


def _read_mocha(report: Report) -> None:
    for line, match in report.find(r" Exception during run: (.+)", 20):
        report.add_error("exception", line, message_of([match[1]]), stack_files(report, line, line + 40))
    if report.passed_at < 0 and report.failed_at < 0:
        return
    report.passed_tests += [name for _, _, name in _titles(report, _PASS_MARKS)]
    if " pending" in report.text:
        report.skipped_tests += [name for _, _, name in _titles(report, ("- ",))]
    # The count of failures follows that of passes, and may have been cut off.
    if report.last(r" {4,40}1\) \S") >= 0:
        report.passed_at = -1
    head = r"  \d+\) ((?:.+\n {7,40}(?=\S)){0,8}.+):$"
    for line, end, (titles,) in report.blocks(head):
        names = [title.strip() for title in titles.split("\n")]
        message = message_of(report.lines[line + len(names) : end])
        stack = stack_files(report, line, end)
        report.add_test(line, FailedTest(" > ".join(names), _test_file(stack)), message, stack)


READERS = (
    Reader(
        "jest",
        needles=("Tests: ", "Test Suites: ", "● ", "✕ ", "FAIL ", "PASS ", "Jest: ", "No tests found"),
        programs=("jest",),
        role="test",
        failed=rf"(?:Tests|Test Suites): +[1-9]\d* failed| ?FAIL (?:\S+ )?{SCRIPT}(?: \(.*\))?$"
        r"|Jest: .{0,80}coverage threshold.{0,80} not met|Jest: .{0,120}(?:does not meet|exceeds).{0,80} threshold"
        r"|No tests found, exiting with code [1-9]",
        no_tests=r"No tests found\b",
        passed=r"Test Suites: +(?:\d+ skipped, )?[1-9]\d* passed",
        # A missed coverage threshold is stated just above the summary, and not in it.
        cut_summary=r"Test Suites: ",
        passed_names=rf" ?PASS +(?:\S+ +)?(?P<file>{SCRIPT})(?: \(.*\))?$",
        summary=r"Tests: +\d+ (?:failed|skipped|todo|passed|total).*",
        stopped=r"Test Suites: .*failed.*, \d+ of \d+ total|  ● Test suite failed to run",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_jest,
    ),
    Reader(
        "vitest",
        needles=(
            "Test Files ",
            " Tests  ",
            " FAIL  ",
            " × ",
            " ✓ ",
            " failed)",
            "⎯⎯⎯",
            " Errors  ",
            "Vitest caught",
            "No test files",
            "ERROR: Coverage for",
        ),
        programs=("vitest",),
        role="test",
        failed=r" +(?:Test Files|Tests)  [1-9]\d* failed| +Errors  [1-9]\d* errors?$"
        r"|⎯+ (?:Failed (?:Tests|Suites)|Unhandled Errors|Startup Error)"
        r"| ❯ .{1,300}\(\d+ tests? \| \d+ failed|Vitest caught \d+ unhandled|ERROR: Coverage for .{1,80} does not meet"
        r"|No test files found, exiting with code [1-9]",
        no_tests=r"No test files found\b",
        # The count of tests leaves out a file that failed to load.
        passed=r" +Test Files  [1-9]\d* passed",
        passed_names=rf" ✓ (?:\|\S+\| )?(?P<file>{SCRIPT}) +\(\d+(?: tests?)?\)",
        summary=r" +Tests  (?:\d+ (?:failed|passed|skipped|todo)|no tests).*",
        stopped=r"⎯+ (?:Failed Suites|Startup Error)",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_vitest,
    ),
    Reader(
        "mocha",
        needles=(" passing (", " failing", " Exception during run: "),
        programs=("mocha",),
        role="test",
        failed=r"  [1-9]\d* failing$",
        stopped=r" Exception during run: ",
        passed=r"  [1-9]\d* passing \(\d+m?s?\)$",
        summary=r"  \d+ passing \(\d+m?s?\)(?:\n  \d+ pending)?(?:\n  \d+ failing)?$",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_mocha,
    ),
)
