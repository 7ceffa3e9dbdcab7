"""Bad input gets a clear error at once, and changes no state."""

import numpy as np
import pytest

import opwright as ow
from helpers import assert_same, python

ops = ow.ops
LOWEST = np.iinfo(np.int64).min


def uniform(labels=((1,),), num_true=1, num_sampled=2, unique=True, range_max=4):
    return ops.uniform_candidate_sampler(labels, num_true, num_sampled, unique, range_max)


def fixed(unigrams, range_max=None, num_sampled=1, **attrs):
    size = range_max or len(unigrams)
    return ops.fixed_unigram_candidate_sampler(
        [[0]], 1, num_sampled, True, size, unigrams=unigrams, seed=1, **attrs
    )


def set_size(indices, shape=(2, 3), validate=True, values=None):
    return ops.set_size(
        indices, list(range(len(indices))) if values is None else values, shape, validate
    )


def dense_sets(a, b, operation="union"):
    return ops.dense_to_dense_set_operation(a, b, operation)


def to_dense(indices, shape=(3,), values=1, **attrs):
    return ops.sparse_to_dense(indices, shape, values, 0, **attrs)


def count(splits, values=(1, 2), weights=()):
    return ops.ragged_count_sparse_output(splits, values, weights, False)


def decode(logits=((([0.0, 1.0]),),), length=(1,), width=2, paths=1):
    return ops.ctc_beam_search_decoder(logits, length, width, paths)


def transform(transforms=((1, 0, 0, 0, 1, 0, 0, 0),), shape=(2, 2), interpolation="NEAREST"):
    return ops.image_projective_transform_v2(
        np.ones((3, 2, 2, 1), np.float32), transforms, shape, interpolation
    )


