"""An op's signature, and the function calls that share state by attribute values."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .. import _native
from ..errors import InvalidArgumentError
from .attributes import check_attr
from .binding import Binding
from .signature import Attr, Port
from .tensor_spec import TensorSpec

if TYPE_CHECKING:
    from .library import Library

Returns = TypeVar("Returns")


def did_you_mean(word: str, choices: Sequence[str]) -> str:
    import difflib

    close = difflib.get_close_matches(word, choices, n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""


def attrs_by_name(op_name: str, attrs: Any) -> Mapping[str, Any]:
    """Takes a mapping, or names and values in turn as TensorFlow's execute does."""
    if attrs is None or isinstance(attrs, Mapping):
        return attrs or {}
    if isinstance(attrs, list | tuple) and len(attrs) % 2 == 0:
        names = [
            name.decode(errors="replace") if isinstance(name, bytes) else name
            for name in attrs[::2]
        ]
        if all(isinstance(name, str) for name in names):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise InvalidArgumentError(f"{op_name}: attribute {repeated[0]} is given twice")
            return dict(zip(names, attrs[1::2], strict=True))
    raise InvalidArgumentError(f"{op_name}: attrs must be a mapping, or names and values in turn")


class Op(Generic[Returns]):
    def __init__(
        self,
        name: str,
        inputs: Sequence[Port] = (),
        outputs: Sequence[Port] = (),
        attrs: Sequence[Attr] = (),
        result_type: type | None = None,
        stateful: bool = False,
        generated_kernel: bool = False,
    ) -> None:
        self.name, self.inputs, self.outputs = name, inputs, outputs
        self.attrs = {attr.name: attr for attr in attrs}
        self.result_type, self.stateful = result_type, stateful
        self.generated_kernel = self.keeps_placeholders = generated_kernel
        self.library: Library | None = None
        self.has_kernel = self.has_shape_rule = generated_kernel

        inferred = {name for port in inputs for name in (port.variable, port.length)}
        self.given_attrs = [name for name in self.attrs if name not in inferred]
        # Takes the inputs, then the given attributes, then the name of a graph node.
        self.call: Callable[..., Returns] = _native.dispatcher(len(inputs), self.bind)
        # Takes flat inputs, then attrs, num_outputs and outputs, then the name.
        self.execute: Callable[..., list[Any]] = _native.dispatcher(1, self.bind_flat)

    def check_attrs(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Canonical values with defaults filled in. Those that inputs imply may be left out."""
        # As in TensorFlow, a type variable can be stated as if it were an attribute.
        variables = {
            p.variable: Attr(p.variable, "type", allowed=p.dtypes)
            for p in self.inputs
            if p.variable
        }
        declared = variables | self.attrs
        for name in given:
            if name not in declared:
                hint = did_you_mean(str(name), list(declared))
                raise InvalidArgumentError(f"{self.name} has no attribute '{name}'{hint}")
        return {
            name: check_attr(self.name, attr, given.get(name))
            for name, attr in declared.items()
            if name in self.given_attrs or given.get(name) is not None
        }

    def bind(self, *values: Any) -> Binding:
        return Binding(self, dict(zip(self.given_attrs, values, strict=True)))

    def bind_flat(
        self, attrs: Any, num_outputs: Any = None, outputs: Sequence[TensorSpec] | None = None
    ) -> Binding:
        binding = Binding(self, attrs_by_name(self.name, attrs))
        binding.flat = True
        if num_outputs is not None:
            if not hasattr(num_outputs, "__index__"):
                raise InvalidArgumentError(
                    f"{self.name}: num_outputs is {num_outputs!r}, but must be an integer"
                )
            binding.max_outputs = operator.index(num_outputs)
        if outputs is not None:
            if not isinstance(outputs, list | tuple) or not all(
                isinstance(o, TensorSpec) for o in outputs
            ):
                raise InvalidArgumentError(f"{self.name}: outputs must be a list of TensorSpec")
            binding.outputs = outputs
        return binding
