"""The cases that every op gets, as the variables that each pins. The builder chooses the rest."""

import itertools
import random
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from ..model.dtypes import INTEGERS
from ..model.expressions import AnySize, Role
from ..model.gradients import is_differentiable
from .builder import EXTENT, SEED, Builder, Choices
from .constraints import count_key, dtype_key, has_free_sizes
from .tensors import PROFILES

# Around vector widths and tiles.
_EDGES = (0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257)
# Past the grain of a parallel loop, a half's integers, and an index of 16 bits.
LONG_SIZES = (1025, 4099, 20011, 70001)
_UNEQUAL = (2, 3, 5, 4, 2)
_DEEP = ([2, 3, 1, 2, 3, 2], [2, 1, 3, 2, 1, 2, 2, 3])
# The data that each option is tried on, since each may have its own loop.
_HARD_PROFILES = ("ties", "zeros", "negative", "offset", "huge", "infinite", "nan")
_INTEGERS = (0, -1, 1, 2, 3, -2, -7, 4, 9, 40, 300, 70001, 2**40 + 3, -(2**40) - 3)
_FLOATS = (0.0, 0.5, 1.0, 2.0, -1.0, 0.125, 100.0)


def dtype_sets(builder: Builder) -> Iterator[Choices]:
    """Enough combinations that each dtype of each variable appears in one."""
    choices, seen = builder.dtypes, []
    for dtype in dict.fromkeys(d for dtypes in choices.values() for d in dtypes) or ("",):
        # Prototypes rarely say which ports must agree, so every port that can takes this dtype.
        chosen = {key: dtype if dtype in dtypes else dtypes[0] for key, dtypes in choices.items()}
        if chosen not in seen:
            seen.append(chosen)
            yield chosen


def with_profile(builder: Builder, profile: str) -> dict[Any, Any]:
    return {key: profile for key in builder.variables if key[0] == "data"}


def settings(builder: Builder) -> list[Hashable]:
    """The variables other than the data."""
    return [key for key in builder.variables if key[0] != "data" and key not in (SEED, EXTENT)]


def shape_variables(builder: Builder) -> list[Hashable]:
    groups = [name for name, role in builder.symbols.items() if role is Role.GROUP]
    return [*groups, *(("shape", port.name) for port in builder.op.inputs if port.dims is None)]


def pin_shape(key: Hashable, dims: Sequence[int]) -> Choices:
    return {key: list(dims) if isinstance(key, str) else [list(dims)]}


def numbers(builder: Builder) -> dict[Hashable, bool]:
    """The variables that are single numbers, and whether each is an integer."""
    found: dict[Hashable, bool] = {
        attr.name: attr.kind == "int"
        for attr in builder.op.attrs
        if attr.type in ("int", "float") and attr.name not in builder.options
        if "seed" not in attr.name
    }
    for port in builder.op.inputs:
        if port.is_scalar and port.name in builder.with_values:
            found["values", port.name] = INTEGERS.issuperset(builder.dtypes[dtype_key(port)])
    return found


def pin_number(key: Hashable, value: float) -> Choices:
    return {key: value if isinstance(key, str) else [value]}


def _each_option(builder: Builder) -> list[list[Choices]]:
    return [[{key: value} for value in values] for key, values in builder.options.items()]


def _options(builder: Builder) -> Iterator[Choices]:
    singles = _each_option(builder)
    yield from 3 * [each for single in singles for each in single]
    for first, second in itertools.combinations(singles, 2):
        yield from ({**a, **b} for a in first for b in second)
    yield from ({attr.name: None} for attr in builder.op.attrs if attr.optional)
    for attr in (attr for attr in builder.op.attrs if attr.depth):
        yield {attr.name: []}


