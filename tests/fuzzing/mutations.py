"""Small random changes to valid input."""

import re
from dataclasses import replace

import numpy as np

from op_specs.general import extreme_values
from opwright.model.dtypes import GE_NUMBERS
from opwright.testing.tensors import make_tensor

# Small or enormous. Sizes between would be valid and slow.
INTEGERS = (0, 1, 2, 3, 7, 16, 17, 33, 64, 65, 129, 300, -1, -2, 2**31 - 1, 2**31, 2**32 + 1)
INTEGERS += (2**53, 2**62, 2**63 - 1, -(2**31), -(2**63))
FLOATS = (0.0, -0.0, 0.5, 1.0, -1.0, 7.5, 1e4, 3e38, -3e38, 1e-45, np.nan, np.inf, -np.inf)
HOSTILE = (
    *(b"", b"\0", b"\xff", b"\n", b"\r", b"\t", b"\\", b'"', b"'", b"\xef\xbb\xbf", "词²".encode()),
    *(b"[", b"]", b"{", b"}", b"(", b")", b"*", b"&a ", b"*a", b"<<: ", b"!!binary ", b"? ", b"- "),
    *(b"/*", b"*/", b"//", b"#if 0\n", b"#endif\n", b"#define ", b"\\u0000", b"\\ud800", b"\\x"),
    *(b"null", b"true", b"[]", b"{}", b"-1", b"0", b"1e999", b"nan", b"9" * 5000, b"/ 0", b"_"),
    *(b"[" * 3000, b"(" * 3000, b"-" * 3000, b"class", b"None", b"a" * 300, b"../x"),
)


def pick(rng, options):
    return options[rng.integers(len(options))]


def mutate_text(rng, text):
    """Replaces, drops or repeats a few tokens or lines."""
    by_line = rng.random() < 0.2
    parts = text.splitlines(True) if by_line else re.findall(rb'"\w*"|\w+|\s+|.', text, re.DOTALL)
    words = [part for part in parts if part[-1:].isalnum() or part[0] == ord('"')] or parts
    for _ in range(rng.geometric(0.6)):
        at, choice = rng.integers(len(parts)), rng.random()
        if choice < 0.45:
            parts[at] = pick(rng, words if parts[at] in words else parts)
        elif choice < 0.95:
            parts[at] = parts[at] * int(rng.integers(2)) + pick(rng, HOSTILE)
        else:
            parts = parts[: at + 1]
    return b"".join(parts)


def mutate_attr(rng, attr, value):
    if attr.depth:
        element = replace(attr, depth=attr.depth - 1)
        items = [mutate_attr(rng, element, None) for _ in range(rng.integers(4))]
        at = rng.integers(len(value) + 1)
        changed = [*value[:at], *items, *value[at + pick(rng, (len(items), 1, len(value))) :]]
        return np.float32(changed) if attr.kind == "float" else tuple(changed)
    choices = {
        "int": INTEGERS,
        "float": FLOATS,
        "bool": (False, True),
        "type": list(GE_NUMBERS),
    }
    return pick(rng, choices.get(attr.kind) or [b"", b"\0", b".", *map(str.encode, attr.allowed)])


def resized(array, shape):
    return np.resize(
        array if array.size else np.full(1, b"" if array.dtype == object else 0, array.dtype), shape
    )


def mutate_tensor(rng, array):
    choice = rng.random()
    if choice < 0.1:
        return make_tensor(rng, pick(rng, list(GE_NUMBERS)), array.shape)
    if choice < 0.25 or not array.size:
        return resized(array, rng.choice([0, 1, 1, 2, 3], rng.integers(5)))
    if array.dtype.kind not in "iuf":
        return rng.permutation(array.ravel()).reshape(array.shape)
    if choice < 0.4 and array.size > 8:
        return extreme_values(rng, array.dtype, array.shape)
    changed = array.copy()
    with np.errstate(all="ignore"):
        edge = np.array(pick(rng, FLOATS if array.dtype.kind == "f" else INTEGERS)).astype(
            array.dtype
        )
    changed.reshape(-1)[rng.integers(array.size, size=rng.geometric(0.5))] = edge
    return changed
