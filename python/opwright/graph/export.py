"""A graph as a frozen TensorFlow GraphDef."""

import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..codegen.device_tree import NAMES_FILE
from ..codegen.names import count_attribute
from ..codegen.tensorflow_protos import attr_value, dtype_numbers, holds, message
from ..codegen.writer import write_output
from ..errors import InvalidArgumentError, NotFoundError
from ..model import COMPUTED_COUNT, Attr
from ..runtime.dtypes import Array, name_of
from .nodes import Node, Slot, Subgraph

# The graph version of TensorFlow 1.15, which is what `atc` was written against.
_PRODUCER = 134


def _package_names(package: Path) -> dict[str, str]:
    found = [*package.glob(NAMES_FILE), *package.glob(f"vendors/*/{NAMES_FILE}")]
    if len(found) != 1:
        raise NotFoundError(
            f"'{package}' must hold exactly one package that `opwright package` wrote"
        )
    return dict(json.loads(found[0].read_bytes()))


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


def _attributes(node: Node, in_package: bool) -> dict[str, Any]:
    if node.resumes:
        raise InvalidArgumentError(
            f"node '{node.name}' starts from the stream or the counts of a used op object, which "
            "a GraphDef cannot hold; make the node from a new one"
        )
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
    return protos


def export_graphdef(
    path: str | os.PathLike[str],
    graph: Subgraph,
    outputs: Mapping[str, Slot],
    package: str | os.PathLike[str] | None,
) -> None:
    op_names = _package_names(Path(package)) if package is not None else {}
    attributes = [_attributes(node, node.op.name in op_names) for node in graph.nodes]
    for value, constant in graph.sources:
        if constant is None and value.name in outputs:
            raise InvalidArgumentError(
                f"'{value.name}' names both an input and an output; rename one"
            )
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

    def add(name: str, op: str, inputs: list[Slot], attrs: Mapping[str, Any]) -> None:
        node = proto.node.add(name=name, op=op)
        for value in inputs:
            producer, _, index = value.name.partition(":")
            node.input.append(own_name(producer) + (f":{index}" if index not in ("", "0") else ""))
        for key in sorted(attrs):
            node.attr.add(key=key, value=attrs[key])

    for value, constant in graph.sources:
        dtype = {"dtype": attr_value("type", False, str(value.spec.dtype))}
        if constant is None:
            add(
                value.name,
                "Placeholder",
                [],
                dtype | {"shape": attr_value("shape", False, value.spec.to_ge()[1])},
            )
        else:
            add(
                own_name(value.name),
                "Const",
                [],
                dtype | {"value": attr_value("tensor", False, _tensor(constant))},
            )
    for node, attrs in zip(graph.nodes, attributes, strict=True):
        add(
            own_name(node.name),
            op_names.get(node.op.name, node.op.name),
            node.inputs,
            attrs,
        )
    for name, value in outputs.items():
        add(name, "Identity", [value], {"T": attr_value("type", False, str(value.spec.dtype))})
    write_output(Path(path), proto.SerializeToString(), "a GraphDef", partial(holds, "GraphDef"))
