"""Writes an ONNX graph. The `onnx` package would do it too, but is larger than the runtime, and only this is needed.

The numbers are those of the fields in the format's `onnx.proto`.
"""

import struct

FLOAT, INT64 = 1, 7
_IR_VERSION, _OPERATOR_SET = 9, 20
_IS_FLOAT, _IS_INT, _IS_INTS = 1, 2, 7


class Graph:
    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._inputs: dict[str, bytes] = {}

    def input(self, name: str, element_type: int = FLOAT) -> str:
        self._inputs[name] = _field(11, _tensor(name, element_type))
        return name

    def node(self, operator: str, *inputs: str, **attributes: int | float | list[int]) -> str:
        """Add a step, and return the name of its result."""
        result = f"{operator}{len(self._nodes)}"
        fields = [_field(1, name) for name in inputs] + [_field(2, result), _field(4, operator)]
        fields += [_field(5, _attribute(name, value)) for name, value in attributes.items()]
        self._nodes.append(_field(1, b"".join(fields)))
        return result

    def serialised(self, output: str) -> bytes:
        graph = [*self._nodes, _field(2, "graph"), *self._inputs.values(), _field(12, _tensor(output, FLOAT))]
        return _field(1, _IR_VERSION) + _field(7, b"".join(graph)) + _field(8, _field(2, _OPERATOR_SET))


def _tensor(name: str, element_type: int) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, element_type)))


def _attribute(name: str, value: int | float | list[int]) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + b"".join(_field(8, item) for item in value) + _field(20, _IS_INTS)
    number, kind = (3, _IS_INT) if isinstance(value, int) else (2, _IS_FLOAT)
    return _field(1, name) + _field(number, value) + _field(20, kind)


def _field(number: int, value: int | float | str | bytes) -> bytes:
    """Encode one field of a protocol buffer."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
