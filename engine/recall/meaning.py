"""Finds the notes and the turns that are near a prompt in meaning. Only a process that has the model loaded uses it."""

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.embeddings.embedder import Embedder, ModelError, knows_script
from hardwon.engine.embeddings.nearest import count_vectors, nearest, similarities
from hardwon.engine.store.store import Store

# The model's time grows with the text, and a request is mostly in a prompt's opening.
_MOST_CHARACTERS = 600
_NEAREST_NOTES, _NEAREST_TURNS = 2, 60


class Meaning:
    """Serves one prompt. Each result maps a row's number to its cosine, the nearest first."""

    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store = store
        self._embedder = embedder
        self.thresholds = embedder.thresholds

    def near_notes(self, visibility: AgentVisibility, prompt: str, also: list[int]) -> dict[int, float]:
        """Return the nearest notes, and then those of `also` that have a vector."""
        space = self._embedder.space
        vector = self._vector(prompt) if count_vectors(self._store, space, "notes", None) else None
        if vector is None:
            return {}
        found = nearest(self._store, space, vector, "notes", f"NOT done AND {visibility.notes()}", _NEAREST_NOTES)
        return dict(found) | similarities(self._store, space, vector, "notes", also)

    def near_turns(self, visibility: AgentVisibility, subject: str, condition: str) -> dict[int, float]:
        if (vector := self._vector(subject)) is None:
            return {}
        space, turns = self._embedder.space, f"kind = 'turn' AND {condition}"
        return dict(nearest(self._store, space, vector, "events", turns, _NEAREST_TURNS, visibility.project))

    def _vector(self, text: str) -> list[float] | None:
        opening = text[:_MOST_CHARACTERS]
        if not knows_script(self._embedder, opening):
            return None
        try:
            return self._embedder.embed([opening])[0]
        except ModelError:
            return None
