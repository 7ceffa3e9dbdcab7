"""What a graph is made of."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .. import _native
from ..runtime.binding import Binding
from ..runtime.dtypes import Array
from ..runtime.tensor_spec import GraphValue


class Source(NamedTuple):
    """An input, or with `constant` a constant."""

    value: GraphValue
    constant: Array | None


class Node(NamedTuple):
    name: str
    binding: Binding
    # Every attribute, and the dtype of each type variable.
    attrs: dict[str, Any]
    plan: _native.Plan
    state: _native.OwnedState | None
    inputs: list[GraphValue]
    outputs: list[GraphValue]


class Subgraph(NamedTuple):
    sources: list[Source]
    nodes: list[Node]


def prune(
    sources: Sequence[Source], nodes: Sequence[Node], outputs: Iterable[GraphValue]
) -> Subgraph:
    """What the outputs depend on, in the order in which it was added."""
    needed = set(outputs)
    kept = []
    for node in reversed(nodes):
        if not needed.isdisjoint(node.outputs):
            needed.update(node.inputs)
            kept.append(node)
    return Subgraph([source for source in sources if source.value in needed], kept[::-1])