def _ranks_and_axes(builder: Builder) -> Iterator[Choices]:
    integers = [key for key, is_integer in numbers(builder).items() if is_integer]
    for position, key in enumerate(shape_variables(builder)):
        yield from (pin_shape(key, dims) for dims in 2 * _DEEP)
        for rank in range(len(_UNEQUAL) + 1):
            shape = pin_shape(key, _UNEQUAL[:rank])
            yield from (shape, pin_shape(key, [1] * rank))
            for name in integers if position == 0 else ():
                is_axis = any(word in str(name).lower() for word in ("axis", "dim"))
                axes = range(-rank - 1, rank + 1) if is_axis or rank == 3 else ()
                yield from ({**shape, **pin_number(name, axis)} for axis in axes)
            for at in range(rank * (rank < 4)):
                for size in (0, 1):
                    yield pin_shape(key, [*_UNEQUAL[:at], size, *_UNEQUAL[at + 1 : rank]])


def _broadcasts(builder: Builder) -> Iterator[Choices]:
    whole = list(_UNEQUAL[:3])
    ones = [[1 if i == at else size for i, size in enumerate(whole)] for at in range(3)]
    partners = [(whole, each) for each in (*ones, whole[1:], whole[2:], [], [1], [1, 1, 1, 1])]
    partners += [(ones[0], ones[1]), (ones[2], ones[1][1:]), ([3, 1], [1, 3]), ([0, 3], [1, 3])]
    for a, b in itertools.islice(itertools.permutations(shape_variables(builder), 2), 6):
        yield from ({**pin_shape(a, x), **pin_shape(b, y)} for x, y in partners)


def _lists(builder: Builder) -> Iterator[Choices]:
    """An empty tensor in each place of a list."""
    for port in (port for port in builder.op.inputs if port.count and has_free_sizes(port)):
        free = 2 if port.dims is None else sum(isinstance(dim, AnySize) for dim in port.dims)
        for empty, axis in itertools.product(range(3), range(free)):
            shapes = [[0 if (i, j) == (empty, axis) else 3 for j in range(free)] for i in range(3)]
            yield {count_key(port): 3, ("shape", port.name): shapes}


