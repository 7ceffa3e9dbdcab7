"""From what a wrapper is given to what a schema takes.

`torch.compile` traces this module, and cannot follow such forms as `list | tuple`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ..errors import InvalidArgumentError
from ..model import Attr, Op, Port
from ..runtime import arrays
from ..runtime.attributes import as_plain, check_attr
from .tensors import DTYPES, NAMES, as_tensors

_PLAIN = (int, float, bool, str, type(None), torch.SymInt, torch.SymFloat, torch.SymBool)
_HALVES = (torch.float16, torch.bfloat16)


def _kind(dtype: Any) -> int:
    """A number may become one of the same or a later kind."""
    return 3 if dtype.is_complex else 2 if dtype.is_floating_point else int(dtype != torch.bool)


def _widens(dtype: Any, wanted: Any) -> bool:
    is_alike = _kind(dtype) == _kind(wanted) and wanted.is_signed >= dtype.is_signed
    return bool(is_alike and dtype.itemsize < wanted.itemsize)


class Input:
    """One input port, and its place among a call's arguments."""

    def __init__(self, op: Op, port: Port, size_rank: int | None) -> None:
        # Of an input whose values size an output.
        self.size_rank = size_rank
        places = {item.name: at for at, item in enumerate(op.parameters)}
        self.op, self.name, self.at = op.name, port.name, places[port.name]
        self.is_list, self.is_optional = op.is_list(port), port.optional
        self.dtypes = [DTYPES[name] for name in op.dtypes_of(port) or DTYPES if name in DTYPES]
        # The arguments that may have settled its dtype.
        sharing = (p.name for p in op.inputs if port.variable and p.variable == port.variable)
        self.peers = [] if op.is_type_list(port) else [places[name] for name in sharing]
        if self.peers == [self.at] and not self.is_list:
            self.peers = []
        self.own_integers = NAMES[self._preferred(torch.int64)]

    def dtype_among(self, given: Sequence[Any], natural: Any) -> Any:
        """For plain numbers, to which PyTorch would give the dtype `natural`."""
        for at in self.peers:
            for item in given[at] if isinstance(given[at], (list, tuple)) else [given[at]]:
                if isinstance(item, torch.Tensor):
                    return item.dtype
        return self._preferred(natural)

    def _preferred(self, natural: Any) -> Any:
        for dtype in (
            natural,
            torch.int64,
            torch.int32,
            torch.float32,
            torch.float64,
            *self.dtypes,
        ):
            if dtype in self.dtypes and _kind(dtype) >= _kind(natural):
                return dtype
        return self.dtypes[0]

    def _natural_dtype(self, given: Sequence[Any]) -> Any:
        """The widest among all the numbers that must share a dtype."""
        widest = torch.bool
        for at in self.peers or [self.at]:
            widest = torch.promote_types(widest, _dtype_of_numbers(given[at]))
        return widest

    def _tensor(self, value: Any, given: Sequence[Any]) -> Any:
        if isinstance(value, torch.Tensor):
            is_autocast = value.dtype in _HALVES and torch.is_autocast_enabled("cpu")
            if is_autocast and value.dtype not in self.dtypes and torch.float32 in self.dtypes:
                return value.float()
            is_widened = len(self.dtypes) == 1 and _widens(value.dtype, self.dtypes[0])
            return value.to(self.dtypes[0]) if is_widened else value
        dtype = self.dtype_among(given, self._natural_dtype(given))
        if torch.compiler.is_compiling() or _is_symbolic(value):
            if _kind(_dtype_of_numbers(value)) > _kind(dtype):
                raise InvalidArgumentError(f"{self.op}: input '{self.name}' must be {dtype}")
            make = torch.as_tensor if isinstance(value, np.ndarray) else torch.tensor
            return make(value, dtype=dtype, device="cpu")
        try:
            return as_tensors(arrays.convert(arrays.read(value), NAMES.get(dtype, "")).copy())
        except ValueError as error:
            raise InvalidArgumentError(f"{self.op}: input '{self.name}' {error}") from None

    def dtype_for(self, dtype: Any) -> Any:
        """The runtime converts a tensor of other integers, unless a value would change."""
        is_converted = len(self.dtypes) == 1 and _kind(dtype) == _kind(self.dtypes[0]) == 1
        return self.dtypes[0] if is_converted else dtype

    def is_size(self, value: Any) -> bool:
        """Whether it can be this port's `SymInt` or `SymInt[]`."""
        if value is None:
            return self.is_optional
        items = value if isinstance(value, (list, tuple)) else [value]
        is_of_rank = isinstance(value, (list, tuple)) == (self.size_rank == 1)
        return is_of_rank and all(
            isinstance(item, (int, torch.SymInt)) and not isinstance(item, bool) for item in items
        )

    def convert(self, given: Sequence[Any]) -> Any:
        value = given[self.at]
        if value is None and self.is_optional:
            return None
        if not self.is_list:
            return self._tensor(value, given)
        if not isinstance(value, (list, tuple)):
            raise InvalidArgumentError(f"{self.op}: input '{self.name}' must be a list of tensors")
        return [self._tensor(item, given) for item in value]


