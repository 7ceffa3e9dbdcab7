"""What follows from an op's rules. Every target asks here, so that they all agree."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from .dtypes import INTEGERS
from .expressions import Apply, Expr, Lambda, Limits, Literal, Name, Role, Star
from .op import Op, Port
from .operators import ELEMENTS_OF, FUNCTIONS, IF, LIST, SCALAR_OF, SHAPE, SYMBOLS
from .value_types import INT, INTS, Kind


def needed(exprs: Iterable[Expr]) -> Iterator[Expr]:
    """Every node of these, and of the `let`s that they use, which come before their first use."""
    seen: set[str] = set()

    def visit(expr: Expr) -> Iterator[Expr]:
        for part in expr.walk():
            if isinstance(part, Name) and part.definition and part.name not in seen:
                seen.add(part.name)
                yield from visit(part.definition)
            yield part

    for expr in exprs:
        yield from visit(expr)


def names_in(exprs: Iterable[Expr], *roles: Role) -> dict[str, Name]:
    found = (part for part in needed(exprs) if isinstance(part, Name) and part.role in roles)
    return {name.name: name for name in found}


def shape_of(port: Port) -> tuple[Expr, ...]:
    """All that an output's shape is worked out from."""
    return (port.loop.shapes,) if port.loop else port.dims or ()


def rules_of(op: Op) -> list[Expr]:
    found = [expr for port in op.ports for expr in shape_of(port)]
    found += [expr for _, expr in (*op.lets, *op.bounded)]
    return found + [requirement.rule for requirement in op.require]


def bound_name(dim: Expr) -> Name | None:
    """The size or group that this position of an input's pattern binds."""
    named = dim.items if isinstance(dim, Star) else dim
    return named if isinstance(named, Name) and named.role in (Role.SIZE, Role.GROUP) else None


def symbols(op: Op, certain: bool = False) -> dict[str, Role]:
    """The sizes and groups that the inputs bind. With `certain`, those that every launch binds."""
    filled = {attr.name for attr in op.attrs if (attr.minimum or 0) > 0}
    return {
        name.name: name.role
        for port in op.inputs
        if not certain or not (port.optional or (port.count and port.count not in filled))
        for name in map(bound_name, port.dims or ())
        if name
    }


def kernel_lets(op: Op) -> dict[str, Expr]:
    """The `let`s that reach the kernel."""
    return {name: expr for name, expr in op.lets if op.kernel and expr.type in (INT, INTS)}


def _always_needed(expr: Expr) -> Iterator[str]:
    """The `let`s that it cannot be worked out without."""
    if isinstance(expr, Name) and expr.definition:
        yield expr.name
    elif not isinstance(expr, Lambda):
        for part in expr.parts[: 1 if isinstance(expr, Apply) and expr.operator.lazy else None]:
            yield from _always_needed(part)


def _may_lack_a_value(expr: Expr) -> bool:
    """For a reason other than overflow."""
    total = (*(SYMBOLS[symbol] for symbol in "+-*"), FUNCTIONS["len"], FUNCTIONS["sum"], SHAPE)
    total += (FUNCTIONS["prod"], SCALAR_OF, ELEMENTS_OF, LIST)
    return any(
        part.may_be_none if isinstance(part, Name) else part.operator not in total
        for part in needed([expr])
        if isinstance(part, Name | Apply)
    )


def lazy_lets(op: Op) -> set[str]:
    """Those of the kernel's `let`s that a valid call may leave without a value."""
    uses = [expr for port in op.outputs for expr in shape_of(port)]
    uses += [expr for _, expr in (*op.bounded, *op.require)]
    certain = {name for expr in uses for name in _always_needed(expr)}
    for name, definition in reversed(op.lets):
        certain.update(_always_needed(definition) if name in certain else ())
    lets = kernel_lets(op).items()
    return {name for name, expr in lets if name not in certain and _may_lack_a_value(expr)}


def axis_of(port: Port, position: int) -> int:
    """The axis of a position in a pattern. After a group it counts from the end."""
    dims = port.dims or ()
    after_group = any(isinstance(dim, Star) for dim in dims[:position])
    return position - len(dims) if after_group else position


def is_chosen(dim: Expr) -> bool:
    return isinstance(dim, Name) and dim.role is Role.BOUNDED


def chosen_sizes(port: Port) -> list[str]:
    """The sizes of an output that the kernel chooses, in order."""
    return [dim.name for dim in port.dims or () if isinstance(dim, Name) and is_chosen(dim)]


