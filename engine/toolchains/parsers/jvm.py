"""Reads javac, kotlinc and JUnit, alike under Maven and Gradle, and Java's uncaught exceptions."""

from __future__ import annotations

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.scan import Scan

_DIAGNOSTIC = (
    r" *([^\s:]+\.java):\d+: error: (.+)|\[ERROR\] ([^\s:]+\.java):\[\d+,\d+\] (?:error: )?(.+)"
    r"|e: ((?:file://)?[^\s:]+\.kt):\d+:\d+ (.+)"
)
_SYMBOL = pattern(r"(?:\[ERROR\])? +symbol: +(.+)")
_THROWN = pattern(r"(?:[a-z]\w*\.)+([A-Z][\w$]*)(?::? (.*)|:)?$")
_FRAME = pattern(r"\s+at (?:\S+/)?([\w.$]+)\.[\w$<>]+\((\w+\.(?:java|kt)):\d+\)")
_LIBRARIES = ("java.", "jdk.", "sun.", "kotlin.", "junit.", "org.junit.", "org.opentest4j.", "org.assertj.")
_SOURCE_FOLDERS = ("main/java", "test/java", "main/kotlin", "test/kotlin")
_ASSERTIONS = ("AssertionError", "AssertionFailedError", "ComparisonFailure")
_DETAIL = (
    r"(?:\[ERROR\] )?(?:(\w+(?:\[[^\]\n]*\])?)\(([\w.$]+)\)|([\w.$]+)\.(\w+)(?:[({\[]\S*)?) +(?:-- )?"
    r"Time elapsed: .{1,20}<<< (?:FAILURE|ERROR)!$"
)
_SUMMARY = r"\[ERROR\]   (?:\w+>)?([A-Z][\w$]*)\.(\w+)(?::\d\S* | (?=»))(.*)"
_GRADLE_TEST = r"([A-Za-z][\w.$]*) > (.{1,300}) (FAILED|PASSED)$"


def read_diagnostics(scan: Scan) -> None:
    for line, match in scan.find(_DIAGNOSTIC, 200):
        path, message = filter(None, match.groups())
        if message == "cannot find symbol":
            symbols = [symbol[1] for text in scan.lines[line + 1 : line + 4] if (symbol := _SYMBOL.match(text))]
            message = ": ".join([message, *symbols[:1]])
        scan.diagnostic(line, path, "", message)


def _thrown_from(scan: Scan, line: int) -> str:
    """Return the innermost project frame's file. A stack gives only the part below its source folder."""
    for text in scan.lines[line + 1 : line + 40]:
        if (frame := _FRAME.match(text)) and not frame[1].startswith(_LIBRARIES):
            below = "/".join([*frame[1].split(".")[:-1], frame[2]])
            paths = [scan.path(f"src/{folder}/{below}") for folder in _SOURCE_FOLDERS]
            return next((path for path in paths if os.path.isfile(f"{scan.root}/{path}")), below)
    return ""


def _assertion(scan: Scan, line: int) -> tuple[str, str]:
    """Return the exception at `line` as Surefire's summary words it, and its bare type."""
    thrown = _THROWN.match(scan.lines[line].strip()) if line < len(scan.lines) else None
    if not thrown:
        return "", ""
    kind, message = thrown[1].removesuffix("Exception"), thrown[2] or ""
    if thrown[0].endswith(f"{thrown[1]} {message}") and message.startswith("at "):
        message = ""  # Gradle's short form gives only a position.
    elif thrown[0].endswith(":"):
        below = [text.strip() for text in scan.lines[line + 1 : line + 7] if not _FRAME.match(text)]
        message = " ".join(text for text in below if not text.startswith("at "))
    return (message if message and thrown[1] in _ASSERTIONS else f"{kind} {message}"), kind


def read_surefire(scan: Scan) -> None:
    seen = set()
    for line, match in scan.find(_DETAIL, 200):
        suite = (match[2] or match[3]).rpartition(".")[2]
        name = f"{suite}.{match[1] or match[4]}"
        seen.add(name.partition("[")[0])
        assertion, kind = _assertion(scan, line + 1)
        scan.test(line, name, assertion, group=suite, path=_thrown_from(scan, line), summarised=kind)
    for line, match in scan.find(_SUMMARY, 200):
        if (name := f"{match[1]}.{match[2]}") not in seen:
            scan.test(line, name, match[3].removeprefix("» "), group=match[1])


def read_gradle_tests(scan: Scan) -> None:
    for line, match in scan.find(_GRADLE_TEST):
        suite = match[1].rpartition(".")[2]
        name = f"{suite}.{match[2].removesuffix('()')}"
        if match[3] == "PASSED":
            scan.passed_tests.append(name)
        elif not scan.full:
            assertion, kind = _assertion(scan, line + 1)
            scan.test(line, name, assertion, group=suite, path=_thrown_from(scan, line), summarised=kind)


def read_gradle(scan: Scan) -> None:
    for line, match in scan.find(r"\* What went wrong:((?:\n.+){1,12})", 20):
        causes = [text.lstrip(" >") for text in match[1].split("\n") if text.lstrip().startswith("> ")]
        cause = causes[-1] if causes else match[1].split("\n")[1]
        echoes = ("There were failing", "Compilation ", "Execution failed", "Process '", "A failure occurred")
        if not cause.startswith(echoes):
            scan.error("other", line + 1, cause)


def read_uncaught(scan: Scan) -> None:
    for line, match in scan.find(r"Exception in thread \"main\" (.+)", 20):
        path = _thrown_from(scan, line)
        generic = ": " not in match[1] or "OutOfBounds" in match[1]
        scan.error("exception", line, match[1], path=path, place=path if generic else "")
