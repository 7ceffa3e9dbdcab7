"""Set operations on rows of integers or strings.

An operand is a dense array, a SparseTensor, a SciPy sparse matrix, nested lists that may be ragged,
or a plain vector. A row's set is the distinct values that it stores: positions do not matter, and
in a dense array padding counts. A vector is one set, and beside rows it is the set of each.
"""

from typing import Any

import numpy as np

from .. import _registry
from ..runtime.conventions import ByPortWithText
from ..runtime.dtypes import Array
from ..sparse import SparseTensor
from . import operands, vectors

__all__ = ["difference", "intersection", "size", "union"]

_SWAPPED = {"a-b": "b-a", "b-a": "a-b"}
# By the number of sparse operands.
_OPS = (
    _registry.dense_to_dense_set_operation_op,
    _registry.dense_to_sparse_set_operation_op,
    _registry.sparse_to_sparse_set_operation_op,
)
_CALLS = [op.call for op in _OPS]
_CALLS_FOR_STR = [op.function(ByPortWithText()) for op in _OPS]
_READY_DTYPES = frozenset(map(np.dtype, "bhilqBH"))


def _run(calls: list[Any], a: Any, b: Any, operation: str, validate: bool) -> SparseTensor:
    if not isinstance(b, SparseTensor):
        if isinstance(a, SparseTensor):
            return _run(calls, b, a, _SWAPPED.get(operation, operation), validate)
        result = calls[0](a, b, operation, validate, None)
    elif isinstance(a, SparseTensor):
        result = calls[2](
            a.indices,
            a.values,
            a.dense_shape,
            b.indices,
            b.values,
            b.dense_shape,
            operation,
            validate,
            None,
        )
    else:
        result = calls[1](a, b.indices, b.values, b.dense_shape, operation, validate, None)
    return SparseTensor._of_result(*result)


def _ready_dtype(value: Any) -> Any:
    """The dtype of an operand that the ops take as it is. Otherwise None.

    Such operands skip `unify`, which wins 4x on small ones.
    """
    if (
        type(value) is SparseTensor
        and type(value.values) is np.ndarray
        and len(value.dense_shape) > 1
    ):
        value = value.values
    elif type(value) is not np.ndarray or value.ndim < 2:
        return None
    return value.dtype if value.dtype in _READY_DTYPES else None


def _combine(a: Any, b: Any, operation: str, validate: bool) -> SparseTensor:
    dtype = _ready_dtype(a)
    if (
        (dtype is not None and dtype is _ready_dtype(b))
        or operands.in_graph(a)
        or operands.in_graph(b)
    ):
        return _run(_CALLS, a, b, operation, validate)
    pair = operands.unify({"a": a, "b": b})
    calls = _CALLS_FOR_STR if any(map(operands.holds_str, pair)) else _CALLS
    a, b = pair
    match operands.rank_of(a) > 1, operands.rank_of(b) > 1:
        case True, False:
            b = vectors.beside(a, b, operation in ("intersection", "a-b"))
        case False, True:
            a = vectors.beside(b, a, operation in ("intersection", "b-a"))
        case False, False:
            a, b = vectors.repeated(a, (1,)), vectors.repeated(b, (1,))
            indices, values, shape = _run(calls, a, b, operation, validate)
            return SparseTensor._of_result(indices[:, 1:].copy(), values, shape[1:])
    return _run(calls, a, b, operation, validate)


def union(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """The values in either operand, row by row and ascending."""
    return _combine(a, b, "union", validate_indices)


def intersection(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """The values in both operands, row by row and ascending."""
    return _combine(a, b, "intersection", validate_indices)


def difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> SparseTensor:
    """The values in `a` but not in `b`, or the reverse, row by row and ascending."""
    return _combine(a, b, "a-b" if aminusb else "b-a", validate_indices)


def size(a: Any, validate_indices: bool = True) -> Array:
    """The number of distinct values in each row."""
    is_vector = False
    if not isinstance(a, SparseTensor) or not (operands.in_graph(a) or _ready_dtype(a) is not None):
        (a,) = operands.unify({"a": a})
        if is_vector := operands.rank_of(a) == 1:
            a = vectors.repeated(a, (1,))
        a = a if isinstance(a, SparseTensor) else operands.as_sparse(a)
    sizes = _registry.set_size_op.call(a.indices, a.values, a.dense_shape, validate_indices, None)
    return sizes.reshape(()) if is_vector else sizes
