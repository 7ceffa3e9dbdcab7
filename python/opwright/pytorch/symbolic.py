"""An op's shape rule, worked out on PyTorch's symbolic sizes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from ..model import Op, Port, analysis, operators
from ..model.evaluation import FAULTS, evaluate
from ..model.expressions import Expr, Role, Star

_UNKNOWABLE = (*FAULTS, GuardOnDataDependentSymNode)


class Unknown:
    """A size that only the data decides. Equal sizes are one object."""

    def __init__(self, bound: Any = None) -> None:
        self.bound = bound

    def __eq__(self, other: object) -> bool:
        raise TypeError

    def __bool__(self) -> bool:
        raise TypeError

    __hash__ = object.__hash__


class Operand:
    """An input, with as much of an array's interface as expressions use."""

    def __init__(self, shape: Sequence[Any], values: Sequence[Any] | None = None) -> None:
        self.shape, self._values = list(shape), values

    def ravel(self) -> Operand:
        return self

    def tolist(self) -> list[Any]:
        if self._values is None:
            self._values = [Unknown() for _ in range(math.prod(self.shape))]
        return list(self._values)

    def item(self) -> Any:
        return self.tolist()[0]


def _extreme(choose: Any) -> Any:
    return lambda *given: reduce(choose, given[0] if len(given) == 1 else given)


def _broadcast(*shapes: Sequence[Any]) -> list[Any]:
    if any(isinstance(size, Unknown) for shape in shapes for size in shape):
        raise TypeError
    return list(torch.broadcast_shapes(*shapes))


def _known(function: Any) -> Any:
    def checked(*numbers: Any) -> Any:
        if any(isinstance(number, Unknown) for number in numbers):
            raise TypeError
        return function(*numbers)

    return checked


# Python's own would compare, and so tie the trace to one of the operands.
_WITHOUT_GUARDS = {
    operators.FUNCTIONS["min"]: _extreme(_known(torch.sym_min)),
    operators.FUNCTIONS["max"]: _extreme(_known(torch.sym_max)),
    operators.FUNCTIONS["broadcast"]: _broadcast,
    operators.BROADCAST_ALL: lambda shapes: _broadcast(*shapes),
}


def _bind(port: Port, operand: Operand) -> Iterator[tuple[str, Any]]:
    sizes, pattern = operand.tolist() if port.holds_shape else operand.shape, port.dims or ()
    for position, name in enumerate(map(analysis.bound_name, pattern)):
        if name and name.role is Role.GROUP:
            yield name.name, sizes[position : len(sizes) - (len(pattern) - position - 1)]
        elif name:
            yield name.name, sizes[analysis.axis_of(port, position)]


class Shapes:
    """The output shapes of one call. `inputs` has the operands of each port."""

    def __init__(self, op: Op, attrs: Mapping[str, Any], inputs: Sequence[list[Operand]]) -> None:
        self._op, self._values = op, dict(attrs)
        pairs = list(zip(op.inputs, inputs, strict=True))
        # A name that a shape binds is better known than one that a value does.
        for port, group in sorted(pairs, key=lambda pair: not pair[0].holds_shape):
            absent = None if port.default is None else Operand((), [port.default])
            self._values[port.name] = group if op.is_list(port) else next(iter(group), absent)
            self._values.update(_bind(port, group[0]) if group else ())
        self._unknown: dict[Expr, Unknown] = {}
        for name, bound in op.bounded:
            self._values[name] = Unknown(None if isinstance(x := self._size(bound), Unknown) else x)

    def _value(self, expr: Expr) -> Any:
        return evaluate(expr, self._values, _WITHOUT_GUARDS)

    def _size(self, expr: Expr) -> Any:
        with suppress(*_UNKNOWABLE):
            return self._value(expr)
        return self._unknown.setdefault(expr, Unknown())

    def _shape(self, dims: Sequence[Expr]) -> list[Any]:
        parts = (self._value(dim) if isinstance(dim, Star) else [self._size(dim)] for dim in dims)
        return [size for part in parts for size in part]

    def of_port(self, index: int, count: int) -> list[list[Any]] | None:
        """None if the rule cannot say."""
        port = self._op.outputs[index]
        with suppress(*_UNKNOWABLE):
            if port.loop:
                return list(self._value(port.loop.shapes))
            if port.dims is not None:
                return [self._shape(port.dims)] * count
        return None
