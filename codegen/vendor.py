"""The names that CANN has taken."""

from functools import cache
from importlib.resources import files

from ..model import Op
from .names import camel_case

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
# The versions of ONNX's own operators that `atc` takes.
ONNX_OPSETS = range(11, 19)


@cache
def _listed(file: str) -> frozenset[str]:
    lines = files(__package__).joinpath(file).read_text("ascii").splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())


def op_names() -> frozenset[str]:
    return _listed("vendor_ops.txt")


def onnx_type(ge_name: str, project: str) -> str:
    """A packaged op's type in the file for `atc`, where it shares a domain with ONNX's own."""
    return camel_case(project) + ge_name if ge_name in _listed("onnx_ops.txt") else ge_name


def has(op: Op) -> bool:
    """Whether the vendor has an op of that name."""
    return op.builtin is not None or op.name in op_names()
