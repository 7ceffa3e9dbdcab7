"""What a node of any exported model must be like, so that GE gets it right."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..errors import InvalidArgumentError
from ..model import Op, Port
from .dtypes import Array, numpy_dtype

# Of any tensor of a node whose shapes are not all known when it is compiled.
MAX_DYNAMIC_RANK = 8


def need_generated_code(op: Op, node: str, cause: str) -> None:
    if not op.kernel:
        raise InvalidArgumentError(
            f"node '{node}': {cause}, and only an op of a registry can make up for that"
        )


def inputs_to_fill(op: Op, node: str, counts: Sequence[int]) -> list[Port]:
    """The absent optional inputs. `counts` has the number of each port's tensors.

    GE mixes up the inputs after one, and may overrun a buffer of its own even for the last ones.
    """
    pairs = list(zip(op.inputs, counts, strict=True))
    # Its parsers put a list's tensors after the ports that have no connection.
    has_list = any(count and op.is_list(port) for port, count in pairs)
    for index, (port, count) in enumerate(pairs):
        if port.optional and not count and (has_list or any(counts[index:])):
            need_generated_code(op, node, f"GE cannot skip an input, such as '{port.name}'")
    return [port for port, count in pairs if port.optional and not count and op.kernel]


def filler(op: Op, port: Port, dtype: str | None) -> Array:
    """For the place of such an input. It must pass GE's check of the dtypes."""
    dtype = dtype or op.dtypes_of(port)[0]
    return np.full(1, b"" if dtype == "string" else 0, numpy_dtype(dtype))


def check_ranks(node: str, shapes: Mapping[str, Sequence[int | None] | None]) -> None:
    """`shapes` has those of its inputs and outputs, by name."""
    if any(shape is None or None in shape for shape in shapes.values()):
        for name in (name for name, shape in shapes.items() if len(shape or ()) > MAX_DYNAMIC_RANK):
            raise InvalidArgumentError(
                f"node '{node}' has dynamic shapes, and so no room on a device for '{name}', "
                f"whose rank is above {MAX_DYNAMIC_RANK}"
            )


def refuse_strings(node: str, output_dtypes: Iterable[str | None]) -> None:
    if "string" in output_dtypes:
        raise InvalidArgumentError(
            f"node '{node}' outputs strings, for which a device reserves no room"
        )
