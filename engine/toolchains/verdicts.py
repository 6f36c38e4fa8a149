"""Runs the readers whose needles an output holds, and weighs what they found."""

from __future__ import annotations

import os
from importlib import import_module

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.model import Error, Reading
from hardwon.engine.toolchains.normalising import slashed
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.scan import ERROR_LIMIT, NAME_LIMIT, Scan
from hardwon.engine.toolchains.streams import Stream, split_streams
from hardwon.engine.toolchains.table import FALLBACK

_NAMED_FOLDER = pattern(r"\n(?:> \S+ \S+ (/.+)|make: Entering directory '(/.+)')")


def judge(output: str, readers: list[Reader], root: str, directory: str, failed: bool) -> Reading:
    if root and os.sep != "/":
        # No reader expects a drive's letter in a path.
        output = output.replace(root + os.sep, "")
    streams = split_streams(output)
    root = root.rstrip("/")
    scans = _scan_all(readers, streams, root, directory, failed)
    failures = [scan for scan in scans if scan.failed_at >= 0]
    tests = [scan for scan in scans if scan.reader.step == "test"]
    tests_passed_at = max((scan.passed_at for scan in tests), default=-1)
    if any(scan.errors for scan in tests):
        failures = [scan for scan in failures if not scan.reader.loose]
    elif not failed:
        failures = [scan for scan in failures if not scan.reader.loose or scan.failed_at > tests_passed_at]

    reading = Reading()
    passed_at = max((scan.passed_at for scan in scans), default=-1)
    if failures:
        reading.verdict = "failed"
    elif passed_at >= 0 and not _cut_short(scans, passed_at):
        reading.verdict = "passed"
        reading.passers = {scan.reader.step for scan in scans if scan.passed_at >= 0}
    reading.errors = _errors(failures)
    if failed and not reading.errors:
        reading.errors = _errors(_scan_all([FALLBACK], streams, root, directory, failed))
    reading.passed = _passed(scans, reading.errors)
    reading.signs = _signs(failures)
    return reading


def _scan_all(readers: list[Reader], streams: list[Stream], root: str, directory: str, failed: bool) -> list[Scan]:
    texts = ["\n" + "\n".join(stream.lines) for stream in streams]
    folders = [_folder(stream, text, root, directory) for stream, text in zip(streams, texts, strict=True)]
    scans = []
    for reader in readers:
        for stream, text, folder in zip(streams, texts, folders, strict=True):
            if len(streams) > 1 and not any(needle in text for needle in reader.needles):
                continue
            scans.append(Scan(reader, stream, text, root, folder, failed))
            _apply(reader, scans[-1])
    return scans


def _folder(stream: Stream, text: str, root: str, directory: str) -> str:
    """Return where a task ran, relative to the root: the place that its runner names, else the command's."""
    folder = os.path.join(directory, stream.folder)
    if root and ("\n> " in text or "Entering directory" in text):
        named = {script or make for script, make in _NAMED_FOLDER.findall(text)}
        if len(named) == 1 and (path := named.pop() + "/").startswith(root + "/"):
            folder = path[len(root) + 1 :]
    return "" if (folder := slashed(folder)) == "." else folder


def _apply(reader: Reader, scan: Scan) -> None:
    if reader.failed:
        for line, match in scan.find(reader.failed):
            scan.fail(line)
            scan.tasks += filter(None, match.groups())
    if reader.passed:
        scan.passed_at = scan.last(reader.passed)
    if reader.started:
        scan.started_at = scan.last(reader.started)
    if reader.names:
        for _, match in scan.find(reader.names):
            for role, name in match.groupdict().items():
                if name and role.startswith("test"):
                    scan.passed_tests.append(name)
                elif name:
                    scan.passed_groups.append(scan.path(name) if role == "file" else name)
    for source in reader.errors:
        for line, match in scan.find(source):
            if scan.full:
                break
            parts = {"message": reader.message, **match.groupdict("")}
            if reader.kind == "diagnostic":
                scan.diagnostic(line, parts.get("path", ""), parts.get("code", ""), parts["message"])
            else:
                scan.error(reader.kind, line, parts["message"], path=scan.path(parts.get("path", "")))
    if reader.parser:
        module, _, function = reader.parser.partition(".")
        getattr(import_module(f"hardwon.engine.toolchains.parsers.{module}"), function)(scan)


def _cut_short(scans: list[Scan], passed_at: int) -> bool:
    """Say whether some work began whose end the output does not show."""
    for scan in scans:
        if scan.started_at < 0:
            continue
        # Tasks run side by side, so one's pass says nothing of another's.
        ended_at = max(other.passed_at for other in scans if other.stream is scan.stream)
        if scan.started_at > (ended_at if scan.stream.task else passed_at):
            return True
    return False


def _errors(scans: list[Scan]) -> list[Error]:
    unique: dict[str, Error] = {}
    # Where two readers claim one line, the earlier in the table knows it better.
    claimed: set[int] = set()
    for scan in scans:
        for identity, error in scan.errors.items():
            if error.line not in claimed:
                unique.setdefault(identity, error)
        claimed.update(error.line for error in scan.errors.values())
    return sorted(unique.values(), key=lambda error: error.line)[:ERROR_LIMIT]


def _passed(scans: list[Scan], errors: list[Error]) -> list[str]:
    names = [name for scan in scans for name in scan.passed_groups]
    names += [name for scan in scans for name in scan.passed_tests]
    failing = {subject for error in errors for subject in error.subjects}
    return [name for name in dict.fromkeys(names) if name not in failing][:NAME_LIMIT]


def _signs(failures: list[Scan]) -> list[str]:
    signs = [task for scan in failures for task in (scan.stream.task, *scan.tasks)]
    signs += [program for scan in failures for program in scan.reader.programs]
    signs += [scan.reader.step for scan in failures]
    return [sign for sign in dict.fromkeys(signs) if sign][:ERROR_LIMIT]
