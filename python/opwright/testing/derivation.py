"""Random calls that fit an op's declaration. The op's own checks say which of them are valid."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..model import Attr, Op, Port, analysis
from ..model.dtypes import FLOATS, GE_NUMBERS
from ..model.evaluation import FAULTS, evaluate
from ..model.expressions import AnySize, Expr, Limits, Literal, Role, Star
from ..model.value_types import Kind
from ..runtime.dtypes import Array, numpy_dtype
from .specs import Arguments

MAX_ELEMENTS = 1 << 18
PROFILES = ("odd", "single", "empty", "large")
_NUMBERS = (Kind.INT, Kind.FLOAT)


@dataclass
class Sketch:
    """A call, before its tensors are filled in."""

    # By type variable, or by port where a port lists its own.
    dtypes: dict[str, str]
    # Attributes, sizes and groups, and the scalar inputs that rules read.
    values: dict[str, Any] = field(default_factory=dict)
    absent: frozenset[str] = frozenset()
    # The input that is to hold a value outside its limits.
    stray: str | None = None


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
        self.attrs = op.attrs_by_name
        self.read_inputs = analysis.value_inputs(op)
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
                [str(dtype) for dtype in attr.choices if dtype in GE_NUMBERS]
                or ["float32", "int32"]
            )
        if attr.allowed:
            return self.pick(attr.allowed)
        # An axis or a padding. A seed of 0 is no seed.
        may_be_low = attr.minimum is None and "seed" not in attr.name
        if attr.kind == "int" and may_be_low and self.rng.random() < 0.3:
            return int(self.pick((-1, 0)))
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
                    if (keeps_default and not attr.required) or attr.reader
                    else self._attr(attr, attr.depth)
                )
        symbols = analysis.symbols(self.op) | {"": Role.GROUP}
        lead = self.pick(list(symbols)[:-1] or [""]) if attempt else next(iter(symbols))
        for name, kind in symbols.items():
            is_lead = name in (lead, "")
            rank = self.pick((1, 2)) if attempt or name else 1
            dims = tuple(self._size(profile, is_lead and axis == 0) for axis in range(rank))
            values[name] = list(dims) if kind is Role.GROUP else dims[0]
        # Sizes that must agree or broadcast seldom do so by chance.
        for kind in (Role.GROUP, Role.SIZE) if attempt % 2 else ():
            alike = [name for name in symbols if symbols[name] == kind and name]
            values |= {
                name: values[lead if lead in alike else alike[0]]
                for name in alike
                if kind is Role.GROUP or attempt % 4 == 3
            }
        for port in self.op.inputs:
            if port.is_scalar and port.name in self.read_inputs and not self.op.is_list(port):
                is_float = dtypes[port.variable or port.name] in FLOATS
                usual = (0.25, 0.5, 1.0, 2.5) if is_float else (1, 1, 2, 3, 0)
                keeps_default = port.default is not None and attempt % 3 == 0
                values[port.name] = port.default if keeps_default else self.pick(usual)
        absent = frozenset(
            port.name for port in self.op.inputs if port.optional and self.rng.random() < 0.5
        )
        return Sketch(dtypes, values, absent)

    def violate(self, valid: Sketch, rule: Expr) -> Sketch:
        """A valid sketch with some of the rule's names changed."""
        if isinstance(rule, Limits) and rule.input not in valid.values:
            return replace(valid, stray=rule.input)
        parts = list(analysis.needed([rule]))
        names = analysis.names_in([rule], Role.ATTR, Role.SIZE, Role.GROUP)
        scalars = [name for name in map(analysis.input_read_by, parts) if name in valid.values]
        counted = [name for name, part in names.items() if part.type.kind in _NUMBERS] + scalars
        numbers = [p.value for p in parts if isinstance(p, Literal) and p.type.kind in _NUMBERS]
        numbers += [value for name in counted if (value := valid.values[name or ""]) is not None]
        edges = [-1, 0, 1, *(number + step for number in numbers for step in (-1, 0, 1))]  # type: ignore[operator]
        values = dict(valid.values)
        for name in map(str, dict.fromkeys([*names, *scalars])):
            if self.rng.random() >= 0.7:
                continue
            if name in counted:
                is_int = not isinstance(values[name], float)
                values[name] = int(self.pick(edges)) if is_int else float(self.pick(edges))
            elif names[name].role is Role.GROUP:
                values[name] = [self.pick((0, 1, 2)) for _ in range(self.rng.integers(4))]
            elif (attr := self.attrs[name]).depth and self.rng.random() < 0.3:
                values[name] = []
            elif not attr.reader:
                values[name] = self._attr(attr, attr.depth)
        return replace(valid, values=values)

    def _dims(self, port: Port, values: Mapping[str, Any]) -> tuple[int, ...]:
        dims: list[int] = [] if port.dims is not None else list(values[""])
        for dim in port.dims or ():
            size: Any = 3 if isinstance(dim, AnySize) else evaluate(dim, values)
            dims += size if isinstance(dim, Star) else [size]
        if min(dims, default=0) < 0 or math.prod(dims) > MAX_ELEMENTS:
            raise ValueError("no tensor of this size is made")
        return tuple(dims)

    def _tensor(self, port: Port, sketch: Sketch, values: Mapping[str, Any]) -> Array:
        dtype, dims = sketch.dtypes[port.variable or port.name], self._dims(port, values)
        if port.name in sketch.values:
            return np.array(sketch.values[port.name], numpy_dtype(dtype))
        tensor = np.array(dims, dtype) if port.holds_shape else random_tensor(self.rng, dtype, dims)
        for _, rule in self.op.require:
            if not isinstance(rule, Limits) or rule.input != port.name:
                continue
            limits = np.iinfo(dtype)
            low, high = evaluate(rule.low, values), evaluate(rule.high, values)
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
        values = {k: list(v) if isinstance(v, tuple) else v for k, v in sketch.values.items()}
        try:
            # The scalars first, since the others' shapes and limits may depend on them.
            for port in sorted(self.op.inputs, key=lambda port: port.name not in sketch.values):
                if port.count:
                    count = min(sketch.values.get(port.count, 2), 64)
                    values[port.name] = [self._tensor(port, sketch, values) for _ in range(count)]
                elif port.name in sketch.absent:
                    values[port.name] = None if port.default is None else np.array(port.default)
                else:
                    values[port.name] = self._tensor(port, sketch, values)
        except FAULTS:
            return None
        found = {name: sketch.values[name] for name in self.op.given_names}
        return found | {
            port.name: None if port.name in sketch.absent else values[port.name]
            for port in self.op.inputs
        }
