"""The names that CANN has taken."""

from functools import cache
from importlib.resources import files

from ..model import Op

# The parser takes these for the layout of every tensor of the node.
FORMAT_ATTRS = frozenset(("data_format", "src_format", "dst_format"))
# The parser or the AI-CPU engine writes its own values under these.
OVERWRITTEN_ATTRS = frozenset(
    (
        *("kernelSo", "funcName", "opKernelLib", "workspaceSize", "async_flag", "topic_type"),
        *("needCheckCpu", "ops_json_path", "optional_input_placeholder", "workspace_reuse_flag"),
        *("customized_op_def", "original_type", "input_tensor_desc", "output_tensor_desc"),
    )
)
# Of any tensor of a node whose shapes are not all known when it is compiled.
MAX_DYNAMIC_RANK = 8


@cache
def op_names() -> frozenset[str]:
    lines = files(__package__).joinpath("vendor_ops.txt").read_text("ascii").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))


def has(op: Op) -> bool:
    """Whether the vendor has an op of that name."""
    return op.builtin is not None or op.name in op_names()
