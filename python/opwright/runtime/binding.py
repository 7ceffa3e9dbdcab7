"""An op with checked attributes. The native caller asks it what new kinds of input mean."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _native
from ..errors import InvalidArgumentError, UnimplementedError
from . import wire
from .attributes import check_attr
from .dtypes import GE_NUMBERS
from .inputs import (
    MAX_LIST_LENGTH,
    Groups,
    Operand,
    by_port,
    convert_inputs,
    declared_length,
    dtype_of,
    split_flat,
)
from .tensor_spec import GraphValue, TensorSpec

if TYPE_CHECKING:
    from .op import Op


class Launch(NamedTuple):
    plan: _native.Plan
    dtypes: list[int]
    result_type: type | None
    flat: bool
    text: bool


class Binding:
    # Inputs and outputs are flat lists, as `execute` has them.
    flat = False
    # String outputs are str, and not bytes.
    text = False
    max_outputs: int | None = None
    # Stands in for InferShape.
    outputs: Sequence[TensorSpec] | None = None

    def __init__(self, op: "Op[Any]", attrs: Mapping[str, Any]) -> None:
        self.op = op
        self.attrs = op.check_attrs(attrs)

    def group(self, inputs: Sequence[Any]) -> Groups:
        values = split_flat(self.op, self.attrs, inputs[0]) if self.flat else inputs
        return convert_inputs(self.op, self.attrs, values)

    def all_attrs(self, groups: Groups) -> dict[str, Any]:
        """The given attributes, and those that follow from the inputs."""
        found: dict[str | None, Any] = {}
        for port, group in zip(self.op.inputs, groups, strict=True):
            dtypes = [dtype_of(operand) for operand in group]
            if port.length in self.op.attrs:
                length = dtypes if port.length == port.variable else len(group)
                if found.setdefault(port.length, length) != length:
                    raise InvalidArgumentError(
                        f"{self.op.name}: the inputs disagree about {port.length}"
                    )
            if port.variable == port.length:
                continue
            found[port.variable] = found.get(port.variable) or next(filter(None, dtypes), None)
        return {
            name: self.attrs[name]
            if name in self.attrs
            else check_attr(self.op.name, attr, found.get(name))
            for name, attr in self.op.attrs.items()
        }

    def output_lengths(self, attrs: Mapping[str, Any]) -> list[int]:
        op = self.op
        lengths = [declared_length(port, attrs) if port.length else 1 for port in op.outputs]
        if lengths.count(None) == 1 and self.outputs is not None:
            lengths[lengths.index(None)] = len(self.outputs) - sum(filter(None, lengths))
        for port, length in zip(op.outputs, lengths, strict=True):
            if length is None:
                raise UnimplementedError(
                    f"{op.name}: the length of output '{port.name}' is not declared; state the "
                    "outputs with outputs="
                )
            if not 0 <= length <= MAX_LIST_LENGTH:
                raise InvalidArgumentError(
                    f"{op.name}: {port.length} is {length}, but a list holds from 0 to "
                    f"{MAX_LIST_LENGTH} tensors"
                )
        total = sum(filter(None, lengths))
        if self.outputs is not None and len(self.outputs) != total:
            raise InvalidArgumentError(
                f"{op.name}: {len(self.outputs)} outputs are stated, but it has {total}"
            )
        if self.max_outputs is not None and self.max_outputs < total:
            raise InvalidArgumentError(
                f"{op.name}: num_outputs is {self.max_outputs}, but it has {total}"
            )
        return [length or 0 for length in lengths]

    def encode(self, groups: Groups, strict: bool = False) -> bytes:
        """The plan. A strict one allocates outputs at their bounds, as a device does."""
        op, attrs, writer = self.op, self.all_attrs(groups), wire.Writer()
        writer.blob(op.name.encode())
        for ports, lengths in (
            (op.inputs, list(map(len, groups))),
            (op.outputs, self.output_lengths(attrs)),
        ):
            writer.integers(len(ports))
            for port, length in zip(ports, lengths, strict=True):
                writer.blob(port.name.encode())
                writer.integers(port.length is not None, length)
        writer.integers(
            op.generated_kernel and not strict, op.keeps_placeholders, self.outputs is not None
        )
        if self.outputs is not None:
            writer.integers(len(self.outputs))
            for spec in self.outputs:
                writer.spec(spec)
        writer.attributes((op.attrs[name], value) for name, value in attrs.items())
        return writer.finish()

    def plan(self, groups: Groups, state: _native.OwnedState | None = None) -> _native.Plan:
        if self.op.library is None:
            raise UnimplementedError(
                f"{self.op.name} is not built: get its wrappers from opwright.load"
            )
        return _native.Plan(self.op.library.native, self.encode(groups), state)

    def infer(self, groups: Groups) -> list[TensorSpec]:
        """Runs InferShape. Arrays count as constants."""

        def describe(operand: Operand) -> tuple[int, Sequence[int], Sequence[int], Any]:
            if isinstance(operand, TensorSpec):
                return *operand.to_ge(), None
            return GE_NUMBERS[dtype_of(operand) or ""], operand.shape, (), operand

        self.require(self.op.has_shape_rule or self.outputs is not None, groups, "shape rule")
        outputs = self.plan(groups).infer(
            [describe(operand) for group in groups for operand in group]
        )
        return [TensorSpec.from_ge(*output) for output in outputs]

    def require(self, condition: bool, groups: Groups, missing: str) -> None:
        """A call that is wrong is told so before it is told that the op cannot run."""
        if not condition:
            attrs = self.all_attrs(groups)
            if all(
                declared_length(port, attrs) is not None for port in self.op.outputs if port.length
            ):
                self.output_lengths(attrs)
            raise UnimplementedError(f"{self.op.name} is declared, but has no {missing}")

    def pack(self, outputs: list[Any], groups: Groups) -> Any:
        """Flat outputs, arranged as the wrapper returns them."""
        if self.flat:
            return outputs
        remaining = iter(outputs)
        lengths = self.output_lengths(self.all_attrs(groups))
        values = by_port(self.op.outputs, [[next(remaining) for _ in range(n)] for n in lengths])
        return self.op.result_type(*values) if self.op.result_type else next(iter(values), None)

    def state_for(self, groups: Groups) -> _native.OwnedState | None:
        """None for a function call, whose state is shared by attribute values."""
        return None

    def save(self) -> bytes | None:
        """The state that is this binding's own."""
        return None

    def convert(self, inputs: list[Any], name: str | None) -> list[Any] | tuple[Any]:
        """The inputs as ready arrays or, in a tuple, the outputs of a new graph node."""
        groups = self.group(inputs)
        specs = [
            operand for group in groups for operand in group if not isinstance(operand, np.ndarray)
        ]
        for spec in specs:
            if not isinstance(spec, GraphValue):
                raise InvalidArgumentError(
                    f"{self.op.name}: {spec} has no values; pass it to opwright.infer"
                )
            return (spec.graph.add_node(self, groups, name),)
        if not self.flat:
            return by_port(self.op.inputs, groups)
        ports = zip(self.op.inputs, groups, strict=True)
        return [
            [item for port, group in ports for item in (group if group or port.length else [None])]
        ]

    def launch_for(self, inputs: list[Any]) -> Launch:
        groups = self.group(inputs)
        self.require(self.op.has_kernel, groups, "kernel")
        dtypes = [GE_NUMBERS[dtype_of(operand) or ""] for group in groups for operand in group]
        return Launch(
            self.plan(groups, self.state_for(groups)),
            dtypes,
            self.op.result_type,
            self.flat,
            self.text,
        )


class OwningBinding(Binding):
    """The binding of an op object or a graph node, which has state of its own."""

    def __init__(self, op: "Op[Any]", attrs: Mapping[str, Any], saved: bytes | None = None) -> None:
        super().__init__(op, attrs)
        self._saved = saved
        self._state: _native.OwnedState | None = None
        # Mistakes and missing files show now, unless some attributes follow from the inputs.
        if op.generated_kernel and op.library and self.attrs.keys() == op.attrs.keys():
            lengths = (
                declared_length(port, self.attrs) if port.length else 1 for port in op.inputs
            )
            self.state_for([[TensorSpec(None)] * (length or 0) for length in lengths])

    def state_for(self, groups: Groups) -> _native.OwnedState | None:
        if self._state is None and self.op.generated_kernel:
            self.infer(groups)
            if self.op.stateful:
                state = _native.OwnedState(self.plan(groups), self._saved)
                # The state belongs to these attributes. The first thread to get here wins.
                self._state = self._state or state
                self.attrs, self._saved = self.all_attrs(groups), None
        return self._state

    def save(self) -> bytes | None:
        return self._state.save() if self._state else self._saved
