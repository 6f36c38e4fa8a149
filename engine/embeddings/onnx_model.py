"""Runs a sentence model in this process."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from hardwon.engine.base.home import make_private_folder, write_private
from hardwon.engine.base.text import decode, one_line
from hardwon.engine.embeddings.embedder import ModelError, Vector, prepare_text, unit_vector
from hardwon.engine.embeddings.numpy_import import import_numpy
from hardwon.engine.embeddings.onnx_files import PREPARED_GRAPH, PREPARED_SPACE, PREPARED_WEIGHTS, OnnxFiles
from hardwon.engine.embeddings.tokenizing import Tokenizers


class OnnxEmbedder:
    """Takes the mean of a model's token vectors. Raises `ModelError`.

    Neither library has a base class for its errors, so any exception of theirs is caught.
    """

    def __init__(self, files: OnnxFiles) -> None:
        self.name = f"The model in {files.folder}"
        self.thresholds = files.model.thresholds
        self._files = files
        # The inputs that are the same for every text.
        self._constants: dict[str, Any] = {}
        if files.prepared_space():
            try:
                self._load_prepared()
                return
            except Exception:
                shutil.rmtree(files.prepared, ignore_errors=True)  # The next sync prepares another.
        try:
            with open(files.weights, "rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
            self._tokenizers = _load_tokenizers(files)
            self._session = _load_session(files.weights) if files.has_graph else self._load_bare_weights()
        except Exception as error:
            cause = one_line(str(error), 160)
            raise ModelError(f"{self.name} cannot be loaded ({cause}). Remove it, and fetch it again.") from error
        self.dimension = len(self.embed(["dimension"])[0])
        name = files.model.repository if checksum == files.model.weights.sha256 else checksum[:12]
        self.space = f"onnx:{name}:{self.dimension}"

    def _load_bare_weights(self) -> Any:
        import_numpy()
        from hardwon.engine.embeddings.bert import read_bert

        graph, self._constants = read_bert(self._files.weights)
        return _load_session(graph)

    def _load_prepared(self) -> None:
        self.space = self._files.prepared_space()
        self.dimension = int(self.space.rpartition(":")[2])
        self._tokenizers = _load_tokenizers(self._files)
        graph = os.path.join(self._files.prepared, PREPARED_GRAPH)
        self._session = _load_session(graph, is_prepared=True) if self._files.has_graph else self._load_bare_weights()

    def prepare(self) -> None:
        """Keep a copy whose graph is optimised and whose weights can be mapped. Without one, loading is only slower."""
        folder = self._files.prepared
        if self._files.prepared_space():
            return
        shutil.rmtree(os.path.dirname(folder), ignore_errors=True)
        with suppress(Exception):
            make_private_folder(folder)
            # Bare weights are mapped as they are, and are only spared their checksum.
            if self._files.has_graph:
                _save_optimised(self._files.weights, folder)
            # Last, since it says that the copy is whole.
            write_private(os.path.join(folder, PREPARED_SPACE), self.space.encode())

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        # One at a time is faster than a padded batch, and no text's vector depends on its neighbours.
        return [unit_vector(self._mean(prepare_text(text), len(texts) > 1), self.name) for text in texts]

    def _mean(self, text: str, is_one_of_many: bool) -> Vector:
        import numpy

        try:
            ids = numpy.array([self._tokenizers.token_ids(text, is_one_of_many=is_one_of_many)], dtype=numpy.int64)
            known = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
            known |= self._constants | {"position_ids": numpy.arange(ids.size, dtype=numpy.int64).reshape(ids.shape)}
            output = self._session.run(None, {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()})
            mean: Vector = output[0].reshape(-1, output[0].shape[-1]).mean(axis=0).tolist()
        except Exception as error:
            raise ModelError(f"{self.name} failed ({one_line(str(error), 160)}).") from error
        return mean


def _save_optimised(weights: str, folder: str) -> None:
    _load_session(weights, saves_to=os.path.join(folder, PREPARED_GRAPH))
    for name in (PREPARED_GRAPH, PREPARED_WEIGHTS):
        os.chmod(os.path.join(folder, name), 0o600)
        with open(os.path.join(folder, name), "rb+") as file:
            os.fsync(file.fileno())


def _load_tokenizers(files: OnnxFiles) -> Tokenizers:
    with open(files.tokenizer, "rb") as file:
        return Tokenizers(decode(file.read()), files.model.max_tokens)


def _load_session(graph: str | bytes, *, is_prepared: bool = False, saves_to: str = "") -> Any:
    import_numpy()
    # By the time of the call below, its import has kept a device's id under ~/.cache and queued an event to upload.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    # With no pool of its own, it runs on the calling thread and at that thread's priority.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # The highest level would tie a saved graph to this processor.
    options.graph_optimization_level = levels.ORT_DISABLE_ALL if is_prepared else levels.ORT_ENABLE_EXTENDED
    if saves_to:
        options.optimized_model_filepath = saves_to
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", PREPARED_WEIGHTS)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
