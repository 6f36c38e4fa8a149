"""Search over every kind of memory."""

from collections.abc import Sequence

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.memories.usage import record_search
from hardwon.engine.search.explaining import format_score, format_withheld_reason, score_parts
from hardwon.engine.search.scoring import Score
from hardwon.engine.search.search import DEFAULT_BUDGET, SEARCH_KINDS, Answer, Hit, search, similar_notes
from hardwon.engine.sessions.filters import NO_FILTER, SessionFilter

__all__ = [
    "DEFAULT_BUDGET",
    "SEARCH_KINDS",
    "Answer",
    "Hit",
    "Score",
    "Search",
    "format_score",
    "format_withheld_reason",
    "score_parts",
]


class Search(Subject):
    # Counts as no use of what it finds.
    preview = bound(search)
    similar_notes = bound(similar_notes)

    def serve(
        self,
        query: str,
        *,
        kinds: Sequence[str] = (),
        keyword: bool = False,
        as_of: str = "",
        wanted: SessionFilter = NO_FILTER,
        budget: int = DEFAULT_BUDGET,
        limit: int = 0,
        explain: bool = False,
    ) -> Answer:
        """Search, and count the hits as served."""
        answer = self.preview(
            query, kinds=kinds, keyword=keyword, as_of=as_of, wanted=wanted, budget=budget, limit=limit, explain=explain
        )
        record_search(self._store, self._caller, [hit.memory.id for hit in answer.hits])
        return answer
