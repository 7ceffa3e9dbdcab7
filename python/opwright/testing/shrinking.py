"""From a failing case to the smallest call that fails too.

First its variables shrink, which keeps it valid but draws new data. Then the tensors themselves are
cut, which keeps the values that matter.
"""

import itertools
import math
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from ..runtime.dtypes import Array
from .builder import SEED, Builder, Choices
from .calls import Call
from .constraints import Case
from .tensors import PROFILES

# A smaller tensor holds other values, so each step gets several draws.
_SEEDS = 2
# The values of a larger tensor are not shown, so they need not be simple.
_SHOWN = 16


def _numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, list):
        yield len(value)
        yield from (number for item in value for number in _numbers_in(item))
    elif isinstance(value, int | float) and math.isfinite(value):
        yield abs(value) + (value < 0) / 2


def _complexity(case: Case) -> tuple[float, ...]:
    shapes = [case.dims_of(p, i) for p in case.op.inputs for i in range(case.count_of(p))]
    profiles = [PROFILES.index(value) for key, value in case.items() if key[0] == "data"]
    numbers = [x for key, value in case.items() if key != SEED for x in _numbers_in(value)]
    return sum(math.prod(dims) + len(dims) + 1 for dims in shapes), sum(profiles), sum(numbers)


def _simpler(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        yield False
    elif isinstance(value, int):
        sign = -1 if value < 0 else 1
        lesser = (1, 2, abs(value) // 16, abs(value) // 2, abs(value) * 7 // 8, abs(value) - 1, 0)
        yield from dict.fromkeys(sign * each for each in lesser if each < abs(value))
    elif isinstance(value, float):
        yield from (each for each in (0.0, 1.0) if each < abs(value))
    elif isinstance(value, list):
        for at, item in enumerate(value[:8]):
            yield value[:at] + value[at + 1 :]
            yield from ([*value[:at], simple, *value[at + 1 :]] for simple in _simpler(item))


def _replaced(value: Any, old: int, new: int | None) -> Any:
    """With a size changed, or dropped, wherever it stands."""
    if isinstance(value, list):
        return [_replaced(item, old, new) for item in value if new is not None or item != old]
    return new if value == old and new is not None else value


def _steps(builder: Builder, case: Case) -> Iterator[Choices]:
    shaping = {k: v for k, v in case.items() if k in builder.symbols or k[0] == "shape"}
    shapes = (case.dims_of(p, i) for p in case.op.inputs for i in range(case.count_of(p)))
    for size in sorted({size for dims in shapes for size in dims}, reverse=True):
        for new in (None, *_simpler(size)):
            yield {key: _replaced(value, size, new) for key, value in shaping.items()}
    for key, value in case.items():
        if key[0] == "data":
            yield from ({key: name} for name in ("ties", "mild") if name != value)
        elif key != SEED and "seed" not in str(key):
            yield from ({key: simple} for simple in _simpler(value))


def shrink_case(builder: Builder, case: Case, fails: Callable[[Case], bool], trials: int) -> Case:
    """Takes each step that keeps it failing, until none does or the trials are used up."""
    shrunk = True
    while shrunk:
        shrunk, before = False, _complexity(case)
        for step in _steps(builder, case):
            if any(
                key in builder.options and step[key] not in builder.options[key] for key in step
            ):
                continue
            for seed in range(_SEEDS):
                smaller = builder.build(seed, {**step, SEED: case[SEED] + seed}, case)
                if smaller is None or _complexity(smaller) >= before:
                    continue
                if (trials := trials - 1) < 0:
                    return case
                if shrunk := fails(smaller):
                    case = smaller
                    break
            if shrunk:
                break
    return case


def _with(call: Call, changed: dict[int, Array]) -> Call:
    """With other inputs, by their place among all."""
    arrays = (changed.get(place, array) for place, array in enumerate(call.inputs))
    return call._replace(groups=[list(itertools.islice(arrays, len(x))) for x in call.groups])


def _spans(size: int) -> Iterator[slice]:
    """To leave out: each half, then ever shorter ends, and single places."""
    for length in (size >> shift for shift in range(1, size.bit_length())):
        yield from (slice(size - length, size), slice(0, length))
    yield from (slice(at, at + 1) for at in range(1, min(size, _SHOWN) - 1))


def _cuts(call: Call, free: dict[int, Array]) -> Iterator[Call]:
    """Along all axes of one size at once, since rules often tie them; then along each."""
    for size in sorted({size for array in free.values() for size in array.shape}, reverse=True):
        axes = [(p, a) for p, array in free.items() for a, n in enumerate(array.shape) if n == size]
        for chosen in (axes, *([each] for each in axes if len(axes) > 1)):
            for span in _spans(size):
                changed: dict[int, Array] = {}
                for place, axis in chosen:
                    changed[place] = np.delete(changed.get(place, free[place]), span, axis).copy()
                yield _with(call, changed)


def _zeroings(call: Call, free: dict[int, Array]) -> Iterator[Call]:
    for place, array in free.items():
        if array.dtype == object or array.size > _SHOWN:
            continue
        places = np.flatnonzero(array)
        for chosen in (*[places] * (len(places) > 1), *places):
            simpler = array.copy()
            simpler.flat[chosen] = 0
            yield _with(call, {place: simpler})


def shrink_tensors(
    call: Call, narrowed: Collection[str], fails: Callable[[Call], bool], trials: int
) -> None:
    """Calls `fails` on ever smaller calls. An input that the spec has `narrowed` stays as it is."""
    names = [port.name for port, x in zip(call.op.inputs, call.groups, strict=True) for _ in x]
    while True:
        free = {place: x for place, x in enumerate(call.inputs) if names[place] not in narrowed}
        for smaller in itertools.chain(_cuts(call, free), _zeroings(call, free)):
            if (trials := trials - 1) < 0:
                return
            if fails(smaller):
                call = smaller
                break
        else:
            return
