"""The Autograd kernel, which calls an op's declared `gradient`.

`torch.library.register_autograd` would not do: it fails under `torch.func.grad`, and gives zeros
in forward mode.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from ..errors import OpError, UnimplementedError
from ..model import Op
from ..model.gradients import Feed, Takes
from ..runtime.tracing import refuse_to_recompute
from .operator import Gradient, Operator, groups_of, result_of

_support = torch.library.Library("opwright_support", "DEF")
# As an op, so that a compiled model is refused when it runs backward, and not when it compiles.
_support.define("no_gradient(Tensor upstream, str message) -> Tensor")


def _no_gradient(upstream: Any, message: str) -> Any:
    if upstream.any():
        raise UnimplementedError(message)
    return upstream.new_zeros(())


_support.impl("no_gradient", _no_gradient, "CompositeExplicitAutograd")
torch.library.register_fake(
    "opwright_support::no_gradient", lambda upstream, _: upstream.new_empty(()), lib=_support
)


def _below_autograd(overload: Any, keys: Any, arguments: Sequence[Any]) -> Any:
    with torch._C._AutoDispatchBelowAutograd():
        return overload.redispatch(keys & torch._C._after_autograd_keyset, *arguments)


class _Tape:
    """What one call keeps for its backward pass, but for the tensors, which autograd keeps."""

    def __init__(self, operator: Operator, compute: Callable[..., Any], arguments: Any) -> None:
        self.op, self.gradient = operator.declaration, operator.gradient
        inputs, self.attrs = operator.sort(arguments)
        # Each tensor's port, shape and dtype.
        self.inputs: list[tuple[str, Any, Any]] = []
        self.outputs: list[tuple[str, Any, Any]] = []
        # The values of the inputs that are integers, and the tensors of the others until it runs.
        self.sizes: dict[str, Any] = {}
        self.tensors: list[Any] = []
        for port, value in zip(operator.inputs, inputs, strict=True):
            if port.is_list or isinstance(value, torch.Tensor):
                for tensor in value if port.is_list else (value,):
                    self.tensors.append(tensor)
                    self.inputs.append((port.name, tensor.shape, tensor.dtype))
            elif value is not None:
                self.sizes[port.name] = list(value) if port.size_rank else value
        self._pending: Any = compute, arguments

    def forward(self, ctx: Any) -> tuple[Any, ...]:
        (compute, arguments), outputs = self._pending, []
        groups = groups_of(self.op, compute(*arguments))
        for port, group in zip(self.op.outputs, groups, strict=True):
            outputs += group
            self.outputs += [(port.name, x.shape, x.dtype) for x in group]
        if self.gradient:
            given = {
                Takes.INPUT: (self.inputs, self.tensors),
                Takes.OUTPUT: (self.outputs, outputs),
            }
            ctx.save_for_backward(
                *(
                    tensor
                    for takes, port in self.gradient.wiring.feeds
                    if takes in given
                    for (name, _, _), tensor in zip(*given[takes], strict=True)
                    if name == port.name
                )
            )
        ctx.set_materialize_grads(False)
        self.counts, self._pending, self.tensors = list(map(len, groups)), None, []
        return tuple(outputs)

    def _call(self, gradient: Gradient, ctx: Any, upstream: Any) -> dict[str, Iterator[Any]]:
        wiring, saved = gradient.wiring, iter(ctx.saved_tensors)
        device = next(x.device for x in upstream if x is not None)

        def take(feed: Feed) -> list[Any]:
            name, is_input = feed.port.name, feed.takes in (Takes.INPUT, Takes.INPUT_SHAPE)
            if feed.takes is Takes.UPSTREAM:
                return [
                    torch.zeros(shape, dtype=dtype, device=device) if x is None else x
                    for x, (port, shape, dtype) in zip(upstream, self.outputs, strict=True)
                    if port == name
                ]
            if is_input and name in self.sizes:
                value = self.sizes[name]
                shape = [len(value)] if isinstance(value, list) else []
                return [value if feed.takes is Takes.INPUT else shape]
            shapes = [
                list(x[1]) for x in (self.inputs if is_input else self.outputs) if x[0] == name
            ]
            is_shape = feed.takes in (Takes.INPUT_SHAPE, Takes.OUTPUT_SHAPE)
            return shapes if is_shape else [next(saved) for _ in shapes]

        arguments = wiring.arguments(self._settled_attrs(), take)
        result = gradient.call(*(arguments[item.name] for item in wiring.backward.parameters))
        return dict(zip(wiring.results, map(iter, groups_of(wiring.backward, result)), strict=True))

    def _settled_attrs(self) -> dict[str, Any]:
        """The gradient op's own defaults must not apply."""
        found = {attr.name: attr.default for attr in self.op.attrs}
        for name, _, dtype in self.inputs:
            (port,) = (port for port in self.op.inputs if port.name == name)
            found[port.variable or ""] = dtype
            found[port.count or ""] = sum(each[0] == name for each in self.inputs)
        return found | {name: x for name, x in self.attrs.items() if x is not None}

    def _refusal(self, missing: str, port: str, remedy: str) -> str:
        if not self.gradient:
            return (
                f"{self.op.name} has no gradient. Name an op for it under `gradient:` in the "
                "registry, or detach its inputs"
            )
        return (
            f"{self.op.name}: its gradient, {self.op.gradient}, has no {missing} 'grad_{port}'. "
            f"Add one, or detach {remedy} '{port}'"
        )

    def backward(self, ctx: Any, upstream: Sequence[Any]) -> list[Any]:
        given = [
            (out[0], x) for out, x in zip(self.outputs, upstream, strict=True) if x is not None
        ]
        if not given:
            return [None] * len(self.inputs)

        def zero_unless_any(ports: Any, message: str) -> Any:
            # Zeros that are themselves to be differentiated, as in `hvp`, may not pass.
            if torch.is_grad_enabled() and any(x.requires_grad for n, x in given if n in ports):
                raise UnimplementedError(message)
            refuse = torch.ops.opwright_support.no_gradient
            return sum(refuse(x.detach(), message) for name, x in given if name in ports)

        used = self.gradient.wiring.upstream if self.gradient else {*dict(given)}
        unused = [name for name in dict(given) if name not in used]
        checks = [zero_unless_any([x], self._refusal("input", x, "the output")) for x in unused]
        found = self._call(self.gradient, ctx, upstream) if self.gradient else {}
        gradients = []
        for (name, shape, dtype), needed in zip(self.inputs, ctx.needs_input_grad[1:], strict=True):
            gradient: Any = next(found[name], None) if name in found else None
            if needed and gradient is None:
                zero = zero_unless_any(dict(given), self._refusal("output", name, "the input"))
                gradient = (zero if dtype.is_complex else zero.real).to(dtype).expand(shape)
            elif needed:
                _require_shape(self.op, name, gradient, shape)
            gradients.append(sum(checks, gradient) if needed else None)
        return gradients


