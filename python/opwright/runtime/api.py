"""Ops by name, and the settings of the process."""

from collections.abc import Sequence
from typing import Any

from .. import _native
from ..model import Attr
from .attributes import check_attr
from .dtypes import Array
from .library import find_in, infer_with, loaded, visible
from .tensor_spec import TensorSpec


def execute(
    op_name: str | bytes,
    num_outputs: int | None = None,
    inputs: Any = (),
    attrs: Any = None,
    *,
    outputs: Any = None,
    name: str | None = None,
) -> list[Array]:
    """Runs an op by name, and returns all its outputs as a flat list.

    Args:
        op_name: A built-in op, or one of a loaded project. The latest load wins a name.
        num_outputs: If given, it must be at least the op's number of outputs.
        inputs: A flat list of tensors, with None for an absent optional one.
        attrs: A mapping, or names and values in turn.
        outputs: A TensorSpec for each output, for a kernel that has no shape rule.
        name: Names the node in a graph.
    """
    op = visible.get(op_name) or find_in(visible, op_name)
    return op.execute(inputs, attrs, num_outputs, outputs, name)


def infer(op_name: str | bytes, inputs: Sequence[Any] = (), attrs: Any = None) -> list[TensorSpec]:
    """Runs the op's InferShape. Each input is a TensorSpec, or an array taken as a constant."""
    return infer_with(find_in(visible, op_name), inputs, attrs)


def reset_state() -> None:
    """Restarts the streams and learned counts that function calls share.

    Op objects and graph nodes keep theirs.
    """
    for library in loaded:
        library.native.reset_state()


def set_num_threads(count: int) -> None:
    """Sets how many threads a kernel may use, the caller's included. Results never depend on it."""
    _native.set_num_threads(
        min(check_attr("set_num_threads", Attr("count", minimum=1), count), 2**31 - 1)
    )


def get_num_threads() -> int:
    return _native.num_threads()
