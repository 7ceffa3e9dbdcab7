"""A registry as TensorFlow's OpList."""

from collections.abc import Iterator
from typing import Any

from ...model import ANY_COUNT, Attr, Op, Port
from ...model.dtypes import NAMED_SETS, expand
from .. import tensorflow_protos as protos
from ..names import count_attribute
from .target import Job

PRODUCT = "OpDef"
PATH = "ops.pb"


def _known(dtypes: tuple[str, ...], owner: str) -> tuple[str, ...]:
    # Some of TensorFlow's own lists repeat a dtype, and must come back as they were.
    listed = expand(dtypes) if NAMED_SETS.keys() & dtypes else dtypes
    known = tuple(dtype for dtype in listed if dtype in protos.dtype_numbers())
    if dtypes and not known:
        raise ValueError(f"TensorFlow has none of the dtypes of '{owner}'")
    return known


def _add_attr(proto: Any, attr: Attr) -> None:
    kind = "string" if attr.kind in ("enum", "bytes") else attr.kind
    if kind not in protos.VALUE_FIELDS or attr.depth > 1:
        raise ValueError(f"attribute '{attr.name}' is of type {attr.type}")
    if attr.optional:
        raise ValueError(f"attribute '{attr.name}' is optional")
    added = proto.attr.add(
        name=attr.name, type=f"list({kind})" if attr.depth else kind, description=attr.doc
    )
    if attr.default is not None:
        try:
            added.default_value.CopyFrom(protos.attr_value(kind, attr.depth > 0, attr.default))
        except KeyError, ValueError:
            raise ValueError(f"TensorFlow cannot state the default of '{attr.name}'") from None
    if attr.minimum is not None:
        added.has_minimum, added.minimum = True, attr.minimum
    # An enum matches in any letter case, which allowed values would forbid.
    if attr.allowed and attr.kind != "enum":
        allowed = (
            _known(tuple(map(str, attr.allowed)), attr.name) if kind == "type" else attr.allowed
        )
        added.allowed_values.CopyFrom(protos.attr_value(kind, True, allowed))


def _op_def(op: Op) -> Any:
    if op.graphs:
        raise ValueError(f"'{op.graphs[0].name}' is a subgraph")
    summary, _, description = op.doc.partition("\n\n")
    proto = protos.message("OpDef")
    proto.name, proto.summary, proto.description = (
        op.tensorflow_name or op.name,
        summary,
        description,
    )
    proto.is_stateful = op.stateful
    variables = {variable.name: variable.dtypes for variable in op.types}

    def add_port(args: Any, port: Port, prefix: str) -> None:
        if port.optional or port.count == ANY_COUNT:
            raise ValueError(
                f"'{port.name}' is {'optional' if port.optional else 'a list with no count'}"
            )
        count = count_attribute(port.name) if port.loop else port.count
        arg = args.add(name=port.name, description=port.doc, is_ref=port.ref, number_attr=count)
        if op.is_type_list(port):
            arg.type_list_attr = port.variable
        elif port.variable:
            arg.type_attr = port.variable
        elif len(dtypes := _known(port.dtypes, port.name)) == 1:
            arg.type = protos.dtype_numbers()[dtypes[0]]
        else:
            # TensorFlow needs a variable for every choice of dtype.
            arg.type_attr = prefix + port.name
            variables[arg.type_attr] = dtypes

    for port in op.inputs:
        add_port(proto.input_arg, port, "T_")
    for port in op.outputs:
        add_port(proto.output_arg, port, "T_out_")
    for attr in (
        *op.attrs,
        *(Attr(count_attribute(port.name), minimum=0) for port in op.outputs if port.loop),
        *(Attr(name, name, "type", allowed=dtypes) for name, dtypes in variables.items()),
    ):
        _add_attr(proto, attr)
    return proto


def obstacles(op: Op) -> Iterator[str]:
    try:
        _op_def(op)
    except ValueError as obstacle:
        yield str(obstacle)


def files(job: Job) -> dict[str, bytes]:
    op_list = protos.message("OpList")
    op_list.op.extend(map(_op_def, job.ops))
    return {PATH: op_list.SerializeToString()}
