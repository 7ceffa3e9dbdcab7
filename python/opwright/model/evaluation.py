"""An expression's value in Python, for tools that reason about calls. A launch runs the C++."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from .expressions import Apply, Expr, Lambda, Limits, Literal, Name, Operator, Star, Target

# What evaluation raises where a launch would be refused.
FAULTS = (ArithmeticError, LookupError, TypeError, ValueError, AttributeError)


def _assign(target: Target, item: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(target, Name):
        yield target.name, item
    else:
        for part, member in zip(target, item, strict=True):
            yield from _assign(part, member)


def evaluate(
    expr: Expr, values: Mapping[str, Any], own: Mapping[Operator, Callable[..., Any]] | None = None
) -> Any:
    """`values` has the attributes, sizes and groups by name, and the inputs as arrays.

    `own` replaces the functions of some operators, for values that are not Python's numbers.
    """
    lets: dict[str, Any] = {}

    def value_of(expr: Expr, items: Mapping[str, Any]) -> Any:
        match expr:
            case Literal():
                return expr.value
            case Name(definition=Expr() as definition):
                if expr.name not in lets:
                    lets[expr.name] = value_of(definition, {})
                return lets[expr.name]
            case Name():
                return items[expr.name] if expr.name in items else values[expr.name]
            case Star():
                return value_of(expr.items, items)
            case Lambda():
                return lambda item: value_of(
                    expr.body, {**items, **dict(_assign(expr.target, item))}
                )
            case Limits():
                low, high, tensor = (
                    value_of(expr.low, {}),
                    value_of(expr.high, {}),
                    values[expr.input],
                )
                return tensor is None or bool(((low <= tensor) & (tensor <= high)).all())
        assert isinstance(expr, Apply)
        operands = (
            partial(value_of, operand, items)
            if expr.operator.lazy and i
            else value_of(operand, items)
            for i, operand in enumerate(expr.operands)
        )
        return ((own and own.get(expr.operator)) or expr.operator.value)(*operands)

    return value_of(expr, {})
