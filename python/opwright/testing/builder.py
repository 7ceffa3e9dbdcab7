"""Builds valid cases from an op's declaration.

Variables are chosen one at a time. Each rule waits for the next variable that it needs, suggests
values for it, and vetoes those that break it. So no whole case is made only to be thrown away.
"""

import math
import random
import zlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..model import Attr, Op, Port, analysis
from ..model.dtypes import GE_NUMBERS, INTEGERS
from ..model.evaluation import FAULTS, evaluate
from ..model.expressions import AnySize, Limits, Role
from ..runtime.dtypes import Array, numpy_dtype
from . import proposals
from .constraints import (
    Case,
    Constraint,
    Unchosen,
    constraints_of,
    count_key,
    dtype_key,
    has_free_sizes,
    inputs_with_values,
)
from .proposals import Hints
from .specs import Arguments, Values
from .tensors import INDEXING, PROFILES, make_tensor

SEED, EXTENT = ("seed", ""), ("extent", "")
# Elements in one input, unless a pinned size asks for more.
USUAL_ELEMENTS = 3000
_MOST_TO_BREAK = 1 << 19
_PROPOSALS = 40
# For integer tensors; for the others, if they are to change too; and which size is the extent.
_TAMER_PROFILES = (
    *(("indices", None, 0), ("sorted indices", None, 0), ("permutation", None, 0)),
    *(("splits", None, place) for place in range(3)),
    *(("sorted indices", "fractions", 0), ("sorted indices", "rising", 0)),
)
_USUAL_PROFILES = (*PROFILES, *("ties", "mild") * 4)

Choices = Mapping[Any, Any]
Propose = Callable[[random.Random, Hints, Case], Any]


def _one_of(options: Sequence[Any]) -> Propose:
    return lambda rng, hints, case: rng.choice(options)


def _elements_in(value: Any) -> int:
    if isinstance(value, list):
        is_nested = any(isinstance(item, list) for item in value)
        return max(map(_elements_in, value)) if is_nested else math.prod(map(_elements_in, value))
    return max(value, 1) if isinstance(value, int) else 1


