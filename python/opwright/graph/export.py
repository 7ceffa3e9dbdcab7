"""A graph as a frozen TensorFlow GraphDef."""

import itertools
import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..codegen.names import absent_mark, count_attribute, empty_mark
from ..codegen.tensorflow_protos import attr_value, dtype_numbers, holds, message
from ..codegen.writer import write_output
from ..errors import InvalidArgumentError
from ..model import COMPUTED_COUNT, Attr, Port
from ..runtime import device_nodes
from ..runtime.dtypes import Array, name_of
from .nodes import Node, Slot, Subgraph, check_exportable

# The graph version of TensorFlow 1.15, which is what `atc` was written against.
_PRODUCER = 134


def _tensor(array: Array) -> Any:
    tensor = message("Tensor")
    tensor.dtype = dtype_numbers()[name_of(array.dtype)]
    tensor.tensor_shape.CopyFrom(attr_value("shape", False, array.shape).shape)
    if name_of(array.dtype) == "string":
        tensor.string_val.extend(
            x.encode() if isinstance(x, str) else x for x in array.ravel().tolist()
        )
    else:
        tensor.tensor_content = array.tobytes()
    return tensor


def _skipped_inputs(node: Node) -> list[Port]:
    return device_nodes.inputs_to_fill(node.op, node.name, node.input_counts)


def _placeholder_shape(value: Slot, for_atc: bool) -> Any:
    shape = attr_value("shape", False, value.spec.to_ge()[1])
    if for_atc and value.spec.shape is None:
        # GE takes TensorFlow's form for a scalar, and TensorFlow refuses GE's.
        shape.shape.unknown_rank = False
        shape.shape.dim.add(size=value.spec.to_ge()[1][0])
    return shape


def _attributes(node: Node, in_package: bool) -> dict[str, Any]:
    # The node holds what its files did, and a device has no use for a path.
    values: dict[str, Any] = node.attrs | {a.name: b"" for a in node.op.attrs if a.reader}
    protos = {
        count_attribute(port.name): attr_value("int", False, count)
        for port, count in zip(node.op.outputs, node.counts, strict=True)
        if port.count == COMPUTED_COUNT
    }
    for name, value in values.items():
        if value is None:
            continue
        attr = node.op.attrs_by_name.get(name, Attr(name, kind="type"))
        if attr.depth > 1:
            raise InvalidArgumentError(
                f"node '{node.name}': a GraphDef cannot hold '{name}', a list of lists"
            )
        kind = "string" if attr.kind in ("enum", "bytes") else attr.kind
        held = _tensor(value) if kind == "tensor" else value
        # GE copies a framework's attributes by name.
        protos[attr.ge_name if in_package else name] = attr_value(kind, attr.depth > 0, held)
        if attr.depth and not len(value):
            if attr.default != ():
                cause = f"GE's parser drops an empty list, such as '{name}'"
                device_nodes.need_generated_code(node.op, node.name, cause)
            protos[empty_mark(attr.ge_name)] = attr_value("bool", False, True)
    marks = (absent_mark(port.ge_name) for port in _skipped_inputs(node))
    return protos | dict.fromkeys(marks, attr_value("bool", False, True))


def export_graphdef(
    path: str | os.PathLike[str],
    graph: Subgraph,
    outputs: Mapping[str, Slot],
    packaged: Mapping[str, str] | None,
) -> None:
    check_exportable(graph, outputs)
    op_names = packaged or {}
    # TensorFlow itself can run only the built-in ops, under their own names.
    for_atc = packaged is not None or not all(node.is_builtin for node in graph.nodes)
    for node in graph.nodes if for_atc else ():
        shapes = {value.name: value.spec.shape for value in (*node.inputs, *node.outputs)}
        device_nodes.check_ranks(node.name, shapes)
        if node.op.name in op_names:
            device_nodes.refuse_strings(node.name, (x.spec.dtype for x in node.outputs))
    attributes = [_attributes(node, node.op.name in op_names) for node in graph.nodes]
    proto = message("GraphDef")
    proto.versions.producer = _PRODUCER
    taken = {
        *outputs,
        *(source.value.name for source in graph.sources),
        *(node.name for node in graph.nodes),
    }

    def own_name(name: str) -> str:
        """An output keeps its name, and a node that has the same one gives way."""
        renamed = name
        while name in outputs and renamed in taken:
            renamed += "_node"
        return renamed

    def reference(value: Slot) -> str:
        producer, _, index = value.name.partition(":")
        return own_name(producer) + (f":{index}" if index not in ("", "0") else "")

    def add(name: str, op: str, inputs: Iterable[str], attrs: Mapping[str, Any]) -> None:
        node = proto.node.add(name=name, op=op, input=inputs)
        for key in sorted(attrs):
            node.attr.add(key=key, value=attrs[key])

    def add_constant(name: str, array: Array) -> str:
        dtype = attr_value("type", False, name_of(array.dtype))
        add(
            name,
            "Const",
            [],
            {"dtype": dtype, "value": attr_value("tensor", False, _tensor(array))},
        )
        return name

    def inputs_of(node: Node) -> list[str]:
        given, skipped, found = map(reference, node.inputs), _skipped_inputs(node), []
        for port, count in zip(node.op.inputs, node.input_counts, strict=True):
            if port in skipped:
                name = f"{own_name(node.name)}/no_{port.name}"
                while name in taken:
                    name += "_"
                dtype = node.attrs.get(port.variable or "")
                found.append(add_constant(name, device_nodes.filler(node.op, port, dtype)))
            found += itertools.islice(given, count)
        return found

    for value, constant in graph.sources:
        if constant is None:
            dtype = attr_value("type", False, str(value.spec.dtype))
            attrs = {"dtype": dtype, "shape": _placeholder_shape(value, for_atc)}
            add(value.name, "Placeholder", [], attrs)
        else:
            add_constant(own_name(value.name), constant)
    for node, attrs in zip(graph.nodes, attributes, strict=True):
        op, packaged_as = node.op, op_names.get(node.op.name, node.op.name)
        type = packaged_as if packaged_as != op.name else op.tensorflow_name or op.name
        add(own_name(node.name), type, inputs_of(node), attrs)
    for name, value in outputs.items():
        dtype = attr_value("type", False, str(value.spec.dtype))
        add(name, "Identity", [reference(value)], {"T": dtype})
    write_output(Path(path), proto.SerializeToString(), "a GraphDef", partial(holds, "GraphDef"))
