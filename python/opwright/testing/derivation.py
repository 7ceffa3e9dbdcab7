"""Random calls that fit an op's declaration. The op's own checks say which of them are valid."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..codegen.model import Attr, Expr, Op, Port
from ..runtime.dtypes import GE_NUMBERS, Array, numpy_dtype
from .specs import Arguments

MAX_ELEMENTS = 1 << 18
PROFILES = ("odd", "single", "empty", "large")

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "%": operator.mod,
    "not": operator.not_,
    "and": lambda *x: all(x),
    "or": lambda *x: any(x),
    "if": lambda c, a, b: a if c else b,
    "at": operator.getitem,
    "len": len,
    "prod": math.prod,
    "min": min,
    "max": max,
    "broadcast": np.broadcast_shapes,
}


@dataclass
class Sketch:
    """A call, before its tensors are filled in."""

    # By type variable, or by port where a port lists its own.
    dtypes: dict[str, str]
    # Attributes, sizes and groups.
    values: dict[str, Any] = field(default_factory=dict)
    absent: frozenset[str] = frozenset()
    # The input that is to hold a value outside its limits.
    stray: str | None = None


def _evaluate(expr: Expr, values: Mapping[str, Any]) -> Any:
    if expr.args:
        return _FUNCTIONS[expr.op](*(_evaluate(arg, values) for arg in expr.args))
    return expr.value if expr.op == "literal" else values[str(expr.value)]


def random_tensor(rng: np.random.Generator, dtype: str, shape: tuple[int, ...]) -> Array:
    """Mild values: overflow and NaN are for an op's own tests, which know what to expect."""
    if dtype == "string":
        words = np.array(
            [b"", b"a", b"ab", b"b", b"\xff", b"longer than a word", b"longer than a key"], object
        )
        return np.asarray(words[rng.integers(0, len(words), shape)], object)
    kind = np.dtype(numpy_dtype(dtype)).kind
    if kind in "biu":
        return np.asarray(
            rng.integers(-9 if kind == "i" else 0, 2 if kind == "b" else 10, shape)
        ).astype(dtype)
    values = rng.standard_normal(shape) + (1j * rng.standard_normal(shape) if kind == "c" else 0)
    return np.asarray(values).astype(numpy_dtype(dtype))


