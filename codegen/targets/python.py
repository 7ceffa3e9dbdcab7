"""The Python wrappers, and the signatures that the runtime checks calls against."""

import json
import math
from collections.abc import Iterable

from ..dtypes import expand
from ..model import Attr, Op, Port, Value
from ..names import parameter_name, python_name
from .layout import WIDTH, packed, paragraphs, stacked

_ANNOTATIONS = {
    "int": "_t.Int",
    "float": "_t.Float",
    "bool": "_t.Bool",
    "string": "_t.Text",
    "enum": "_t.Text",
    "bytes": "_t.Text",
    "type": "_t.DType",
    "shape": "_t.Shape",
    "tensor": "_t.Tensor",
}


def literal(value: Value | None) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return "_t.NAN" if math.isnan(value) else "-" * (value < 0) + "_t.INFINITY"
    return (
        json.dumps(value, ensure_ascii=False)
        if isinstance(value, str) and value.isprintable()
        else repr(value)
    )


def function_name(op: Op) -> str:
    name = python_name(op.snake_name)
    return name + "_" if name in ("_t", "_registry") else name


def class_name(op: Op) -> str:
    return python_name(op.name)


def constant_name(op: Op) -> str:
    """Names the op's signature. Its case keeps it apart from the result types."""
    return f"{op.snake_name}_op"


def result_name(op: Op) -> str:
    return f"{op.name}Result"


def result_fields(op: Op) -> list[str]:
    """Empty unless the op returns a named tuple."""
    if len(op.outputs) < 2:
        return []
    fields: dict[str, str] = {}
    for port in op.outputs:
        name = python_name("output" + port.name if port.name.startswith("_") else port.name)
        # These two would hide methods of tuple, as they do in TensorFlow's results.
        note = "  # type: ignore[assignment]" * (name in ("count", "index"))
        fields[name + "_" * (name in fields)] = _result_type(op, port) + note
    return [f"{name}: {type}" for name, type in fields.items()]


def _result_type(op: Op, port: Port) -> str:
    return "_t.Results" if op.is_list(port) else "_t.Result"


def return_type(op: Op) -> str:
    if len(op.outputs) < 2:
        return _result_type(op, op.outputs[0]) if op.outputs else "None"
    return f"_registry.{result_name(op)}"


def parameter(item: Port | Attr) -> str:
    return parameter_name(getattr(item, "python_name", None) or item.name)


def _input_parameter(op: Op, port: Port) -> str:
    annotation = "_t.Tensors" if op.is_list(port) else "_t.Tensor"
    return f"{parameter(port)}: {annotation}{' | None = None' * port.optional}"


def _attr_parameter(attr: Attr) -> str:
    annotation = "_t.List" if attr.depth else _ANNOTATIONS.get(attr.kind, "_t.Any")
    default = "" if attr.default is None else f" | None = {literal(attr.default)}"
    return f"{parameter(attr)}: {annotation}{default}"


def parameters(op: Op, inputs: bool = True, attrs: bool = True) -> list[str]:
    """In TensorFlow's order: inputs, required attributes, then those with defaults."""
    ports, given = op.inputs if inputs else (), op.given_attrs if attrs else ()
    found = [_input_parameter(op, port) for port in ports if not port.optional]
    found += [_attr_parameter(attr) for attr in given if attr.default is None]
    found += [_input_parameter(op, port) for port in ports if port.optional]
    found += [_attr_parameter(attr) for attr in given if attr.default is not None]
    return found + ["name: str | None = None"] * inputs


def arguments(op: Op, inputs: bool = True, attrs: bool = True) -> list[str]:
    """In the runtime's order: inputs, attributes and the node's name."""
    items: list[Port | Attr] = [*(op.inputs if inputs else ()), *(op.given_attrs if attrs else ())]
    return [parameter(item) for item in items] + ["name"] * inputs


def _argument(opening: str, value: Value, indent: int) -> str:
    if not isinstance(value, tuple) or len(value) < 2:
        return opening + literal(value)
    # One column is left for the comma.
    return packed(opening + "(", map(literal, value), ")", indent + 1).replace("\n ", "\n")


def _call(function: str, positional: Iterable[Value], indent: int, **keywords: Value | None) -> str:
    """Leaves out the keywords that are None."""
    given = [("", value) for value in positional]
    given += [(f"{key}=", value) for key, value in keywords.items() if value is not None]
    items = (_argument(opening, value, indent + 4) for opening, value in given)
    return stacked(f"{function}(", items, ")", indent)


def _port(op: Op, port: Port) -> str:
    return _call(
        "_t.Port",
        [port.name, op.dtypes_of(port)],
        8,
        variable=port.variable,
        length=port.variable if op.is_type_list(port) else port.count,
        optional=port.optional or None,
    )


def _attr(attr: Attr) -> str:
    return _call(
        "_t.Attr",
        [attr.name, attr.kind],
        8,
        depth=attr.depth or None,
        default=attr.default,
        minimum=attr.minimum,
        allowed=(expand(map(str, attr.allowed)) if attr.kind == "type" else attr.allowed) or None,
        ge_name=attr.ge_name if attr.ge_name != attr.name else None,
    )


def signature(op: Op) -> list[str]:
    """The arguments of the runtime's Op."""
    lists = {
        "inputs": [_port(op, port) for port in op.inputs],
        "outputs": [_port(op, port) for port in op.outputs],
        "attrs": [_attr(attr) for attr in op.attrs],
    }
    found = [literal(op.name)] + [
        stacked(f"{key}=[", items, "]", 4) for key, items in lists.items() if items
    ]
    if len(op.outputs) > 1:
        found.append(f"result_type={result_name(op)}")
    return found + ["stateful=True"] * op.stateful + ["generated_kernel=True"] * op.kernel


def summary(op: Op) -> str:
    return " ".join(op.doc.split("\n\n")[0].split()) or f"The op {op.name}."


def docstring(text: str, indent: int) -> str:
    """The first line is not indented."""
    lines = paragraphs(text, WIDTH - indent - 6, " " * 8)
    body = "\n".join(" " * indent * bool(line) + line for line in lines).lstrip()
    body = body.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return (
        f'"""{body}"""'
        if len(lines) == 1 and not body.endswith('"')
        else f'"""{body}\n{" " * indent}"""'
    )


def function_doc(op: Op) -> str:
    def entry(name: str, type: str, doc: str) -> str:
        return f"    {name}: `{type}`. {' '.join(doc.split())}".rstrip()

    args = [entry(parameter(port), port.declaration, port.doc) for port in op.inputs]
    args += [entry(parameter(attr), attr.type, attr.doc) for attr in op.given_attrs]
    blocks = [
        op.doc or summary(op),
        "\n".join(["Args:", *args, "    name: Names the node in a graph."]),
    ]
    if op.outputs:
        blocks.append(
            "\n".join(["Returns:", *(entry(p.name, p.declaration, p.doc) for p in op.outputs)])
        )
    return "\n\n".join(blocks)
