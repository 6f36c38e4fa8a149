"""What every embedding model gives, and how it fails."""

import math
from collections.abc import Sequence
from typing import Protocol

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.scripts import is_mostly_latin
from hardwon.engine.embeddings.models import Thresholds

Vector = list[float]

# More than a small model reads, so cutting here only spares the tokenizer.
_MAX_CHARACTERS = 2000


class ModelError(HardwonError):
    """A model cannot be fetched or loaded, or gave no usable answer."""


class SlowModelError(ModelError):
    """A model took longer than it may."""


class Embedder(Protocol):
    # Names the backend, the model and the dimension. Vectors of two spaces cannot be compared.
    space: str
    dimension: int
    thresholds: Thresholds

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        """Return a vector of length 1 for each text. Raises `ModelError`."""

    def prepare(self) -> None:
        """Do what makes the model load sooner the next time. Call it in one process at a time."""


def knows_script(embedder: Embedder, text: str) -> bool:
    return not embedder.thresholds.knows_only_latin or is_mostly_latin(text)


def prepare_text(text: str) -> str:
    """Return the start of `text`, with single spaces and no half surrogate pairs."""
    return " ".join(text[: 8 * _MAX_CHARACTERS].split())[:_MAX_CHARACTERS].encode(errors="replace").decode()


def unit_vector(values: Sequence[float], model: str) -> Vector:
    length = math.hypot(*values)
    if not 0 < length < math.inf:
        raise ModelError(f"{model} gave a vector with no direction. Check that it is an embedding model.")
    return [value / length for value in values]