def input_read_by(expr: Expr) -> str | None:
    """The input whose values this node reads."""
    if isinstance(expr, Apply) and expr.operator in (SCALAR_OF, ELEMENTS_OF):
        return expr.operands[0].type.label
    return expr.input if isinstance(expr, Limits) else None


def _inputs_read(exprs: Iterable[Expr]) -> set[str]:
    return set(filter(None, map(input_read_by, needed(exprs))))


class _Sides(NamedTuple):
    """Whether a number has a finite least and greatest value."""

    low: bool
    high: bool


def is_finite(op: Op, expr: Expr) -> bool:
    """Whether the inputs' shapes and the attributes limit this size, whatever the values are."""
    from_shapes = {
        name.name
        for port in op.inputs
        for name in map(bound_name, () if port.holds_shape else port.dims or ())
        if name
    }
    of_lets: dict[str, _Sides] = {}

    def sides(expr: Expr) -> _Sides:
        if isinstance(expr, Name) and expr.definition:
            if expr.name not in of_lets:
                of_lets[expr.name] = sides(expr.definition)
            return of_lets[expr.name]
        if isinstance(expr, Name) and expr.role in (Role.SIZE, Role.GROUP):
            return _Sides(True, expr.name in from_shapes)
        if expr.type.kind is Kind.BOOL:
            return _Sides(True, True)
        if input_read_by(expr):
            return _Sides(False, False)
        parts = list(map(sides, expr.parts))
        lows, highs = [part.low for part in parts], [part.high for part in parts]
        operator = expr.operator if isinstance(expr, Apply) else None
        first = expr.parts[0] if parts else None
        if operator is FUNCTIONS["len"] and first and is_whole_vector(first):
            return _Sides(True, True)
        if operator is FUNCTIONS["min"] and len(parts) == 2:
            return _Sides(all(lows), any(highs))
        if operator is FUNCTIONS["max"] and len(parts) == 2:
            return _Sides(any(lows), all(highs))
        if operator is IF or (operator is SYMBOLS["+"] and not expr.type.is_iterable):
            return _Sides(all(lows), all(highs))
        if operator is SYMBOLS["-"]:
            return _Sides(lows[0] and highs[1], highs[0] and lows[1])
        if operator is SYMBOLS["%"] and isinstance(expr.parts[1], Name | Literal):
            return _Sides(*[all(parts[1])] * 2)
        return _Sides(*[all(lows + highs)] * 2)

    def is_whole_vector(expr: Expr) -> bool:
        """Its length is in the input's shape."""
        return bool(input_read_by(expr)) or (isinstance(expr, Name) and expr.role is Role.GROUP)

    return sides(expr).high


class Need(Enum):
    """How much InferShape needs of an input's values."""

    # They size an output, so the engine must fetch them before it allocates.
    DEPENDENCY = auto()
    # They tighten a bound or meet a requirement, which helps where they are constants.
    IF_CONSTANT = auto()


def value_inputs(op: Op) -> dict[str, Need]:
    """The inputs whose values the op's rules read."""
    sizing = [expr for port in op.outputs for expr in shape_of(port)]
    sizing += [bound for _, bound in op.bounded if not is_finite(op, bound)]
    dependencies = _inputs_read(sizing) | set(op.shape_function_reads)
    dependencies |= {port.name for port in op.inputs if port.holds_shape}
    read = dependencies | _inputs_read(rules_of(op))
    return {
        port.name: Need.DEPENDENCY if port.name in dependencies else Need.IF_CONSTANT
        for port in op.inputs
        if port.name in read
    }


def sizing_inputs(op: Op) -> dict[str, int]:
    """The integer scalars and vectors whose values size or bound an output, with their ranks."""
    sizing = [expr for port in op.outputs for expr in shape_of(port)]
    read = _inputs_read([*sizing, *dict(op.bounded).values()]) | set(op.shape_function_reads)
    return {
        port.name: int(not port.is_scalar)
        for port in op.inputs
        if port.holds_shape or (port.name in read and _has_at_most_one_axis(port))
        if not op.is_list(port) and INTEGERS.issuperset(op.dtypes_of(port))
    }


def _has_at_most_one_axis(port: Port) -> bool:
    dims = port.dims
    return dims is not None and len(dims) < 2 and not any(isinstance(dim, Star) for dim in dims)
