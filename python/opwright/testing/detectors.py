"""Faults that show when one call's results are compared with those of another."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..runtime.dtypes import Array, name_of
from ..runtime.tensor_spec import TensorSpec

_TOLERANCES = {
    "float16": 5e-3,
    "bfloat16": 4e-2,
    "float32": 1e-5,
    "complex64": 1e-5,
    "float64": 1e-9,
    "complex128": 1e-9,
}


def _bytes_of(array: Array) -> Array:
    """One row for each element."""
    return array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize)


def _first(wrong: Array, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(wrong), shape)))


def unwritten(names: Sequence[str], runs: Sequence[tuple[int, Sequence[Array]]]) -> Iterator[str]:
    """An element that holds the fill byte of every run was never written."""
    for name, arrays in zip(
        names, zip(*(outputs for _, outputs in runs), strict=True), strict=True
    ):
        if arrays[0].dtype == object or len({array.shape for array in arrays}) > 1:
            continue
        kept = np.all(
            [(_bytes_of(a) == fill).all(axis=1) for (fill, _), a in zip(runs, arrays, strict=True)],
            axis=0,
        )
        if kept.any():
            first = list(_first(kept, arrays[0].shape))
            yield (
                f"output '{name}' has {kept.sum()} of {kept.size} elements left unwritten, the "
                f"first at {first}"
            )


def mismatches(actual: Array, expected: Array, tolerance: float | None) -> Array:
    default = _TOLERANCES.get(name_of(actual.dtype))
    if default is None:
        if actual.dtype == object:
            encode = np.frompyfunc(
                lambda text: text.encode() if isinstance(text, str) else text, 1, 1
            )
            expected = np.asarray(encode(expected), object)
        return np.asarray(actual != expected)
    limit = default if tolerance is None else tolerance
    wide = np.complex128 if actual.dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        close = np.isclose(actual.astype(wide), expected.astype(wide), limit, limit, equal_nan=True)
    return np.asarray(~close)


def describe(name: str, actual: Array, expected: Array, wrong: Array) -> str:
    at = _first(wrong, actual.shape)
    return (
        f"output '{name}' differs in {wrong.sum()} of {wrong.size} elements; at {list(at)} the "
        f"kernel gave {actual[at]}, against {expected[at]}"
    )


def difference(
    names: Sequence[str], actual: Sequence[Array], expected: Sequence[Any], tolerance: float | None
) -> str | None:
    """The first place at which two results differ. Only floats have a tolerance."""
    if len(actual) != len(expected):
        return f"there are {len(actual)} outputs against {len(expected)}"
    for name, ours, given in zip(names, actual, expected, strict=True):
        theirs = np.asarray(given, object if ours.dtype == object else None)
        if ours.shape != theirs.shape:
            return f"output '{name}' has shape {list(ours.shape)} against {list(theirs.shape)}"
        if ours.dtype == theirs.dtype != object and ours.tobytes() == theirs.tobytes():
            continue
        if (wrong := mismatches(ours, theirs, tolerance)).any():
            return describe(name, ours, theirs, wrong)
    return None


def contradicts(spec: TensorSpec, array: Array) -> bool:
    if spec.dtype not in (None, name_of(array.dtype)):
        return True
    if spec.shape is None or spec.max_shape is None:
        return False
    return len(spec.shape) != array.ndim or any(
        dim not in (None, size) or (bound is not None and size > bound)
        for dim, bound, size in zip(spec.shape, spec.max_shape, array.shape, strict=True)
    )
