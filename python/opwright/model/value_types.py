"""The types of the values in an expression."""

from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """Each value is the noun that an error uses."""

    BOOL = "a condition"
    INT = "an integer"
    FLOAT = "a float"
    STRING = "a string"
    ENUM = "an enum"
    DTYPE = "a dtype"
    # An input. Where a value is wanted, it stands for its own.
    TENSOR = "a tensor"
    TUPLE = "a tuple"
    LIST = "a list"
    # As in Python, these two can be looped over, but are no lists. A sequence also has a length.
    SEQUENCE = "a range or a tuple"
    ITERABLE = "an iterator"
    # In a signature: any one type.
    VARIABLE = "a value"


class Type(NamedTuple):
    kind: Kind
    # A container's item type, a tuple's members, or a tensor's value if that can be read.
    items: tuple[Type, ...] = ()
    # The attribute of an enum, the input of a tensor, or "float32" for a float that was one.
    label: str = ""

    @property
    def item(self) -> Type:
        return self.items[0]

    @property
    def is_iterable(self) -> bool:
        return self.kind in (Kind.LIST, Kind.SEQUENCE, Kind.ITERABLE)

    def __str__(self) -> str:
        name = self.kind.name.lower()
        return f"{name}[{', '.join(map(str, self.items))}]" if self.items else name


BOOL = Type(Kind.BOOL)
INT = Type(Kind.INT)
FLOAT = Type(Kind.FLOAT)
FLOAT32 = Type(Kind.FLOAT, label="float32")
STRING = Type(Kind.STRING)

# As in Python, each may stand for a later one.
NUMBERS = (Kind.BOOL, Kind.INT, Kind.FLOAT)


def list_of(item: Type) -> Type:
    return Type(Kind.LIST, (item,))


def sequence_of(item: Type) -> Type:
    return Type(Kind.SEQUENCE, (item,))


def iterable_of(item: Type) -> Type:
    return Type(Kind.ITERABLE, (item,))


INTS = list_of(INT)


def as_value(type: Type) -> Type:
    """With each tensor replaced by its value."""
    if type.kind is Kind.TENSOR:
        return type.item if type.items else type
    return type._replace(items=tuple(map(as_value, type.items)))


def fits(type: Type, wanted: Type) -> bool:
    """Whether a value of `type` can stand where `wanted` is."""
    if type == wanted:
        return True
    if type.kind is Kind.TENSOR:
        return bool(type.items) and fits(type.item, wanted)
    if type.kind in NUMBERS and wanted.kind in NUMBERS:
        return NUMBERS.index(type.kind) <= NUMBERS.index(wanted.kind)
    is_alike = type.kind is wanted.kind or wanted.kind is Kind.ITERABLE
    return type.is_iterable and is_alike and fits(type.item, wanted.item)


def common(a: Type, b: Type) -> Type | None:
    """The narrowest type that both fit."""
    if a == b:
        return a
    a, b = as_value(a), as_value(b)
    if a.kind in NUMBERS and b.kind in NUMBERS:
        return a if a == b else Type(max(a.kind, b.kind, key=NUMBERS.index))
    if a.is_iterable and a.kind is b.kind:
        item = common(a.item, b.item)
        return Type(a.kind, (item,)) if item else None
    return a if a == b else None
