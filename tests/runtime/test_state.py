"""Who owns a stream, and what threads, forks and pickles do to it."""

import base64
import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from helpers import assert_same, attrs_and_state, python, restored_with

STORED = json.loads(Path(__file__).with_name("pickles_format_1.json").read_text())


def shared(batch=1, seed2=0):
    return ow.ops.uniform_candidate_sampler([[0]] * batch, 1, 4, False, 2**40, 1, seed2)[0].tolist()


def owned():
    sampler = ow.ops.UniformCandidateSampler(1, 4, False, 2**40, 1)
    return lambda: sampler([[0]])[0].tolist()


def test_function_calls_share_a_stream_and_op_objects_do_not():
    own = owned()
    first, second, third = own(), own(), own()
    assert first != second
    assert shared() == first
    assert shared(seed2=1) not in (first, second)
    assert owned()() == first
    assert shared(batch=3) == second
    ow.reset_state()
    assert shared() == first
    assert own() not in (first, second, third)


def test_a_stream_survives_many_others():
    own = owned()
    assert shared() == own()
    for seed2 in range(1, 2000):
        shared(seed2=seed2)
    assert shared() == own()


def test_unseeded_streams_differ():
    samples = {
        tuple(ow.ops.UniformCandidateSampler(1, 4, False, 2**40)([[0]])[0]) for _ in range(20)
    }
    assert len(samples) == 20


@pytest.mark.parametrize(
    "clone", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy, copy.copy]
)
@pytest.mark.parametrize("classes", [50, 10**9])
def test_a_seeded_sampler_resumes_exactly(clone, classes):
    labels = np.random.default_rng(0).integers(0, classes, (300, 1))
    sampler = ow.ops.LearnedUnigramCandidateSampler(1, 20, True, classes, seed=3)
    sampler(labels)
    resumed = clone(sampler)
    assert type(resumed) is type(sampler)
    for _ in range(2):
        assert_same(resumed(labels), sampler(labels))


def test_an_unseeded_pickle_keeps_its_counts_and_draws_afresh():
    sampler = ow.ops.LearnedUnigramCandidateSampler(1, 50, False, 1000)
    sampler([[7]] * 1000)
    results = [each([[7]]) for each in (copy.copy(sampler), copy.copy(sampler), sampler)]
    assert len({result[0].tobytes() for result in results}) == 3
    assert [result[1].item() for result in results] == pytest.approx([50 * 1001 / 2000] * 3)


def test_results_and_stateless_objects_pickle():
    union = pickle.loads(pickle.dumps(ow.ops.DenseToDenseSetOperation("union")))
    assert pickle.loads(pickle.dumps(union([[1]], [[2]]))).result_values.tolist() == [1, 2]


@pytest.mark.parametrize("name", STORED)
def test_pickles_of_format_1_still_open(name):
    restored = pickle.loads(base64.b64decode(STORED[name]["pickle"]))
    result = restored([3] if name == "TruncatedNormal" else [[2]])
    assert_same([result] if name == "TruncatedNormal" else result, STORED[name]["next"], rtol=1e-6)


def test_damaged_state_is_refused():
    sampler = ow.ops.LearnedUnigramCandidateSampler(1, 2, True, 9, seed=1)
    sampler([[4]])
    restore, (version, *rest) = sampler.__reduce__()
    with pytest.raises(ow.InvalidArgumentError, match=r"format 3.*upgrade"):
        restore(version + 1, *rest)
    _, state = attrs_and_state(sampler)
    for damaged, message in (
        (state[:-1], "ends early"),
        (state + b"x", "longer"),
        (state[:24] + bytes([9]) + state[25:], "out of order or range"),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=message):
            restored_with(sampler, damaged)


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_no_flipped_bit_in_a_state_or_an_attribute_is_accepted(protocol):
    weights = np.float32([3, 1, 4])
    sampler = ow.ops.FixedUnigramCandidateSampler(1, 2, False, 3, unigrams=weights, seed=77)
    sampler([[1]])
    assert_same(pickle.loads(pickle.dumps(sampler, protocol))([[1]]), copy.copy(sampler)([[1]]))
    stored = pickle.dumps(sampler)
    for part in (attrs_and_state(sampler)[1], weights.tobytes(), bytes([77]) + b"\x8c\x05seed2"):
        start = stored.index(part)
        for at in range(start, start + (1 if b"seed2" in part else len(part))):
            damaged = stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :]
            with pytest.raises(ow.InvalidArgumentError, match="checksum"):
                pickle.loads(damaged)