REFUSED = [
    (
        lambda: uniform([[1], [-1]]),
        r"UniformCandidateSampler: labels_in_range .*true_classes\[1, 0\] is -1, outside 0..3",
    ),
    (lambda: uniform([[4]]), "is 4, outside 0..3"),
    (lambda: uniform([[LOWEST]]), "outside 0..3"),
    (lambda: ops.all_candidate_sampler([[2]], 1, 2, True), "is 2, outside 0..1"),
    (lambda: uniform([1]), r"'true_classes' has shape \[1\], but must be \[batch, num_true\]"),
    (lambda: uniform([[1, 2]]), r"has shape \[1, 2\].* with num_true = 1"),
    (lambda: uniform(num_sampled=0), "num_sampled is 0, but must be at least 1"),
    (lambda: uniform(range_max=0), "range_max is 0, but must be at least 1"),
    (lambda: uniform(num_sampled=2**31, unique=False), "sample_fits_int32.*2147483648"),
    (lambda: uniform(num_sampled=5), "enough_classes.*num_sampled=5, range_max=4"),
    (lambda: fixed([1, 2, 3, 4], 2, 3, num_shards=2), "num_sampled=3, range_max=2"),
    (lambda: fixed([1, 0, 0], num_sampled=2), "only 1 of the 3 ids can be drawn"),
    (lambda: fixed([1], 2, 2, num_reserved_ids=1), "only 1 of the 2 ids"),
    (lambda: ops.learned_unigram_candidate_sampler([[0]], 1, 1, True, 2**31), "range_fits_int32"),
    (
        lambda: ops.thread_unsafe_unigram_candidate_sampler([[0]], 1, 1, True, 2**31),
        "range_fits_int32",
    ),
    (lambda: fixed([1, np.nan]), r"unigrams\[1\] is nan"),
    (lambda: fixed([0, 0]), "every weight is 0"),
    (lambda: fixed([1, -1], distortion=0.75), r"unigrams\[1\] is -1"),
    (lambda: fixed([5, -1]), r"unigrams\[1\] is -1"),
    (lambda: fixed([1, np.inf]), r"unigrams\[1\] is inf"),
    (lambda: fixed([1, 1e39]), r"unigrams\[1\] is 1e\+39, but must fit in float32"),
    (lambda: fixed([1, 0], distortion=-1), "weight 1 of unigrams is 0, which a distortion of -1"),
    (lambda: fixed([2, 3], distortion=np.nan), "distortion of nan"),
    (lambda: fixed([3e38, 3e38]), "overflows float32"),
    (lambda: fixed([1], num_reserved_ids=-1), "reserved_ids_in_range.*num_reserved_ids=-1"),
    (lambda: fixed([1, 2, 3], 5), "range_max is 5, but there are 3 ids.*reserved.*shard"),
    (
        lambda: fixed([1, 2, 3, 4], num_shards=2),
        "range_max is 4, but there are 2 ids.*shard 0 of 2",
    ),
    (lambda: fixed([1, 2], shard=1), "shard_exists.*shard=1, num_shards=1"),
    (lambda: fixed([1], vocab_file="x"), "exactly one of unigrams and vocab_file.*both"),
    (lambda: fixed([], 1), "exactly one of unigrams and vocab_file.*neither"),
    (lambda: ops.compute_accidental_hits([[1]], [[1]], 1), "'sampled_candidates' has shape"),
    (lambda: dense_sets([[1]], [[1]], "xor"), "set_operation is 'xor', but must be one of 'a-b'"),
    (lambda: dense_sets([[1]], [[1]], " union"), "set_operation is ' union'"),
    (
        lambda: dense_sets(np.ones((1, 1)), np.ones((1, 1))),
        "'set1' is float64, but must be one of int8",
    ),
    (lambda: dense_sets([[1.5]], [[1]]), "'set1' is float64"),
    (lambda: dense_sets([1], [1]), "rank_at_least_2"),
    (lambda: dense_sets([[1]], [[[1]]]), r"'set2' has shape \[1, 1, 1\].*group = \[1\]"),
    (lambda: dense_sets([[1]], [[1], [2]]), r"'set2' has shape \[2, 1\]"),
    (lambda: dense_sets(np.ones([1] * 9, int), np.ones([1] * 33, int)), "more than 32 dimensions"),
    (lambda: set_size([[0, 0]], values=[1, 2]), r"'set_values' has shape \[2\].*nnz = 1"),
    (lambda: set_size([[0, 0, 0]]), r"'set_indices' has shape \[1, 3\]"),
    (lambda: set_size([0]), r"'set_indices' has shape \[1\]"),
    (lambda: set_size([[0, 0]], [[2, 3]]), "'set_shape' has shape"),
    (lambda: set_size([[0, 0]], [2, -3]), "no negative size"),
    (lambda: set_size([[1, 0], [0, 0]]), r"set_indices\[1\] is \[0, 0\], which is out of order"),
    (lambda: set_size([[0, 1], [0, 0]]), "out of order"),
    (lambda: set_size([[0, 1], [0, 1]]), "repeats"),
    (lambda: ops.add([1, 2], [1, 2, 3]), r"Add: shapes \[2\] and \[3\] do not broadcast"),
    (lambda: ops.add_n([[1, 2], [1]]), r"'inputs' has shape \[1\].*dims = \[2\]"),
    (lambda: ops.add_n([]), "N is 0"),
    (lambda: ops.mat_mul([[1, 2]], [[1, 2]]), "inner_sizes_agree"),
    (lambda: ops.approximate_equal([1.0], 1.0), "'y' has shape"),
    (lambda: ops.squeeze([[1, 2]], [1]), r"axes_of_size_1 failed.*squeeze_dims=\[1\]"),
    (lambda: ops.squeeze([[1, 2]], [LOWEST]), "axes_in_range failed"),
    (lambda: ops.fill([2, -1], 0), "no negative size"),
    (lambda: ops.fill([2], [0]), "'value' has shape"),
    (lambda: ops.loop_cond([True]), "'input' has shape"),
    (lambda: ops.check_numerics([1, np.nan], "after the step"), "after the step.*element 1 is NaN"),
    (lambda: ops.check_numerics(np.float16([-np.inf]), ""), "element 0 is Inf"),
    (lambda: ops.bucketize([1], [2, 1]), r"boundaries\[1\] is 1, but boundaries must be sorted"),
    (lambda: ops.bucketize([1], [np.nan]), "must be sorted"),
    (lambda: to_dense([3]), r"sparse_indices\[0\] is \[3\], which is outside the shape \[3\]"),
    (lambda: to_dense([-1], validate_indices=False), "outside the shape"),
    (lambda: to_dense([1, 1]), "repeats"),
    (lambda: to_dense([[1, 1]]), "coordinate_for_each_dim"),
    (lambda: to_dense([0, 1], values=[1]), "value_for_each_entry"),
    (lambda: count([1, 2]), "splits run from 1 to 2, but must run from 0 to 2"),
    (lambda: count([0, 1]), "splits run from 0 to 1"),
    (lambda: count([0, 3, 2]), r"splits\[2\] is 2, but splits must not decrease"),
    (lambda: count([]), "has_splits"),
    (lambda: count([0, 2], [1, -2]), r"values\[1\] is -2"),
    (lambda: count([0, 2], weights=[1.0]), "weight_for_each_value"),
    (lambda: decode(length=[2]), r"sequence_length\[0\] is 2, outside 0..1"),
    (lambda: decode(paths=3), "beam_holds_the_paths"),
    (lambda: decode(width=9, paths=3), "item 0 has only 2 possible paths"),
    (lambda: decode([[[0, np.nan]]]), r"inputs\[0, 0\] holds NaN"),
    (lambda: ops.mfcc(np.ones((1, 1, 9), np.float32), 0), "positive_sample_rate"),
    (lambda: ops.mfcc(np.ones((1, 1, 99), np.float32), 4000), "spectrogram ends at 2000 Hz"),
    (
        lambda: ops.mfcc(np.ones((1, 1, 9), np.float32), 8000, dct_coefficient_count=41),
        "counts_in_order",
    ),
    (
        lambda: ops.stateless_random_binomial([3], [1, 2], [5, 6], 0.5),
        r"shape_ends_with_parameters failed.*parameter_dims=\[2\]",
    ),
    (lambda: ops.stateless_random_binomial([3], [1], 5, 0.5), "'seed' has shape"),
    (lambda: ops.stateless_random_binomial([3], [1, 2], 5, np.nan), "integer dtype has no result"),
    (lambda: transform(np.ones((2, 8), np.float32)), "transform_for_each_image"),
    (lambda: transform(shape=[2]), "'output_shape' holds"),
    (lambda: transform(interpolation="CUBIC"), "interpolation is 'CUBIC'"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED, ids=[message[:40] for _, message in REFUSED])
def test_refused(call, message):
    with pytest.raises(ow.InvalidArgumentError, match=message):
        call()


@pytest.mark.parametrize("validate", [True, False])
@pytest.mark.parametrize(
    "index", [[2, 0, 0], [-1, 0, 0], [1, -1, 0], [0, 2, 0], [0, 0, 3], [0, 0, -1]]
)
def test_a_coordinate_out_of_range_is_always_refused(index, validate):
    sparse, shape = ([index], [1], [2, 2, 3]), (2, 2, 3)
    for call in (
        lambda: ops.set_size(*sparse, validate),
        lambda: ops.dense_to_sparse_set_operation(
            np.ones(shape, np.int32), *sparse, "a-b", validate
        ),
        lambda: ops.sparse_to_sparse_set_operation(
            *sparse, [[0, 0, 0]], [1], shape, "b-a", validate
        ),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=r"outside the shape \[2, 2, 3\]"):
            call()


def test_a_refused_call_changes_no_state():
    used, fresh = (ops.LearnedUnigramCandidateSampler(1, 5, False, 9, seed=1) for _ in range(2))
    with pytest.raises(ow.InvalidArgumentError):
        used([[1], [1], [9]])
    assert_same(used([[1]]), fresh([[1]]))


def test_hopeless_weights_reach_the_draw_limit_with_the_state_unchanged():
    sampler = ops.FixedUnigramCandidateSampler(
        1, 1000, True, 1000, unigrams=[1] + [1e-12] * 999, seed=1
    )
    before = sampler.__reduce__()[1][-1]
    with pytest.raises(ow.InvalidArgumentError, match="draws, the limit"):
        sampler([[0]])
    assert sampler.__reduce__()[1][-1] == before
    assert sorted(fixed([1, 1, 1e-12], num_sampled=3)[0]) == [0, 1, 2]


def test_huge_sizes_are_answered_at_once_under_a_memory_cap():
    python(
        """
        import pytest
        ops = ow.ops
        for classes in (10**9, 2**30 + 1, 2_000_000_000, 2**31 - 1):
            for _ in range(3):
                arguments = [[classes - 1]], 1, 9, True, classes
                ids, counts, _ = ops.learned_unigram_candidate_sampler(*arguments)
            assert counts.item() == pytest.approx(27 / classes, rel=1e-5)
        one = [[10**11, 5]], [7], [10**12, 10**6]
        assert ops.sparse_to_sparse_set_operation(*one, *one, "union")[0].tolist() == [[10**11, 0]]
        empty = np.empty((10**11, 0), np.int32)
        assert ops.dense_to_dense_set_operation(empty, empty, "union")[2].tolist() == [10**11, 0]
        four = [[9, 0]], [4], [10**11, 1]
        assert ops.dense_to_sparse_set_operation(empty, *four, "union")[1] == [4]
        # The bound is 160 GB.
        ids = np.arange(10**5)
        assert ops.compute_accidental_hits(ids[:, None], ids, 1)[0].size == 10**5
        same = np.zeros((10**5, 1), np.int64)
        for call in (
            lambda: ops.uniform_candidate_sampler([[0]], 1, 2 * 10**9, False, 5),
            lambda: ops.uniform_candidate_sampler([[0]], 1, 4 * 10**8, False, 5),
            lambda: ops.set_size([[0, 0]], [1], [10**12, 4]),
            lambda: ops.compute_accidental_hits(same, same[:, 0], 1),
            lambda: ops.fill([2**40, 2**40], 1),
            lambda: ops.truncated_normal([2**62, 0, 2**62], "float32"),
        ):
            with pytest.raises(ow.ResourceExhaustedError):
                call()
        """,
        memory=2 << 30,
        timeout=60,
    )


def test_a_failed_allocation_leaves_learned_counts_alone():
    python(
        """
        import pytest, resource
        sampler = ow.ops.LearnedUnigramCandidateSampler(1, 4, False, 2**31 - 1, seed=1)
        sampler([[5]] * 9000)
        before = sampler.__reduce__()[1][-1]
        labels = np.random.default_rng(0).integers(0, 2**31 - 1, (3 * 10**6, 1))
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (100 << 20), resource.RLIM_INFINITY))
        with pytest.raises(ow.ResourceExhaustedError):
            sampler(labels)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        assert sampler.__reduce__()[1][-1] == before
        """
    )
