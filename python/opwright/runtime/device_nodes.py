"""What a node of any exported model must be like, so that GE gets it right."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..errors import InvalidArgumentError
from ..model import Op, Port
from .dtypes import Array, numpy_dtype


def need_generated_code(op: Op, node: str, cause: str) -> None:
    if not op.kernel:
        raise InvalidArgumentError(
            f"node '{node}': {cause}, and only an op of a registry can make up for that"
        )


def inputs_to_fill(op: Op, node: str, counts: Sequence[int]) -> list[Port]:
    """The absent optional inputs that GE would trip over. `counts` has each port's tensors."""
    # Its parsers put a list's tensors after the ports that have no connection.
    has_list = any(n and op.is_list(port) for port, n in zip(op.inputs, counts, strict=True))
    ports = [
        port
        for index, port in enumerate(op.inputs)
        if port.optional and not counts[index] and (has_list or any(counts[index:]))
    ]
    for port in ports:
        need_generated_code(op, node, f"GE cannot skip an input, such as '{port.name}'")
    return ports


def filler(op: Op, port: Port, dtype: str | None) -> Array:
    """For the place of such an input. It must pass GE's check of the dtypes."""
    dtype = dtype or op.dtypes_of(port)[0]
    return np.full(1, b"" if dtype == "string" else 0, numpy_dtype(dtype))


def refuse_strings(node: str, output_dtypes: Iterable[str | None]) -> None:
    if "string" in output_dtypes:
        raise InvalidArgumentError(
            f"node '{node}' outputs strings, for which a device reserves no room"
        )
