"""Java and Kotlin: their compilers and JUnit, alike under Maven and Gradle, and uncaught exceptions.

Gradle counts tests only when one fails. Where a report leaves the package out, two classes of one name that fail alike
are one error.
"""

from __future__ import annotations

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report

PROGRAMS = Programs(
    build="javac kotlinc",
    targets="mvn mvnw gradle gradlew sbt",
    no_test_flags="-DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true",
)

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
_ROUTINE = (
    r"cannot find symbol|incompatible types|illegal start|reached end of file|unclosed |not a statement"
    r"|missing return|bad operand|no suitable |Unresolved reference|(?:Argument t|Return t|T)ype mismatch"
    r"|Expecting |Syntax error|.*(?: expected$|cannot be applied to|already defined|might not have been init)"
)


def _read_diagnostics(report: Report) -> None:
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
            file = next((path for path in paths if os.path.isfile(f"{report.root_on_disk}/{path}")), below)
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


def _read_surefire(report: Report) -> None:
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


def _read_gradle_tests(report: Report) -> None:
    tasks = [match[1] for _, match in report.find(r"> Task \S*:test(?: (\S+))?$")]
    report.ran_no_tests = bool(tasks) and all(result in ("NO-SOURCE", "SKIPPED") for result in tasks)
    for line, match in report.find(_GRADLE_TEST):
        test = _junit_test(match[1], match[2].removesuffix("()"))
        if match[3] == "PASSED":
            report.passed_tests.append(test.subjects[0])
        elif match[3] == "SKIPPED":
            report.skipped_tests.append(test.subjects[0])
        elif not report.is_full:
            # Gradle names the class's package only in a stack.
            stack = _stack(report, line) if report.lines[line + 2 : line + 3] != [""] else []
            if full_name := next((name for name, _ in stack if name.endswith("." + match[1])), ""):
                test = _junit_test(full_name, match[2].removesuffix("()"))
            assertion, kind = _assertion(report, line + 1)
            report.add_test(line, test, assertion, [file for _, file in stack], summarised=kind)


def _read_gradle(report: Report) -> None:
    for line, match in report.find(r"\* What went wrong:((?:\n.+){1,12})", 20):
        causes = [text.lstrip(" >") for text in match[1].split("\n") if text.lstrip().startswith("> ")]
        cause = causes[-1] if causes else match[1].split("\n")[1]
        echoes = ("There were failing", "Compilation ", "Execution failed", "Process '", "A failure occurred")
        if not cause.startswith(echoes):
            report.add_error("other", line + 1, cause)


def _read_uncaught(report: Report) -> None:
    for line, match in report.find(r"Exception in thread \"main\" (.+)", 20):
        files = [file for _, file in _stack(report, line)]
        generic = ": " not in match[1] or "OutOfBounds" in match[1]
        report.add_error("exception", line, match[1], files, place=files[0] if files and generic else "")


READERS = (
    Reader(
        "maven-test",
        needles=("Tests run: ", "<<< ", "[ERROR]   ", "There are test failures", "Tests are skipped", "-surefire-"),
        programs=("mvn", "mvnw"),
        role="test",
        failed=r"(?:\[ERROR\] )?Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])"
        r"|\[ERROR\] .{0,300}There are test failures",
        passed=r"(?:\[\w+\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+$",
        passed_names=r"\[INFO\] Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, .{0,40} in "
        r"(?P<suite>[\w.$]+)$",
        no_tests=r"\[INFO\] (?:Tests are skipped\.|No tests to run\.|--- \S*surefire\S*:test .*\n\[INFO\] -{60})",
        summary=r"(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?=$|, Flakes)",
        parser=_read_surefire,
    ),
    Reader(
        "gradle-test",
        needles=(" FAILED", " PASSED", " SKIPPED", " completed, ", "failing tests", "est NO-SOURCE"),
        programs=("gradle", "gradlew"),
        role="test",
        failed=r"\d+ tests? completed, [1-9]\d* failed|> There were failing tests",
        summary=r"\d+ tests? completed, \d+ failed.*",
        parser=_read_gradle_tests,
    ),
    Reader(
        "javac",
        needles=(".java:", ".kt:", "  location: "),
        failed=r"[1-9]\d* errors?$",
        programs=("javac", "kotlinc"),
        role="build",
        error_count=r"(?:\[INFO\] )?(\d{1,9}) errors? ?$",
        stopped=r"only showing the first \d+ errors",
        routine=_ROUTINE,
        parser=_read_diagnostics,
    ),
    Reader(
        "maven",
        needles=("[INFO] ", "[ERROR] "),
        programs=("mvn", "mvnw"),
        failed=r"\[INFO\] BUILD FAILURE|\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR"
        r"|(?:-> )?\[Help 1\]"
        r"|Re-run Maven|After correcting the problems|  mvn <\w+> -rf)",
        passed=r"\[INFO\] BUILD SUCCESS",
        started=r"\[INFO\] --- \S+:",
        stopped=r"\[ERROR\] (?:COMPILATION ERROR|.{0,300}(?:Compilation failure|forked VM terminated))"
        r"|\[INFO\] .{1,100}\.\. SKIPPED$",
        errors=(
            r"\[ERROR\] (?:Failed to execute goal on project \S+ )?(?P<message>"
            r"(?:Could not resolve dependencies"
            r"|The goal you specified requires a project|Unknown lifecycle phase|No plugin found"
            r"|Plugin \S+ or one of its).*?)(?: -> \[Help 1\])?$",
            r"\[ERROR\] Failed to execute goal .{0,200}?(?P<message>Fatal error compiling: .*?)"
            r"(?: -> \[Help 1\])?$",
        ),
        kind="other",
    ),
    Reader(
        "gradle",
        needles=("BUILD FAILED", "BUILD SUCCESSFUL", "> Task ", "FAILURE: Build", "* What went wrong"),
        programs=("gradle", "gradlew"),
        failed=r"BUILD FAILED in |FAILURE: Build (?:failed|completed with)|> Task \S*:(\w+) FAILED",
        passed=r"BUILD SUCCESSFUL in ",
        stopped=r"> Task \S*:compile\w* FAILED|Execution failed for task '\S*:compile",
        parser=_read_gradle,
    ),
    Reader(
        "java",
        needles=('Exception in thread "main"',),
        programs=("java",),
        parser=_read_uncaught,
        incidental=True,
    ),
)
