"""`go test`, which prints a test's log lines and its assertions alike."""

from __future__ import annotations

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified
from hardwon.engine.toolchains.supported.go import panic_stack

PROGRAMS = Programs(test="gotestsum ginkgo")

_EVENT = (
    r" *--- (?P<result>FAIL|PASS|SKIP): (?P<ended>\S+) \("
    r"|=== (?P<switch>RUN|CONT|NAME|PAUSE) +(?P<running>\S*)"
    r"|(?P<indent> {4,40})(?P<file>[\w.-]+\.go):\d+: ?(?P<message>.*)"
    r"|(?P<closed>FAIL|ok  )[\t ]+(?P<package>\S+)"
    r"|(?:panic|fatal error): (?P<panic>.+?)(?: \[recovered(?:, repanicked)?\])?$"
)
_LOG = pattern(
    r"(?i)(?:phase|step|note|warning|info|debug|skipping|(?:got|received) expected|correctly"
    r"|successfully)\b|[=✓-]|[^?\"]{0,80}\? "
    r"|[^:=]{0,80}\b(?:output|stdout|stderr):|.*(?:as expected|successfully|\(expected\))\W*$"
)
_COMPARES = pattern(
    r"(?i)\b(?:want|wanted|wants|expect|expected|unexpected|unexpectedly|should|shouldn't|must|mismatch"
    r"|incorrectly)\b|!="
)
_REPORTS_FAILURE = pattern(
    r"(?i)\b(?:got|fail|failed|error|err|not|no|cannot|unable|missing|wrong|incorrect|invalid"
    r"|never|timed out|race detected)\b|n't\b"
)
# A log line that narrates a step often says in brackets what should follow.
_ASIDE = pattern(r"\([^()]{0,80}should[^()]{0,80}\)")
_FIELD = pattern(r"\s*\t(?:Error Trace|Test|Messages):|\s*Diff:")


class _Test:
    def __init__(self, name: str) -> None:
        self.name = name
        self.package = self.panic = ""
        self.line = self.panic_line = 0
        # Each message's line, file and first line of text.
        self.messages: list[tuple[int, str, str]] = []
        # The messages that open a tail. They are this test's if it turns out to have no others.
        self.above: list[tuple[int, str, str]] = []


def _read_report(report: Report) -> None:
    # A test that passes may log a panic.
    report.stopped_early &= report.failed_at >= 0 or "\ngoroutine " in report.text
    if "--- " not in report.text and "panic: test timed out" not in report.text:
        return
    _read_passed_and_skipped(report)
    if "--- FAIL" not in report.text and "panic: test timed out" not in report.text:
        return
    failed = _failed_tests(report)
    parents = {(test.package, test.name[:end]) for test in failed for end in _slashes(test.name)}
    for test in failed:
        if report.is_full:
            break
        if (test.package, test.name) in parents:
            continue
        line, file, assertion = _assertion(report, test)
        files = [_locate(report, test.package, file)]
        if test.panic:
            line, assertion = test.panic_line, f"panic: {test.panic}"
            files = [*panic_stack(report, line)[0], *files]
        named = FailedTest(test.name, test.package, bare_name=test.name.partition("/")[0])
        report.add_test(line, named, assertion, files)


def _read_passed_and_skipped(report: Report) -> None:
    """A test's package is named below it. A test whose package was cut off keeps its bare name."""
    package = ""
    results = list(report.find(r" *--- (PASS|SKIP): (\S+)|(?:FAIL|ok  )[\t ]+(\S+)", len(report.lines)))
    for _, match in reversed(results):
        if match[3]:
            package = match[3]
        else:
            names = report.passed_tests if match[1] == "PASS" else report.skipped_tests
            names.append(qualified(package, match[2]))
    report.passed_tests.reverse()
    report.skipped_tests.reverse()
    # A package is `ok` even if all its tests were skipped, which only the whole of a verbose report shows.
    if report.skipped_tests and not report.passed_tests and report.text.startswith("\n=== RUN"):
        report.ran_no_tests = "--- FAIL" not in report.text
        report.passed_groups.clear()


def _slashes(name: str) -> list[int]:
    return [index for index, character in enumerate(name) if character == "/"][:10]


