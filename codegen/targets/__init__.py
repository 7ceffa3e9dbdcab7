"""The kinds of output. Each is one module, which is a Target; nothing else knows its details."""

from . import ge, kernel, markdown, op_info, op_list, python, shape, tensorflow
from .target import Job, Target, run_targets

# What a device is given. A package refuses an op that any of them cannot express.
DEVICE: tuple[Target, ...] = (ge, shape, kernel, op_info, tensorflow)
# All that a classic project needs of us.
WRAPPERS: Target = python
# What `opwright gen` writes.
PROJECT: tuple[Target, ...] = (*DEVICE, WRAPPERS, markdown)
# On request only.
OP_LIST: Target = op_list

__all__ = ["DEVICE", "OP_LIST", "PROJECT", "WRAPPERS", "Job", "Target", "run_targets"]
