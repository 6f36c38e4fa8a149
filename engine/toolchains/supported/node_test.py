"""`node --test` in its TAP and spec forms, which must give a failure one identity.

Passed and skipped tests are listed without their files, so such a name is not matched with a failure.
"""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified
from hardwon.engine.toolchains.supported.node import (
    ROUTINE_EXCEPTIONS,
    message_of,
    stack_files,
)

PROGRAMS = Programs()

_EVENT = (
    r"( {0,40})(?:(?:# Subtest:|▶) (?P<opened>.+)"
    r"|(?P<tap>ok|not ok) \d+ (?:- )?(?P<title>.+)"
    r"|(?P<mark>[✔✖﹣⚠]) (?P<name>.+) \([\d.]+ms\)(?P<note> # .*)?$)"
)
_LOCATION = pattern(r"^(?:test at | *location: ')(\S+?):\d+:\d+'?$")
_FIELD = pattern(r" *(error|name): (.*)")
# What a parent says of its subtests, and a file of the process that ran it.
_ECHO = pattern(r"'?(?:\d+ subtests? failed|test failed)'?$")


class _Failure:
    def __init__(self, line: int, name: str, file: str, message: str, stack: list[str]) -> None:
        self.line = line
        self.name = name
        self.file = file
        self.message = message
        self.stack = stack


def _read_report(report: Report) -> None:
    failures, closing_list = _read_events(report)
    # The closing list repeats each failure without its suites, and may be the first to say where and why.
    for failure in failures:
        title = failure.name.rpartition(" > ")[2]
        repeats = (each for each in closing_list if each.name == title and failure.message in ("", each.message))
        if repeat := next(repeats, None):
            closing_list.remove(repeat)
            failure.file = repeat.file
            if not failure.message:
                failure.line, failure.message, failure.stack = repeat.line, repeat.message, repeat.stack
    for failure in [*failures, *closing_list]:
        test = FailedTest(failure.name, failure.file or "".join(failure.stack[-1:]))
        test.summary_key = qualified(test.group, test.bare_name)
        files = [*failure.stack, failure.file]
        report.add_test(failure.line, test, failure.message, files, summarised=failure.message)


def _read_events(report: Report) -> tuple[list[_Failure], list[_Failure]]:
    """Return the failures as they happened, and as the closing list repeats them."""
    events = list(report.find(_EVENT))
    closing_line = next((line for line, _ in report.find("✖ failing tests:|test at ", 1)), len(report.lines))
    suites: list[tuple[int, str]] = []
    failures: list[_Failure] = []
    closing_list: list[_Failure] = []
    previous_failure_depth = -1
    for index, (line, event) in enumerate(events):
        depth = len(event[1])
        title, _, directive = (event["opened"] or event["title"] or event["name"]).partition(" # ")
        suites = [suite for suite in suites if suite[0] < depth]
        name = " > ".join([*(suite for _, suite in suites), title])
        if event["opened"]:
            suites.append((depth, title))
        elif event["note"] or directive.upper().startswith(("SKIP", "TODO")):
            report.skipped_tests.append(name)
        elif event["tap"] == "ok" or event["mark"] == "✔":
            report.passed_tests.append(name)
        elif len(failures) + len(closing_list) < 200:
            report.fail(line)
            end = min(events[index + 1][0] if index + 1 < len(events) else len(report.lines), line + 100)
            body = report.lines[line + 1 : end]
            message = _from_tap(body) if event["tap"] else _from_spec(body, depth)
            is_parent = previous_failure_depth > depth and not message
            previous_failure_depth = depth
            if not is_parent and not _ECHO.match(message):
                located = report.own_files(_LOCATION, body if event["tap"] else report.lines[line - 1 : line])
                failure = _Failure(line, name, "".join(located[:1]), message, stack_files(report, line, end))
                (closing_list if line > closing_line else failures).append(failure)
    return failures, closing_list


def _from_spec(body: list[str], depth: int) -> str:
    first = next((line for line in body if line.strip()), "")
    return message_of(body) if first.startswith(" " * (depth + 2)) else ""


def _from_tap(body: list[str]) -> str:
    fields: dict[str, list[str]] = {}
    for number, line in enumerate(body):
        if field := _FIELD.match(line):
            margin = " " * (field.start(1) + 2)
            value = [field[2][1:-1] if field[2][:1] in "'\"`" else field[2]]
            if field[2].startswith("|"):
                value = []
                for below in body[number + 1 :]:
                    if below.strip() and not below.startswith(margin):
                        break
                    value.append(below.strip())
            fields.setdefault(field[1], value or [""])
    first, *rest = fields.get("error", [""])
    if not first or _ECHO.match(first):
        return first
    return message_of([f"{fields.get('name', ['Error'])[0]}: {first}", *rest])


READERS = (
    Reader(
        "node-test",
        needles=("not ok ", "# fail ", "ℹ fail ", "✖ "),
        programs=("node", "tsx"),
        role="test",
        failed=r"[#ℹ] (?:fail|cancelled) +[1-9]\d*$|✖ failing tests:",
        passed=r"[#ℹ] pass [1-9]\d*\n[#ℹ] fail 0$|[#ℹ] fail 0\n[#ℹ] cancelled 0\n[#ℹ] skipped 0$",
        summary=r"[#ℹ] pass \d+(?:\n[#ℹ] (?:fail|cancelled|skipped|todo) \d+){1,4}",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_report,
    ),
)
