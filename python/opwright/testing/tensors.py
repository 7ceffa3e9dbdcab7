"""The values that a case's tensors hold. Each profile provokes its own kind of mistake."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..model.dtypes import INTEGERS
from ..runtime.dtypes import Array, numpy_dtype

# These are exact in every dtype, so that ties stay ties.
_EXACT = ("ties", "constant", "rising", "falling", "halves", "zeros", "negative")
# What a kernel that checks its data is most likely to accept.
INDEXING = ("indices", "sorted indices", "permutation", "splits")
_TAME = (*INDEXING, "fractions")
PROFILES = (
    *_EXACT,
    *_TAME,
    "mild",
    "positive",
    "wide",
    "tiny",
    "offset",
    "huge",
    "infinite",
    "nan",
)
# In these, integers pass what float32, int32 or their own dtype holds.
EXTREME = ("wide", "offset", "huge", "infinite", "nan")

_WORDS = np.array(
    [b"", b"a", b"ab", b"b", b"\xff", b"longer than a word", b"longer than a key"], object
)


def _scattered(rng: np.random.Generator, values: Array, pool: Sequence[Any], share: float) -> Array:
    """With at least one of the pool's values, which is often first or last."""
    places = rng.random(values.size) < share
    places[rng.choice((0, -1, int(rng.integers(values.size))))] = True
    values[places] = rng.choice(np.array(pool, values.dtype), places.sum())
    return values


