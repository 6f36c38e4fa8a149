"""Reads `node --test` in its TAP and spec forms, which must give a failure one identity."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.parsers.javascript import message_of, thrown_from
from hardwon.engine.toolchains.scan import Scan

_EVENT = (
    r"( {0,40})(?:(?:# Subtest:|▶) (?P<opened>.+)"
    r"|(?P<tap>ok|not ok) \d+ (?:- )?(?P<title>.+)"
    r"|(?P<mark>[✔✖]) (?P<name>.+) \([\d.]+ms\)(?P<note> # .*)?$)"
)
_FIELD = pattern(r" *(error|name): (.*)")
# What a parent says of its subtests, and a file of the process that ran it.
_ECHO = pattern(r"'?(?:\d+ subtests? failed|test failed)'?$")


def read_report(scan: Scan) -> None:
    events = list(scan.find(_EVENT))
    suites: list[tuple[int, str]] = []
    failures: dict[str, tuple[int, str, str, str]] = {}
    previous_failure_depth = -1
    for index, (line, event) in enumerate(events):
        depth, title = len(event[1]), event["opened"] or event["title"] or event["name"]
        suites = [suite for suite in suites if suite[0] < depth]
        name = " > ".join([*(suite for _, suite in suites), title])
        if event["opened"]:
            suites.append((depth, title))
        elif event["note"] or " # SKIP" in title or " # TODO" in title:
            continue
        elif event["tap"] == "ok" or event["mark"] == "✔":
            scan.passed_tests.append(name)
        elif len(failures) < 100:
            scan.fail(line)
            end = min(events[index + 1][0] if index + 1 < len(events) else len(scan.lines), line + 100)
            body = scan.lines[line + 1 : end]
            message = _from_tap(body) if event["tap"] else _from_spec(body, depth)
            is_parent = previous_failure_depth > depth and not message
            previous_failure_depth = depth
            # The closing list repeats each failure without its suites, and may be the first to say why.
            known = failures.get(title)
            if not is_parent and not _ECHO.match(message) and not (known and known[2]):
                failures[title] = (line, known[1] if known else name, message, thrown_from(scan, line, end))
    for title, (line, name, message, path) in failures.items():
        scan.test(line, name, message, path=path, key=title)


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
