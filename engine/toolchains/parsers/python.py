"""Reads Python's tracebacks, and unittest's report, which is made of them."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.scan import Scan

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

    def __init__(self, line: int, message: str, path: str, function: str, uncaught: bool) -> None:
        self.line = line
        self.message = message
        self.path = path
        self.function = function
        self.uncaught = uncaught


def report_exception(scan: Scan, line: int, message: str, path: str, function: str = "") -> None:
    """Report an exception, tied to where it was raised only if its message says too little."""
    place = ""
    if _GENERIC.match(message):
        place = f"{path}, {function}" if path and function and function[0] != "<" else path
    scan.error("exception", line, message, path=path, place=place, local=_LOCAL.match(message) is not None)


def _tracebacks(scan: Scan, start: int, end: int) -> list[_Raised]:
    """Return the exceptions between two lines: of a chain the last, and of a group its members."""
    found: list[_Raised] = []
    path = function = ""
    inside = opening = member = False
    uncaught = True
    for number in range(start, end):
        line = scan.lines[number]
        if line[:2] == "  " and (margin := _GROUP_MARGIN.match(line)):
            line = line[margin.end() :]
            if line.lstrip("-+").startswith(" ") and line.endswith("-----"):
                inside = member = True
                continue
        if line.endswith("Traceback (most recent call last):"):
            inside, opening, path, function = True, not member, "", ""
        elif frame := _FRAME.match(line):
            if opening:
                # A traceback that a program caught and logged starts below the top of the stack.
                uncaught = frame[2] in (None, "<module>", "_run_module_as_main")
            inside, opening = True, False
            if own := scan.own_path(frame[1]):
                path, function = own, frame[2] or ""
        elif line.startswith(_CHAINED):
            del found[-1:]
        elif inside and line[:1] not in ("", " "):
            if _RAISED.match(line) and not line.endswith(("sub-exception)", "sub-exceptions)")):
                found.append(_Raised(number, line, path, function, uncaught))
            inside = member = False
    return found


def read_tracebacks(scan: Scan) -> None:
    if '  File "' not in scan.text:
        for line, match in scan.find(_BARE):
            report_exception(scan, line, match[0].strip(), "")
        return
    last = len(scan.text.rstrip().split("\n")) - 2
    is_cut = "Traceback (most recent call last):" not in scan.text and ", in <module>" not in scan.text
    for raised in _tracebacks(scan, 0, len(scan.lines)):
        # Without its first frame, only what follows can tell whether the program caught it and went on.
        following = "\n".join(scan.lines[raised.line + 1 : raised.line + 20]).strip()
        if is_cut and raised.function and following and not (scan.run_failed or _ENDS_BADLY.search(following)):
            continue
        # A logged exception that nothing follows is how many programs report their end.
        if not scan.full and (raised.uncaught or (raised.line == last and scan.run_failed)):
            report_exception(scan, raised.line, raised.message, raised.path, raised.function)


def _case_name(method: str, place: str) -> str:
    # Before 3.11 the method was left out, and the module's name depends on how the tests were started.
    return f"{place.removesuffix('.' + method).rpartition('.')[2]}.{method}"


def read_unittest(scan: Scan) -> None:
    heads = list(scan.find(rf"(?:FAIL|ERROR): {_CASE}(.*)"))
    for index, (line, head) in enumerate(heads):
        if scan.full:
            break
        end = heads[index + 1][0] if index + 1 < len(heads) else len(scan.lines)
        raised = _tracebacks(scan, line, end)
        name = _case_name(head[1], head[2])
        if not raised:
            scan.test(line, name, "", label=name + head[3], key=name + head[3])
        elif "_FailedTest" in head[2]:
            report_exception(scan, raised[-1].line, raised[-1].message, raised[-1].path)
        else:
            last = raised[0]
            scan.test(last.line, name, last.message, path=last.path, label=name + head[3], key=name + head[3])
    for line, match in scan.find(rf"{_CASE}(?:\n.*)?? \.\.\. (ok|FAIL|ERROR)$"):
        if match[3] == "ok":
            scan.passed_tests.append(_case_name(match[1], match[2]))
        elif not heads:
            scan.test(line, _case_name(match[1], match[2]), "")
