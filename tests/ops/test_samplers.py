import json
import pickle

import numpy as np
import pytest
from scipy import stats

import opwright as ow
from helpers import assert_same, attrs_and_state, restored_with
from op_specs import samplers
from op_specs.philox import block
from oracles import record_vectors
from oracles.configurations import SAMPLERS, sampler_configuration

RANDOM = list(samplers.DISTRIBUTIONS)


def make(op, **attrs):
    defaults = {
        "num_true": 1,
        "num_sampled": 5,
        "unique": False,
        "range_max": 10,
        "seed": 1,
        "seed2": 2,
    }
    attrs = defaults | attrs
    if "Fixed" in op:
        attrs.setdefault("unigrams", np.arange(1, attrs["range_max"] + 1))
    return getattr(ow.ops, op)(**attrs), samplers.Sampler(op, **attrs)


def test_the_reference_generator_matches_the_known_first_block():
    assert block(1, 2 << 64) == [0xE73404CF, 0x8CEDC5D3, 0x3F071736, 0x0A0AFDDD]


@pytest.mark.parametrize("op", SAMPLERS)
@pytest.mark.parametrize("seed", record_vectors.SEEDS)
def test_recorded_tensorflow_results(op, seed):
    attrs, batches = sampler_configuration(op, seed)
    sampler = getattr(ow.ops, op)(**attrs)
    for labels, expected in zip(
        batches, json.loads(record_vectors.PATH.read_text())[f"{op} {seed}"], strict=True
    ):
        assert_same(record_vectors.summarize(sampler(labels)), expected, rtol=1e-5)


@pytest.mark.parametrize("op", RANDOM)
@pytest.mark.parametrize(
    ("classes", "sampled", "unique"),
    [(1, 1, True), (17, 17, True), (70_000, 300, False), (5000, 900, True)],
)
def test_successive_calls_follow_the_reference(op, classes, sampled, unique):
    ours, reference = make(op, range_max=classes, num_sampled=sampled, unique=unique, num_true=2)
    rng = np.random.default_rng(0)
    for batch in (0, 3, 200, 1, 50):
        labels = rng.zipf(1.3, (batch, 2)) % classes
        assert_same(ours(labels), reference(labels), rtol=1e-5)


def test_the_counter_carries_across_every_word():
    ours, reference = make("UniformCandidateSampler", num_sampled=200, range_max=2**40, seed2=-1)
    for start in (2**32 - 20, 2**64 - 20, 2**128 - 20):
        reference.counter = start
        assert_same(
            restored_with(ours, start.to_bytes(16, "little"))([[0]]), reference([[0]]), rtol=1e-5
        )


@pytest.mark.parametrize("op", RANDOM)
def test_frequencies_match_the_expected_counts(op):
    sampler, _ = make(op, range_max=60, num_sampled=400_000)
    sampler(np.arange(3000).reshape(-1, 1) ** 2 % 60)
    ids, expected, _ = sampler(np.arange(60).reshape(-1, 1))
    assert (
        stats.chisquare(
            np.bincount(ids, minlength=60), expected[:, 0].astype(float), sum_check=False
        ).pvalue
        > 1e-3
    )


def test_a_unique_count_is_a_probability():
    counts = [
        ow.ops.log_uniform_candidate_sampler([[0]], 1, 20, True, 50_000, seed=1)[1].item()
        for _ in range(300)
    ]
    assert max(counts) == 1


def test_a_call_that_overruns_its_words_does_not_share_them():
    ours, reference = make(
        "FixedUnigramCandidateSampler", unigrams=[20000, 1], range_max=2, num_sampled=2, unique=True
    )
    for _ in range(6):
        assert_same(ours([[1]]), reference([[1]]), rtol=1e-5)
    assert reference.counter > (2 << 64) + 6 * 1024


def test_calls_differ_when_the_reserved_words_pass_32_bits():
    sampler, reference = make("UniformCandidateSampler", num_sampled=2**21, range_max=2**40)
    first, second = sampler([[0]])[0], sampler([[0]])[0]
    reference.count, reference.counter = 4, reference.counter + 512 * 2**21
    assert second[:4].tolist() == reference([[0]])[0].tolist() != first[:4].tolist()


