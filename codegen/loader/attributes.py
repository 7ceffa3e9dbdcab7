"""An attribute's declaration."""

import math
import re
import struct
from collections.abc import Iterable

from ...model import ATTR_KINDS, UNKNOWN_RANK, Attr, FileReader, Value
from ...model.dtypes import DTYPES, NAMED_SETS
from .. import vendor
from ..diagnostics import Problems, excerpt, problem, suggest
from ..names import camel_case
from .source import INT64
from .yaml_tree import Node, parse_yaml

KEYS = ("type", "default", "min", "allowed", "doc", "ge", "python_name", "reader")
READER_KEYS = ("function", "into")
GE_KEYS = ("name", "default", "required")

_FUNCTION = re.compile(r"([\w-]+(/[\w-]+)*\.py|\w+(\.\w+)*):\w+", re.ASCII)
_TYPE = re.compile(r"((?:list\[)*)(\w+)(\[[^\[\]]*\])?(\]*)")
_INT = re.compile(r"[-+]?(0x[0-9a-fA-F]{1,20}|[0-9]{1,30})")
_FLOAT = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|\.?inf|\.?nan)")


def read_int(node: Node, what: str) -> int:
    text = node.text(what)
    if not _INT.fullmatch(text) or (value := int(text, 16 if "x" in text else 10)) not in INT64:
        raise problem(node.where, f"{what} must be an integer of 64 bits, but is {excerpt(text)}")
    return value


def _read_float(node: Node, what: str) -> float:
    text = node.text(what)
    if not _FLOAT.fullmatch(text):
        raise problem(node.where, f"{what} must be a number, but is {excerpt(text)}")
    value = float(text.replace(".inf", "inf").replace(".nan", "nan"))
    try:
        struct.pack("<f", value if math.isfinite(value) or text[-1] in "fn" else 1e300)
    except OverflowError:
        raise problem(node.where, f"{what} is {text}, which overflows float32") from None
    return value


def suggest_dtype(name: str, known: Iterable[str]) -> str:
    in_c = {"half": "float16", "float": "float32", "double": "float64", "int": "int32"}
    return suggest(in_c.get(name, name), known)


def read_dtype(node: Node, sets_too: bool) -> str:
    name = node.text("a dtype")
    known = [*DTYPES, *NAMED_SETS] if sets_too else DTYPES
    if name not in known:
        raise problem(node.where, f"unknown dtype {excerpt(name)}{suggest_dtype(name, known)}")
    return name


def read_value(node: Node, kind: str, depth: int, what: str) -> Value:
    if depth:
        return tuple(read_value(item, kind, depth - 1, what) for item in node.items(what))
    match kind:
        case "int":
            return read_int(node, what)
        case "float":
            return _read_float(node, what)
        case "bool":
            return node.flag(what)
        case "type":
            return read_dtype(node, sets_too=False)
        case "shape":
            return UNKNOWN_RANK if node.value == "unknown" else read_value(node, "int", 1, what)
    return node.text(what)


def _read_allowed(node: Node, kind: str) -> tuple[Value, ...]:
    if kind not in ("int", "string", "enum", "type"):
        raise problem(node.where, f"an attribute of type {kind} cannot list allowed values")
    if kind == "type":
        return tuple(read_dtype(item, sets_too=True) for item in node.items("the allowed dtypes"))
    return tuple(read_value(item, kind, 0, "an allowed value") for item in node.items("allowed"))


def _read_reader(node: Node, problems: Problems) -> FileReader:
    fields = node.fields("`reader`", READER_KEYS, problems)
    if not fields.keys() >= set(READER_KEYS):
        raise problem(
            node.key, "a reader needs a `function`, and the attribute that it reads `into`"
        )
    function = fields["function"].text("`function`")
    if not _FUNCTION.fullmatch(function):
        fix = "write module:function, or file.py:function for a file of the project"
        raise problem(fields["function"].where, f"cannot read {excerpt(function)}; {fix}")
    return FileReader(function, fields["into"].identifier("`into`"))


