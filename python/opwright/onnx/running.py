"""opwright.onnx.run."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import _native
from ..codegen.onnx_files import (
    STANDARD_DOMAIN,
    domain_of,
    is_standard,
    label_of,
    nodes_in,
    onnx,
    opset_of,
    shape_of,
)
from ..errors import InvalidArgumentError, NotFoundError, OpError, did_you_mean
from ..model.dtypes import ONNX_NAMES
from ..runtime import arrays
from ..runtime.binding import Binding
from ..runtime.calling import recipe
from ..runtime.conventions import Flat
from ..runtime.dtypes import Array, name_of
from ..runtime.entry import Entry
from ..runtime.library import current_libraries
from ..runtime.state import OwnState
from .evaluator import DOMAIN, evaluate
from .models import Names, own_copy
from .nodes import Call, Catalogue, flat_inputs, mark, read_call


class _Step:
    """One of our nodes. As on a device, it has state of its own."""

    def __init__(self, label: str, entry: Entry[Any], call: Call) -> None:
        self._label, self._output_count = label, sum(map(len, call.outputs))
        state = OwnState(Binding(entry, call.attrs))
        self._call = _native.caller(recipe(state, Flat(entry.name)))

    def __call__(self, inputs: list[Any]) -> tuple[Array, ...]:
        try:
            outputs = self._call(inputs, None)
            if len(outputs) != self._output_count:
                cause = f"it has {self._output_count} outputs, but the op gives {len(outputs)}"
                raise InvalidArgumentError(cause)
        except OpError as error:
            raise type(error)(f"{self._label}: {error}") from None
        return tuple(map(_as_text, outputs))


def _as_text(array: Array) -> Array:
    """The evaluator's strings are str."""
    if array.dtype != object:
        return array
    texts = [item.decode(errors="surrogateescape") for item in array.flat]
    return np.array(texts, object).reshape(array.shape)


def _hand_over(model: Any, catalogue: Catalogue, entries: Mapping[int, Entry[Any]]) -> list[_Step]:
    """Replaces each of our nodes by one that calls a step."""
    steps, names, unknown = list[_Step](), Names(model), []
    for node in list(nodes_in(model)):
        label = label_of(node)
        if found := catalogue.find(domain_of(node), node.op_type):
            try:
                call = read_call(node, found[1], opset_of(model))
            except OpError as error:
                raise type(error)(f"{label}: {error}") from None
            outputs = [x or names.fresh("unused") for group in call.outputs for x in group]
            inputs = flat_inputs(call.op, call.inputs)
            node.CopyFrom(onnx.helper.make_node("Step", inputs, outputs, domain=DOMAIN))
            node.attribute.append(mark("index", len(steps)))
            steps.append(_Step(label, entries[id(call.op)], call))
        elif is_standard(node):
            node.domain = ""
        elif not onnx.defs.has(node.op_type, node.domain):
            unknown.append(f"{label} is no op of ONNX or of a loaded project{catalogue.hint(node)}")
    if unknown:
        raise NotFoundError(
            "\n".join([*unknown, "Load a node's project with opwright.load first."])
        )
    model.opset_import.add(domain=DOMAIN, version=1)
    for each in model.opset_import:
        each.domain = "" if domain_of(each) == STANDARD_DOMAIN else each.domain
    return steps


def _read_feed(value: Any, type: Any, sizes: dict[str, int]) -> Any:
    """Raises ValueError with the end of a sentence about the value."""
    if not type.HasField("tensor_type") or type.tensor_type.elem_type not in ONNX_NAMES:
        return value
    dtype, dims = ONNX_NAMES[type.tensor_type.elem_type], type.tensor_type.shape.dim
    given = arrays.read(value)
    if given.typed and name_of(given.array.dtype) != dtype:
        raise ValueError(f"is {name_of(given.array.dtype)}, but must be {dtype}")
    array = arrays.convert(given, dtype)
    pairs = zip(shape_of(type.tensor_type) or (), dims, strict=True)
    wanted = [dim.dim_param or "?" if size is None else size for size, dim in pairs]
    fits = len(wanted) == array.ndim and all(
        size == (sizes.setdefault(dim, size) if isinstance(dim, str) else dim)
        for size, dim in zip(array.shape, wanted, strict=True)
        if dim != "?"
    )
    if type.tensor_type.HasField("shape") and not fits:
        shown = (f"{dim}={sizes[dim]}" if dim in sizes else str(dim) for dim in wanted)
        raise ValueError(f"has shape {list(array.shape)}, but must be [{', '.join(shown)}]")
    return array


def _read_feeds(graph: Any, feeds: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(feeds, Mapping):
        raise InvalidArgumentError("feeds must be a mapping from the model's inputs to values")
    types, found, sizes = {x.name: x.type for x in graph.input}, {}, dict[str, int]()
    for name, value in feeds.items():
        if name not in types:
            hint = did_you_mean(str(name), list(types)) or f"; it has {list(types)}"
            raise InvalidArgumentError(f"the model has no input named {name!r}{hint}")
        try:
            found[name] = _read_feed(value, types[name], sizes)
        except ValueError as error:
            raise InvalidArgumentError(f"input {name!r} {error}") from None
    if missing := types.keys() - found.keys() - {x.name for x in graph.initializer}:
        raise InvalidArgumentError(f"nothing is fed to the model's inputs {sorted(missing)}")
    return found


def run_model(model: Any, feeds: Mapping[str, Any], take: Collection[str]) -> list[Array]:
    found = [
        (library.name, op)
        for library in current_libraries()
        for op in library.by_name.values()
        if isinstance(op, Entry)
    ]
    catalogue = Catalogue(((project, op.declaration) for project, op in found), take)
    copy = own_copy(model, catalogue)
    fed = _read_feeds(copy.graph, feeds)
    steps = _hand_over(copy, catalogue, {id(op.declaration): op for _, op in found})
    folder = Path(model).parent if isinstance(model, str | os.PathLike) else Path()
    try:
        onnx.load_external_data_for_model(copy, str(folder))
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise InvalidArgumentError(
            f"the model's external weights cannot be read: {error}"
        ) from None
    return evaluate(copy, steps, fed)
