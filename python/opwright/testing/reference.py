"""An op's reference, run on one call: as it is given, in wider dtypes, or slightly moved."""

import resource
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..model.dtypes import FLOATS
from ..runtime.dtypes import Array, name_of
from .calls import Call, Origin

# A derived call may ask for a loop, or an array, that only the kernel can do without.
_SECONDS, _BYTES = 1, 2 << 30
_NUDGES = 4

Change = Callable[[Array], Any]


class ReferenceFailedError(Exception):
    """It raised, or took too long. The call cannot be judged."""


class Answer(NamedTuple):
    outputs: list[Array]
    # The floating-point errors that NumPy met on the way.
    errors: set[str]


def is_float(array: Array) -> bool:
    return name_of(array.dtype) in FLOATS


@contextmanager
def _time_limit() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TimeoutError(f"it ran for over {_SECONDS} s")

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@contextmanager
def _memory_limit() -> Iterator[None]:
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    in_use = int(Path("/proc/self/statm").read_bytes().split()[5]) * resource.getpagesize()
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + _BYTES, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _each_array(value: Any, change: Change) -> Any:
    if isinstance(value, list):
        return [_each_array(item, change) for item in value]
    if isinstance(value, float):
        return float(change(np.array(value)))
    return change(value) if isinstance(value, np.ndarray) else value


def _is_large(array: Array) -> bool:
    """Small integers may be indices, and cannot be what overflowed unless their dtype is narrow."""
    is_integer = array.dtype.kind in "iu" and array.size > 0
    return is_integer and max(int(array.max()), -int(array.min())) >= 2**24


def _widened(exact: type, array: Array) -> Array:
    if array.dtype.kind in "iu":
        return array.astype(exact if _is_large(array) else np.int64)
    return array.astype(np.float64) if is_float(array) else array.copy()


def _nudged(rng: np.random.Generator, step: float, inexact_only: bool, array: Array) -> Array:
    # Integers that a float cannot hold are rounded too, on their way to a float result.
    if not is_float(array) and (inexact_only or not _is_large(array)):
        return array.copy()
    wide = array.astype(np.float64)
    moves = wide * 8 % 1 != 0 if inexact_only else True
    # Unequal moves, or those of two equal terms would often cancel.
    shares = rng.choice((-1, 1), wide.shape) * rng.uniform(0.6, 1.4, wide.shape)
    return np.asarray(wide * (1 + step * shares * moves))


def _is_text(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return isinstance(value, str | bytes)


class Reference:
    def __init__(self, function: Callable[..., Any], call: Call, origin: Origin) -> None:
        self.function, self.op, self.keywords = function, call.op, call.keywords()
        self.origin = origin

    def arguments(self, change: Change = np.copy) -> dict[str, Any]:
        return {name: _each_array(value, change) for name, value in self.keywords.items()}

    def _run(self, change: Change) -> Answer:
        errors: set[str] = set()
        ports, arguments = self.op.outputs, self.arguments(change)
        try:
            with (
                nullcontext() if self.origin is Origin.SAMPLE else _time_limit(),
                _memory_limit() if self.origin is Origin.WILD else nullcontext(),
                warnings.catch_warnings(action="ignore"),
                np.errstate(all="call", call=lambda kind, _: errors.add(kind.split()[0])),
            ):
                result = self.function(**arguments)
                by_port = [result] if len(ports) == 1 else list(() if result is None else result)
                outputs = [
                    np.asarray(each, object if _is_text(each) else None)
                    for port, value in zip(ports, by_port, strict=False)
                    for each in (value if self.op.is_list(port) else [value])
                ]
        except Exception as error:
            raise ReferenceFailedError(repr(error)) from error
        return Answer(outputs, errors)

    def _try(self, change: Change) -> Answer | None:
        with suppress(ReferenceFailedError):
            return self._run(change)
        return None

    @cached_property
    def answer(self) -> Answer:
        return self._run(np.copy)

    @cached_property
    def wide_answer(self) -> Answer | None:
        """In float64, and with integers that do not wrap, if the reference can take such."""
        answers = (self._try(partial(_widened, each)) for each in (object, np.longdouble, np.int64))
        return next(filter(None, answers), None)

    def nudged_answers(self, step: float, inexact_only: bool) -> Iterator[tuple[Answer, Answer]]:
        """For floats that are moved by that share, in a random direction and in its opposite."""
        for seed in range(_NUDGES):
            up, down = (
                self._try(partial(_nudged, np.random.default_rng(seed), side, inexact_only))
                for side in (step, -step)
            )
            if up and down:
                yield up, down
