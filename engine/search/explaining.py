"""Words the parts of a score, and the reason why something was withheld."""

from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.search.scoring import Score
from hardwon.engine.search.search import Withheld

_REASONS = {
    "pending": "it waits for review",
    "rejected": "you rejected it",
    "superseded": "its replacement is served instead",
    "archived": "it is archived",
    "policy": "the privacy policy keeps it from agents",
    "budget": "it did not fit the budget",
    "relevance": "it is below the relevance floor",
}


def score_parts(score: Score) -> tuple[str, str]:
    """Return the words for what its relevance is made of, and for its priors."""
    meaning = "no vector" if score.cosine is None else f"meaning {score.cosine:.2f}"
    parts = f"{meaning}, words {score.words:.2f}, lines {score.lines:.2f}, coverage {score.coverage:.2f}"
    return parts, ", ".join(f"{name} {factor:.2f}" for name, factor in score.priors.items())


def format_score(score: Score) -> str:
    parts, priors = score_parts(score)
    return f"score {score.total:.2f} = relevance {score.relevance:.2f} ({parts}) x prior {score.prior:.2f} ({priors})"


def format_withheld_reason(withheld: Withheld) -> str:
    note = withheld.memory
    if withheld.reason == "reach" and isinstance(note, NoteRecord):
        names = ", ".join(note.projects or note.platforms)
        return f"its reach was claimed as {note.claimed_reach} and recorded as {note.reach} ({names})"
    return _REASONS[withheld.reason]
