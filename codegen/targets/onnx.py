"""The plug-in that maps an ONNX model's nodes to the ops."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Attr, Op
from .. import vendor
from ..names import absent_mark, count_attribute
from ..rendering import render
from . import cpp, ge
from .layout import packed
from .target import Job

PRODUCT = "ONNX mapping"


class _Mapping(NamedTuple):
    ge_type: str
    # The arguments of OnnxTypes.
    origins: str
    statements: list[str]


def obstacles(op: Op) -> Iterator[str]:
    for attr in op.attrs:
        if attr.required and attr.kind not in ge.ATTR_ELEMENTS:
            yield f"attribute '{attr.name}' is of type {attr.type}"


def _call(method: str, *names: str) -> str:
    return packed(f"node.{method}(", map(cpp.string, names), ");")


def _copy(attr: Attr) -> str:
    # An AscendString would end at a NUL.
    element = ge.ATTR_ELEMENTS[attr.kind].replace("ge::AscendString", "std::string")
    type = "std::vector<" * attr.depth + element + ">" * attr.depth
    return _call(f"Copy<{type}>", *dict.fromkeys((attr.name, attr.ge_name)))


def _statements(op: Op) -> Iterator[str]:
    yield from (_copy(attr) for attr in op.attrs if attr.kind in ge.ATTR_ELEMENTS)
    for port in (port for port in op.inputs if port.optional and op.kernel):
        yield _call("Copy<bool>", absent_mark(port.ge_name))
    for side, ports in (("Input", op.inputs), ("Output", op.outputs)):
        for port in filter(op.is_list, ports):
            if port.count not in op.attrs_by_name:
                yield _call("Copy<int64_t>", count_attribute(port.name))
            yield _call(f"Add{side}List", port.ge_name, ge.length_attribute(op, port))


def _mapping(job: Job, op: Op) -> _Mapping:
    project, ge_type = job.registry.name, job.ge_name(op)
    names = f"{project}::1::{op.name}", vendor.onnx_type(ge_type, project)
    origins = packed("    .OriginOpType(opwright::OnnxTypes(", map(cpp.string, names), "))", 0)
    return _Mapping(ge_type, origins, list(_statements(op)))


def files(job: Job) -> dict[str, str]:
    # A classic project's ops are named in the job, and have kernels that are not ours.
    ops = [_mapping(job, op) for op in job.ops if op.kernel or op.name in job.ge_names]
    return {"op_proto/onnx/mapping.cc": render("onnx_mapping.cc", job.registry.top_file, ops=ops)}