class Builder:
    def __init__(self, op: Op, narrowed: Values | None = None) -> None:
        self.op, self.narrowed = op, narrowed or {}
        self.symbols = analysis.symbols(op)
        self.with_values = inputs_with_values(op) - self._made_by_the_spec()
        # The variables that have a few values, and those values.
        self.options: dict[Hashable, list[Any]] = {}
        self.dtypes = {
            key: [dtype for dtype in dtypes or GE_NUMBERS if dtype in GE_NUMBERS]
            for key, dtypes in (
                op.variables | {dtype_key(port): op.dtypes_of(port) for port in op.inputs}
            ).items()
        }
        self._proposers = self._variables()
        # Where the rules say less than the kernel needs, these show what it takes.
        self._last_accepted: Choices = {}
        self.accepted_shapes: dict[Hashable, dict[int, list[int]]] = {}
        self._constraints = lru_cache(partial(constraints_of, op))

    def _made_by_the_spec(self) -> set[str]:
        return {name for name, values in self.narrowed.items() if callable(values)}

    def _variables(self) -> dict[Any, Propose]:
        """In the order in which they are chosen."""
        op, counts = self.op, {count_key(port) for port in self.op.ports if port.count}
        for attr in op.attrs:
            if attr.name in counts:
                least = attr.minimum or 0
                self.options[attr.name] = sorted({max(count, least) for count in (0, 1, 2, 3, 5)})
            elif attr.name not in self.dtypes and not attr.depth and attr.kind == "bool":
                self.options[attr.name] = [False, True, *[None] * attr.optional]
            elif attr.name not in self.dtypes and not attr.depth and attr.allowed:
                known = [x for x in attr.choices if attr.kind != "type" or x in GE_NUMBERS]
                self.options[attr.name] = [*known, *[None] * attr.optional]
        self.options |= {key: [1, 2, 3] for key in counts - op.attrs_by_name.keys()}
        self.options |= {("present", p.name): [False, True] for p in op.inputs if p.optional}
        found: dict[Any, Propose] = {k: _one_of(v) for k, v in (self.dtypes | self.options).items()}
        others = {a.name: partial(self._attr, a) for a in op.attrs if a.name not in found}
        in_patterns = [dim for port in op.inputs for dim in port.dims or ()]
        found |= {
            name: others[name]
            for name in analysis.names_in(in_patterns, Role.ATTR)
            if name in others
        }
        found |= {n: self._size if r is Role.SIZE else self._group for n, r in self.symbols.items()}
        found |= {
            ("shape", p.name): partial(self._shapes, p) for p in op.inputs if has_free_sizes(p)
        }
        found |= others
        for port in sorted(op.inputs, key=lambda port: not port.is_scalar):
            if port.name in self.with_values:
                found["values", port.name] = partial(self._values, port)
            elif not port.holds_shape:
                found["data", port.name] = _one_of(_USUAL_PROFILES)
        return found | {
            EXTENT: _one_of((0, 0, 1, 2)),
            SEED: lambda rng, hints, case: rng.randrange(1 << 30),
        }

    @property
    def variables(self) -> list[Any]:
        return list(self._proposers)

    def _shapes_in(self, case: Case) -> list[list[int]]:
        groups = [case[n] for n, role in self.symbols.items() if role is Role.GROUP and n in case]
        whole = [("shape", port.name) for port in self.op.inputs if port.dims is None]
        return groups + [shape for key in whole if key in case for shape in case[key]]

    def _sizes_in(self, case: Case) -> list[int]:
        named = [case[n] for n, role in self.symbols.items() if role is Role.SIZE and n in case]
        return named + [size for shape in self._shapes_in(case) for size in shape]

    def _size(self, rng: random.Random, hints: Hints, case: Case) -> int:
        return proposals.size(rng, hints, hints.sizes)

    def _group(self, rng: random.Random, hints: Hints, case: Case) -> list[int]:
        return proposals.shape(rng, hints, self._shapes_in(case))

    def _shapes(self, port: Port, rng: random.Random, hints: Hints, case: Case) -> list[list[int]]:
        count = case.count_of(port)
        if port.dims is not None:
            free = sum(isinstance(dim, AnySize) for dim in port.dims)
            return [[self._size(rng, hints, case) for _ in range(free)] for _ in range(count)]
        first = self._group(rng, hints, case)
        # With no rule to say otherwise, a prototype's inputs most often agree.
        if not self.op.has_shape_rule and (known := self._shapes_in(case)) and rng.random() < 0.5:
            first = list(known[0])
        seed = rng.random()

        def like_first(index: int) -> list[int]:
            # One seed, so that all differ from the first in the same place.
            changed = proposals.variant_of(random.Random(seed), first)
            pairs = zip(changed, first, strict=False)
            return (
                [a + index - 1 if a not in (b, 1) else a for a, b in pairs]
                if len(changed) == len(first)
                else changed
            )

        return [like_first(index) if index else first for index in range(count)]

    def _attr(self, attr: Attr, rng: random.Random, hints: Hints, case: Case) -> Any:
        # An unset seed would make every launch differ.
        if "seed" in attr.name and attr.type == "int":
            return rng.randint(1, 1000)
        keeps_default = rng.random() < (0.3 if self.op.has_shape_rule else 0.6)
        if attr.reader or (keeps_default and not attr.required):
            return _plain(attr.default, attr.kind)
        if limits := self.narrowed.get(attr.name):
            hints = hints._replace(numbers=[*hints.numbers, *(() if callable(limits) else limits)])
        if attr.minimum is not None and not attr.depth:
            hints = hints._replace(numbers=[*hints.numbers, attr.minimum + 1])
        return _attr_value(attr, rng, hints)

    def _values(self, port: Port, rng: random.Random, hints: Hints, case: Case) -> list[Array]:
        dtype, tensors = case.dtype_of(port), []
        limits = self.narrowed.get(port.name)
        if limits and not callable(limits):
            hints = hints._replace(numbers=[*hints.numbers, *limits])
        for index in range(case.count_of(port)):
            dims = case.dims_of(port, index)
            count, generator = math.prod(dims), np.random.default_rng(rng.getrandbits(32))
            values: Any
            if count == 1 and dtype != "bool":
                values = (proposals.integer if dtype in INTEGERS else proposals.real)(rng, hints)
            elif dtype in INTEGERS and rng.random() < 0.9:
                values = proposals.integers(rng, hints, count)
            else:
                values = make_tensor(generator, dtype, dims, rng.choice(_USUAL_PROFILES))
                values = np.sort(values, None) if rng.random() < 0.3 else values
            tensors.append(np.array(values, numpy_dtype(dtype)).reshape(dims))
        return tensors

    def _is_allowed(self, key: Hashable, value: Any) -> bool:
        """By the attribute's own minimum, and by the spec."""
        name = key[1] if isinstance(key, tuple) and key[0] == "values" else key
        attr = self.op.attrs_by_name.get(key) if isinstance(key, str) else None
        if value is None:
            return True
        least = attr.minimum if attr else None
        if least is not None and (len(value) if isinstance(value, list) else value) < least:
            return False
        limits = self.narrowed.get(name) if isinstance(name, str) else None
        if limits is None or callable(limits):
            return True
        numbers = (
            [x for item in value for x in np.ravel(item)] if isinstance(value, list) else [value]
        )
        return all(limits[0] <= number <= limits[1] for number in numbers)

    def build(
        self,
        seed: int,
        pinned: Choices,
        preferred: Choices | None = None,
        broken: str | None = None,
    ) -> Case | None:
        """None at a dead end. A preferred value is kept if it can be.

        With `broken`, the case meets the requirements before that one, and fails it.
        """
        rng, case, preferred = random.Random(seed), Case(self.op), preferred or {}
        sizes = (
            v for k, v in {**preferred, **pinned}.items() if k in self.symbols or k[0] == "shape"
        )
        most = max(
            [
                _MOST_TO_BREAK if broken else USUAL_ELEMENTS,
                *(4 * _elements_in(value) for value in sizes),
            ]
        )
        waiting: dict[Hashable, list[Constraint]] = {}
        if not _advance(case, self._constraints(most, broken), waiting):
            return None
        for key in sorted(self._proposers, key=lambda key: key not in pinned or key[0] == "values"):
            rules = waiting.pop(key, [])
            hints: Hints | None = None
            for attempt in range(1 if key in pinned else _PROPOSALS):
                case.pop(key, None)
                try:
                    if key in pinned or (attempt == 0 and key in preferred):
                        case[key] = self._fitted(
                            key, (pinned if key in pinned else preferred)[key], case
                        )
                    else:
                        hints = hints or _hints_of(rules, case)._replace(sizes=self._sizes_in(case))
                        hints = hints._replace(is_stuck=attempt > _PROPOSALS // 2)
                        case[key] = self._proposers[key](rng, hints, case)
                except (*FAULTS, Unchosen):
                    continue
                if self._is_allowed(key, case[key]) and _advance(case, rules, waiting):
                    break
            else:
                return None
        return case

    def note_accepted(self, case: Case) -> None:
        shapes = {name: case[name] for name, role in self.symbols.items() if role is Role.GROUP}
        whole = (("shape", port.name) for port in self.op.inputs if port.dims is None)
        found: dict[Any, list[int]] = shapes | {key: case[key][0] for key in whole if case[key]}
        sizes = self._sizes_in(case)
        if all(sizes) and max(sizes, default=0) < 20:
            self._last_accepted = {k: v for k, v in case.items() if k[0] != "data" and k != SEED}
            for key, dims in found.items():
                by_rank = self.accepted_shapes.setdefault(key, {})
                by_rank[len(dims)] = min(by_rank.get(len(dims), dims), dims, key=math.prod)

    def guide(self, pinned: Choices) -> Choices:
        """What to prefer, to be near a case that was accepted. Other shapes follow a pinned one."""
        has_shapes = any(key in self.symbols or key[0] == "shape" for key in pinned)
        return {k: v for k, v in self._last_accepted.items() if not has_shapes or k[0] != "shape"}

    def tamer(self, case: Case) -> Iterator[Case]:
        """The same call, with data that a kernel which checks its data is likelier to accept."""
        ports = [port for port in self.op.inputs if ("data", port.name) in case]
        tried = [[case["data", port.name] for port in ports]]
        for integers, floats, place in _TAMER_PROFILES:
            profiles = [
                integers if case.dtype_of(port) in INTEGERS else floats or case["data", port.name]
                for port in ports
            ]
            is_new_extent = "splits" in profiles and 0 < place < len(self._extents(case))
            if profiles not in tried or is_new_extent:
                tried.append(profiles)
                data = {("data", port.name): x for port, x in zip(ports, profiles, strict=True)}
                yield Case(self.op, {**case, **data, EXTENT: place})

    def bolder(self, tamed: Case, case: Case) -> Iterator[Case]:
        """With one input's data as it was, since the kernel may have objected only to another's."""
        changed = [key for key in case if key[0] == "data" and case[key] != tamed[key]]
        for key in changed if len(changed) > 1 else ():
            yield Case(self.op, {**tamed, key: case[key]})

    def _fitted(self, key: Hashable, value: Any, case: Case) -> Any:
        """A value that was chosen elsewhere. Raises ValueError if it cannot be this variable's."""
        if not isinstance(key, tuple) or key[0] not in ("shape", "values"):
            return value
        (port,) = (port for port in self.op.inputs if port.name == key[1])
        count = (
            case.count_of(port)
            if key[0] == "values" or count_key(port) in case or ("present", port.name) in case
            else len(value)
        )
        tensors = [value[min(index, len(value) - 1)] for index in range(count)]
        if key[0] == "shape":
            return tensors
        dtype = numpy_dtype(case.dtype_of(port))
        return [
            np.array(np.ravel(each).tolist(), dtype).reshape(case.dims_of(port, index))
            for index, each in enumerate(tensors)
        ]

    def _tensor(self, case: Case, port: Port, index: int, broken: str | None) -> Array:
        dtype, dims = case.dtype_of(port), case.dims_of(port, index)
        if port.holds_shape:
            return np.array(dims, dtype)
        if port.name in self.with_values:
            return np.asarray(case["values", port.name][index])
        rng = np.random.default_rng([case[SEED], zlib.crc32(port.name.encode()), index])
        narrowed = self.narrowed.get(port.name)
        if callable(narrowed):
            return np.asarray(narrowed(rng, tuple(dims), numpy_dtype(dtype)))
        stray, limits = None, [narrowed] if narrowed else []
        for name, rule in self.op.require:
            if isinstance(rule, Limits) and rule.input == port.name:
                limits.append((evaluate(rule.low, case), evaluate(rule.high, case)))
                stray = limits[-1] if name == broken else stray
        both = (max(low for low, _ in limits), min(high for _, high in limits)) if limits else None
        profile, marks = case["data", port.name], self._marks(case)
        extents = self._extents(case) if profile in INDEXING else [0]
        extent = extents[min(case[EXTENT], len(extents) - 1)]
        tensor = make_tensor(rng, dtype, dims, profile, both, marks, extent)
        if stray and tensor.size:
            tensor.reshape(-1)[-1] = (
                stray[0] - 1 if stray[0] > np.iinfo(dtype).min else stray[1] + 1
            )
        return tensor

    def _extents(self, case: Case) -> list[int]:
        """What indices may have to stay below: the call's sizes and counts, least first."""
        counts = {*self._sizes_in(case), *(int(x) for x in self._marks(case) if x == int(x))}
        return sorted(count for count in counts if count > 0) or [2]

    def _marks(self, case: Case) -> list[float]:
        """The numbers that the data may be compared with, such as a threshold or boundaries."""
        attrs = (a for a in self.op.given_attrs if a.kind in ("float", "int") and a.depth < 2)
        values = [case[attr.name] for attr in attrs if "seed" not in attr.name]
        values += (x for name in sorted(self.with_values) for x in case["values", name])
        flat = (float(x) for value in values if value is not None for x in np.ravel(value)[:9])
        return [number for number in flat if abs(number) < 100]

    def arguments(self, case: Case, broken: str | None = None) -> Arguments | None:
        """None if its tensors cannot be filled."""
        found = {name: case[name] for name in self.op.given_names}
        with suppress(*FAULTS):
            for port in self.op.inputs:
                made = [self._tensor(case, port, i, broken) for i in range(case.count_of(port))]
                found[port.name] = made if port.count else next(iter(made), None)
            return found
        return None


def _plain(value: Any, kind: str) -> Any:
    if isinstance(value, tuple):
        return [_plain(item, kind) for item in value]
    return float(np.float32(value)) if kind == "float" and value is not None else value


def _attr_value(attr: Attr, rng: random.Random, hints: Hints) -> Any:
    if attr.type == "shape":
        return proposals.shape(rng, hints, ())
    if attr.type == "list[int]" and not attr.allowed:
        return proposals.integers(rng, hints)
    if attr.depth:
        length = rng.choice((0, 1, 2, 3, 9, *(n for n in hints.integers if 0 <= n < 100)))
        item = replace(attr, depth=attr.depth - 1)
        items = [_attr_value(item, rng, hints) for _ in range(length)]
        return sorted(items) if attr.kind == "float" and rng.random() < 0.8 else items
    if attr.allowed:
        return rng.choice(attr.choices)
    if attr.kind in ("int", "float"):
        return (proposals.integer if attr.kind == "int" else proposals.real)(rng, hints)
    options: dict[str, Sequence[Any]] = {
        "bool": (False, True),
        "type": ("float32", "int32"),
        "tensor": (np.ones(1, np.float32),),
    }
    return rng.choice(options.get(attr.kind, ("", "a")))


def _hints_of(rules: Sequence[Constraint], case: Case) -> Hints:
    values = []
    for hint in (hint for rule in rules for hint in rule.hints):
        with suppress(*FAULTS, Unchosen):
            values.append(evaluate(hint, case))
    numbers = [value for value in values if type(value) in (int, float) and math.isfinite(value)]
    return Hints(numbers, [value for value in values if isinstance(value, list) and len(value) < 9])


def _advance(
    case: Case, rules: Sequence[Constraint], waiting: dict[Hashable, list[Constraint]]
) -> bool:
    """Whether none of the rules is broken. If so, those that cannot tell yet go on waiting."""
    later = []
    for rule in rules:
        try:
            if not rule.holds(case):
                return False
        except Unchosen as unchosen:
            later.append((unchosen.key, rule))
    for key, rule in later:
        waiting.setdefault(key, []).append(rule)
    return True
