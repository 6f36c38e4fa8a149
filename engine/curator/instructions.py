"""Picks up the person's standing instructions, their corrections, and what they asked to have remembered."""

import re
from collections.abc import Iterator

from hardwon.engine.base.drafts import MAX_HEADLINE, Draft, split_headline
from hardwon.engine.base.events import Event
from hardwon.engine.base.similarity import stems
from hardwon.engine.sessions.requests import pasted_plan

_MAX_STATEMENT = 600
# A longer message is mostly a pasted document, whose "always" and "don't" are not the person's.
_LONGEST_TYPED = 4_000
# Pasted code, output and quotations are not the person's own words.
_PASTED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^(?:[ \t]*>|\t| {4})[^\n]*")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n(?![a-z])|\n(?=always |never |from now on)")
_NEXT_RULE = re.compile(
    r"(?i)(?:;|,? and|, but|, also)(?: also| please)? (?=(?:always|never) \S+ \S|from now on\b|remember that )"
)
_RULE_AFTER_PAUSE = re.compile(r"(?i)[;,] (?:and |but |also )?(?:please )?(?:always|never) ")
_SUBJECT = re.compile(r"(?i)(?:the|an?|it|they|this|these|those|my|our|some|I|\w+[^su]s)\b")
_OPENING = re.compile(
    r"(?i)(?:[-*\u2022] |\d+[.)] )?(?:(?:also|and|but|so|oh|ok|okay|btw|please|just|actually|again|no(?=,)|nope|wait"
    r"|important|rules?|(?:one|two|a few) (?:more )?(?:things?|rules?))[,:]? (?:- )?){0,4}"
)
_FROM_NOW_ON = r"(?:from now on|from here on|going forward|in (?:the )?future(?=,))"
# Only an order counts, so it must open its clause: "I remember that…" and "do you remember that…" do not.
_REQUEST = re.compile(
    r"(?i)(?:^|(?<=[;,:] ))(?:(?:also|and|but|so|please|just|always),? ){0,4}"
    r"(?:(?P<polite>(?:can|could) you (?:please )?remember)(?= that )|remember(?: this(?=:))?"
    r"|(?:do not|don't|never) forget(?= that |:)|for (?:future reference|the future|next time)|note to self"
    rf"|(?P<rule>{_FROM_NOW_ON}))"
    r"(?: for (?:the future|later|next time))?(?: that\b|[:,]|(?= to (?:always|never) )| (?=always |never |we )"
    r"|(?(rule)|(?!)))\s*(?:please |to (?=always|never))?(?P<statement>.+)"
)
# What follows must be a verb that orders, which "never mind", "always the same" and "never called" have not.
_ORDER = (
    r"(?:(?:always|never),? |(?:don't|do not) ever )(?!(?:mind|the|an?|in|on|at|this|that|been|seen|had|got|heard|saw"
    r"|thought|knew|was|ran|happy|good|\w+(?:[^e]ed|[^sua]s|\w\wing))\b)"
)
_STANDING = (
    re.compile(
        rf"(?i)(?:(?:you|we) (?:should|must) |(?:make|be) sure (?:to|you) |I want you to )?(?P<statement>{_ORDER}.+)"
    ),
    re.compile(
        rf"(?i)(?P<statement>(?:when|whenever|if|before|after|in|for) [^,]{{3,80}}, (?:please |we )?{_ORDER}.+)"
    ),
    re.compile(rf"(?i)(?P<statement>we {_ORDER}.+)"),
    re.compile(rf"(?i)(?!I\b)(?P<statement>.+?),? {_FROM_NOW_ON}(?:,? please)?$"),
    re.compile(r"(?i)[^:,]{3,60}[:,] (?:please )?" rf"(?P<statement>{_ORDER}\S+ \S.+)"),
)
_CORRECTION = re.compile(
    r"(?i)(?P<told>I(?: already|'ve)? (?:told you|said|asked you)(?: before| already)?(?: to\b|[,:])? )?"
    r"(?P<statement>(?(told).+|(?:(?:we |you )?(?:don't|do not|stop|avoid|shouldn't) .+"
    r"|(?:we |you should )?(?:use|run|put|write|call|keep|name|import|branch|prefer) .+"
    r"(?:, not| and not| instead| rather than)\b.*)))"
)
_OBJECTION = re.compile(r"(?i)(?:no|nope|again|wrong)[,.!:] ")
_PLAIN_ORDER = re.compile(r"(?i)(?P<statement>(?:we )?(?:use|run|put|write|keep) .+)")
_FOR_NOW = re.compile(
    r"(?i)\b(?:yet|for now|right now|this time|today|for this (?:task|change|fix|pr|session))\b"
    r"|^(?:don't|do not) (?:worry|bother|\w+ anything)\b"
)
# It points at something in the conversation, and would mean nothing in a note.
_NEEDS_CONTEXT = re.compile(
    r"(?i)(?:it|that|they|those|these|this (?!project|repo|code|app|service)|when (?:I|we)|how|what|bug|time)\b"
    r"|(?:always|never|don't|do not|stop) (?:ever )?\w+ (?:it|that|this|them)(?: again| here)?$"
)
_RULE = re.compile(r"(?i)\b(?:always|never|must|prefer|use|don't|do not|decided|agreed|should)\b")
_CAPITALISED = frozenset("the we our always never use all do don't this you a stop run when in".split())


