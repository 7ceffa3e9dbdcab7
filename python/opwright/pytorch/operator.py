"""One op, as PyTorch's dispatcher runs it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch

from ..errors import InvalidArgumentError
from ..model import Attr, Op
from ..model.gradients import Wiring
from ..runtime.entry import Entry
from ..runtime.tracing import refuse_to_recompute
from .arguments import Input
from .tensors import NAMES, as_array, as_tensors

# The overload that takes integers for the inputs that size an output. A trace then knows the sizes.
SIZED = "sized"


class Call(NamedTuple):
    """A schema's arguments, sorted as the runtime takes them."""

    # For each port: a tensor, a list of them or None; for the sized overload also integers.
    inputs: list[Any]
    attrs: dict[str, Any]


class Gradient(NamedTuple):
    wiring: Wiring
    # Takes the gradient op's arguments as its function does.
    call: Callable[..., Any]


class Operator:
    def __init__(
        self,
        project: str,
        entry: Entry[Any],
        name: str,
        schemas: Sequence[str],
        sizes: Mapping[str, int],
        rules: str,
    ) -> None:
        op = self.declaration = entry.declaration
        self.project, self.entry, self.name, self._rules = project, entry, name, rules
        self.schemas = dict(zip(("default", SIZED), schemas, strict=False))
        self.inputs = [Input(op, port, sizes.get(port.name)) for port in op.inputs]
        self.sizes = [each for each in self.inputs if each.name in sizes]
        places = {item.name: at for at, item in enumerate(op.parameters)}
        self.attrs: list[tuple[int, Attr]] = [(places[a.name], a) for a in op.given_attrs]
        self._count = len(places)
        # Its namespace sets these.
        self.overloads: dict[str, Any] = {}
        self.gradient: Gradient | None = None

    def _padded(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        """The dispatcher drops the last arguments if they are None."""
        return *arguments, *[None] * (self._count - len(arguments))

    def sort(self, arguments: Sequence[Any]) -> Call:
        given = self._padded(arguments)
        inputs = [given[each.at] for each in self.inputs]
        return Call(inputs, {attr.name: given[at] for at, attr in self.attrs})

    def holds_sizes(self, port: Input, value: Any) -> bool:
        return value is not None and port in self.sizes and port.is_size(value)

    def dtype_of_sizes(self, port: Input, arguments: Sequence[Any]) -> str:
        if port.peers:
            return NAMES[port.dtype_among(self._padded(arguments), torch.int64)]
        return port.own_integers

    def array_of_sizes(self, port: Input, value: Any, dtype: str) -> Any:
        try:
            return np.array(value, dtype)
        except OverflowError:
            cause = f"input '{port.name}' is {value}, which {dtype} cannot represent"
            raise InvalidArgumentError(f"{self.entry.name}: {cause}") from None

    def run(self, *arguments: Any) -> Any:
        """The kernel."""
        name, values = self.entry.name, []
        if self.declaration.stateful:
            refuse_to_recompute(name)
        if len(arguments) < self._count:
            arguments = self._padded(arguments)
        for port in self.inputs:
            value = arguments[port.at]
            if port.is_list:
                value = [as_array(name, port.name, item) for item in value]
            elif isinstance(value, torch.Tensor):
                value = as_array(name, port.name, value)
            elif value is not None:
                value = self.array_of_sizes(port, value, self.dtype_of_sizes(port, arguments))
            values.append(value)
        for at, _ in self.attrs:
            values.append(arguments[at])
        return as_tensors(self.entry.call(*values, None))

    @cached_property
    def with_rules(self) -> Op | None:
        """Its declaration with the expressions, which only a trace with symbolic sizes needs."""
        from ..codegen.loader import read_declaration

        return read_declaration(self._rules) if self._rules else None


def groups_of(op: Op, result: Any) -> list[list[Any]]:
    """The tensors of each output port, from what the op returned."""
    values = [result] if len(op.outputs) == 1 else result or ()
    return [list(x) if op.is_list(p) else [x] for p, x in zip(op.outputs, values, strict=True)]


def result_of(op: Op, groups: Sequence[Sequence[Any]]) -> Any:
    values = [list(g) if op.is_list(p) else g[0] for p, g in zip(op.outputs, groups, strict=True)]
    return values[0] if len(values) == 1 else tuple(values) or None
