"""Ranks whole sessions for a query, by their words and, where a model can, by meaning."""

from contextlib import suppress
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import StoreBusyError
from hardwon.engine.base.events import TITLE
from hardwon.engine.base.terms import MAX_QUERY, query_terms
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.search.excerpts import excerpt_of
from hardwon.engine.search.keyword import QueryWords
from hardwon.engine.search.meaning import QueryVector
from hardwon.engine.search.session_words import WordMatch, describe_events, match_sessions
from hardwon.engine.sessions.filters import NO_FILTER, SessionFilter
from hardwon.engine.sessions.reading import sessions_by_id
from hardwon.engine.sessions.records import SessionRecord
from hardwon.engine.store.database import Database
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events

_NEAREST_EVENTS, _NEAREST_SESSIONS = 400, 30
# What a cosine of 1 is worth, in rare words.
_MEANING = 9.0
# A match is weak unless it has this much of the best one's score.
_NEAR_THE_BEST = 0.6
# Unless it is near in meaning, it also needs one of these, which an unrelated question seldom reaches.
_ENOUGH_SCORE, _ENOUGH_COVERAGE = 2.5, 0.85
# An excerpt should read as prose, and a title is shown anyway.
_EXCERPT_WEIGHTS = {TITLE: 0.01, "work": 0.6}
_NO_WORDS = WordMatch(0, 0, [])


@dataclass(frozen=True, slots=True)
class RankedSession:
    session: SessionRecord
    # One line from the event that matched best, and that event's id.
    excerpt: str
    event: str
    # It has little of the query, or much less than the best.
    weak: bool
    # Without any, it is only near in meaning, as something is to every query.
    has_words: bool


@dataclass(frozen=True, slots=True)
class _Match:
    session: str
    words: WordMatch
    # For those of its events that are among the nearest: how far each one's cosine is above the least of them all.
    margins: dict[int, float]
    cosine: float

    @property
    def score(self) -> float:
        return self.words.score + _MEANING * max(self.margins.values(), default=0)

    def is_about_query(self, enough_cosine: float) -> bool:
        words = self.words
        return words.score >= _ENOUGH_SCORE or words.coverage >= _ENOUGH_COVERAGE or self.cosine >= enough_cosine

    @property
    def best_event(self) -> int:
        scores = {seq: _MEANING / 2 * margin for seq, margin in self.margins.items()}
        for event in self.words.events:
            scores[event.seq] = (scores.get(event.seq, 0) + event.score) * _EXCERPT_WEIGHTS.get(event.part, 1)
        return max(sorted(scores), key=scores.__getitem__)


def rank_sessions(
    store: Store,
    caller: Caller,
    query: str,
    wanted: SessionFilter = NO_FILTER,
    limit: int = 10,
    *,
    keyword: bool = False,
) -> list[RankedSession]:
    """Return the sessions that match best, however weakly; all that were weighed if `limit` is 0.

    `keyword` loads no model.
    """
    # What is indexed can still answer.
    with suppress(StoreBusyError):
        index_new_events(store)
    query = query[:MAX_QUERY]
    meaning = QueryVector(store, query, wanted=not keyword)
    with store.reading() as db:
        owners = (
            f"SELECT owner FROM session_spans WHERE {caller.visible_session_spans(store)} AND {wanted.session_spans()}"
        )
        members = f"SELECT session FROM session_spans WHERE owner IN ({owners})"
        condition = f"events.session IN ({members}) AND {caller.visible_events(store)}"
        project = None if caller.all_projects else caller.project(store)
        words = QueryWords(db, query_terms(query), respell=True, any_tense=True)
        cosines = meaning.nearest("events", condition, _NEAREST_EVENTS, project)
        matches = _best_matches(db, query, words, cosines, condition)
        strong = _count_strong(matches, meaning.thresholds.session_match)
        is_absent = not strong and _is_value(query) and not any(match.words.events for match in matches)
        matches = [] if is_absent else matches[: limit or None]
        records = sessions_by_id(store, caller, [match.session for match in matches])
        events = events_by_seq(store, caller, [match.best_event for match in matches])
    return [
        RankedSession(
            records[match.session],
            excerpt_of(events[match.best_event], words.terms),
            events[match.best_event].id,
            weak=place >= strong,
            has_words=bool(match.words.events),
        )
        for place, match in enumerate(matches)
    ]


def _is_value(query: str) -> bool:
    """Someone who types a key or an id asks whether it is there, and not what resembles it."""
    return query.isascii() and len(query.split()) == 1 and not query.strip().isalpha()


def _count_strong(matches: list[_Match], enough_cosine: float) -> int:
    """One that outranks a strong match is no weaker than it."""
    places = (
        place
        for place, match in enumerate(matches, 1)
        if match.is_about_query(enough_cosine) and match.score >= _NEAR_THE_BEST * matches[0].score
    )
    return max(places, default=0)


def _best_matches(
    db: Database, query: str, words: QueryWords, cosines: dict[int, float], condition: str
) -> list[_Match]:
    """`cosines` has the nearest events, the nearest first."""
    events, least = describe_events(db, cosines), min(cosines.values(), default=0)
    margins: dict[str, dict[int, float]] = {}
    for seq, cosine in cosines.items():
        margins.setdefault(events[seq].session, {})[seq] = cosine - least
    nearest = list(margins)[:_NEAREST_SESSIONS]
    by_words = match_sessions(db, query, words, condition, also=nearest)
    matches = []
    for session in dict.fromkeys([*by_words, *nearest]):
        own = margins.get(session, {})
        cosine = max((cosines[seq] for seq in own), default=0)
        matches.append(_Match(session, by_words.get(session, _NO_WORDS), own, cosine))
    # Of two that match alike, the later one comes first.
    return sorted(matches, key=lambda match: (-match.score, -match.best_event))
