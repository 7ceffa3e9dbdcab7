"""An op with checked attributes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InvalidArgumentError, did_you_mean
from ..model import Attr, Op
from .attributes import check_attr
from .files import FileRead, read_files
from .inputs import Groups, convert_inputs, dtype_of
from .op import CompiledOp
from .tensor_spec import TensorSpec


class Binding(NamedTuple):
    """All of a call but its inputs and its state.

    The values are canonical, and nothing else refers to them, so a binding never changes.
    """

    op: CompiledOp
    # Those that follow from the inputs may be missing.
    attrs: dict[str, Any]
    # The files that some of the values came from.
    files: Sequence[FileRead] = ()
    # Stands in for InferShape.
    outputs: Sequence[TensorSpec] | None = None

    def group(self, inputs: Sequence[Any]) -> Groups:
        """Takes one value for each port."""
        return convert_inputs(self.op.declaration, self.attrs, inputs)

    def all_attrs(self, groups: Groups) -> dict[str, Any]:
        """The given attributes, and those that follow from the inputs."""
        op = self.op.declaration
        found: dict[str | None, Any] = {}
        for port, group in zip(op.inputs, groups, strict=True):
            dtypes, length = [dtype_of(operand) for operand in group], op.length_of(port)
            if length in op.attrs_by_name:
                value = dtypes if length == port.variable else len(group)
                if found.setdefault(length, value) != value:
                    raise InvalidArgumentError(f"{op.name}: the inputs disagree about {length}")
            if port.variable != length:
                found[port.variable] = found.get(port.variable) or next(filter(None, dtypes), None)
        return {
            name: self.attrs[name]
            if name in self.attrs
            else check_attr(op.name, attr, found.get(name))
            for name, attr in op.attrs_by_name.items()
        }


def check_attrs(op: Op, given: Mapping[str, Any]) -> dict[str, Any]:
    """Canonical values with defaults filled in."""
    declared = op.attrs_by_name
    if not given.keys() <= declared.keys():
        # As in TensorFlow, a type variable can be stated as if it were an attribute.
        declared = {
            port.variable: Attr(port.variable, kind="type", allowed=op.dtypes_of(port))
            for port in op.inputs
            if port.variable
        } | declared
    for name in given:
        if name not in declared:
            hint = did_you_mean(str(name), list(declared))
            raise InvalidArgumentError(f"{op.name} has no attribute '{name}'{hint}")
    return {
        name: check_attr(op.name, attr, given.get(name))
        for name, attr in declared.items()
        if name in op.given_names or given.get(name) is not None
    }


def bind(op: CompiledOp, attrs: Mapping[str, Any], outputs: Any = None) -> Binding:
    """Checks a caller's attributes, and reads the files that they name."""
    if outputs is not None and not (
        isinstance(outputs, list | tuple) and all(isinstance(o, TensorSpec) for o in outputs)
    ):
        raise InvalidArgumentError(f"{op.name}: outputs must be a list of TensorSpec")
    return Binding(op, *read_files(op, check_attrs(op.declaration, attrs)), outputs)


def bind_in_order(op: CompiledOp, values: Sequence[Any]) -> Binding:
    """Takes the given attributes as the wrappers pass them."""
    return bind(op, dict(zip(op.declaration.given_names, values, strict=True)))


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
