"""Node: its uncaught errors, the stacks and messages that its test runners share, and its package managers."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import Report

PROGRAMS = Programs(
    interpreters="node tsx ts-node",
    subcommands="npm pnpm yarn deno nvm corepack vite next ng cypress prisma",
    run_starts_program="deno",
    launchers="npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx",
    wrappers={"npx": ("-p", "--package"), "pnpx": (), "cross-env": ()},
)

SCRIPT = r"\S+\.[cm]?[jt]sx?"
ROUTINE_EXCEPTIONS = r"SyntaxError: (?!.*JSON)|ReferenceError: |\S+ is not defined$"
_FRAME = pattern(r"^ *(?:at |❯ )?(?:[^\s(]+ (?:[^\s(]+ )?)?\(?((?:file://)?[^\s()]+\.\w+):\d+(?::\d+)?\)?(?: \{)?$")
THROWN = r"(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?"
_CODE = pattern(r"(?<=Error) \[\w+\](?=:)")
_SOURCE = pattern(r"(?:> )?\d+ ?\||at |❯ |Require stack:|\+ expected - actual")
_IMPORTER = pattern(r"(?:Error: )?Cannot find (?:module|package) ('[^.'][^']*')")
_TIME = pattern(r" \(?\d[\d.]* ?m?s\)?$")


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


def _read_uncaught(report: Report) -> None:
    # Node shows the throwing line with a caret, and signs off with its version. A logged error has neither.
    thrown = list(report.find(rf"(?:[ \t]*\^+\n\n?)?\[?({THROWN}(?:: .*)?)$"))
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


READERS = (
    Reader(
        "node",
        needles=("Node.js v", "    at ", "MODULE_NOT_FOUND"),
        programs=("node", "tsx", "ts-node"),
        failed=r"Node\.js v\d+\.\d+\.\d+$|  code: '(?:ERR_)?MODULE_NOT_FOUND',(?:\n  .+){0,12}\n\}\n?\Z",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_uncaught,
        incidental=True,
    ),
    Reader(
        "npm",
        needles=("npm error", "npm ERR!"),
        programs=("npm", "npx"),
        failed=r"npm (?:error|ERR!)(?: Lifecycle script `([^`\n]+)`| |$)",
        errors=(
            r"npm (?:error|ERR!) (?:notarget |404 +|enoent |engine )?(?P<message>(?:Missing script: "
            r"|No matching version|Not Found - GET|Could not read package\.json"
            r"|Not compatible with your version"
            r"|The `npm ci` command can only|`npm ci` can only|could not determine executable"
            r"|JSON\.parse Invalid"
            r"|Error: EACCES|Unsupported URL Type).*|peer(?:Optional)? \S[^\s@]*+@.+ from \S+"
            r"(?=\nnpm \S+ node_modules/))",
        ),
        kind="other",
        routine="Missing script: ",
    ),
    Reader(
        "pnpm",
        needles=("ERR_PNPM_", "ELIFECYCLE"),
        programs=("pnpm",),
        failed=r"[ \u2009\[]?(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_\w+(?:[ \u2009\]]++\S+ ([\w:-]+): )?)",
        errors=(r"[ \u2009\[]?(?P<message>ERR_PNPM_(?!RECURSIVE_RUN|RECURSIVE_EXEC|RECURSIVE_FAIL)\w+.*)",),
        kind="other",
    ),
)
