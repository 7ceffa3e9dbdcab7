"""The base of the generated op classes."""

import reprlib
from collections.abc import Callable
from typing import Any

from .. import _native
from .binding import Binding, bind_in_order
from .calling import recipe
from .entry import Entry
from .state import OwnState


class OpObject[Returns]:
    """An op with its attributes bound and state of its own, which it frees and pickles.

    `opwright.pickling` gives it its `__reduce__`, since unpickling may have to build a project.
    """

    # Generated code loads it before it calls it. Looked up as a method, it would cost 15 ns more.
    _call: Callable[..., Returns]

    def _bind(self, op: Entry[Returns], *values: Any) -> None:
        self._start(bind_in_order(op, values), None)

    def _start(self, binding: Binding, saved: bytes | None) -> None:
        self._state = OwnState(binding, saved)
        self._state.open_early()
        self._call = _native.caller(recipe(self._state))

    def __repr__(self) -> str:
        binding = self._state.binding
        attrs = ", ".join(f"{name}={reprlib.repr(value)}" for name, value in binding.attrs.items())
        return f"{binding.op.name}({attrs})"
