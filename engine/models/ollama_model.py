"""Asks the person's Ollama for vectors. It never pulls a model."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx
import ollama

from hardwon.engine.models.base import ModelError, Vector, prepared, unit
from hardwon.engine.text import one_line

_LISTING_SECONDS = 3


class OllamaEmbedder:
    """Waits `timeout` seconds for each answer. Raises `ModelError`."""

    def __init__(self, model: str, timeout: int) -> None:
        self.model = model
        self.timeout = timeout
        host = os.environ.get("OLLAMA_HOST", "").strip() or None
        self.server = f"Ollama at {host.rpartition('@')[2]}" if host else "Ollama"
        # Listing is instant, so a search does not wait long to learn that the server hangs.
        brief = min(timeout, _LISTING_SECONDS)
        with self._explained(brief):
            # A proxy from the environment would be sent the person's memories.
            self._client = ollama.Client(host, timeout=timeout, trust_env=False)
            listed = ollama.Client(host, timeout=brief, trust_env=False).list().models
        tagged = model if ":" in model.rpartition("/")[2] else f"{model}:latest"
        # A name can be pulled again with other weights, so the space holds their digest.
        digest = next((found.digest for found in listed if (found.model or "").lower() == tagged.lower()), None) or ""
        self.dimension = len(self._ask(["dimension"])[0])
        self.space = f"ollama:{tagged}@{digest[:12]}:{self.dimension}"

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        vectors = self._ask(texts) if texts else []
        if any(len(vector) != self.dimension for vector in vectors):
            raise ModelError(f"{self.server} has replaced {self.model} with another model. Start Hardwon again.")
        return vectors

    def _ask(self, texts: Sequence[str]) -> list[Vector]:
        with self._explained(self.timeout):
            # An empty text gets no vector.
            answer = self._client.embed(self.model, [prepared(text) or "." for text in texts], truncate=True)
        if len(answer.embeddings) != len(texts):
            raise ModelError(f"{self.server} gave no vector. Check that {self.model} is an embedding model.")
        return [unit(values, self.model) for values in answer.embeddings]

    @contextmanager
    def _explained(self, seconds: int) -> Iterator[None]:
        try:
            yield
        except httpx.TimeoutException as error:
            remedy = "Raise models.timeout_seconds" if seconds == self.timeout else "Restart it"
            raise ModelError(f"{self.server} did not answer within {seconds} s. {remedy}, or try later.") from error
        except (ConnectionError, httpx.TransportError) as error:
            raise ModelError(f"{self.server} is not running. Start it with `ollama serve`.") from error
        except ollama.ResponseError as error:
            if error.status_code == httpx.codes.NOT_FOUND and "model" in str(error.error):
                raise ModelError(f"{self.server} has no model {self.model}. Run `ollama pull {self.model}`.") from error
            raise ModelError(f"{self.server} refused {self.model}: {one_line(str(error), 160)}.") from error
        except (httpx.HTTPError, httpx.InvalidURL, TypeError, ValueError) as error:
            cause = one_line(str(error), 120)
            raise ModelError(f"Cannot talk to {self.server} ({cause}). Check OLLAMA_HOST.") from error