@pytest.mark.parametrize("batch", [1, 6000])
@pytest.mark.parametrize("as_function", [False, True])
def test_eight_threads_lose_no_draw_and_no_count(batch, as_function):
    def sampler(op, classes):
        attrs = {"num_true": 1, "num_sampled": 3, "unique": False, "range_max": classes, "seed": 1}
        if as_function:
            return lambda labels: getattr(ow.raw_ops, op)(true_classes=labels, **attrs)
        return getattr(ow.ops, op)(**attrs)

    uniform, learned = (
        sampler("UniformCandidateSampler", 2**50),
        sampler("ThreadUnsafeUnigramCandidateSampler", 9),
    )
    labels = np.full((batch, 1), 4)

    def step(_):
        learned(labels)
        return tuple(uniform(labels)[0])

    with ThreadPoolExecutor(8) as pool:
        drawn = list(pool.map(step, range(800)))
    serial = ow.ops.UniformCandidateSampler(1, 3, False, 2**50, 1)
    assert sorted(drawn) == sorted(tuple(serial(labels)[0]) for _ in drawn)
    assert learned([[0]])[1].item() == pytest.approx(3 / (9 + 800 * batch), rel=1e-6)


def test_a_fork_while_other_threads_call():
    python(
        """
        import os, signal, threading, warnings
        warnings.simplefilter("ignore")
        labels = np.zeros((50_000, 1), np.int64)
        unseeded = ow.ops.LearnedUnigramCandidateSampler(1, 30_000, False, 10**9)
        def work():
            ow.ops.learned_unigram_candidate_sampler(labels, 1, 30_000, False, 10**6, seed=1)
            return unseeded(labels)[0]
        def loop():
            while not stop.is_set():
                work()
        stop, (reader, writer) = threading.Event(), os.pipe()
        threads = [threading.Thread(target=loop) for _ in range(3)]
        for thread in threads:
            thread.start()
        idle = ow.ops.UniformCandidateSampler(1, 1, False, 2**62)
        for _ in range(30):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                work()
                os.write(writer, idle([[0]])[0].tobytes())
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
        stop.set()
        assert len(set(np.frombuffer(os.read(reader, 240), np.int64))) == 30
        """,
        timeout=300,
    )


def test_a_long_call_lets_other_threads_run():
    python(
        """
        import sys, threading
        # So that only a call that releases the GIL can let the other thread in.
        sys.setswitchinterval(1000)
        sampler = ow.ops.UniformCandidateSampler(1, 3_000_000, True, 10**8)
        labels = np.zeros((1, 1), np.int64)
        sampler(labels)
        go, ran = threading.Event(), []
        threading.Thread(target=lambda: ran.append(go.wait())).start()
        go.set()
        assert any(sampler(labels) and ran for _ in range(50))
        """
    )


MEMORY = """
    import gc
    def resident():
        gc.collect()
        return int(open("/proc/self/statm").read().split()[1]) * 4096 / 2**20
    labels = np.zeros((4, 1), np.int64)
    def step(i):
        STEP
    for i in range(COUNT // 10):
        step(i)
    before = resident()
    for i in range(COUNT // 10, COUNT):
        step(i)
    assert resident() - before < 30, resident() - before
"""


FIXED = "ow.ops.fixed_unigram_candidate_sampler(labels, 1, 8, True, 10**6, {}, seed=i + 1)"
LEARNED_OBJECT = "ow.ops.LearnedUnigramCandidateSampler(1, 8, True, 10**5)"
FIXED_OBJECT = "ow.ops.FixedUnigramCandidateSampler(1, 8, True, 5000, unigrams=np.arange(5000) + i)"


