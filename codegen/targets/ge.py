"""The REG_OP prototype, its InferShape registration and its TensorFlow mapping."""

from collections.abc import Iterable, Iterator

from ..dtypes import DTYPES, NAMED_SETS, expand
from ..model import Attr, Op, Port, Value
from ..names import cpp_name
from . import cpp
from .layout import WIDTH, packed, paragraphs

ATTR_TYPES = {
    "int": "Int",
    "float": "Float",
    "bool": "Bool",
    "string": "String",
    "type": "Type",
    "tensor": "Tensor",
    "bytes": "Bytes",
    "named_attrs": "NamedAttrs",
}
# GE has no kinds of their own for these.
_STAND_INS = {"enum": "String", "shape": "ListInt"}
DOC_SECTIONS = {"inputs": "Inputs", "attrs": "Attributes", "outputs": "Outputs"}


def dtype_names(dtypes: Iterable[str]) -> list[str]:
    return [name for dtype in expand(dtypes) if (name := DTYPES[dtype].ge)]


def _leaves(value: Value | None) -> Iterator[Value]:
    if isinstance(value, tuple):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield value


def obstacle(op: Op) -> str | None:
    """Why REG_OP cannot state this op, if it cannot."""
    for port in op.ports:
        if port.ref or op.is_type_list(port):
            return f"'{port.name}' is a {'ref' if port.ref else 'list of mixed dtypes'}"
        if (dtypes := op.dtypes_of(port)) and not dtype_names(dtypes):
            return f"GE has none of the dtypes of '{port.name}'"
    for attr in op.attrs:
        if attr.kind == "func" or attr.type == "list[bytes]":
            return f"attribute '{attr.name}' is of type {attr.type}"
        for value in _leaves(attr.ge_default):
            opaque = attr.kind in ("tensor", "named_attrs") and value != ""
            if opaque or (attr.kind == "type" and not DTYPES[str(value)].ge):
                return f"GE cannot state the default of attribute '{attr.name}'"
    return None


def _clause(opening: str, members: tuple[str, ...]) -> str:
    if (len(members) == 1 and members[0] in NAMED_SETS) or not members:
        return f"{opening}TensorType::{members[0] if members else 'ALL'}())"
    return packed(opening + "TensorType({", dtype_names(members), "}))", indent=4)


def _port(op: Op, port: Port, macro: str) -> str:
    prefix = "DYNAMIC_" if port.count else "OPTIONAL_" * port.optional
    opening = f".{prefix}{macro}({port.ge_name}, "
    for variable in op.types:
        if variable.name == port.variable:
            return (
                f'{opening}"{variable.name}")'
                if variable.ge_named
                else _clause(opening, variable.dtypes)
            )
    return _clause(opening, op.dtypes_of(port) if port.variable else port.dtypes)


def _default(attr: Attr, value: Value) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(_default(attr, item) for item in value) + "}"
    if isinstance(value, float):
        return cpp.real(value)
    if not isinstance(value, str):
        return cpp.attr_value(attr, value)
    if attr.kind == "bytes":
        return "{" + ", ".join(map(str, value.encode())) + "}"
    if attr.kind in ("tensor", "named_attrs"):
        return ATTR_TYPES[attr.kind] + "()"
    return str(DTYPES[value].ge) if attr.kind == "type" else cpp.string(value)


def clauses(op: Op) -> list[str]:
    found = [_port(op, port, "INPUT") for port in op.inputs]
    found += [_port(op, port, "OUTPUT") for port in op.outputs]
    found += [f".{'DYNAMIC_' * graph.is_list}GRAPH({graph.name})" for graph in op.graphs]
    for attr in op.attrs:
        kind = "List" * attr.depth + (ATTR_TYPES | _STAND_INS)[attr.kind]
        if attr.ge_default is None:
            found.append(f".REQUIRED_ATTR({attr.ge_name}, {kind})")
        else:
            found.append(f".ATTR({attr.ge_name}, {kind}, {_default(attr, attr.ge_default)})")
    for variable in op.types:
        opening = f".DATATYPE({variable.name}, "
        if variable.promotes:
            found.append(
                packed(opening + "Promote({", map(cpp.string, variable.promotes), "}))", 4)
            )
        elif variable.ge_named:
            found.append(_clause(opening, variable.dtypes))
    return found


def doc_lines(op: Op) -> list[str]:
    """The lines of the Doxygen comment, each with its leading star."""
    blocks = [[f"@brief {op.doc}"]] if op.doc else []
    for section, title in DOC_SECTIONS.items():
        entries = []
        for item in getattr(op, section):
            shaped = isinstance(item, Port) and item.dims is not None
            if text := f"{item.declaration}. {item.doc}".strip() if shaped else item.doc:
                entries.append(f"@li {item.ge_name}: {text}")
        if entries:
            blocks.append([f"@par {title}:", *entries])
    if op.require:
        blocks.append(["@attention Constraints:", *(f"@li {r.rule.text}" for r in op.require)])
    text = "\n\n".join("\n".join(block) for block in blocks)
    # An imported comment keeps its lines, so that importing this one gives it back.
    width = WIDTH - 3 if op.has_shape_rule else len(text)
    return (
        [f" * {cpp.inert(line)}".rstrip() for line in paragraphs(text, width, "    ")]
        if text
        else []
    )


def describe_inputs(op: Op) -> list[str]:
    found = []
    for port in op.inputs:
        arguments = f'("{port.ge_name}", in.{cpp_name(port.name)});'
        found.append(f"inference.Describe{'Optional' * port.optional}{arguments}")
        if port.holds_shape:
            found.append(f"inference.ReadValues{arguments}")
    return found


def publish_outputs(op: Op) -> list[str]:
    return [
        f'inference.Publish("{port.ge_name}", out.{cpp_name(port.name)}'
        + (", /*depends_on_data=*/true);" if port.bounded_axes else ");")
        for port in op.outputs
    ]


def unread_lists(op: Op) -> list[Attr]:
    """List attributes that no check reads. They can be long, so InferShape does not copy them."""
    exprs = [dim for port in op.ports for dim in port.dims or ()]
    exprs += [bound for _, bound in op.bounded] + [requirement.rule for requirement in op.require]
    read = {part.value for expr in exprs for part in expr.walk() if part.op == "attr"}
    unread = (a for a in op.attrs if a.type in ("list[int]", "list[float]") and a.name not in read)
    return [] if op.shape_function else [a for a in unread if a.minimum is None and not a.allowed]


def dynamic_ports(op: Op) -> list[str]:
    """What GE needs to size the lists of a TensorFlow node."""
    ge_names = {attr.name: attr.ge_name for attr in op.attrs}
    return [
        f'{{{side}, "{port.ge_name}", {len(port.ge_name)}, "{count}", {len(count)}}}'
        for side, ports in (("kInput", op.inputs), ("kOutput", op.outputs))
        for port in ports
        if (count := ge_names.get(port.count or ""))
    ]
