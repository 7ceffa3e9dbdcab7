"""Sparse tensors in coordinate form."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .errors import InvalidArgumentError
from .runtime import arrays
from .runtime.dtypes import Array
from .runtime.tensor_spec import GraphValue


def _part(name: str, value: Any, dtype: str | None) -> Any:
    if isinstance(value, GraphValue):
        return value
    try:
        given = arrays.read(value)
        return arrays.convert(given, dtype) if dtype else given.array
    except ValueError as error:
        raise InvalidArgumentError(f"SparseTensor: {name} {error}") from None


class SparseTensor:
    """`values[i]` stands at the coordinates `indices[i]` of a tensor of shape `dense_shape`."""

    __slots__ = ("dense_shape", "indices", "values")

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        self.indices: Array = _part("indices", indices, "int64")
        self.values: Array = _part("values", values, None)
        self.dense_shape: Array = _part("dense_shape", dense_shape, "int64")
        if any(isinstance(part, GraphValue) for part in self):
            return
        expected = self.values.size, self.dense_shape.size
        if self.indices.size == 0 == self.values.size:
            self.indices = self.indices.reshape(expected)
        if (self.values.ndim, self.dense_shape.ndim) != (1, 1) or self.indices.shape != expected:
            raise InvalidArgumentError(
                "SparseTensor: indices, values and dense_shape have the shapes "
                f"{self.indices.shape}, {self.values.shape} and {self.dense_shape.shape}, "
                "but must be [n, rank], [n] and [rank]"
            )

    @staticmethod
    def _of_result(indices: Array, values: Array, dense_shape: Array) -> "SparseTensor":
        """An op's outputs need no checks."""
        tensor = object.__new__(SparseTensor)
        tensor.indices, tensor.values, tensor.dense_shape = indices, values, dense_shape
        return tensor

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.dense_shape.tolist())

    def __iter__(self) -> Iterator[Array]:
        return iter((self.indices, self.values, self.dense_shape))

    def __repr__(self) -> str:
        return (
            f"SparseTensor(indices={self.indices!r}, values={self.values!r}, "
            f"dense_shape={self.dense_shape!r})"
        )

    def _positions(self) -> Array:
        """Each entry's row-major position."""
        outside = ((self.indices < 0) | (self.indices >= self.dense_shape)).any(axis=1)
        if outside.any():
            first = int(outside.argmax())
            raise InvalidArgumentError(
                f"SparseTensor: indices[{first}] is {self.indices[first].tolist()}, which is "
                f"outside the shape {list(self.shape)}"
            )
        positions = np.zeros(len(self.values), np.int64)
        for axis, size in enumerate(self.shape):
            positions = positions * size + self.indices[:, axis]
        return positions

    def to_dense(self, default_value: Any = None) -> Array:
        """Absent entries get `default_value`, which is otherwise zero or the empty string."""
        if default_value is None:
            is_text = self.values.dtype.kind in "OSUT"
            default_value = (self.values[0][:0] if self.values.size else b"") if is_text else 0
        dtype = object if self.values.dtype.kind in "SU" else self.values.dtype
        dense = np.full(self.shape, default_value, dtype)
        dense.reshape(-1)[self._positions()] = self.values
        return dense

    def to_list(self) -> list[Any]:
        """Nested lists, with each row of the last dimension as the list of its values."""
        order = np.argsort(self._positions(), kind="stable")
        *leading, _ = self.shape
        rows = (
            np.ravel_multi_index(tuple(self.indices[order, :-1].T), leading)
            if leading and order.size
            else np.zeros(order.size, np.int64)
        )
        edges = np.searchsorted(rows, np.arange(math.prod(leading) + 1)).tolist()
        values = self.values[order].tolist()
        nested: list[Any] = [values[begin:end] for begin, end in itertools.pairwise(edges)]
        for axis in reversed(range(len(leading))):
            size = leading[axis]
            nested = [nested[i * size : (i + 1) * size] for i in range(math.prod(leading[:axis]))]
        return list(nested[0])

    def to_scipy(self) -> Any:
        """A scipy.sparse.coo_array, in which a value of 0 stays as an explicit entry."""
        from scipy.sparse import coo_array

        if self.values.dtype.kind in "OSUT":
            raise InvalidArgumentError("SparseTensor: SciPy cannot hold strings; use to_list")
        self._positions()
        return coo_array((self.values, tuple(self.indices.T)), shape=self.shape, copy=True)
