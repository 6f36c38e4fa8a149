"""The model for search by meaning, and the vectors that it makes."""

from hardwon.engine.api.handle import Subject, bound_to_store
from hardwon.engine.capture.job_starter import start_embedding_job
from hardwon.engine.embeddings.builtin import describe_download, describe_model, download_model, model_is_missing
from hardwon.engine.embeddings.queue import embed_pending, has_embedding_to_do

__all__ = ["Embeddings", "describe_download", "describe_model", "download_model", "model_is_missing"]


class Embeddings(Subject):
    embed_pending = bound_to_store(embed_pending)

    def start_in_background(self) -> bool:
        """Return whether a process was started, as one is if any memory waits for a vector."""
        return has_embedding_to_do(self._store) and start_embedding_job(self._store.home, self._caller.place)
