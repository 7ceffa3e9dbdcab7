"""A vector beside rows, where it stands for the set of each."""

import math
from collections.abc import Sequence

import numpy as np

from ..runtime import wire
from ..runtime.dtypes import Array, name_of
from ..sparse import SparseTensor
from .operands import Operand, values_of

# Copying the vector for each row is the faster way while the copies are about as large as the rows.
_CHEAP_COPIES = 8


def repeated(vector: Operand, leading: Sequence[int]) -> Array:
    values = values_of(vector)
    return np.broadcast_to(values, (*leading, len(values)))


def _distinct(values: Array) -> Array:
    if name_of(values.dtype) != "string":
        return np.unique(values)
    return np.array(list(set(wire.as_bytes(values, "sets: a vector").tolist())), object)


def _is_in(values: Array, members: Array) -> Array:
    if name_of(values.dtype) != "string":
        return np.isin(values, members)
    known, texts = set(members.tolist()), wire.as_bytes(values, "sets: a row")
    return np.fromiter(map(known.__contains__, texts.flat), bool).reshape(values.shape)


def beside(rows: Operand, vector: Operand, only_shared_values_matter: bool) -> Operand:
    """Rows that give the result which the vector would, and are no larger than that needs."""
    leading, values = rows.shape[:-1], values_of(rows)
    if math.prod(leading) * len(values_of(vector)) <= _CHEAP_COPIES * values.size + 1024:
        return repeated(vector, leading)
    members = _distinct(values_of(vector))
    if not only_shared_values_matter:
        return repeated(members, leading)
    shared = _is_in(values, members)
    indices = rows.indices[shared] if isinstance(rows, SparseTensor) else np.argwhere(shared)
    return SparseTensor(indices, values[shared], rows.shape)
