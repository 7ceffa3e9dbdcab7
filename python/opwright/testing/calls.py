"""A call under test: its converted arguments, and how to make it again from the shell."""

import json
import shlex
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from ..codegen.names import parameter_name
from ..errors import InvalidArgumentError
from ..project.layout import Project
from ..runtime.bare_kernel import BareKernel
from ..runtime.binding import Binding
from ..runtime.dtypes import GE_NUMBERS
from ..runtime.inputs import Groups, by_port
from ..runtime.op import Op
from .specs import Arguments


def _as_bytes(groups: Groups) -> Groups:
    """Strings as the kernel will see them, whichever way a sample gave them."""

    def convert(array: Any) -> Any:
        if array.dtype.kind not in "OSU":
            return array
        return _native.unpack(
            GE_NUMBERS["string"], array.shape, _native.pack_strings(array, "a sample")
        )

    return [list(map(convert, group)) for group in groups]


class Call(NamedTuple):
    binding: Binding
    groups: Groups

    @staticmethod
    def of(op: Op[Any] | BareKernel, arguments: Arguments) -> "Call":
        if isinstance(op, BareKernel):
            given = (arguments.get(key) for key in ("attrs", "num_outputs", "outputs"))
            binding, flat = op.bind(arguments.get("inputs", ()), *given)
            return Call(binding, _as_bytes(binding.group([flat])))
        named = dict(arguments)
        inputs = [named.pop(port.name, None) for port in op.inputs]
        stated = named.pop("outputs", None) if "outputs" not in op.attrs else None
        binding = Binding(op, named)
        binding.outputs = stated
        groups = binding.group(inputs)
        if not all(isinstance(operand, np.ndarray) for group in groups for operand in group):
            raise InvalidArgumentError(f"{op.name}: the inputs of a sample must have values")
        return Call(binding, _as_bytes(groups))

    def output_names(self) -> list[str]:
        lengths = self.binding.output_lengths(self.binding.all_attrs(self.groups))
        ports = zip(self.binding.op.outputs, lengths, strict=True)
        return [
            f"{port.name}[{i}]" if port.length else port.name for port, n in ports for i in range(n)
        ]

    def attrs(self) -> dict[str, Any]:
        """The given attributes, as plain Python values."""

        def plain(value: Any) -> Any:
            if isinstance(value, tuple) or (isinstance(value, np.ndarray) and value.ndim == 1):
                return [plain(item) for item in value]
            if isinstance(value, bytes):
                return value.decode(errors="surrogateescape")
            return value.item() if isinstance(value, np.generic) else value

        return {name: plain(self.binding.attrs[name]) for name in self.binding.op.given_attrs}

    def keywords(self) -> dict[str, Any]:
        """What a reference takes."""
        ports = self.binding.op.inputs
        inputs = dict(zip((port.name for port in ports), by_port(ports, self.groups), strict=True))
        return {parameter_name(name): value for name, value in (inputs | self.attrs()).items()}

    def describe(self) -> str:
        ports = zip(self.binding.op.inputs, self.groups, strict=True)
        return ", ".join(
            f"{port.name}: {each.dtype}{list(each.shape or ())}"
            for port, group in ports
            for each in group
        )

    def save(self, project: Project, folder: Path) -> str:
        """Writes the inputs, and returns the command that replays them."""
        op = self.binding.op
        folder.mkdir(parents=True, exist_ok=True)
        words = ["opwright", "run", op.name]
        if project.kind != "bare":
            words += ["--project", str(project.path)]
        for flag, values in (
            ("--source", project.sources if project.kind == "bare" else ()),
            ("-I", project.include_dirs),
            ("-D", project.defines),
        ):
            words += [word for value in values for word in (flag, str(value))]
        for port, group in zip(op.inputs, self.groups, strict=True):
            for index, array in enumerate(group):
                assert isinstance(array, np.ndarray)
                path = folder / f"{port.name}{index if port.length else ''}.npy"
                np.save(path, array.astype(bytes) if array.dtype == object else array)
                words += ["-i", f"{port.name}={path}"]
        for name, value in self.attrs().items():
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
