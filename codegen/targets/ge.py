"""The REG_OP prototype, and the InferShape that GE calls."""

from collections.abc import Iterable, Iterator

from ...model import Attr, Op, Port, Value
from ...model.analysis import Need, chosen_sizes, names_in, rules_of, value_inputs
from ...model.dtypes import DTYPES, NAMED_SETS, expand
from ...model.expressions import Role
from ..names import absent_mark, count_attribute, cpp_name
from ..rendering import render
from . import cpp
from .layout import WIDTH, packed, paragraphs
from .target import Job

PRODUCT = "GE prototype"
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
# What GetAttr and SetAttr take for each kind.
ATTR_ELEMENTS = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "string": "ge::AscendString",
    "enum": "ge::AscendString",
    "type": "ge::DataType",
    "shape": "std::vector<int64_t>",
}
DOC_SECTIONS = {"inputs": "Inputs", "attrs": "Attributes", "outputs": "Outputs"}


def dtype_names(dtypes: Iterable[str]) -> list[str]:
    return [name for dtype in expand(dtypes) if (name := DTYPES[dtype].ge)]


def length_attribute(op: Op, port: Port) -> str:
    """The attribute of GE's node that holds the length of a list of tensors."""
    attr = op.attrs_by_name.get(port.count or "")
    return attr.ge_name if attr else count_attribute(port.name)


def _leaves(value: Value | None) -> Iterator[Value]:
    if isinstance(value, tuple):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield value


def obstacles(op: Op) -> Iterator[str]:
    if obstacle := _first_obstacle(op):
        yield obstacle


def _first_obstacle(op: Op) -> str | None:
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


def _clauses(op: Op) -> list[str]:
    found = [_port(op, port, "INPUT") for port in op.inputs]
    found += [_port(op, port, "OUTPUT") for port in op.outputs]
    found += [f".{'DYNAMIC_' * graph.is_list}GRAPH({graph.name})" for graph in op.graphs]
    # REG_OP has no form for one that may be absent. A node keeps an undeclared one all the same.
    for attr in (attr for attr in op.attrs if not attr.optional):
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


def _doc_lines(op: Op) -> list[str]:
    """The lines of the Doxygen comment, each with its leading star."""
    blocks = [[f"@brief {op.doc}"]] if op.doc else []
    for section, title in DOC_SECTIONS.items():
        entries = []
        for item in getattr(op, section):
            shaped = isinstance(item, Port) and item.dims is not None
            text = f"{item.declaration}. {item.doc}".strip() if shaped else item.doc
            if isinstance(item, Attr) and item.optional:
                text = f"optional {item.type}, which a node may lack. {text}".strip()
            if text:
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


def _describe_inputs(op: Op) -> Iterator[str]:
    needs = value_inputs(op)
    for port in op.inputs:
        arguments = f'("{port.ge_name}", in.{cpp_name(port.name)});'
        if port.optional:
            mark = f'"{absent_mark(port.ge_name)}"'
            listed = f'"{port.ge_name}"', mark, f"in.{cpp_name(port.name)}"
            yield packed("inference.DescribeOptional(", listed, ");")
        else:
            yield f"inference.Describe{arguments}"
        if port.name in needs:
            method = "DependOn" if needs[port.name] is Need.DEPENDENCY else "ReadConstant"
            yield f"inference.{method}{arguments}"


def _publish_outputs(op: Op) -> list[str]:
    return [
        f'inference.Publish("{port.ge_name}", out.{cpp_name(port.name)}'
        + (", /*depends_on_data=*/true);" if chosen_sizes(port) else ");")
        for port in op.outputs
    ]


def _unread_lists(op: Op) -> list[Attr]:
    if op.shape_function or not (cpp.needs_stamp(op) or cpp.may_have_long_attrs(op)):
        return []
    read = names_in(rules_of(op), Role.ATTR)
    lists = (a for a in op.attrs if a.depth and a.kind != "type" and a.name not in read)
    return [attr for attr in lists if attr.minimum is None and not attr.allowed]


def files(job: Job) -> dict[str, str]:
    found = {}
    for op in job.ops:
        shared = {"op": op, "ge_type": job.ge_name(op)}
        found[f"op_proto/{op.snake_name}.h"] = render(
            "prototype.h", op.source, **shared, doc=_doc_lines(op), clauses=_clauses(op)
        )
        if op.has_shape_rule:
            found[f"op_proto/{op.snake_name}.cc"] = render(
                "infer_shape.cc",
                op.source,
                **shared,
                cpp=cpp,
                unread_lists=_unread_lists(op),
                inputs=_describe_inputs(op),
                outputs=_publish_outputs(op),
            )
    return found
