"""What a generated function calls. `torch.compile` traces it."""

from typing import Any

import torch
from torch import _C, Tensor
from torch.autograd import forward_ad

from .arguments import convert_attr
from .autograd import record
from .operator import SIZED, Operator

_ORDINARY = (Tensor, torch.nn.Parameter)
# All that a thread's dispatcher has while no mode, transform or tracer is at work.
_USUAL_KEYS = (
    _C.DispatchKeySet(_C.DispatchKey.BackendSelect)
    | _C.DispatchKeySet(_C.DispatchKey.ADInplaceOrView)
).raw_repr()
_compiler_hook = _C._dynamo.eval_frame.get_eval_frame_callback


def _is_watched() -> bool:
    """Whether anything in PyTorch has to see a call."""
    return bool(
        torch.compiler.is_compiling()
        or _compiler_hook()
        or _C._dispatch_tls_local_include_set().raw_repr() & ~_USUAL_KEYS
        or _C._is_torch_function_mode_enabled()
        or torch.autograd._profiler_enabled()
        or forward_ad._current_level >= 0
    )


class Wrapper:
    """The dispatcher costs several times what a small kernel does. So a call on ordinary CPU
    tensors, which nothing watches, goes straight to the functions that it would reach."""

    def __init__(self, operator: Operator) -> None:
        self.operator = operator

    def __call__(self, *given: Any) -> Any:
        operator, arguments = self.operator, list(given)
        is_sized = bool(operator.sizes)
        for port in operator.sizes:
            is_sized = is_sized and port.is_size(given[port.at])
        is_direct, requires_grad = not _is_watched(), False
        for port in operator.inputs:
            if is_sized and port.size_rank is not None:
                continue
            value = given[port.at]
            if port.is_list or not isinstance(value, Tensor) or value.dtype not in port.dtypes:
                value = arguments[port.at] = port.convert(given)
            for tensor in () if value is None else value if port.is_list else (value,):
                is_direct = is_direct and type(tensor) in _ORDINARY and tensor.is_cpu
                requires_grad = requires_grad or tensor.requires_grad
        is_recorded = requires_grad and torch.is_grad_enabled()
        if is_direct and not is_recorded:
            return operator.run(*arguments)
        for at, attr in operator.attrs:
            arguments[at] = convert_attr(operator.entry.name, attr, given[at])
        if is_direct:
            return record(operator, operator.run, arguments)
        return operator.overloads[SIZED if is_sized else "default"](*arguments)
