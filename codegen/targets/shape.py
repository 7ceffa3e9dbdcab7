"""The check-and-shape function that InferShape and the adapter both call."""

import re
import struct
import sys
from collections.abc import Iterable, Iterator

from ...model import Attr, Op, Port, Requirement
from ...model.analysis import (
    axis_of,
    bound_name,
    is_chosen,
    kernel_lets,
    lazy_lets,
    names_in,
    needed,
    symbols,
)
from ...model.dtypes import expand
from ...model.expressions import AnySize, Expr, Limits, Literal, Name, Role, Star
from ...model.value_types import FLOAT32, INT, INTS, Kind, Type
from .. import names
from ..names import cpp_name
from ..rendering import render
from . import cpp
from .cpp_expressions import Brackets, Code, Speller, is_input_value, lay_out, local_name, type_name
from .layout import packed
from .target import Job

PRODUCT = "shape rule"

_ZEROS = {"int": "0", "float": "0", "bool": "false", "type": "DType::kUnknown"}


def attr_member(attr: Attr) -> str:
    declaration = f"{cpp.attr_type(attr)} {cpp_name(attr.name)}"
    if attr.optional:
        zero = None
    elif attr.default is None:
        zero = "{}" if attr.kind == "enum" else None if attr.depth else _ZEROS.get(attr.kind)
    else:
        zero = None if attr.default in ("", ()) else cpp.attr_value(attr, attr.default)
    return f"{declaration} = {zero};" if zero else f"{declaration};"


def attr_visit(op: Op, attr: Attr) -> str:
    arguments = [cpp.string(attr.ge_name), f"attrs.{cpp_name(attr.name)}"]
    method = "Required" if attr.required else "Optional"
    if attr.kind == "enum":
        arguments.append("{" + ", ".join(cpp.string(str(choice)) for choice in attr.allowed) + "}")
    for path in (path for path in op.attrs if path.reader and path.reader.into == attr.name):
        method, arguments = "FromFile", [*arguments[:2], f"attrs.{cpp_name(path.name)}"]
    return packed(f"visitor.{method}(", arguments, ");", 4)


def spec_member(port: Port) -> str:
    type = "std::vector<TensorSpec>" if port.count else "TensorSpec"
    return f"{'ComputedList' if port.loop else type} {cpp_name(port.name)};"


def _shared_lets(op: Op) -> dict[str, Expr]:
    """Those that a kernel or a shape function can see."""
    if not op.shape_function:
        return kernel_lets(op)
    return {name: expr for name, expr in op.lets if expr.type in (INT, INTS)}


def shares_a_list(op: Op) -> bool:
    return any(expr.type == INTS for expr in _shared_lets(op).values())


def symbol_members(op: Op) -> list[str]:
    types = {name: "Size" if role is Role.SIZE else "Shape" for name, role in symbols(op).items()}
    types |= {
        n: "Size" if x.type == INT else "rule::List<Size>" for n, x in _shared_lets(op).items()
    }
    types |= {name: "Size" for name, _ in op.bounded}
    found = [f"DType {cpp_name(name)} = DType::kUnknown;" for name in op.variables]
    return found + [f"{type} {cpp_name(name)};" for name, type in types.items()]


def _within(opening: str, lines: Iterable[str]) -> Iterator[str]:
    body = ["  " + line.replace("\n", "\n  ") for line in lines]
    if body:
        yield from (f"{opening} {{".lstrip(), *body, "}")


def _check_attr(attr: Attr) -> Iterator[str]:
    name, member = cpp.string(attr.name), f"attrs.{cpp_name(attr.name)}"
    value, lines = "*" * attr.optional + member, []
    if attr.minimum is not None:
        length = f"static_cast<int64_t>({member}{'->' if attr.optional else '.'}size())"
        amount = [f'"len({attr.name})"', length] if attr.depth else [name, value]
        lines.append(packed("check.AtLeast(", [*amount, cpp.integer(attr.minimum)], ");"))
    if attr.allowed and attr.kind != "enum":
        choices = [cpp.attr_value(attr, choice) for choice in attr.choices]
        one_of = packed(
            f"check.OneOf({name}, {'item' if attr.depth else value}, {{", choices, "});"
        )
        lines += _within(f"for (const auto& item : {value})", [one_of]) if attr.depth else [one_of]
    yield from _within(f"if ({member})", lines) if attr.optional else lines


