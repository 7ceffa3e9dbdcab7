"""What a graph is made of."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from .. import _native
from ..errors import InvalidArgumentError
from ..model import Op
from ..runtime.dtypes import Array
from ..runtime.tensor_spec import TensorSpec


class Slot(NamedTuple):
    """A graph's own record of a value. A GraphValue would refer back to the graph, and so keep
    its constants until the cycle collector runs."""

    id: int
    name: str
    spec: TensorSpec


class Source(NamedTuple):
    """An input, or with `constant` a constant."""

    value: Slot
    constant: Array | None


class Node(NamedTuple):
    """One call. Its plan holds its state, which every run of every compiled graph shares."""

    name: str
    op: Op
    # Every attribute, and the dtype of each type variable.
    attrs: dict[str, Any]
    plan: _native.Plan
    inputs: list[Slot]
    outputs: list[Slot]
    # How many tensors each port has.
    input_counts: list[int]
    counts: list[int]
    project: str
    is_builtin: bool
    # It starts from a used op object's stream or counts.
    resumes: bool


class Subgraph(NamedTuple):
    sources: list[Source]
    nodes: list[Node]


def prune(sources: Sequence[Source], nodes: Sequence[Node], outputs: Iterable[Slot]) -> Subgraph:
    """What the outputs depend on, in the order in which it was added."""
    needed = set(outputs)
    kept = []
    for node in reversed(nodes):
        if not needed.isdisjoint(node.outputs):
            needed.update(node.inputs)
            kept.append(node)
    return Subgraph([source for source in sources if source.value in needed], kept[::-1])


def check_exportable(graph: Subgraph, output_names: Collection[str]) -> None:
    for node in (node for node in graph.nodes if node.resumes):
        raise InvalidArgumentError(
            f"node '{node.name}' starts from the stream or the counts of a used op object, which "
            "a model's file cannot hold; make the node from a new one"
        )
    for value, constant in graph.sources:
        if constant is None and value.name in output_names:
            raise InvalidArgumentError(
                f"'{value.name}' names both an input and an output; rename one"
            )
