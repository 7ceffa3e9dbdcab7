"""The names that an op's expressions may use."""

from collections.abc import Collection, Mapping

from ...model import Attr, Port
from ...model.dtypes import FLOATS, INTEGERS
from ...model.expressions import Expr, Name, Role
from ...model.value_types import BOOL, FLOAT, FLOAT32, INT, INTS, STRING, Kind, Type, list_of
from ..names import python_name

_ATTR_TYPES = {"int": INT, "float": FLOAT32, "bool": BOOL, "string": STRING, "shape": INTS}


def element_type(dtypes: Collection[str]) -> Type | None:
    """What an element of a tensor is in an expression. None if it cannot be read."""
    for type, members in (
        (BOOL, {"bool"}),
        (INT, {"bool", *INTEGERS}),
        (FLOAT32, {"float32"}),
        (FLOAT, {"bool", *INTEGERS, *FLOATS}),
    ):
        if dtypes and members.issuperset(dtypes):
            return type
    return None


class Scope:
    """Names by their spelling in an expression, where a keyword takes a trailing underscore."""

    def __init__(self, attrs: Mapping[str, Attr], broken: set[str]) -> None:
        self.attrs = attrs
        self.names: dict[str, Name] = {}
        # Names whose declaration had a problem of its own, so that their uses stay quiet.
        self.broken = broken
        # Inputs and `let`s, which a pattern must not take for new sizes before they are declared.
        self.reserved: set[str] = set()
        # Those of which all(0 <= ids < n) may speak.
        self.integer_inputs: set[str] = set()
        for attr in attrs.values():
            other = Type(Kind.ENUM, label=attr.name) if attr.kind == "enum" else Type(Kind.DTYPE)
            type = _ATTR_TYPES.get(attr.kind, other)
            for _ in range(attr.depth):
                type = list_of(type)
            self.declare(Name(type, attr.name, Role.ATTR, attr.optional))

    def __contains__(self, name: str) -> bool:
        return python_name(name) in self.names

    def declare(self, name: Name) -> None:
        self.names[python_name(name.name)] = name

    def declare_let(self, name: str, definition: Expr) -> None:
        self.declare(Name(definition.type, name, Role.LET, definition=definition))

    def declare_input(self, port: Port, dtypes: Collection[str], is_scalar: bool) -> None:
        element = element_type(dtypes)
        value = () if element is None else (element if is_scalar else list_of(element),)
        tensor = Type(Kind.TENSOR, value, port.name)
        may_be_none = port.optional and port.default is None
        # An attribute of this name may have a `python_name`, and then has the name here.
        if port.name not in self:
            self.declare(
                Name(list_of(tensor) if port.count else tensor, port.name, Role.INPUT, may_be_none)
            )
        if dtypes and INTEGERS.issuperset(dtypes) and not port.count:
            self.integer_inputs.add(python_name(port.name))
