"""Reads javac, kotlinc and JUnit, alike under Maven and Gradle, and Java's uncaught exceptions."""

from __future__ import annotations

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.report import FailedTest, Report

_DIAGNOSTIC = (
    r" *([^\s:]+\.java):\d+: error: (.+)|\[ERROR\] ([^\s:]+\.java):\[\d+,\d+\] (?:error: )?(.+)"
    r"|e: ((?:file://)?[^\s:]+\.kt):\d+:\d+ (.+)"
)
_SYMBOL = pattern(r"(?:\[ERROR\])? +symbol: +(.+)")
_THROWN = pattern(r"(?:[a-z]\w*\.)+([A-Z][\w$]*)(?::? (.*)|:)?$")
_FRAME = pattern(r"\s+at (?:\S+/)?([\w.$]+)\.[\w$<>]+\((\w+\.(?:java|kt)):\d+\)")
_LIBRARIES = (
    "java.",
    "jdk.",
    "sun.",
    "kotlin.",
    "junit.",
    "org.junit.",
    "org.opentest4j.",
    "org.assertj.",
    "org.gradle.",
    "org.apache.maven.",
    "worker.",
)
_SOURCE_FOLDERS = ("main/java", "test/java", "main/kotlin", "test/kotlin")
_ASSERTIONS = ("AssertionError", "AssertionFailedError", "ComparisonFailure")
_DETAIL = (
    r"(?:\[ERROR\] )?(?:(\w+(?:\[[^\]\n]*\])?)\(([\w.$]+)\)|([\w.$]+)\.(\w+)(?:[({\[]\S*)?) +(?:-- )?"
    r"Time elapsed: .{1,20}<<< (?:FAILURE|ERROR)!$"
)
_SUMMARY = r"\[ERROR\]   (?:\w+>)?([A-Z][\w$]*)\.(\w+)(?::\d\S* | (?=»))(.*)"
_GRADLE_TEST = r"([A-Za-z][\w.$]*) > (.{1,300}) (FAILED|PASSED|SKIPPED)$"


def read_diagnostics(report: Report) -> None:
    for line, match in report.find(_DIAGNOSTIC, 200):
        path, message = filter(None, match.groups())
        if message == "cannot find symbol":
            symbols = [symbol[1] for text in report.lines[line + 1 : line + 4] if (symbol := _SYMBOL.match(text))]
            message = ": ".join([message, *symbols[:1]])
        report.add_diagnostic(line, path, "", message)


def _stack(report: Report, line: int) -> list[tuple[str, str]]:
    """Return the class and file of the project's frames below a line, innermost first."""
    frames: list[tuple[str, str]] = []
    for text in report.lines[line + 1 : line + 40]:
        frame = _FRAME.match(text)
        if frames and not text.startswith(("\t", " ", "Caused by")):
            break
        if frame and not frame[1].startswith(_LIBRARIES):
            # A frame gives only the part of the path below its source folder.
            below = "/".join([*frame[1].split(".")[:-1], frame[2]])
            paths = [report.path(f"src/{folder}/{below}") for folder in _SOURCE_FOLDERS]
            file = next((path for path in paths if os.path.isfile(f"{report.root}/{path}")), below)
            frames.append((frame[1], file))
    return frames


def _junit_test(test_class: str, method: str) -> FailedTest:
    """Summaries name a class without its package, so that is left out of the summary's key."""
    label = f"{test_class.rpartition('.')[2]}.{method}"
    test = FailedTest(label, test_class, bare_name=method.partition("[")[0].partition("(")[0])
    test.subjects, test.summary_key = (f"{test_class}.{method}", test_class), label
    if "." not in test_class:
        test.key = label
    return test


def _assertion(report: Report, line: int) -> tuple[str, str]:
    """Return the exception at `line` as Surefire's summary words it, and its bare type."""
    thrown = _THROWN.match(report.lines[line].strip()) if line < len(report.lines) else None
    if not thrown:
        return "", ""
    kind, message = thrown[1].removesuffix("Exception"), thrown[2] or ""
    if thrown[0].endswith(f"{thrown[1]} {message}") and message.startswith("at "):
        message = ""  # Gradle's short form gives only a position.
    elif thrown[0].endswith(":"):
        below = [text.strip() for text in report.lines[line + 1 : line + 7] if not _FRAME.match(text)]
        message = " ".join(text for text in below if not text.startswith("at "))
    return (message if message and thrown[1] in _ASSERTIONS else f"{kind} {message}"), kind


def read_surefire(report: Report) -> None:
    explained = set()
    for line, match in report.find(_DETAIL, 200):
        test = _junit_test(match[2] or match[3], match[1] or match[4])
        explained.add(test.label.partition("[")[0])
        assertion, _ = _assertion(report, line + 1)
        report.add_test(line, test, assertion, [file for _, file in _stack(report, line)], summarised=assertion)
    for line, match in report.find(_SUMMARY, 200):
        test, assertion = _junit_test(match[1], match[2]), match[3].removeprefix("» ")
        if test.label not in explained:
            report.add_test(line, test, assertion, summarised=assertion)


def read_gradle_tests(report: Report) -> None:
    for line, match in report.find(_GRADLE_TEST):
        test = _junit_test(match[1], match[2].removesuffix("()"))
        if match[3] == "PASSED":
            report.passed_tests.append(test.subjects[0])
        elif match[3] == "SKIPPED":
            report.skipped_tests.append(test.subjects[0])
        elif not report.full:
            # Gradle names the class's package only in a stack.
            stack = _stack(report, line) if report.lines[line + 2 : line + 3] != [""] else []
            if full_name := next((name for name, _ in stack if name.endswith("." + match[1])), ""):
                test = _junit_test(full_name, match[2].removesuffix("()"))
            assertion, kind = _assertion(report, line + 1)
            report.add_test(line, test, assertion, [file for _, file in stack], summarised=kind)


def read_gradle(report: Report) -> None:
    for line, match in report.find(r"\* What went wrong:((?:\n.+){1,12})", 20):
        causes = [text.lstrip(" >") for text in match[1].split("\n") if text.lstrip().startswith("> ")]
        cause = causes[-1] if causes else match[1].split("\n")[1]
        echoes = ("There were failing", "Compilation ", "Execution failed", "Process '", "A failure occurred")
        if not cause.startswith(echoes):
            report.add_error("other", line + 1, cause)


def read_uncaught(report: Report) -> None:
    for line, match in report.find(r"Exception in thread \"main\" (.+)", 20):
        files = [file for _, file in _stack(report, line)]
        generic = ": " not in match[1] or "OutOfBounds" in match[1]
        report.add_error("exception", line, match[1], files, place=files[0] if files and generic else "")
