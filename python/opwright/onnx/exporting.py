"""opwright.onnx.export: PyTorch's own exporter, told how to write each of our ops."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx_ir as ir
import torch
from onnxscript import opset18
from torch.onnx._internal.exporter import _core

from ..codegen.onnx_files import KIND, is_model
from ..codegen.writer import refuse_other_kind
from ..errors import op_error_behind
from ..model.dtypes import ONNX_NAMES, ONNX_NUMBERS
from ..pytorch.namespace import registrations
from ..pytorch.operator import Operator
from ..pytorch.tensors import NAMES
from ..runtime import plans
from ..runtime.binding import bind
from ..runtime.library import current_libraries
from ..runtime.tensor_spec import TensorSpec
from .nodes import OPSET, attributes_of, flat_inputs, own_state_mark

_TORCH_DTYPES = {number: getattr(torch, name, None) for number, name in ONNX_NAMES.items()}


def _spec_of(value: Any) -> TensorSpec:
    sizes = value.shape and [size if isinstance(size, int) else None for size in value.shape]
    return TensorSpec(ONNX_NAMES[value.dtype], None if value.shape is None else sizes or ())


def _sizes_as_value(sizes: Any, dtype: str) -> Any:
    """`sizes` is an integer or a list of them, each a number or a value of the graph."""
    if not isinstance(sizes, Sequence):
        value = sizes if isinstance(sizes, ir.Value) else opset18.Constant(value_int=sizes)
    elif any(isinstance(size, ir.Value) for size in sizes):
        parts = (opset18.Reshape(_sizes_as_value(size, "int64"), [1]) for size in sizes)
        value = opset18.Concat(*parts, axis=0)
    else:
        value = opset18.Constant(value=ir.tensor(list(sizes), ir.DataType.INT64))
    return value if dtype == "int64" else opset18.Cast(value, to=ONNX_NUMBERS[dtype])


def _inputs(operator: Operator, is_sized: bool, arguments: Sequence[Any]) -> Iterator[Any]:
    """For each port: its values in the graph, and what the runtime is to be told of them."""
    stand_ins = [
        torch.empty(0, dtype=_TORCH_DTYPES[x.dtype]) if isinstance(x, ir.Value) else None
        for x in (x[0] if isinstance(x, Sequence) and x else x for x in arguments)
    ]
    for port, given in zip(operator.inputs, operator.sort(arguments).inputs, strict=True):
        if given is None:
            yield [], None
        elif port.is_list:
            yield list(given), list(map(_spec_of, given))
        elif not is_sized or port not in operator.sizes:
            spec, dtype = _spec_of(given), NAMES[port.dtype_for(_TORCH_DTYPES[given.dtype])]
            cast = given if spec.dtype == dtype else opset18.Cast(given, to=ONNX_NUMBERS[dtype])
            yield [cast], TensorSpec(dtype, spec.shape)
        else:
            sized = {each.at for each in operator.sizes}
            typed = [None if at in sized else x for at, x in enumerate(stand_ins)]
            dtype = operator.dtype_of_sizes(port, typed)
            known = TensorSpec(dtype, [len(given)] if isinstance(given, Sequence) else [])
            if operator.holds_sizes(port, given):
                known = operator.array_of_sizes(port, given, dtype)
            yield [_sizes_as_value(given, dtype)], known


def _translation(operator: Operator, is_sized: bool, serials: Iterator[int]) -> Callable[..., Any]:
    op = operator.declaration

    def translate(*arguments: Any) -> Any:
        given = operator.sort(arguments).attrs
        # The exporter has put ONNX's numbers for the dtypes.
        for name in (attr.name for attr in op.given_attrs if attr.type == "type"):
            given[name] = ONNX_NAMES.get(given[name])
        ports, binding = list(_inputs(operator, is_sized, arguments)), bind(operator.entry, given)
        inputs, groups = [values for values, _ in ports], binding.group([x for _, x in ports])
        counts = plans.infer(binding, groups).counts
        protos = attributes_of(op, binding.all_attrs(groups), [*map(len, inputs), *counts])
        protos += [own_state_mark(next(serials))] * op.stateful
        node = ir.Node(
            operator.project,
            op.name,
            flat_inputs(op, inputs, None),
            [ir.serde.deserialize_attribute(proto) for proto in protos],
            num_outputs=sum(counts),
            version=1,
        )
        _core.current_tracer.nodes.append(node)
        if len(op.outputs) == 1 and not op.is_list(op.outputs[0]):
            return node.outputs[0]
        if len(op.outputs) == 1 or not any(map(op.is_list, op.outputs)):
            return list(node.outputs)
        # The exporter takes no list within a list. Its optimiser removes these sequences again.
        remaining = iter(node.outputs)
        return [
            opset18.SequenceConstruct(*itertools.islice(remaining, count))
            if op.is_list(port)
            else next(remaining)
            for port, count in zip(op.outputs, counts, strict=True)
        ]

    return translate


@contextmanager
def _without_effects() -> Iterator[None]:
    """The exporter cannot write them. Each node has its own state, and so needs no order."""
    try:
        for each in registrations.values():
            each.keep_calls_in_order(False)
        yield
    finally:
        for each in registrations.values():
            each.keep_calls_in_order(True)


def export_module(
    module: Any, args: Any, path: str | os.PathLike[str], options: Mapping[str, Any]
) -> None:
    refuse_other_kind(Path(path), KIND, is_model)
    # A module may be the first to use a library's wrappers.
    for library in current_libraries():
        library.publish_to_torch()
    serials, settings = itertools.count(), {"opset_version": OPSET, "verbose": False, **options}
    table = {
        overload: _translation(each.operator, key != "default", serials)
        for each in registrations.values()
        for key, overload in each.overloads.items()
    } | (settings.pop("custom_translation_table", None) or {})
    external_data = settings.pop("external_data", None)
    try:
        with _without_effects():
            program = torch.onnx.export(
                module, args, dynamo=True, custom_translation_table=table, **settings
            )
    except torch.onnx.OnnxExporterError as error:
        if ours := op_error_behind(error):
            raise ours from None
        raise
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    program.save(path, external_data=external_data)
