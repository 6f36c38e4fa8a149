"""Reads Go's compiler, `go vet` and golangci-lint, which word a type error alike, and Go's panics."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.scan import Scan

_FILE = r"([^\s:]+\.go)"
# A line with no column is a log's, unless a linter signs it.
_LINTED = _FILE + r":\d+(?::\d+)?: (.*) \(([a-z][a-z0-9_]+)\)$"
_COMPILED = r"(?:vet: )?" + _FILE + r":\d+:\d+: (.+)"
_ECHOES = ("too many errors", ": # ", "could not import", "other declaration of")
# Words that end the compiler's own messages in brackets.
_NOT_LINTERS = ("type", "value", "variable", "constant", "overflows", "truncated", "string", "int", "error")
_OWN_CODE = pattern(r"([A-Z]{1,2}\d{3,4}): ")
_SUFFIX = pattern(r"; to add(?: it)?:$| \((?:/|from \$)[^()]*\)$")
_FRAME = pattern(r"\t(\S+\.go):\d+")
_TOOLCHAIN = ("/src/runtime/", "/src/testing/", "_testmain.go")
_PANIC = r"(?:panic|fatal error): (.+?)(?: \[recovered(?:, repanicked)?\])?$"


def _is_echo(message: str) -> bool:
    # A package that fails to compile is echoed by each one that imports it.
    if message.startswith("could not import"):
        return "(-: " in message or "import cycle" in message or ".go:" in message
    return message.startswith(_ECHOES)


def _report(scan: Scan, line: int, path: str, code: str, message: str) -> None:
    if _is_echo(message):
        scan.fail(line)
    elif not scan.full:
        if message.endswith(")") and message.count(")") > message.count("("):
            message = message[:-1]  # The end of such an echo, which quotes the first error.
        headers = (text for text in reversed(scan.lines[max(line - 30, 0) : line]) if text.startswith("# "))
        package = "" if code else next(headers, "# ")[2:].partition(" ")[0]
        scan.diagnostic(line, path, code, _SUFFIX.sub("", message), package)


def read_lint(scan: Scan) -> None:
    for line, match in scan.find(_LINTED):
        path, message, linter = match.groups()
        if linter in ("typecheck", "compile"):
            _report(scan, line, path, "", message)
        elif linter not in _NOT_LINTERS or scan.failed_at >= 0:
            # These linters carry many rules, and are not always the one to report a given rule.
            own = _OWN_CODE.match(message)
            _report(scan, line, path, own[1] if own else linter, message[own.end() :] if own else message)


def read_build(scan: Scan) -> None:
    linted = " (typecheck)" in scan.text or " issues:" in scan.text
    for line, match in scan.find(_COMPILED):
        if match[2].startswith(("can inline", "inlining call", "moved to heap", "leaking param")):
            return  # The optimiser's notes, which a build prints only when it has passed.
        signed = match[2].endswith(")") and match[2].rpartition(" (")[2][:-1]
        if not (signed and signed.isalnum() and signed.islower() and (linted or signed not in _NOT_LINTERS)):
            _report(scan, line, match[1], "", match[2])
    for line, match in scan.find(r"[\t ]+imports (\S+)(?: from \S+)?: import cycle not allowed", 20):
        members = {match[1]}
        # The cycle is the same wherever the compiler entered it, so the way in is left out.
        for above in reversed(scan.lines[max(line - 30, 0) : line]):
            words = above.split()
            if len(words) < 2 or words[0] != "imports" or words[1] == match[1]:
                break
            members.add(words[1])
        scan.error("other", line, "import cycle not allowed: " + ", ".join(sorted(members)))


def panic_site(scan: Scan, line: int) -> tuple[str, str]:
    """Return the innermost file and function of the project in the stack below a panic."""
    for number in range(line + 1, min(line + 200, len(scan.lines))):
        frame = _FRAME.match(scan.lines[number])
        if frame and not any(part in frame[1] for part in _TOOLCHAIN) and (path := scan.own_path(frame[1])):
            return path, scan.lines[number - 1].rpartition("(")[0].rpartition("/")[2]
    return "", ""


def read_panics(scan: Scan) -> None:
    for line, match in scan.find(_PANIC):
        if any(text.startswith("goroutine ") for text in scan.lines[line : line + 20]):
            path, function = panic_site(scan, line)
            generic = match[1].startswith(("runtime error", "all goroutines", "assignment to entry"))
            scan.error("exception", line, f"panic: {match[1]}", path=path, place=function if generic else "")
            return
