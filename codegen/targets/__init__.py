"""The kinds of output. Each is one module, which is a Target; nothing else knows its details."""

from . import ge, kernel, markdown, onnx, op_info, op_list, python, pytorch, shape, tensorflow
from .target import Job, Target, run_targets

# What a device is given. A package refuses an op that any of them cannot express.
DEVICE: tuple[Target, ...] = (ge, shape, kernel, op_info, tensorflow, onnx)
# All that a classic project needs of us, on the simulator and in a package.
WRAPPERS: tuple[Target, ...] = (python, pytorch)
CLASSIC_DEVICE: tuple[Target, ...] = (onnx,)
# What `opwright gen` writes.
PROJECT: tuple[Target, ...] = (*DEVICE, *WRAPPERS, markdown)
# On request only.
OP_LIST: Target = op_list

__all__ = [
    "CLASSIC_DEVICE",
    "DEVICE",
    "OP_LIST",
    "PROJECT",
    "WRAPPERS",
    "Job",
    "Target",
    "run_targets",
]
