import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import opwright as ow

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

EDGES = st.builds(
    lambda bits, step, sign: sign * 2**bits + step,
    st.sampled_from([0, 7, 8, 11, 15, 16, 24, 31, 32, 63]),
    st.integers(-1, 1),
    st.sampled_from([1, -1]),
)
NUMBERS = EDGES | st.floats() | st.sampled_from([0.1, 65504.0, 65520.0, True])
TYPED = arrays.arrays(
    st.sampled_from(["i1", "u1", "i4", ">i4", "i8", "u8", "f2", "f4", "f8"]),
    2,
    elements=st.integers(0, 127),
)
OPERANDS = (
    NUMBERS
    | st.lists(NUMBERS, max_size=2)
    | st.lists(st.lists(EDGES, max_size=2), max_size=2)
    | TYPED
    | TYPED.map(np.flip)
)


def outcome(call, *inputs):
    try:
        result = call(*inputs)
    except ow.InvalidArgumentError as error:
        return str(error)
    return result.dtype, result.shape, result.tobytes()


@settings(seeded, max_examples=2000)
@given(OPERANDS, OPERANDS)
def test_earlier_calls_never_change_how_inputs_convert(x, y):
    """The functions have seen every earlier example, and a new op object has seen none."""
    for _ in range(2):
        assert outcome(ow.ops.add, x, y) == outcome(ow.ops.Add(), x, y)
        assert outcome(ow.ops.add_n, [x, y]) == outcome(ow.ops.AddN(), [x, y])
        assert outcome(ow.ops.right_shift, x, y) == outcome(ow.ops.RightShift(), x, y)


@seeded
@given(
    st.data(),
    st.sampled_from(
        [
            EDGES.filter(lambda n: -(2**63) <= n < 2**63),
            st.integers(-5, 90),
            st.text("a\0é", max_size=9),
            st.binary(min_size=1, max_size=2).map(b"7 bytes".__add__),
        ]
    ),
)
def test_set_functions_equal_pythons_sets(data, values):
    rows = st.lists(values, min_size=1, max_size=80)
    a, b = map(
        list, zip(*data.draw(st.lists(st.tuples(rows, rows), min_size=1, max_size=3)), strict=True)
    )
    for name in ("union", "intersection", "difference"):
        expected = [sorted(getattr(set(x), name)(y)) for x, y in zip(a, b, strict=True)]
        assert getattr(ow.sets, name)(a, b).to_list() == expected
    assert ow.sets.size(a).tolist() == [len(set(row)) for row in a]