class Deriver:
    def __init__(self, op: Op, rng: np.random.Generator) -> None:
        self.op, self.rng = op, rng
        self.attrs = {attr.name: attr for attr in op.attrs}
        named = {port.name: op.dtypes_of(port) for port in op.inputs if not port.variable}
        self.choices = {
            name: [dtype for dtype in dtypes or GE_NUMBERS if dtype in GE_NUMBERS]
            for name, dtypes in (op.variables | named).items()
        }

    def pick(self, options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def dtype_sets(self) -> Iterator[dict[str, str]]:
        """Enough combinations that each dtype of each variable appears in one."""
        if not all(self.choices.values()):
            return
        seen: list[dict[str, str]] = []
        for dtype in dict.fromkeys(d for dtypes in self.choices.values() for d in dtypes) or ("",):
            # Prototypes rarely say which ports must agree, so every port that can takes this dtype.
            chosen = {
                name: dtype if dtype in dtypes else dtypes[0]
                for name, dtypes in self.choices.items()
            }
            if chosen not in seen:
                seen.append(chosen)
                yield chosen

    def _size(self, profile: str, is_first: bool) -> int:
        if profile == "single":
            return 1
        if is_first and profile != "odd":
            return 0 if profile == "empty" else int(self.pick((4099, 20011)))
        return int(self.pick((3, 5, 7, 17, 33) if profile == "odd" else (1, 2, 3)))

    def _attr(self, attr: Attr, depth: int) -> Any:
        if depth or attr.kind == "shape":
            element = replace(attr, kind="int") if attr.kind == "shape" and not depth else attr
            length = max(attr.minimum or 0, int(self.rng.integers(1, 4)))
            items = [
                self._attr(replace(element, minimum=None), max(depth - 1, 0)) for _ in range(length)
            ]
            return sorted(items) if attr.kind == "float" else items
        if attr.kind == "type":
            return self.pick(
                [str(dtype) for dtype in attr.allowed if dtype in GE_NUMBERS]
                or ["float32", "int32"]
            )
        if attr.allowed:
            return self.pick(attr.allowed)
        if attr.kind == "int":
            return int(max(attr.minimum or 0, 1) + self.pick((0, 1, 2, 6, 40, 999)))
        options = {
            "float": (0.25, 1.0, 2.5),
            "bool": (False, True),
            "tensor": (np.ones(1, np.float32),),
        }
        return self.pick(options.get(attr.kind, ("", "a")))

    def sketch(self, dtypes: dict[str, str], profile: str, attempt: int) -> Sketch:
        """Early attempts keep to the defaults, and later ones stray further."""
        values: dict[str, Any] = {}
        counts = {port.count for port in self.op.ports}
        for attr in self.op.attrs:
            # An unset seed would make every launch differ.
            keeps_default = "seed" not in attr.name and (attempt == 0 or self.rng.random() < 0.6)
            if attr.name in dtypes:
                values[attr.name] = dtypes[attr.name]
            elif attr.name in counts:
                values[attr.name] = max(attr.minimum or 0, 1 if profile == "single" else 3)
            else:
                values[attr.name] = (
                    attr.default
                    if keeps_default and attr.default is not None
                    else self._attr(attr, attr.depth)
                )
        symbols = self.op.symbols() | {"": "group"}
        lead = self.pick(list(symbols)[:-1] or [""]) if attempt else next(iter(symbols))
        for name, kind in symbols.items():
            is_lead = name in (lead, "")
            rank = self.pick((1, 2)) if attempt or name else 1
            dims = tuple(self._size(profile, is_lead and axis == 0) for axis in range(rank))
            values[name] = dims if kind == "group" else dims[0]
        # Sizes that must agree or broadcast seldom do so by chance.
        for kind in ("group", "size") if attempt % 2 else ():
            alike = [name for name in symbols if symbols[name] == kind and name]
            values |= {
                name: values[lead if lead in alike else alike[0]]
                for name in alike
                if kind == "group" or attempt % 4 == 3
            }
        absent = frozenset(
            port.name for port in self.op.inputs if port.optional and self.rng.random() < 0.5
        )
        return Sketch(dtypes, values, absent)

    def violate(self, valid: Sketch, rule: Expr) -> Sketch:
        """A valid sketch with some of the rule's names changed."""
        if rule.op == "all":
            return replace(valid, stray=str(rule.value))
        parts = list(rule.walk())
        numbers = [
            part.value for part in parts if part.op == "literal" and part.type in ("int", "float")
        ]
        numbers += [
            valid.values[str(p.value)]
            for p in parts
            if p.op in ("attr", "size") and p.type in ("int", "float")
        ]
        edges = [-1, 0, 1, *(number + step for number in numbers for step in (-1, 0, 1))]  # type: ignore[operator]
        values = dict(valid.values)
        for part in parts:
            name = str(part.value)
            if part.op == "group" and self.rng.random() < 0.7:
                values[name] = tuple(self.pick((0, 1, 2)) for _ in range(self.rng.integers(4)))
            elif part.op in ("attr", "size") and self.rng.random() < 0.7:
                if part.type in ("int", "float"):
                    values[name] = int(self.pick(edges)) if part.type == "int" else self.pick(edges)
                else:
                    attr = self.attrs[name]
                    values[name] = (
                        []
                        if attr.depth and self.rng.random() < 0.3
                        else self._attr(attr, attr.depth)
                    )
        return replace(valid, values=values)

    def _dims(self, port: Port, values: Mapping[str, Any]) -> tuple[int, ...]:
        dims: list[int] = [] if port.dims is not None else list(values[""])
        for dim in port.dims or ():
            dims += (
                _evaluate(dim.args[0], values)
                if dim.op == "star"
                else [3 if dim.op == "any" else _evaluate(dim, values)]
            )
        if min(dims, default=0) < 0 or math.prod(dims) > MAX_ELEMENTS:
            raise ValueError("no tensor of this size is made")
        return tuple(dims)

    def _tensor(self, port: Port, sketch: Sketch) -> Array:
        dtype, dims = sketch.dtypes[port.variable or port.name], self._dims(port, sketch.values)
        tensor = np.array(dims, dtype) if port.holds_shape else random_tensor(self.rng, dtype, dims)
        for rule in (
            r.rule for r in self.op.require if r.rule.op == "all" and r.rule.value == port.name
        ):
            limits = np.iinfo(dtype)
            low, high = (_evaluate(limit, sketch.values) for limit in rule.args)
            if not port.holds_shape:
                start = max(low, min(high, 0) - 9, limits.min)
                tensor = np.asarray(
                    self.rng.integers(start, min(high, start + 999, limits.max), dims, dtype, True)
                )
            if sketch.stray == port.name:
                tensor.reshape(-1)[-1:] = low - 1 if low > limits.min else high + 1
        return tensor

    def arguments(self, sketch: Sketch) -> Arguments | None:
        """None if no such call can be made."""
        found = {attr.name: sketch.values[attr.name] for attr in self.op.given_attrs}
        try:
            for port in self.op.inputs:
                if port.count:
                    count = min(sketch.values.get(port.count, 2), 64)
                    found[port.name] = [self._tensor(port, sketch) for _ in range(count)]
                else:
                    found[port.name] = (
                        None if port.name in sketch.absent else self._tensor(port, sketch)
                    )
        except (ValueError, ArithmeticError, IndexError):
            return None
        return found
