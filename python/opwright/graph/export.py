"""A graph as a frozen TensorFlow GraphDef."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..codegen.device_tree import NAMES_FILE
from ..codegen.tensorflow_protos import DTYPE_NUMBERS, attr_value, message
from ..codegen.writer import write_atomically
from ..errors import InvalidArgumentError, NotFoundError
from ..runtime.dtypes import Array, name_of
from ..runtime.signature import Attr
from ..runtime.tensor_spec import GraphValue
from .nodes import Node, Subgraph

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
    tensor.dtype = DTYPE_NUMBERS[name_of(array.dtype)]
    tensor.tensor_shape.CopyFrom(attr_value("shape", False, array.shape).shape)
    if name_of(array.dtype) == "string":
        tensor.string_val.extend(
            x.encode() if isinstance(x, str) else x for x in array.ravel().tolist()
        )
    else:
        tensor.tensor_content = array.tobytes()
    return tensor


def _attributes(node: Node, in_package: bool) -> dict[str, Any]:
    values = dict(node.attrs)
    if node.state:
        path_attr, list_attr, numbers = node.state.inline_file()
        values |= {path_attr: b"", list_attr: numbers} if path_attr else {}
    protos = {}
    for name, value in values.items():
        attr = node.binding.op.attrs.get(name, Attr(name, "type"))
        if attr.depth > 1:
            raise InvalidArgumentError(
                f"node '{node.name}': a GraphDef cannot hold '{name}', a list of lists"
            )
        kind = "string" if attr.kind in ("enum", "bytes") else attr.kind
        value = _tensor(value) if kind == "tensor" else value
        # GE copies a framework's attributes by name.
        protos[attr.ge_name or name if in_package else name] = attr_value(
            kind, attr.depth > 0, value
        )
    return protos


def _refuse_twins(nodes: list[Node], attributes: list[dict[str, Any]]) -> None:
    first: dict[tuple[Any, ...], Node] = {}
    for node, protos in zip(nodes, attributes, strict=True):
        op = node.binding.op
        key = op.name, *(protos[name].SerializeToString() for name in sorted(protos))
        if op.stateful and (twin := first.setdefault(key, node)) is not node:
            raise InvalidArgumentError(
                f"nodes '{twin.name}' and '{node.name}' are both {op.name} with equal attributes, "
                "so a device would give them one state between them; vary seed2"
            )


def export_graphdef(
    path: str | os.PathLike[str],
    graph: Subgraph,
    outputs: Mapping[str, GraphValue],
    package: str | os.PathLike[str] | None,
) -> None:
    op_names = _package_names(Path(package)) if package is not None else {}
    attributes = [_attributes(node, node.binding.op.name in op_names) for node in graph.nodes]
    _refuse_twins(graph.nodes, attributes)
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

    def add(name: str, op: str, inputs: list[GraphValue], attrs: Mapping[str, Any]) -> None:
        node = proto.node.add(name=name, op=op)
        for value in inputs:
            producer, _, index = value.name.partition(":")
            node.input.append(own_name(producer) + (f":{index}" if index not in ("", "0") else ""))
        for key in sorted(attrs):
            node.attr.add(key=key, value=attrs[key])

    for value, constant in graph.sources:
        dtype = {"dtype": attr_value("type", False, str(value.dtype))}
        if constant is None:
            add(
                value.name,
                "Placeholder",
                [],
                dtype | {"shape": attr_value("shape", False, value.to_ge()[1])},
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
            op_names.get(node.binding.op.name, node.binding.op.name),
            node.inputs,
            attrs,
        )
    for name, value in outputs.items():
        add(name, "Identity", [value], {"T": attr_value("type", False, str(value.dtype))})
    write_atomically(Path(path), proto.SerializeToString())
