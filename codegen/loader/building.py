"""Typed nodes from typed operands, with the conversions that Python leaves implicit."""

import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...model import operators
from ...model.expressions import Apply, Expr, Lambda, Literal, Name, Operator, Role, Target
from ...model.operators import FUNCTIONS, SYMBOLS
from ...model.value_types import BOOL, FLOAT, FLOAT32, INT, NUMBERS, Kind, Type, as_value


class Mismatch(Exception):
    """No signature of the operator fits its operands."""

    def __init__(self, operator: Operator, operands: Sequence[Expr]) -> None:
        self.operator, self.operands = operator, operands


class Clause(NamedTuple):
    """`for target in source if condition`."""

    target: Target
    source: Expr
    condition: Expr | None


def integer(value: int) -> Expr:
    return Literal(INT, value)


def apply(operator: Operator, *operands: Expr) -> Expr:
    signature = operator.rule(operands)
    if signature is None:
        raise Mismatch(operator, operands)
    return Apply(
        signature.result, operator, tuple(map(convert, operands, signature.parameters, strict=True))
    )


def value_of(expr: Expr) -> Expr:
    """A tensor's value, where it has one that can be read."""
    if expr.type.kind is not Kind.TENSOR or not expr.type.items:
        return expr
    reader = operators.ELEMENTS_OF if expr.type.item.is_iterable else operators.SCALAR_OF
    return replace(apply(reader, expr), text=expr.text)


def _holds_the_same(type: Type, wanted: Type) -> bool:
    if type.is_iterable and wanted.is_iterable:
        return _holds_the_same(type.item, wanted.item)
    return type.kind is wanted.kind


def convert(expr: Expr, wanted: Type) -> Expr:
    """`expr` must fit `wanted`."""
    if _holds_the_same(expr.type, wanted):
        return expr
    if operators.is_empty_list(expr):
        return replace(expr, type=wanted)
    if expr.type.kind is Kind.TENSOR:
        return convert(value_of(expr), wanted)
    if expr.type.is_iterable:
        item = Name(expr.type.item, "item", Role.ITEM)
        each = comprehend([Clause(item, expr, None)], convert(item, wanted.item))
        return collect(each)
    if expr.type == BOOL:
        return convert(apply(operators.TO_INT, expr), wanted)
    if isinstance(expr, Literal) and float(expr.value) == expr.value:
        return Literal(FLOAT, float(expr.value), text=expr.text)
    return apply(operators.TO_FLOAT, expr)


def collect(items: Expr) -> Expr:
    return apply(FUNCTIONS["list"], items)


def negate(condition: Expr) -> Expr:
    return apply(SYMBOLS["not"], condition)


def may_be_none(expr: Expr) -> bool:
    return isinstance(expr, Name) and expr.may_be_none


def unless_none(name: Expr, condition: Expr) -> Expr:
    """A condition on `name` that is false, and no error, where that is None."""
    if not may_be_none(name):
        return condition
    return apply(SYMBOLS["and"], negate(apply(operators.IS_NONE, name)), condition)


def false_if_none(name: Expr, comparison: Expr, other: Expr) -> Expr:
    """For a comparison of `name` with `other`, which Python works out even beside None."""
    cannot_fail = isinstance(other, Literal) or (isinstance(other, Name) and not other.definition)
    if not may_be_none(name) or cannot_fail:
        return unless_none(name, comparison)
    other = value_of(other)
    probe = apply(FUNCTIONS["len"], collect(other)) if other.type.is_iterable else other
    never = apply(SYMBOLS["and"], apply(SYMBOLS["=="], probe, probe), Literal(BOOL, False))
    return apply(operators.IF, apply(operators.IS_NONE, name), never, comparison)


def or_else(expr: Expr | None, otherwise: Expr) -> Expr:
    if expr is None or not may_be_none(expr):
        return expr or otherwise
    return apply(operators.IF, apply(operators.IS_NONE, expr), otherwise, expr)


def truth_of(expr: Expr) -> Expr:
    """As `if` takes a value."""
    value = value_of(expr)
    if value.type.kind is not Kind.BOOL:
        amount = value if value.type.kind in NUMBERS else apply(FUNCTIONS["len"], value)
        value = apply(SYMBOLS["!="], amount, integer(0))
    return unless_none(expr, value)


def _is_float32(expr: Expr) -> bool:
    """Whether it holds float32 values, or is one of them but for its sign."""
    if isinstance(expr, Name) and expr.definition:
        return _is_float32(expr.definition)
    exact = (SYMBOLS["unary -"], *(FUNCTIONS[name] for name in ("abs", "min", "max")))
    if isinstance(expr, Apply) and expr.operator in exact:
        computed = [operand for operand in expr.operands if not isinstance(operand, Literal)]
        return bool(computed) and all(map(_is_float32, computed))
    type = as_value(expr.type)
    while type.is_iterable:
        type = type.item
    return type == FLOAT32


def rounded_beside(literal: Expr, other: Expr) -> Expr:
    """Beside a float32 a literal is one too, as in NumPy, so that 0.1 meets `x <= 0.1`."""
    if not _is_float32(other):
        return literal
    if isinstance(literal, Apply) and literal.operator is operators.LIST:
        return replace(literal, operands=tuple(rounded_beside(x, other) for x in literal.operands))
    if (
        isinstance(literal, Literal)
        and literal.type == FLOAT
        and abs(float(literal.value)) < 3.4e38
    ):
        return replace(literal, value=struct.unpack("f", struct.pack("f", literal.value))[0])
    return literal


def _function(target: Target, body: Expr) -> Expr:
    return Lambda(body.type, target, body)


def comprehend(clauses: Sequence[Clause], item: Expr) -> Expr:
    """A generator."""
    (target, source, condition), *inner = clauses
    steps = [condition] if condition else []
    steps.append(comprehend(inner, item) if inner else item)
    each = apply(operators.EACH, source, *(_function(target, step) for step in steps))
    return apply(operators.FLATTEN, each) if inner else each


def quantify(name: str, clauses: Sequence[Clause], test: Expr) -> Expr:
    """`all` or `any` of a generator, which stops at the first item that settles it."""
    for target, source, condition in reversed(clauses):
        if condition and name == "all":
            test = apply(SYMBOLS["or"], negate(condition), test)
        elif condition:
            test = apply(SYMBOLS["and"], condition, test)
        quantifier = operators.ALL_OF if name == "all" else operators.ANY_OF
        test = apply(quantifier, source, _function(target, test))
    return test
