"""The base of the generated op classes."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, Generic

from .. import _native, pickling
from .binding import OwningBinding
from .op import Op, Returns


class OpObject(Generic[Returns]):
    """An op with its attributes bound and state of its own, which it frees and pickles."""

    _call: Callable[..., Returns]

    def _bind(self, op: Op[Returns], *values: Any) -> None:
        self._bind_by_name(op, dict(zip(op.given_attrs, values, strict=True)), None)

    def _bind_by_name(self, op: Op[Returns], attrs: Mapping[str, Any], saved: bytes | None) -> None:
        self._binding = OwningBinding(op, attrs, saved)
        self._call = _native.caller(self._binding)

    def __reduce__(self) -> tuple[Any, ...]:
        binding = self._binding
        project = binding.op.library.project if binding.op.library else None
        arguments = pickling.FORMAT_VERSION, project, binding.op.name, binding.attrs, binding.save()
        return pickling.restore, arguments

    def __repr__(self) -> str:
        attrs = ", ".join(
            f"{name}={reprlib.repr(value)}" for name, value in self._binding.attrs.items()
        )
        return f"{self._binding.op.name}({attrs})"
