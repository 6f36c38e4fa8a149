"""Scores whole sessions by a query's words. The prompt hook uses it too, so it loads nothing heavy.

The best rows of the index give a shortlist. Each session on it is then scored twice by BM25: as one document, since a
person remembers things from all over it, and by its best event, since words that stand together say more.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise, zip_longest
from typing import NamedTuple

from hardwon.engine.base.events import PLAN, TITLE
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.terms import MAX_TERMS, STOP_WORDS, index_phrase, letter_runs
from hardwon.engine.base.text import to_json
from hardwon.engine.search.keyword import IMAGINED_ROWS, QueryWords
from hardwon.engine.sessions.ownership import belongs_to, owner_sql
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows

_BEST_ROWS, _MOST_SESSIONS, _MOST_EVENTS = 1_500, 80, 40_000
# A session is about what it was asked, more than about what it said, and least about what it ran or wrote.
_PART_WEIGHTS = {TITLE: 3, "request": 3, PLAN: 2, "answer": 1, "commit": 1, "failure": 0.5, "work": 0.3}
_PART = f"""CASE
    WHEN kind = 'turn' AND detail = '' THEN 'answer'
    WHEN kind = 'turn' AND detail ->> 'role' IN ('{TITLE}', '{PLAN}') THEN detail ->> 'role'
    WHEN kind = 'turn' THEN iif(agent = '' AND detail ->> 'by' = 'person', 'request', 'answer')
    WHEN outcome = 'failed' THEN 'failure'
    ELSE iif(instr(command, 'git commit'), 'commit', 'work')
