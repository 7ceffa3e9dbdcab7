"""From whatever holds sets to the dense or sparse operands that the set ops take."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InvalidArgumentError
from ..runtime import arrays
from ..runtime.dtypes import Array, name_of
from ..runtime.tensor_spec import GraphValue
from ..sparse import SparseTensor

type Operand = Array | SparseTensor

_CONTAINERS = (list, tuple, set, frozenset, range)
_MAX_RANK = 32
_OP_INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16")


def values_of(operand: Operand) -> Array:
    return operand.values if isinstance(operand, SparseTensor) else operand


def rank_of(operand: Operand) -> int:
    return len(operand.dense_shape) if isinstance(operand, SparseTensor) else operand.ndim


def _is_row(item: Any) -> bool:
    return isinstance(item, _CONTAINERS) or getattr(item, "ndim", 0) > 0


def _in_rows(values: Array, leading: Sequence[int], lengths: Array) -> Operand:
    """Values that are laid out row after row."""
    width = int(lengths.max(initial=0))
    if values.size == width * lengths.size:
        return values.reshape(*leading, width)
    rows = np.repeat(np.arange(lengths.size), lengths)
    indices = np.empty((values.size, len(leading) + 1), np.int64)
    indices[:, :-1].T[...] = np.unravel_index(rows, leading) if len(leading) > 1 else rows
    indices[:, -1] = np.arange(values.size) - (np.cumsum(lengths) - lengths)[rows]
    return SparseTensor._of_result(indices, values, np.array([*leading, width]))


def _read_nested(nested: Any) -> tuple[Operand, bool]:
    rows = [nested]
    leading: list[int] = []
    while len(leading) < _MAX_RANK and _is_row(next(itertools.chain.from_iterable(rows), None)):
        if len(set(map(len, rows))) > 1:
            raise ValueError("may be ragged only in its innermost lists")
        leading.append(len(rows[0]))
        rows = list(itertools.chain.from_iterable(rows))
        if not all(map(_is_row, rows)):
            raise ValueError("mixes rows with single values")
    filled = [row for row in rows if len(row)]
    if not set(map(type, filled)) <= {np.ndarray, *_CONTAINERS}:
        filled = [arrays.read(row).array if hasattr(row, "ndim") else row for row in filled]
    if filled and all(type(row) is np.ndarray and row.dtype == filled[0].dtype for row in filled):
        flat = arrays.Given(np.concatenate(filled), True)
    else:
        values: list[Any] = []
        for row in filled:
            values.extend(row)
        flat = arrays.read(values)
    if flat.array.ndim != 1:
        raise ValueError("mixes rows with single values")
    return _in_rows(
        flat.array, leading, np.fromiter(map(len, rows), np.int64, len(rows))
    ), flat.typed


def _read_scipy(matrix: Any) -> SparseTensor:
    entries = matrix.tocoo(copy=True) if matrix.ndim != 2 else matrix.tocsr(copy=True)
    # SciPy reads repeated coordinates as their sum. This also sorts.
    entries.sum_duplicates()
    entries = entries.tocoo(copy=False)
    return SparseTensor(
        np.stack(entries.coords, axis=1, dtype=np.int64), entries.data, entries.shape
    )


def read(name: str, value: Any) -> tuple[Operand, bool]:
    """The operand, and whether its values came with a dtype."""
    try:
        if isinstance(value, SparseTensor):
            return value, True
        if isinstance(value, _CONTAINERS):
            return _read_nested(value)
        if hasattr(value, "tocoo"):
            return _read_scipy(value), True
        if hasattr(value, "dense_shape"):
            return SparseTensor(value.indices, value.values, value.dense_shape), True
        array = arrays.read(value).array
        if array.ndim == 0:
            raise ValueError("is a single value, but must be a vector, or rows of values")
        is_ragged = array.dtype == object and array.size > 0 and _is_row(array.flat[0])
        return _read_nested(array.tolist()) if is_ragged else (array, True)
    except InvalidArgumentError:
        raise
    except (ValueError, TypeError) as error:
        raise InvalidArgumentError(f"sets: '{name}' {error}") from None


def _with_dtype(operand: Operand, typed: bool, dtype: str) -> Operand:
    values = values_of(operand)
    values = arrays.convert(arrays.Given(values, typed and values.size > 0), dtype)
    if isinstance(operand, SparseTensor):
        return SparseTensor._of_result(operand.indices, values, operand.dense_shape)
    return values


def unify(named: dict[str, Any]) -> list[Operand]:
    """Operands of one dtype: that of the arrays if it holds every value, and otherwise int64."""
    operands = [read(name, value) for name, value in named.items()]
    typed = [values_of(operand).dtype for operand, has_dtype in operands if has_dtype]
    preferred = "int64"
    if any(name_of(values_of(operand).dtype) == "string" for operand, _ in operands):
        preferred = "string"
    elif typed and all(dtype.kind in "iu" for dtype in typed):
        preferred = name_of(np.result_type(*typed))
    candidates = [preferred] if preferred in (*_OP_INTEGERS, "string") else []
    if preferred not in ("string", "int64"):
        candidates.append("int64")
    for dtype in candidates:
        unified = []
        for name, (operand, has_dtype) in zip(named, operands, strict=True):
            try:
                unified.append(_with_dtype(operand, has_dtype, dtype))
            except ValueError as error:
                failure = f"sets: '{name}' {error}; sets hold either integers or strings"
                break
        else:
            return unified
    raise InvalidArgumentError(failure)


def holds_str(operand: Operand) -> bool:
    values = values_of(operand)
    return values.dtype.kind in "UT" or (
        values.dtype == object and values.size > 0 and isinstance(values.flat[0], str)
    )


def in_graph(value: Any) -> bool:
    return isinstance(value.values if isinstance(value, SparseTensor) else value, GraphValue)


def as_sparse(dense: Array) -> SparseTensor:
    indices = np.indices(dense.shape).reshape(dense.ndim, -1).T
    return SparseTensor._of_result(indices, dense.reshape(-1), np.array(dense.shape))
