"""Bun: its test runner, which prints an error above the test's name, and its uncaught errors."""

from __future__ import annotations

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
)

PROGRAMS = Programs(subcommands="bun", launchers="bun x", wrappers={"bunx": ()})

_RAISED = pattern(rf"(?:error|{THROWN}): ")
_EVENT = (
    rf"({SCRIPT}):$|\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?$"
    r"|(# Unhandled error between tests)|\d+ tests? (skipped|todo|failed):$"
)


def _last_error(report: Report, start: int, end: int) -> tuple[int, str, list[str]]:
    """Return the line, message and files of the last error between two lines."""
    for line in range(end - 1, max(start, end - 200) - 1, -1):
        if _RAISED.match(report.lines[line]):
            lines = [report.lines[line].removeprefix("error: "), *report.lines[line + 1 : end]]
            return line, message_of(lines), stack_files(report, line, end)
    return end, "", []


def _read_tests(report: Report) -> None:
    file = ""
    previous = 0
    named: set[str] = set()
    is_closing_list = False
    for line, end, (printed, result, name, is_unhandled, closing_list) in report.blocks(_EVENT, RESULT_LIMIT):
        if printed or closing_list:
            file, is_closing_list = report.path(printed), bool(closing_list)
        elif is_unhandled:
            # Its error lies between two rulers.
            rulers = [at for at in range(line + 2, min(end, line + 200)) if report.lines[at].startswith("-----")]
            _, message, files = _last_error(report, line, rulers[0] if rulers else end)
            report.add_error("exception", line, message or is_unhandled, [*files, file])
        elif is_closing_list and name in named:
            continue  # A long run repeats its results, without their files.
        elif result == "fail":
            error_line, message, files = _last_error(report, previous, line)
            test = FailedTest(name, file or "".join(files[-1:]))
            report.add_test(error_line, test, message, [*files, file])
        elif result:
            names = report.passed_tests if result == "pass" else report.skipped_tests
            names.append(qualified(file, name))
        named.add(name)
        previous = line


def _read_uncaught(report: Report) -> None:
    for end, _ in report.find(r"Bun v\d\S* \(", 20):
        line, message, files = _last_error(report, 0, end)
        if message:
            report.add_error("exception", line, message, files, local=message.startswith("TypeError"))


READERS = (
    Reader(
        "bun-test",
        needles=("bun test v", "(fail) ", "(pass) ", " fail\n", "Bailed out after", "# Unhandled error"),
        programs=("bun",),
        role="test",
        failed=r" [1-9]\d* (?:fail|errors?)\n(?: \d+ .+\n){0,3}Ran \d| [1-9]\d* fail$|Bailed out after \d",
        # No failure is no pass, unless something shows that a test ran.
        passed=r" [1-9]\d* pass(?:\n \d+ (?:skip|todo|filtered out)){0,3}\n 0 fail$| 0 fail\n [1-9]\d* expect\(\)",
        started=r"bun test v\d",
        stopped=r"Bailed out after \d|# Unhandled error between tests",
        no_tests=r"error: regex .+ matched 0 tests",
        summary=r" \d+ pass(?:\n \d+ (?:skip|todo|filtered out)){0,3}\n \d+ fail$",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_tests,
    ),
    Reader(
        "bun",
        needles=("Bun v", "error: Script not found"),
        programs=("bun",),
        failed=r"Bun v\d\S* \(",
        errors=(r"error: (?P<message>Script not found .+)",),
        kind="other",
        routine=ROUTINE_EXCEPTIONS + "|Script not found",
        parser=_read_uncaught,
        incidental=True,
    ),
)
