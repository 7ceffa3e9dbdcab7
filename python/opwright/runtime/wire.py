"""The bytes in which plans and tensors reach the simulator: see simulator/runtime/wire.h."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .. import _native
from ..errors import UnimplementedError
from ..model import Attr
from ..model.dtypes import GE_NUMBERS
from .dtypes import Array, name_of
from .tensor_spec import TensorSpec

# The order of the simulator's Attribute::Value.
_SCALAR_KINDS = ("int", "float", "bool", "string", "type", "tensor_shape", "tensor")
_STORED_AS = {"enum": ("string", 0), "bytes": ("string", 0), "shape": ("int", 1)}


def as_bytes(strings: Array, label: str) -> Array:
    """Strings as a kernel sees them, however they were given."""
    packed = _native.pack_strings(np.ascontiguousarray(strings), label)
    return _native.unpack(GE_NUMBERS["string"], strings.shape, packed)


class Writer:
    def __init__(self) -> None:
        self._parts: list[bytes | memoryview] = []

    def integers(self, *values: int) -> None:
        self._parts.append(struct.pack(f"<{len(values)}q", *values))

    def blob(self, data: bytes | memoryview) -> None:
        self.integers(len(data))
        self._parts.append(data)

    def dims(self, values: Sequence[int]) -> None:
        self.integers(8 * len(values), *values)

    def spec(self, spec: TensorSpec) -> None:
        dtype, dims, max_dims = spec.to_ge()
        self.integers(dtype)
        self.dims(dims)
        self.dims(max_dims)

    def tensor(self, array: Array, label: str) -> None:
        dtype = name_of(array.dtype)
        self.integers(GE_NUMBERS[dtype])
        self.dims(array.shape)
        self.blob(_native.pack_strings(array, label) if dtype == "string" else array.tobytes())

    def attributes(self, values: Iterable[tuple[Attr, Any]]) -> None:
        pairs = list(values)
        self.integers(len(pairs))
        for attr, value in pairs:
            kind, extra_depth = _STORED_AS.get(attr.kind, (attr.kind, 0))
            depth = attr.depth + extra_depth
            if kind not in _SCALAR_KINDS or depth > (2 if kind == "int" else 1):
                raise UnimplementedError(
                    f"a kernel cannot take attribute {attr.name} of kind {kind}"
                )
            self.blob(attr.ge_name.encode())
            self.integers(depth * len(_SCALAR_KINDS) + _SCALAR_KINDS.index(kind))
            self._value(kind, depth, value)

    def _value(self, kind: str, depth: int, value: Any) -> None:
        if kind == "float":
            self.blob(np.ascontiguousarray(value, np.float32).view(np.uint8).data)
        elif (kind, depth) in (("int", 1), ("tensor_shape", 0)):
            self.dims(value)
        elif depth:
            self.integers(len(value))
            for item in value:
                self._value(kind, depth - 1, item)
        elif kind == "string":
            self.blob(value)
        elif kind == "tensor":
            self.tensor(value, "a tensor attribute")
        elif kind == "type" and value not in GE_NUMBERS:
            raise UnimplementedError(f"the simulator has no dtype {value}")
        else:
            self.integers(GE_NUMBERS[value] if kind == "type" else value)

    def finish(self) -> bytes:
        return b"".join(self._parts)


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def _take(self, size: int) -> bytes:
        self._position += size
        return self._data[self._position - size : self._position]

    def integer(self) -> int:
        return int.from_bytes(self._take(8), "little", signed=True)

    def blob(self) -> bytes:
        return self._take(self.integer())

    def text(self) -> str:
        return self.blob().decode(errors="backslashreplace")

    def dims(self) -> list[int]:
        return list(memoryview(self.blob()).cast("q"))

    def spec(self) -> TensorSpec:
        return TensorSpec.from_ge(self.integer(), self.dims(), self.dims())

    def tensor(self) -> Array:
        return _native.unpack(self.integer(), self.dims(), self.blob())
