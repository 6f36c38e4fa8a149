"""Reads rustc's and clippy's diagnostics, `cargo test`, and panics."""

from __future__ import annotations

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.scan import Scan

_LONG = r"error(?:\[(E\d+)\])?: (.+)\n +--> ([^\s:]+\.rs):\d"
_SHORT = r"([^\s:]+\.rs):\d+:\d+: error(?:\[(E\d+)\])?: (.+)"
_LABEL = pattern(r" +\|[ |_-]*\^+[ -]* (\w.*|`.*)")
_PANIC = r"thread '([^'\n]+)'(?: \(\d+\))? panicked at (?:'(.*)', )?([^\s:]+):\d+:\d+:?$"
_GENERIC = (
    "called `Option::unwrap()`",
    "index out of bounds",
    "attempt to ",
    "explicit panic",
    "not yet impl",
)


def read_diagnostics(scan: Scan) -> None:
    for line, match in scan.find(_LONG, 200):
        code, message, label = match[1] or "", match[2], ""
        for below in scan.lines[line + 2 : line + 60]:
            if not below:
                break
            if not label and (marked := _LABEL.match(below)):
                label = marked[1]
            if "rust-clippy" in below and "#" in below:
                code = "clippy::" + below.rpartition("#")[2]
        # Joined as `--message-format short` joins them.
        scan.diagnostic(line, match[3], code, f"{message}: {label}" if label else message)
    for line, match in scan.find(_SHORT, 200):
        scan.diagnostic(line, match[1], match[2] or "", match[3])


def _panics(scan: Scan) -> Iterator[tuple[int, str, str, str]]:
    """Yield each panic's line, thread, message and project file."""
    for line, match in scan.find(_PANIC, 200):
        below = scan.lines[line + 1 : line + 4]
        values = [text for text in below if text.startswith(("  left: ", " right: "))]
        yield line, match[1], " ".join([match[2] or "".join(below[:1]), *values]), scan.own_path(match[3])


def read_tests(scan: Scan) -> None:
    listed = r"test (\S.*?)(?: - should panic)? \.\.\. FAILED$|(\S+) --- FAILED$|---- (.+) stdout ----$"
    failed = {match[1] or match[2] or match[3]: line for line, match in scan.find(listed, 200)}
    if "\nsuccesses:" in scan.text:
        failed = {name: line for name, line in failed.items() if name not in scan.passed_tests}
    for line, match in scan.find(r"failures:((?:\n    \S.*){1,100})\n\ntest result"):
        for offset, name in enumerate(match[1].split("\n")[1:], 1):
            failed.setdefault(name.strip(), line + offset)
    if not failed:
        return
    panics = {thread: (line, message, path) for line, thread, message, path in _panics(scan)}
    for name, line in failed.items():
        # A test that returns `Err` ends its captured output with the value.
        returned = ""
        for below in scan.lines[line + 1 : line + 100] if scan.lines[line].startswith("----") else ():
            if below.startswith(("----", "failures:")):
                break
            if below.startswith(("Error: ", "note: test did not panic")):
                returned = below
        line, message, path = panics.get(name, (line, returned, ""))
        scan.test(line, name, message, path=path)


def read_panics(scan: Scan) -> None:
    for line, thread, message, path in _panics(scan):
        if thread == "main":
            place = path if message.startswith(_GENERIC) else ""
            scan.error("exception", line, f"panic: {message}", path=path, place=place)
