"""Picks up what the person explicitly asked to have remembered."""

import re
from collections.abc import Iterator

from hardwon.engine.base.drafts import MAX_HEADLINE, Draft, split_headline
from hardwon.engine.base.events import Event
from hardwon.engine.base.similarity import stems

_MOST_IN_A_TURN = 3
_MAX_STATEMENT = 600
# Pasted code, output and quotations are not the person's own words.
_PASTED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^(?:[ \t]*>|\t| {4})[^\n]*")
# Only an order counts, so it must open its sentence: "I remember that…" and "do you remember that…" do not.
_REQUEST = re.compile(
    r"(?im)(?:^[ \t]*(?:[-*] )?|(?<=[.!?;,] ))(?:(?:also|and|but|so|oh|ok|okay|btw|please|just|always)[, ] ?){0,4}"
    r"(?:(?P<polite>(?:can|could) you (?:please )?remember)(?= that )|remember(?: this(?=:))?"
    r"|(?:do not|don['\u2019]t|never) forget(?= that |:)|for (?:future reference|the future|next time)|note to self"
    r"|(?P<rule>from now on|going forward))"
    r"(?P<link> for (?:the future|later|next time))?(?: that\b|[:,]|(?= to (?:always|never) )| (?=always |never |we )"
    r"|(?(rule)|(?!)))\s*(?:to (?=always|never))?"
    r"(?P<statement>(?:[^.!?\n]|[.!?](?=\S)|(?<=e\.g|i\.e)\.|\n(?=(?-i:[a-z])))+)(?P<end>[.!?]?)"
)
# It points at something in the conversation, and would mean nothing in a note.
_NEEDS_CONTEXT = re.compile(
    r"(?i)(?:it|that|they|those|these|this (?!project|repo|code|app|service)|when|how|what|bug|time)\b"
)
_RULE = re.compile(r"(?i)\b(?:always|never|must|prefer|use|don['\u2019]t|do not|decided|agreed|should)\b")


def requests_to_remember(turn: Event) -> Iterator[Draft]:
    found = list(_REQUEST.finditer(_PASTED.sub("", turn.body))) if turn.author == "person" else []
    for request in found[:_MOST_IN_A_TURN]:
        statement = " ".join(request["statement"].split()).rstrip(",;:")
        is_question = request["end"] == "?" and not request["polite"]
        if (
            is_question
            or _NEEDS_CONTEXT.match(statement)
            or len(stems(statement)) < 2
            or len(statement) > _MAX_STATEMENT
        ):
            continue
        first, _, rest = statement.partition(" ")
        if first.isalpha() and first in ("the", "we", "our", "always", "never", "use", "all", "do", "this", "you", "a"):
            statement = f"{first.capitalize()} {rest}"
        headline, body = split_headline(statement) if len(statement) > MAX_HEADLINE else (statement, "")
        kind = "decision" if request["rule"] or _RULE.search(statement) else "finding"
        yield Draft(headline, body, kind, confidence="high", evidence=(turn.id,))