def _failed_tests(report: Report) -> list[_Test]:
    """Follow the report, in which messages come before a test's result with `-v`, and after it without."""
    failed: list[_Test] = []
    tests: dict[str, _Test] = {}
    current: _Test | None = None
    # The results above this line, by depth: a parent's message can follow its subtests.
    nested: dict[int, _Test] = {}
    unplaced = 0
    opening: _Test | None = _Test("")
    for line, event in report.find(_EVENT, limit=len(report.lines)):
        if name := event["ended"] or event["running"]:
            if event["switch"] == "RUN" or name not in tests or tests[name].line:
                tests[name] = _Test(name)
            current = tests[name]
            current.above, opening = opening.messages if opening else [], None
            if event["switch"]:
                nested = {}
            else:
                nested[event[0].index("-") + 3] = current
            if event["result"] == "FAIL":
                current.line = line + 1
                failed.append(current)
        elif event["file"]:
            owner = nested.get(len(event["indent"])) if nested else current or opening
            if owner and (nested or len(event["indent"]) == 4):
                owner.messages.append((line, event["file"], event["message"]))
        elif event["panic"]:
            if event["panic"].startswith("test timed out"):
                culprits = [_Test(name) for name in _still_running(report, line)]
                failed += culprits
            else:
                culprits = failed[-1:] if current and current.line and line - current.line < 200 else []
            for test in culprits:
                if not test.panic:
                    test.panic, test.panic_line = event["panic"], line
        elif event["closed"]:
            for test in failed[unplaced:]:
                test.package = event["package"] if event["closed"] == "FAIL" else ""
            tests, nested, current, unplaced = {}, {}, None, len(failed)
    return failed


def _still_running(report: Report, line: int) -> list[str]:
    names = []
    for text in report.lines[line + 2 : line + 22]:
        if not text.startswith(("\tTest", "\t\tTest")):
            break
        names.append(text.split()[0])
    return names


def _assertion(report: Report, test: _Test) -> tuple[int, str, str]:
    """Choose the first message that reads as an assertion, or none: a log line must never stand for one."""
    spoken = []
    for line, file, text in (test.messages or test.above)[:500]:
        below = report.lines[line + 1 : line + 40]
        if not text and below and "Error Trace:" in below[0]:
            return line, file, _testify(below)
        if not _LOG.match(text):
            spoken.append((line, file, text))
    for wording in (_COMPARES, _REPORTS_FAILURE):
        for line, file, text in spoken:
            if wording.search(_ASIDE.sub("", text)):
                return line, file, _with_values(report, line, text)
    if len(test.messages) == 1 == len(spoken):
        line, file, text = spoken[0]
        return line, file, _with_values(report, line, text)
    return max(test.line - 1, 0), test.messages[-1][1] if test.messages else "", ""


def _with_values(report: Report, line: int, text: str) -> str:
    """Add the compared values, where a message leaves them to the lines below it."""
    margin = " " * (len(report.lines[line]) - len(report.lines[line].lstrip()) + 4)
    is_diff = "-want" in text or "-got" in text
    marks = ("-", "+") if is_diff else ("got", "want", "expected", "actual", "have")
    values = []
    for below in report.lines[line + 1 : line + 30]:
        if not below.startswith(margin):
            break
        value = below.strip()
        if value.lower().startswith(marks):
            values.append(value)
    return " ".join([text, *values[:4]])


def _testify(below: list[str]) -> str:
    words: list[str] = []
    for text in below:
        if words and (_FIELD.match(text) or "\t" not in text):
            break
        if words or "\tError: " in text:
            words.append(text.strip().removeprefix("Error:"))
    return " ".join(words)


def _locate(report: Report, package: str, file: str) -> str:
    """Find a test's file, of which Go prints only the name, from the end of its package's import path."""
    if file in ("", "testing.go"):
        return ""
    parts = package.split("/")
    if package and report.root:
        for start in range(1, len(parts) + 1):
            for base in dict.fromkeys((report.directory, "")):
                path = os.path.join(base, *parts[start:], file)
                if os.path.isfile(os.path.join(report.root_on_disk, path)):
                    return os.path.normpath(path)
        # The worktree may be gone. A module is usually named after its repository.
        if (name := os.path.basename(report.root)) in parts:
            return "/".join([*parts[parts.index(name) + 1 :], file])
    return report.path(file)


READERS = (
    Reader(
        "go-test",
        needles=("FAIL", "ok  ", "--- PASS", "--- SKIP", "=== RUN", "[no test", "panic: test timed out"),
        programs=("go", "gotestsum"),
        role="test",
        failed=r"FAIL$|FAIL(?:\t| {2,8})\S+(?:\s+[\d.]+s$| \[(?:build|setup) failed\])"
        r"|DONE \d+ tests.{0,40}, \d+ (?:failure|error)",
        passed=r"ok  [\t ]+\S+[\t ]+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])"
        r"|DONE \d+ tests(?:, \d+ skipped)? in ",
        started=r"=== RUN | *--- PASS: ",
        passed_names=r"ok  [\t ]+(?P<package>\S+)[\t ]+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])",
        no_tests=r"(?:ok  |\?   ).*\[no (?:tests to run|test files)\]$",
        summary=r"DONE \d+ tests.*",
        stopped=r"FAIL\s+\S+ \[(?:build|setup) failed\]|(?:panic|fatal error): |\*\*\* Test killed|signal: \w",
        parser=_read_report,
    ),
)
