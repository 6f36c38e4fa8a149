"""The part of an error, or of a failed run's output, that is worth a row."""

from hardwon.engine.base.patterns import pattern

_MAX_LINE = 300
_FILE = pattern(r"([^\s:]+\.\w+): (?=\S)")
# A file before a test's name, or its suites.
_OUTER_NAMES = pattern(r"(?:[^\s:]+::)+|(?:[^:>]+ > )+")
# The groups of a rule, as in `lint/style/useConst`.
_RULE_GROUPS = pattern(r"(?:[@a-z][\w-]*/)+(?=[\w-]+ [A-Z'\"`])")
_MARKED = pattern(r"[✗✖✘×!] +(?=\S)")
_ALARM = pattern(r"(?i)(?<![\w/.-])(?:errors?|fatal|panic|denied|not found|no such|cannot|can't|unable to)(?![\w/-])")
# What a task runner or a summary says of any failure.
_SAYS_NOTHING = pattern(
    r"(?i)^[$>] |task failed|exit(?:ed with)? (?:code|status)|script failed|were emitted"
    r"|\d+ errors?\b|\] Error \d+|:$|│"
)


def brief_error(error: str) -> str:
    """Return an error without its folders and suites. Its file comes last, since the end of a row may be cut."""
    error = error[:_MAX_LINE]
    if file := _FILE.match(error):
        groups = _RULE_GROUPS.match(error, file.end())
        return f"{error[(groups or file).end() :]} ({file[1].rpartition('/')[2]})"
    names = _OUTER_NAMES.match(error)
    return error[names.end() if names else 0 :]


def likely_error(output: str) -> str:
    """Return the first line that reads like an error, for a run in which no reader found one. It is only to show."""
    for line in (line.strip()[:_MAX_LINE] for line in output.split("\n")):
        mark = _MARKED.match(line)
        if (mark or _ALARM.search(line)) and not _SAYS_NOTHING.search(line):
            return line[mark.end() if mark else 0 :]
    return ""
