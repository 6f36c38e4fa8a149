"""Readers for Go and its tools."""

from hardwon.engine.toolchains.reader import Reader

# The compiler's slips, then those of linters. Neither names a code that would tell them from the rest.
_SLIPS = (
    r"undefined: |declared and not used|cannot use |syntax error|expected |missing (?:return|import path|',')"
    r"|(?:not enough|too many) (?:arguments|return values|values)|assignment mismatch|invalid (?:op|arg)"
    r"|unknown field|no new variables|cannot (?:convert|range|index|assign)|non-boolean|multiple-value"
    r"|illegal |(?:string|rune|raw string) literal not terminated|newline in string|impossible type"
    r"|.*(?: and not used| undefined \(|redeclared|already declared|is not used$|is not a type|used as value)"
    r"|(?:unused|ineffassign|wastedassign|gofmt|gofumpt|goimports|gci|golines|whitespace|wsl|nlreturn) "
    r"|revive unused-|nolintlint .* is unused"
)

READERS = (
    Reader(
        "go-test",
        summary=r"DONE \d+ tests.*",
        stopped=r"FAIL\s+\S+ \[(?:build|setup) failed\]|(?:panic|fatal error): |\*\*\* Test killed|signal: \w",
        needles=("FAIL", "ok  ", "--- PASS", "--- SKIP", "=== RUN", "panic: test timed out"),
        programs=("go", "gotestsum"),
        step="test",
        failed=r"FAIL$|FAIL(?:\t| {2,8})\S+(?:\s+[\d.]+s$| \[(?:build|setup) failed\])"
        r"|DONE \d+ tests.{0,40}, \d+ (?:failure|error)",
        passed=r"ok  [\t ]+\S+[\t ]+(?:[\d.]+s|\(cached\))|DONE \d+ tests(?:, \d+ skipped)? in ",
        started=r"=== RUN | *--- PASS: ",
        names=r"ok  [\t ]+(?P<package>\S+)[\t ]+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])",
        parser="go_test.read_report",
    ),
    Reader(
        "golangci-lint",
        error_count=r"(\d{1,9}) issues[:.]$",
        stopped=r"\S+\.go:\d.* \(typecheck\)$|\* typecheck: \d|level=error msg=\"Timeout exceeded",
        needles=(" issues:", "0 issues.", ".go:", "check: ", "* go", "* unused", "* revive", "level=error"),
        programs=("golangci-lint",),
        step="lint",
        failed=r"[1-9]\d* issues:$|\* [a-z][a-z0-9_]+: [1-9]\d*(?:\n\* \w+: \d+){0,60}\n?\Z"
        r"|level=error msg=\"(?:Running error|Timeout exceeded|\[linters)",
        passed=r"0 issues\.$",
        routine=_SLIPS,
        parser="go.read_lint",
    ),
    Reader(
        "go-build",
        stopped=r"\S+\.go:\d+:\d+: too many errors$",
        needles=(".go:", "import cycle", "go: ", "directory not found", " Go files in ", "is not in std"),
        programs=("go", "vet", "gofmt"),
        step="build",
        errors=(
            r"(?P<message>go: (?:cannot find main module|go\.mod (?:file not found|requires go)"
            r"|updates to go\.mod needed|inconsistent vendoring|errors parsing go\.mod"
            r"|[^\s@]++@\S+: (?:missing go\.sum|invalid version|reading |unrecognized import)).*"
            r"|stat \S+: directory not found|(?:no"
            r"|package \S+ build constraints exclude all) Go files in \S+|package \S+ is not in std)",
        ),
        kind="other",
        routine=_SLIPS + r"|stat \S+: directory not found|(?:no|package .* exclude all) Go files",
        parser="go.read_build",
    ),
    Reader(
        "go-panic",
        needles=("goroutine ", "exit status "),
        failed=r"exit status [1-9]\d*$",
        programs=("go",),
        parser="go.read_panics",
        loose=True,
    ),
)
