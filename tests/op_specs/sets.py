import collections
import operator
from functools import partial

import numpy as np

from opwright.testing import OpSpec

DTYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "string")
OPERATIONS = {
    "a-b": operator.sub,
    "b-a": lambda a, b: b - a,
    "intersection": operator.and_,
    "union": operator.or_,
}
SET_OPS = ("DenseToDenseSetOperation", "DenseToSparseSetOperation", "SparseToSparseSetOperation")


def groups_of(arguments, name):
    """An operand's sets by group, and its shape."""
    sets = collections.defaultdict(set)
    if name in arguments:
        dense = arguments[name]
        indices, values, shape = np.ndindex(dense.shape), dense.ravel(), dense.shape
    else:
        indices, values, shape = (
            arguments[f"{name}_{part}"] for part in ("indices", "values", "shape")
        )
        indices = indices.tolist()
    for index, value in zip(indices, values.tolist(), strict=True):
        sets[tuple(index[:-1])].add(value)
    return sets, list(shape)


def combine(set_operation, **arguments):
    (a, shape), (b, _) = groups_of(arguments, "set1"), groups_of(arguments, "set2")
    apply = OPERATIONS[set_operation.lower()]
    results = {group: sorted(apply(a[group], b[group])) for group in sorted({*a, *b})}
    indices = [[*group, i] for group, values in results.items() for i in range(len(values))]
    values = [value for values in results.values() for value in values]
    longest = max(map(len, results.values()), default=0)
    return (
        np.array(indices, int).reshape(-1, len(shape)),
        np.array(values, object),
        [*shape[:-1], longest],
    )


def set_size(**arguments):
    sets, shape = groups_of(arguments, "set")
    sizes = np.zeros(shape[:-1], np.int32)
    for group, values in sets.items():
        sizes[group] = len(values)
    return sizes


def random_values(rng, dtype, shape):
    """From a pool that may be small or large, and clustered or spread over the whole type."""
    size = int(rng.choice([3, 40, 3000]))
    if dtype == "string":
        stems = [b"", b"\0", b"\xff", b"seven77", b"a prefix that is longer than two keys"]
        letters = np.frombuffer(b"\0ab\xff", np.uint8)
        pool = [
            stems[rng.integers(5)] + rng.choice(letters, rng.integers(10)).tobytes()
            for _ in range(min(size, 300))
        ]
        return rng.choice(np.array(pool, object), shape)
    limits = np.iinfo(dtype)
    pool = rng.integers(limits.min, limits.max, size, dtype, endpoint=True)
    pool >>= rng.integers(0, limits.bits, size if rng.random() < 0.5 else 1).astype(dtype)
    return rng.choice(np.append(pool, np.array([limits.min, limits.max], dtype)), shape)


def random_call(rng, op, dtype, leading, widths):
    both = random_values(rng, dtype, (*leading, sum(widths)))
    operands = {"set1": both[..., : widths[0]], "set2": both[..., widths[0] :]}
    arguments = {"set_operation": str(rng.choice(list(OPERATIONS)))}
    if op == "SetSize":
        operands, arguments = {"set": both}, {}
    for (name, dense), form in zip(operands.items(), op.split("To"), strict=True):
        if form.startswith("Dense"):
            arguments[name] = dense
            continue
        present = rng.random(dense.shape) < rng.random((*leading, 1)) * 1.5 - 0.25
        arguments |= {f"{name}_indices": np.argwhere(present), f"{name}_values": dense[present]}
        arguments[f"{name}_shape"] = np.array(dense.shape)
    return arguments


def samples(op, rng):
    for dtype in DTYPES:
        for leading, widths in (
            ((5,), (7, 9)),
            ((2, 3, 2), (30, 21)),
            ((3,), (300, 170)),
            ((700,), (9, 8)),
        ):
            yield random_call(rng, op, dtype, leading, widths)


SPECS = {op: OpSpec(partial(samples, op), combine) for op in SET_OPS}
SPECS["SetSize"] = OpSpec(partial(samples, "SetSize"), set_size)
