"""The names that generated modules use. Their one import, so that no op's name can hide one."""

import os
from collections.abc import Iterable, Sequence
from math import inf as INFINITY
from math import nan as NAN
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex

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
type Tensor = Any
type Tensors = Sequence[Tensor]
# A graph value instead, when an input is one.
type Result = Array
type Results = list[Array]

type Int = SupportsIndex
type Float = SupportsFloat
type Bool = bool | np.bool_
type Text = str | bytes | os.PathLike[str]
type DType = str | type | np.dtype[Any]
type Shape = Iterable[SupportsIndex | None]
type List = Sequence[Any] | Array
