"""Between tensors and arrays, without a copy."""

from typing import Any

import numpy as np
import torch

from ..errors import InvalidArgumentError, UnimplementedError
from ..model.dtypes import GE_NUMBERS
from ..runtime.arrays import view_of_bfloat16
from ..runtime.dtypes import Array

DTYPES: dict[str, Any] = {name: getattr(torch, name) for name in GE_NUMBERS if name != "string"}
NAMES = {dtype: name for name, dtype in DTYPES.items()}


def name_of_dtype(op: str, port: str, dtype: Any) -> str:
    if dtype not in NAMES:
        raise InvalidArgumentError(f"{op}: input '{port}' is {dtype}, which no kernel can take")
    return NAMES[dtype]


def refuse_device(op: str, port: str, device: Any) -> UnimplementedError:
    return UnimplementedError(
        f"{op}: input '{port}' is on {device}, but the simulator runs on the CPU. Pass "
        f"{port}.cpu(), and move the result back; for an Ascend device, use opwright.onnx.export"
    )


def as_array(op: str, port: str, tensor: Any) -> Array:
    if not tensor.is_cpu:
        raise refuse_device(op, port, tensor.device)
    try:
        array: Array = tensor.numpy(force=tensor.requires_grad)
    except TypeError, RuntimeError:
        if tensor.layout is not torch.strided:
            cause = f"input '{port}' is sparse; pass {port}.to_dense()"
            raise InvalidArgumentError(f"{op}: {cause}") from None
        is_bfloat16 = name_of_dtype(op, port, tensor.dtype) == "bfloat16"
        array = view_of_bfloat16(tensor.detach()) if is_bfloat16 else tensor.numpy(force=True)
    return array


def as_tensors(result: Any) -> Any:
    """For an array, or for what an op returns."""
    if type(result) is np.ndarray:
        if result.dtype.isbuiltin == 2:
            return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(result)
    if isinstance(result, tuple):
        return tuple(map(as_tensors, result))
    return result and list(map(as_tensors, result))