def standing_instructions(turn: Event) -> Iterator[Draft]:
    for sentence, is_question in _sentences(turn):
        for clause in _clauses(sentence, turn):
            found = _instruction(clause, turn)
            if found and not (is_question and not found.groupdict().get("polite")):
                is_fact = found.re is _REQUEST and not found["rule"] and not _RULE.search(found["statement"])
                yield from _draft(found["statement"], "finding" if is_fact else "decision", turn)


def corrections(turn: Event) -> Iterator[Draft]:
    """Yield what may hold for one task only, as "no, use pnpm" may, until it is said in another session too."""
    if len(turn.body) > _LONGEST_TYPED:
        return
    objects = bool(_OBJECTION.match(turn.body))
    for sentence, is_question in _sentences(turn):
        clause = _without_opening(sentence)
        found = _CORRECTION.match(clause) or (_PLAIN_ORDER.match(clause) if objects else None)
        if found and not (is_question or _FOR_NOW.search(clause) or _instruction(sentence, turn)):
            yield from _draft(found["statement"], "decision", turn)


def _sentences(turn: Event) -> Iterator[tuple[str, bool]]:
    """Yield each of the person's own sentences, and whether it is a question."""
    if turn.author != "person" or turn.agent or pasted_plan(turn.body):
        return
    for sentence in _SENTENCE_END.split(_PASTED.sub("", turn.body).replace("\u2019", "'")):
        words = " ".join(sentence.split())
        if len(words) <= _MAX_STATEMENT:
            yield words.rstrip(".!?,;:"), words.endswith("?")


def _clauses(sentence: str, turn: Event) -> list[str]:
    """Part the orders of one sentence. "The workers start, but never finish" only describes, and stays whole."""
    clauses = _NEXT_RULE.split(sentence)
    follows_task = _RULE_AFTER_PAUSE.search(sentence) and not _SUBJECT.match(_without_opening(sentence))
    return clauses if follows_task or _instruction(clauses[0], turn) else [sentence]


def _without_opening(clause: str) -> str:
    opening = _OPENING.match(clause)
    return clause[opening.end() :] if opening else clause


def _instruction(clause: str, turn: Event) -> re.Match[str] | None:
    clause = _without_opening(clause)
    if request := _REQUEST.search(clause):
        return request
    if len(turn.body) > _LONGEST_TYPED or _FOR_NOW.search(clause):
        return None
    return next(filter(None, (form.match(clause) for form in _STANDING)), None)


def _draft(statement: str, kind: str, turn: Event) -> Iterator[Draft]:
    if _NEEDS_CONTEXT.match(statement) or len(stems(statement)) < 2:
        return
    first, _, rest = statement.partition(" ")
    if first in _CAPITALISED:
        statement = f"{first.capitalize()} {rest}"
    headline, body = split_headline(statement) if len(statement) > MAX_HEADLINE else (statement, "")
    yield Draft(headline, body, kind, confidence="high", evidence=(turn.id,))
