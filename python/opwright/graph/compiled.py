"""A graph that is ready to run."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .. import _native
from ..errors import InvalidArgumentError, did_you_mean
from ..runtime import arrays
from ..runtime.dtypes import Array, numpy_dtype
from .nodes import Slot, Subgraph

# Takes the feeds by name. Every returned array is new.
CompiledGraph = Callable[..., list[Array]]


def _arrange(
    inputs: Sequence[Slot], all_inputs: Sequence[str], /, *unnamed: Any, **feeds: Any
) -> list[Array]:
    if unnamed:
        raise InvalidArgumentError(f"feed a graph by name; its inputs are: {', '.join(all_inputs)}")
    for name in feeds:
        if name not in all_inputs:
            raise InvalidArgumentError(
                f"the graph has no input '{name}'{did_you_mean(name, all_inputs)}"
            )
    converted = []
    for value in inputs:
        if value.name not in feeds:
            raise InvalidArgumentError(f"graph input '{value.name}' was not fed")
        try:
            given = arrays.read(feeds[value.name])
            converted.append(arrays.convert(given, str(value.spec.dtype)))
        except ValueError as error:
            raise InvalidArgumentError(f"graph input '{value.name}' {error}") from None
    return converted


def _describe(value: Slot) -> tuple[int, str, int, list[int], list[int], int]:
    return value.id, value.name, *value.spec.to_ge(), numpy_dtype(str(value.spec.dtype)).num


def compile_graph(
    graph: Subgraph, outputs: Sequence[Slot], all_inputs: Sequence[str], value_count: int
) -> CompiledGraph:
    inputs = [value for value, constant in graph.sources if constant is None]
    constants = {value: constant for value, constant in graph.sources if constant is not None}
    return _native.compile_graph(
        value_count,
        [
            (n.name, n.plan, [v.id for v in n.inputs], [v.id for v in n.outputs])
            for n in graph.nodes
        ],
        [value.id for value in outputs],
        list(map(_describe, inputs)),
        list(map(_describe, constants)),
        list(constants.values()),
        partial(_arrange, inputs, all_inputs),
    )
