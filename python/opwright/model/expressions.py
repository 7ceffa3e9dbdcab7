"""Typed nodes for the part of Python in which shapes, bounds and requirements are written.

The loader spells out what Python leaves implicit: conversions, truth values and comprehensions are
all applications of operators. So whatever reads a tree needs to know only these few nodes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from .value_types import Type


@dataclass(frozen=True)
class Expr:
    type: Type
    # As the author wrote it. Empty for what the loader added.
    text: str = field(default="", compare=False, kw_only=True)

    @property
    def parts(self) -> tuple[Expr, ...]:
        return ()

    @cached_property
    def size(self) -> int:
        """The number of nodes, counting a shared one at each use."""
        return 1 + sum(part.size for part in self.parts)

    def walk(self) -> Iterator[Expr]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class Literal(Expr):
    value: int | float | bool | str


class Role(Enum):
    ATTR = auto()
    INPUT = auto()
    # Bound by an input's pattern.
    SIZE = auto()
    GROUP = auto()
    LET = auto()
    # Chosen by the kernel.
    BOUNDED = auto()
    # A comprehension's variable.
    ITEM = auto()


@dataclass(frozen=True)
class Name(Expr):
    name: str
    role: Role
    may_be_none: bool = False
    # Of a `let`.
    definition: Expr | None = field(default=None, compare=False, repr=False)


class Signature(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type


class Operator(NamedTuple):
    """All that an operator or a function means. `operators.py` has the table."""

    name: str
    # The signature that these operands take, or None if they fit none.
    rule: Callable[[Sequence[Expr]], Signature | None]
    # Its value in Python.
    value: Callable[..., Any]
    # A C++ function or operator. `{type}` is the result's C++ type, and `{item}` its item's.
    cpp: str
    # Ends the sentence "it takes ...".
    takes: str = ""
    # All operands but the first may go unevaluated, so `value` gets a function for each.
    lazy: bool = False

    def __repr__(self) -> str:
        return f"<operator {self.name}>"


@dataclass(frozen=True)
class Apply(Expr):
    operator: Operator
    operands: tuple[Expr, ...]

    @property
    def parts(self) -> tuple[Expr, ...]:
        return self.operands


# What a `for` assigns to.
type Target = Name | tuple["Target", ...]


@dataclass(frozen=True)
class Lambda(Expr):
    """What a comprehension does with each item. Its type is its body's."""

    target: Target
    body: Expr

    @property
    def parts(self) -> tuple[Expr, ...]:
        return (self.body,)


@dataclass(frozen=True)
class Star(Expr):
    """`*items` in a pattern."""

    items: Expr

    @property
    def parts(self) -> tuple[Expr, ...]:
        return (self.items,)


@dataclass(frozen=True)
class AnySize(Expr):
    """`_` in a pattern."""


@dataclass(frozen=True)
class Limits(Expr):
    """`all(0 <= ids < n)`: inclusive limits on every element of an integer input."""

    input: str
    low: Expr
    high: Expr

    @property
    def parts(self) -> tuple[Expr, ...]:
        return self.low, self.high
