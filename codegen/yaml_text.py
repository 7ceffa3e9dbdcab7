"""Ops as a registry that a person would be glad to edit."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import yaml

from ..model import SCHEMA_VERSION, UNKNOWN_RANK, Attr, Op, Port, TypeVariable, Value
from ..model.dtypes import ANY
from .names import snake_case

_IMPORTED = """\
# To give an op a kernel, state its shapes, as in `x: T[batch, n]`, and remove `kernel: false`.
"""


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    is_prose = len(text) > 72 and ". " in text
    style = "|" if "\n" in text else ">" if is_prose else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(
    tuple, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True)
)


def _inline(value: Value, quote: bool) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(_inline(item, quote) for item in value)}]"
    if isinstance(value, str) and (quote or not re.fullmatch(r"\w+", value, re.ASCII)):
        return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
    return str(value).lower() if isinstance(value, bool) else str(value)


def _argument(type: str, item: Port | Attr, **extra: Any) -> Any:
    block = {"type": type, **extra, "doc": item.doc or None}
    block["ge"] = {"name": item.ge_name} if item.ge_name != item.name else None
    block = {key: value for key, value in block.items() if value is not None}
    return block if len(block) > 1 else type


def _attr(attr: Attr) -> Any:
    fits_inline = not any(re.search(r"[\[\]=]", str(choice)) for choice in attr.allowed)
    choices = _inline(attr.allowed, quote=False) if attr.allowed and fits_inline else ""
    type = (
        "optional " * attr.optional + "list[" * attr.depth + attr.kind + choices + "]" * attr.depth
    )
    if attr.kind == "shape" and attr.default == UNKNOWN_RANK:
        type += " = unknown"
    elif attr.default is not None:
        type += " = " + _inline(attr.default, quote=attr.kind != "type")
    allowed, reader = None if fits_inline else attr.allowed, attr.reader and attr.reader._asdict()
    return _argument(type, attr, min=attr.minimum, allowed=allowed, reader=reader)


def _port(port: Port) -> Any:
    if port.loop is None:
        return _argument(port.declaration, port)
    each = replace(port, loop=None, count=None)
    return _argument(each.declaration, port, **{"for": port.loop.text})


def _variable(variable: TypeVariable) -> Any:
    if variable.promotes:
        return f"promote[{', '.join(variable.promotes)}]"
    dtypes = variable.dtypes or ANY
    return {"type": dtypes, "ge": {"datatype": True}} if variable.ge_named else dtypes


def without_docs(op: Op) -> Op:
    return replace(
        op,
        doc="",
        inputs=tuple(replace(port, doc="") for port in op.inputs),
        attrs=tuple(replace(attr, doc="") for attr in op.attrs),
        outputs=tuple(replace(port, doc="") for port in op.outputs),
    )


def op_yaml(op: Op) -> str:
    """All that decides its ports and their shapes."""
    function = {"name": op.shape_function, "reads": op.shape_function_reads}
    body: dict[str, Any] = {
        "doc": op.doc,
        "snake_name": op.snake_name if op.snake_name != snake_case(op.name) else "",
        "tensorflow_name": op.tensorflow_name,
        "onnx_name": op.onnx_name,
        "stateful": op.stateful,
        "builtin": op.builtin,
        "shape_function": op.shape_function and function,
        "types": {variable.name: _variable(variable) for variable in op.types},
        "inputs": {port.name: _port(port) for port in op.inputs},
        "attrs": {attr.name: _attr(attr) for attr in op.attrs},
        "graphs": {graph.name: "list[graph]" if graph.is_list else "graph" for graph in op.graphs},
        "let": {name: expr.text for name, expr in op.lets},
        "bounded": {name: expr.text for name, expr in op.bounded},
        "outputs": {port.name: _port(port) for port in op.outputs},
    }
    body = {key: value for key, value in body.items() if value}
    body |= {} if op.kernel else {"kernel": False}
    text = yaml.dump(
        {"ops": {op.name: body}}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=96
    )
    return text.removeprefix("ops:\n")


def registry_yaml(ops: Iterable[Op], name: str | None = None) -> str:
    """One without a name is for its author to complete."""
    head = f"schema: {SCHEMA_VERSION}\n"
    head = f"{head}name: {_inline(name, quote=True)}\n" if name else _IMPORTED + head
    return head + "\nops:\n" + "\n".join(map(op_yaml, ops))
