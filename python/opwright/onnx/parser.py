"""Makes up for what GE's ONNX parser would get wrong in a valid model, or refuses it."""

from collections import defaultdict
from typing import Any

from ..codegen import onnx_files
from ..codegen.onnx_files import nodes_in
from ..model import UNKNOWN_RANK
from .models import Names, refuse


def fed_inputs(graph: Any) -> list[Any]:
    constants = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in constants]


def _dropped_outputs(graph: Any) -> list[str]:
    """The parser keeps only the nodes that are linked to an input, in either direction."""
    neighbours: dict[Any, list[Any]] = defaultdict(list)
    for index, node in enumerate(graph.node):
        inner = (x for each in onnx_files.subgraphs(node) for x in onnx_files.graphs_in(each))
        captured = (name for each in inner for other in each.node for name in other.input)
        for name in filter(None, (*node.input, *node.output, *captured)):
            neighbours[name].append(index)
            neighbours[index].append(name)
    reached, pending = set(), [value.name for value in fed_inputs(graph)]
    while pending:
        reached.add(item := pending.pop())
        pending += neighbours.pop(item, ())
    reached.update(tensor.name for tensor in graph.initializer)
    return [value.name for value in graph.output if value.name not in reached]


def _name_nodes(model: Any) -> None:
    """Each needs a name of its own, which is also what gives it its own state."""
    names, graphs = Names(model), list(onnx_files.graphs_in(model.graph))
    seen = {"", *(x.name for graph in graphs for x in (*graph.input, *graph.initializer))}
    for node in nodes_in(model):
        if node.name in seen:
            node.name = names.fresh(node.name or node.op_type)
        seen.add(node.name)


def suit_the_parser(model: Any) -> None:
    faults = [
        f"{tensor.name!r} has a string with a NUL, at which GE would cut it"
        for tensor in onnx_files.tensors_in(model)
        if any(b"\0" in text for text in tensor.string_data)
    ]
    faults += (
        f"output {name!r} is linked to no input, so GE would drop it"
        for name in _dropped_outputs(model.graph)
    )
    refuse(faults if fed_inputs(model.graph) else ["it has no input, and GE needs one"])
    _name_nodes(model)
    for type in (x.type.tensor_type for x in model.graph.input if x.type.HasField("tensor_type")):
        if not type.HasField("shape"):
            # It would take the input for a scalar.
            type.shape.dim.add(dim_value=UNKNOWN_RANK[0])
