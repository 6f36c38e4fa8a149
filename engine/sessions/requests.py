"""Tells a request from a mere reply, and makes a title of one."""

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.scripts import normalised

TITLE_WIDTH = 80

_PASTED_PLAN = pattern(r"(?i)\s*(?:please )?implement (?:the following|this) plan:?\s+(?=\S)")
_HAND_OFF = pattern(r"Continue: (.*) \(session (\S+)\)$")
_HEADING = pattern(r"(?m)^#{1,3} +(.+)")
_PLAN_LABEL = pattern(r"(?i)^(?:(?:implementation|fix) )?plan\s*[:—–-]\s*|\s*[:—–-]?\s*(?:implementation )?plan$")
# Cut at its vowel signs, a Hindi or a Burmese word would pass for the single letters that pick options.
_WORD = pattern(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0fbc\u1000-\u103f\u1780-\u17d3])+(?:['’]\w+)?")
_SENTENCE_END = pattern(r"(?<=[.?!])\s")
_REPLY_WORDS = """
    a again agreed ahead all alright and approved awesome back be both can carry confirm confirmed continue cool correct
    do done exit fine first for from go going good great hello hey hi hmm i is it it's just keep last left let's lets
    lgtm looks makes me much n next nice no nope now of off ok okay on one option perfect pick please pls proceed quit
    resume retry right second sense so sounds still stop sure thank thanks that that's the then there this to try up us
    wait warmup we where with work works y yea yeah yep yes you yup
"""
_REPLIES = frozenset(_REPLY_WORDS.split())
_CHORE_WORDS = "branch changes checkout commit get latest main master merge open pr pull push rebase switch"
_REPLIES_AND_CHORES = _REPLIES | frozenset(_CHORE_WORDS.split())
_BARE_COMMAND = pattern(r"\s*/[\w:-]+\s*$")
_PICKS_OPTION = pattern(r"(?i)\d\d?[.,]? (?:and|but|just|looks|please|seems|sounds)\b")
_WRAPPED_LINE = pattern(r"(?<=[\w,]) *\n *(?=[a-z])")
# No reply is longer, and a long text need not be split into words.
_LONGEST_REPLY = 120
_LONGEST_SUBJECT = 300
_SHORTEST_TITLE = 25


def request_in(said: str) -> str:
    """Return what the person asks for in these words, or nothing if they only reply, as "ok, go on" does."""
    if plan := pasted_plan(said):
        return subject_of(plan)
    return "" if _has_only(_REPLIES, said) or _BARE_COMMAND.match(said) else said.strip()


def is_minor(request: str) -> bool:
    """Whether it says little of a session's work, as "commit this" or the choice of an option does."""
    return _has_only(_REPLIES_AND_CHORES, request) or (
        len(request) <= _LONGEST_REPLY and bool(_PICKS_OPTION.match(request))
    )


def pasted_plan(said: str) -> str:
    """Return the plan that a client hands to a new session in the person's name, if these words are one."""
    opening = _PASTED_PLAN.match(said)
    return said[opening.end() :] if opening else ""


def hand_off_request(title: str, session: str) -> str:
    """Return the first line of a hand-off, which the new session keeps as its request."""
    return f"Continue: {title.removeprefix('Continue: ')} (session {session})"


def handed_over_by(request: str) -> str:
    """Return the start of the id of the session that a request continues, if it is a hand-off."""
    found = _HAND_OFF.match(request)
    return found[2] if found else ""


def subject_of(plan: str) -> str:
    """Return a plan's heading, or else its first line."""
    heading = _HEADING.search(plan)
    subject = heading[1] if heading else plan.partition("\n")[0].removeprefix("- [x] ").removeprefix("- [ ] ")
    return _PLAN_LABEL.sub("", subject[:_LONGEST_SUBJECT]).strip() or subject


def title_from(text: str) -> str:
    """Return the opening of `text`, to the end of a sentence or a word."""
    title = ""
    for line in _WRAPPED_LINE.sub(" ", text[:1000]).splitlines():
        for sentence in _SENTENCE_END.split(line.lstrip("#> ")):
            if len(title) < _SHORTEST_TITLE:
                title = " ".join(f"{title} {sentence}".split())
    if len(title) <= TITLE_WIDTH:
        return title.rstrip(".:")
    cut = title[: TITLE_WIDTH - 1]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > TITLE_WIDTH // 2 else cut).rstrip(",;:") + "…"


def _has_only(known: frozenset[str], said: str) -> bool:
    if len(said) > _LONGEST_REPLY:
        return False
    words = _WORD.findall(normalised(said).lower().replace("’", "'"))
    return all(word in known or word.isdecimal() or len(word) == 1 for word in words)
