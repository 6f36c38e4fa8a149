"""Finds an ONNX model's files, and the copy of them that was prepared to load quickly."""

import os
from importlib.util import find_spec
from typing import NamedTuple

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home
from hardwon.engine.embeddings.embedder import ModelError
from hardwon.engine.embeddings.models import BUILTIN, LocalModel

# The files of a prepared copy.
PREPARED_GRAPH, PREPARED_WEIGHTS, PREPARED_SPACE = "model.onnx", "weights", "space"


class OnnxFiles(NamedTuple):
    model: LocalModel
    folder: str
    weights: str
    tokenizer: str
    # A folder that may not exist yet. Its name changes with either file, and with the runtime.
    prepared: str

    @property
    def has_graph(self) -> bool:
        return self.weights.endswith(".onnx")

    def prepared_space(self) -> str:
        """Return the model's vector space without loading it, or "" if it has no prepared copy."""
        try:
            with open(os.path.join(self.prepared, PREPARED_SPACE), encoding="ascii", errors="replace") as file:
                return file.read()
        except OSError:
            return ""


def find_onnx_files(home: Home, folder: str, model: LocalModel = BUILTIN) -> OnnxFiles:
    """Raises `ModelError`."""
    names = (model.weights.name, *model.other_weights)
    weights = next((path for name in names if os.path.isfile(path := os.path.join(folder, name))), None)
    tokenizer = os.path.join(folder, model.tokenizer.name)
    if weights is None or not os.path.isfile(tokenizer):
        lacking = model.tokenizer.name if weights else model.weights.name
        raise ModelError(f"{folder} holds no {lacking}. Set models.folder to a copy of {model.repository}.")
    runtime = find_spec("onnxruntime")
    states = map(os.stat, filter(None, (weights, tokenizer, runtime.origin if runtime else None)))
    version = digest(*(f"{state.st_ino} {state.st_size} {state.st_mtime_ns}" for state in states))
    return OnnxFiles(model, folder, weights, tokenizer, home.path("models", "prepared", version))
