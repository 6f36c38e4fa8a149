"""Go's compiler, `go vet` and golangci-lint, which word a type error alike, and Go's panics."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import Report

PROGRAMS = Programs(
    lint="golangci-lint staticcheck",
    format="gofmt gofumpt goimports",
    subcommands="go",
    run_starts_program="go",
    no_test_flags="-c -list",
)

_FILE = r"([^\s:]+\.go)"
# A line with no column is a log's, unless a linter signs it.
_LINTED = _FILE + r":\d+(?::\d+)?: (.*) \(([a-z][a-z0-9_]+)\)$"
# A finding may quote a string of several lines, and is then signed on the last.
_LINTED_QUOTE = _FILE + r":\d+:\d+: ([^`\n]{0,200}`[^`\n]{0,200}\n[^`]{0,2000}`.{0,200}) \(([a-z][a-z0-9_]+)\)$"
_COMPILED = r"(?:vet: )?" + _FILE + r":\d+:\d+: (.+)"
_ECHOES = ("too many errors", ": # ", "could not import", "other declaration of")
# Words that end the compiler's own messages in brackets.
_NOT_LINTERS = ("type", "value", "variable", "constant", "overflows", "truncated", "string", "int", "error")
_OWN_CODE = pattern(r"([A-Z]{1,2}\d{3,4}): ")
_SUFFIX = pattern(r"; to add(?: it)?:$| \((?:/|from \$)[^()]*\)$")
_FRAME = pattern(r"\t(\S+\.go):\d+")
_TOOLCHAIN = ("/src/runtime/", "/src/testing/", "_testmain.go")
_PANIC = r"(?:panic|fatal error): (.+?)(?: \[recovered(?:, repanicked)?\])?$"
# The compiler's routine errors, then those of linters. Neither names a code that would tell them from the rest.
_ROUTINE = (
    r"undefined: |declared and not used|cannot use |syntax error|expected |missing (?:return|import path|',')"
    r"|(?:not enough|too many) (?:arguments|return values|values)|assignment mismatch|invalid (?:op|arg)"
    r"|unknown field|no new variables|cannot (?:convert|range|index|assign)|non-boolean|multiple-value"
    r"|illegal |(?:string|rune|raw string) literal not terminated|newline in string|impossible type"
    r"|.*(?: and not used| undefined \(|redeclared|already declared|is not used$|is not a type|used as value)"
    r"|(?:unused|ineffassign|wastedassign|gofmt|gofumpt|goimports|gci|golines|whitespace|wsl|nlreturn) "
    r"|revive unused-|nolintlint .* is unused"
)


def _is_echo(message: str) -> bool:
    # A package that fails to compile is echoed by each one that imports it.
    if message.startswith("could not import"):
        return "(-: " in message or "import cycle" in message or ".go:" in message
    return message.startswith(_ECHOES)


def _add(report: Report, line: int, path: str, code: str, message: str) -> None:
    if _is_echo(message):
        report.fail(line)
    elif not report.is_full:
        if message.endswith(")") and message.count(")") > message.count("("):
            message = message[:-1]  # The end of such an echo, which quotes the first error.
        headers = (text for text in reversed(report.lines[max(line - 30, 0) : line]) if text.startswith("# "))
        package = "" if code else next(headers, "# ")[2:].partition(" ")[0]
        report.add_diagnostic(line, path, code, _SUFFIX.sub("", message), package)


def _read_lint(report: Report) -> None:
    for line, match in report.find(_LINTED):
        path, message, linter = match.groups()
        if linter in ("typecheck", "compile"):
            _add(report, line, path, "", message)
        elif linter not in _NOT_LINTERS or report.failed_at >= 0:
            # These linters carry many rules, and are not always the one to report a given rule.
            own = _OWN_CODE.match(message)
            _add(report, line, path, own[1] if own else linter, message[own.end() :] if own else message)
    for line, match in report.find(_LINTED_QUOTE):
        _add(report, line, match[1], match[3], " ".join(match[2].split()))


def _read_build(report: Report) -> None:
    linted = " (typecheck)" in report.text or " issues:" in report.text
    for line, match in report.find(_COMPILED):
        if match[2].startswith(("can inline", "inlining call", "moved to heap", "leaking param")):
            return  # The optimiser's notes, which a build prints only when it has passed.
        if linted and match[2].count("`") % 2:
            continue  # The first line of a linter's finding.
        signed = match[2].endswith(")") and match[2].rpartition(" (")[2][:-1]
        if not (signed and signed.isalnum() and signed.islower() and (linted or signed not in _NOT_LINTERS)):
            _add(report, line, match[1], "", match[2])
    for line, match in report.find(r"[\t ]+imports (\S+)(?: from \S+)?: import cycle not allowed", 20):
        members = {match[1]}
        # The cycle is the same wherever the compiler entered it, so the way in is left out.
        for above in reversed(report.lines[max(line - 30, 0) : line]):
            words = above.split()
            if len(words) < 2 or words[0] != "imports" or words[1] == match[1]:
                break
            members.add(words[1])
        report.add_error("other", line, "import cycle not allowed: " + ", ".join(sorted(members)))


def panic_stack(report: Report, line: int) -> tuple[list[str], str]:
    """Return the project's files in the stack below a panic, innermost first, and the innermost function."""
    files: list[str] = []
    function = ""
    for number in range(line + 1, min(line + 200, len(report.lines))):
        if files and not report.lines[number]:
            break  # Other goroutines follow.
        frame = _FRAME.match(report.lines[number])
        if frame and not any(part in frame[1] for part in _TOOLCHAIN) and (path := report.own_path(frame[1])):
            files.append(path)
            function = function or report.lines[number - 1].rpartition("(")[0].rpartition("/")[2]
    return files, function


