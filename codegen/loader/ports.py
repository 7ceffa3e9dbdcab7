"""The declaration of an input or an output, and of a type variable."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ..diagnostics import Problems, SourceError, excerpt, problem, suggest
from ..dtypes import ANY, DTYPES, NAMED_SETS
from ..model import ANY_COUNT, Port, TypeVariable
from .attributes import read_dtype, suggest_dtype
from .expressions import Scope, Source
from .yaml_tree import Node

KEYS = ("type", "doc", "ge")
GE_KEYS = ("name",)
VARIABLE_KEYS = ("type", "ge")
VARIABLE_GE_KEYS = ("datatype",)

_DECLARATION = re.compile(
    r"(?P<optional>optional +)?(?P<ref>ref +)?(?:(?P<count>\w+) *\* *)?"
    r"(?P<dtypes>\w+(?: *\| *\w+)*)(?P<shape> +shape)? *(?P<pattern>\[.*)?",
    re.ASCII | re.DOTALL,
)
_PROMOTE = re.compile(r"promote\[(\w+(?:, *\w+)+)\]", re.ASCII)


class PortDraft(NamedTuple):
    """A port whose pattern waits until every input has bound its names."""

    port: Port
    pattern: Source | None
    node: Node

    def finish(self, is_input: bool) -> Port:
        return (
            replace(self.port, dims=self.pattern.pattern(is_input)) if self.pattern else self.port
        )


def read_port(
    name: str, node: Node, variables: Collection[str], scope: Scope, problems: Problems
) -> PortDraft:
    what = f"tensor '{name}'"
    fields = node.fields(what, KEYS, problems) if isinstance(node.value, dict) else {"type": node}
    if "type" not in fields:
        raise problem(node.key, f"{what} has no type; add a line such as `type: float32[n]`")
    declared = fields["type"]
    text = declared.text(f"the type of {what}").strip()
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
    counts = [attr.name for attr in scope.attrs.values() if attr.type == "int"]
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
    if not match["pattern"]:
        return PortDraft(port, None, node)
    column = declared.where.column + declared.quoted + match.start("pattern")
    return PortDraft(
        port, Source(match["pattern"], declared.where._replace(column=column), scope), node
    )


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
