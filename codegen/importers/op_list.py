"""TensorFlow's OpList, in binary or as text."""

import re
import struct
from collections import Counter
from pathlib import Path
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from ...model import UNKNOWN_RANK, Attr, Op, Port, TypeVariable, Value
from ..diagnostics import Location, problem, read_bytes, read_text
from ..names import snake_case
from ..tensorflow_protos import VALUE_FIELDS, dtype_numbers, message
from .found import Definition, Found

_KEPT = {"name", "input_arg", "output_arg", "attr", "summary", "description", "is_stateful"}


def _dtype(number: int) -> str:
    for name, known in dtype_numbers().items():
        if known == number:
            return name
    raise ValueError(f"dtype number {number} is unknown")


def _shortest(value: float) -> float:
    """The shortest decimal that is the same float32."""
    packed = struct.pack("f", value)
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next(
        (d for d in decimals if abs(d) <= 3.4028235e38 and struct.pack("f", d) == packed), value
    )


def _value(kind: str, item: Any) -> Value:
    match kind:
        case "string":
            return str(item.decode())
        case "float":
            return _shortest(item)
        case "type":
            return _dtype(item)
        case "shape":
            return UNKNOWN_RANK if item.unknown_rank else tuple(dim.size for dim in item.dim)
        case "tensor" | "func":
            return text_format.MessageToString(item, as_one_line=True)
    return bool(item) if kind == "bool" else int(item)


def _attr(proto: Any) -> Attr:
    match = re.fullmatch(r"list\((\w+)\)", proto.type)
    kind = match[1] if match else proto.type
    if kind not in VALUE_FIELDS:
        raise ValueError(f"attribute '{proto.name}' has the unknown type '{proto.type}'")

    def listed(holder: Any) -> tuple[Value, ...]:
        return tuple(_value(kind, item) for item in getattr(holder.list, VALUE_FIELDS[kind]))

    default: Value | None = None
    if proto.HasField("default_value"):
        holder = proto.default_value
        default = listed(holder) if match else _value(kind, getattr(holder, VALUE_FIELDS[kind]))
    minimum = proto.minimum if proto.has_minimum else None
    allowed = listed(proto.allowed_values)
    return Attr(
        proto.name,
        proto.name,
        kind,
        int(bool(match)),
        default,
        default,
        minimum,
        allowed,
        proto.description.strip(),
    )


def _port(proto: Any) -> Port:
    variable = proto.type_attr or proto.type_list_attr or None
    return Port(
        name=proto.name,
        ge_name=proto.name,
        dtypes=() if variable else (_dtype(proto.type),),
        variable=variable,
        count=proto.number_attr or None,
        ref=proto.is_ref,
        doc=proto.description.strip(),
    )


def _op(proto: Any) -> Op:
    inputs, attrs = tuple(map(_port, proto.input_arg)), list(map(_attr, proto.attr))
    # Exporting puts the type variables last, so only those that are last can become one.
    inferred = {port.variable for port in inputs}
    types: list[TypeVariable] = []
    while attrs and (last := attrs[-1]).name in inferred and last.type == "type":
        if last.default is not None or last.doc:
            break
        types.insert(0, TypeVariable(last.name, tuple(map(str, attrs.pop().allowed))))
    name = re.sub("^_+", "_", proto.name).replace(">", "")
    return Op(
        name=name,
        snake_name=snake_case(name),
        tensorflow_name=proto.name if proto.name != name else None,
        doc=f"{proto.summary.strip()}\n\n{proto.description.strip()}".strip(),
        stateful=proto.is_stateful,
        kernel=False,
        types=tuple(types),
        inputs=inputs,
        attrs=tuple(attrs),
        outputs=tuple(map(_port, proto.output_arg)),
    )


def read_op_list(path: Path, found: Found, is_text: bool) -> None:
    op_list = message("OpList")
    lines: dict[str, int] = {}
    try:
        if is_text:
            text = read_text(path)
            text_format.Parse(text, op_list, allow_unknown_field=True)
            for number, line in enumerate(text.split("\n"), 1):
                for name in re.findall(r'\bname: *"(\w+)"', line):
                    lines.setdefault(name, number)
        else:
            op_list.ParseFromString(read_bytes(path))
    except text_format.ParseError as error:
        where = Location(str(path), error.GetLine() or 1, error.GetColumn() or 1)
        raise problem(where, f"not a TensorFlow OpList: {str(error)[:200]}") from None
    except DecodeError, RecursionError, ValueError:
        message_text = (
            "not a binary TensorFlow OpList; name a text one .pbtxt, a header .h, and "
            "msopgen's file .json"
        )
        raise problem(Location(str(path)), message_text) from None
    dropped: Counter[str] = Counter()
    for proto in op_list.op:
        where = Location(str(path), lines.get(proto.name, 1))
        dropped.update({field.name for field, _ in proto.ListFields()} - _KEPT)
        with found.reading(proto.name):
            try:
                op = _op(proto)
            except ValueError as error:
                raise problem(where, str(error)) from None
            if op.tensorflow_name:
                found.repair(
                    op.name,
                    where,
                    f"'{proto.name}' cannot be an identifier, and is kept only for export",
                )
            found.definitions.append(Definition(op, where))
    for field, count in sorted(dropped.items()):
        found.repair("", Location(str(path)), f"not kept: {field}, which {count} op(s) set")
