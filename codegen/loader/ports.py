"""The declaration of an input or an output, and of a type variable."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ...model import ANY_COUNT, COMPUTED_COUNT, Port, TypeVariable
from ...model.dtypes import ANY, DTYPES, INTEGERS, NAMED_SETS
from ...model.value_types import Kind
from ..diagnostics import Problems, SourceError, excerpt, problem, suggest
from . import patterns
from .attributes import read_dtype, read_value, suggest_dtype
from .scope import Scope, element_type
from .source import Source
from .yaml_tree import Node

KEYS = ("type", "doc", "ge", "for")
GE_KEYS = ("name",)
VARIABLE_KEYS = ("type", "ge")
VARIABLE_GE_KEYS = ("datatype",)

_DECLARATION = re.compile(
    r"(?P<optional>optional +)?(?P<ref>ref +)?(?:(?P<count>\w+) *\* *)?"
    r"(?P<dtypes>\w+(?: *\| *\w+)*)(?P<shape> +shape)? *(?P<pattern>\[.*)?",
    re.ASCII | re.DOTALL,
)
_DEFAULT = re.compile(r"(.*\]) *= *([^\]=]+)", re.DOTALL)
_PROMOTE = re.compile(r"promote\[(\w+(?:, *\w+)+)\]", re.ASCII)


class PortDraft(NamedTuple):
    """A port whose pattern waits until every input has bound its names."""

    port: Port
    pattern: Source | None
    loop: Source | None
    default: Node | None

    def with_default(self, dtypes: Collection[str]) -> Port:
        if self.default is None:
            return self.port
        element = element_type(dtypes)
        if not (self.port.optional and patterns.is_scalar(self.pattern) and element):
            example = "optional float32[] = 0.5"
            raise problem(
                self.default.where, f"only an optional number has a default, as in {example}"
            )
        # It must be a value of every dtype that the input may have.
        kind = "int" if element.kind is Kind.FLOAT and INTEGERS & {*dtypes} else element.kind.name
        value = read_value(self.default, kind.lower(), 0, "the default")
        assert isinstance(value, int | float)
        for dtype in dtypes:
            if not _holds(dtype, value):
                raise problem(self.default.where, f"the default {value} does not fit in {dtype}")
        return replace(self.port, default=value)

    def finish(self, scope: Scope, is_input: bool) -> Port:
        if self.loop and (is_input or self.port.count or not self.pattern):
            fix = "it is for an output with a pattern and no count"
            raise self.loop.refuse(self.loop.tree, f"`for` cannot stand here; {fix}")
        if self.default and not is_input:
            raise problem(self.default.where, "an output has no default; remove it")
        if not self.pattern:
            return self.port
        if self.loop:
            dims, loop = patterns.read_loop(self.loop, self.pattern, scope)
            return replace(self.port, dims=dims, loop=loop, count=COMPUTED_COUNT)
        return replace(self.port, dims=patterns.read_pattern(self.pattern, scope, is_input))


def _holds(dtype: str, value: float) -> bool:
    if dtype not in INTEGERS:
        largest = {"bool": 1, "float16": 65504}.get(dtype, math.inf)
        return not largest < abs(value) < math.inf and (dtype != "bool" or value >= 0)
    bits = 8 * (DTYPES[dtype].bytes or 0)
    return 0 <= value + (0 if dtype[0] == "u" else 2 ** (bits - 1)) < 2**bits


def read_port(
    name: str, node: Node, variables: Collection[str], scope: Scope, problems: Problems
) -> PortDraft:
    what = f"tensor '{name}'"
    fields = node.fields(what, KEYS, problems) if isinstance(node.value, dict) else {"type": node}
    if "type" not in fields:
        raise problem(node.key, f"{what} has no type; add a line such as `type: float32[n]`")
    declared = fields["type"]
    text = declared.text(f"the type of {what}").strip()
    default = None
    if with_default := _DEFAULT.fullmatch(text):
        text, default = (
            with_default[1],
            Node(with_default[2], declared.locate(with_default.start(2))),
        )
    match = _DECLARATION.fullmatch(text)
    if not match:
        raise problem(
            declared.where,
            f"cannot read the type {excerpt(text)}; write a form such as `float32[batch, 3]`, "
            "`optional T[]` or `N * T[*dims]`",
        )

    members = tuple(member.strip() for member in match["dtypes"].split("|"))
    holds_shape = bool(match["shape"]) or (members == ("shape",) and "shape" not in variables)
    if holds_shape and not match["shape"]:
        members = ("int64",)
    count = match["count"]
    if scope.broken.intersection((*members, count)):
        raise SourceError
    variable = members[0] if len(members) == 1 and members[0] in variables else None
    for member in () if variable else members:
        if member not in DTYPES and member not in NAMED_SETS:
            fix = suggest_dtype(member, [*DTYPES, *NAMED_SETS, *variables])
            raise problem(declared.where, f"unknown dtype or type variable '{member}'{fix}")
    counts = [
        attr.name for attr in scope.attrs.values() if attr.type == "int" and not attr.optional
    ]
    if count not in (None, ANY_COUNT, *counts):
        raise problem(
            declared.where, f"the count '{count}' must be an int attribute{suggest(count, counts)}"
        )
    if count and (match["optional"] or holds_shape):
        raise problem(declared.where, "a list of tensors cannot be optional or hold a shape")
    if holds_shape and not match["pattern"]:
        raise problem(declared.where, "`shape` needs a pattern for its values, as in shape[*dims]")

    ge = fields["ge"].fields("`ge`", GE_KEYS, problems) if "ge" in fields else {}
    port = Port(
        name=name,
        ge_name=ge["name"].identifier("a GE name") if "name" in ge else name,
        dtypes=() if variable else members,
        variable=variable,
        holds_shape=holds_shape,
        count=count,
        optional=bool(match["optional"]),
        ref=bool(match["ref"]),
        doc=fields["doc"].text("`doc`").strip() if "doc" in fields else "",
    )
    pattern = loop = None
    if match["pattern"]:
        pattern = Source(match["pattern"], lambda at: declared.locate(match.start("pattern") + at))
    if "for" in fields:
        loop = Source(fields["for"].text("`for`"), fields["for"].locate, "[0 for ", "]")
    return PortDraft(port, pattern, loop, default)


def read_variable(
    name: str, node: Node, others: Collection[str], problems: Problems
) -> TypeVariable:
    what = f"type variable '{name}'"
    fields = (
        node.fields(what, VARIABLE_KEYS, problems)
        if isinstance(node.value, dict)
        else {"type": node}
    )
    if "type" not in fields:
        raise problem(node.key, f"{what} has no dtypes; write `{name}: [int32, float32]`")
    ge = fields["ge"].fields("`ge`", VARIABLE_GE_KEYS, problems) if "ge" in fields else {}
    named = "datatype" in ge and ge["datatype"].flag("`datatype`")
    declared = fields["type"]
    if declared.value == ANY:
        return TypeVariable(name, ge_named=named)
    if isinstance(declared.value, str) and (match := _PROMOTE.fullmatch(declared.value)):
        sources = tuple(source.strip() for source in match[1].split(","))
        for source in sources:
            if source not in others:
                raise problem(
                    declared.where, f"unknown type variable '{source}'{suggest(source, others)}"
                )
        return TypeVariable(name, promotes=sources, ge_named=True)
    items = declared.value if isinstance(declared.value, list) else [declared]
    if not items:
        raise problem(declared.where, f"{what} has no dtypes; list some, or write `any`")
    return TypeVariable(
        name, tuple(read_dtype(item, sets_too=True) for item in items), ge_named=named
    )
