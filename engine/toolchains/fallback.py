"""The last resort for a failed run in which no reader found an error."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import Report

# From the most telling to the least. A line must call itself an error, or end with the system's own reason.
_STATED = (
    r" *(?:Uncaught |Caused by: )?((?:[\w.$]+(?:::\w+){0,4})?(?:Error|Exception)(?: \[\w+\])?: \S.*)",
    r" *((?:[\w./-]+:(?:\d+:){0,2} )?\[?(?i:fatal error|fatal|error|panic)(?:\[\w+\]| [A-Z]+\d+)?[:\]] +\S.*"
    r"|E: \S.*|CONFLICT \(.*|\S+: error [A-Z]+\d+: .*|\S+:\d+:in [`'].*\(\w+(?:::\w+){0,4}\)$)",
    r"(\S.{0,300}: (?i:no such file or directory|permission denied|connection refused|address already in use"
    r"|no space left on device|read-only file system|operation not permitted)\b.*)",
)
_SAYS_NOTHING = pattern(
    r"(?i)(?:task|command|build|tests?|script|job|run|process|recipe \S+) (?:failed|exited|finished with)"
    r"|exit(?:ed with)? (?:status|code):? \d+\W*$|did not complete successfully|could not compile"
    r"|aborting due to|see above|^\S+ +(?:\S+ ?)?$|\[Help \d\]|Re-run Maven|stack trace|For more information"
    r"|Tests run: |Please refer to"
)
_FALLBACK_LIMIT = 3


def _read_fallback(report: Report) -> None:
    for source in _STATED:
        found = [(line, match[1]) for line, match in report.find(source)]
        found = [(line, text) for line, text in found[-50:] if not _SAYS_NOTHING.search(text)]
        # What ends a program is printed last.
        for line, text in found[-_FALLBACK_LIMIT:]:
            report.add_error("other", line, text)
        if found:
            return


FALLBACK = Reader("", needles=("",), parser=_read_fallback)
