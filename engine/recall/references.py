"""Finds where a prompt points at earlier work. Every prompt passes through here, so it reads nothing but the prompt."""

from __future__ import annotations

from typing import NamedTuple

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.terms import letter_runs

# A text that has none of these is spared the patterns, which are slow to compile.
_REFERENCE_HINTS = frozenset(
    "ago back carry continue earlier finish last left other pick previous previously recall remember resume session "
    "time we working yesterday".split()
)
_ERROR_HINTS = ("rror", "RROR", "ERR", "xception", "FAIL", "(fail)", "panic:", "fatal:", ".go:", "ENO", "ECONN")
# Further on, such words are mostly part of a plan or of something pasted.
_OPENING = 600
_CODE = pattern(r"(?ms)^ *```.*?(?:^ *```|\Z)|^ *>[^\n]*")
_CLAUSE_END = pattern(r"[.?!,;:](?:\s+|$)|\n| [-–—] | (?:and|but|so|then) ")
_GOING_ON = pattern(
    r"(?i)^\W*(?:(?:ok|okay|now|please|let'?s|(?:can|could) (?:you|we)|i(?: want|'d like) to) )*"
    r"(?:continue|resume|finish|carry on|pick (?:back )?up|keep working|(?:get |go )?back to)"
    r"(?: (?:working|work|up|off))?(?: (?:on|with))? (?=(?:the|our|my|that|yesterday's) |\w+ing |\S+ (?:work|task)\b)"
)
_LOOKING_BACK = pattern(
    r"(?i)\b(?:(?<!at )that time|(?:^|(?<=remember )|(?<=like ))the time(?= when| we)"
    r"|last (?:time|night|week|month)|yesterday(?:'s)?"
    r"|the other day|(?:\w+ )?(?:days?|weeks?|months?|while) ago|earlier today|from (?:earlier|before)(?=\W*$)"
    r"|(?:an?|the|our|that|my) (?:(?:earlier|previous|last|other) )?(?:session|conversation|chat)"
    r" (?:where|when|about|in which)"
    r"|(?<!continued )(?:in|from) (?:an?|the|our|my) (?:earlier|previous|last) (?:session|conversation|chat)"
    r"|(?:^|do you )(?:remember|recall) (?:when|how|what|why|the)|where (?:we|you|i) left off"
    r"|(?:how|what|why|when|where) did we|(?:like|as|when) we (?:did|were|had|\w+ed)"
    r"|we (?:\w+ed|did|had|hit|saw|made|wrote|built)(?=.* (?:earlier|before|previously)\W*$)"
    r"|we were (?:working on|doing))\b"
)
# Where an error's own words begin.
_ERROR_START = pattern(
    r"\b(?=\w{0,40}(?:Error|Exception):|(?:error|ERROR)(?::|\[| [A-Z]{2}\d)|ERR!|FAIL(?:ED|:| )|fail\)|panic:|fatal:"
    r"|E(?:NO|CONN)[A-Z]{3})|\.go:\d+:\d+: "
)
_MOST_ERRORS, _ERROR_WORDS, _ERROR_WIDTH = 4, 12, 300


class Reference(NamedTuple):
    # The words that say which work is meant.
    subject: str
    # It asks to go on with that work, which may as well be this session's own.
    is_going_on: bool


def find_reference(prompt: str) -> Reference | None:
    """Return the first clause that points back, without the words that do the pointing."""
    opening = prompt[:_OPENING].replace("’", "'")
    if _REFERENCE_HINTS.isdisjoint(letter_runs(opening.lower())):
        return None
    clauses = [clause.strip() for clause in _CLAUSE_END.split(_CODE.sub("", opening))]
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
        subject, looks_back = _LOOKING_BACK.subn(" ", clause)
        subject, goes_on = _GOING_ON.subn("", subject if looks_back else clause)
        if looks_back or goes_on:
            # "Last time, the export hung" has its subject in the next clause.
            is_bare = len(letter_runs(subject)) < 2
            return Reference(f"{subject} {following}" if is_bare else subject, is_going_on=not looks_back)
    return None


def pasted_errors(prompt: str) -> list[list[str]]:
    """Return the words of the first few errors in a prompt."""
    return errors_in(prompt)[:_MOST_ERRORS] if any(hint in prompt for hint in _ERROR_HINTS) else []


def errors_in(text: str) -> list[list[str]]:
    """Return the first words of each error, without the numbers, which differ between runs."""
    found: list[list[str]] = []
    for start in _ERROR_START.finditer(text):
        line = text[start.end() : start.end() + _ERROR_WIDTH].partition("\n")[0]
        words = [run for run in letter_runs(line) if not run[0].isdigit()][:_ERROR_WORDS]
        if words not in found:
            found.append(words)
    return found
