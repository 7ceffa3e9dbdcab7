"""Makes up for what GE's ONNX parser would get wrong in a valid model, or refuses it."""

from typing import Any

from ..codegen import onnx_files
from ..codegen.onnx_files import nodes_in, onnx
from ..model import UNKNOWN_RANK
from .models import Names, refuse


def fed_inputs(graph: Any) -> list[Any]:
    constants = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in constants]


def _keep_constant_outputs(graph: Any) -> None:
    """The parser drops a node that is connected neither to an input nor to a Constant node."""
    fed = {value.name for value in fed_inputs(graph)}
    for node in graph.node:
        fed.update(filter(None, () if fed.isdisjoint(node.input) else node.output))
    wanted = {x.name for x in graph.output} - fed - {x.name for x in graph.initializer}
    for node in reversed(graph.node):
        wanted.update(filter(None, () if wanted.isdisjoint(node.output) else node.input))
    for tensor in [x for x in graph.initializer if x.name in wanted and not x.external_data]:
        graph.node.insert(0, onnx.helper.make_node("Constant", [], [tensor.name], value=tensor))
        for listed in [value for value in graph.input if value.name == tensor.name]:
            graph.input.remove(listed)
        graph.initializer.remove(tensor)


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
    refuse(faults + ["it has no input, and GE needs one"] * (not fed_inputs(model.graph)))
    _keep_constant_outputs(model.graph)
    _name_nodes(model)
    for type in (x.type.tensor_type for x in model.graph.input if x.type.HasField("tensor_type")):
        if not type.HasField("shape"):
            # It would take the input for a scalar.
            type.shape.dim.add(dim_value=UNKNOWN_RANK[0])
