"""The names that a generated `torch` module uses, as `runtime.declarations` has them for `ops`."""

from collections.abc import Sequence
from typing import TypeAlias

import torch

from ..runtime.declarations import INFINITY, NAN, Any, Bool, Float, Int, NamedTuple, Shape, Text
from .namespace import Namespace

__all__ = [
    "INFINITY",
    "NAN",
    "Any",
    "Bool",
    "Float",
    "Int",
    "NamedTuple",
    "Namespace",
    "Shape",
    "Text",
]

Tensor: TypeAlias = torch.Tensor | complex | Sequence[Any]
Tensors: TypeAlias = Sequence[Tensor]
Result: TypeAlias = torch.Tensor
Results: TypeAlias = list[torch.Tensor]

DType: TypeAlias = torch.dtype | str
List: TypeAlias = Sequence[Any]
