"""The part of an error, or of a failed run's output, that is worth a row."""

from itertools import takewhile

from hardwon.engine.base.patterns import pattern

_MAX_LINE = 300
# An exception's dotted name, such as `requests.Timeout`, ends in a capitalised word.
_FILE = pattern(r"([^\s:]+\.[a-z]\w*)(?:: |(?::\d+)+:? (?:error:? )?)(?=\S)")
# Before a test's own name: its file and classes, or its suites. A lone ` > ` may be a comparison.
_OUTER_NAMES = pattern(r"[^\s:]+\.\w+::(?:[^\s:]+::)*|(?:[^:>]+ > ){2,}|[^\s:>]+ > (?=[^:>]+(?:: | failed$))")
# A test that is named by an identifier. One that is named by a sentence says more than its assertion.
_TEST = pattern(r"([Tt]est\S+): (?=\S)")
# The groups of a rule, as in `lint/style/useConst`.
_RULE_GROUPS = pattern(r"(?:[@a-z][\w-]*/)+(?=[\w-]+ [A-Z'\"`])")
_MARKED = pattern(r"[✗✖✘×!] +(?=\S)")
# A word that starts the line, or follows a program's name or a place. Anywhere else, it may be a test's own log.
_ALARM = pattern(r"(?i)^(?:\S+:\S* )?(?:error|fatal|panic)\b|: (?:no such file|command not found|permission denied)")
_SUMMARY_OR_CODE = pattern(r"were emitted|(?<!\S)\d+ errors?\b|:$|│")
# What follows a task runner's last word is another step's.
_TASK_ENDED = pattern(r"(?i)task failed|script failed|exit(?:ed with)? (?:code|status)|\] Error \d+")


def brief_error(error: str) -> str:
    """Return an error without its folders and suites. Its file or test comes last, since a row may be cut."""
    error = error[:_MAX_LINE]
    if file := _FILE.match(error):
        groups = _RULE_GROUPS.match(error, file.end())
        return f"{error[(groups or file).end() :]} ({file[1].rpartition('/')[2]})"
    names = _OUTER_NAMES.match(error)
    error = error[names.end() if names else 0 :]
    test = _TEST.match(error)
    return f"{error[test.end() :]} ({test[1]})" if test else error


def likely_error(output: str) -> str:
    """Return the first line that reads like an error, for a run in which no reader found one. It is only to show."""
    lines = [line.strip()[:_MAX_LINE] for line in output.split("\n")]
    lines = list(takewhile(lambda line: not _TASK_ENDED.search(line), lines))
    # A tool that marks its errors has marked them all. One that marks only a heading has not.
    marked = [line[mark.end() :] for line in lines if (mark := _MARKED.match(line)) and not line.endswith(":")]
    found = marked or filter(_ALARM.search, lines)
    return next((line for line in found if not _SUMMARY_OR_CODE.search(line)), "")
