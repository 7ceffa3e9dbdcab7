"""One op on one input, beside TensorFlow."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf
from opwright.codegen.names import snake_case

import opwright as ow

from .rows import Goal, Row
from .timing import race, seconds_for

# TensorFlow's eager call passes a list attribute anew each time. Past this length that is so much
# slower than tf.function that timing it only wastes minutes.
LONG_ATTRIBUTE = 100_000


@dataclass
class Case:
    op: str
    label: str
    inputs: dict[str, Any]
    attrs: dict[str, Any] = field(default_factory=dict)

    def matches(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.op} {self.label}"))


def tensorflow_function(op: str) -> Callable[..., Any]:
    """The generated wrapper, which is faster than tf.raw_ops."""
    function = getattr(tf.raw_ops, op).__wrapped__
    assert function.__name__ == snake_case(op)
    return function


def tensorflow_calls(case: Case, convert: bool = True) -> dict[str, Callable[[], object]]:
    """With `convert`, the inputs are tensors already, as they would be in a TensorFlow program."""
    attrs = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in case.attrs.items()}
    function = tensorflow_function(case.op)

    def to_tensor(value: Any) -> Any:
        return list(map(tf.constant, value)) if isinstance(value, list) else tf.constant(value)

    inputs = [to_tensor(value) if convert else value for value in case.inputs.values()]
    calls = {}
    if all(len(value) < LONG_ATTRIBUTE for value in attrs.values() if isinstance(value, list)):
        calls["eager"] = partial(function, *inputs, **attrs)
    if inputs and (convert or not any(isinstance(value, list) for value in inputs)):
        traced = tf.function(lambda *values: function(*values, **attrs), autograph=False)
        calls["tf.function"] = partial(traced, *inputs)
    return calls


def arrays_in(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield value
    elif (
        isinstance(value, list | tuple)
        and value
        and isinstance(value[0], np.ndarray | list | tuple)
    ):
        for item in value:
            yield from arrays_in(item)


def memory_floor(inputs: list[Any], outputs: Any) -> Callable[[], object]:
    """Reads each input and writes each output once. Python strings must be visited and made."""
    reads, writes = [], []
    for array in arrays_in(inputs):
        if array.dtype == object and array.ndim:
            reads.append(partial(b"".join, array.ravel().tolist()))
        elif array.size and array.dtype != object:
            reads.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8).max)
    for array in arrays_in(outputs):
        if array.dtype == object:
            writes.append(partial(array.astype(bytes).astype, object))
        else:
            writes.append(partial(np.empty(array.nbytes, np.uint8).fill, 1))
    return lambda: [step() for step in reads + writes]


def op_object_call(case: Case) -> Callable[[], Any]:
    return partial(getattr(ow.ops, case.op)(**case.attrs), *case.inputs.values())


def compare(
    case: Case, goal: Goal, ours: Callable[[], object] | None = None, convert: bool = True
) -> Row:
    """By default ours is an op object, whose set-up is left out as TensorFlow's is."""
    inputs = list(case.inputs.values())
    ours = ours or op_object_call(case)
    rivals = tensorflow_calls(case, convert)
    if len(rivals) == 2:
        # On a large input the two take the same time, so one is enough.
        rivals["eager"]()
        if seconds_for(rivals["eager"]) > 0.2 and "unigrams" not in case.attrs:
            del rivals["tf.function"]
    times = race({"ours": ours, "floor": memory_floor(inputs, [ours()]), **rivals})
    tf.random.set_seed(None)  # Frees the kernels that eager mode keeps.
    rival = min(times[name] for name in rivals)
    return Row(case.op, case.label, times["ours"], rival, goal, times["floor"])
