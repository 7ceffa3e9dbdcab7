"""An expression as C++, laid out as a formatter would. Its names are local variables."""

import re
from typing import NamedTuple

from ...model import Op, operators
from ...model.expressions import Apply, Expr, Lambda, Literal, Name, Role, Target
from ...model.operators import FUNCTIONS
from ...model.value_types import INT, Kind, Type
from ..names import cpp_name
from . import cpp
from .layout import WIDTH

_TYPES = {
    Kind.BOOL: "Truth",
    Kind.INT: "Size",
    Kind.DTYPE: "Size",
    Kind.FLOAT: "Real",
    Kind.STRING: "Text",
    Kind.TENSOR: "Tensor",
}
# C++'s infix operators, loosest first. Those of one string bind alike.
_PRECEDENCE = ("||", "&&", "== != < <= > >=", "+ -", "* %")
_LEVELS = {symbol: level for level, group in enumerate(_PRECEDENCE) for symbol in group.split()}
_OWN_NAMES = ("attrs", "check", "in", "input", "out", "rule", "spec", "symbols")
_SLICE_ENDS = {2**63 - 1: "kEnd", -(2**63): "kBeforeStart"}


def type_name(type: Type) -> str:
    if type.kind is Kind.TUPLE:
        return f"Tuple<{', '.join(map(type_name, type.items))}>"
    return f"List<{type_name(type.item)}>" if type.is_iterable else _TYPES[type.kind]


def local_name(name: str) -> str:
    """It must hide neither the function's own names nor those of the library."""
    looks_like_ours = name.removeprefix("k")[:1].isupper() and not name.isupper()
    return name + "_" if looks_like_ours or name in _OWN_NAMES else cpp_name(name)


class Brackets(NamedTuple):
    opening: str
    items: list[Code]
    closing: str


class Infix(NamedTuple):
    symbol: str
    operands: list[Code]


class Closure(NamedTuple):
    parameters: str
    result: Code


type Code = str | Brackets | Infix | Closure


def _flat(code: Code) -> str:
    match code:
        case Brackets(opening, items, closing):
            return opening + ", ".join(map(_flat, items)) + closing
        case Infix(symbol, operands):
            return f" {symbol} ".join(map(_flat, operands))
        case Closure(parameters, result):
            return f"[&]{parameters} {{ return {_flat(result)}; }}"
    return code


def lay_out(code: Code, indent: int, column: int | None = None, after: int = 1) -> str:
    """`code` starts at `column` of a line with this `indent`, and `after` characters follow."""
    column = indent if column is None else column
    whole = _flat(code)
    if isinstance(code, str) or column + len(whole) + after <= WIDTH:
        return whole
    inner = indent + 4
    if isinstance(code, Closure):
        result = lay_out(code.result, indent + 2, indent + 2 + len("return "))
        return f"[&]{code.parameters} {{\n{' ' * (indent + 2)}return {result};\n{' ' * indent}}}"
    if isinstance(code, Infix):
        first, *rest = code.operands
        parts = [
            lay_out(first, indent, column, 3),
            *(lay_out(x, inner, after=after + 2) for x in rest),
        ]
        return f" {code.symbol}\n{' ' * inner}".join(parts)
    if not code.items:
        return whole
    *leading, last = code.items
    head = code.opening + "".join(f"{_flat(item)}, " for item in leading)
    after += len(code.closing)
    # A last item that opens a block of its own may stay on the line.
    hugging = lay_out(last, indent, column + len(head), after)
    opens_block = isinstance(last, Closure) or (not leading and not isinstance(last, str))
    if opens_block and column + len(head) + len(hugging.partition("\n")[0]) <= WIDTH:
        return head + hugging + code.closing
    lines = [""]
    for item in code.items:
        text = lay_out(item, inner, after=after)
        joined = f"{lines[-1]} {text}," if lines[-1] else f"{text},"
        if lines[-1] and ("\n" in joined or inner + len(joined) + after > WIDTH):
            lines.append(f"{text},")
        else:
            lines[-1] = joined
    return code.opening + "".join(f"\n{' ' * inner}{line}" for line in lines)[:-1] + code.closing


def is_input_value(expr: Expr) -> bool:
    """The value of a whole input, which has a local variable."""
    if not isinstance(expr, Apply) or expr.operator not in (
        operators.SCALAR_OF,
        operators.ELEMENTS_OF,
    ):
        return False
    return isinstance(tensor := expr.operands[0], Name) and tensor.role is Role.INPUT


def _is_costly(expr: Expr) -> bool:
    """Work that is not needed must not use up the call's steps."""
    loops = (part for part in expr.walk() if isinstance(part, Apply))
    cheap = (operators.INDEX, operators.SHAPE, FUNCTIONS["len"])
    return any(
        part.operator not in cheap and any(operand.type.is_iterable for operand in part.operands)
        for part in loops
    )


