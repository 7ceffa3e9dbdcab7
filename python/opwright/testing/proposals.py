"""Likely values for each kind of variable, given the numbers and lists that its rules mention."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_SIZES = (2, 3, 5, 4, 7, 1, 6, 2, 3, 9, 1, 8, 17)
_INTEGERS = (1, 2, 3, 0, -1, 1, 2, 0, -2, 4, 5, 7, -3, 8, 33)
_MODEST = 300
_FLOATS = (0.0, 0.5, 1.0, 2.0, -1.0, 0.25, -0.5, 3.0, 0.1, 0.75, 1e-3, 10.0, -2.5)


class Hints(NamedTuple):
    numbers: Sequence[float] = ()
    lists: Sequence[list[int]] = ()
    # The sizes that the call has so far, which a count or an index may be about.
    sizes: Sequence[int] = ()
    # The usual values have been vetoed many times.
    is_stuck: bool = False

    @property
    def integers(self) -> list[int]:
        return [number for number in self.numbers if isinstance(number, int)]


def integer(rng: random.Random, hints: Hints) -> int:
    if hints.sizes and rng.random() < 0.3:
        most = rng.choice((max(hints.sizes), rng.choice(hints.sizes)))
        return rng.choice((most, most, most - 1, most + 1, most // 2))
    # A rule's own limit on a count may be far above what it is quick to run.
    any_size = hints.is_stuck or rng.random() < 0.1
    edges = [edge for edge in hints.integers if any_size or abs(edge) <= _MODEST]
    if not edges or rng.random() < 0.35:
        return rng.choice(_INTEGERS)
    edge = rng.choice(edges)
    inside = rng.randint(min(edge, 0), max(edge, 0))
    return rng.choice(
        (edge, edge, edge - 1, edge + 1, inside, inside, -inside - 1, 2 * edge, 3 * edge)
    )


def real(rng: random.Random, hints: Hints) -> float:
    if hints.is_stuck and rng.random() < 0.2:
        return rng.choice((np.inf, -np.inf, np.nan))
    if not hints.numbers or rng.random() < 0.6:
        return float(np.float32(rng.choice(_FLOATS)))
    edge = float(rng.choice(hints.numbers))
    near = rng.choice((edge, edge + 0.5, edge - 0.5, edge + 4, edge - 4, edge / 2))
    return float(np.float32(near if abs(near) < 1e38 else edge))


def size(rng: random.Random, hints: Hints, taken: Sequence[int] = ()) -> int:
    """Seldom 0, or one that is `taken`, so that swapped dimensions show."""
    if hints.is_stuck and rng.random() < 0.4:
        return rng.choice([0, *(edge for edge in hints.integers if 0 <= edge < 1 << 17)])
    edges = [edge for edge in hints.integers if 0 < edge < 1 << 17]
    if edges and rng.random() < 0.4:
        edge = rng.choice(edges)
        return rng.choice((edge, edge + 1, edge + 2, 2 * edge, 3 * edge, max(edge - 1, 1)))
    drawn = (rng.choice(_SIZES) for _ in range(3))
    return next((each for each in drawn if each not in taken), rng.choice(_SIZES))


def variant_of(rng: random.Random, shape: list[int]) -> list[int]:
    """The same; or one that differs on an axis, or is smaller, or broadcasts with it."""
    changed, choice = list(shape), rng.random()
    if choice < 0.15 or not shape:
        return changed
    if choice < 0.55:
        changed[rng.randrange(len(shape))] = size(rng, Hints(), shape)
    elif choice < 0.65:
        changed = [rng.randint(min(each, 1), each) for each in shape]
    else:
        ones = (size(rng, Hints()) if each == 1 else rng.choice((each, each, 1)) for each in shape)
        changed = list(ones)[rng.choice((0, 0, 0, 1, 2)) :]
    return changed


def shape(rng: random.Random, hints: Hints, others: Sequence[list[int]]) -> list[int]:
    if (known := [*others, *hints.lists]) and rng.random() < (0.5 if hints.is_stuck else 0.8):
        like = rng.choice(known)
        return list(like) if rng.random() < 0.25 else variant_of(rng, like)
    ranks = (1, 2, 2, 3, 3, 4, 1, 0, *(abs(n) for n in hints.integers if abs(n) < 6))
    dims: list[int] = []
    for _ in range(rng.choice(ranks)):
        dims.append(size(rng, hints, dims))
    return dims


def integers(rng: random.Random, hints: Hints, length: int | None = None) -> list[int]:
    """Axes, a permutation, indices, the parts of a size, splits, or the like."""
    edges = [abs(edge) for edge in hints.integers if abs(edge) < 1 << 17] or [3]
    like, edge = rng.choice(hints.lists or [[2, 3]]), rng.choice(edges)
    if length is None:
        lengths = (0, 1, 2, 3, len(like), len(like), 2 * len(like), *(n for n in edges if n < 10))
        length = rng.choice(lengths)
    cuts = sorted(rng.randint(0, edge) for _ in range(max(length - 1, 0)))
    span = max(rng.choice((edge, len(like), length)), 1)
    match rng.randrange(9):
        case 0:
            return rng.sample(range(length), length)
        case 1 if length <= span:
            return [axis - span * (rng.random() < 0.4) for axis in rng.sample(range(span), length)]
        case 2:
            return [b - a for a, b in zip([0, *cuts], [*cuts, edge], strict=True)][:length]
        case 3:
            return [0, *cuts[1:], edge][:length]
        case 4 if length == len(like):
            return rng.choice((list(like), rng.sample(like, length)))
        case 5 if length == len(like):
            return [rng.randint(min(each, 0), max(each - 1, 0)) for each in like]
        case 6:
            return [rng.choice((0, span - 1, rng.randrange(span))) for _ in range(length)]
        case 7:
            return [rng.randrange(-span, span) for _ in range(length)]
    least = rng.choice((0, 1))
    return [rng.randint(least, least + rng.choice((0, 2, 3))) for _ in range(length)]