def _require_shape(op: Op, port: str, gradient: Any, shape: Sequence[Any]) -> None:
    """Autograd would sum a larger gradient down to size."""

    def message() -> str:
        return (
            f"{op.gradient}: output 'grad_{port}' has shape {list(gradient.shape)}, but input "
            f"'{port}' of {op.name} has {list(shape)}"
        )

    torch._check_with(OpError, gradient.dim() == len(shape), message)
    for size, wanted in zip(gradient.shape, shape, strict=True):
        torch._check_with(OpError, size == wanted, message)


@cache
def _function(op_name: str) -> Any:
    """A class for each op, since that names its `grad_fn`."""

    def forward(ctx: Any, tape: _Tape, *_: Any) -> tuple[Any, ...]:
        ctx.tape = tape
        return tape.forward(ctx)

    def backward(ctx: Any, *upstream: Any) -> tuple[Any, ...]:
        return None, *ctx.tape.backward(ctx, upstream)

    def jvp(ctx: Any, *_: Any) -> None:
        raise UnimplementedError(f"{op_name} has no forward-mode derivative; use reverse mode")

    methods = {
        "forward": staticmethod(forward),
        "backward": staticmethod(backward),
        "jvp": staticmethod(jvp),
    }
    return type(op_name, (torch.autograd.function._SingleLevelFunction,), methods)


def record(operator: Operator, compute: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Returns `compute(*arguments)`, as outputs that have a backward pass."""
    if operator.declaration.stateful:
        # The kernel cannot tell, since it runs with gradients off.
        refuse_to_recompute(operator.entry.name)
    tape = _Tape(operator, compute, arguments)
    outputs = _function(operator.entry.name).apply(tape, *tape.tensors)
    if len(tape.op.outputs) == 1 and not tape.op.is_list(tape.op.outputs[0]):
        return outputs[0]
    remaining = iter(outputs)
    return result_of(tape.op, [[next(remaining) for _ in range(count)] for count in tape.counts])


def run_with_autograd(operator: Operator, overload: Any, keys: Any, arguments: Any) -> Any:
    is_recorded = torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments)
    if not is_recorded and forward_ad._current_level < 0:
        return _below_autograd(overload, keys, arguments)

    def compute(*arguments: Any) -> Any:
        # An outer torch.func transform must still see the call.
        with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
            return _below_autograd(overload, keys, arguments)

    with enable_single_level_autograd_function():
        return record(operator, compute, arguments)
