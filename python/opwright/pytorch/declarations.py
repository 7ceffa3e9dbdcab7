"""The names that a generated `torch` module uses, as `runtime.declarations` has them for `ops`."""

from collections.abc import Sequence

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

type Tensor = torch.Tensor | complex | Sequence[Any]
type Tensors = Sequence[Tensor]
type Result = torch.Tensor
type Results = list[torch.Tensor]

type DType = torch.dtype | str
type List = Sequence[Any]