def _is_plain_attr(dim: Expr) -> bool:
    return isinstance(dim, Name) and dim.role is Role.ATTR and not dim.may_be_none


def _term(dim: Expr) -> str:
    if name := bound_name(dim):
        return f'Bind("{name.name}", symbols.{cpp_name(name.name)})'
    if isinstance(dim, Name) and _is_plain_attr(dim):
        return f'Exactly("{dim.name}", attrs.{cpp_name(dim.name)})'
    return "AnySize()"


def _for_each(port: Port, statements: list[str]) -> Iterator[str]:
    """Runs checks on each tensor of an input, which they know as `input`."""
    member = f"in.{cpp_name(port.name)}"
    opening = (
        f"for (const TensorSpec& spec : {member})"
        if port.count
        else f"if ({member}.present)" * port.optional
    )
    fields = [cpp.string(port.name), cpp.string(port.pattern), "spec" if port.count else member]
    operand = packed("const Operand input{", fields, "};", 4)
    if statements:
        yield from (
            f"{opening} {{".lstrip(),
            *("  " + line for line in (operand, *statements)),
            "}",
        )


def _bind_input(op: Op, port: Port) -> Iterator[str]:
    if port.count:
        sizes = f'in.{cpp_name(port.name)}.size(), "{port.count}", attrs.{cpp_name(port.count)}'
        yield f'check.Count("{port.name}", {sizes});'
    variable = f'"{port.variable}", symbols.{cpp_name(port.variable)}, ' if port.variable else ""
    dtypes = map(cpp.dtype, op.dtypes_of(port))
    checks = [packed(f"check.Type(input, {variable}{{", dtypes, "});", 4)]
    if port.dims is not None:
        opening = f"check.Match{'Values' * port.holds_shape}(input, {{"
        checks.append(packed(opening, map(_term, port.dims), "});", 4))
    yield from _for_each(port, checks)


def _computed_sizes(port: Port) -> dict[int, Expr]:
    """The positions of an input's pattern that must wait until every name is bound."""
    dims = enumerate(port.dims or ())
    waiting = ((at, dim) for at, dim in dims if not bound_name(dim) and not _is_plain_attr(dim))
    return {axis_of(port, at): dim for at, dim in waiting if not isinstance(dim, AnySize)}


