"""A registry as frozen records that belong to no target language."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from .dtypes import expand

Value: TypeAlias = int | float | bool | str | tuple["Value", ...]

SCHEMA_VERSION = 1
# As a list's count: any number of tensors.
ANY_COUNT = "_"
# As the value of a shape attribute.
UNKNOWN_RANK = (-2,)

ATTR_KINDS = (
    *("int", "float", "bool", "string", "enum", "type", "shape"),
    *("tensor", "func", "bytes", "named_attrs"),
)
BUILTIN_MARKS = ("same_name", "same_prototype")


@dataclass(frozen=True)
class Expr:
    """A typed expression, or one position of a pattern.

    `op` is an operator or function name, or one of: literal, attr, size, group and bounded, which
    name their `value`; `star` and `any` in patterns; and `all`, whose `value` is an input and whose
    arguments are the inclusive limits of its elements.
    """

    op: str
    type: str
    args: tuple[Expr, ...] = ()
    value: int | float | bool | str = ""
    text: str = field(default="", compare=False)

    def walk(self) -> Iterator[Expr]:
        yield self
        for arg in self.args:
            yield from arg.walk()


@dataclass(frozen=True)
class Port:
    name: str
    ge_name: str
    # Dtypes and named sets, or else the type variable or attribute that gives the dtype.
    dtypes: tuple[str, ...] = ()
    variable: str | None = None
    # None where the shape is not stated.
    dims: tuple[Expr, ...] | None = None
    # The pattern describes the values of an integer vector, and not its shape.
    holds_shape: bool = False
    # For a list of tensors: an int attribute, or ANY_COUNT.
    count: str | None = None
    optional: bool = False
    ref: bool = False
    doc: str = ""

    @property
    def pattern(self) -> str:
        return "" if self.dims is None else f"[{', '.join(dim.text for dim in self.dims)}]"

    @property
    def declaration(self) -> str:
        dtype = self.variable or " | ".join(self.dtypes)
        if self.holds_shape:
            dtype = "shape" if self.dtypes == ("int64",) else f"{dtype} shape"
        prefix = "optional " * self.optional + "ref " * self.ref
        return prefix + (f"{self.count} * " if self.count else "") + dtype + self.pattern

    def axis(self, position: int) -> int:
        """The axis of a position in the pattern. After a group it counts from the end."""
        dims = self.dims or ()
        after_group = any(dim.op == "star" for dim in dims[:position])
        return position - len(dims) if after_group else position

    @property
    def bounded_axes(self) -> dict[int, str]:
        dims = enumerate(self.dims or ())
        return {self.axis(i): str(dim.value) for i, dim in dims if dim.op == "bounded"}


@dataclass(frozen=True)
class Attr:
    name: str
    ge_name: str
    kind: str
    # How many lists deep the values are.
    depth: int = 0
    # None where the attribute is required.
    default: Value | None = None
    ge_default: Value | None = None
    # The least value of an int, or the least length of a list.
    minimum: int | None = None
    allowed: tuple[Value, ...] = ()
    doc: str = ""
    # What the Python wrappers call it, where that differs.
    python_name: str | None = None

    @property
    def type(self) -> str:
        return "list[" * self.depth + self.kind + "]" * self.depth


@dataclass(frozen=True)
class TypeVariable:
    name: str
    # Empty for any dtype.
    dtypes: tuple[str, ...] = ()
    # GE derives this variable from others.
    promotes: tuple[str, ...] = ()
    # The prototype names it in a DATATYPE clause, and does not repeat its dtypes on each tensor.
    ge_named: bool = False


@dataclass(frozen=True)
class Subgraph:
    name: str
    is_list: bool = False


@dataclass(frozen=True)
class Requirement:
    id: str
    rule: Expr


@dataclass(frozen=True)
class Op:
    name: str
    # Names the op's files and functions.
    snake_name: str
    doc: str = ""
    stateful: bool = False
    kernel: bool = True
    builtin: str | None = None
    shape_function: str | None = None
    # Its name in an OpDef, where that is no identifier.
    tensorflow_name: str | None = None
    types: tuple[TypeVariable, ...] = ()
    inputs: tuple[Port, ...] = ()
    attrs: tuple[Attr, ...] = ()
    graphs: tuple[Subgraph, ...] = ()
    bounded: tuple[tuple[str, Expr], ...] = ()
    outputs: tuple[Port, ...] = ()
    require: tuple[Requirement, ...] = ()
    # The declaring file, relative to the project.
    source: str = field(default="ops.yaml", compare=False)

    @property
    def ports(self) -> tuple[Port, ...]:
        return self.inputs + self.outputs

    @property
    def has_shape_rule(self) -> bool:
        stated = any(port.dims is not None for port in self.ports)
        return self.kernel or stated or bool(self.shape_function or self.require)

    @property
    def variables(self) -> dict[str, tuple[str, ...]]:
        """The dtypes of each variable or attribute that a tensor takes its dtype from."""
        used = {port.variable for port in self.ports}
        found = {variable.name: expand(variable.dtypes) for variable in self.types}
        return found | {a.name: expand(map(str, a.allowed)) for a in self.attrs if a.name in used}

    def dtypes_of(self, port: Port) -> tuple[str, ...]:
        """Empty for any dtype."""
        return self.variables[port.variable] if port.variable else expand(port.dtypes)

    def is_type_list(self, port: Port) -> bool:
        return any(attr.name == port.variable and attr.depth > 0 for attr in self.attrs)

    def is_list(self, port: Port) -> bool:
        return port.count is not None or self.is_type_list(port)

    @property
    def given_attrs(self) -> tuple[Attr, ...]:
        """The attributes that a caller passes. The others follow from the inputs."""
        inferred = {name for port in self.inputs for name in (port.variable, port.count)}
        return tuple(attr for attr in self.attrs if attr.name not in inferred)

    def symbols(self, certain: bool = False) -> dict[str, str]:
        """Whether each name that the inputs bind is a "size" or a "group".

        With `certain`, only the names that every launch binds.
        """
        filled = {attr.name for attr in self.attrs if (attr.minimum or 0) > 0}
        return {
            str(expr.value): expr.op
            for port in self.inputs
            if not certain or not (port.optional or (port.count and port.count not in filled))
            for dim in port.dims or ()
            for expr in (dim.args if dim.op == "star" else (dim,))
            if expr.op in ("size", "group")
        }


@dataclass(frozen=True)
class Registry:
    # The Python package of the wrappers, and the default vendor name.
    name: str
    ops: tuple[Op, ...]
    # Every file that was read, relative to the project.
    files: tuple[str, ...] = field(default=(), compare=False)
