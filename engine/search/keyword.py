"""Finds memories by their words. The caller's gate filters in the same query, before any limit."""

import json
import math
from dataclasses import dataclass

from hardwon.engine.store.store import Database, rows

# Below this share of a query, a memory only happens to use some of its words.
FLOOR = 0.5
_POOL = 200


@dataclass(frozen=True, slots=True)
class Match:
    seq: int
    score: float
    # The share of the query that it holds, each word weighed by its rarity; and the same for its headline.
    coverage: float
    headline_coverage: float


def match_rows(db: Database, terms: list[str], table: str, condition: str) -> list[Match]:
    """Return the best rows of `events` or `notes` that meet `condition`."""
    if not terms:
        return []
    sign, side = ("-", "<") if table == "notes" else ("", ">")
    ranked = rows(
        db,
        f"SELECT words.rowid, -bm25(words, 3, 1) FROM words CROSS JOIN {table} ON {table}.seq = {sign}words.rowid "
        f"WHERE words MATCH ? AND words.rowid {side} 0 AND +({condition}) "
        f"ORDER BY 2 DESC, {table}.seq DESC LIMIT {_POOL}",
        " OR ".join(map(_phrase, terms)),
    )
    pool = json.dumps([rowid for rowid, _ in ranked])
    weights = _weights(db, terms) if ranked else {}
    anywhere, headline = (
        {term: _holders(db, f"{column}{_phrase(term)}", pool) for term in weights} for column in ("", "headline:")
    )

    def share(rowid: int, holders: dict[str, set[int]]) -> float:
        return sum(weight for term, weight in weights.items() if rowid in holders[term]) / sum(weights.values())

    return [Match(abs(rowid), score, share(rowid, anywhere), share(rowid, headline)) for rowid, score in ranked]


def _phrase(term: str) -> str:
    # One character of a dense script is held only as the start of a pair.
    return '"' + term.replace('"', '""') + '"' + ("*" if len(term) == 1 and term >= "\u3040" else "")


def _holders(db: Database, query: str, pool: str) -> set[int]:
    sql = "SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"
    return {rowid for (rowid,) in rows(db, sql, query, pool)}


def _weights(db: Database, terms: list[str]) -> dict[str, float]:
    """A word that nothing holds weighs no more than a rare one, so that a question's filler cannot sink it."""
    total = db.execute("SELECT coalesce(max(rowid), 0) - min(0, min(rowid)) FROM words").get + 50
    sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT 5000)"
    found = {term: db.execute(sql, (_phrase(term),)).get for term in terms}
    return {term: math.log(1 + total / max(count, 1)) * (1 if count else 0.6) for term, count in found.items()}
