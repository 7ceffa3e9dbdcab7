"""What an op's author adds to the cases that the registry implies."""

import importlib.util
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InvalidArgumentError, NotFoundError

# The arguments of one call, by name. A kernel with no shape rule also needs `outputs`, and one with
# no prototype has just `inputs`, `attrs` and `outputs`.
Arguments = dict[str, Any]
# For an input or an attribute: its least and greatest value. For an input it may instead be a
# function of a generator, a shape and a dtype, which makes the tensor.
Values = Mapping[str, tuple[Any, Any] | Callable[..., Any]]


@dataclass(frozen=True)
class OpSpec:
    # Calls that must succeed, or a function that makes them from a seeded generator.
    samples: Iterable[Arguments] | Callable[[np.random.Generator], Iterable[Arguments]] = ()
    # Takes every input and attribute by name, and returns what the op should.
    reference: Callable[..., Any] | None = None
    # For floats. The default suits the dtype.
    tolerance: float | None = None
    # Narrows the values of derived calls to those that the op is for.
    values: Values = field(default_factory=dict)
    # Takes the kernel's result, the reference's, and every input and attribute by name. It returns
    # whether the kernel's is right, or asserts so.
    compare: Callable[..., Any] | None = None
    # False for a gradient that differs from the true one on purpose.
    check_gradient: bool = True

    def __post_init__(self) -> None:
        if isinstance(self.samples, Mapping):
            raise InvalidArgumentError("OpSpec: samples is one call, but must be a list of calls")
        if self.compare and not self.reference:
            raise InvalidArgumentError("OpSpec: compare needs a reference to compare with")
        for name, values in self.values.items():
            if not callable(values) and not (np.shape(values) == (2,) and values[0] <= values[1]):
                raise InvalidArgumentError(
                    f"OpSpec: the values of '{name}' must be (least, greatest), or a function"
                )


def load_specs(root: Path, named: Path | None = None) -> Mapping[str, OpSpec]:
    """SPECS, from the named file or else from tests/op_specs, which is a module or a package."""
    usual = [root / "tests" / "op_specs.py", root / "tests" / "op_specs" / "__init__.py"]
    path = named or next(filter(Path.exists, usual), None)
    if path is None:
        return {}
    name = f"opwright_specs_{len(sys.modules)}"
    found = importlib.util.spec_from_file_location(name, path)
    if found is None or not path.exists():
        raise NotFoundError(f"'{path}' is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    # From the source, since cached bytecode can miss a quick edit.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    if not isinstance(specs := getattr(module, "SPECS", None), Mapping):
        raise NotFoundError(f"'{path}' must define SPECS, a dict from op names to OpSpec")
    return specs
