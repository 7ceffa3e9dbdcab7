"""Expressions and patterns: a whitelist of Python's syntax, parsed and typed but never run."""

import ast
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from types import EllipsisType

from ..diagnostics import Location, SourceError, excerpt, problem, suggest
from ..model import Attr, Expr
from ..names import python_name

MAX_LENGTH = 1000
MAX_DEPTH = 48
MAX_RANK = 32
INT64 = range(-(2**63), 2**63)

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%"}
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_FUNCTIONS = ("len", "prod", "min", "max", "broadcast", "all")
_NOUNS = {"int": "an integer", "bool": "a condition", "group": "a group of dimensions"}


class Scope:
    """The names that expressions may use. A Python keyword takes a trailing underscore."""

    def __init__(self, attrs: Mapping[str, Attr]) -> None:
        self.attrs = attrs
        self.names: dict[str, Expr] = {}
        # Names whose declaration had a problem of its own, so that their uses stay quiet.
        self.broken: set[str] = set()
        self.integer_inputs: dict[str, str] = {}
        for attr in attrs.values():
            kind = "list" if attr.depth else attr.kind
            is_dims = attr.type in ("list[int]", "shape")
            self.declare(attr.name, "attr", "dims" if is_dims else kind)

    def declare(self, name: str, op: str, type: str) -> None:
        self.names[python_name(name)] = Expr(op, type, value=name, text=name)


