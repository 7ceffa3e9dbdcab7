"""The fake kernel. InferShape checks the call and gives what it can; the same rule, in Python,
gives the sizes that are symbolic."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch

from ..errors import OpError, UnimplementedError
from ..runtime import plans
from ..runtime.attributes import as_plain
from ..runtime.binding import Binding, bind
from ..runtime.inputs import Groups
from ..runtime.tensor_spec import TensorSpec
from .arguments import Input
from .operator import Operator, result_of
from .symbolic import Operand, Shapes, Unknown
from .tensors import DTYPES, name_of_dtype, refuse_device


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


class _FakeCall:
    def __init__(self, operator: Operator, arguments: Sequence[Any]) -> None:
        self.operator, self.arguments = operator, arguments
        inputs, attrs = operator.sort(arguments)
        self.ports = list(zip(operator.inputs, inputs, strict=True))
        self.binding: Binding = bind(operator.entry, attrs)
        self.symbols: dict[Unknown, Any] = {}

    def _device(self) -> Any:
        tensors = (
            (port.name, x.device)
            for port, value in self.ports
            for x in _listed(value)
            if isinstance(x, torch.Tensor) and not (x.dim() == 0 and x.device.type == "cpu")
        )
        names = {device: name for name, device in tensors}
        for device in (each for each in names if len(names) > 1 and each.type != "cpu"):
            raise refuse_device(self.operator.entry.name, names[device], device)
        return next(iter(names), "cpu")

    def _describe(self, port: Input, value: Any, fixes_sizes: bool) -> Any:
        def size_of(size: Any) -> int | None:
            return int(size) if fixes_sizes or isinstance(size, int) else None

        if self.operator.holds_sizes(port, value):
            dtype = self.operator.dtype_of_sizes(port, self.arguments)
            sizes, is_scalar = list(map(size_of, _listed(value))), not isinstance(value, Sequence)
            if None in sizes:
                return TensorSpec(dtype, () if is_scalar else [len(sizes)])
            return self.operator.array_of_sizes(port, sizes[0] if is_scalar else sizes, dtype)
        specs = [
            TensorSpec(
                name_of_dtype(port.op, port.name, port.dtype_for(x.dtype)), map(size_of, x.shape)
            )
            for x in _listed(value)
        ]
        return specs if port.is_list else next(iter(specs), None)

    def _infer(self, fixes_sizes: bool) -> tuple[Groups, plans.Inferred]:
        groups = self.binding.group([self._describe(*pair, fixes_sizes) for pair in self.ports])
        inferred = plans.infer(self.binding, groups)
        if any(spec.shape is None or spec.dtype is None for spec in inferred.outputs):
            raise UnimplementedError(
                f"{self.operator.entry.name}: an output's rank depends on the data, so PyTorch "
                "cannot trace it; pass the inputs that decide it as integers"
            )
        return groups, inferred

    def _operands(self, port: Input, value: Any) -> list[Operand]:
        if self.operator.holds_sizes(port, value):
            return [Operand([len(value)] if isinstance(value, Sequence) else [], _listed(value))]
        return [Operand(x.shape) for x in _listed(value)]

    def _shapes(self, groups: Groups) -> Shapes | None:
        if not (op := self.operator.with_rules):
            return None
        attrs = {name: as_plain(x) for name, x in self.binding.all_attrs(groups).items()}
        return Shapes(op, attrs, [self._operands(*pair) for pair in self.ports])

    def _symbol(self, size: Unknown, most: int | None) -> Any:
        if size not in self.symbols:
            self.symbols[size] = torch.library.get_ctx().new_dynamic_size(max=most)
            if size.bound is not None:
                torch._check(self.symbols[size] <= size.bound)
        return self.symbols[size]

    def _tensor(self, spec: TensorSpec, ruled: Sequence[Any] | None, device: Any) -> Any:
        assert spec.shape is not None
        dims = []
        for axis, size in enumerate(spec.shape):
            found = size if size is not None else ruled[axis] if ruled else Unknown()
            most = (spec.max_shape or spec.shape)[axis]
            dims.append(self._symbol(found, most) if isinstance(found, Unknown) else found)
        return torch.empty(dims, dtype=DTYPES[str(spec.dtype)], device=device)

    def outputs(self) -> list[list[Any]]:
        device, found = self._device(), None
        with suppress(OpError):
            found = self._infer(fixes_sizes=False)
        # The number of outputs, or a rank, may follow from a size. The trace then holds for that.
        groups, (specs, counts) = found or self._infer(fixes_sizes=True)
        is_static = all(None not in (spec.shape or ()) for spec in specs)
        shapes, remaining = None if is_static else self._shapes(groups), iter(specs)
        tensors = []
        for index, count in enumerate(counts):
            ruled = shapes.of_port(index, count) if shapes else None
            tensors.append(
                [self._tensor(next(remaining), ruled and ruled[i], device) for i in range(count)]
            )
        return tensors


def fake_result(operator: Operator, arguments: Sequence[Any]) -> Any:
    return result_of(operator.declaration, _FakeCall(operator, arguments).outputs())
