"""ONNX models as files, and what is in them. It needs the `onnx` extra."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InvalidArgumentError, NotFoundError

try:
    import onnx as onnx
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "ONNX models need opwright's `onnx` extra: pip install onnx"
    ) from None

from google.protobuf.message import DecodeError
from onnx import inliner

KIND = "an ONNX model"
STANDARD_DOMAIN = "ai.onnx"


def domain_of(item: Any) -> str:
    """Of a node or an opset. The standard one has two spellings."""
    return str(item.domain or STANDARD_DOMAIN)


def opset_of(model: Any) -> int | None:
    imports = sorted(model.opset_import, key=lambda each: each.domain)
    return next((x.version for x in imports if domain_of(x) == STANDARD_DOMAIN), None)


def is_standard(node: Any) -> bool:
    return domain_of(node) == STANDARD_DOMAIN and onnx.defs.has(node.op_type)


def subgraphs(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        yield from (*attribute.graphs, *[attribute.g] * attribute.HasField("g"))


def graphs_in(graph: Any) -> Iterator[Any]:
    """It, and every subgraph within it."""
    yield graph
    for inner in (inner for node in graph.node for inner in subgraphs(node)):
        yield from graphs_in(inner)


def nodes_in(model: Any) -> Iterator[Any]:
    return (node for graph in graphs_in(model.graph) for node in graph.node)


def label_of(node: Any) -> str:
    """For a message. Nodes need no names."""
    name = node.name or next(filter(None, node.output), "")
    return f"node {name!r} ({domain_of(node)}::{node.op_type})"


def _damage_in(graph: Any, outer: set[str]) -> Iterator[str]:
    known = outer | {x.name for x in (*graph.input, *graph.initializer)}
    known |= {x.values.name for x in graph.sparse_initializer}
    for node in graph.node:
        texts = (node.name, node.op_type, node.domain, *node.input, *node.output)
        if not all(isinstance(x, str) for x in (*texts, *(a.name for a in node.attribute))):
            yield "a node has a name that is not UTF-8"
            return
        for name in (name for name in node.input if name and name not in known):
            yield f"{label_of(node)} reads {name!r}, which nothing before it gives"
        for inner in subgraphs(node):
            yield from _damage_in(inner, known)
        known.update(node.output)
    yield from (f"nothing gives output {x.name!r}" for x in graph.output if x.name not in known)


def damage_in(model: Any) -> str | None:
    """Unlike onnx's checker, this takes custom nodes in any domain."""
    if not model.graph.output:
        return "it has no graph with an output"
    if not model.opset_import:
        return "it imports no opset, so it may have been cut short"
    if opset_of(model) is None and any(map(is_standard, nodes_in(model))):
        return "it has standard nodes, but imports no version of them"
    return next(_damage_in(model.graph, set()), None)


def read_model(path: Path) -> Any:
    """Without its external data."""
    try:
        model = onnx.load_model(path, "protobuf", load_external_data=False)
    except FileNotFoundError:
        raise NotFoundError(f"'{path}' does not exist") from None
    except DecodeError:
        with path.open("rb") as file:
            start = file.read(64)
        cause = "it is damaged, cut short or of another format"
        if start.startswith(b"version https://git-lfs"):
            cause = "it is a Git LFS pointer; run `git lfs pull`"
        elif start.startswith(b"PK"):
            cause = "it is a ZIP archive, as a PyTorch checkpoint is"
        raise InvalidArgumentError(f"'{path}' is not {KIND}: {cause}") from None
    if damage := damage_in(model):
        raise InvalidArgumentError(f"'{path}' is not a valid ONNX model: {damage}")
    return model


def is_model(path: Path) -> bool:
    try:
        return bool(onnx.load_model(path, "protobuf", load_external_data=False).graph.output)
    except DecodeError:
        return False


def _inline(model: Any, functions: Mapping[tuple[str, str], Any]) -> Any:
    # The inliner drops an attribute that a call leaves to the function's default.
    for node in nodes_in(model):
        function, stated = (
            functions.get((node.domain, node.op_type)),
            {x.name for x in node.attribute},
        )
        node.attribute.extend(
            x for x in (function.attribute_proto if function else ()) if x.name not in stated
        )
    try:
        return inliner.inline_selected_functions(model, list(functions))
    except (RuntimeError, onnx.checker.ValidationError) as error:
        raise InvalidArgumentError(f"the model's functions cannot be inlined: {error}") from None


def with_functions_inlined(model: Any, kept: Collection[tuple[str, str]] = ()) -> Any:
    """Calls of the functions in `kept`, by domain and name, stay as custom nodes."""
    left = {(x.domain, x.name): x for x in model.functions if (x.domain, x.name) not in kept}
    while left:
        # Callers first, so that each call has its final attributes by its own turn.
        bodies = (graph for function in left.values() for graph in graphs_in(function))
        called = {(node.domain, node.op_type) for graph in bodies for node in graph.node}
        if not (outermost := {key: x for key, x in left.items() if key not in called}):
            raise InvalidArgumentError("the model's functions call each other in a circle")
        model, left = _inline(model, outermost), {k: x for k, x in left.items() if k in called}
    del model.functions[:]
    return model


def shape_of(type: Any) -> list[int | None] | None:
    """For a TypeProto.Tensor."""
    sizes = (dim.dim_value if dim.HasField("dim_value") else -1 for dim in type.shape.dim)
    return [size if size >= 0 else None for size in sizes] if type.HasField("shape") else None


def tensors_in(model: Any) -> Iterator[Any]:
    for graph in graphs_in(model.graph):
        yield from graph.initializer
        for attribute in (attribute for node in graph.node for attribute in node.attribute):
            yield from (*attribute.tensors, *[attribute.t] * attribute.HasField("t"))


def tensor_types(model: Any) -> dict[str, Any]:
    """Each value's TypeProto.Tensor, as far as the model states it or ONNX can infer it."""
    with suppress(onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        model = onnx.shape_inference.infer_shapes(model)
    found = {}
    for graph in graphs_in(model.graph):
        for tensor in graph.initializer:
            type = onnx.helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
            found[tensor.name] = type.tensor_type
        values = (*graph.input, *graph.value_info, *graph.output)
        found |= {x.name: x.type.tensor_type for x in values if x.type.tensor_type.elem_type}
    return found
