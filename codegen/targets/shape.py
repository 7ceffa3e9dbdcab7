"""The check-and-shape function that InferShape and the adapter both call."""

from collections.abc import Iterator
from functools import reduce

from ..dtypes import expand
from ..model import Attr, Expr, Op, Port, Requirement
from ..names import cpp_name
from . import cpp
from .layout import WIDTH, packed

_BINARY = {"+": "+", "-": "-", "*": "*", "//": "/", "%": "%", "and": "&&", "or": "||"}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_FUNCTIONS = {"prod": "Product", "if": "Choose", "at": "At"}
_FOLDS = {"min": "Min", "max": "Max", "broadcast": "check.Broadcast"}
_ZEROS = {"int": "0", "float": "0", "bool": "false", "type": "DType::kUnknown"}


class _Expressions:
    """Integers become Size and conditions Truth, so that partly known values work."""

    def __init__(self, op: Op) -> None:
        self.attrs = {attr.name: attr for attr in op.attrs}

    def plain(self, expr: Expr) -> str:
        if expr.op == "attr":
            return f"attrs.{cpp_name(str(expr.value))}"
        if isinstance(expr.value, str):
            return f"std::string({cpp.string(expr.value)})"
        if isinstance(expr.value, bool):
            return str(expr.value).lower()
        return (
            cpp.real(expr.value, "F") if isinstance(expr.value, float) else cpp.integer(expr.value)
        )

    def operand(self, expr: Expr, of: str = "") -> str:
        code = self.code(expr)
        is_infix = expr.op in _BINARY or (expr.op in _COMPARISONS and of not in ("and", "or"))
        return f"({code})" if is_infix and not (expr.op == "*" and of in ("+", "-")) else code

    def infix(self, symbol: str, expr: Expr) -> str:
        terms = [self.operand(arg, expr.op) for arg in expr.args]
        if all(arg.op in ("attr", "literal") and arg.type == "int" for arg in expr.args):
            terms[0] = f"Size({terms[0]})"
        return f" {symbol} ".join(terms)

    def compare(self, expr: Expr) -> str:
        left, right = expr.args
        if left.type == right.type == "int":
            return self.infix(expr.op, expr)
        if left.type == "bool":
            return f"{'!' * (expr.op == '!=')}Same({self.code(left)}, {self.code(right)})"
        if left.type == "enum":
            choice = cpp.attr_value(self.attrs[str(left.value)], right.value)
            return f"Is({self.plain(left)} {expr.op} {choice})"
        return f"Is({self.plain(left)} {expr.op} {self.plain(right)})"

    def code(self, expr: Expr) -> str:
        match expr.op:
            case "attr" | "literal":
                wrapper = {"bool": "Is({})", "dims": "Shape::Of({})"}.get(expr.type, "{}")
                return wrapper.format(self.plain(expr))
            case "size" | "group" | "bounded":
                return f"symbols.{cpp_name(str(expr.value))}"
            case "star":
                return self.code(expr.args[0])
            case "not":
                return "!" + self.operand(expr.args[0])
            case "len":
                sized = expr.args[0]
                return f"Len({self.plain(sized) if sized.op == 'attr' else self.code(sized)})"
            case op if op in _FUNCTIONS:
                return f"{_FUNCTIONS[op]}({', '.join(map(self.code, expr.args))})"
            case op if op in _FOLDS:
                return reduce(lambda a, b: f"{_FOLDS[op]}({a}, {b})", map(self.code, expr.args))
        return self.compare(expr) if expr.op in _COMPARISONS else self.infix(_BINARY[expr.op], expr)

    def wrapped(self, expr: Expr, margin: int) -> str:
        """The same code, with a long choice or chain broken over lines."""
        whole, gap = self.code(expr), "\n" + " " * (margin + 4)
        if margin + len(whole) + 4 <= WIDTH:
            return whole
        if expr.op == "if":
            return f"Choose({','.join(gap + self.wrapped(arg, margin + 4) for arg in expr.args)})"
        if expr.op in ("and", "or"):
            return f" {_BINARY[expr.op]}{gap}".join(self.operand(arg, expr.op) for arg in expr.args)
        return whole


