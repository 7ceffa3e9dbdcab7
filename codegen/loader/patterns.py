"""The places where an expression stands: patterns, loops, bounds, `let`s and requirements."""

import ast
import itertools
from dataclasses import replace

from ...model import Loop, operators
from ...model.analysis import is_chosen
from ...model.expressions import AnySize, Expr, Limits, Name, Role, Star
from ...model.operators import SYMBOLS
from ...model.value_types import BOOL, INT, INTS, Kind, Type, as_value
from ..diagnostics import SourceError
from . import building
from .building import apply, integer
from .expressions import Typer, must_be
from .scope import Scope
from .source import INT64, Source

MAX_RANK = 32


def _positions(source: Source) -> list[ast.expr]:
    if not isinstance(source.tree, ast.List):
        raise source.refuse(source.tree, "a pattern is one list of sizes, such as [batch, 3]")
    if sum(not isinstance(item, ast.Starred) for item in source.tree.elts) > MAX_RANK:
        raise source.refuse(source.tree, f"more than {MAX_RANK} dimensions, which is the limit")
    return source.tree.elts


def is_scalar(source: Source | None) -> bool:
    return source is not None and not _positions(source)


def bind_names(source: Source, scope: Scope) -> None:
    """Declares the bare names of an input's pattern."""
    groups = [item for item in _positions(source) if isinstance(item, ast.Starred)]
    if len(groups) > 1:
        raise source.refuse(
            groups[1], "a pattern can have only one *group in an input; name the other sizes"
        )
    for item in _positions(source):
        node = item.value if isinstance(item, ast.Starred) else item
        if not isinstance(node, ast.Name) or node.id in ("_", *scope.names, *scope.reserved):
            continue
        if not node.id.isascii() or node.id.startswith("__"):
            raise source.refuse(node, f"'{node.id}' cannot name a size: use ASCII letters")
        scope.declare(
            Name(INT, node.id, Role.SIZE) if node is item else Name(INTS, node.id, Role.GROUP)
        )


def _typed(typer: Typer, node: ast.expr, wanted: Type) -> Expr:
    expr = building.value_of(typer.expression(node))
    if expr.type != wanted:
        raise typer.refuse(node, must_be(expr, wanted))
    return expr


def _position(typer: Typer, node: ast.expr, is_input: bool) -> Expr:
    if isinstance(node, ast.Starred):
        items = typer.iterable(node.value)
        if is_input and not (isinstance(items, Name) and items.role is Role.GROUP):
            fix = "state other rules under `require`, with x.shape"
            raise typer.refuse(node, f"in an input, * takes a new name or that of a group; {fix}")
        if as_value(items.type.item) != INT:
            found = as_value(items.type)
            raise typer.refuse(node.value, f"`{items.text}` is a {found}, but sizes are integers")
        return Star(INTS, building.convert(items, INTS), text=typer.source.text_of(node))
    if isinstance(node, ast.Name) and node.id not in typer.items:
        if node.id == "_" and is_input:
            return AnySize(INT, text="_")
        if node.id == "_":
            raise typer.refuse(node, "an output's size cannot be `_`; declare it under `bounded`")
        name = typer.scope.names.get(node.id)
        if name and name.role is Role.BOUNDED:
            return replace(name, text=node.id)
        if name and name.role is Role.INPUT and is_input and as_value(name.type) != INT:
            clash = f"'{node.id}' clashes in the kernel's arguments with the input of that name"
            raise typer.refuse(node, f"{clash}; give the size another")
    return _typed(typer, node, INT)


def _pattern(typer: Typer, is_input: bool) -> tuple[Expr, ...]:
    return tuple(_position(typer, node, is_input) for node in _positions(typer.source))


def read_pattern(source: Source, scope: Scope, is_input: bool) -> tuple[Expr, ...]:
    return _pattern(Typer(source, scope), is_input)


def read_loop(clauses: Source, pattern: Source, scope: Scope) -> tuple[tuple[Expr, ...], Loop]:
    """The pattern of a list of outputs, and its loop. `clauses` parses as a list comprehension."""
    outer, inner = Typer(clauses, scope), Typer(pattern, scope)
    if not isinstance(clauses.tree, ast.ListComp):
        raise clauses.refuse(clauses.tree, "write `for` as in `for: size in sizes`")
    with outer.looping(clauses.tree.generators) as typed:
        inner.items = outer.items
        dims = _pattern(inner, is_input=False)
    for node in itertools.compress(_positions(pattern), map(is_chosen, dims)):
        raise pattern.refuse(node, "a `for` states each size; for bounded ones write N * T[...]")
    parts = [
        building.collect(dim.items) if isinstance(dim, Star) else apply(operators.LIST, dim)
        for dim in dims
    ]
    shape = parts[0] if parts else apply(operators.LIST)
    for part in parts[1:]:
        shape = apply(SYMBOLS["+"], shape, part)
    return dims, Loop(clauses.shown, building.comprehend(typed, shape))


def read_size(source: Source, scope: Scope) -> Expr:
    return _typed(Typer(source, scope), source.tree, INT)


def read_let(source: Source, scope: Scope) -> Expr:
    expr = Typer(source, scope).expression(source.tree)
    # An element of a list of inputs stays a tensor, which has a shape too.
    expr = building.value_of(expr) if isinstance(expr, Name) else expr
    if expr.type.kind is Kind.ITERABLE:
        raise source.refuse(source.tree, f"an iterator cannot be named; write list({expr.text})")
    if expr.type.kind in (Kind.ENUM, Kind.DTYPE):
        raise source.refuse(
            source.tree, f"`{expr.text}` is {expr.type.kind.value}; use it by its own name"
        )
    if expr.type.kind is Kind.SEQUENCE:
        return replace(building.collect(expr), text=expr.text)
    return expr


def read_condition(source: Source, scope: Scope) -> Expr:
    typer = Typer(source, scope)
    match source.tree:
        case ast.Call(ast.Name("all"), [ast.Compare() as chain], []):
            if limits := _limits(typer, chain):
                return replace(limits, text=source.shown)
    return _typed(typer, source.tree, BOOL)


def _limits(typer: Typer, chain: ast.Compare) -> Limits | None:
    terms, ops = [chain.left, *chain.comparators], [type(op) for op in chain.ops]
    if set(ops) <= {ast.Gt, ast.GtE}:
        terms, ops = terms[::-1], [ast.Lt if op is ast.Gt else ast.LtE for op in ops[::-1]]
    names = [term.id if isinstance(term, ast.Name) else "" for term in terms]
    if typer.scope.broken.intersection(names):
        raise SourceError
    inputs = [typer.scope.names.get(name) for name in names]
    found = [at for at, name in enumerate(names) if name in typer.scope.integer_inputs]
    # A scalar input may be one of the limits.
    lists = [at for at in found if (name := inputs[at]) and as_value(name.type).is_iterable]
    found = lists or found
    if len(found) != 1 or not set(ops) <= {ast.Lt, ast.LtE}:
        return None
    at = found[0]
    if at > 1 or len(terms) - at > 2 or not (subject := inputs[at]):
        return None

    def limit(index: int, step: str, otherwise: int) -> Expr:
        if index not in range(len(terms)):
            return integer(otherwise)
        edge = _typed(typer, terms[index], INT)
        return apply(SYMBOLS[step], edge, integer(1)) if ops[min(index, at)] is ast.Lt else edge

    return Limits(BOOL, subject.name, limit(at - 1, "+", INT64[0]), limit(at + 1, "-", INT64[-1]))