@pytest.mark.parametrize(
    ("step", "count"),
    [
        ("ow.ops.log_uniform_candidate_sampler(labels, 1, 8, True, 1000)", 1_000_000),
        ("ow.ops.dense_to_dense_set_operation([['a', 'b']], [['c']], 'union')", 200_000),
        (FIXED.format("'words'"), 10_000),
        (FIXED.format("unigrams=np.ones(10**6, 'f')"), 300),
        (f"{LEARNED_OBJECT}(np.arange(2000)[:, None] * 50)", 10_000),
        (f"{FIXED_OBJECT}(labels)", 10_000),
        ("ow.ops.add_n([labels] * (i + 1))", 600),
        ("ow.ops.uniform_candidate_sampler(labels, 1, 8, True, 1000 + i)", 150_000),
        ("ow.ops.learned_unigram_candidate_sampler(labels, 1, 8, True, 10**6, i + 1)", 5000),
    ],
    ids=[
        "calls",
        "strings",
        "seeds with a file",
        "seeds with an array",
        "learned objects",
        "fixed objects",
        "list lengths",
        "unseeded attribute sets",
        "learned seeds",
    ],
)
def test_memory_stays_bounded(tmp_path, step, count):
    (tmp_path / "words").write_text("1\n" * 10**6)
    python(MEMORY.replace("STEP", step).replace("COUNT", str(count)), cwd=tmp_path)


def test_a_seeded_stream_outlasts_any_number_of_others():
    own = owned()
    assert shared() == own()
    for seed2 in range(1, 1500):
        shared(seed2=seed2)
    assert shared() == own()


def test_a_learned_sampler_takes_little_for_each_id_seen():
    python(
        MEMORY.partition("labels =")[0]
        + """sampler = ow.ops.LearnedUnigramCandidateSampler(1, 8, True, 2 * 10**9)
    ids = np.random.default_rng(0).integers(0, 2 * 10**9, (1000, 1000, 1))
    before = resident()
    for batch in ids:
        sampler(batch)
    assert (resident() - before) * 2**20 < 100 * ids.size
    """
    )


def test_the_state_of_function_calls_has_a_limit():
    python(
        """
        labels = np.arange(0, 10**6, 5)[:, None]
        def learn(seed):
            return ow.ops.learned_unigram_candidate_sampler(labels, 1, 1, True, 10**6, seed)
        def draw():
            return ow.ops.uniform_candidate_sampler([[0]], 1, 1, True, 2**60, 1)[0].item()
        expected = ow.ops.UniformCandidateSampler(1, 1, True, 2**60, 1)
        assert draw() == expected([[0]])[0]
        try:
            for seed in range(1, 2000):
                learn(seed)
        except ow.ResourceExhaustedError as error:
            assert "limit of 1024 MiB" in str(error) and "reset_state" in str(error)
        assert 50 < seed < 1999
        try:
            learn(1)
            raise AssertionError("counts went on growing")
        except ow.ResourceExhaustedError:
            pass
        assert draw() == expected([[0]])[0]
        ow.ops.LearnedUnigramCandidateSampler(1, 1, True, 10**6, 1)(labels)
        ow.reset_state()
        learn(seed)
        """,
        memory=4 << 30,
    )


def test_a_graph_does_not_keep_its_largest_intermediates():
    python(
        """
        g = ow.Graph()
        size = g.input("size", "int64", (1,))
        filled = ow.ops.fill(size, 1.0)
        run = g.compile([ow.ops.approximate_equal(ow.ops.add(filled, filled), filled)])
        run(size=[10**8])
        assert int(open("/proc/self/statm").read().split()[1]) * 4096 < 400 << 20
        """
    )


def test_a_long_call_on_small_tensors_lets_other_threads_run():
    python(
        """
        import sys, threading
        sys.setswitchinterval(1000)
        logits, lengths = np.zeros((40, 1, 30), "f"), np.int32([40])
        decode = ow.ops.CTCBeamSearchDecoder(20_000, 1)
        decode(logits, lengths)
        go, ran = threading.Event(), []
        threading.Thread(target=lambda: ran.append(go.wait())).start()
        go.set()
        assert any(decode(logits, lengths) and ran for _ in range(20))
        """
    )
