"""The plug-in that maps a TensorFlow graph's nodes to the ops."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Attr, Op
from .. import vendor
from ..names import empty_mark
from ..rendering import render
from . import cpp, ge
from .layout import packed
from .target import Job

PRODUCT = "TensorFlow mapping"


class _Mapping(NamedTuple):
    ge_type: str
    # The types of the nodes that it takes, as C++.
    origins: list[str]
    lists: list[str]
    # Statements that make up for what the copying of the attributes will miss.
    repairs: list[str]


def obstacles(op: Op) -> Iterator[str]:
    yield from ()


def _lists(op: Op) -> list[str]:
    """What GE needs to size the lists of a TensorFlow node."""
    found = []
    for side, ports in (("kInput", op.inputs), ("kOutput", op.outputs)):
        for port in filter(op.is_list, ports):
            name, count = port.ge_name, ge.length_attribute(op, port)
            found.append(f'{{{side}, "{name}", {len(name)}, "{count}", {len(count)}}}')
    return found


def _repairs(op: Op, attr: Attr) -> Iterator[str]:
    def call(function: str, type: str, *arguments: str) -> str:
        return packed(f"opwright::{function}<{type}>(", arguments, ");", indent=2)

    element, name = ge.ATTR_ELEMENTS[attr.kind], f'"{attr.ge_name}"'
    if all(attr.name != other.ge_name for other in op.attrs):
        type = "std::vector<" * attr.depth + element + ">" * attr.depth
        yield call("RenameAttr", type, "from", f'"{attr.name}"', "to", name)
    if attr.depth == 1 and attr.ge_default is None and not attr.optional:
        yield call("RestoreRequiredList", element, "to", name)
    elif attr.depth == 1 and attr.ge_default != ():
        yield call(
            "RestoreMarkedList", element, "from", f'"{empty_mark(attr.ge_name)}"', "to", name
        )


def _mapping(job: Job, op: Op) -> _Mapping:
    ge_type, own = job.ge_name(op), op.tensorflow_name
    # A prefix is there to leave the vendor's nodes alone.
    is_taken = ge_type != op.name and (own == op.name or own in vendor.op_names())
    origins = dict.fromkeys([ge_type] if is_taken or not own else [own, ge_type])
    repairs = [line for attr in op.attrs for line in _repairs(op, attr)]
    return _Mapping(ge_type, list(map(cpp.string, origins)), _lists(op), repairs)


def files(job: Job) -> dict[str, str]:
    ops = [_mapping(job, op) for op in job.ops if op.kernel]
    return {"op_proto/tensorflow/mapping.cc": render("mapping.cc", job.registry.top_file, ops=ops)}
