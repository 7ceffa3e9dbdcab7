"""What the references in op_specs and the comparison with TensorFlow do not cover."""

import collections
import itertools

import numpy as np
import pytest
from scipy import ndimage, special, stats

import opwright as ow
from helpers import assert_same, python
from op_specs import general


def test_every_float16_converts_as_numpy_does():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    wide = ow.ops.cast(halves, "float32")
    assert_same([wide], [halves.astype(np.float32)])
    finite = np.sort(wide[np.isfinite(wide)])
    middles = finite[1:] / 2 + finite[:-1] / 2
    edges = np.concatenate(
        [wide, middles, np.nextafter(middles, 9e9), np.nextafter(middles, -9e9), [65519.99, 65520]],
        dtype=np.float32,
    )
    with np.errstate(over="ignore", invalid="ignore"):
        assert_same([ow.ops.cast(edges, "float16")], [edges.astype(np.float16)])


def test_results_that_c_leaves_undefined():
    assert ow.ops.cast([np.nan, 1e30, -1e30, -0.9, 2.0**31], "int32").tolist() == [
        0,
        2**31 - 1,
        -(2**31),
        0,
        2**31 - 1,
    ]
    assert ow.ops.cast([-1.0, 300.0], "uint8").tolist() == [0, 255]
    assert ow.ops.add([2**31 - 1], [1]).tolist() == [-(2**31)]
    assert ow.ops.mul(np.uint16([65535]), [65535]).tolist() == [1]
    assert ow.ops.right_shift([-8, 8, 8], [99, 99, -1]).tolist() == [-1, 0, 8]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_truncated_normal_distribution(dtype):
    values = ow.ops.truncated_normal([200_001], dtype, seed=1).astype(float)
    assert stats.kstest(values, stats.truncnorm(-2, 2).cdf).pvalue > 1e-3
    assert not np.array_equal(values, ow.ops.truncated_normal([200_001], dtype, seed=1))


@pytest.mark.parametrize(
    ("count", "probability"),
    [(1, 0.5), (20, 0.2), (20, 0.9), (30, 0.45), (5000, 0.7), (10**9, 3e-9)],
)
def test_binomial_distribution(count, probability):
    draws = ow.ops.stateless_random_binomial([300_000], [3, 4], count, probability)
    law = stats.binom(count, probability)
    edges = np.unique(law.ppf(np.linspace(0.02, 0.98, 20)))
    edges = edges[edges < count]
    observed = np.bincount(np.searchsorted(edges, draws), minlength=len(edges) + 1)
    assert stats.chisquare(observed, np.diff([0, *law.cdf(edges), 1]) * len(draws)).pvalue > 1e-3
    assert np.array_equal(
        draws, ow.ops.stateless_random_binomial([300_000], [3, 4], count, probability)
    )


@pytest.mark.parametrize("rules_out", [False, True])
def test_a_wide_ctc_beam_equals_brute_force(rules_out):
    rng = np.random.default_rng(0)
    for _ in range(20):
        logits = 2 * rng.standard_normal((5, 1, 3))
        if rules_out:
            logits[np.arange(5), 0, rng.integers(0, 3, 5)] = -np.inf
        frames, totals = special.softmax(logits[:, 0], axis=1), collections.Counter()
        for path in itertools.product(range(3), repeat=5):
            totals[tuple(label for label, _ in itertools.groupby(path) if label != 2)] += frames[
                range(5), path
            ].prod()
        result = ow.ops.ctc_beam_search_decoder(logits, [5], 200, 3, merge_repeated=False)
        labels, probabilities = zip(*totals.most_common(3), strict=True)
        assert [tuple(values) for values in result.decoded_values] == list(labels)
        np.testing.assert_allclose(np.exp(result.log_probability[0]), probabilities)


@pytest.mark.parametrize(
    ("mode", "scipy_mode"), [("CONSTANT", "grid-constant"), ("NEAREST", "nearest")]
)
@pytest.mark.parametrize("order", [0, 1])
def test_image_transform_equals_scipy(mode, scipy_mode, order):
    image, t = (
        np.random.default_rng(0).random((9, 11), np.float32),
        [0.93, -0.31, 2.117, 0.29, 0.87, -1.713, 0.011, 0.007],
    )
    y, x = np.indices((12, 150))
    sources = np.array([t[3] * x + t[4] * y + t[5], t[0] * x + t[1] * y + t[2]]) / (
        t[6] * x + t[7] * y + 1
    )
    result = ow.ops.image_projective_transform_v2(
        image[None, ..., None], [t], (12, 150), ["NEAREST", "BILINEAR"][order], mode
    )
    np.testing.assert_allclose(
        result[0, ..., 0],
        ndimage.map_coordinates(image, sources, order=order, mode=scipy_mode),
        atol=1e-5,
    )


@pytest.mark.parametrize("mode", ["CONSTANT", "REFLECT", "WRAP", "NEAREST"])
def test_a_source_that_is_not_finite_gives_zero(mode):
    for value in (np.nan, np.inf):
        result = ow.ops.image_projective_transform_v2(
            np.ones((1, 2, 2, 1)), [[1, 0, value, 0, 1, 0, 0, 0]], (2, 2), "BILINEAR", mode
        )
        assert not result.any()


def test_broadcasting_on_several_threads():
    rng = np.random.default_rng(0)
    for first, second in (((300, 1, 70), (9, 1)), ((100_001, 3), (3,)), ((1, 999), (333, 1))):
        x, y = (
            general.extreme_values(rng, "int16", first),
            general.extreme_values(rng, "int16", second),
        )
        np.testing.assert_array_equal(ow.ops.add(x, y), x + y)


@pytest.mark.parametrize("name", ["add", "multiply"])
def test_long_float16_rows_have_the_bits_of_short_ones(name):
    op = ow.ops.add if name == "add" else ow.ops.mul
    x = np.arange(2**16 + 5).astype(np.uint16).view(np.float16)
    for y in (np.roll(x, 12345), np.float16([0.3])):
        with np.errstate(all="ignore"):
            expected = getattr(np, name)(x, y)
        np.testing.assert_array_equal(op(x, y), expected)
        np.testing.assert_array_equal(op(y, x), expected)
    in_short_rows = op(x[:-5].reshape(-1, 2), np.float16([0.3, 0.3]))
    assert op(x[:-5], np.float16([0.3])).tobytes() == in_short_rows.tobytes()


@pytest.mark.parametrize("shape", [(200_003,), (500, 401), (50, 70, 61)])
@pytest.mark.parametrize("share", [0, 1e-4, 0.3, 1])
def test_a_large_sparse_to_dense(shape, share):
    rng = np.random.default_rng(0)
    present, values = rng.random(shape) < share, rng.random(shape)
    result = ow.ops.sparse_to_dense(np.argwhere(present), shape, values[present], -1.0)
    np.testing.assert_array_equal(result, np.where(present, values, -1))


def test_a_binomial_with_the_least_probability_ends():
    code = (
        "print(ow.ops.stateless_random_binomial([2], [1, 2], 1e6 * np.ones(2), np.full(2, 5e-324)))"
    )
    assert "[0 0]" in python(code, timeout=60)
