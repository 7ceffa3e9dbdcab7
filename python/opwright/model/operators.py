"""The one table of operators: each has its typing rule, its value in Python, and its C++.

To add a function, add an entry to FUNCTIONS, and its helper to shape/functions.h.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from .expressions import Apply, Expr, Literal, Operator, Signature
from .value_types import (
    BOOL,
    FLOAT,
    INT,
    INTS,
    STRING,
    Kind,
    Type,
    as_value,
    common,
    fits,
    iterable_of,
    list_of,
    sequence_of,
)

Rule = Callable[[Sequence[Expr]], Signature | None]

# Any one type; and any one that can be compared, which a tensor can only by its value.
T = Type(Kind.VARIABLE)
V = Type(Kind.VARIABLE, label="value")


def is_empty_list(expr: Expr) -> bool:
    """`[]` is a list of whatever it meets."""
    return isinstance(expr, Apply) and expr.operator is LIST and not expr.operands


def _is_comparable(type: Type) -> bool:
    if type.kind is Kind.LIST:
        return _is_comparable(type.item)
    return type.kind in (Kind.BOOL, Kind.INT, Kind.FLOAT, Kind.STRING)


def _variable_in(parameter: Type, given: Type, inside: bool = False) -> Type | None:
    """What `given` has where `parameter` has its variable."""
    if parameter.kind is Kind.VARIABLE:
        return given if inside and parameter == T else as_value(given)
    if given.kind is Kind.TENSOR:
        given = as_value(given)
    if parameter.is_iterable and given.is_iterable:
        return _variable_in(parameter.item, given.item, inside=True)
    return None


def _substitute(type: Type, variable: Type) -> Type:
    if type.kind is Kind.VARIABLE:
        return variable
    return type._replace(items=tuple(_substitute(item, variable) for item in type.items))


def _match(signature: Sequence[Type], operands: Sequence[Expr]) -> Signature | None:
    *parameters, result = signature
    if len(parameters) != len(operands):
        return None
    pairs = list(zip(parameters, operands, strict=True))
    telling = [pair for pair in pairs if not is_empty_list(pair[1])]
    found = [type for p, e in telling if (type := _variable_in(p, e.type))]
    found = found or [type for p, e in pairs if (type := _variable_in(p, e.type))]
    variable: Type | None = found[0] if found else INT
    for other in found[1:]:
        variable = variable and common(variable, other)
    if variable is None or (V in parameters and not _is_comparable(variable)):
        return None
    wanted = tuple(_substitute(parameter, variable) for parameter in parameters)
    for type, operand in zip(wanted, operands, strict=True):
        takes_any_list = type.kind in (Kind.LIST, Kind.ITERABLE) and is_empty_list(operand)
        if not takes_any_list and not fits(operand.type, type):
            return None
    return Signature(wanted, _substitute(result, variable))


def _overloads(*signatures: Sequence[Type]) -> Rule:
    """Each signature is the parameters and then the result. The first that fits is taken."""
    return lambda operands: next(filter(None, (_match(s, operands) for s in signatures)), None)


def _as_given(result: Callable[..., Type | None]) -> Rule:
    """For an operator whose operands need no conversion. `result` takes their types."""

    def rule(operands: Sequence[Expr]) -> Signature | None:
        types = tuple(operand.type for operand in operands)
        found = result(*types)
        return Signature(types, found) if found else None

    return rule


def _list_rule(operands: Sequence[Expr]) -> Signature | None:
    return _match([*[T] * len(operands), list_of(T)], operands)


def _zip_rule(operands: Sequence[Expr]) -> Signature | None:
    types = [e.type if e.type.is_iterable else as_value(e.type) for e in operands]
    if not types or not all(type.is_iterable for type in types):
        return None
    return Signature(tuple(types), iterable_of(Type(Kind.TUPLE, tuple(t.item for t in types))))


def _enumerate_rule(operands: Sequence[Expr]) -> Signature | None:
    found = _overloads((iterable_of(T), T), (iterable_of(T), INT, T))(operands)
    return found and found._replace(result=iterable_of(Type(Kind.TUPLE, (INT, found.result))))


def _member_rule(operands: Sequence[Expr]) -> Signature | None:
    whole, index = operands
    if whole.type.kind is not Kind.TUPLE or not isinstance(index, Literal) or index.type != INT:
        return None
    members, at = whole.type.items, int(index.value)
    return Signature((whole.type, INT), members[at]) if 0 <= at < len(members) else None


def _broadcast(a: Sequence[int], b: Sequence[int]) -> list[int]:
    rank = max(len(a), len(b))
    pairs = list(zip([1] * (rank - len(a)) + list(a), [1] * (rank - len(b)) + list(b), strict=True))
    if any(x != y and 1 not in (x, y) for x, y in pairs):
        raise ValueError(f"{a} and {b} do not broadcast")
    return [y if x == 1 else x for x, y in pairs]


def _length(sized: Any) -> int:
    return len(sized.encode(errors="surrogateescape") if isinstance(sized, str) else sized)


def _extreme(choose: Callable[..., Any]) -> Operator:
    rule = _overloads(
        (INT, INT, INT), (FLOAT, FLOAT, FLOAT), (iterable_of(INT), INT), (iterable_of(FLOAT), FLOAT)
    )
    name = choose.__name__
    return Operator(name, rule, choose, name.title(), "two or more numbers, or one list of them")


def _by_name(operators: Iterable[Operator]) -> dict[str, Operator]:
    return {each.name: each for each in operators}


_ON_NUMBERS = (INT, INT, INT), (FLOAT, FLOAT, FLOAT)
_ON_A_NUMBER = _overloads((INT, INT), (FLOAT, FLOAT))
_ORDERING = _overloads((INT, INT, BOOL), (FLOAT, FLOAT, BOOL))
_EQUALITY = _overloads((INT, INT, BOOL), (FLOAT, FLOAT, BOOL), (V, V, BOOL))
_LOGIC = _overloads((BOOL, BOOL, BOOL))
_ROUNDING = _overloads((INT, INT), (FLOAT, INT))
_REDUCTIONS = (iterable_of(INT), INT), (iterable_of(FLOAT), FLOAT)
_SIZED = list_of(T), sequence_of(T)

# What is written between or before operands, by its spelling in Python.
SYMBOLS = _by_name(
    [
        Operator(
            "+",
            _overloads(*_ON_NUMBERS, (list_of(T), list_of(T), list_of(T))),
            operator.add,
            "+",
            "two numbers or two lists",
        ),
        Operator("-", _overloads(*_ON_NUMBERS), operator.sub, "-", "two numbers"),
        Operator(
            "*",
            _overloads(*_ON_NUMBERS, (list_of(T), INT, list_of(T)), (INT, list_of(T), list_of(T))),
            operator.mul,
            "*",
            "two numbers, or a list and an integer",
        ),
        Operator(
            "/",
            _overloads((INT, INT, FLOAT), (FLOAT, FLOAT, FLOAT)),
            operator.truediv,
            "Divide",
            "two numbers",
        ),
        Operator("//", _overloads(*_ON_NUMBERS), operator.floordiv, "FloorDivide", "two numbers"),
        Operator("%", _overloads(*_ON_NUMBERS), operator.mod, "%", "two numbers"),
        Operator("unary -", _ON_A_NUMBER, operator.neg, "-", "a number"),
        Operator("==", _EQUALITY, operator.eq, "=="),
        Operator("!=", _EQUALITY, operator.ne, "!="),
        Operator("<", _ORDERING, operator.lt, "<"),
        Operator("<=", _ORDERING, operator.le, "<="),
        Operator(">", _ORDERING, operator.gt, ">"),
        Operator(">=", _ORDERING, operator.ge, ">="),
        Operator("in", _overloads((V, iterable_of(V), BOOL)), lambda a, b: a in b, "IsIn"),
        Operator("not", _overloads((BOOL, BOOL)), operator.not_, "!"),
        Operator("and", _LOGIC, lambda a, b: a and b(), "&&", lazy=True),
        Operator("or", _LOGIC, lambda a, b: a or b(), "||", lazy=True),
    ]
)

# What authors call by name.
FUNCTIONS = _by_name(
    [
        Operator("abs", _ON_A_NUMBER, abs, "Abs", "a number"),
        Operator("all", _overloads((iterable_of(BOOL), BOOL)), all, "All", "a list of conditions"),
        Operator("any", _overloads((iterable_of(BOOL), BOOL)), any, "Any", "a list of conditions"),
        Operator(
            "broadcast",
            _overloads((INTS, INTS, INTS)),
            _broadcast,
            "Broadcast",
            "two or more shapes",
        ),
        Operator("ceil", _ROUNDING, math.ceil, "Ceil", "a number"),
        Operator("enumerate", _enumerate_rule, enumerate, "Enumerate", "a list"),
        Operator("floor", _ROUNDING, math.floor, "Floor", "a number"),
        Operator("isfinite", _overloads((FLOAT, BOOL)), math.isfinite, "IsFinite", "a number"),
        Operator(
            "len",
            _overloads(*((sized, INT) for sized in (*_SIZED, STRING))),
            _length,
            "Len",
            "a list or a string",
        ),
        Operator("list", _overloads((iterable_of(T), list_of(T))), list, "ListOf", "an iterable"),
        _extreme(max),
        _extreme(min),
        Operator("prod", _overloads(*_REDUCTIONS), math.prod, "Product", "a list of numbers"),
        Operator(
            "range",
            _overloads(*((*[INT] * count, sequence_of(INT)) for count in (1, 2, 3))),
            range,
            "Range",
            "one to three integers",
        ),
        Operator(
            "sorted",
            _overloads((iterable_of(INT), INTS), (iterable_of(FLOAT), list_of(FLOAT))),
            sorted,
            "Sorted",
            "a list of numbers",
        ),
        Operator(
            "sum",
            _overloads(
                *_REDUCTIONS,
                *((iterable_of(each), each, each) for each in (INT, FLOAT, list_of(T))),
            ),
            sum,
            "Sum",
            "a list of numbers, or a list and a value to start from",
        ),
        Operator("zip", _zip_rule, zip, "Zip", "lists"),
    ]
)
# These take further arguments one at a time.
FOLDING = frozenset(("min", "max", "broadcast"))

# What has syntax of its own.
LIST = Operator("[]", _list_rule, lambda *items: list(items), "{type}{{", "items of one type")
INDEX = Operator(
    "indexing",
    _overloads(*((sized, INT, T) for sized in _SIZED)),
    operator.getitem,
    "At",
    "a list and an integer",
)
MEMBER = Operator("indexing", _member_rule, operator.getitem, "Member", "a tuple and a literal")
SLICE = Operator(
    "slicing",
    _overloads(*((sized, *[INT] * count, sized) for sized in _SIZED for count in (2, 3))),
    lambda items, *bounds: items[slice(*bounds)],
    "Slice",
    "a list and integers",
)
IF = Operator(
    "if-else",
    _overloads((BOOL, T, T, T)),
    lambda test, then, otherwise: then() if test else otherwise(),
    "Choose",
    "two values of one type",
    lazy=True,
)
BROADCAST_ALL = Operator(
    "broadcast",
    _overloads((list_of(INTS), INTS)),
    lambda shapes: reduce(_broadcast, shapes, list[int]()),
    "Broadcast",
    "shapes",
)
IS_NONE = Operator("is None", _as_given(lambda _: BOOL), lambda value: value is None, "IsNone")
IS_CHOICE = Operator("==", _as_given(lambda *_: BOOL), operator.eq, "IsChoice")
SHAPE = Operator(
    ".shape",
    _as_given(lambda type: INTS if type.kind is Kind.TENSOR else None),
    lambda tensor: list(tensor.shape),
    "ShapeOf",
    "an input",
)

# What Python leaves implicit.
SCALAR_OF = Operator("value", _as_given(as_value), lambda x: x.item(), "ScalarOf<{type}>")
ELEMENTS_OF = Operator(
    "value", _as_given(as_value), lambda x: x.ravel().tolist(), "ElementsOf<{item}>"
)
TO_INT = Operator("int", _as_given(lambda _: INT), int, "ToInt")
TO_FLOAT = Operator("float", _as_given(lambda _: FLOAT), lambda number: number, "Real")

# Comprehensions. Their further operands are Lambdas, the last of which gives each result.
EACH = Operator(
    "for",
    _as_given(lambda *types: iterable_of(types[-1])),
    lambda items, *steps: (steps[-1](x) for x in items if all(keep(x) for keep in steps[:-1])),
    "Each",
)
FLATTEN = Operator(
    "for",
    _as_given(lambda type: iterable_of(type.item.item)),
    lambda lists: (item for items in lists for item in items),
    "Flatten",
)
ALL_OF = Operator("all", _as_given(lambda *_: BOOL), lambda xs, test: all(map(test, xs)), "All")
ANY_OF = Operator("any", _as_given(lambda *_: BOOL), lambda xs, test: any(map(test, xs)), "Any")
