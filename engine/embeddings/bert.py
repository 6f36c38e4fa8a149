"""Lets the ONNX runtime run a MiniLM model from its publisher's own weights, which come without a graph.

The weights are mapped and given as inputs. So nothing is converted or copied, and of the 250,000 words that make up
most of the file, only those that occur are ever read.
"""

import json
import math
from typing import Any

import numpy

from hardwon.engine.embeddings.onnx_graph import FLOAT, INT64, Graph

_HEADS = 12
_EPSILON = 1e-12
_LENGTH_BYTES = 8


def read_bert(path: str) -> tuple[bytes, dict[str, Any]]:
    """Return the graph for a `model.safetensors`, and its inputs other than `input_ids` and `position_ids`."""
    weights = _map_weights(path)
    width = len(weights["embeddings.LayerNorm.bias"])
    constants = weights | {
        "first": numpy.array([0], dtype=numpy.int64),
        "by_head": numpy.array([-1, _HEADS, width // _HEADS], dtype=numpy.int64),
        "by_token": numpy.array([-1, width], dtype=numpy.int64),
        "scale": numpy.array([(width // _HEADS) ** -0.5], dtype=numpy.float32),
    }
    encoder = _Encoder(constants)
    states = encoder.embeddings()
    for number in range(sum(name.endswith("query.weight") for name in weights)):
        states = encoder.layer(f"encoder.layer.{number}", states)
    return encoder.graph.serialised(states), constants


def _map_weights(path: str) -> dict[str, Any]:
    """The file has the length of a JSON header, that header, and the numbers."""
    data = numpy.memmap(path, mode="r")
    start = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES].tobytes(), "little")
    header = json.loads(data[_LENGTH_BYTES:start].tobytes())
    return {
        name: numpy.frombuffer(data, "<f4", math.prod(tensor["shape"]), start + tensor["data_offsets"][0]).reshape(
            tensor["shape"]
        )
        for name, tensor in header.items()
        if tensor.get("dtype") == "F32"
    }


class _Encoder:
    """Builds BERT for one text, which needs no padding and so no mask."""

    def __init__(self, constants: dict[str, Any]) -> None:
        self.graph = Graph()
        self._constants = constants

    def embeddings(self) -> str:
        node = self.graph.node
        ids = {
            "word": self.graph.input("input_ids", INT64),
            "position": self.graph.input("position_ids", INT64),
            "token_type": self._constant("first"),
        }
        parts = [node("Gather", self._constant(f"embeddings.{kind}_embeddings.weight"), ids[kind]) for kind in ids]
        return self._normalised("embeddings", node("Reshape", node("Sum", *parts), self._constant("by_token")))

    def layer(self, name: str, states: str) -> str:
        states = self._output(f"{name}.attention.output", self._attention(f"{name}.attention.self", states), states)
        widened = self.graph.node("Gelu", self._dense(f"{name}.intermediate.dense", states))
        return self._output(f"{name}.output", widened, states)

    def _attention(self, name: str, states: str) -> str:
        node = self.graph.node

        def by_head(part: str, order: list[int]) -> str:
            split = node("Reshape", self._dense(f"{name}.{part}", states), self._constant("by_head"))
            return node("Transpose", split, perm=order)

        scores = node("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        shares = node("Softmax", node("Mul", scores, self._constant("scale")))
        mixed = node("Transpose", node("MatMul", shares, by_head("value", [1, 0, 2])), perm=[1, 0, 2])
        return node("Reshape", mixed, self._constant("by_token"))

    def _output(self, name: str, states: str, residual: str) -> str:
        return self._normalised(name, self.graph.node("Add", self._dense(f"{name}.dense", states), residual))

    def _dense(self, name: str, states: str) -> str:
        return self.graph.node("Gemm", states, *self._weight_and_bias(name), transB=1)

    def _normalised(self, name: str, states: str) -> str:
        parameters = self._weight_and_bias(f"{name}.LayerNorm")
        return self.graph.node("LayerNormalization", states, *parameters, epsilon=_EPSILON)

    def _weight_and_bias(self, name: str) -> tuple[str, str]:
        return self._constant(f"{name}.weight"), self._constant(f"{name}.bias")

    def _constant(self, name: str) -> str:
        return self.graph.input(name, INT64 if self._constants[name].dtype == numpy.int64 else FLOAT)