class Source:
    """The text of one expression or pattern, and where it stands."""

    def __init__(self, text: str, where: Location, scope: Scope) -> None:
        self.text, self.where, self.scope = " ".join(text.splitlines()).strip(), where, scope
        if len(self.text) > MAX_LENGTH:
            raise problem(where, f"the expression is longer than {MAX_LENGTH} characters")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is too complex")
            offset = max((getattr(error, "offset", 0) or 1) - 1, 0)
            raise problem(self._at(offset), f"cannot read {excerpt(self.text)}: {cause}") from None

    def _at(self, offset: int) -> Location:
        return self.where._replace(column=self.where.column + offset)

    def refuse(self, node: ast.expr, message: str) -> SourceError:
        return problem(self._at(node.col_offset), message)

    def _positions(self) -> list[ast.expr]:
        if not isinstance(self.tree, ast.List):
            raise self.refuse(self.tree, "a pattern is one list of sizes, such as [batch, 3]")
        groups = [item for item in self.tree.elts if isinstance(item, ast.Starred)]
        if len(groups) > 1:
            raise self.refuse(groups[1], "a pattern can have only one *group; name the other sizes")
        if len(self.tree.elts) - len(groups) > MAX_RANK:
            raise self.refuse(self.tree, f"more than {MAX_RANK} dimensions, which is the limit")
        return self.tree.elts

    def bind_names(self) -> None:
        """Declares the bare names of an input's pattern."""
        for item in self._positions():
            node, kind = (item.value, "group") if isinstance(item, ast.Starred) else (item, "size")
            if isinstance(node, ast.Name) and node.id != "_" and node.id not in self.scope.names:
                if not node.id.isascii() or node.id.startswith("__"):
                    raise self.refuse(node, f"'{node.id}' cannot name a size: use ASCII letters")
                self.scope.declare(node.id, kind, "int" if kind == "size" else "group")

    def pattern(self, is_input: bool) -> tuple[Expr, ...]:
        return tuple(self._position(item, is_input) for item in self._positions())

    def _position(self, node: ast.expr, is_input: bool) -> Expr:
        if isinstance(node, ast.Starred):
            group = self._group(node.value, 0)
            if is_input and group.op != "group":
                raise self.refuse(node, "in an input, * takes a new name or that of another group")
            return Expr("star", "group", (group,), text=f"*{group.text}")
        if isinstance(node, ast.Name) and node.id == "_":
            if not is_input:
                raise self.refuse(
                    node, "an output's size cannot be `_`; declare it under `bounded`"
                )
            return Expr("any", "int", text="_")
        bare = self.scope.names.get(node.id) if isinstance(node, ast.Name) else None
        return bare if bare and bare.op == "bounded" else self._typed(node, "int", 0)

    def size(self) -> Expr:
        return self._typed(self.tree, "int", 0)

    def condition(self) -> Expr:
        node = self.tree
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "all":
            return replace(self._all(node), text=self.text)
        return self._typed(node, "bool", 0)

    def _all(self, node: ast.Call) -> Expr:
        usage = "all() takes limits on one integer input, as in all(0 <= ids < n)"
        chain = node.args[0] if len(node.args) == 1 and not node.keywords else None
        if not isinstance(chain, ast.Compare):
            raise self.refuse(node, usage)
        terms, ops = [chain.left, *chain.comparators], [type(op) for op in chain.ops]
        if set(ops) <= {ast.Gt, ast.GtE}:
            terms, ops = terms[::-1], [ast.Lt if op is ast.Gt else ast.LtE for op in ops[::-1]]
        names = [term.id if isinstance(term, ast.Name) else "" for term in terms]
        found = [i for i, name in enumerate(names) if name in self.scope.integer_inputs]
        if self.scope.broken.intersection(names):
            raise SourceError
        if len(found) != 1 or not set(ops) <= {ast.Lt, ast.LtE}:
            raise self.refuse(node, usage)
        at = found[0]
        if at > 1 or len(terms) - at > 2:
            raise self.refuse(node, usage)

        def limit(index: int, step: str, otherwise: int) -> Expr:
            if index not in range(len(terms)):
                return Expr("literal", "int", value=otherwise)
            edge = self._typed(terms[index], "int", 0)
            one = Expr("literal", "int", value=1)
            return Expr(step, "int", (edge, one)) if ops[min(index, at)] is ast.Lt else edge

        limits = limit(at - 1, "+", INT64[0]), limit(at + 1, "-", INT64[-1])
        return Expr("all", "bool", limits, self.scope.integer_inputs[names[at]])

    def _typed(self, node: ast.expr, wanted: str, depth: int) -> Expr:
        expr = self._convert(node, depth + 1)
        if expr.type != wanted:
            hint = f"; write *{expr.text} or prod({expr.text})" * (expr.type == "group")
            found = _NOUNS.get(expr.type, f"of type {expr.type}")
            raise self.refuse(node, f"`{expr.text}` is {found}, but must be {_NOUNS[wanted]}{hint}")
        return expr

    def _group(self, node: ast.expr, depth: int) -> Expr:
        expr = self._convert(node, depth + 1)
        if expr.type not in ("dims", "group"):
            raise self.refuse(node, f"`{expr.text}` must be a *group or a list of ints")
        return expr

    def _convert(self, node: ast.expr, depth: int) -> Expr:
        if depth > MAX_DEPTH:
            raise self.refuse(node, f"the expression nests more than {MAX_DEPTH} levels deep")
        text = self.text.encode()[node.col_offset : node.end_col_offset].decode()
        return replace(self._build(node, depth), text=text)

    def _build(self, node: ast.expr, depth: int) -> Expr:
        match node:
            case ast.Constant(value=int() | float() | str() as value):
                return self._literal(node, value)
            case ast.Constant(value=EllipsisType()):
                raise self.refuse(node, "name the dimensions that `...` stands for, as in *batch")
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int() | float() as value)):
                return self._literal(node, -value)
            case ast.UnaryOp(ast.Not(), operand):
                return Expr("not", "bool", (self._typed(operand, "bool", depth),))
            case ast.Name(name):
                return self._name(node, name)
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                operands = self._typed(left, "int", depth), self._typed(right, "int", depth)
                return Expr(_ARITHMETIC[type(op)], "int", operands)
            case ast.BoolOp(op, values):
                conditions = tuple(self._typed(value, "bool", depth) for value in values)
                return Expr("and" if isinstance(op, ast.And) else "or", "bool", conditions)
            case ast.IfExp(test, body, other):
                branches = self._typed(body, "int", depth), self._typed(other, "int", depth)
                return Expr("if", "int", (self._typed(test, "bool", depth), *branches))
            case ast.Compare(left, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
                terms = [self._convert(term, depth + 1) for term in (left, *rest)]
                links = zip(ops, terms, terms[1:], strict=False)
                parts = tuple(self._compare(node, _COMPARISONS[type(o)], a, b) for o, a, b in links)
                return parts[0] if len(parts) == 1 else Expr("and", "bool", parts)
            case ast.Subscript(group, index):
                return Expr(
                    "at", "int", (self._group(group, depth), self._typed(index, "int", depth))
                )
            case ast.Call(ast.Name(name), args, []):
                return self._call(node, name, args, depth)
        raise self.refuse(
            node,
            "this syntax is not allowed; use names, numbers, + - * // %, comparisons, and, or, "
            f"not, if-else, group[i], and {', '.join(_FUNCTIONS)}",
        )

    def _literal(self, node: ast.expr, value: int | float | str) -> Expr:
        if isinstance(value, str):
            if not value.isprintable():
                raise self.refuse(node, "a string in an expression must be printable")
            return Expr("literal", "string", value=value)
        if not (math.isfinite(value) if isinstance(value, float) else value in INT64):
            raise self.refuse(node, "the number does not fit in 64 bits")
        return Expr("literal", type(value).__name__, value=value)

    def _name(self, node: ast.expr, name: str) -> Expr:
        expr = self.scope.names.get(name)
        if name in self.scope.broken:
            raise SourceError
        if expr is None and name in ("true", "false"):
            return Expr("literal", "bool", value=name == "true")
        if expr is None and name in self.scope.integer_inputs:
            fix = "make it an attribute, or a vector of type shape[size]"
            raise self.refuse(node, f"'{name}' is an input, whose value cannot be used here; {fix}")
        if expr is None:
            raise self.refuse(node, f"unknown name '{name}'{suggest(name, self.scope.names)}")
        if expr.op == "bounded":
            raise self.refuse(
                node, f"the kernel chooses '{name}', so it can only stand alone in an output"
            )
        return expr

    def _compare(self, node: ast.expr, op: str, left: Expr, right: Expr) -> Expr:
        types = {left.type, right.type}
        named, literal = (left, right) if right.op == "literal" else (right, left)
        if op in ("==", "!=") and types == {"enum", "string"} and literal.op == "literal":
            choices = [str(choice) for choice in self.scope.attrs[str(named.value)].allowed]
            if literal.value not in choices:
                fix = suggest(str(literal.value), choices)
                raise self.refuse(node, f"{named.text} is never {literal.text}{fix}")
            return Expr(op, "bool", (named, literal))
        plain = {left.op, right.op} <= {"attr", "literal"}
        numbers = types == {"int"} or (plain and types <= {"int", "float"})
        if not (numbers or (op in ("==", "!=") and types in ({"bool"}, {"string"}))):
            message = (
                f"cannot compare `{left.text}` ({left.type}) with `{right.text}` ({right.type})"
            )
            raise self.refuse(node, f"{message} by {op}")
        return Expr(op, "bool", (left, right))

    def _call(self, node: ast.expr, name: str, args: list[ast.expr], depth: int) -> Expr:
        if name == "all":
            raise self.refuse(node, "all() must be a whole requirement of its own")
        if name not in _FUNCTIONS:
            raise self.refuse(node, f"unknown function '{name}'{suggest(name, _FUNCTIONS)}")
        if (len(args) == 1) != (name in ("len", "prod")) or not args:
            count = "one argument" if name in ("len", "prod") else "two or more arguments"
            raise self.refuse(node, f"{name}() takes {count}")
        if name in ("min", "max"):
            return Expr(name, "int", tuple(self._typed(arg, "int", depth) for arg in args))
        if (
            name == "len"
            and (sized := self._convert(args[0], depth + 1)).type
            in (
                "list",
                "string",
            )
            and sized.op == "attr"
        ):
            return Expr(name, "int", (sized,))
        groups = tuple(self._group(arg, depth) for arg in args)
        return Expr(name, "group" if name == "broadcast" else "int", groups)
