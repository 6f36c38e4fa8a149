"""Names the earlier session that a prompt points at, or that met the error in it. Where in doubt, it names none."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.clock import format_elapsed
from hardwon.engine.base.events import TITLE
from hardwon.engine.base.terms import query_terms
from hardwon.engine.base.text import to_json
from hardwon.engine.recall.framing import (
    MAX_RECALL,
    RecallLine,
    RecallMessage,
    Section,
    clip,
    pack_sections,
    redact_for_recall,
)
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.recall.references import Reference, errors_in
from hardwon.engine.recall.signals import distinctive_words
from hardwon.engine.search.keyword import QueryWords
from hardwon.engine.search.session_words import EventMatch, WordMatch, match_sessions
from hardwon.engine.sessions.outline import outline_session, read_words
from hardwon.engine.sessions.ownership import belongs_to, owner_of, owner_sql, short_session_id
from hardwon.engine.sessions.requests import title_from
from hardwon.engine.store.database import IN_JSON_LIST, rows

if TYPE_CHECKING:
    from hardwon.engine.recall.meaning import Meaning

_IS_AGENTS = "EXISTS (SELECT 1 FROM session_spans WHERE session_spans.session = events.session)"
_MAY_HOLD_ERROR = "iif(kind = 'turn' AND detail != '', detail ->> 'by' = 'person', outcome = 'failed')"
_ERROR_ROWS = 30
_ERROR = "an error"
# Words that say that something failed, or that work was done, but not which.
_VAGUE_ERROR = frozenset("error exception fail failed fatal panic err exit status command process".split())
_VAGUE_SUBJECT = frozenset(
    "branch decide decided discussed earlier feature implementation left plan previous previously remaining "
    "refactor rest session solve solved started step stuff talked task todo todos".split()
)
_MOST_WORDS = 10
# The share of the subject that one event must hold, and how densely.
_ENOUGH_COVERAGE, _SOME_COVERAGE = 0.7, 0.45
_ENOUGH_DENSITY = 0.22
# A subject that more sessions than this match about as well names none of them.
_MOST_RIVALS, _ABOUT_AS_WELL = 3, 0.85


class EarlierSession(NamedTuple):
    id: str
    # The number of the event that matched.
    event: int
    # What tied it to the prompt.
    signal: str


def find_earlier_session(
    visibility: AgentVisibility,
    current: str,
    reference: Reference | None,
    errors: list[list[str]],
    meaning: Meaning | None = None,
) -> EarlierSession | None:
    own = owner_of(visibility.db, current)
    condition = f"{_IS_AGENTS} AND {visibility.events()}"
    for error in errors:
        if found := _by_error(visibility, f"NOT {belongs_to(own)} AND {condition}", error):
            return found
    if reference is None:
        return None
    found = _by_subject(visibility, condition, own, reference)
    return found or (_by_meaning(visibility, condition, own, reference, meaning) if meaning else None)


def _by_error(visibility: AgentVisibility, condition: str, error: list[str]) -> EarlierSession | None:
    """Return the latest session in which a command printed this error, or the person pasted it."""
    db = visibility.db
    if not _is_specific(error):
        return None
    words = QueryWords(db, query_terms(" ".join(error)))
    likely = words.best_rows("events", f"{_MAY_HOLD_ERROR} AND {condition}", _ERROR_ROWS)
    sql = f"SELECT seq, {owner_sql()}, body FROM events WHERE seq {IN_JSON_LIST} ORDER BY at DESC"
    for seq, session, body in rows(db, sql, to_json(list(likely))):
        for stored in errors_in(body):
            # The person may cut an error short, or write on after it.
            shorter, longer = sorted((stored, error), key=len)
            if longer[: len(shorter)] == shorter and _is_specific(shorter):
                return EarlierSession(session, seq, _ERROR)
    return None


def _is_specific(error: list[str]) -> bool:
    """Whether it says more than its kind."""
    return not _VAGUE_ERROR.issuperset(distinctive_words(" ".join(error[1:])))


def _by_subject(visibility: AgentVisibility, condition: str, own: str, reference: Reference) -> EarlierSession | None:
    terms = _subject_words(reference)
    if not 0 < len(terms) <= _MOST_WORDS:
        return None
    words = QueryWords(visibility.db, terms, any_tense=True)
    matches = match_sessions(visibility.db, reference.subject, words, condition)
    found = {session: _evidence(visibility, session, match, len(terms)) for session, match in matches.items()}
    evidence = {session: event for session, event in found.items() if event}
    if evidence.pop(own, None) and reference.is_going_on:
        return None
    best = max((matches[session].score for session in evidence), default=0)
    rivals = [session for session in evidence if matches[session].score >= _ABOUT_AS_WELL * best]
    if not 0 < len(rivals) <= _MOST_RIVALS:
        return None
    if reference.is_going_on:
        sql = f"SELECT owner FROM session_spans WHERE owner {IN_JSON_LIST} ORDER BY ended_at DESC LIMIT 1"
        session = visibility.db.execute(sql, (to_json(rivals),)).get
    else:
        session = max(rivals, key=lambda rival: matches[rival].score)
    return EarlierSession(session, evidence[session].seq, "its words")


def _by_meaning(
    visibility: AgentVisibility, condition: str, own: str, reference: Reference, meaning: Meaning
) -> EarlierSession | None:
    if len(_subject_words(reference)) < 2:
        return None
    cosines = meaning.near_turns(visibility, reference.subject, condition)
    sql = f"SELECT seq, {owner_sql()} FROM events WHERE seq {IN_JSON_LIST}"
    owners = dict(rows(visibility.db, sql, to_json(list(cosines))))
    nearest_turns: dict[str, int] = {}
    for seq in cosines:
        nearest_turns.setdefault(owners[seq], seq)
    if not reference.is_going_on:
        nearest_turns.pop(own, None)
    first, second = [*(cosines[seq] for seq in nearest_turns.values()), 0, 0][:2]
    if first + (first - max(second, meaning.thresholds.usual_turn)) < meaning.thresholds.sure_session:
        return None
    session, seq = next(iter(nearest_turns.items()))
    return None if session == own else EarlierSession(session, seq, "its meaning")


def _subject_words(reference: Reference) -> list[str]:
    return [word for word in distinctive_words(reference.subject) if word not in _VAGUE_SUBJECT]


def _evidence(visibility: AgentVisibility, session: str, match: WordMatch, words: int) -> EventMatch | None:
    """Return the event that shows a session to be about the subject, and not just to have met its words."""
    # One word may be anyone's, and so may the rarer of two.
    enough = _ENOUGH_COVERAGE if words > 2 else 0.99
    events = [event for event in match.events if event.part != "work"]
    passages = [e for e in events if words > 1 and e.coverage >= enough and e.density >= _ENOUGH_DENSITY]
    # Where the session has every word somewhere, what it was asked need only have some of them.
    asked = [e for e in events if e.part in (TITLE, "request") and e.coverage >= _SOME_COVERAGE]
    if asked and match.coverage > 0.99 and not passages:
        said = read_words(visibility.db, visibility.events(), session)
        ids = to_json([one.event for one in (said.title, said.request) if one])
        main = {seq for (seq,) in rows(visibility.db, f"SELECT seq FROM events WHERE id {IN_JSON_LIST}", ids)}
        passages = [event for event in asked if event.seq in main]
    return max(passages, key=lambda event: event.score, default=None)


def format_earlier_session(
    visibility: AgentVisibility, listener: Listener, earlier: EarlierSession
) -> RecallMessage | None:
    """Return None if a prompt has brought this agent that session already, or if it has been forgotten meanwhile."""
    db = visibility.db
    told = f"SELECT 1 FROM events WHERE id {IN_JSON_LIST} AND +({belongs_to(earlier.id)})"
    if rows(db, told, to_json(list(listener.quoted_ids(reason="prompt")))):
        return None
    event = db.execute(f"SELECT id FROM events WHERE seq = ? AND +({visibility.events()})", (earlier.event,)).get
    outline = outline_session(visibility, earlier.id)
    if not (event and outline):
        return None
    short_id, quoted = short_session_id(db, earlier.id), [event]
    text = f"[{short_id}] {format_elapsed(listener.origin.at - outline.span.ended_at)}"
    if outline.span.branch:
        text += f" on {clip(redact_for_recall(outline.span.branch, visibility.gate), 50)}"
    if said := outline.words.title or outline.words.request:
        text += f': "{title_from(redact_for_recall(said.text, visibility.gate))}"'
        quoted.append(said.event)
    heading = (
        "An earlier session met this error" if earlier.signal == _ERROR else "The prompt may mean this earlier session"
    )
    section = Section(heading, [RecallLine(text, list(dict.fromkeys(quoted)))])
    return RecallMessage(
        "prompt", f"session {short_id} for the prompt, by {earlier.signal}", *pack_sections([section], MAX_RECALL)
    )
