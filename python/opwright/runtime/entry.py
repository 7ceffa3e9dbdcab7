"""The function forms of an op, whose calls share state by attribute values."""

from collections.abc import Callable
from typing import Any

from .. import _native
from ..model import Op
from .binding import attrs_by_name, bind, bind_in_order
from .calling import Recipe, recipe
from .conventions import BY_PORT, ByPort, Flat
from .op import CompiledOp
from .state import SharedState


class Entry[Returns](CompiledOp):
    """What a generated wrapper calls. A repeated call goes from here to the kernel in C++."""

    def __init__(self, declaration: Op, result_type: type | None = None) -> None:
        super().__init__(declaration, result_type)
        # Takes the inputs, then the given attributes, then the name of a graph node.
        self.call: Callable[..., Returns] = self.function(BY_PORT)
        # Takes flat inputs, then attrs, num_outputs and outputs, then the name.
        self.execute: Callable[..., list[Any]] = _native.dispatcher(1, self._flat_recipe)

    def function(self, convention: ByPort) -> Callable[..., Any]:
        def recipe_for(*values: Any) -> Recipe:
            return recipe(SharedState(bind_in_order(self, values)), convention)

        return _native.dispatcher(len(self.declaration.inputs), recipe_for)

    def _flat_recipe(self, attrs: Any, num_outputs: Any, outputs: Any) -> Recipe:
        binding = bind(self, attrs_by_name(self.name, attrs), outputs)
        return recipe(SharedState(binding), Flat(self.name, num_outputs))
