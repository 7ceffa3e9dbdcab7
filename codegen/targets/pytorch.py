"""The PyTorch wrappers, with the schemas of their `torch.library` ops."""

import json
import sys
from collections.abc import Iterator

from ...model import Attr, Op, Port
from ...model.analysis import sizing_inputs
from ...model.dtypes import GE_NUMBERS
from ..rendering import render
from ..yaml_text import op_yaml, without_docs
from . import python
from .layout import WIDTH, packed, stacked
from .target import Job

PRODUCT = "PyTorch op"
_SCHEMA_TYPES = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "string": "str",
    "enum": "str",
    "bytes": "str",
    "type": "ScalarType",
    "shape": "int[]",
}


def obstacles(op: Op) -> Iterator[str]:
    for port in op.ports:
        dtypes = set(op.dtypes_of(port) or GE_NUMBERS) & GE_NUMBERS.keys()
        if port.ref or not dtypes - {"string"}:
            yield f"PyTorch has no tensor such as '{port.name}'"
            return
    for attr in op.given_attrs:
        if attr.kind not in _SCHEMA_TYPES:
            yield f"attribute '{attr.name}' is of type {attr.type}"
            return


def _schema(op: Op, sizes: dict[str, int]) -> list[str]:
    """In pieces, one to a line. The inputs in `sizes` are integers, and not tensors."""

    def argument(item: Port | Attr) -> str:
        if isinstance(item, Attr):
            # A ScalarType[] would reach the kernel as PyTorch's private numbers.
            element = "str" if item.type == "list[type]" else _SCHEMA_TYPES[item.kind]
            type, is_required = element + "[]" * item.depth, item.required
        elif item.name in sizes:
            type, is_required = "SymInt" + "[]" * sizes[item.name], not item.optional
        else:
            type, is_required = "Tensor" + "[]" * op.is_list(item), not item.optional
        name = python.parameter(item)
        return f"{type} {name}" if is_required else f"{type}? {name}=None"

    results = ", ".join("Tensor" + "[]" * op.is_list(port) for port in op.outputs)
    closing = f") -> {results}" if len(op.outputs) == 1 else f") -> ({results})"
    text = packed("(", map(argument, op.parameters), closing, indent=WIDTH // 10)
    return [line.strip() + " " for line in text.split("\n")]


def _quoted(pieces: list[str]) -> str:
    return "\n    ".join(map(python.literal, [*pieces[:-1], pieces[-1].rstrip()]))


def definition(op: Op) -> str:
    """The call that adds the op to its module's namespace."""
    arguments = [f"_registry.{python.constant_name(op)}", python.literal(op.snake_name)]
    arguments.append(_quoted(_schema(op, {})))
    if sizes := sizing_inputs(op):
        arguments += [_quoted(_schema(op, sizes)), f"sizes={json.dumps(sizes)}"]
    if op.has_shape_rule:
        arguments.append(f'rules="""\n{python.escaped(op_yaml(without_docs(op)))}  """')
    return stacked(f"{operator_name(op)} = _ops.add(", arguments, ")")


def operator_name(op: Op) -> str:
    """Its case keeps it apart from the functions."""
    return f"_{op.name}Op"


def return_type(op: Op) -> str:
    return python.return_type(op).removeprefix("_registry.")


def call(op: Op) -> str:
    operator, arguments = operator_name(op), list(map(python.parameter, op.parameters))
    if len(op.outputs) < 2:
        return stacked(f"{'return ' * len(op.outputs)}{operator}(", arguments, ")", 4)
    outputs = stacked(f"*{operator}(", arguments, ")", 8)
    return stacked(f"return {python.result_name(op)}(", [outputs], ")", 4)


def files(job: Job) -> dict[str, str]:
    values = {"ops": job.ops, "python": python, "pytorch": sys.modules[__name__]}
    text = render("torch.py", job.registry.top_file, project=job.registry.name, **values)
    return {f"python/{job.registry.name}/torch.py": text}
