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


def _ports(given: Any, prefix: str) -> list[Port]:
    names = given if isinstance(given, Mapping) else (f"{prefix}{i}" for i in range(len(given)))
    return [Port(name, ()) for name in names]


def _values(given: Any) -> Any:
    return list(given.values()) if isinstance(given, Mapping) else given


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
        op: Op[Any] = Op(self.name, _ports(inputs, "input"), _ports(outputs, "output"), guessed)
        op.library, op.has_kernel = self.library, True
        return op.bind_flat(attrs, num_outputs, _values(outputs)), _values(inputs)

    def execute(
        self, inputs: Any, attrs: Any, num_outputs: Any, outputs: Any, name: Any
    ) -> list[Any]:
        binding, flat = self.bind(inputs, attrs, num_outputs, outputs)
        results: list[Any] = _native.caller(binding)(flat, name)
        return results
