"""Python: its tracebacks, unittest, whose report is made of them, and its installers."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified

PROGRAMS = Programs(
    test="unittest nose2 behave",
    build="py_compile compileall",
    change="venv virtualenv",
    interpreters="python pypy",
    subcommands="pip pip3 pipx uv poetry pdm hatch pipenv conda mamba micromamba pyenv alembic manage.py django-admin",
    launchers="uv run, poetry run, pdm run, hatch run, pipenv run, pipx run, conda run, mamba run, micromamba run",
    wrappers={"uvx": ("--from", "--with", "--python")},
)

ROUTINE_EXCEPTIONS = r"(?:SyntaxError|IndentationError|TabError|NameError|UnboundLocalError)\b"
_FRAME = pattern(r' +File "([^"]+)", line \d+(?:, in (.+))?')
_RAISED = pattern(r"(?:[A-Za-z_][\w.<>]*\.)?(?:_?[A-Z]\w*|\w*error|timeout)(?::(?: .*)?)?$")
_GROUP_MARGIN = pattern(r" +[|+] ?")
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
# Messages that the interpreter gives to countless unrelated faults.
_GENERIC = pattern(
    r"[\w.]+:?$|AssertionError: (?:False is not true|True is not false|unexpectedly None|assert False)$"
    r"|(?:IndexError|ZeroDivisionError|RecursionError|SyntaxError|IndentationError|TabError)\b"
    r"|KeyError: -?\d+$|TypeError: 'NoneType' object|[\w.]*JSONDecodeError"
)
# Messages that recur by chance in unrelated files. An upper-case key is a setting, which all files miss alike.
_LOCAL = pattern(r"KeyError: ['\"][^A-Z]|AttributeError: '(?:NoneType|str|int|list|dict|tuple)' object")
# With its frames cut off, an exception's line is trusted only if it is the last, and no log prints the like.
_BARE = (
    r"(?:ModuleNotFound|Import|Key|Value|Attribute|Name|Index|ZeroDivision|FileNotFound|Runtime|OS)"
    r"Error: .+\n?\Z"
)
_ENDS_BADLY = pattern(r"(?i)err|fail|exit|abort|\*\*\*")
_CASE = r"(\w+) \(([\w.]+)\)"


class _Raised:
    """The exception that ends one traceback."""

    def __init__(self, line: int, message: str, files: list[str], function: str, uncaught: bool) -> None:
        self.line = line
        self.message = message
        # The project's files in it, innermost first.
        self.files = files
        self.function = function
        self.uncaught = uncaught


def add_exception(report: Report, line: int, message: str, files: list[str], function: str = "") -> None:
    """Report an exception, tied to where it was raised only if its message says too little."""
    place = ""
    if _GENERIC.match(message):
        path = next(filter(None, files), "")
        place = f"{path}, {function}" if path and function and function[0] != "<" else path
    report.add_error("exception", line, message, files, place=place, local=_LOCAL.match(message) is not None)


def _tracebacks(report: Report, start: int, end: int) -> list[_Raised]:
    """Return the exceptions between two lines: of a chain the last, and of a group its members."""
    found: list[_Raised] = []
    files: list[str] = []
    function = ""
    inside = opening = member = False
    uncaught = True
    for number in range(start, end):
        line = report.lines[number]
        if line[:2] == "  " and (margin := _GROUP_MARGIN.match(line)):
            line = line[margin.end() :]
            if line.lstrip("-+").startswith(" ") and line.endswith("-----"):
                inside = member = True
                continue
        if line.endswith("Traceback (most recent call last):"):
            inside, opening = True, not member
            files, function = [], ""
        elif frame := _FRAME.match(line):
            if opening:
                # A traceback that a program caught and logged starts below the top of the stack.
                uncaught = frame[2] in (None, "<module>", "_run_module_as_main")
            inside, opening = True, False
            if own := report.own_path(frame[1]):
                files.append(own)
                function = frame[2] or ""
        elif line.startswith(_CHAINED):
            del found[-1:]
        elif inside and line[:1] not in ("", " "):
            if _RAISED.match(line) and not line.endswith(("sub-exception)", "sub-exceptions)")):
                found.append(_Raised(number, line, files[:-100:-1], function, uncaught))
            inside = member = False
    return found


def _read_tracebacks(report: Report) -> None:
    if '  File "' not in report.text:
        for line, match in report.find(_BARE):
            add_exception(report, line, match[0].strip(), [])
        return
    last = len(report.text.rstrip().split("\n")) - 2
    is_cut = "Traceback (most recent call last):" not in report.text and ", in <module>" not in report.text
    for raised in _tracebacks(report, 0, len(report.lines)):
        # Without its first frame, only what follows can tell whether the program caught it and went on.
        following = "\n".join(report.lines[raised.line + 1 : raised.line + 20]).strip()
        if is_cut and raised.function and following and not (report.run_failed or _ENDS_BADLY.search(following)):
            continue
        # A logged exception that nothing follows is how many programs report their end.
        if not report.is_full and (raised.uncaught or (raised.line == last and report.run_failed)):
            add_exception(report, raised.line, raised.message, raised.files, raised.function)


def _case(method: str, place: str, parameters: str = "") -> FailedTest:
    # Before 3.11 the method was left out of the place.
    group = place.removesuffix("." + method)
    module, _, case_class = group.rpartition(".")
    test = FailedTest(f"{case_class}.{method}{parameters}", module, bare_name=method)
    test.group, test.subjects = group, (f"{group}.{method}", module)
    return test


def _file_of_module(module: str, files: list[str]) -> str:
    if module == "__main__":
        return "".join(files[-1:])
    ending = "/" + module.replace(".", "/") + ".py"
    return next((file for file in files if f"/{file}".endswith(ending)), "")


def _read_unittest(report: Report) -> None:
    for line, end, (method, place, parameters) in report.blocks(rf"(?:FAIL|ERROR): {_CASE}(.*)"):
        raised = _tracebacks(report, line, end)
        test = _case(method, place, parameters)
        if not raised:
            report.add_test(line, test, "")
        elif "_FailedTest" in place:
            add_exception(report, raised[-1].line, raised[-1].message, raised[-1].files)
        else:
            # A module's name depends on how the tests were started, and its file does not.
            if file := _file_of_module(test.subjects[1], raised[0].files):
                test.key = qualified(file, test.label)
            report.add_test(raised[0].line, test, raised[0].message, raised[0].files)
    has_details = bool(report.errors)
    for line, match in report.find(rf"{_CASE}(?:\n.*)?? \.\.\. (ok|FAIL|ERROR|skipped .*|expected failure)$"):
        test = _case(match[1], match[2])
        if match[3] == "ok":
            report.passed_tests.append(test.subjects[0])
        elif match[3] not in ("FAIL", "ERROR"):
            report.skipped_tests.append(test.subjects[0])
        elif not has_details:
            report.add_test(line, test, "")


READERS = (
    Reader(
        "unittest",
        needles=("FAILED (", "FAIL: test", "ERROR: test", " ... ", " test in ", " tests in "),
        programs=("unittest", "python", "manage.py"),
        role="test",
        failed=r"FAILED \((?:failures|errors|unexpected successes)=\d",
        passed=r"Ran [1-9]\d* tests? in [\d.]+s\n\n?OK\b",
        summary=r"Ran \d+ tests? in [\d.]+s\n\n?(?:OK|FAILED|NO TESTS RAN)\b.*",
        stopped=r"ERROR: (?:\S+ \(unittest\.loader\.|setUp(?:Class|Module) \()",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_unittest,
    ),
    Reader(
        "python",
        needles=('File "', "Error: ", "No module named", "can't open file"),
        programs=("python", "python3"),
        errors=(r"\S*python[\d.]*: (?P<message>No module named .+|can't open file .+)",),
        kind="exception",
        routine=ROUTINE_EXCEPTIONS,
        parser=_read_tracebacks,
        incidental=True,
    ),
    Reader(
        "pip",
        needles=("ERROR: ", "error: ", "Successfully installed"),
        programs=("pip", "pip3", "install"),
        role="change",
        failed=r"ERROR: (?:Could not find a version|ResolutionImpossible|Failed to build)"
        r"| *error: (?:subprocess-exited-with-error|metadata-generation-failed|failed-wheel-build)",
        passed=r"Successfully installed \S",
        errors=(
            r"(?: *ERROR|error): (?P<message>externally-managed-environment|(?:No matching distribution"
            r"|Cannot install|Could not (?:open requirements|install packages|build wheels)"
            r"|Failed building wheel|Invalid requirement|Package \S+ requires a different Python"
            r"|Directory \S+ is not installable|\S+ does not appear to be a Python project).*)",
        ),
        kind="other",
    ),
    Reader(
        "uv",
        needles=("No solution found", "Failed to ", "`pyproject.toml`", "`uv.lock`", "`uv venv`"),
        programs=("uv", "uvx"),
        failed=r"(?:  ×|error:) No solution found when resolving",
        errors=(
            r"(?:  ×|error:) (?P<message>Failed to (?:build|download|download and build) `[^`\n]+`"
            r"|No `pyproject.toml` found.*|The lockfile at `uv.lock` needs.*|No virtual environment found.*)",
            r"(?:  ×|error:) No solution found when resolving.*(?:\n  │.*){0,5}"
            r"\n  (?:╰─▶|[Cc]aused by:|cause:) (?P<message>.+(?:\n {6}.+){0,8})",
        ),
        kind="other",
    ),
)