class _Rules:
    """Writes the statements that compute. Each name is declared just before its first use."""

    def __init__(self, op: Op) -> None:
        self.op, self.spell = op, Speller(op)
        self.inputs = {port.name: port for port in op.inputs}
        self.declared: set[str] = set()

    def _value_of_input(self, expr: Expr) -> str:
        port = self.inputs[expr.parts[0].type.label]
        tensor = f"ViewOf(in.{cpp_name(port.name)})"
        if expr.type.is_iterable:
            return f"Given(ElementsOf<{type_name(expr.type.item)}>({tensor}))"
        if port.default is None:
            return f"ScalarOf<{type_name(expr.type)}>({tensor})"
        default = cpp.number(port.default)
        if expr.type == FLOAT32:
            default = cpp.real(struct.unpack("f", struct.pack("f", port.default))[0])
        elif expr.type.kind is Kind.FLOAT:
            default = cpp.real(float(port.default))
        wrapper = "Is" if expr.type.kind is Kind.BOOL else type_name(expr.type)
        return f"ScalarOf({tensor}, {wrapper}({default}))"

    def _value_of_name(self, name: Name) -> Code:
        member = cpp_name(name.name)
        if name.definition:
            return self.spell.code(name.definition)
        if name.role in (Role.SIZE, Role.GROUP):
            return f"symbols.{member}" if name.role is Role.SIZE else f"ViewOf(symbols.{member})"
        member = f"{'in' if name.role is Role.INPUT else 'attrs'}.{member}"
        if name.type == INT and not name.may_be_none:
            return member
        if not name.type.is_iterable:
            return f"ViewOf({member})"
        is_partial = (
            not self.op.kernel
            and name.role is Role.ATTR
            and self.op.attrs_by_name[name.name].type == "shape"
        )
        return f"{'PartialShape' if is_partial else 'Given'}(ViewOf({member}))"

    def declare(self, exprs: Iterable[Expr]) -> Iterator[str]:
        for expr in needed(exprs):
            if is_input_value(expr):
                name = expr.parts[0].type.label
            elif isinstance(expr, Name) and _has_local(expr):
                name = expr.name
            else:
                continue
            if name in self.declared:
                continue
            self.declared.add(name)
            value = (
                self._value_of_name(expr) if isinstance(expr, Name) else self._value_of_input(expr)
            )
            target = f"const {type_name(expr.type)} {local_name(name)} = "
            if isinstance(expr, Name) and expr.definition and name in _shared_lets(self.op):
                target += f"symbols.{cpp_name(name)} = "
            yield target + lay_out(value, 2, 2 + len(target)) + ";"

    def _call(self, function: str, arguments: list[Code], indent: int = 2) -> str:
        return lay_out(Brackets(f"{function}(", arguments, ")"), indent) + ";"

    def compare_input(self, port: Port, after_requirements: bool) -> Iterator[str]:
        """A size that uses a `let` waits for the requirements, which may be guarding that."""
        sizes = {
            axis: dim
            for axis, dim in _computed_sizes(port).items()
            if bool(names_in([dim], Role.LET)) == after_requirements
        }
        function = "check.Value" if port.holds_shape else "check.Dim"
        yield from self.declare(sizes.values())
        yield from _for_each(
            port,
            [
                self._call(
                    function, ["input", str(axis), cpp.string(dim.text), self.spell.code(dim)], 4
                )
                for axis, dim in sizes.items()
            ],
        )

    def _shown(self, rule: Expr) -> list[Code]:
        """The values that a refusal shows."""
        values: dict[str, str] = {}
        for part in rule.walk():
            if is_input_value(part):
                values[part.parts[0].type.label] = str(self.spell.code(part))
            elif isinstance(part, Name) and _has_local(part) and _can_be_shown(part.type):
                values[part.name] = local_name(part.name)
        read = {part.parts[0] for part in rule.walk() if is_input_value(part)}
        for part in rule.walk():
            is_tensor = isinstance(part, Name) and part.role is Role.INPUT
            if is_tensor and not part.type.is_iterable and part not in read:
                values[f"{part.type.label}.shape"] = f"ShapeOf({self.spell.code(part)})"
        return [
            f"{cpp.string(', ' * (i > 0) + name + '=')}, Show({code})"
            for i, (name, code) in enumerate(values.items())
        ]

    def require(self, requirement: Requirement) -> Iterator[str]:
        rule = requirement.rule
        labels: list[Code] = [cpp.string(requirement.id), cpp.string(rule.text)]
        yield from self.declare([rule])
        if isinstance(rule, Limits):
            limits = [
                cpp.integer(x.value)
                if isinstance(x, Literal) and isinstance(x.value, int)
                else self.spell.code(x)
                for x in rule.parts
            ]
            check = self._call("check.AllWithin", [*labels, "input", *limits], 4)
            yield from _for_each(self.inputs[rule.input], [check])
            return
        yield (
            lay_out(Brackets("if (check.Violates(", [self.spell.code(rule)], "))"), 2, after=2)
            + " {"
        )
        yield "  " + self._call("check.Refuse", [*labels, Brackets("{", self._shown(rule), "}")], 4)
        yield "}"

    def hand_over(self, name: str, definition: Expr) -> Iterator[str]:
        yield from self.declare([Name(definition.type, name, Role.LET, definition=definition)])
        labels: list[Code] = [cpp.string(name), cpp.string(definition.text)]
        fault = f"{local_name(name)}.fault()"
        if name in kernel_lets(self.op).keys() - lazy_lets(self.op):
            yield self._call("check.Defined", [*labels, fault])

    def bound(self, name: str, bound: Expr) -> Iterator[str]:
        yield from self.declare([bound])
        yield self._call(f"symbols.{cpp_name(name)} = UpTo", [self.spell.code(bound)])

    def _part(self, dim: Expr) -> Code:
        code = self.spell.code(dim.items if isinstance(dim, Star) else dim)
        return Brackets("Chosen(", [code], ")") if is_chosen(dim) else code

    def settle_output(self, port: Port) -> Iterator[str]:
        member, name = f"out.{cpp_name(port.name)}", cpp.string(port.name)
        dtype = (
            f"symbols.{cpp_name(port.variable)}"
            if port.variable
            else cpp.dtype(expand(port.dtypes)[0])
        )
        if port.loop:
            yield from self.declare([port.loop.shapes])
            yield self._call(
                "check.Outputs", [name, member, dtype, self.spell.code(port.loop.shapes)]
            )
            return
        target, indent = ("spec", 4) if port.count else (member, 2)
        if port.dims is None:
            statement = f"{target}.dtype = {dtype};"
        else:
            yield from self.declare(port.dims)
            parts = list(map(self._part, port.dims))
            statement = self._call(
                "check.Output", [name, target, dtype, Brackets("{", parts, "}")], indent
            )
        if port.count:
            length = f'check.ListLength("{port.count}", attrs.{cpp_name(port.count)})'
            yield f"{member}.resize({length});"
            yield from (f"for (TensorSpec& spec : {member}) {{", "  " + statement, "}")
        else:
            yield statement


