"""Whose stream and learned counts a call uses."""

from contextlib import suppress

from .. import _native
from ..errors import InvalidArgumentError
from . import plans
from .binding import Binding
from .inputs import Groups, declared_length
from .tensor_spec import TensorSpec


class SharedState:
    """That of function calls. The kernel library finds it by the attribute values."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding

    def plan(self, groups: Groups) -> _native.Plan:
        return plans.plan(self.binding, groups)

    def save(self) -> bytes | None:
        """The state that is the caller's own."""
        return None


class OwnState(SharedState):
    """That of an op object or a graph node. It is made once all its attributes are known."""

    def __init__(self, binding: Binding, saved: bytes | None = None) -> None:
        self.binding, self._saved = binding, saved
        self._native: _native.OwnedState | None = None

    def open_early(self) -> None:
        """Makes mistakes show now, unless some attributes follow from the inputs."""
        op, attrs = self.binding.op.declaration, self.binding.attrs
        if not (op.kernel and self.binding.op.library and attrs.keys() == op.attrs_by_name.keys()):
            return
        lengths = [declared_length(op, port, attrs) or 0 for port in op.inputs]
        groups: Groups = [[TensorSpec(None)] * length for length in lengths]
        if any(port.optional for port in op.inputs):
            # The rules may want some inputs left out, and only the first call will tell which.
            with suppress(InvalidArgumentError):
                self._open(groups)
        else:
            self._open(groups)

    def _open(self, groups: Groups) -> None:
        binding = self.binding
        if not binding.op.declaration.stateful:
            plans.infer(binding, groups)
            return
        plan = plans.plan(binding, groups)
        state = _native.OwnedState(plan, plans.describe(groups), self._saved)
        # The state belongs to these attributes. The first thread to get here wins.
        if self._native is None:
            self._native = state
            self.binding, self._saved = binding._replace(attrs=binding.all_attrs(groups)), None

    def plan(self, groups: Groups) -> _native.Plan:
        op = self.binding.op.declaration
        if self._native is None and op.stateful and op.kernel:
            self._open(groups)
        return plans.plan(self.binding, groups, self._native)

    def is_fresh(self, groups: Groups) -> bool:
        """Whether it is as a new one with these attributes would be."""
        new = OwnState(self.binding)
        try:
            new.plan(groups)
        except InvalidArgumentError:
            # A pickle of format 1 may hold a table, but not the weights to make it again.
            return False
        return new.save() == self.save()

    def save(self) -> bytes | None:
        saved = self._saved
        return self._native.save() if self._native else saved
