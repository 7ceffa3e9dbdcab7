"""A call under test: its converted arguments, and how to make it again from the shell."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..codegen.names import parameter_name
from ..errors import InvalidArgumentError
from ..model import Op
from ..project.layout import Project
from ..runtime import wire
from ..runtime.bare_kernel import BareKernel
from ..runtime.binding import Binding, bind
from ..runtime.inputs import Groups, by_port, dtype_of
from ..runtime.library import Runnable
from .specs import Arguments


def _as_bytes(operand: Any) -> Any:
    return wire.as_bytes(operand, "a sample") if dtype_of(operand) == "string" else operand


class Call(NamedTuple):
    binding: Binding
    groups: Groups

    @staticmethod
    def of(op: Runnable, arguments: Arguments) -> "Call":
        if isinstance(op, BareKernel):
            given = (arguments.get(key) for key in ("attrs", "outputs"))
            binding, inputs = op.bind(arguments.get("inputs", ()), *given)
        else:
            named, declared = dict(arguments), op.declaration
            inputs = [named.pop(port.name, None) for port in declared.inputs]
            stated = named.pop("outputs", None) if "outputs" not in declared.attrs_by_name else None
            binding = bind(op, named, stated)
        groups = binding.group(inputs)
        if not all(isinstance(operand, np.ndarray) for group in groups for operand in group):
            raise InvalidArgumentError(f"{op.name}: the inputs of a sample must have values")
        return Call(binding, [list(map(_as_bytes, group)) for group in groups])

    @property
    def op(self) -> Op:
        return self.binding.op.declaration

    def output_names(self, counts: Sequence[int]) -> list[str]:
        return [
            f"{port.name}[{i}]" if self.op.is_list(port) else port.name
            for port, count in zip(self.op.outputs, counts, strict=True)
            for i in range(count)
        ]

    def attrs(self) -> dict[str, Any]:
        """The given attributes, as plain Python values."""

        def plain(value: Any) -> Any:
            if isinstance(value, tuple) or (isinstance(value, np.ndarray) and value.ndim == 1):
                return [plain(item) for item in value]
            if isinstance(value, bytes):
                return value.decode(errors="surrogateescape")
            return value.item() if isinstance(value, np.generic) else value

        return {name: plain(self.binding.attrs[name]) for name in self.op.given_names}

    def keywords(self) -> dict[str, Any]:
        """What a reference takes."""
        ports = self.op.inputs
        inputs = dict(
            zip((port.name for port in ports), by_port(self.op, ports, self.groups), strict=True)
        )
        return {parameter_name(name): value for name, value in (inputs | self.attrs()).items()}

    def describe(self) -> str:
        ports = zip(self.op.inputs, self.groups, strict=True)
        return ", ".join(
            f"{port.name}: {each.dtype}{list(each.shape or ())}"
            for port, group in ports
            for each in group
        )

    def save(self, project: Project, folder: Path) -> str:
        """Writes the inputs, and returns the command that replays them."""
        op = self.op
        folder.mkdir(parents=True, exist_ok=True)
        words = ["opwright", "run", op.name]
        if project.kind != "bare":
            words += ["--project", str(project.path)]
        for flag, values in (
            ("--source", project.named_sources),
            ("-I", project.named_include_dirs),
            ("-D", project.defines),
        ):
            words += [word for value in values for word in (flag, str(value))]
        for port, group in zip(op.inputs, self.groups, strict=True):
            for index, array in enumerate(group):
                assert isinstance(array, np.ndarray)
                path = folder / f"{port.name}{index if op.is_list(port) else ''}.npy"
                np.save(path, array.astype(bytes) if array.dtype == object else array)
                words += ["-i", f"{port.name}={path}"]
        read = {a.reader.into for a in op.attrs if a.reader and self.binding.attrs[a.name]}
        for name, value in self.attrs().items():
            if value is None or name in read:
                continue
            if isinstance(value, np.ndarray) or (isinstance(value, list) and len(value) > 32):
                np.save(folder / f"{name}.npy", value)
                value = str(folder / f"{name}.npy")
            words += [
                "-a",
                f"{name}={value if isinstance(value, str) else json.dumps(value, default=str)}",
            ]
        for spec in self.binding.outputs or ():
            dims = zip(spec.shape or (), spec.max_shape or (), strict=True)
            sizes = (f"..{bound}" if dim is None else str(dim) for dim, bound in dims)
            words += ["--output", f"{spec.dtype}[{','.join(sizes)}]"]
        return shlex.join(words)
