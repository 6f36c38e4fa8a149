"""Finds what an agent said about its own work: at an edit, and of the cause of an error."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, ChainError, Fix
from hardwon.engine.base.patterns import pattern
from hardwon.engine.sessions.outline import Said
from hardwon.engine.sessions.requests import request_in
from hardwon.engine.store.database import Database, rows

_SENTENCE = r"(?:[^.!?\n]|[.!?](?=\S)){30,400}[.!](?!\S)"
_CAUSE = pattern(
    r"(?i)\b(?:the (?:real |actual |root )?(?:issue|problem|cause|bug) (?:here )?(?:is|was)(?: that|:)?"
    r"|found it[!.:]|(?:found|see|understand) the (?:real |root )?(?:issue|problem|cause|bug)(?: now)?(?:[!.:]| -))"
    rf" ++({_SENTENCE})"
)
_GUESS = pattern(r"(?i)\b(?:might|may|maybe|probably|likely|seems?|let me|let's)\b")
_MOST_TURNS = 20
_TURNS = (
    "SELECT body, id, at, detail != '' FROM events INDEXED BY events_by_session "
    "WHERE session = ? AND kind = 'turn' AND agent = ? AND at BETWEEN ? AND ? "
    "AND (detail = '' OR detail ->> 'role' IS NULL) AND {visible} ORDER BY at {order}, seq {order} LIMIT ?"
)


def said_at_edit(db: Database, visible: str, session: str, agent: str, at: int) -> Said | None:
    """Return the agent's last words before an edit, or its first after, within one exchange with the person."""
    for order, since, until in (("DESC", 0, at), ("ASC", at, 1 << 62)):
        nearest = rows(db, _TURNS.format(visible=visible, order=order), session, agent, since, until, 1)
        for *said, is_persons in nearest:
            if not is_persons:
                return Said(*said)
    return None


def asked_before(db: Database, visible: str, session: str, at: int) -> Said | None:
    """Return the last thing that the person asked for before a time."""
    sql = _TURNS.format(visible=f"{visible} AND detail != '' AND detail ->> 'by' IS 'person'", order="DESC")
    turns = rows(db, sql, session, "", 0, at, _MOST_TURNS)
    return next((Said(asked, turn, at) for body, turn, at, _ in turns if (asked := request_in(body))), None)


def stated_cause(db: Database, visible: str, chain: Chain, error: ChainError, fix: Fix) -> Said | None:
    """Return the cause that the agent gave after the error last showed, and before the run that its fix passed."""
    failures = [mark.at for mark in chain.marks if mark.role == "fail" and error.first_at <= mark.at < fix.at]
    # With several errors in one run, nothing tells which of them its words are about.
    others = [other for other in chain.errors if other is not error and not other.routine]
    if not failures or any(fix not in chain.fixes_of(other) and other.first_at <= failures[-1] for other in others):
        return None
    session, _, agent = fix.observer.rpartition("/")
    sql = _TURNS.format(visible=f"{visible} AND detail = ''", order="DESC")
    for body, turn, at, _ in rows(db, sql, session, agent, failures[-1], fix.at, _MOST_TURNS):
        for words in _CAUSE.findall(body):
            if not _GUESS.search(words):
                return Said(words, turn, at)
    return None
