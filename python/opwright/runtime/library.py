"""Compiled projects, and the table in which ops are found by name."""

import os
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from .. import _native
from ..errors import NotFoundError, UnimplementedError
from .bare_kernel import BareKernel
from .dtypes import Array
from .op import Op, did_you_mean
from .tensor_spec import TensorSpec

INSTALLED = os.path.dirname(_native.__file__)
BUILTIN_PATH = os.path.join(INSTALLED, "lib", "libopwright_ops.so")

# The library that was loaded last wins a name.
visible: dict[str | bytes, Op[Any] | BareKernel] = {}
# Every library that was ever loaded, oldest first. Their op objects may still be in use.
loaded: list["Library"] = []
# The one that each project has now. None stands for the built-in ops.
current: dict[str | None, "Library"] = {}


def find_in(table: Mapping[Any, Op[Any] | BareKernel], name: str | bytes) -> Op[Any] | BareKernel:
    text = name.decode(errors="replace") if isinstance(name, bytes) else str(name)
    if text not in table:
        raise NotFoundError(f"there is no op named '{text}'{did_you_mean(text, list(table))}")
    return table[text]


def infer_with(op: Op[Any] | BareKernel, inputs: Sequence[Any], attrs: Any) -> list[TensorSpec]:
    if isinstance(op, BareKernel):
        raise UnimplementedError(f"{op.name} has no prototype, and so no shape rule")
    binding = op.bind_flat(attrs)
    return binding.infer(binding.group([inputs]))


class Library:
    """A project's kernels, with `ops` and `raw_ops` like those of opwright itself."""

    def __init__(
        self,
        path: str,
        project: str | None,
        declared: Sequence[Op[Any]],
        ops: ModuleType,
        raw_ops: ModuleType,
    ) -> None:
        self.path, self.project, self.ops, self.raw_ops = path, project, ops, raw_ops
        self.native = _native.Library.load(os.fsencode(path))
        kernels = set(self.native.kernel_names())
        self.by_name: dict[str, Op[Any] | BareKernel] = {
            name: BareKernel(name, self) for name in sorted(kernels)
        }
        for op in declared:
            op.library, op.has_kernel = self, op.name in kernels
            op.has_shape_rule = self.native.has_shape_rule(op.name)
            self.by_name[op.name] = op
        loaded.append(self)
        self.publish()

    def publish(self) -> None:
        """Makes these the ops that `opwright.execute` and `opwright.infer` find."""
        current[self.project] = self
        for name, op in list(visible.items()):
            if op.library and op.library.project == self.project:
                del visible[name]
        for library in (current[None], self):
            for name, op in library.by_name.items():
                visible[name] = op if library is self else visible.get(name, op)

    def find(self, name: str | bytes) -> Op[Any]:
        op = find_in(self.by_name, name)
        if isinstance(op, BareKernel):
            raise UnimplementedError(f"{op.name} has no prototype; call it through execute")
        return op

    def object_type(self, op: Op[Any]) -> type[Any]:
        # An op named after a keyword has a trailing underscore.
        found: type[Any] = getattr(self.ops, op.name, None) or getattr(self.ops, op.name + "_")
        return found

    def execute(
        self,
        op_name: str | bytes,
        num_outputs: int | None = None,
        inputs: Any = (),
        attrs: Any = None,
        *,
        outputs: Any = None,
        name: str | None = None,
    ) -> list[Array]:
        """`opwright.execute`, for the ops of this library alone."""
        return find_in(self.by_name, op_name).execute(inputs, attrs, num_outputs, outputs, name)

    def infer(
        self, op_name: str | bytes, inputs: Sequence[Any] = (), attrs: Any = None
    ) -> list[TensorSpec]:
        """`opwright.infer`, for the ops of this library alone."""
        return infer_with(find_in(self.by_name, op_name), inputs, attrs)

    def __repr__(self) -> str:
        return f"<opwright library {self.project or 'of built-in ops'}: {len(self.by_name)} ops>"


def load_builtin(declared: Sequence[Op[Any]], ops: ModuleType, raw_ops: ModuleType) -> None:
    Library(BUILTIN_PATH, None, declared, ops, raw_ops)


def library_of(project: str | None) -> Library:
    """A project's newest library, which is loaded if need be. None is the built-in one."""
    if project in current:
        return current[project]
    from ..project.loading import load

    return load(project)
