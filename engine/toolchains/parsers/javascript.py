"""Reads jest, vitest, mocha, eslint and Node's uncaught errors."""

from __future__ import annotations

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.scan import Scan

_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_FRAME = pattern(r" *(?:at |❯ )?(?:[^\s(]+ (?:[^\s(]+ )?)?\(?((?:file://)?[^\s()]+\.\w+):\d+(?::\d+)?\)?(?: \{)?$")
_THROWN = r"(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?"
_TYPE = pattern(_THROWN + ": ")
_CODE = pattern(r"(?<=Error) \[\w+\](?=:)")
_SOURCE = pattern(r"(?:> )?\d+ ?\||at |❯ |Require stack:|\+ expected - actual")
_IMPORTER = pattern(r"(?:Error: )?Cannot find (?:module|package) ('[^.'][^']*')")
_TIME = pattern(r" \(?\d[\d.]* ?m?s\)?$")
_RULE = pattern(r"[@a-z][\w@/-]*$")
_PASS_MARKS = ("✓ ", "✔ ", "√ ")


def thrown_from(scan: Scan, start: int, end: int) -> str:
    """Return the innermost project file in the stack between two lines."""
    for line in scan.lines[start : min(end, start + 100)]:
        if (frame := _FRAME.match(line)) and (path := scan.own_path(frame[1])):
            return path
    return ""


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


def _blocks(scan: Scan, head: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Yield the first line, the end and the groups of each block that opens with `head`."""
    heads = [(line, match.groups("")) for line, match in scan.find(head, 200)]
    for index, (line, groups) in enumerate(heads):
        if not scan.full:
            yield line, heads[index + 1][0] if index + 1 < len(heads) else len(scan.lines), groups


def _titles(scan: Scan, marks: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Yield the full name of each test that an indented list shows with one of `marks`."""
    if not any(mark in scan.text for mark in marks):
        return
    suites: list[tuple[int, str]] = []
    for number, line in enumerate(scan.lines):
        title = line.lstrip()
        depth = len(line) - len(title)
        if title.startswith(("PASS ", "FAIL ")):
            suites = []
        elif title and 2 <= depth <= 40:
            suites = [suite for suite in suites if suite[0] < depth]
            if title.startswith(marks):
                yield number, " > ".join([*(name for _, name in suites), without_time(title[2:])])
            else:
                suites.append((depth, title))


def read_jest(scan: Scan) -> None:
    if not ("Test Suites: " in scan.text or scan.failed_at >= 0 or scan.passed_groups or "expect(" in scan.text):
        return  # Other programs print bullets and ticks too.
    scan.passed_tests += [name for _, name in _titles(scan, _PASS_MARKS)]
    file = ""
    for line, end, (suite, title) in _blocks(scan, rf" ?(?:FAIL|PASS) +(?:\S+ +)?({_SCRIPT})|  ● (.+)"):
        if suite:
            file = scan.path(suite)
        elif title != "Console" and not title.startswith(("Cannot log after", "Deprecation", "Validation")):
            message, path = message_of(scan.lines[line + 1 : end]), thrown_from(scan, line, end) or file
            if title != "Test suite failed to run":
                scan.test(line, title.replace(" › ", " > "), message, group=file, path=path)
            elif " - error TS" not in message and message:
                scan.error("exception", line, message, path=path)
    if not scan.errors:
        for line, name in _titles(scan, ("✕ ",)):
            scan.test(line, name, "", group=file, path=file)


def read_vitest(scan: Scan) -> None:
    head = rf" FAIL  (?:\|\S+\| )?({_SCRIPT})(?: > (.+)| \[ .*)|⎯+ (Unhandled Rejection|Uncaught Exception) "
    for line, end, (file, name, _) in _blocks(scan, head):
        # Tests that failed alike are listed together above one message.
        start = line + 1
        while start < min(len(scan.lines), line + 200) and scan.lines[start].startswith(" FAIL  "):
            start += 1
        message = message_of(scan.lines[start : start + 1])
        path = thrown_from(scan, start, max(end, start + 30 if start > line + 1 else 0)) or scan.path(file)
        if name:
            # The list at the top gives the message without its type.
            typed = _TYPE.match(message)
            scan.test(line, name, message[typed.end() if typed else 0 :], group=scan.path(file), path=path)
        elif message:
            scan.error("exception", start, message, path=path)
    if scan.errors:
        return
    file = ""
    listed = rf" ❯ (?:\|\S+\| )?({_SCRIPT}) +\(| +× (?:({_SCRIPT}) > )?(.+)(?:\n +→ (.+))?"
    for line, match in scan.find(listed, 200):
        file = scan.path(match[1] or match[2] or "") or file
        if match[3] and file:
            scan.test(line, without_time(match[3]), match[4] or "", group=file, path=file)


def read_mocha(scan: Scan) -> None:
    if scan.passed_at < 0 and scan.failed_at < 0:
        return
    scan.passed_tests += [name for _, name in _titles(scan, _PASS_MARKS)]
    # The count of failures follows that of passes, and may have been cut off.
    if scan.last(r" {4,40}1\) \S") >= 0:
        scan.passed_at = -1
    head = r"  \d+\) ((?:.+\n {7,40}(?=\S)){0,8}.+):$"
    for line, end, (titles,) in _blocks(scan, head):
        names = [title.strip() for title in titles.split("\n")]
        message = message_of(scan.lines[line + len(names) : end])
        scan.test(line, " > ".join(names), message, path=thrown_from(scan, line, end))


def read_eslint(scan: Scan) -> None:
    # Warnings fail a run only past `--max-warnings`.
    levels = "error|Error:|warning" if "too many warnings" in scan.text else "error|Error:"
    file = ""
    for line, match in scan.find(rf"([\w./][^\n:]{{0,300}}\.\w+)$(?=\n *\d+:\d+  )| *\d+:\d+  +(?:{levels}) +(\S.*)"):
        if match[1]:
            file = match[1]
        elif not scan.full:
            message, _, rule = match[2].rpartition("  ")
            if not (message and _RULE.match(rule)):
                message, rule = match[2], ""
            if file:
                scan.diagnostic(line, file, rule, message)
            else:
                scan.fail(line)


def read_uncaught(scan: Scan) -> None:
    # Node shows the throwing line with a caret, and signs off with its version. A logged error has neither.
    thrown = list(scan.find(rf"(?:[ \t]*\^+\n\n?)?\[?({_THROWN}(?:: .*)?)$"))
    uncaught = [(line, match) for line, match in thrown if "^\n" in match[0]]
    if not uncaught and scan.failed_at >= 0:
        uncaught = thrown[-1:]
    for line, match in uncaught[-1:]:
        line += match[0].count("\n") - 1
        message = message_of(scan.lines[line : line + 20])
        path = thrown_from(scan, line, line + 40) or thrown_from(scan, max(line - 4, 0), line)
        generic = " " not in message or message.startswith(("SyntaxError", "RangeError"))
        local = message.startswith(("TypeError: Cannot read propert", "TypeError: Cannot set propert"))
        scan.error("exception", line, message, path=path, place=path if generic else "", local=local)