def _data(builder: Builder) -> Iterator[Choices]:
    """Each profile in each dtype, and under each option: in all inputs, and in each one alone."""
    sets, mild = list(dtype_sets(builder)), with_profile(builder, "mild")
    options = [each for single in _each_option(builder) for each in single][:12]
    # One set of floats and one of integers stand for the rest.
    kinds = {INTEGERS.issuperset(each.values()): each for each in sets[::-1]}.values()
    for pins, profiles in (
        *((dtypes, PROFILES) for dtypes in sets * -(-3 // len(sets))),
        *(({**dtypes, **each}, _HARD_PROFILES) for dtypes in kinds for each in options),
    ):
        for profile in profiles if mild else ():
            yield {**pins, **with_profile(builder, profile)}
            if len(mild) > 1 and profile in _HARD_PROFILES:
                yield from ({**pins, **mild, key: profile} for key in list(mild)[:4])


def _numbers(builder: Builder) -> Iterator[Choices]:
    for key, is_integer in numbers(builder).items():
        attr = builder.op.attrs_by_name.get(key) if isinstance(key, str) else None
        least = [attr.minimum] if attr and attr.minimum is not None else []
        for value in (*least, *(_INTEGERS if is_integer else _FLOATS)):
            yield pin_number(key, value)
            if not is_integer:
                yield {**pin_number(key, value), **with_profile(builder, "ties")}


def _only_shape(builder: Builder, key: Hashable) -> list[int] | None:
    """For one that has been accepted, but never as a matrix: a shape of its least rank above."""
    by_rank = builder.accepted_shapes.get(key, {})
    higher = [rank for rank in by_rank if rank > 2]
    return by_rank[min(higher)] if higher and 2 not in by_rank else None


def with_size(builder: Builder, size: int) -> Iterator[Choices]:
    """That size in each place where one can stand."""
    for name, role in builder.symbols.items():
        yield from [{name: size}] * (role is Role.SIZE)
    for key in shape_variables(builder)[:2]:
        shapes = [[size], [size, 2], [3, size]]
        if like := _only_shape(builder, key):
            shapes = [[*like[:axis], size, *like[axis + 1 :]] for axis in range(len(like))]
        yield from (pin_shape(key, dims) for dims in shapes)
    for port in builder.op.inputs:
        if free := sum(isinstance(dim, AnySize) for dim in port.dims or ()):
            yield {("shape", port.name): [[size] * min(free, 1) + [2] * (free - 1)]}


def _tiles(builder: Builder) -> Iterator[Choices]:
    """Several dimensions at once that are more than a tile, and no multiple of one."""
    sizes = [name for name, role in builder.symbols.items() if role is Role.SIZE][-3:]
    for dims in ((17, 33, 9), (65, 19, 34), (35, 67, 66), (64, 32, 16)):
        yield from [dict(zip(sizes, dims, strict=False))] * (len(sizes) > 1)
        for key in shape_variables(builder)[:1]:
            yield pin_shape(key, [*(_only_shape(builder, key) or ())[:-2], *dims[:2]])


def sweeps(builder: Builder) -> Iterator[Choices]:
    """Small cases first."""
    for dtypes in dtype_sets(builder):
        yield from ({**dtypes, **with_profile(builder, name)} for name in ("ties", "mild", "mild"))
    yield from _options(builder)
    yield from _ranks_and_axes(builder)
    yield from _broadcasts(builder)
    yield from _numbers(builder)
    yield from _lists(builder)
    yield from _data(builder)
    for size in _EDGES:
        yield from 2 * list(with_size(builder, size))
    yield from _tiles(builder)


def gradient_sweeps(builder: Builder) -> Iterator[Choices]:
    """Small cases of plain data, mostly in the widest floats, whose differences are the truest."""
    order = ("float64", "float32", "complex128", "complex64", "float16", "bfloat16")
    sets = list(dtype_sets(builder))
    widest = {
        key: next((dtype for dtype in order if dtype in dtypes), dtypes[0])
        for key, dtypes in builder.dtypes.items()
    }
    ranks = [pin_shape(key, _UNEQUAL[:n]) for key in shape_variables(builder)[:1] for n in range(4)]
    cases = [*ranks, *[{}] * 12, *itertools.islice(_options(builder), 30), *_lists(builder)]
    cases += itertools.islice(_broadcasts(builder), 12)
    cases += [
        pin_number(key, x)
        for key, is_int in numbers(builder).items()
        for x in ((-1, 0, 1, 2) if is_int else (0.3, 2.0))
    ]
    profiles = itertools.cycle(("mild", "mild", "positive"))
    for pins in (*({**widest, **each} for each in cases), *sets, *sets):
        yield {**with_profile(builder, next(profiles)), **pins}
    # Far enough from zero to pass the corner of a clamp. Integers that are so would be wild.
    ports = (port for port in builder.op.inputs if is_differentiable(builder.op, port))
    wide = with_profile(builder, "wide").keys() & {("data", port.name) for port in ports}
    for pins in cases[:16]:
        yield {
            **with_profile(builder, "mild"),
            **dict.fromkeys(sorted(wide), "wide"),
            **widest,
            **pins,
        }


def long_sweeps(builder: Builder, size: int) -> Iterator[list[Choices]]:
    """A list for each place. Sums go wrong on data of one sign, and indices on data whose extreme
    is at an end."""
    profiles = itertools.cycle(("positive", "rising", "ties", "falling", "mild", "constant"))
    sets, rng = list(dtype_sets(builder)), random.Random(size)
    options = [each for single in _each_option(builder) for each in single][:4]
    for pins in with_size(builder, size):
        chosen = [with_profile(builder, each) for each in itertools.islice(profiles, 3)]
        if size == LONG_SIZES[-1]:
            chosen += [with_profile(builder, each) for each in itertools.islice(profiles, 3)]
            # An option may say which end is the extreme.
            chosen += [{**with_profile(builder, "rising"), **each} for each in options]
        yield [{**rng.choice(sets), **each, **pins} for each in chosen]
