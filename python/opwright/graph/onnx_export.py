"""A graph as an ONNX model."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..codegen.onnx_files import KIND, is_model, onnx
from ..codegen.writer import write_output
from ..model.dtypes import ONNX_NUMBERS
from ..onnx.nodes import OPSET, Call, make_node, own_state_mark
from .nodes import Slot, Subgraph, check_exportable

# That of opset 18. Older tools refuse a later one.
_IR_VERSION = 8


def _description(name: str, value: Slot) -> Any:
    spec = value.spec
    return onnx.helper.make_tensor_value_info(name, ONNX_NUMBERS[str(spec.dtype)], spec.shape)


def export_onnx(path: str | os.PathLike[str], graph: Subgraph, outputs: Mapping[str, Slot]) -> None:
    check_exportable(graph, outputs)
    fed = [value for value, constant in graph.sources if constant is None]
    # A node's own names have a colon, which no other can have.
    names = {value: f"{value.name}:0" for value, _ in graph.sources} | {x: x.name for x in fed}
    names |= {value: value.name for node in graph.nodes for value in node.outputs}
    sources = {value for value, _ in graph.sources}
    names |= {value: name for name, value in outputs.items() if value not in sources}

    def groups(values: list[Slot], counts: list[int]) -> list[list[str]]:
        remaining = iter(values)
        return [[names[next(remaining)] for _ in range(count)] for count in counts]

    nodes = []
    for serial, node in enumerate(graph.nodes):
        ports = groups(node.inputs, node.input_counts), groups(node.outputs, node.counts)
        nodes.append(
            make_node(Call(node.op, node.attrs, *ports), node.name, node.project, node.op.name)
        )
        nodes[-1].attribute.extend([own_state_mark(serial)] * node.op.stateful)
    for name, value in outputs.items():
        nodes += [onnx.helper.make_node("Identity", [names[value]], [name])] * (
            names[value] != name
        )
    inner = (x for node in graph.nodes for x in node.outputs if names[x] not in outputs)
    proto = onnx.helper.make_graph(
        nodes,
        Path(path).stem or "graph",
        [_description(value.name, value) for value in fed],
        [_description(*each) for each in outputs.items()],
        [
            onnx.numpy_helper.from_array(
                array.astype(object) if array.dtype.kind == "S" else array, names[value]
            )
            for value, array in graph.sources
            if array is not None
        ],
        value_info=[_description(names[value], value) for value in inner],
    )
    versions = {"": OPSET} | {node.project: 1 for node in graph.nodes}
    model = onnx.helper.make_model(
        proto,
        ir_version=_IR_VERSION,
        producer_name="opwright",
        opset_imports=[onnx.helper.make_opsetid(*each) for each in versions.items()],
    )
    write_output(Path(path), model.SerializeToString(), KIND, is_model)
