"""The names that generated modules use. Their one import, so that no op's name can hide one."""

import os
from collections.abc import Iterable, Sequence
from math import inf as INFINITY
from math import nan as NAN
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np

from ..model import Attr, FileReader, Op, Port, TypeVariable
from .dtypes import Array
from .entry import Entry
from .op_object import OpObject

__all__ = [
    "INFINITY",
    "NAN",
    "Any",
    "Attr",
    "Entry",
    "FileReader",
    "NamedTuple",
    "Op",
    "OpObject",
    "Port",
    "TypeVariable",
]

# An array, nested lists, a CPU tensor of another library, or a graph value.
Tensor: TypeAlias = Any
Tensors: TypeAlias = Sequence[Tensor]
# A graph value instead, when an input is one.
Result: TypeAlias = Array
Results: TypeAlias = list[Array]

Int: TypeAlias = SupportsIndex
Float: TypeAlias = SupportsFloat
Bool: TypeAlias = bool | np.bool_
Text: TypeAlias = str | bytes | os.PathLike[str]
DType: TypeAlias = str | type | np.dtype[Any]
Shape: TypeAlias = Iterable[SupportsIndex | None]
List: TypeAlias = Sequence[Any] | Array
