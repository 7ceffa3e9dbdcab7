"""cust_aicpu_kernel.json, which tells the graph engine what the kernel library holds."""

import json
from collections.abc import Iterable

from ..model import Op
from .ge import dtype_names

KERNEL_LIBRARY = "libcust_aicpu_kernels.so"

# Op, then opInfo or a port, then key and value.
OpInfo = dict[str, dict[str, dict[str, str]]]

_SHAPE_FROM_SHAPES, _SHAPE_FROM_VALUES, _SHAPE_WITHIN_RANGE = "1", "2", "3"


def device_dtypes(op: Op) -> dict[str, tuple[str, ...]]:
    """The type variables, less the strings that would be output: a device has no room for them."""
    written = {port.variable for port in op.outputs}
    return {
        name: tuple(dtype for dtype in dtypes if dtype != "string" or name not in written)
        for name, dtypes in op.variables.items()
    }


def runs_on_device(op: Op) -> bool:
    return all(device_dtypes(op).values()) and all(
        port.dtypes != ("string",) for port in op.outputs
    )


def entry(op: Op) -> dict[str, dict[str, str]]:
    subtype = (
        _SHAPE_FROM_VALUES if any(port.holds_shape for port in op.inputs) else _SHAPE_FROM_SHAPES
    )
    info = {
        "engine": "DNN_VM_AICPU",
        "opKernelLib": "CUSTAICPUKernel",
        "kernelSo": KERNEL_LIBRARY,
        "functionName": "RunCpuKernel",
        "userDefined": "True",
        "flagPartial": "False",
        "flagAsync": "False",
        "computeCost": "100",
        "workspaceSize": "100",
        "subTypeOfInferShape": _SHAPE_WITHIN_RANGE if op.bounded else subtype,
    }
    if any(port.optional for port in op.inputs):
        info["optionalInputPlaceholder"] = "True"
    found = {"opInfo": info}
    variables = device_dtypes(op)
    for side, ports in (("input", op.inputs), ("output", op.outputs)):
        for index, port in enumerate(ports):
            found[f"{'dynamic_' * bool(port.count)}{side}{index}"] = {
                "name": port.ge_name,
                "type": ",".join(
                    dtype_names(variables[port.variable] if port.variable else port.dtypes)
                ),
            }
    return found


def to_json(ops: Iterable[tuple[Op, str]]) -> str:
    """Takes each op with its name in GE."""
    return json.dumps({name: entry(op) for op, name in ops if runs_on_device(op)}, indent=2) + "\n"