def attr_member(attr: Attr) -> str:
    declaration = f"{cpp.attr_type(attr)} {cpp_name(attr.name)}"
    if attr.default is None:
        zero = "{}" if attr.kind == "enum" else None if attr.depth else _ZEROS.get(attr.kind)
    else:
        zero = None if attr.default in ("", ()) else cpp.attr_value(attr, attr.default)
    return f"{declaration} = {zero};" if zero else f"{declaration};"


def attr_visit(attr: Attr) -> str:
    arguments = [cpp.string(attr.ge_name), f"attrs.{cpp_name(attr.name)}"]
    if attr.kind == "enum":
        arguments.append("{" + ", ".join(cpp.string(str(choice)) for choice in attr.allowed) + "}")
    return packed(
        f"visitor.{'Required' if attr.default is None else 'Optional'}(", arguments, ");", 4
    )


def spec_member(port: Port) -> str:
    return f"{'std::vector<TensorSpec>' if port.count else 'TensorSpec'} {cpp_name(port.name)};"


def symbol_members(op: Op) -> list[str]:
    found = [f"DType {cpp_name(name)} = DType::kUnknown;" for name in op.variables]
    kinds = op.symbols() | {name: "size" for name, _ in op.bounded}
    return found + [
        f"{'Size' if kind == 'size' else 'Shape'} {cpp_name(n)};" for n, kind in kinds.items()
    ]


def _check_attr(attr: Attr) -> Iterator[str]:
    name, value = cpp.string(attr.name), f"attrs.{cpp_name(attr.name)}"
    if attr.minimum is not None:
        amount = [f'"len({attr.name})"', f"Len({value}).value()"] if attr.depth else [name, value]
        yield packed("check.AtLeast(", [*amount, cpp.integer(attr.minimum)], ");")
    if attr.allowed and attr.kind != "enum":
        allowed = expand(map(str, attr.allowed)) if attr.kind == "type" else attr.allowed
        choices = [cpp.attr_value(attr, choice) for choice in allowed]
        if attr.depth:
            yield f"for (const auto& item : {value}) {{"
            yield "  " + packed(f"check.OneOf({name}, item, {{", choices, "});", 4)
            yield "}"
        else:
            yield packed(f"check.OneOf({name}, {value}, {{", choices, "});")


def _term(dim: Expr) -> str:
    named = dim.args[0] if dim.op == "star" else dim
    if named.op in ("size", "group"):
        return f'Bind("{named.value}", symbols.{cpp_name(str(named.value))})'
    return (
        f'Exactly("{dim.value}", attrs.{cpp_name(str(dim.value))})' if dim.op == "attr" else "Any()"
    )


def _for_each(port: Port, calls: list[tuple[str, list[str], str]]) -> Iterator[str]:
    """Runs checks on each tensor of an input, which they know as `input`."""
    if not calls:
        return
    member = f"in.{cpp_name(port.name)}"
    if port.count:
        yield f"for (const TensorSpec& spec : {member}) {{"
    else:
        yield f"if ({member}.present) {{" if port.optional else "{"
    fields = [cpp.string(port.name), cpp.string(port.pattern), "spec" if port.count else member]
    for call in [("const Operand input{", fields, "};"), *calls]:
        yield "  " + packed(*call, indent=4)
    yield "}"


def _bind_input(op: Op, port: Port) -> Iterator[str]:
    if port.count:
        sizes = f'in.{cpp_name(port.name)}.size(), "{port.count}", attrs.{cpp_name(port.count)}'
        yield f'check.Count("{port.name}", {sizes});'
    variable = f'"{port.variable}", symbols.{cpp_name(port.variable)}, ' if port.variable else ""
    calls = [(f"check.Type(input, {variable}{{", list(map(cpp.dtype, op.dtypes_of(port))), "});")]
    if port.dims is not None:
        calls.append(
            (
                f"check.Match{'Values' * port.holds_shape}(input, {{",
                list(map(_term, port.dims)),
                "});",
            )
        )
    yield from _for_each(port, calls)


