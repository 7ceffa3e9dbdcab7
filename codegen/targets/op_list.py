"""A registry as TensorFlow's OpList."""

from typing import Any

from google.protobuf import text_format

from ..dtypes import NAMED_SETS, expand
from ..model import ANY_COUNT, Attr, Op, Port, Registry
from ..tensorflow_protos import DTYPE_NUMBERS, VALUE_FIELDS, attr_value, message


def _known(dtypes: tuple[str, ...], owner: str) -> tuple[str, ...]:
    # Some of TensorFlow's own lists repeat a dtype, and must come back as they were.
    listed = expand(dtypes) if NAMED_SETS.keys() & dtypes else dtypes
    known = tuple(dtype for dtype in listed if dtype in DTYPE_NUMBERS)
    if dtypes and not known:
        raise ValueError(f"TensorFlow has none of the dtypes of '{owner}'")
    return known


def _add_attr(proto: Any, attr: Attr) -> None:
    kind = "string" if attr.kind in ("enum", "bytes") else attr.kind
    if kind not in VALUE_FIELDS or attr.depth > 1:
        raise ValueError(f"attribute '{attr.name}' is of type {attr.type}")
    added = proto.attr.add(
        name=attr.name, type=f"list({kind})" if attr.depth else kind, description=attr.doc
    )
    if attr.default is not None:
        try:
            added.default_value.CopyFrom(attr_value(kind, attr.depth > 0, attr.default))
        except (KeyError, text_format.ParseError):
            raise ValueError(f"TensorFlow cannot state the default of '{attr.name}'") from None
    if attr.minimum is not None:
        added.has_minimum, added.minimum = True, attr.minimum
    # An enum matches in any letter case, which allowed values would forbid.
    if attr.allowed and attr.kind != "enum":
        allowed = (
            _known(tuple(map(str, attr.allowed)), attr.name) if kind == "type" else attr.allowed
        )
        added.allowed_values.CopyFrom(attr_value(kind, True, allowed))


def _op_def(op: Op) -> Any:
    if op.graphs:
        raise ValueError(f"'{op.graphs[0].name}' is a subgraph")
    summary, _, description = op.doc.partition("\n\n")
    proto = message("OpDef")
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
        arg = args.add(
            name=port.name, description=port.doc, is_ref=port.ref, number_attr=port.count
        )
        if op.is_type_list(port):
            arg.type_list_attr = port.variable
        elif port.variable:
            arg.type_attr = port.variable
        elif len(dtypes := _known(port.dtypes, port.name)) == 1:
            arg.type = DTYPE_NUMBERS[dtypes[0]]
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
        *(Attr(name, name, "type", allowed=dtypes) for name, dtypes in variables.items()),
    ):
        _add_attr(proto, attr)
    return proto


def to_op_list(registry: Registry, skipped: list[str]) -> bytes:
    op_list = message("OpList")
    for op in registry.ops:
        try:
            op_list.op.append(_op_def(op))
        except ValueError as obstacle:
            skipped.append(f"{op.name}: no OpDef, because {obstacle}")
    return bytes(op_list.SerializeToString())
