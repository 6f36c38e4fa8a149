"""CMake and CTest. The compiler's own errors are read in `c.py`."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.model import TestCounts
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import RESULT_LIMIT, FailedTest, Report

PROGRAMS = Programs(test="ctest", build="cmake ninja meson", no_test_flags="-N --show-only")

_PROGRESS = r" *\d+/\d+ Test +#\d+: (.+?) \.+ *(Passed|.{0,40}\*\*\*.{1,60}?) +[\d.]+ sec$"
_LISTED = r"\t *\d+ - (.+) \(([A-Z][A-Za-z ]+)\)(?: +\S+)?$"
_SKIPPED = ("Skipped", "Disabled")
_STATES_FAILURE = pattern(r"(?i).*\b(?:assert\w*|expected|fail\w*|error)\b")


def _read_ctest(report: Report) -> None:
    failed: dict[str, tuple[int, str]] = {}
    for line, end, (name, result) in report.blocks(rf"{_PROGRESS}|\d+% tests passed| +Start +\d+: ", RESULT_LIMIT):
        if result == "Passed":
            report.passed_tests.append(name)
        elif any(word in result for word in _SKIPPED):
            report.skipped_tests.append(name)
        elif name:
            # The test's own output follows, with `--output-on-failure`.
            stated = (text for text in report.lines[line + 1 : min(end, line + 200)] if _STATES_FAILURE.match(text))
            failed[name] = (line, next(stated, ""))
    for line, match in report.find(_LISTED, RESULT_LIMIT):
        if match[2] in _SKIPPED:
            report.skipped_tests.append(match[1])
        else:
            failed.setdefault(match[1], (line, ""))
    for name, (line, assertion) in failed.items():
        report.add_test(line, FailedTest(name), assertion)
    _count_tests(report)


def _count_tests(report: Report) -> None:
    """The summary counts a skipped test as passed, and leaves a disabled one out."""
    summaries = list(report.find(r"\d+% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})"))
    if not summaries:
        return
    failed = sum(int(match[1] or 0) for _, match in summaries)
    total = sum(int(match[2]) for _, match in summaries)
    not_run = [match[2] for _, match in report.find(_LISTED, RESULT_LIMIT) if match[2] in _SKIPPED]
    passed = max(total - failed - not_run.count("Skipped"), 0)
    report.add_summary(TestCounts(passed, failed, len(not_run)))
    report.ran_no_tests = not (passed or failed)
    # With `--stop-on-failure`, the last test to run is not the last of all.
    for _, match in list(report.find(r" *(\d{1,9})/(\d{1,9}) Test +#", RESULT_LIMIT))[-1:]:
        report.stopped_early = int(match[1]) < int(match[2])


def _read_cmake(report: Report) -> None:
    for line, match in report.find(r"CMake Error at ([^\s:]+):\d+(?: \(\w+\))?:((?:\n  .+){1,6}(?:\n\n {4}.+)?)", 50):
        report.add_diagnostic(line, match[1], "", match[2])


READERS = (
    Reader(
        "ctest",
        needles=(
            "% tests passed",
            " Test #",
            " Test  ",
            "The following tests",
            "running CTest",
            "No tests were found",
            "(Failed)",
        ),
        programs=("ctest",),
        role="test",
        failed=r"\d+% tests passed, [1-9]\d* tests? failed|The following tests FAILED:|Errors while running CTest",
        passed=r"100% tests passed(?:, 0 tests failed)? out of ",
        started=r" +Start +\d+: ",
        no_tests=r"No tests were found!!!",
        parser=_read_ctest,
    ),
    Reader(
        "cmake",
        needles=("CMake Error", "-- Configuring ", "-- Build files have", "%] B", "%] Linking", "CMake Generate step"),
        programs=("cmake",),
        role="build",
        failed=r"-- Configuring incomplete|CMake Generate step failed|CMake Error\b",
        passed=r"-- Build files have been written to|\[100%\] Built target ",
        started=r"\[ *\d+%\] (?:Building|Linking) ",
        errors=(r"(?P<message>CMake Error: .+)",),
        kind="other",
        routine=r"Unknown CMake command|Parse error",
        parser=_read_cmake,
    ),
)
