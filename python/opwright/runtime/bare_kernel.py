"""A kernel that comes with no prototype."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .. import _native
from ..errors import InvalidArgumentError
from .attributes import guess_attr
from .binding import Binding
from .op import Op, attrs_by_name
from .signature import Port

if TYPE_CHECKING:
    from .library import Library


def _by_name(op: str, given: Any, role: str) -> Mapping[str, Any]:
    if isinstance(given, list | tuple):
        return {f"{role}{i}": value for i, value in enumerate(given)}
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise InvalidArgumentError(f"{op}: {role}s must be a list, or a mapping from names")
    return given


class BareKernel:
    """Each call's arguments stand in for the signature. As mappings, they also name the tensors."""

    def __init__(self, name: str, library: "Library | None") -> None:
        self.name, self.library = name, library

    def bind(self, inputs: Any, attrs: Any, num_outputs: Any, outputs: Any) -> tuple[Binding, Any]:
        """Returns the binding, and the inputs as a flat list."""
        if outputs is None:
            raise InvalidArgumentError(
                f"{self.name} has no prototype, so state its outputs, as in "
                "outputs=[TensorSpec('float32', (2, 3))]"
            )
        guessed = [
            guess_attr(name, value) for name, value in attrs_by_name(self.name, attrs).items()
        ]
        tensors, specs = (
            _by_name(self.name, inputs, "input"),
            _by_name(self.name, outputs, "output"),
        )
        input_ports = [Port(name, (), optional=value is None) for name, value in tensors.items()]
        op: Op[Any] = Op(self.name, input_ports, [Port(name, ()) for name in specs], guessed)
        op.library, op.has_kernel = self.library, True
        return op.bind_flat(attrs, num_outputs, list(specs.values())), list(tensors.values())

    def execute(
        self, inputs: Any, attrs: Any, num_outputs: Any, outputs: Any, name: Any
    ) -> list[Any]:
        binding, flat = self.bind(inputs, attrs, num_outputs, outputs)
        results: list[Any] = _native.caller(binding)(flat, name)
        return results
