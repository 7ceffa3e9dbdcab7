"""C++ spellings that the prototype, the shape function and the adapter share."""

import math
import re

from ...model import Attr, Op, Value
from ..names import camel_case, cpp_name
from .layout import WIDTH, paragraphs

_SCALARS = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "string": "std::string",
    "type": "DType",
}


def string(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        found = match[0]
        return (
            "\\" + found if found in '"\\?' else "".join(f"\\{byte:03o}" for byte in found.encode())
        )

    # A second question mark could start a trigraph.
    return '"' + re.sub(r'["\\]|(?<=\?)\?|[^ -~]', escape, text) + '"'


def inert(text: str) -> str:
    """Text that cannot end or continue the comment that holds it."""
    text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)", " ", text)
    return text + " ." if text.endswith("\\") else text


def comment(text: str, indent: int = 0) -> str:
    """The first line is not indented."""
    lines = paragraphs(text, WIDTH - indent - 3)
    return f"\n{' ' * indent}".join(f"// {inert(line)}".rstrip() for line in lines)


def words_of(code: str) -> set[str]:
    """The identifiers in `code` that are not members."""
    return set(
        re.findall(r"(?<![\w.])[A-Za-z_]\w*", re.sub(r'"(\\.|[^"\\])*"|/\*.*?\*/', "", code))
    )


def integer(value: int) -> str:
    return "INT64_MIN" if value == -(2**63) else str(value)


def real(value: float, suffix: str = "") -> str:
    if math.isfinite(value):
        return repr(value) + suffix
    return '__builtin_nanf("")' if math.isnan(value) else "-" * (value < 0) + "__builtin_inff()"


def number(value: int | float | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return real(value) if isinstance(value, float) else integer(value)


def dtype(name: str) -> str:
    return f"DType::k{name.capitalize()}"


def namespace(op: Op) -> str:
    return f"opwright::ops::{cpp_name(op.snake_name)}"


def enum_type(attr: Attr) -> str:
    return camel_case(attr.name).lstrip("0123456789") + "Choice"


def enumerator(choice: Value) -> str:
    text = str(choice)
    return "k" + camel_case(text.lower() if text.isupper() else text)


def attr_type(attr: Attr) -> str:
    depth, kind = (attr.depth + 1, "int") if attr.kind == "shape" else (attr.depth, attr.kind)
    element = enum_type(attr) if kind == "enum" else _SCALARS[kind]
    type = "std::vector<" * depth + element + ">" * depth
    return f"std::optional<{type}>" if attr.optional else type


def needs_stamp(op: Op) -> bool:
    """Whether its launches must be told which node they serve, or which inputs it has."""
    return op.kernel and (op.stateful or any(port.optional for port in op.inputs))


def may_have_long_attrs(op: Op) -> bool:
    return op.kernel and any(attr.depth or attr.kind in ("string", "shape") for attr in op.attrs)


def attr_value(attr: Attr, value: Value) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(attr_value(attr, item) for item in value) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        if attr.kind == "enum":
            return f"{enum_type(attr)}::{enumerator(value)}"
        return dtype(value) if attr.kind == "type" else string(value)
    return real(value, "F") if isinstance(value, float) else integer(value)
