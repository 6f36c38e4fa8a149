"""Finds rows by their words. The caller's gate filters before any limit, so the best that pass are found."""

import math
import string
from typing import NamedTuple

from hardwon.engine.base.terms import index_phrase
from hardwon.engine.base.text import to_json
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.word_index import index_in_memory

# Ranking costs a step for each row that matches, so the commonest words only count towards coverage.
_FREQUENT = 4_000
_MOST_RANKED = 20_000
_SCORE = "-bm25(words, 1.5, 1)"
_SAMPLE = 50
_MAX_RESPELLED = 2
_ROWS_PER_COPY = 200
# These keep every word of a small index from looking common.
IMAGINED_ROWS = 50
# People ask in the past tense about what was written in the present, and the index stems only regular verbs.
_IRREGULAR_VERBS = """
    began:begin broke:break broken:break built:build caught:catch chose:choose drew:draw fell:fall froze:freeze
    frozen:freeze grew:grow hid:hide hidden:hide hung:hang kept:keep lost:lose overwrote:overwrite ran:run
    rebuilt:rebuild reran:rerun rewrote:rewrite sent:send shown:show shrank:shrink slept:sleep sped:speed threw:throw
    thrown:throw undid:undo written:write wrote:write
"""
_PRESENT_TENSE = dict(pair.split(":") for pair in _IRREGULAR_VERBS.split())


class Term(NamedTuple):
    word: str
    # What stands for it in a query of the index: itself, or the near spellings that the index holds.
    phrase: str
    # How many rows hold it, counted up to `_FREQUENT`.
    rows: int
    weight: float


class RowMatch(NamedTuple):
    seq: int
    coverage: float


