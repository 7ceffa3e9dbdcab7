"""The ways in which callers lay out a call's inputs and get its outputs."""

import operator
from collections.abc import Sequence
from typing import Any

from ..errors import InvalidArgumentError
from .binding import Binding
from .inputs import Groups, by_port, split_flat
from .op import CompiledOp


class ByPort:
    """As the wrappers have them: a tensor, a list or None for each port."""

    # String outputs are str, and not bytes.
    gives_text = False

    def group(self, binding: Binding, inputs: Sequence[Any]) -> Groups:
        return binding.group(inputs)

    def ungroup(self, op: CompiledOp, groups: Groups) -> list[Any]:
        return by_port(op.declaration, op.declaration.inputs, groups)

    def check_output_count(self, op: CompiledOp, count: int) -> None:
        """Any will do."""

    def result_type(self, op: CompiledOp) -> type | None:
        return op.result_type

    def pack(self, op: CompiledOp, outputs: list[Any], counts: Sequence[int]) -> Any:
        remaining = iter(outputs)
        groups = [[next(remaining) for _ in range(count)] for count in counts]
        values = by_port(op.declaration, op.declaration.outputs, groups)
        return op.result_type(*values) if op.result_type else next(iter(values), None)


class ByPortWithText(ByPort):
    gives_text = True


class Flat(ByPort):
    """As `execute` has them: one list of all the tensors, each way."""

    def __init__(self, op_name: str, num_outputs: Any = None) -> None:
        if num_outputs is not None and not hasattr(num_outputs, "__index__"):
            raise InvalidArgumentError(
                f"{op_name}: num_outputs is {num_outputs!r}, but must be an integer"
            )
        self._max_outputs = None if num_outputs is None else operator.index(num_outputs)

    def group(self, binding: Binding, inputs: Sequence[Any]) -> Groups:
        return binding.group(split_flat(binding.op.declaration, binding.attrs, inputs[0]))

    def ungroup(self, op: CompiledOp, groups: Groups) -> list[Any]:
        flat: list[Any] = []
        for port, group in zip(op.declaration.inputs, groups, strict=True):
            flat += group if group or op.declaration.is_list(port) else [None]
        return [flat]

    def check_output_count(self, op: CompiledOp, count: int) -> None:
        if self._max_outputs is not None and self._max_outputs < count:
            raise InvalidArgumentError(
                f"{op.name}: num_outputs is {self._max_outputs}, but it has {count}"
            )

    def result_type(self, op: CompiledOp) -> type | None:
        return list

    def pack(self, op: CompiledOp, outputs: list[Any], counts: Sequence[int]) -> Any:
        return outputs


BY_PORT = ByPort()
