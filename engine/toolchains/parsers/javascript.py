"""Reads jest, vitest, mocha, eslint and Node's uncaught errors."""

from __future__ import annotations

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.report import FailedTest, Report, qualified

_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_FRAME = pattern(r" *(?:at |❯ )?(?:[^\s(]+ (?:[^\s(]+ )?)?\(?((?:file://)?[^\s()]+\.\w+):\d+(?::\d+)?\)?(?: \{)?$")
_THROWN = r"(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?"
_TYPE = pattern(_THROWN + ": ")
_CODE = pattern(r"(?<=Error) \[\w+\](?=:)")
_SOURCE = pattern(r"(?:> )?\d+ ?\||at |❯ |Require stack:|\+ expected - actual")
_IMPORTER = pattern(r"(?:Error: )?Cannot find (?:module|package) ('[^.'][^']*')")
_TIME = pattern(r" \(?\d[\d.]* ?m?s\)?$")
_RULE = pattern(r"[@a-z][\w@/-]*$")
_JEST_FILE = pattern(rf" ?(?:FAIL|PASS) +(?:\S+ +)?({_SCRIPT})")
_PASS_MARKS = ("✓ ", "✔ ", "√ ")


def stack_files(report: Report, start: int, end: int) -> list[str]:
    """Return the project's files in the stack between two lines, innermost first."""
    return report.own_files(_FRAME, report.lines[start : min(end, start + 100)])


def message_of(lines: list[str]) -> str:
    """Return an error's first line, with the compared values where it leaves them to the lines below."""
    texts = []
    for line in lines[:60]:
        if _SOURCE.match(line.strip()):
            break
        if line.strip():
            texts.append(line.strip())
    if not texts:
        return ""
    first = _CODE.sub("", texts[0])
    # Every runner words this its own way, and names the importing file, which is no part of the fault.
    if missing := _IMPORTER.match(first):
        return f"Cannot find module {missing[1]}"
    if first.startswith("Jest encountered an unexpected token"):
        return next((text for text in texts if text.startswith("SyntaxError: ")), first)
    if first.endswith(":") or "expect(" in first:
        values = [text for text in texts[1:] if text.startswith(("Expected", "Received", "+ ", "- "))]
        values = [text for text in values if not text.startswith(("- Expected", "+ Received", "+ actual"))]
        return " ".join([first.partition(" // ")[0], *(values[:8] or texts[1:2])])
    return first


def without_time(title: str) -> str:
    return _TIME.sub("", title)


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


def read_jest(report: Report) -> None:
    is_jest = "Test Suites: " in report.text or "expect(" in report.text or report.passed_groups
    if not is_jest and report.failed_at < 0:
        return  # Other programs print bullets and ticks too.
    report.passed_tests += [qualified(file, name) for _, file, name in _titles(report, _PASS_MARKS)]
    skipped = _titles(report, ("○ skipped ", "✎ todo "))
    report.skipped_tests += [qualified(file, name) for _, file, name in skipped]
    file = ""
    # Each file and title once: a test can throw twice, and a long run repeats its failures at the end.
    seen: set[tuple[str, str]] = set()
    for line, end, (suite, title) in report.blocks(rf"{_JEST_FILE.pattern}|  ● (.+)"):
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


def read_vitest(report: Report) -> None:
    for _, match in report.find(rf" ([✓↓□]) (?:\|\S+\| )?({_SCRIPT}) > (.+)"):
        names = report.passed_tests if match[1] == "✓" else report.skipped_tests
        names.append(qualified(report.path(match[2]), without_time(match[3])))
    failed_files = set()
    head = rf" FAIL  (?:\|\S+\| )?({_SCRIPT})(?: > (.+)| \[ .*)|⎯+ (Unhandled Rejection|Uncaught Exception) "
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
    listed = rf" ❯ (?:\|\S+\| )?({_SCRIPT}) +\(| +× (?:({_SCRIPT}) > )?(.+)(?:\n +→ (.+))?"
    for line, match in report.find(listed, 200):
        file = report.path(match[1] or match[2] or "") or file
        if match[3] and file:
            report.add_test(line, FailedTest(without_time(match[3]), file), match[4] or "", [file])


def read_mocha(report: Report) -> None:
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


def read_eslint(report: Report) -> None:
    # Warnings fail a run only past `--max-warnings`.
    levels = "error|Error:|warning" if "too many warnings" in report.text else "error|Error:"
    file = ""
    for line, match in report.find(rf"([\w./][^\n:]{{0,300}}\.\w+)$(?=\n *\d+:\d+  )| *\d+:\d+  +(?:{levels}) +(\S.*)"):
        if match[1]:
            file = match[1]
        elif not report.full:
            message, _, rule = match[2].rpartition("  ")
            if not (message and _RULE.match(rule)):
                message, rule = match[2], ""
            if file:
                report.add_diagnostic(line, file, rule, message)
            else:
                report.fail(line)


def read_uncaught(report: Report) -> None:
    # Node shows the throwing line with a caret, and signs off with its version. A logged error has neither.
    thrown = list(report.find(rf"(?:[ \t]*\^+\n\n?)?\[?({_THROWN}(?:: .*)?)$"))
    uncaught = [(line, match) for line, match in thrown if "^\n" in match[0]]
    if not uncaught and report.failed_at >= 0:
        uncaught = thrown[-1:]
    for line, match in uncaught[-1:]:
        line += match[0].count("\n") - 1
        message = message_of(report.lines[line : line + 20])
        files = stack_files(report, line, line + 40) or stack_files(report, max(line - 4, 0), line)
        generic = " " not in message or message.startswith(("SyntaxError", "RangeError"))
        local = message.startswith(("TypeError: Cannot read propert", "TypeError: Cannot set propert"))
        report.add_error("exception", line, message, files, place=files[0] if files and generic else "", local=local)