def test_many_equal_weights_are_normalised_exactly_and_reserved_ids_stay_out():
    classes = 20_000_001
    weights = np.full(classes - 3, 0.1, np.float32)
    sampler = ow.ops.FixedUnigramCandidateSampler(
        1, classes, False, classes, num_reserved_ids=3, unigrams=weights, seed=1
    )
    for _ in range(2):
        ids, counts, _ = sampler([[5]])
        assert ids.min() >= 3
    assert counts.item() == pytest.approx(1, rel=1e-5)


def test_shards_partition_the_vocabulary():
    counts = []
    for shard, size in ((0, 3), (1, 2)):
        settings = {
            "unigrams": [1, 2, 4, 8],
            "num_reserved_ids": 1,
            "num_shards": 2,
            "shard": shard,
        }
        counts.append(
            ow.ops.fixed_unigram_candidate_sampler(
                np.arange(size)[:, None], 1, 10, False, size, **settings
            )[1][:, 0]
        )
    assert_same(counts, [[0, 2, 8], [2.0, 8]], rtol=1e-6)


def test_huge_ids_have_accurate_counts():
    labels = [[10**12], [10**15], [10**17], [2**63 - 2]]
    for op in RANDOM[:2]:
        ours, reference = make(op, range_max=2**63 - 1)
        assert_same(ours(labels), reference(labels), rtol=1e-5)


@pytest.mark.parametrize("classes", [10, 2_000_000_000])
def test_learning_goes_on_past_32_bits(classes):
    ours, reference = make("LearnedUnigramCandidateSampler", range_max=classes, num_sampled=50)
    _, state = attrs_and_state(ours)
    seen = 2**32 - classes - 6
    ours = restored_with(ours, state[:16] + np.array([1, 7, seen], "<u8").tobytes())
    reference.distribution.seen[7] = seen
    reference.distribution.total += seen
    for _ in range(5):
        assert_same(ours([[7], [3], [3]]), reference([[7], [3], [3]]), rtol=1e-5)
        ours = pickle.loads(pickle.dumps(ours))


def test_weight_zero():
    def counts(**attrs):
        return ow.ops.fixed_unigram_candidate_sampler(
            [[0], [1], [2]], 1, 100, False, 3, num_reserved_ids=1, unigrams=[0, 5], **attrs
        )[1][:, 0].tolist()

    assert counts() == [0, 0, 100]
    assert counts(distortion=0) == [0, 50, 50]


def test_accidental_hits_list_every_position():
    rows, positions, weights = ow.ops.compute_accidental_hits(
        [[0, -4], [9, 9], [0, 0]], [0, 3, 0, -4], 2
    )
    assert (rows.tolist(), positions.tolist()) == ([0, 0, 0, 2, 2, 2, 2], [0, 2, 3, 0, 2, 0, 2])
    assert set(weights) == {np.finfo(np.float32).min}
    assert (rows.dtype, positions.dtype, weights.dtype) == (np.int32, np.int64, np.float32)


@pytest.mark.parametrize(
    ("batch", "num_true", "sampled", "classes"),
    [(0, 1, 5, 9), (4, 0, 5, 9), (4, 2, 0, 9), (9000, 3, 20_000, 9000)],
)
def test_accidental_hits_follow_the_reference(batch, num_true, sampled, classes):
    rng = np.random.default_rng(0)
    labels, sample = rng.integers(0, classes, (batch, num_true)), rng.integers(0, classes, sampled)
    assert_same(
        ow.ops.compute_accidental_hits(labels, sample, num_true),
        samplers.accidental_hits(labels, sample),
    )


@pytest.mark.parametrize("classes", [1, 2, 3, 2**26 - 1, 2**26, 2**26 + 1, 50_000_017])
def test_uniform_ids_are_exact_remainders(classes):
    def ids(classes):
        return ow.ops.UniformCandidateSampler(1, 100_000, False, classes, seed=1)([[0]])[0]

    # A multiple this large takes the remainders in integers.
    multiple = classes << (30 - classes.bit_length())
    np.testing.assert_array_equal(ids(classes), ids(multiple) % classes)
