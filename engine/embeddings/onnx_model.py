"""Runs a sentence model in this process."""

import hashlib
import json
import os
from collections.abc import Sequence
from typing import Any

from hardwon.engine.base.text import decode, one_line
from hardwon.engine.embeddings.builtin import MODEL, TOKENIZER, WEIGHTS
from hardwon.engine.embeddings.embedder import ModelError, Vector, prepare_text, unit_vector

_WEIGHTS = (WEIGHTS.name, "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TRUNCATION = {"direction": "Right", "max_length": 256, "strategy": "LongestFirst", "stride": 0}


class OnnxEmbedder:
    """Reads the model in `folder`, and takes the mean of its token vectors. Raises `ModelError`."""

    def __init__(self, folder: str) -> None:
        self.name = f"The model in {folder}"
        weights = next((path for name in _WEIGHTS if os.path.isfile(path := os.path.join(folder, name))), None)
        tokenizer = os.path.join(folder, TOKENIZER.name)
        if weights is None or not os.path.isfile(tokenizer):
            lacking = TOKENIZER.name if weights else WEIGHTS.name
            raise ModelError(f"{folder} holds no {lacking}. Set models.folder to a copy of {MODEL}.")
        try:
            with open(weights, "rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
            self._tokenizer = _load_tokenizer(tokenizer)
            self._session = _load_session(weights)
        # Neither library has a base class for its errors.
        except Exception as error:
            cause = one_line(str(error), 160)
            raise ModelError(f"{self.name} cannot be loaded ({cause}). Remove it, and fetch it again.") from error
        self.dimension = len(self.embed(["dimension"])[0])
        self.space = f"onnx:{MODEL if checksum == WEIGHTS.sha256 else checksum[:12]}:{self.dimension}"

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        # One at a time is faster than a padded batch, and no text's vector depends on its neighbours.
        return [unit_vector(self._mean(prepare_text(text)), self.name) for text in texts]

    def _mean(self, text: str) -> Vector:
        import numpy

        try:
            ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
            known = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
            output = self._session.run(None, {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()})
            mean: Vector = output[0].reshape(-1, output[0].shape[-1]).mean(axis=0).tolist()
        except Exception as error:
            raise ModelError(f"{self.name} failed ({one_line(str(error), 160)}).") from error
        return mean


def _load_tokenizer(path: str) -> Any:
    from tokenizers import Tokenizer

    with open(path, "rb") as file:
        description = json.loads(decode(file.read()))
    tokenizer: Any = Tokenizer.from_str(json.dumps(description | {"padding": None, "truncation": _TRUNCATION}))
    # From version 1.0, only a compiled tokenizer encodes.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _load_session(path: str) -> Any:
    # By the time of the call below, its import has kept a device's id under ~/.cache and queued an event to upload.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # With no pool of its own, it runs on the calling thread and at that thread's priority.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