def _dtype_of_numbers(value: Any) -> Any:
    if isinstance(value, (list, tuple, range)):
        widest = torch.bool
        for item in value:
            widest = torch.promote_types(widest, _dtype_of_numbers(item))
        return widest
    if isinstance(value, (np.ndarray, np.generic)):
        if torch.compiler.is_compiling():
            return torch.as_tensor(value).dtype
        return DTYPES.get(value.dtype.name, torch.bool)
    if isinstance(value, (float, torch.SymFloat)):
        return torch.float32
    if isinstance(value, (int, torch.SymInt)) and not isinstance(value, bool):
        return torch.int64
    return torch.complex64 if isinstance(value, complex) else torch.bool


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return any(map(_is_symbolic, value))
    return isinstance(value, (torch.SymInt, torch.SymFloat))


def _refuse_if_dynamic(op: str, attr: Attr, items: Sequence[Any]) -> None:
    """An export would fix the value, behind a guard that an ONNX model does not keep."""
    from torch.fx.experimental.symbolic_shapes import has_static_value

    for item in items:
        if isinstance(item, (int, float, torch.SymInt, torch.SymFloat)) and not has_static_value(
            item
        ):
            raise InvalidArgumentError(
                f"{op}: attribute {attr.name} depends on a dynamic size, but is a constant in an "
                "exported model; declare it as an input"
            )


def convert_attr(op: str, attr: Attr, value: Any) -> Any:
    is_list = (attr.depth or attr.kind == "shape") and isinstance(value, (list, tuple))
    items = value if is_list else [value]
    if torch.compiler.is_exporting():
        _refuse_if_dynamic(op, attr, items)
    if attr.kind == "shape" and is_list and not attr.depth:
        return [-1 if size is None else size for size in value]
    if attr.kind == "type" and value is not None:
        dtypes = [x if x in NAMES else DTYPES.get(x) or _dtype_of(op, attr, x) for x in items]
        return [NAMES[dtype] for dtype in dtypes] if attr.depth else dtypes[0]
    if all(isinstance(item, _PLAIN) for item in items):
        # A copy, since the backward pass reads it later.
        return list(value) if isinstance(value, list) else value
    if torch.compiler.is_compiling():
        return value
    return as_plain(check_attr(op, attr, value))


def _dtype_of(op: str, attr: Attr, value: Any) -> Any:
    name = check_attr(op, Attr(attr.name, kind="type"), value)
    if name not in DTYPES:
        raise InvalidArgumentError(f"{op}: attribute {attr.name} is {name}, which PyTorch lacks")
    return DTYPES[name]
