"""The model for search by meaning, and the vectors that it makes."""

from hardwon.engine.api.handle import Subject, bound_to_store
from hardwon.engine.embeddings.builtin import describe_model, download_model, model_is_missing
from hardwon.engine.embeddings.queue import embed_pending

__all__ = ["Embeddings", "describe_model", "download_model", "model_is_missing"]


class Embeddings(Subject):
    embed_pending = bound_to_store(embed_pending)