class Speller:
    def __init__(self, op: Op) -> None:
        self.op = op

    def code(self, expr: Expr) -> Code:
        """An integer literal comes out bare, for a place that takes a Size."""
        if isinstance(expr, Literal):
            return self._literal(expr)
        if isinstance(expr, Name):
            return self._name(expr)
        if isinstance(expr, Lambda):
            return self._closure(expr.target, self.typed(expr.body))
        assert isinstance(expr, Apply)
        if is_input_value(expr):
            return local_name(expr.operands[0].type.label)
        if expr.operator.cpp in _LEVELS or expr.operator.cpp == "!":
            return self._operator(expr)
        return self._call(expr)

    def typed(self, expr: Expr) -> Code:
        code = self.code(expr)
        return f"Size({code})" if isinstance(expr, Literal) and expr.type == INT else code

    def _literal(self, literal: Literal) -> str:
        value = literal.value
        if literal.type.kind is Kind.ENUM:
            return cpp.attr_value(self.op.attrs_by_name[literal.type.label], value)
        if isinstance(value, str):
            return f"Text({cpp.string(value)})"
        if isinstance(value, bool):
            return f"Truth::k{value}"
        if isinstance(value, float):
            return f"Real({cpp.real(value)})"
        return cpp.integer(value) if literal.text else _SLICE_ENDS.get(value, str(value))

    def _name(self, name: Name) -> str:
        if name.type.kind is Kind.ENUM:
            return f"attrs.{cpp_name(name.name)}"
        if name.role is Role.INPUT and name.type.kind is Kind.TENSOR:
            return f"ViewOf(in.{cpp_name(name.name)})"
        if name.role is Role.BOUNDED:
            return f"symbols.{cpp_name(name.name)}"
        return local_name(name.name)

    def _closure(self, target: Target, result: Code) -> Code:
        def parameter(part: Target, position: int) -> str:
            if not isinstance(part, Name):
                return f"const auto& tuple{position}"
            type, name = type_name(part.type), local_name(part.name)
            is_used = name in cpp.words_of(_flat(result)) and part not in parts[position + 1 :]
            by_value = part.type.kind in (Kind.INT, Kind.BOOL)
            declared = type if by_value else f"const {type}&"
            if not is_used:
                return f"{declared} /*{name}*/"
            is_hidden = re.search(rf"[\w&] {name}[,)]", _flat(result))
            return "[[maybe_unused]] " * bool(is_hidden) + f"{declared} {name}"

        parts = (target,) if isinstance(target, Name) else target
        for position, part in enumerate(parts):
            if not isinstance(part, Name):
                result = Brackets("", [self._closure(part, result)], f"(tuple{position})")
        listed = ", ".join(parameter(part, position) for position, part in enumerate(parts))
        closure = Closure(f"({listed})", result)
        return closure if isinstance(target, Name) else Brackets("Unpacked(", [closure], ")")

    def _operator(self, expr: Apply) -> Code:
        symbol = expr.operator.cpp
        level = _LEVELS[symbol] if len(expr.operands) == 2 else len(_PRECEDENCE)
        all_bare = all(isinstance(operand, Literal) for operand in expr.operands)
        operands: list[Code] = []
        for position, operand in enumerate(expr.operands):
            code = self.typed(operand) if all_bare and position == 0 else self.code(operand)
            if expr.operator.lazy and position > 0 and _is_costly(operand):
                code = Closure("", code)
            if isinstance(code, Infix) and code.symbol == symbol and position == 0 and level != 2:
                operands += code.operands
                continue
            if isinstance(code, Infix):
                # Compilers want && bracketed inside ||.
                binds = _LEVELS[code.symbol] > max(level, 1) or (
                    position == 0 and _LEVELS[code.symbol] == level > 2
                )
                code = code if binds else Brackets("(", [code], ")")
            elif len(expr.operands) == 1 and symbol == "-" and _flat(code).startswith("-"):
                code = Brackets("(", [code], ")")
            operands.append(code)
        return Infix(symbol, operands) if len(operands) > 1 else Brackets(symbol, operands, "")

    def _call(self, expr: Apply) -> Code:
        operator, operands, type = expr.operator, expr.operands, expr.type
        first = operands[0] if operands else None
        makes_list = isinstance(first, Apply) and first.operator in (
            operators.EACH,
            operators.FLATTEN,
        )
        if operator is FUNCTIONS["list"] and first and (makes_list or first.type.kind is Kind.LIST):
            return self.code(first)
        if operator is operators.MEMBER:
            return Brackets(f"Member<{self.code(operands[1])}>(", [self.code(operands[0])], ")")
        item = type_name(type.item) if type.is_iterable else ""
        name = operator.cpp.format(type=type_name(type), item=item)
        all_bare = all(isinstance(operand, Literal) for operand in operands)
        typed = operator is operators.TO_FLOAT or (all_bare and operator is not operators.LIST)
        codes = list(map(self.typed if typed else self.code, operands))
        if operator.lazy and any(map(_is_costly, operands[1:])):
            codes[1:] = [Closure("", self.typed(operand)) for operand in operands[1:]]
        return Brackets(name, codes, "}") if name[-1] == "{" else Brackets(f"{name}(", codes, ")")