END"""
# BM25's k1 and b for a whole session. Sessions differ in length far more than documents do.
_SATURATION, _BY_LENGTH = 3.0, 0.9
# The most that FTS5 gives a row for one word, as a multiple of that word's rarity.
_FULL_MARKS = 2.2
_BEST_EVENT, _NEIGHBOURS = 0.85, 0.4
# A few keywords are all meant, so a session that has them all gains. A sentence has words that are not.
_FEW_WORDS, _HAS_ALL = 4, 1.3
_HASH = pattern(r"[0-9a-f]{7,40}")


class SessionEvent(NamedTuple):
    session: str
    # A key of `_PART_WEIGHTS`.
    part: str


class EventMatch(NamedTuple):
    seq: int
    part: str
    score: float
    # The share of the query's words that it holds, with rare words weighing more.
    coverage: float
    # The same, with each word counting less the more it is lost in a long text. One mention in a usual text is 0.45.
    density: float


class WordMatch(NamedTuple):
    # A word that only this session holds, and holds often, is worth about 1.
    score: float
    # The share of the query's words that its events hold between them.
    coverage: float
    events: list[EventMatch]


class _Phrase(NamedTuple):
    weight: float
    # Its share of the query; 0 for two words that stand together.
    share: float
    # How strongly each event holds it, from 0 to 1.
    holders: dict[int, float]


def describe_events(db: Database, seqs: Iterable[int], condition: str = "1") -> dict[int, SessionEvent]:
    """Return the session of each of these events that meets `condition`, and what part of that session it is."""
    sql = f"SELECT seq, {owner_sql()}, {_PART} FROM events NOT INDEXED WHERE seq {IN_JSON_LIST} AND +({condition})"
    return {seq: SessionEvent(session, part) for seq, session, part in rows(db, sql, to_json(list(seqs)))}


def match_sessions(
    db: Database, query: str, words: QueryWords, condition: str, also: Iterable[str] = ()
) -> dict[str, WordMatch]:
    """Score the likeliest sessions, and those in `also`, by their events that meet `condition`."""
    commits = {term.word: _made_commit(db, term.word, condition) for term in words.terms}
    best_rows = [*(seq for seqs in commits.values() for seq in seqs), *words.best_rows("events", condition, _BEST_ROWS)]
    described = describe_events(db, best_rows)
    likeliest = list(dict.fromkeys(described[seq].session for seq in best_rows))[:_MOST_SESSIONS]
    lengths, seqs = _read_shortlist(db, likeliest, list(also))
    phrases = _read_phrases(db, query, words, to_json(seqs), commits)
    events = describe_events(db, {seq for phrase in phrases for seq in phrase.holders}, condition)
    usual_length = sum(lengths.values()) / max(1, len(lengths))
    by_session: dict[str, dict[int, str]] = {}
    for seq, event in events.items():
        by_session.setdefault(event.session, {})[seq] = event.part
    return {session: _score(phrases, parts, lengths[session] / usual_length) for session, parts in by_session.items()}


def _made_commit(db: Database, word: str, condition: str) -> list[int]:
    """Return the commands that printed `word` as the hash of a new commit. No index holds what a pass printed."""
    if not _HASH.fullmatch(word):
        return []
    sql = (
        "SELECT seq FROM words CROSS JOIN events ON seq = words.rowid WHERE words MATCH 'headline: (git AND commit)' "
        f"AND instr(nullif(detail, '') ->> 'made', ?) AND +({condition})"
    )
    return [seq for (seq,) in rows(db, sql, f'"{word[:7]}')]


def _read_shortlist(db: Database, by_words: list[str], by_meaning: list[str]) -> tuple[dict[str, float], list[int]]:
    """Return the length of as many sessions as there is room for, and the numbers of all their events."""
    lengths: dict[str, float] = {}
    seqs: list[int] = []
    in_turns = (session for pair in zip_longest(by_words, by_meaning) for session in pair if session)
    for session in dict.fromkeys(in_turns):
        if len(seqs) > _MOST_EVENTS:
            break
        own = rows(db, f"SELECT seq, kind FROM events INDEXED BY events_by_session WHERE {belongs_to(session)}")
        lengths[session] = sum(_PART_WEIGHTS["answer" if kind == "turn" else "work"] for _, kind in own)
        seqs += [seq for seq, _ in own]
    return lengths, seqs


def _read_phrases(
    db: Database, query: str, words: QueryWords, shortlist: str, commits: dict[str, list[int]]
) -> list[_Phrase]:
    """Look up each word, and each two that follow one another, among the events in the JSON list `shortlist`."""
    phrases = []
    for term in words.terms:
        weight, holders = _look_up(db, term.phrase, words.total, shortlist)
        holders |= dict.fromkeys(commits[term.word], 1.0)
        phrases.append(_Phrase(weight, words.coverage({term}), holders))
    known = {term.word for term in words.terms if term.rows}
    in_order = [run for run in map(str.casefold, letter_runs(query)) if run not in STOP_WORDS][:MAX_TERMS]
    for first, second in dict.fromkeys(pairwise(in_order)):
        both = f"{index_phrase(first)} {index_phrase(second)}"
        # NEAR takes no choice between spellings.
        if first != second and known.issuperset((first, second)) and " OR " not in both:
            weight, holders = _look_up(db, f"NEAR({both}, 2)", words.total, shortlist)
            phrases.append(_Phrase(_NEIGHBOURS * weight, 0, holders))
    return phrases


def _look_up(db: Database, phrase: str, total: int, shortlist: str) -> tuple[float, dict[int, float]]:
    """Return a phrase's rarity, and how strongly each event of the shortlist holds it; all from 0 to 1."""
    count = db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (phrase,)).get
    sql = f"SELECT rowid, -bm25(words, 1.5, 1) FROM words WHERE words MATCH ? AND +rowid {IN_JSON_LIST}"
    scores = dict(rows(db, sql, phrase, shortlist)) if count else {}
    # FTS5's own measure of rarity, which is taken back out of its scores.
    indexed = max(count, total - IMAGINED_ROWS)
    full_marks = _FULL_MARKS * max(1e-6, math.log((indexed - count + 0.5) / (count + 0.5)))
    rarity = math.log(total / (count + 1)) / math.log(total)
    return rarity, {seq: min(1, score / full_marks) for seq, score in scores.items()}


def _score(phrases: list[_Phrase], parts: dict[int, str], relative_length: float) -> WordMatch:
    """Score one session, of which `parts` has the events that hold any of the phrases."""
    as_whole = coverage = 0.0
    scores, coverages, densities = (dict.fromkeys(parts, 0.0) for _ in range(3))
    half_marks = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * relative_length)
    for phrase in phrases:
        frequency = 0.0
        for seq in parts.keys() & phrase.holders.keys():
            frequency += 2 * phrase.holders[seq] * _PART_WEIGHTS[parts[seq]]
            # Holding a word at all earns half, so that a long request is not lost to a short remark.
            scores[seq] += phrase.weight * (1 + phrase.holders[seq]) / 2
            coverages[seq] += phrase.share
            densities[seq] += phrase.share * phrase.holders[seq]
        if frequency:
            as_whole += phrase.weight * frequency / (frequency + half_marks)
            coverage += phrase.share
    events = [EventMatch(seq, part, scores[seq], coverages[seq], densities[seq]) for seq, part in parts.items()]
    score = as_whole + _BEST_EVENT * max(scores.values())
    has_all = coverage > 0.99 and sum(phrase.share > 0 for phrase in phrases) <= _FEW_WORDS
    return WordMatch(score * _HAS_ALL if has_all else score, coverage, events)