def _exact(rng: np.random.Generator, profile: str, count: int, marks: Sequence[float]) -> Array:
    small = rng.integers(-3, 4, count).astype(float)
    match profile:
        case "constant":
            return np.full(count, rng.choice((1.0, 3.0, -2.0, 0.0)))
        case "rising" | "falling":
            rising = np.sort(rng.integers(-min(count, 120) // 3 - 2, min(count, 120) + 2, count))
            return np.array(rising[:: 1 if profile == "rising" else -1], float)
        case "halves":
            return rng.integers(-9, 10, count) / 2
        case "zeros":
            return _scattered(rng, small, (0.0, -0.0), 0.8)
        case "negative":
            return np.array(rng.integers(-9, 0, count), float)
    return _scattered(rng, small, marks, 0.4) if marks and rng.random() < 0.7 else small


def _indices(rng: np.random.Generator, profile: str, count: int, extent: int) -> Array:
    if profile == "permutation":
        return rng.permutation(count)
    values = rng.integers(0, extent, count)
    if profile != "indices":
        values.sort()
    if profile == "splits":
        values[[0, -1]] = 0, extent
    return values


def _floats(rng: np.random.Generator, profile: str, count: int, is_half: bool) -> Array:
    normal: Array = rng.standard_normal(count)
    match profile:
        case "fractions":
            return rng.uniform(0.01, 0.99, count)
        case "positive":
            return rng.uniform(0.05, 2, count)
        case "wide":
            return normal * 10 ** rng.uniform(0, 2 if is_half else 3.5, count)
        case "tiny":
            return normal * (1e-3 if is_half else 1e-6)
        case "offset":
            return normal + int(rng.choice((1, -1))) * (30 if is_half else 1000)
        case "huge":
            pool = (2**11 + 2, 3e4) if is_half else (2**24 + 2, 2**31, 5e9)
            return _scattered(rng, normal, [*pool, *(-each for each in pool)], 0.4)
        case "infinite":
            pools = (-np.inf,), (np.inf,), (np.inf, -np.inf)
            return _scattered(rng, normal, pools[rng.integers(3)], rng.choice((0.1, 0.6, 1)))
        case "nan":
            return _scattered(rng, normal, (np.nan,), rng.choice((0, 0.3)))
    return normal


def _integers(rng: np.random.Generator, profile: str, count: int, dtype: str) -> Array:
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    if profile not in EXTREME:
        return rng.integers(1 if profile == "positive" else max(low, -9), 10, count).astype(dtype)
    if profile == "wide":
        return rng.integers(max(low, -70_000), min(high, 70_000), count, dtype, endpoint=True)
    if profile == "offset":
        # Neighbours that a float cannot tell apart.
        base = 2**53 if high > 2**53 and rng.random() < 0.5 else min(2**24, high - 4)
        return (base + rng.integers(0, 5, count)).astype(dtype)
    pool = {
        "huge": [
            x for x in (2**24 + 1, 2**31 - 1, 2**31, 2**32 + 1, -(2**31) - 1) if low <= x <= high
        ],
        "infinite": [high, high - 1] if rng.random() < 0.5 else [low, low + 1],
    }.get(profile) or [low, high, low + 1, high - 1]
    mild = rng.integers(max(low, -2), 3, count).astype(dtype)
    return _scattered(rng, mild, pool, rng.choice((0.3, 1)))


def _within(rng: np.random.Generator, profile: str, values: Array, low: Any, high: Any) -> Array:
    """Replaces what is outside the limits. Both ends, and repeats, are likely."""
    if values.dtype.kind not in "iu":
        outside = ~((values >= low) & (values <= high))
        start = max(low, min(high, 0) - 9)
        values[outside] = rng.uniform(start, min(high, start + 18), outside.sum())
        return _scattered(rng, values, [x for x in (low, high) if np.isfinite(x)] or [0], 0.1)
    least, most = np.iinfo(values.dtype).min, np.iinfo(values.dtype).max
    ends = [end for end in (low, high) if least < end < most or (end == 0)]
    low, high = max(low, least), min(high, most)
    if len(ends) < 2:
        start = max(low, min(high, 0) - 9)
        near = rng.integers(start, min(high, start + 9), values.size, values.dtype, endpoint=True)
        values = np.where((values < low) | (values > high), near, values)
    else:
        values = rng.integers(low, high, values.size, values.dtype, endpoint=True)
    if profile == "constant":
        return np.full_like(values, rng.choice(np.array(ends or values, values.dtype)))
    values = _scattered(rng, values, ends, rng.choice((0.1, 0.6))) if ends else values
    order = {"rising": 1, "falling": -1}.get(profile)
    return np.sort(values)[::order] if order else values


def make_tensor(
    rng: np.random.Generator,
    dtype: str,
    shape: Sequence[int],
    profile: str = "mild",
    limits: tuple[Any, Any] | None = None,
    marks: Sequence[float] = (),
    extent: int = 2,
) -> Array:
    """`limits` are inclusive. `marks` are values to hit exactly, such as a threshold's. Indices
    stay below `extent`."""
    count, target = int(np.prod(shape, dtype=object)), numpy_dtype(dtype)
    if count == 0:
        return np.empty(shape, target)
    if dtype == "string":
        return np.asarray(_WORDS[rng.integers(0, len(_WORDS), shape)], object)
    if dtype == "bool":
        share = {"constant": float(rng.integers(2)), "zeros": 0.1}.get(profile, 0.5)
        return np.asarray(rng.random(shape) < share)
    if profile in INDEXING:
        values = _indices(rng, profile, count, min(extent, 127) if target.itemsize < 4 else extent)
        values = values.astype(dtype if dtype in INTEGERS else float)
    elif profile in _EXACT:
        values = _exact(rng, profile, count, marks)
        if dtype in INTEGERS:
            values = np.clip(abs(values) if dtype[0] == "u" else values, -128, 127).astype(dtype)
    elif dtype in INTEGERS:
        values = _integers(rng, profile, count, dtype)
    else:
        values = _floats(rng, profile, count, target.itemsize == 2)
    if limits:
        values = _within(rng, profile, values, *limits)
    if target.kind == "c":
        values = values + 1j * rng.standard_normal(count) * (profile not in _EXACT)
    return np.array(values.astype(target).reshape(shape), order="C")