def _compare_input(port: Port, expressions: _Expressions) -> Iterator[str]:
    function = "check.Value(" if port.holds_shape else "check.Dim("
    calls = [
        (function, ["input", str(port.axis(i)), cpp.string(dim.text), expressions.code(dim)], ");")
        for i, dim in enumerate(port.dims or ())
        if dim.op not in ("size", "star", "attr", "any")
    ]
    yield from _for_each(port, calls)


def _require(op: Op, requirement: Requirement, expressions: _Expressions) -> Iterator[str]:
    rule = requirement.rule
    labels = [cpp.string(requirement.id), cpp.string(rule.text)]
    if rule.op == "all":
        port = next(port for port in op.inputs if port.name == rule.value)
        limits = list(map(expressions.code, rule.args))
        yield from _for_each(port, [("check.AllWithin(", [*labels, "input", *limits], ");")])
        return
    values: dict[str, str] = {}
    for part in rule.walk():
        if part.op == "attr" and part.type not in ("enum", "list", "type"):
            code = expressions.plain(part)
            values[part.text] = f"Dims({code})" if part.type == "dims" else code
        elif part.op in ("size", "group") or (part.op == "len" and part.args[0].type == "list"):
            values[part.text] = f"{expressions.code(part)}.ToString()"
    pieces = [
        f"{cpp.string(', ' * (i > 0) + name + '=')}, {code}"
        for i, (name, code) in enumerate(values.items())
    ]
    yield f"if (check.Violates({expressions.wrapped(rule, 21)})) {{"
    yield "  " + packed("check.Refuse(", [*labels, "{" + ", ".join(pieces) + "}"], ");", 4)
    yield "}"


def _settle_output(port: Port, expressions: _Expressions) -> Iterator[str]:
    member = f"out.{cpp_name(port.name)}"
    target = "spec" if port.count else member
    dtype = (
        f"symbols.{cpp_name(port.variable)}" if port.variable else cpp.dtype(expand(port.dtypes)[0])
    )
    if port.dims is None:
        statement = f"{target}.dtype = {dtype};"
    else:
        parts = "{" + ", ".join(map(expressions.code, port.dims)) + "}"
        arguments = [cpp.string(port.name), target, dtype, parts]
        statement = packed("check.Output(", arguments, ");", 4 if port.count else 2)
    if port.count:
        yield f'{member}.resize(check.ListLength("{port.count}", attrs.{cpp_name(port.count)}));'
        yield from (f"for (TensorSpec& spec : {member}) {{", "  " + statement, "}")
    else:
        yield statement


def steps(op: Op) -> list[tuple[str, list[str]]]:
    """The function's statements, in titled groups."""
    expressions = _Expressions(op)
    attributes = [line for attr in op.attrs for line in _check_attr(attr)]
    attributes += [
        f"symbols.{cpp_name(attr.name)} = attrs.{cpp_name(attr.name)};"
        for attr in op.attrs
        if attr.name in op.variables
    ]
    bounds = [
        f"symbols.{cpp_name(n)} = UpTo({expressions.wrapped(bound, 2)});" for n, bound in op.bounded
    ]
    groups = {
        "Attributes": attributes,
        "Inputs": [line for port in op.inputs for line in _bind_input(op, port)],
        "Computed input sizes": [
            line for port in op.inputs for line in _compare_input(port, expressions)
        ],
        "Requirements": [line for rule in op.require for line in _require(op, rule, expressions)],
        "Outputs": bounds
        + [line for port in op.outputs for line in _settle_output(port, expressions)],
    }
    return [(title, lines) for title, lines in groups.items() if lines]
