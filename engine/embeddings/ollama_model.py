"""Asks the person's Ollama for vectors and for answers. It never pulls a model."""

import asyncio
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import aclosing, contextmanager
from typing import Any

import httpx
import ollama

from hardwon.engine.base.text import one_line
from hardwon.engine.embeddings.embedder import ModelError, SlowModelError, Vector, prepare_text, unit_vector
from hardwon.engine.embeddings.models import UNMEASURED

_LISTING_SECONDS = 3
_ANSWER_TOKENS = 800
_MAX_ANSWER = 16_000
_CLOUD_TAG = re.compile(r"[:-]cloud(?::latest)?$", re.IGNORECASE)
_CLOUD_HOST = re.compile(r"(?:^|[/@.])ollama\.(?:com|ai)\.?(?:[:/]|$)", re.IGNORECASE)


class _Ollama:
    """One model of the server at OLLAMA_HOST. `setting` is the one that gave `timeout`, in seconds."""

    thresholds = UNMEASURED

    def __init__(self, model: str, timeout: int, setting: str) -> None:
        self.model = model
        self._tagged = model if ":" in model.rpartition("/")[2] else f"{model}:latest"
        self.timeout = timeout
        self._setting = setting
        self._host = os.environ.get("OLLAMA_HOST", "").strip() or None
        self.server = f"Ollama at {self._host.rpartition('@')[2]}" if self._host else "Ollama"

    def _client(self, seconds: float, **options: Any) -> ollama.Client:
        # A proxy from the environment would be sent the person's memories.
        return ollama.Client(self._host, timeout=seconds, trust_env=False, **options)

    def _local_only_client(self, seconds: float) -> ollama.Client:
        """Return a client for questions about models. It refuses one that would send its text on to the cloud."""
        if _CLOUD_TAG.search(self.model) or _CLOUD_HOST.search(self._host or ""):
            raise self._not_local()
        return self._client(seconds, event_hooks={"response": [self._refuse_if_remote]})

    def weights(self) -> str:
        """Return the model's name with its digest, since a name can be pulled again with other weights."""
        # Listing is instant, so a search does not wait long to learn that the server hangs.
        brief = min(self.timeout, _LISTING_SECONDS)
        with self._as_model_errors(brief):
            listed = self._local_only_client(brief).list().models
        digest = next((found.digest for found in listed if self._is_named(found.model)), None) or ""
        return f"ollama:{self._tagged}@{digest[:12]}"

    def _refuse_if_remote(self, response: httpx.Response) -> None:
        """The library drops the fields that mark a remote model, so they are read as the answer arrives."""
        if response.is_success:
            answer = json.loads(response.read())
            ours = [found for found in answer.get("models", ()) if self._is_named(found.get("model"))]
            if any(found.get("remote_host") or found.get("remote_model") for found in (answer, *ours)):
                raise self._not_local()

    def _is_named(self, name: str | None) -> bool:
        return (name or "").lower() == self._tagged.lower()

    def _not_local(self) -> ModelError:
        cause = f"{self.model} runs in Ollama's cloud, so it would be sent your memories."
        return ModelError(f"{cause} Name a model that runs on your own Ollama.")

    @contextmanager
    def _as_model_errors(self, seconds: int) -> Iterator[None]:
        try:
            yield
        except (httpx.TimeoutException, TimeoutError) as error:
            remedy = f"Raise {self._setting}" if seconds == self.timeout else "Restart it"
            raise SlowModelError(f"{self.server} did not answer within {seconds} s. {remedy}, or try later.") from error
        except (ConnectionError, httpx.TransportError) as error:
            raise ModelError(f"{self.server} is not running. Start it with `ollama serve`.") from error
        except ollama.ResponseError as error:
            if error.status_code == httpx.codes.NOT_FOUND and "model" in str(error.error):
                raise ModelError(f"{self.server} has no model {self.model}. Run `ollama pull {self.model}`.") from error
            raise ModelError(f"{self.server} refused {self.model}: {one_line(str(error), 160)}.") from error
        except (httpx.HTTPError, httpx.InvalidURL, AttributeError, TypeError, ValueError) as error:
            cause = one_line(str(error), 120)
            raise ModelError(f"Cannot talk to {self.server} ({cause}). Check OLLAMA_HOST.") from error


class OllamaChat(_Ollama):
    """Raises `ModelError`."""

    def check(self) -> None:
        """Ask only whether the server itself has the model, which loads nothing."""
        with self._as_model_errors(_LISTING_SECONDS):
            self._local_only_client(_LISTING_SECONDS).show(self.model)

    def ask(self, instructions: str, material: str, schema: dict[str, Any], seconds: float) -> str:
        """Return an answer that should fit `schema`. It is cut off where it runs on, and so is then no JSON."""
        self.check()
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        # Ollama silently drops the start of a text that overflows the context, and that is the instructions.
        context = -(-(len((instructions + material).encode()) // 2 + _ANSWER_TOKENS) // 4096) * 4096
        options = {"temperature": 0, "num_ctx": context, "num_predict": _ANSWER_TOKENS}
        with self._as_model_errors(self.timeout):
            # A socket's timeout starts again at every read, so only a cancellation bounds the whole answer.
            return asyncio.run(asyncio.wait_for(self._answer(messages, schema, options), seconds))

    async def _answer(self, messages: list[dict[str, str]], schema: dict[str, Any], options: dict[str, int]) -> str:
        answer = ""
        client = ollama.AsyncClient(self._host, headers={"Connection": "close"}, trust_env=False)
        # A stream lets the size be bounded.
        parts = await client.chat(self.model, messages, stream=True, think=False, format=schema, options=options)
        async with aclosing(parts):  # type: ignore[type-var]
            async for part in parts:
                answer += part.message.content or ""
                if part.done or len(answer) > _MAX_ANSWER:
                    return answer[:_MAX_ANSWER]
        raise ModelError(f"{self.server} broke off its answer. Try again.")


def is_ollama_space(space: str, model: str, timeout: int) -> bool:
    """Whether `space` is that of this model. Ollama loads no model to tell. Raises `ModelError`."""
    return space.startswith(f"{_Ollama(model, timeout, 'models.timeout_seconds').weights()}:")


class OllamaEmbedder(_Ollama):
    """Waits `timeout` seconds for each answer. Raises `ModelError`."""

    def __init__(self, model: str, timeout: int) -> None:
        super().__init__(model, timeout, "models.timeout_seconds")
        weights = self.weights()
        with self._as_model_errors(timeout):
            self._embedding = self._client(timeout)
        self.dimension = len(self._ask(["dimension"])[0])
        self.space = f"{weights}:{self.dimension}"

    def prepare(self) -> None:
        """The server keeps its own models ready."""

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        vectors = self._ask(texts) if texts else []
        if any(len(vector) != self.dimension for vector in vectors):
            raise ModelError(f"{self.server} has replaced {self.model} with another model. Start Hardwon again.")
        return vectors

    def _ask(self, texts: Sequence[str]) -> list[Vector]:
        with self._as_model_errors(self.timeout):
            # An empty text gets no vector.
            answer = self._embedding.embed(self.model, [prepare_text(text) or "." for text in texts], truncate=True)
        if len(answer.embeddings) != len(texts):
            raise ModelError(f"{self.server} gave no vector. Check that {self.model} is an embedding model.")
        return [unit_vector(values, self.model) for values in answer.embeddings]
