"""Finds rows by meaning, where a model can. Without one it finds nothing, and says why."""

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.embeddings.models import UNMEASURED
from hardwon.engine.embeddings.nearest import count_vectors, nearest, similarities
from hardwon.engine.store.store import Store


class QueryVector:
    def __init__(self, store: Store, query: str, *, wanted: bool) -> None:
        self._store = store
        self._space = ""
        self.thresholds = UNMEASURED
        self._populations: dict[tuple[str, int | None], int] = {}
        # Why only words were matched; empty if meaning was too, or was not asked for.
        self.missing = ""
        if wanted and query.strip():
            try:
                self._embed(query)
            except HardwonError as error:
                self.missing = str(error)

    def __bool__(self) -> bool:
        return bool(self._space)

    def nearest(self, table: str, condition: str, limit: int, project: int | None) -> dict[int, float]:
        """Return the cosine of the nearest rows that meet `condition`, by their numbers."""
        if not self:
            return {}
        return dict(nearest(self._store, self._space, self._vector, table, condition, limit, project))

    def cosines(self, table: str, seqs: list[int]) -> dict[int, float]:
        if not (self and seqs):
            return {}
        return similarities(self._store, self._space, self._vector, table, seqs)

    def population(self, table: str, project: int | None) -> int:
        """Return how many vectors the nearest are picked from."""
        if not self:
            return 0
        if (table, project) not in self._populations:
            self._populations[table, project] = count_vectors(self._store, self._space, table, project)
        return self._populations[table, project]

    def _embed(self, query: str) -> None:
        from hardwon.engine.embeddings.loading import knows_script, load_embedder, why_no_model
        from hardwon.engine.embeddings.queue import embed_notes

        embedder = load_embedder(self._store.home)
        if embedder is None:
            self.missing = why_no_model(self._store.home)
            return
        if not knows_script(embedder, query):
            return
        [self._vector] = embedder.embed([query])
        self._space, self.thresholds = embedder.space, embedder.thresholds
        embed_notes(self._store)
