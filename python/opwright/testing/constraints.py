"""An op's rules, as tests on a case that is only partly chosen."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..model import Op, Port, analysis
from ..model.evaluation import FAULTS, evaluate
from ..model.expressions import AnySize, Apply, Expr, Limits, Star
from ..model.operators import FUNCTIONS, INDEX, SYMBOLS
from ..model.value_types import INTS, NUMBERS
from ..runtime.dtypes import Array, numpy_dtype

# Python evaluates a rule on a tensor's elements one by one.
MAX_READ_ELEMENTS = 600
MAX_OUTPUT_ELEMENTS = 1 << 21
MAX_RANK = 8


class Unchosen(Exception):
    """A rule needs this variable first."""

    def __init__(self, key: Hashable) -> None:
        self.key = key


class Case(dict[Any, Any]):
    """A call, as the value of each of its variables.

    Attributes, type variables, sizes and groups go by name. The others are pairs: "dtype",
    "present", "shape", "values" or "data", and an input's name. "shape" lists, for each tensor, the
    sizes that no name gives. "data" is a profile, and stands for values that no rule reads.
    """

    def __init__(self, op: Op, chosen: Any = ()) -> None:
        super().__init__(chosen)
        self.op = op

    def __missing__(self, key: Hashable) -> Any:
        """To a rule, an input is a tensor whose parts are looked up when it asks for them."""
        port = next((port for port in self.op.inputs if port.name == key), None)
        if port is None:
            raise Unchosen(key)
        if not self.count_of(port) and port.optional:
            default, dtype = port.default, numpy_dtype(self.dtype_of(port))
            return None if default is None else np.array(default, dtype)
        tensors = [_Tensor(self, port, index) for index in range(self.count_of(port))]
        return tensors if port.count else tensors[0]

    def count_of(self, port: Port) -> int:
        if port.count:
            return int(self[count_key(port)])
        return int(self["present", port.name]) if port.optional else 1

    def dtype_of(self, port: Port) -> str:
        return str(self[dtype_key(port)])

    def dims_of(self, port: Port, index: int = 0) -> list[int]:
        """What the pattern describes, which for a `shape` input is its values."""
        free = list(self["shape", port.name][index]) if has_free_sizes(port) else []
        dims = free if port.dims is None else []
        for dim in port.dims or ():
            size = free.pop(0) if isinstance(dim, AnySize) else evaluate(dim, self)
            dims += size if isinstance(dim, Star) else [size]
        return dims


class _Tensor(NamedTuple):
    case: Case
    port: Port
    position: int

    @property
    def shape(self) -> list[int]:
        dims = self.case.dims_of(self.port, self.position)
        return [len(dims)] if self.port.holds_shape else dims

    def ravel(self) -> Array:
        if self.port.holds_shape:
            return np.array(self.case.dims_of(self.port), np.int64)
        return np.ravel(self.case["values", self.port.name][self.position])

    def item(self) -> Any:
        return self.ravel().item()


def dtype_key(port: Port) -> Hashable:
    return port.variable or ("dtype", port.name)


def count_key(port: Port) -> Hashable:
    return ("count", port.name) if port.count == "_" else port.count


def has_free_sizes(port: Port) -> bool:
    return port.dims is None or any(isinstance(dim, AnySize) for dim in port.dims)


def inputs_with_values(op: Op) -> set[str]:
    """Those whose values are variables: what rules compute with, and integer scalars."""
    parts = analysis.needed(analysis.rules_of(op))
    read = {analysis.input_read_by(part) for part in parts if not isinstance(part, Limits)}
    return {
        port.name
        for port in op.inputs
        if not port.holds_shape and "string" not in op.dtypes_of(port)
        if port.name in (*read, *op.shape_function_reads)
        or (port.is_scalar and all("int" in dtype for dtype in op.dtypes_of(port) or ["any"]))
    }


class Constraint(NamedTuple):
    # Raises Unchosen until it can tell.
    test: Callable[[Case], Any]
    # Parts of the rule whose values suggest values that meet it.
    hints: Sequence[Expr] = ()

    def holds(self, case: Case) -> bool:
        try:
            return bool(self.test(case))
        except FAULTS:
            return False


def _conjuncts(rule: Expr) -> Iterator[Expr]:
    if isinstance(rule, Apply) and rule.operator is SYMBOLS["and"]:
        for operand in rule.operands:
            yield from _conjuncts(operand)
    else:
        yield rule


_TELLING = (*(SYMBOLS[s] for s in ("==", "!=", "<", "<=", ">", ">=", "in", "%", "//")), INDEX)


def _hints(exprs: Sequence[Expr]) -> list[Expr]:
    found: dict[Expr, None] = {}
    for part in analysis.needed(exprs):
        is_telling = isinstance(part, Apply) and part.operator in (*_TELLING, FUNCTIONS["zip"])
        for operand in part.parts if is_telling or isinstance(part, Limits) else ():
            if operand.type.kind in NUMBERS or operand.type == INTS:
                found[operand] = None
    return list(found)


def _meets_limits(rule: Limits, case: Case) -> bool:
    (port,) = (port for port in case.op.inputs if port.name == rule.input)
    low, high = evaluate(rule.low, case), evaluate(rule.high, case)
    if not case.count_of(port):
        return True
    if port.holds_shape or port.name in inputs_with_values(case.op):
        return all(low <= value <= high for value in case[port.name].ravel().tolist())
    limits = np.iinfo(case.dtype_of(port))
    return bool(max(low, limits.min) <= min(high, limits.max)) or 0 in case.dims_of(port)


def _test_of(rule: Expr) -> Callable[[Case], Any]:
    return partial(_meets_limits, rule) if isinstance(rule, Limits) else partial(evaluate, rule)


def _breaks(rule: Expr, case: Case) -> bool:
    return not Constraint(_test_of(rule)).holds(case)


def _fits(dims: Sequence[int], most: int) -> bool:
    return (
        len(dims) <= MAX_RANK
        and min(dims, default=0) >= 0
        and math.prod(filter(None, dims)) <= most
    )


def _input_fits(port: Port, most: int, case: Case) -> bool:
    shapes = [case.dims_of(port, index) for index in range(case.count_of(port))]
    holds = np.iinfo(case.dtype_of(port)).max if port.holds_shape else math.inf
    return all(_fits(dims, most) and max(dims, default=0) <= holds for dims in shapes)


def _output_fits(port: Port, case: Case) -> bool:
    if port.loop:
        shapes = list(evaluate(port.loop.shapes, case))
        return len(shapes) < 100 and all(_fits(dims, MAX_OUTPUT_ELEMENTS) for dims in shapes)
    bounds = dict(case.op.bounded)
    dims: list[int] = []
    for dim in port.dims or ():
        size = evaluate(bounds[dim.text] if analysis.is_chosen(dim) else dim, case)
        dims += size if isinstance(dim, Star) else [size]
    return _fits(dims, MAX_OUTPUT_ELEMENTS)


def constraints_of(op: Op, most_elements: int, broken: str | None = None) -> list[Constraint]:
    """What a valid call must meet; or with `broken`, one that fails at that requirement."""
    found, read = [], inputs_with_values(op)
    for port in op.inputs:
        most = MAX_READ_ELEMENTS if port.name in read else most_elements
        found.append(Constraint(partial(_input_fits, port, most), _hints(port.dims or ())))
    for name, rule in op.require:
        if name == broken:
            # Limits on a tensor's elements are broken when it is filled.
            if not isinstance(rule, Limits) or rule.input in read:
                found.append(Constraint(partial(_breaks, rule), _hints([rule])))
            return found
        found += (Constraint(_test_of(part), _hints([part])) for part in _conjuncts(rule))
    for port in op.outputs:
        found.append(Constraint(partial(_output_fits, port), _hints(analysis.shape_of(port))))
    return found