def _has_local(name: Name) -> bool:
    is_tensor = name.role is Role.INPUT and name.type.kind is Kind.TENSOR
    return (
        not is_tensor
        and name.type.kind is not Kind.ENUM
        and name.role not in (Role.ITEM, Role.BOUNDED)
    )


def _can_be_shown(type: Type) -> bool:
    return (
        _can_be_shown(type.item) if type.is_iterable else type.kind not in (Kind.TUPLE, Kind.DTYPE)
    )


def _hide_values(op: Op) -> Iterator[str]:
    """A device has only the values that InferShape depends on, so no launch may show it more."""
    yield "Inputs visible = in;"
    for port in op.inputs:
        member = f"visible.{cpp_name(port.name)}"
        if port.holds_shape or port.name in op.shape_function_reads:
            continue
        yield (
            f"for (TensorSpec& spec : {member}) spec.data = nullptr;"
            if port.count
            else f"{member}.data = nullptr;"
        )


def _without_unused_local(line: str, code: str) -> str:
    """A `let` that only the kernel reads goes straight into the symbols."""
    found = re.match(r"const [^=]+ (\w+) = (?=symbols\.\w+ = )", line)
    is_unused = found and not re.search(rf"(?<![\w.]){found[1]}\b", code.replace(line, ""))
    return line[found.end() :] if found and is_unused else line


def steps(op: Op) -> list[tuple[str, list[str]]]:
    """The function's statements, in titled groups."""
    rules = _Rules(op)
    attributes = [line for attr in op.attrs for line in _check_attr(attr)]
    attributes += [
        f"symbols.{cpp_name(attr.name)} = attrs.{cpp_name(attr.name)};"
        for attr in op.attrs
        if attr.name in op.variables
    ]
    groups = {
        "Attributes": attributes,
        "Inputs": [line for port in op.inputs for line in _bind_input(op, port)],
        "Computed input sizes": [x for port in op.inputs for x in rules.compare_input(port, False)],
        "Requirements": [line for requirement in op.require for line in rules.require(requirement)],
        "Named values": [x for let in _shared_lets(op).items() for x in rules.hand_over(*let)],
        "Input sizes that use them": [
            x for port in op.inputs for x in rules.compare_input(port, True)
        ],
        "Outputs": [line for bound in op.bounded for line in rules.bound(*bound)]
        + [line for port in op.outputs for line in rules.settle_output(port)],
        "The values that the shape function reads": list(_hide_values(op))
        if op.shape_function
        else [],
    }
    code = "\n".join(line for lines in groups.values() for line in lines)
    return [
        (title, [_without_unused_local(line, code) for line in lines])
        for title, lines in groups.items()
        if lines
    ]


def obstacles(op: Op) -> Iterator[str]:
    """None: the loader has refused what a rule cannot compute with."""
    yield from ()


def files(job: Job) -> dict[str, str]:
    values = {"cpp": cpp, "names": names, "shape": sys.modules[__name__]}
    return {
        f"aicpu_kernels/generated/shapes/{op.snake_name}.{suffix}": render(
            f"shape.{suffix}", op.source, op=op, **values
        )
        for op in job.ops
        if op.has_shape_rule
        for suffix in ("h", "cc")
    }
