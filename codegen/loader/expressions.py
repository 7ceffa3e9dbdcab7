"""From Python's syntax to typed nodes. A whitelist of it is parsed and typed, but never run."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from types import EllipsisType

from ...model import operators
from ...model.expressions import Apply, Expr, Literal, Name, Role, Target
from ...model.operators import FOLDING, FUNCTIONS, SYMBOLS
from ...model.value_types import BOOL, FLOAT, INT, STRING, Kind, Type, as_value, sequence_of
from ..diagnostics import SourceError, suggest
from . import building
from .building import Clause, Mismatch, apply, false_if_none, integer, negate, value_of
from .scope import Scope
from .source import INT64, Source

MAX_DEPTH = 48
# Chained comparisons repeat their middle terms, so a short text can make a large tree.
MAX_NODES = 4000

_SPELLINGS: Mapping[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.And: "and",
    ast.Or: "or",
}
_NEGATIONS = {"!=": "==", "not in": "in", "is not": "is"}
_LITERAL_TYPES: Mapping[type, Type] = {bool: BOOL, int: INT, float: FLOAT, str: STRING}


class Typer:
    """Types the nodes of one Source. A problem is raised at the column of the node at fault."""

    def __init__(self, source: Source, scope: Scope) -> None:
        self.source, self.scope, self.refuse = source, scope, source.refuse
        self.items: dict[str, Name] = {}
        self.depth = 0

    def expression(self, node: ast.expr) -> Expr:
        return self._located(node, self._build)

    def test(self, node: ast.expr) -> Expr:
        """Where only its truth matters."""
        return self._located(node, self._build_test)

    def _located(self, node: ast.expr, build: Callable[[ast.expr], Expr]) -> Expr:
        if self.depth == MAX_DEPTH:
            raise self.refuse(node, f"the expression nests more than {MAX_DEPTH} levels deep")
        self.depth += 1
        try:
            expr = replace(build(node), text=self.source.text_of(node))
        except Mismatch as mismatch:
            raise self._explain(node, mismatch) from None
        finally:
            self.depth -= 1
        if expr.size > MAX_NODES:
            raise self.refuse(node, "the expression is too complex; name its parts under `let`")
        return expr

    def _explain(self, node: ast.expr, mismatch: Mismatch) -> SourceError:
        operator, operands = mismatch.operator, mismatch.operands
        shown = [f"`{e.text}` ({as_value(e.type)})" for e in operands if e.text]
        types = [as_value(operand.type) for operand in operands]
        hint = ""
        if any(type.kind is Kind.TENSOR for type in types):
            hint = "; only the values of bool, integer and float inputs can be read"
        elif any(type.kind in (Kind.SEQUENCE, Kind.ITERABLE) for type in types):
            hint = "; write list(...) to make a list"
        elif any(operand.type.kind is Kind.TENSOR for operand in operands):
            hint = "; an input's name stands for its values, and x.shape for its shape"
        if not operator.takes:
            return self.refuse(
                node, f"cannot compare {' with '.join(shown)} by {operator.name}{hint}"
            )
        name = operator.name + "()" * (operator.name in FUNCTIONS)
        given = " and ".join(shown) or "nothing"
        return self.refuse(node, f"{name} takes {operator.takes}, but got {given}{hint}")

    def _build_test(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.BoolOp):
            return reduce(
                partial(apply, SYMBOLS[_SPELLINGS[type(node.op)]]), map(self.test, node.values)
            )
        return building.truth_of(replace(self._build(node), text=self.source.text_of(node)))

    def _build(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant(value=int() | float() | str() as value):
                return self._literal(node, value)
            case ast.Constant(value=EllipsisType()):
                raise self.refuse(node, "name the dimensions that `...` stands for, as in *batch")
            case ast.Constant(value=None):
                raise self.refuse(node, "None can only follow `is` or `is not`")
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int() | float() as value)):
                return self._literal(node, -value)
            case ast.UnaryOp(ast.USub(), operand):
                return apply(SYMBOLS["unary -"], self.expression(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.test(operand))
            case ast.Name(name):
                return self._name(node, name)
            case ast.BinOp(left, op, right) if type(op) in _SPELLINGS:
                symbol = SYMBOLS[_SPELLINGS[type(op)]]
                return apply(symbol, self.expression(left), self.expression(right))
            case ast.BoolOp(op, values):
                operands = [self.expression(value) for value in values]
                return reduce(partial(self._either, node, _SPELLINGS[type(op)]), operands)
            case ast.IfExp(test, body, other):
                branches = self.expression(body), self.expression(other)
                return apply(operators.IF, self.test(test), *branches)
            case ast.Compare(left, ops, rest):
                links = map(self._compare, ops, [left, *rest[:-1]], rest, strict=True)
                return reduce(partial(apply, SYMBOLS["and"]), links)
            case ast.Attribute(tensor, "shape"):
                return apply(operators.SHAPE, self.expression(tensor))
            case ast.Attribute():
                raise self.refuse(node, "an input has only `.shape`; its rank is len(x.shape)")
            case ast.Subscript(items, ast.Slice(lower, upper, step)):
                bounds = (self.expression(x) if x else None for x in (lower, upper, step))
                return self._slice(self.expression(items), *bounds)
            case ast.Subscript(items, index):
                whole = self.expression(items)
                operator = operators.MEMBER if whole.type.kind is Kind.TUPLE else operators.INDEX
                return apply(operator, whole, self.expression(index))
            case ast.List(elements):
                return self._list(elements)
            case ast.Tuple(elements):
                listed = self._list(elements)
                return replace(listed, type=sequence_of(listed.type.item))
            case ast.ListComp(item, generators) | ast.GeneratorExp(item, generators):
                with self.looping(generators) as clauses:
                    each = building.comprehend(clauses, self.expression(item))
                return building.collect(each) if isinstance(node, ast.ListComp) else each
            case ast.Call(ast.Name(name), args, []):
                return self._call(node, name, args)
            case ast.Call(ast.Name(name)):
                raise self.refuse(node, f"{name}() takes no keywords here; use a slice or if-else")
        raise self.refuse(
            node,
            "this syntax is not allowed; use names, numbers, + - * / // %, comparisons, and, or, "
            f"not, if-else, lists, comprehensions, x.shape, and {', '.join(FUNCTIONS)}",
        )

    def _literal(self, node: ast.expr, value: int | float | str) -> Expr:
        if isinstance(value, str):
            if not value.isprintable():
                raise self.refuse(node, "a string in an expression must be printable")
        elif not (math.isfinite(value) if isinstance(value, float) else value in INT64):
            raise self.refuse(node, "the number does not fit in 64 bits")
        return Literal(_LITERAL_TYPES[type(value)], value)

    def _name(self, node: ast.expr, name: str) -> Expr:
        if name in self.items:
            return self.items[name]
        if name in self.scope.broken:
            raise SourceError
        found = self.scope.names.get(name)
        if found is None and name in ("true", "false"):
            return Literal(BOOL, name == "true")
        if found is None and name in self.scope.reserved:
            raise self.refuse(node, f"'{name}' is not defined yet; move it up under `let`")
        if found is None:
            known = [*self.items, *self.scope.names]
            raise self.refuse(node, f"unknown name '{name}'{suggest(name, known)}")
        if found.role is Role.BOUNDED:
            raise self.refuse(
                node, f"the kernel chooses '{name}', so it can only stand alone in an output"
            )
        return found

    def _either(self, node: ast.expr, name: str, left: Expr, right: Expr) -> Expr:
        """`and` and `or` give one of their operands."""
        is_bool = [as_value(operand.type) == BOOL for operand in (left, right)]
        if all(is_bool):
            return apply(SYMBOLS[name], building.truth_of(left), building.truth_of(right))
        if any(is_bool):
            other = right if is_bool[0] else left
            raise self.refuse(node, must_be(other, BOOL))
        branches = (right, left) if name == "and" else (left, right)
        return apply(operators.IF, building.truth_of(left), *branches)

    def _compare(self, op: ast.cmpop, left_node: ast.expr, right_node: ast.expr) -> Expr:
        spelling = _SPELLINGS[type(op)]
        name = _NEGATIONS.get(spelling, spelling)
        left = self.expression(left_node)
        if name == "is":
            found = self._is_none(left_node, left, right_node)
            return found if spelling == name else negate(found)
        right = self.expression(right_node)
        left, right = building.rounded_beside(left, right), building.rounded_beside(right, left)
        if name not in ("==", "in"):
            return apply(SYMBOLS[name], left, right)
        if left.type.kind is Kind.ENUM:
            found = self._is_choice(right_node, left, right, name == "in")
        elif right.type.kind is Kind.ENUM:
            found = self._is_choice(left_node, right, left, name == "in")
        elif name == "in":
            found = false_if_none(left, apply(SYMBOLS["in"], left, right), right)
        elif not building.may_be_none(left) and not building.may_be_none(right):
            return apply(SYMBOLS[spelling], left, right)
        else:
            found = false_if_none(right, apply(SYMBOLS["=="], left, right), left)
            found = false_if_none(left, found, right)
            if building.may_be_none(left) and building.may_be_none(right):
                both = (apply(operators.IS_NONE, side) for side in (left, right))
                found = apply(SYMBOLS["or"], apply(SYMBOLS["and"], *both), found)
        return found if spelling == name else negate(found)

    def _is_none(self, node: ast.expr, subject: Expr, other: ast.expr) -> Expr:
        if not isinstance(other, ast.Constant) or other.value is not None:
            raise self.refuse(other, "`is` takes only None; write == to compare values")
        if not building.may_be_none(subject):
            fix = "only an `optional` input or attribute with no default can be"
            raise self.refuse(node, f"`{subject.text}` is never None; {fix}")
        return apply(operators.IS_NONE, subject)

    def _is_choice(self, node: ast.expr, enum: Expr, given: Expr, is_list: bool) -> Expr:
        allowed = [str(choice) for choice in self.scope.attrs[enum.type.label].allowed]
        is_listed = isinstance(given, Apply) and given.operator is operators.LIST
        tests = []
        for choice in given.parts if is_listed and is_list else [given]:
            if not isinstance(choice, Literal) or choice.type != STRING or is_list != is_listed:
                example = f'{enum.text} == "{allowed[0]}"'
                raise self.refuse(node, f"compare an enum with its choices, as in {example}")
            if choice.value not in allowed:
                fix = suggest(str(choice.value), allowed)
                raise self.refuse(node, f"{enum.text} is never {choice.text}{fix}")
            tests.append(apply(operators.IS_CHOICE, enum, replace(choice, type=enum.type)))
        return reduce(partial(apply, SYMBOLS["or"]), tests) if tests else Literal(BOOL, False)

    def _slice(self, items: Expr, start: Expr | None, stop: Expr | None, step: Expr | None) -> Expr:
        first, last, before = integer(0), integer(INT64[-1]), integer(INT64[0])
        if step is None:
            ends, steps = (first, last), []
        else:
            step = building.or_else(step, integer(1))
            steps = [step]
            if isinstance(step, Literal) and step.type == INT:
                ends = (first, last) if int(step.value) > 0 else (last, before)
            else:
                rises = apply(SYMBOLS[">"], step, first)
                ends = (
                    apply(operators.IF, rises, first, last),
                    apply(operators.IF, rises, last, before),
                )
        return apply(
            operators.SLICE, items, *map(building.or_else, (start, stop), ends, strict=True), *steps
        )

    def _list(self, elements: list[ast.expr]) -> Expr:
        parts: list[Expr] = []
        run: list[Expr] = []
        for element in elements:
            if isinstance(element, ast.Starred):
                parts += [apply(operators.LIST, *run)] if run else []
                parts.append(building.collect(self.iterable(element.value)))
                run = []
            else:
                run.append(self.expression(element))
        parts += [apply(operators.LIST, *run)] if run or not parts else []
        return reduce(partial(apply, SYMBOLS["+"]), parts)

    def iterable(self, node: ast.expr) -> Expr:
        expr = value_of(self.expression(node))
        if not expr.type.is_iterable:
            raise self.refuse(
                node, f"`{expr.text}` must be a *group or a list, but is {expr.type.kind.value}"
            )
        return expr

    @contextmanager
    def looping(self, generators: list[ast.comprehension]) -> Iterator[list[Clause]]:
        """Within the block, the variables of these `for` clauses are in scope."""
        outer, self.items = self.items, dict(self.items)
        try:
            clauses = []
            for generator in generators:
                source = self.iterable(generator.iter)
                target = self._assign(generator.target, source.type.item, set())
                tests = [self.test(test) for test in generator.ifs]
                condition = reduce(partial(apply, SYMBOLS["and"]), tests) if tests else None
                clauses.append(Clause(target, source, condition))
            yield clauses
        finally:
            self.items = outer

    def _assign(self, node: ast.expr, type: Type, taken: set[str]) -> Target:
        if isinstance(node, ast.Name):
            if not node.id.isascii() or node.id.startswith("__") or node.id in taken - {"_"}:
                raise self.refuse(node, f"'{node.id}' cannot name an item: use a new ASCII name")
            taken.add(node.id)
            self.items[node.id] = Name(type, node.id, Role.ITEM)
            return self.items[node.id]
        parts = node.elts if isinstance(node, ast.Tuple | ast.List) else []
        if type.kind is not Kind.TUPLE or len(parts) != len(type.items):
            count = len(type.items) if type.kind is Kind.TUPLE else "one"
            raise self.refuse(node, f"each item is {as_value(type)}, which takes {count} name(s)")
        return tuple(map(partial(self._assign, taken=taken), parts, type.items, strict=True))

    def _call(self, node: ast.expr, name: str, args: list[ast.expr]) -> Expr:
        if name not in FUNCTIONS:
            raise self.refuse(node, f"unknown function '{name}'{suggest(name, FUNCTIONS)}")
        if name in ("all", "any") and len(args) == 1:
            return self._quantify(node, name, args[0])
        if name in FOLDING and any(isinstance(arg, ast.Starred) for arg in args):
            whole = operators.BROADCAST_ALL if name == "broadcast" else FUNCTIONS[name]
            return apply(whole, self._list(args))
        operands = [self.expression(arg) for arg in args]
        if name in FOLDING and len(operands) > 2:
            return reduce(partial(apply, FUNCTIONS[name]), operands)
        return apply(FUNCTIONS[name], *operands)

    def _quantify(self, node: ast.expr, name: str, argument: ast.expr) -> Expr:
        if isinstance(argument, ast.GeneratorExp):
            with self.looping(argument.generators) as clauses:
                return building.quantify(name, clauses, self.test(argument.elt))
        if isinstance(argument, ast.Compare):
            raise self.refuse(
                node,
                "all() takes limits on one integer input only as a whole requirement, as in "
                f"all(0 <= ids < n); otherwise write {name}(0 <= each < n for each in values)",
            )
        items = self.iterable(argument)
        if items.type.item == BOOL:
            return apply(FUNCTIONS[name], items)
        item = Name(items.type.item, "item", Role.ITEM)
        return building.quantify(name, [Clause(item, items, None)], building.truth_of(item))


def must_be(expr: Expr, wanted: Type) -> str:
    """Says that `expr` is not of the wanted type, and what to write."""
    type, text = as_value(expr.type), expr.text
    hints = {
        (Kind.LIST, Kind.INT): f"; write *{text} or prod({text})",
        (Kind.FLOAT, Kind.INT): "; write // for a quotient, or round it with floor() or ceil()",
        (Kind.INT, Kind.BOOL): f"; compare it, as in {text} != 0",
        (Kind.LIST, Kind.BOOL): f"; write len({text}) > 0, or all(...) over its items",
    }
    hint = hints.get((type.kind, wanted.kind), "")
    return f"`{text}` is {type.kind.value}, but must be {wanted.kind.value}{hint}"