class QueryWords:
    """A query's words, as the index knows them. A row is an event's number, or a note's negated."""

    def __init__(self, db: Database, words: list[str], *, respell: bool = False, any_tense: bool = False) -> None:
        self._db = db
        ends = db.execute("SELECT (SELECT max(id) FROM words_content), (SELECT min(id) FROM words_content)").get
        self._newest = ends[0] or 0
        self.total = self._newest - min(0, ends[1] or 0) + IMAGINED_ROWS
        self.terms = [self._term(word, _in_any_tense(word) if any_tense else index_phrase(word)) for word in words]
        unknown = [term for term in self.terms if not term.rows]
        # Many unknown words mean another subject, not a slip of the finger.
        if respell and len(unknown) <= min(_MAX_RESPELLED, (len(words) + 1) // 2):
            self.terms = [self._respelled(term) if term in unknown else term for term in self.terms]
        self._weight = sum(term.weight for term in self.terms)

    def best_rows(self, table: str, condition: str, limit: int) -> dict[int, float]:
        """Return the BM25 score of the best rows of `events` or `notes` that meet `condition`."""
        known = sorted((term for term in self.terms if term.rows), key=lambda term: term.rows)
        rare = [term for term in known if term.rows < _FREQUENT]
        if not known or table == "notes":
            return self._best_notes(known, condition, limit) if known else {}
        found = self._best_events(rare, 0, condition, limit) if rare else {}
        # With no rare word to go by, the newest rows stand for all, unless too few of them pass.
        for floor in (max(0, self._newest - _MOST_RANKED), 0):
            if not found and len(rare) < len(known):
                found = self._best_events(known, floor, condition, limit)
        return found

    def _best_notes(self, terms: list[Term], condition: str, limit: int) -> dict[int, float]:
        sql = (
            f"SELECT words.rowid, {_SCORE} FROM words CROSS JOIN notes ON notes.seq = -words.rowid "
            f"WHERE words MATCH ? AND words.rowid < 0 AND +({condition}) "
            f"ORDER BY 2 DESC, notes.seq DESC LIMIT {limit:d}"
        )
        return dict(rows(self._db, sql, _any_of(terms)))

    def _best_events(self, terms: list[Term], floor: int, condition: str, limit: int) -> dict[int, float]:
        """Scoring a row and testing it cost about the same, so whichever leaves fewer rows is done first."""
        values, matching = (_any_of(terms), floor), "words MATCH ? AND words.rowid > ?"
        passing = f"CROSS JOIN events ON events.seq = found WHERE +({condition})"
        if sum(term.rows for term in terms) > 3 * limit:
            sample = f"SELECT rowid AS found FROM words WHERE {matching} LIMIT {_SAMPLE}"
            if self._db.execute(f"SELECT count(*) FROM ({sample}) {passing}", values).get > 0.8 * _SAMPLE:
                best = f"SELECT rowid AS found, {_SCORE} AS score FROM words WHERE {matching} ORDER BY 2 DESC, 1 DESC"
                sql = f"SELECT found, score FROM ({best} LIMIT {3 * limit // 2:d}) {passing} ORDER BY 2 DESC, 1 DESC"
                if len(found := rows(self._db, f"{sql} LIMIT {limit:d}", *values)) == limit:
                    return dict(found)
        sql = (
            f"SELECT words.rowid, {_SCORE} FROM words CROSS JOIN events ON events.seq = words.rowid "
            f"WHERE {matching} AND +({condition}) ORDER BY 2 DESC, events.seq DESC LIMIT {limit:d}"
        )
        return dict(rows(self._db, sql, *values))

    def held_by(self, rowids: list[int], *, column: str = "") -> dict[int, set[Term]]:
        """Return the terms that each row holds; with `column`, in its headline."""
        held: dict[int, set[Term]] = {rowid: set() for rowid in rowids}
        listed, known = to_json(rowids), [term for term in self.terms if term.rows and rowids]
        # A common word's list of rows is long, and seeking in it is slow. A few rows are sooner indexed anew.
        common = [term for term in known if term.rows >= _FREQUENT and self.total > _ROWS_PER_COPY * len(rowids)]
        few = index_in_memory(self._db, listed) if common else self._db
        for term in known:
            sql = f"SELECT rowid FROM words WHERE words MATCH ? AND +rowid {IN_JSON_LIST}"
            phrase = f"{column and column + ':'}{term.phrase}"
            for (rowid,) in rows(few if term in common else self._db, sql, phrase, listed):
                held[rowid].add(term)
        return held

    def coverage(self, held: set[Term]) -> float:
        """Return the share of the query that `held` is, each word weighed by its rarity."""
        return sum([term.weight for term in held]) / self._weight if held else 0.0

    def _term(self, word: str, phrase: str) -> Term:
        sql = f"SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT {_FREQUENT})"
        count: int = self._db.execute(sql, (phrase,)).get
        # A word that nothing holds weighs less than a rare one, so that a question's filler cannot sink it.
        return Term(word, phrase, count, math.log(1 + self.total / max(count, 1)) * (1 if count else 0.6))

    def _respelled(self, term: Term) -> Term:
        if not (5 <= len(term.word) <= 24 and term.word.isascii() and term.word.isalpha()):
            return term
        sql = (
            "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM words WHERE words MATCH '\"' || value || '\"')"
        )
        near = [index_phrase(word) for (word,) in rows(self._db, sql, to_json(_one_edit_away(term.word)))][:8]
        return self._term(term.word, f"({' OR '.join(near)})") if near else term


def match_rows(db: Database, words: list[str], table: str, condition: str) -> list[RowMatch]:
    """Return the best rows that meet `condition`, by words alone."""
    query = QueryWords(db, words)
    held = query.held_by(list(query.best_rows(table, condition, 200)))
    return [RowMatch(abs(rowid), query.coverage(terms)) for rowid, terms in held.items()]


def _in_any_tense(word: str) -> str:
    return f'("{word}" OR "{_PRESENT_TENSE[word]}")' if word in _PRESENT_TENSE else index_phrase(word)


def _any_of(terms: list[Term]) -> str:
    return " OR ".join(term.phrase for term in terms)


def _one_edit_away(word: str) -> list[str]:
    """The first letter stays, since people rarely get it wrong and other words differ in it."""
    splits = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    swapped = [head + tail[1] + tail[0] + tail[2:] for head, tail in splits if len(tail) > 1]
    shorter = [head + tail[1:] for head, tail in splits if tail]
    others = [
        head + letter + tail[skip:] for head, tail in splits for letter in string.ascii_lowercase for skip in (0, 1)
    ]
    return list(dict.fromkeys(swapped + shorter + others))
