"""Playwright's test runner. A test that fails alike in several browsers is one error."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report
from hardwon.engine.toolchains.supported.node import (
    ROUTINE_EXCEPTIONS,
    SCRIPT,
    THROWN,
    message_of,
    stack_files,
)

PROGRAMS = Programs(subcommands="playwright")

_TEST = rf"(?:\[[^\]\n]+\] › )?({SCRIPT}):\d+:\d+ › (.+)"
_LISTED = pattern(rf"    {_TEST}")
_AFTER_TITLE = pattern(r"(?: \(retry #\d+\))?(?: \([\d.]+m?s?\))?$")


def _test(report: Report, printed: str, title: str) -> FailedTest:
    without_rule = title.rstrip("─").removesuffix(" ")
    return FailedTest(_AFTER_TITLE.sub("", without_rule).replace(" › ", " > "), report.path(printed))


def _read_tests(report: Report) -> None:
    marked: list[tuple[int, FailedTest]] = []
    for line, match in report.find(rf"  ([✓✘-]) +\d+ {_TEST}"):
        test = _test(report, match[2], match[3])
        if match[1] == "✘":
            marked.append((line, test))
        else:
            names = report.passed_tests if match[1] == "✓" else report.skipped_tests
            names.append(test.key)
    listed = _closing_list(report, "failed")
    # A flaky test has a report like any failure's, but passed in the end.
    flaky = {test.key for _, test in _closing_list(report, "flaky")} - {test.key for _, test in listed}
    if report.failed_at < 0 and report.passed_at >= 0:
        return
    explained = set()
    for line, end, (printed, title) in report.blocks(rf"  \d+\) {_TEST}"):
        test = _test(report, printed, title)
        if test.key not in flaky:
            explained.add(test.key)
            message = message_of(report.lines[line + 1 : end]).removeprefix("Error: ")
            report.add_test(line, test, message, [*stack_files(report, line, end), test.group])
    for line, test in listed or marked:
        if test.key not in explained | flaky:
            report.add_test(line, test, "", [test.group])
    if report.errors_announced and len(listed) == report.errors_announced:
        report.errors_announced = len({test.key for _, test in listed})


def _closing_list(report: Report, result: str) -> list[tuple[int, FailedTest]]:
    tests = []
    for start, entries in report.find(rf"  \d+ {result}((?:\n    \S.*){{1,200}})", 20):
        for line, text in enumerate(entries[1].split("\n")[1:], start + 1):
            if match := _LISTED.match(text):
                tests.append((line, _test(report, match[1], match[2])))
    return tests


def _read_load_error(report: Report) -> None:
    for line, match in report.find(rf"({THROWN}: .+)(?:\n.+){{0,20}}\n\n   at \S+:\d+\n\n", 20):
        report.stopped_early = True
        # The place above the source lines is given from the folder of tests, so only the stack below counts.
        stack_start = line + match[0].count("\n") - 1
        report.add_error("exception", line, message_of([match[1]]), stack_files(report, stack_start, line + 60))


def _read_report(report: Report) -> None:
    _read_tests(report)
    if not report.errors and report.passed_at < 0:
        _read_load_error(report)


READERS = (
    Reader(
        "playwright",
        needles=(
            " › ",
            " passed (",
            " skipped\n",
            " using 1 worker",
            " workers\n",
            "Error: No tests found",
            "   at ",
        ),
        programs=("playwright",),
        role="test",
        failed=r"  [1-9]\d* (?:failed|interrupted)$|  \d+ did not run$|  \d+ errors? w\w+ not a part of any test"
        r"|Error: No tests found",
        passed=r"  [1-9]\d* passed \([\d.]+(?:m?s|m|h)\)$",
        # The count of passes comes last even in a failed run.
        cut_summary=rf"  \d+ (?:flaky|skipped|passed)\b|    {_TEST}",
        started=r"Running \d+ tests? using \d+ workers?",
        stopped=r"Testing stopped early|  \d+ (?:did not run|interrupted)$",
        summary=r"  \d+ (?:(?:failed|flaky|skipped)$|passed(?= \([\d.]+(?:m?s|m|h)\)$))",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_report,
    ),
)
