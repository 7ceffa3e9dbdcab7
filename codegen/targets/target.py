"""What a target is, and how one is run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ...model import Op, Registry


class Job(NamedTuple):
    registry: Registry
    # The ops to write.
    ops: Sequence[Op]
    # For the ops that go by another name on a device.
    ge_names: Mapping[str, str] = {}
    # The name of a package, where that is not the project's.
    vendor: str | None = None

    def ge_name(self, op: Op) -> str:
        return self.ge_names.get(op.name, op.name)


class Target(Protocol):
    # What an op lacks if this target cannot express it, as in "no GE prototype".
    PRODUCT: str

    def obstacles(self, op: Op, /) -> Iterable[str]:
        """What it cannot express of the op. Each ends the sentence "..., because"."""

    def files(self, job: Job, /) -> Mapping[str, str | bytes]:
        """By path within the project. The job has only the ops that met no obstacle."""


class Omission(NamedTuple):
    op: str
    product: str
    obstacle: str

    def __str__(self) -> str:
        return f"{self.op}: no {self.product}, because {self.obstacle}"


def run_targets(targets: Iterable[Target], job: Job) -> tuple[dict[str, bytes], list[Omission]]:
    files: dict[str, bytes] = {}
    omissions: list[Omission] = []
    for target in targets:
        found = [
            Omission(op.name, target.PRODUCT, x) for op in job.ops for x in target.obstacles(op)
        ]
        left_out = {omission.op for omission in found}
        written = target.files(job._replace(ops=[op for op in job.ops if op.name not in left_out]))
        for path, content in written.items():
            assert path not in files, f"two targets write {path}"
            files[path] = content.encode() if isinstance(content, str) else content
        omissions += found
    return files, omissions
