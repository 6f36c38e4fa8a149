"""How relevant a candidate is, how far priors may move it, and when nothing is relevant enough."""

import math
import re
from dataclasses import dataclass

from hardwon.engine.embeddings.models import Thresholds

# Relevance is the cosine, plus these shares of the best BM25 among words, the best among changed
# lines, and the query's words that the memory holds.
_WORDS, _LINES, _COVERAGE = 0.4, 0.3, 0.9
# All priors together stay within this factor either way, so they overturn relevance by at most twice.
MAX_PRIOR = math.sqrt(2)
# A hit must have this much of the best one's relevance.
RELATIVE_FLOOR = 0.5

PROVENANCES = {
    **dict.fromkeys(("command", "edit", "commit", "patch"), "observed"),
    **dict.fromkeys(("note", "doc"), "authored"),
    **dict.fromkeys(("turn", "thread"), "recorded"),
}
_HALF_LIFE_DAYS = {"observed": 730, "authored": 1460, "recorded": 120}
_RECENCY = 0.12
# What the person accepted outranks what happened, and that outranks what was only written or said.
_KIND_PRIORS = {"note": 0.25, "failure": 0.08, "doc": -0.3, "turn": -0.15, "thread": -0.1, "edit": -0.1}
_FIX = re.compile(r"(?i)\b(?:fix|bug|regress|revert)")
_CHORE = re.compile(r"(?i)^(?:chore|style|ci|release|bump|wip)\b|\b(?:typos?|pre-commit|dependabot)\b")


@dataclass(frozen=True, slots=True)
class Score:
    # None where the memory has no vector, or no model was used.
    cosine: float | None
    # Each from 0 to 1.
    words: float
    lines: float
    coverage: float
    relevance: float
    # By name, as factors.
    priors: dict[str, float]

    @property
    def prior(self) -> float:
        return min(MAX_PRIOR, max(1 / MAX_PRIOR, math.prod(self.priors.values())))

    @property
    def total(self) -> float:
        return self.relevance * self.prior


def relevance(cosine: float | None, words: float, lines: float, coverage: float, *, has_model: bool) -> float:
    if cosine is None:
        # What has no vector gets the cosine that its coverage would usually come with.
        cosine = 0.15 + 0.45 * coverage if has_model else 0.0
    return cosine + _WORDS * words + _LINES * lines + _COVERAGE * coverage


def priors(kind: str, *, failed: bool, headline: str, age_days: float, files: int) -> dict[str, float]:
    half_life = _HALF_LIFE_DAYS[PROVENANCES[kind]]
    logs = {
        "recency": _RECENCY * (0.5 ** (max(0, age_days) / half_life) - 0.5),
        "kind": _KIND_PRIORS.get("failure" if failed else kind, 0),
    }
    if kind in ("commit", "patch"):
        if _CHORE.search(headline):
            logs["chore"] = -0.05
        elif _FIX.search(headline):
            logs["fix"] = 0.02
        # A commit that touches everything holds every word.
        logs["size"] = -0.055 * math.log1p(files)
    return {name: math.exp(value) for name, value in logs.items() if value}


def closeness(cosine: float, coverage: float) -> float:
    return cosine + 0.6 * coverage


def floor_for(population: int, thresholds: Thresholds) -> float:
    """Return the closeness that the nearest of so many vectors seldom reaches by chance."""
    return thresholds.search_floor + min(0.53, 0.06 * math.log(population + 10))


def relevant(signs: list[tuple[float | None, float]], terms: int, floor: float) -> list[bool]:
    """Say which candidates are about the query at all, from each one's cosine and coverage.

    BM25 cannot tell, since something always scores best. `floor` comes from `floor_for`.
    """
    # A long question has words that no one memory holds.
    enough_words = 0.75 if terms <= 3 else 0.55 if terms <= 6 else 0.48
    best_cosine = max((cosine for cosine, _ in signs if cosine is not None), default=0)
    best_coverage = max((coverage for _, coverage in signs), default=0)
    is_known = closeness(best_cosine, best_coverage) >= floor
    return [
        coverage >= enough_words * (0.7 if best_coverage >= enough_words else 1)
        if cosine is None
        else coverage > 0.99 or (is_known and closeness(cosine, coverage) >= max(0.4, floor - 0.25))
        for cosine, coverage in signs
    ]
