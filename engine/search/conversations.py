"""Judges a query against whole sessions, where no single event settles whether it is about them.

Talk spreads a subject over many turns, so a question about it may have few words in any one. And talk touches so many
subjects that some turn is near to almost any question.
"""

from dataclasses import replace

from hardwon.engine.search import scoring
from hardwon.engine.search.candidates import Scored
from hardwon.engine.search.keyword import QueryWords
from hardwon.engine.search.session_words import WordMatch, match_sessions
from hardwon.engine.store.database import Database

_MOST_WEAK = 3
# By words alone, a session is worth a weak hit with this score or this share of the query.
_WEAK_SCORE, _WEAK_COVERAGE = 1.5, 0.6
# With a model, this share of the best session's score joins the best event's, and they must clear a higher floor.
_SESSION_SHARE, _FLOOR_FACTOR, _HIGHEST_FLOOR = 0.12, 1.35, 0.88


def judge_by_sessions(
    db: Database, query: str, words: QueryWords, condition: str, scored: list[Scored], event_floor: float
) -> list[Scored]:
    """Return `scored` without what is near only by chance or, if nothing is relevant, with a few weak matches."""
    own = [item for item in scored if item.candidate.session]
    if not own or any(item.score.coverage > 0.99 for item in own):
        return scored
    signs = [scoring.closeness(item.score.cosine, item.score.coverage) for item in own if item.score.cosine is not None]
    floor = min(_HIGHEST_FLOOR, _FLOOR_FACTOR * event_floor)
    shortfall = floor - max(signs, default=floor)
    has_relevant = any(item.is_relevant for item in scored)
    if has_relevant and shortfall <= 0:
        return scored
    sessions = match_sessions(db, query, words, condition)
    if _SESSION_SHARE * max((match.score for match in sessions.values()), default=0) < shortfall:
        return [replace(item, is_relevant=False) if item.candidate.session else item for item in scored]
    return scored if has_relevant else _with_weak_matches(scored, sessions)


def _with_weak_matches(scored: list[Scored], sessions: dict[str, WordMatch]) -> list[Scored]:
    """Put first the best event of each of the best sessions."""
    best_events = {item.candidate.session: item for item in reversed(scored)}
    likely = [
        session
        for session, match in sorted(sessions.items(), key=lambda pair: -pair[1].score)
        if session in best_events and (match.score >= _WEAK_SCORE or match.coverage >= _WEAK_COVERAGE)
    ]
    chosen = [best_events[session] for session in likely[:_MOST_WEAK]]
    weak = [replace(item, is_relevant=True, is_weak=True) for item in chosen]
    return weak + [item for item in scored if item not in chosen]
