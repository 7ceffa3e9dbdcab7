"""An op's arguments, as far as Python must know them. Shapes are the compiled code's concern."""

from typing import Any, NamedTuple


class Port(NamedTuple):
    name: str
    # Empty for any dtype.
    dtypes: tuple[str, ...]
    # Ports with the same variable have the same dtype. It may be an attribute.
    variable: str | None = None
    # For a list of tensors: the attribute that gives its length or its dtypes, or "_".
    length: str | None = None
    optional: bool = False


class Attr(NamedTuple):
    name: str
    kind: str
    # How many lists deep the values are.
    depth: int = 0
    # None where the attribute is required.
    default: Any = None
    minimum: int | None = None
    allowed: tuple[Any, ...] = ()
    ge_name: str | None = None
