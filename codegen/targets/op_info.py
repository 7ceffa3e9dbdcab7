"""cust_aicpu_kernel.json, which tells the graph engine what the kernel library holds."""

import json
import re
from collections.abc import Iterator, Mapping

from ...model import Op
from ...model.analysis import Need, is_finite, shape_of, value_inputs
from ...model.expressions import Name, Role
from ..diagnostics import suggest
from .ge import dtype_names
from .target import Job

PRODUCT = "op info for a device"
PATH = "op_proto/cust_aicpu_kernel.json"
KERNEL_LIBRARY = "libcust_aicpu_kernels.so"

# Op, then opInfo or a port, then key and value.
OpInfo = dict[str, dict[str, dict[str, str]]]

_SHAPE_FROM_SHAPES, _SHAPE_FROM_VALUES, _SHAPE_WITHIN_RANGE = "1", "2", "3"
# GE leaves the first out of a kernel's context, and turns the second into a list of shapes.
_UNDELIVERED_ATTRS = ("list[bool]", "list[list[int]]")


def _device_dtypes(op: Op) -> dict[str, tuple[str, ...]]:
    """The type variables, less the strings that would be output: a device has no room for them."""
    written = {port.variable for port in op.outputs}
    return {
        name: tuple(dtype for dtype in dtypes if dtype != "string" or name not in written)
        for name, dtypes in op.variables.items()
    }


def obstacles(op: Op) -> Iterator[str]:
    if not op.kernel:
        return
    if not all(_device_dtypes(op).values()) or any(p.dtypes == ("string",) for p in op.outputs):
        yield "it has a string output, for which a device reserves no room"
    for attr in op.attrs:
        if attr.type in _UNDELIVERED_ATTRS:
            yield (
                f"attribute '{attr.name}' is a {attr.type}, which does not reach a kernel on a "
                "device; use list[int]"
            )
    # GE sizes every output of such an op from its range, before it has the inputs' values.
    bounds = dict(op.bounded)
    for port in op.outputs if bounds else ():
        for dim in shape_of(port):
            if not is_finite(
                op, bounds[dim.name] if isinstance(dim, Name) and dim.role is Role.BOUNDED else dim
            ):
                yield (
                    f"output '{port.name}' has no finite bound on a device: `{dim.text}` comes "
                    "from an input's values; bound it by the inputs' shapes"
                )


def _entry(op: Op) -> dict[str, dict[str, str]]:
    reads_values = Need.DEPENDENCY in value_inputs(op).values()
    subtype = _SHAPE_FROM_VALUES if reads_values else _SHAPE_FROM_SHAPES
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
    variables = _device_dtypes(op)
    for side, ports in (("input", op.inputs), ("output", op.outputs)):
        for index, port in enumerate(ports):
            found[f"{'dynamic_' * bool(port.count)}{side}{index}"] = {
                "name": port.ge_name,
                "type": ",".join(
                    dtype_names(variables[port.variable] if port.variable else port.dtypes)
                ),
            }
    return found


def files(job: Job) -> dict[str, str]:
    info = {job.ge_name(op): _entry(op) for op in job.ops if op.kernel}
    return {PATH: json.dumps(info, indent=2) + "\n"}


def faults_in(info: OpInfo, prototypes: Mapping[str, Op]) -> Iterator[str]:
    """What a device would silently get wrong in op info that was written by hand."""
    for name, entry in info.items():
        if name not in prototypes:
            yield f"{name}: the op info has it, but no prototype does{suggest(name, prototypes)}"
            continue
        if entry["opInfo"].get("subTypeOfInferShape") == "4":
            yield (
                f"{name}: its outputs have no finite bound (subTypeOfInferShape is 4); give them a "
                "shape range and use 3"
            )
        if entry["opInfo"].get("kernelSo") != KERNEL_LIBRARY:
            yield (
                f"{name}: opInfo.kernelSo must be {KERNEL_LIBRARY}, which is what the package holds"
            )
        for key, port in entry.items():
            if not (match := re.fullmatch(r"(?:dynamic_)?(in|out)put\d+", key)):
                continue
            ports = prototypes[name].inputs if match[1] == "in" else prototypes[name].outputs
            names = [declared.ge_name for declared in ports]
            if port.get("name") not in names:
                given = port.get("name", "")
                yield (
                    f"{name}: {key}.name is '{given}', which is not in the prototype, so GE would "
                    f"skip its dtype check{suggest(given, names)}"
                )
            if match[1] == "out" and "DT_STRING" in port.get("type", ""):
                yield f"{name}: {key} is a string output, for which a device reserves no room"
