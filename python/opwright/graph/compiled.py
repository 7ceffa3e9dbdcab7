"""A graph that is ready to run."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from .. import _native
from ..errors import InvalidArgumentError
from ..runtime import arrays
from ..runtime.dtypes import Array, numpy_dtype
from ..runtime.op import did_you_mean
from ..runtime.tensor_spec import GraphValue
from .nodes import Subgraph


def _convert(inputs: Sequence[GraphValue], *feeds: Any) -> list[Array]:
    converted = []
    for value, feed in zip(inputs, feeds, strict=True):
        try:
            converted.append(arrays.convert(arrays.read(feed), str(value.dtype)))
        except ValueError as error:
            raise InvalidArgumentError(f"graph input '{value.name}' {error}") from None
    return converted


def _describe(value: GraphValue) -> tuple[int, str, int, list[int], list[int], int]:
    return value.id, value.name, *value.to_ge(), numpy_dtype(str(value.dtype)).num


class CompiledGraph:
    """Call it with the feeds by name. Every returned array is new."""

    def __init__(
        self,
        graph: Subgraph,
        outputs: Sequence[GraphValue],
        all_inputs: Collection[str],
        value_count: int,
    ) -> None:
        inputs = [value for value, constant in graph.sources if constant is None]
        constants = {value: constant for value, constant in graph.sources if constant is not None}
        self._needed, self._all_inputs = [value.name for value in inputs], all_inputs
        self._run = _native.compile_graph(
            value_count,
            [
                (n.name, n.plan, [v.id for v in n.inputs], [v.id for v in n.outputs])
                for n in graph.nodes
            ],
            [value.id for value in outputs],
            list(map(_describe, inputs)),
            list(map(_describe, constants)),
            list(constants.values()),
            partial(_convert, inputs),
        )

    def __call__(self, /, **feeds: Any) -> list[Array]:
        if list(feeds) == self._needed:
            return self._run(*feeds.values())
        for name in feeds:
            if name not in self._all_inputs:
                raise InvalidArgumentError(
                    f"the graph has no input '{name}'{did_you_mean(name, list(self._all_inputs))}"
                )
        for name in self._needed:
            if name not in feeds:
                raise InvalidArgumentError(f"graph input '{name}' was not fed")
        return self._run(*[feeds[name] for name in self._needed])
