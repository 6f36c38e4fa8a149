"""Runs the readers whose needles an output holds, and weighs what they found."""

from __future__ import annotations

import os
from importlib import import_module

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.counts import read_counts
from hardwon.engine.toolchains.model import Error, Reading, TestCounts
from hardwon.engine.toolchains.normalising import slashed
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import ERROR_LIMIT, NAME_LIMIT, Report
from hardwon.engine.toolchains.streams import Stream, split_streams
from hardwon.engine.toolchains.table import FALLBACK

_NAMED_FOLDER = pattern(r"\n(?:> \S+ \S+ (/.+)|make: Entering directory '(/.+)')")


def run_readers(output: str, readers: list[Reader], root: str, directory: str, failed: bool) -> Reading:
    if root and os.sep != "/":
        # No reader expects a drive's letter in a path.
        output = output.replace(root + os.sep, "")
    streams = split_streams(output)
    root = root.rstrip("/")
    reports = _read_streams(readers, streams, root, directory, failed)
    failures = [report for report in reports if report.failed_at >= 0]
    tests = [report for report in reports if report.reader.step == "test"]
    tests_passed_at = max((report.passed_at for report in tests), default=-1)
    if any(report.errors for report in tests):
        failures = [report for report in failures if not report.reader.loose]
    elif not failed:
        failures = [report for report in failures if not report.reader.loose or report.failed_at > tests_passed_at]

    reading = Reading()
    passed_at = max((report.passed_at for report in reports), default=-1)
    if failures:
        reading.verdict = "failed"
    elif passed_at >= 0 and not _cut_short(reports, passed_at):
        reading.verdict = "passed"
        reading.passed_roles = {report.reader.step for report in reports if report.passed_at >= 0}
    reading.errors = _errors(failures)
    if failed and not reading.errors:
        reading.errors = _errors(_read_streams([FALLBACK], streams, root, directory, failed))
    reading.passed = _passed(reports, reading.errors)
    reading.skipped = list(dict.fromkeys(name for report in tests for name in report.skipped_tests))[:NAME_LIMIT]
    reading.failure_hints = _failure_hints(failures)
    reading.tools = _tools([*failures, *(report for report in reports if report.passed_at >= 0)])
    if counts := [report.counts for report in tests if report.counts]:
        reading.counts = sum(counts, TestCounts())
    reading.stopped_early = any(report.stopped_early for report in reports)
    reading.lists_every_error = _lists_every_error(reports, failures)
    return reading


def _read_streams(
    readers: list[Reader], streams: list[Stream], root: str, directory: str, failed: bool
) -> list[Report]:
    texts = ["\n" + "\n".join(stream.lines) for stream in streams]
    folders = [_folder(stream, text, root, directory) for stream, text in zip(streams, texts, strict=True)]
    reports = []
    for reader in readers:
        for stream, text, folder in zip(streams, texts, folders, strict=True):
            if len(streams) > 1 and not any(needle in text for needle in reader.needles):
                continue
            reports.append(Report(reader, stream, text, root, folder, failed))
            _apply(reader, reports[-1])
    return reports


def _folder(stream: Stream, text: str, root: str, directory: str) -> str:
    """Return where a task ran, relative to the root: the place that its runner names, else the command's."""
    folder = os.path.join(directory, stream.folder)
    if root and ("\n> " in text or "Entering directory" in text):
        named = {script or make for script, make in _NAMED_FOLDER.findall(text)}
        if len(named) == 1 and (path := named.pop() + "/").startswith(root + "/"):
            folder = path[len(root) + 1 :]
    return "" if (folder := slashed(folder)) == "." else folder


def _apply(reader: Reader, report: Report) -> None:
    if reader.failed:
        for line, match in report.find(reader.failed):
            report.fail(line)
            report.failed_tasks += filter(None, match.groups())
    if reader.passed:
        report.passed_at = report.last(reader.passed)
    if reader.started:
        report.started_at = report.last(reader.started)
    if reader.stopped:
        report.stopped_early = report.last(reader.stopped) >= 0
    if reader.summary:
        for _, match in report.find(reader.summary):
            report.add_counts(read_counts(match[0]))
    if reader.error_count:
        for _, match in report.find(reader.error_count):
            report.announce(int(next(filter(None, match.groups()), "1")))
    if reader.names:
        for _, match in report.find(reader.names):
            for role, name in match.groupdict().items():
                if name and role.startswith("test"):
                    report.passed_tests.append(name)
                elif name:
                    report.passed_groups.append(report.path(name) if role == "file" else name)
    for source in reader.errors:
        for line, match in report.find(source):
            if report.full:
                break
            parts = {"message": reader.message, **match.groupdict("")}
            if reader.kind == "diagnostic":
                report.add_diagnostic(line, parts.get("path", ""), parts.get("code", ""), parts["message"])
            else:
                report.add_error(reader.kind, line, parts["message"], [report.path(parts.get("path", ""))])
    if reader.parser:
        module, _, function = reader.parser.partition(".")
        getattr(import_module(f"hardwon.engine.toolchains.parsers.{module}"), function)(report)


def _cut_short(reports: list[Report], passed_at: int) -> bool:
    """Say whether some work began whose end the output does not show."""
    for report in reports:
        if report.started_at < 0:
            continue
        # Tasks run side by side, so one's pass says nothing of another's.
        ended_at = max(other.passed_at for other in reports if other.stream is report.stream)
        if report.started_at > (ended_at if report.stream.task else passed_at):
            return True
    return False


def _errors(reports: list[Report]) -> list[Error]:
    unique: dict[str, Error] = {}
    # Where two readers claim one line, the earlier in the table knows it better.
    claimed: set[int] = set()
    for report in reports:
        for identity, error in report.errors.items():
            if error.line not in claimed:
                unique.setdefault(identity, error)
        claimed.update(error.line for error in report.errors.values())
    return sorted(unique.values(), key=lambda error: error.line)[:ERROR_LIMIT]


def _passed(reports: list[Report], errors: list[Error]) -> list[str]:
    names = [name for report in reports for name in report.passed_groups]
    names += [name for report in reports for name in report.passed_tests]
    failing = {subject for error in errors for subject in error.subjects}
    return [name for name in dict.fromkeys(names) if name not in failing][:NAME_LIMIT]


def _failure_hints(failures: list[Report]) -> list[str]:
    hints = [task for report in failures for task in (report.stream.task, *report.failed_tasks)]
    hints += [program for report in failures for program in report.reader.programs]
    hints += [report.reader.step for report in failures]
    return [hint for hint in dict.fromkeys(hints) if hint][:ERROR_LIMIT]


def _tools(reports: list[Report]) -> list[str]:
    runners_first = sorted(reports, key=lambda report: not report.reader.step)
    return list(dict.fromkeys(report.reader.name for report in runners_first))


def _lists_every_error(reports: list[Report], failures: list[Report]) -> bool | None:
    counted = [report for report in reports if report.errors_announced is not None]
    if not counted:
        return None
    identities = {identity for report in failures for identity in report.errors}
    read_fewer = any(len(report.occurrences) < (report.errors_announced or 0) for report in counted)
    if read_fewer or len(identities) > ERROR_LIMIT:
        return False
    # One tool's count does not speak for another's errors.
    counted_lines = {error.line for report in counted for error in report.errors.values()}
    for report in failures:
        if report.reader.step and any(error.line not in counted_lines for error in report.errors.values()):
            return None
    return True
