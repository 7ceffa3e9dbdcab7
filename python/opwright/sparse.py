"""Sparse tensors in coordinate form."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .errors import InvalidArgumentError
from .runtime import arrays
from .runtime.dtypes import Array, name_of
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
    def _of_result(indices: Array, values: Array, dense_shape: Array) -> SparseTensor:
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

    def _check_indices(self) -> None:
        outside = ((self.indices < 0) | (self.indices >= self.dense_shape)).any(axis=1)
        if outside.any():
            first = int(outside.argmax())
            raise InvalidArgumentError(
                f"SparseTensor: indices[{first}] is {self.indices[first].tolist()}, which is "
                f"outside the shape {list(self.shape)}"
            )

    def to_dense(self, default_value: Any = None) -> Array:
        """Absent entries get `default_value`, which is otherwise zero or the empty string."""
        self._check_indices()
        dtype = np.dtype(object) if self.values.dtype.kind in "SU" else self.values.dtype
        dense = np.full(self.shape, self._padding(default_value), dtype)
        dense.reshape(-1)[self._positions(len(self.shape))] = self.values
        return dense

    def _padding(self, value: Any) -> Any:
        if self.values.dtype.kind in "OSUT":
            empty = self.values[0][:0] if self.values.size else b""
            if not isinstance(value, str | bytes | None):
                raise InvalidArgumentError(
                    f"SparseTensor: default_value is {value!r}, but must be a string"
                )
            return np.array(empty, object) if value is None else np.array(value, object)
        if value is None:
            return 0
        is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
        if is_whole and self.values.dtype.kind in "iub":
            value = int(value)
        if self.values.dtype == bool and value in (0, 1):
            return value
        return _part("default_value", value, name_of(self.values.dtype))

    def _positions(self, rank: int) -> Array:
        """Each entry's row-major position within the first `rank` dimensions."""
        if rank == 0 or not self.values.size:
            return np.zeros(self.values.size, np.int64)
        return np.asarray(np.ravel_multi_index(tuple(self.indices[:, :rank].T), self.shape[:rank]))

    def to_list(self) -> list[Any]:
        """Nested lists, with each row of the last dimension as the list of its values."""
        self._check_indices()
        *leading, _ = self.shape
        starts = np.arange(math.prod(leading) + 1)
        # A position within the whole tensor might not fit in 64 bits.
        rows, columns = self._positions(len(leading)), self.indices[:, -1]
        steps = np.diff(rows)
        in_order = ((steps > 0) | ((steps == 0) & (np.diff(columns) >= 0))).all()
        order = slice(None) if in_order else np.lexsort((columns, rows))
        edges = np.searchsorted(rows[order], starts).tolist()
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
        self._check_indices()
        return coo_array((self.values, tuple(self.indices.T)), shape=self.shape, copy=True)