def _check(attr: Attr, fields: dict[str, Node], node: Node) -> None:
    if attr.minimum is not None and attr.type != "int" and not attr.depth:
        raise problem(fields["min"].key, "`min` is for an int or a list; use `require` for others")
    if attr.optional and (attr.default, attr.ge_default) != (None, None):
        raise problem(
            node.where, "an optional attribute is None by default; remove one or the other"
        )
    if attr.kind == "enum":
        labels = {camel_case(str(choice)).lower() for choice in attr.allowed} - {""}
        if attr.depth or not labels or len(labels) < len(attr.allowed):
            raise problem(
                node.where,
                "an enum is not a list, and needs choices that differ in their ASCII letters or "
                "digits, as in enum[same, valid]; string[...] takes any choices",
            )
    if attr.default is None:
        return
    values = attr.default if attr.depth and isinstance(attr.default, tuple) else (attr.default,)
    where = fields.get("default", node).where
    allowed = attr.choices
    for value in values if allowed else ():
        if value not in allowed:
            fix = suggest(str(value), map(str, allowed))
            raise problem(where, f"the default {value!r} is not an allowed value{fix}")
    amount = len(values) if attr.depth else attr.default
    if attr.minimum is not None and isinstance(amount, int) and amount < attr.minimum:
        raise problem(where, f"the default is below `min`, which is {attr.minimum}")


def read_attr(name: str, node: Node, owns_prototype: bool, problems: Problems) -> Attr:
    """In a prototype that is the op's own, an attribute gives way to a name that GE has taken."""
    what = f"attribute '{name}'"
    fields = node.fields(what, KEYS, problems) if isinstance(node.value, dict) else {"type": node}
    if "type" not in fields:
        raise problem(node.key, f"{what} has no type; add a line such as `type: int`")
    declared = fields["type"]
    type_text, has_default, literal = declared.text(f"the type of {what}").partition("=")
    optional = type_text.strip().startswith("optional ")
    match = _TYPE.fullmatch(type_text.strip().removeprefix("optional ").strip())
    if not match or match[1].count("[") != len(match[4]):
        raise problem(
            declared.where,
            f"cannot read the type {excerpt(type_text)}; write a form such as `int`, "
            "`list[float] = [1.0]` or `enum[a, b]`",
        )
    kind, depth = match[2], len(match[4])
    if kind not in ATTR_KINDS:
        raise problem(declared.where, f"unknown attribute type '{kind}'{suggest(kind, ATTR_KINDS)}")
    if depth > (2 if kind == "int" and not match[3] else 1):
        raise problem(declared.where, "the only nested list is list[list[int]]")

    # What is written inside the type is YAML too, and means what the key of that name would.
    fields = dict(fields)
    for key, inline in (("allowed", match[3]), ("default", literal if has_default else None)):
        if inline is not None:
            if key in fields:
                raise problem(fields[key].key, f"`{key}` is already given in the type; remove one")
            fields[key] = parse_yaml(inline, declared.where.file, problems, declared.where)

    def default_in(block: dict[str, Node]) -> Value | None:
        if "default" not in block:
            return None
        return read_value(block["default"], kind, depth, f"the default of {what}")

    ge = fields["ge"].fields("`ge`", GE_KEYS, problems) if "ge" in fields else {}
    default = default_in(fields)
    ge_default = default_in(ge) if "default" in ge else default
    if "required" in ge:
        if ge["required"].flag("`required`") == ("default" in ge):
            raise problem(ge["required"].key, "give either `required: true` or a `default`")
        ge_default = ge_default if "default" in ge else None
    is_taken = owns_prototype and name in vendor.FORMAT_ATTRS | vendor.OVERWRITTEN_ATTRS
    attr = Attr(
        name=name,
        ge_name=ge["name"].identifier("a GE name") if "name" in ge else name + "_value" * is_taken,
        kind=kind,
        depth=depth,
        default=default,
        ge_default=ge_default,
        minimum=read_int(fields["min"], "`min`") if "min" in fields else None,
        allowed=_read_allowed(fields["allowed"], kind) if "allowed" in fields else (),
        doc=fields["doc"].text("`doc`").strip() if "doc" in fields else "",
        python_name=fields["python_name"].identifier("a name") if "python_name" in fields else None,
        optional=optional,
        reader=_read_reader(fields["reader"], problems) if "reader" in fields else None,
    )
    _check(attr, fields, declared)
    return attr
