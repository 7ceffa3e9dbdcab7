"""The plug-in that maps a TensorFlow graph's nodes to the ops."""

from collections.abc import Iterator

from ...model import Op
from ..names import count_attribute
from ..rendering import render
from .target import Job

PRODUCT = "TensorFlow mapping"


def obstacles(op: Op) -> Iterator[str]:
    yield from ()


def _lists(op: Op) -> list[str]:
    """What GE needs to size the lists of a TensorFlow node."""
    found = []
    for side, ports in (("kInput", op.inputs), ("kOutput", op.outputs)):
        for port in filter(op.is_list, ports):
            attr = op.attrs_by_name.get(port.count or "")
            name, count = port.ge_name, attr.ge_name if attr else count_attribute(port.name)
            found.append(f'{{{side}, "{name}", {len(name)}, "{count}", {len(count)}}}')
    return found


def files(job: Job) -> dict[str, str]:
    ops = [(job.ge_name(op), _lists(op)) for op in job.ops if op.kernel]
    return {"op_proto/tensorflow/mapping.cc": render("mapping.cc", job.registry.top_file, ops=ops)}
