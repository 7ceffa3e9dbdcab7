"""What the native Caller asks Python about inputs of a kind that it has not met."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from ..errors import InvalidArgumentError
from ..model.dtypes import GE_NUMBERS
from . import plans
from .conventions import BY_PORT, ByPort
from .files import FileRead
from .inputs import dtype_of
from .state import SharedState
from .tensor_spec import GraphValue
from .tracing import is_tensor, refuse_to_recompute


class Launch(NamedTuple):
    plan: _native.Plan
    dtypes: list[int]
    result_type: type | None
    gives_text: bool


class Recipe(NamedTuple):
    """See simulator/python/caller.h."""

    convert: Callable[[list[Any], str | None], list[Any] | tuple[Any]]
    launch_for: Callable[[list[Any]], Launch]
    files: Sequence[FileRead]


def _convert(
    state: SharedState, convention: ByPort, inputs: list[Any], name: str | None
) -> list[Any] | tuple[Any]:
    """The inputs as ready arrays or, in a tuple, the outputs of a new graph node."""
    binding = state.binding
    op, groups = binding.op, convention.group(binding, inputs)
    for operand in (operand for group in groups for operand in group):
        if isinstance(operand, GraphValue):
            convention.check_output_count(op, plans.least_output_count(binding, groups))
            return (convention.pack(op, *operand.graph.add_node(state, groups, name)),)
        if not isinstance(operand, np.ndarray):
            raise InvalidArgumentError(
                f"{op.name}: {operand} has no values; pass it to opwright.infer"
            )
    if op.declaration.stateful and any(map(is_tensor, inputs)):
        refuse_to_recompute(op.name)
    return convention.ungroup(op, groups)


def _launch_for(state: SharedState, convention: ByPort, inputs: list[Any]) -> Launch:
    binding = state.binding
    op, groups = binding.op, convention.group(binding, inputs)
    convention.check_output_count(op, plans.least_output_count(binding, groups))
    plans.require(binding, groups, op.has_kernel, "kernel")
    dtypes = [GE_NUMBERS[dtype_of(operand) or ""] for group in groups for operand in group]
    return Launch(state.plan(groups), dtypes, convention.result_type(op), convention.gives_text)


def recipe(state: SharedState, convention: ByPort = BY_PORT) -> Recipe:
    return Recipe(
        partial(_convert, state, convention),
        partial(_launch_for, state, convention),
        state.binding.files,
    )