def _read_panics(report: Report) -> None:
    for line, match in report.find(_PANIC):
        if any(text.startswith("goroutine ") for text in report.lines[line : line + 20]):
            files, function = panic_stack(report, line)
            generic = match[1].startswith(("runtime error", "all goroutines", "assignment to entry"))
            report.add_error("exception", line, f"panic: {match[1]}", files, place=function if generic else "")
            return


READERS = (
    Reader(
        "golangci-lint",
        needles=(" issues:", "0 issues.", ".go:", "check: ", "* go", "* unused", "* revive", "level=error"),
        programs=("golangci-lint",),
        role="lint",
        failed=r"[1-9]\d* issues:$|\* [a-z][a-z0-9_]+: [1-9]\d*(?:\n\* \w+: \d+){0,60}\n?\Z"
        r"|level=error msg=\"(?:Running error|Timeout exceeded|\[linters)",
        passed=r"0 issues\.$",
        error_count=r"(\d{1,9}) issues[:.]$",
        stopped=r"\S+\.go:\d.* \(typecheck\)$|\* typecheck: \d|level=error msg=\"Timeout exceeded",
        routine=_ROUTINE,
        parser=_read_lint,
    ),
    Reader(
        "go-build",
        needles=(".go:", "import cycle", "go: ", "directory not found", " Go files in ", "is not in std"),
        programs=("go", "vet", "gofmt"),
        role="build",
        stopped=r"\S+\.go:\d+:\d+: too many errors$",
        errors=(
            r"(?P<message>go: (?:cannot find main module|go\.mod (?:file not found|requires go)"
            r"|updates to go\.mod needed|inconsistent vendoring|errors parsing go\.mod"
            r"|[^\s@]++@\S+: (?:missing go\.sum|invalid version|reading |unrecognized import)).*"
            r"|stat \S+: directory not found|(?:no"
            r"|package \S+ build constraints exclude all) Go files in \S+|package \S+ is not in std)",
        ),
        kind="other",
        routine=_ROUTINE + r"|stat \S+: directory not found|(?:no|package .* exclude all) Go files",
        parser=_read_build,
    ),
    Reader(
        "go-panic",
        needles=("goroutine ", "exit status "),
        failed=r"exit status [1-9]\d*$",
        programs=("go",),
        parser=_read_panics,
        incidental=True,
    ),
)
