import contextlib
import gc
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright as ow
from helpers import assert_same, cli, exported

ops = ow.ops


@pytest.fixture
def g():
    return ow.Graph()


@pytest.fixture
def ids(g):
    return g.input("ids", "int64", (None, 1))


def test_a_graph_equals_the_eager_calls(g, ids):
    def model(labels):
        sample = ops.learned_unigram_candidate_sampler(labels, 1, 8, True, 30, seed=1)[0]
        hits = ops.compute_accidental_hits(labels, sample, 1)
        return [
            hits.indices,
            hits.ids,
            ops.dense_to_dense_set_operation(labels, ops.mul(labels, 2), "union")[1],
        ]

    run = g.compile(model(ids))
    for batch in (3, 50_000, 0, 7):
        labels = np.arange(batch)[:, None] % 30
        assert_same(run(ids=labels), model(labels))


def test_shapes_and_bounds_flow_through(g):
    labels = g.input("labels", "int64", (None, 2), max_shape=(10, 2))
    hits = ops.compute_accidental_hits(labels, [1, 2, 3], 2, name="hits")
    assert (hits.ids.name, hits.ids.dtype, hits.ids.shape, hits.ids.max_shape) == (
        "hits:1",
        "int64",
        (None,),
        (60,),
    )
    assert ops.cast(hits.ids, "float32").max_shape == (60,)
    assert ops.fill(g.constant([2, 3]), 0.5).shape == (2, 3)
    with pytest.raises(
        ow.InvalidArgumentError, match=r"'labels' has shape \[11, 2\].*at most \[10, 2\]"
    ):
        g.compile(hits)(labels=np.zeros((11, 2), int))


def test_a_mistake_is_reported_where_it_is_made(g, ids):
    for call, text in (
        (lambda: ops.uniform_candidate_sampler(ids, 2, 8, True, 100), "num_true = 2"),
        (
            lambda: ops.uniform_candidate_sampler(ops.cast(ids, "int32"), 1, 8, True, 100),
            "is int32, but must be int64",
        ),
        (lambda: ops.add(ids, ow.Graph().input("x", "int64")), "not a value of this graph"),
        (lambda: ops.identity(ids, name="ids"), "already has a node named 'ids'"),
        (lambda: ops.identity(ids, name="a b"), "cannot name a node"),
        (lambda: g.compile([np.ones(1)]), "not a value of this graph"),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=text):
            call()


def test_a_bad_feed_or_a_failing_node_is_named(g, ids):
    run = g.compile([ops.uniform_candidate_sampler(ids, 1, 1, True, 5, name="negatives")[0]])
    for feeds, text in (
        ({}, "'ids' was not fed"),
        ({"idz": [[1]]}, "no input 'idz' .did you mean 'ids'"),
        ({"ids": [[1.5]]}, "graph input 'ids' is float64"),
        ({"ids": [1]}, r"graph input 'ids' has shape \[1\]"),
        ({"ids": [[9]]}, "node 'negatives': UniformCandidateSampler: labels_in_range"),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=text):
            run(**feeds)
    assert run(ids=[[1]])[0].shape == (1,)


def test_each_node_owns_its_state_and_pruned_nodes_do_not_run(g, ids):
    first, second = (
        ops.uniform_candidate_sampler(ids, 1, 4, False, 2**40, seed=1)[0] for _ in range(2)
    )
    ops.identity(g.input("unused", "bool"))
    reference = ops.UniformCandidateSampler(1, 4, False, 2**40, seed=1)
    stream = [reference([[0]])[0] for _ in range(3)]
    assert_same(g.compile([first])(ids=[[0]]), stream[:1])
    ow.reset_state()
    assert_same(g.compile([first, second])(ids=[[0]], unused=True), [stream[1], stream[0]])


def test_an_op_objects_node_starts_from_what_it_learned(g, ids):
    sampler = ops.LearnedUnigramCandidateSampler(1, 9, False, 5, seed=1)
    sampler([[2]] * 50)
    assert_same(g.compile(sampler(ids))(ids=[[2]]), sampler([[2]]))


@pytest.mark.parametrize("size", [2, 100_000])
def test_returned_arrays_are_never_reused(g, size):
    x, step = g.input("x", "float32", (None,)), np.ones(1, np.float32)
    constant, total = g.constant(step), x
    for _ in range(20):
        total = ops.add(total, step)
    step[0] = 99
    run = g.compile([total, total, x, constant, ops.mul(total, x)])
    feeds = [np.full(size + n, n, np.float32) for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda feed: run(x=feed), feeds))
    for n, (feed, result) in enumerate(zip(feeds, results, strict=True)):
        assert [set(array) for array in result] == [{n + 20}, {n + 20}, {n}, {1}, {(n + 20) * n}]
        assert not np.shares_memory(result[0], result[1])
        assert not np.shares_memory(result[2], feed)


def test_strings_and_sets_in_a_graph(g):
    union = ow.sets.union(g.input("words", "string", (None, None)), [["b"]])
    values, sizes = g.compile([union.values, ow.sets.size(union)])(words=[["c", "a"]])
    assert (values.tolist(), sizes.tolist()) == ([b"a", b"b", b"c"], [3])


def test_export_inlines_the_vocabulary_and_uses_a_packages_names(g, ids, tmp_path):
    (tmp_path / "words").write_text("a 3\nb 4\n")
    outputs = {
        "out": ops.fixed_unigram_candidate_sampler(
            ids, 1, 1, True, 2, tmp_path / "words", name="draw"
        )[2]
    }
    nodes = exported(g, tmp_path, outputs)
    attrs = {entry.key: entry.value for entry in nodes["draw"].attr}
    assert (nodes["draw"].op, attrs["vocab_file"].s, attrs["unigrams"].list.f) == (
        "FixedUnigramCandidateSampler",
        b"",
        [3, 4],
    )
    assert nodes["out"].input == ["draw:2"]

    cli("package", "--source-only", "-o", "tree", cwd=tmp_path)
    name = exported(g, tmp_path, outputs, package=tmp_path / "tree")["draw"].op
    assert name == "OpwrightFixedUnigramCandidateSampler"
    assert name in json.loads(
        (tmp_path / "tree" / "op_proto" / "cust_aicpu_kernel.json").read_text()
    )


def test_equal_nodes_keep_a_stream_each_and_are_exported(g, ids, tmp_path):
    a, b = (ops.uniform_candidate_sampler(ids, 1, 4, True, 2**40, 1)[0] for _ in range(2))
    first, second = g.compile([a, b])(ids=[[0]])
    assert first.tolist() == second.tolist()
    assert len(exported(g, tmp_path, {"a": a, "b": b})) == 5


def test_an_export_holds_the_counts_that_the_graph_was_made_with(g, ids, tmp_path):
    words = tmp_path / "words"
    words.write_text("a,3\nb,4\n")
    sample = ops.fixed_unigram_candidate_sampler(ids, 1, 1, True, 2, words, name="draw")
    for change in (lambda: words.write_text("a,9\nb,1\n"), words.unlink):
        change()
        attrs = exported(g, tmp_path, {"out": sample[0]})["draw"].attr
        assert next(each.value.list.f for each in attrs if each.key == "unigrams") == [3, 4]


@pytest.mark.parametrize(
    ("op", "seed", "keeps_anything"),
    [("Uniform", 1, True), ("LearnedUnigram", 0, True), ("Uniform", 0, False)],
)
def test_an_export_drops_no_stream_and_no_counts(g, ids, tmp_path, op, seed, keeps_anything):
    sampler = getattr(ops, f"{op}CandidateSampler")(1, 1, True, 5, seed)
    new = sampler(ids)[0]
    g.compile([new])(ids=[[1]])
    assert exported(g, tmp_path, {"out": new})
    sampler([[1]])
    refusal = pytest.raises(ow.InvalidArgumentError, match="used op object")
    with refusal if keeps_anything else contextlib.nullcontext():
        exported(g, tmp_path, {"out": sampler(ids)[0]})


def test_an_export_replaces_only_a_graph(g, ids, tmp_path):
    cli("export", "--oplist", "model.pb", cwd=tmp_path)
    for content in ((tmp_path / "model.pb").read_bytes(), b"notes\n", b"\n\x03abc"):
        (tmp_path / "model.pb").write_bytes(content)
        with pytest.raises(FileExistsError, match="is not a GraphDef"):
            exported(g, tmp_path, {"out": ids})
        assert (tmp_path / "model.pb").read_bytes() == content


def test_a_dropped_graph_frees_its_constants_at_once():
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(5):
            graph = ow.Graph()
            total = ops.add(graph.input("x", "float64", ()), np.zeros(500_000))
            sampler = ops.UniformCandidateSampler(1, 1, True, 5)
            graph.compile([total, sampler(graph.constant([[1]], "int64"))[0]])(x=1)
        del graph, total
        assert tracemalloc.get_traced_memory()[0] < 1_000_000
    finally:
        tracemalloc.stop()
        gc.enable()


@pytest.mark.parametrize("size", [2, 50_000])
def test_threads_share_a_compiled_graph_and_its_state(size):
    g = ow.Graph()
    x = g.input("x", "int64", (None, 1))
    run = g.compile(
        [ops.uniform_candidate_sampler(x, 1, 1, False, 2**50, 1)[0], ops.add(ops.add(x, x), x)]
    )

    def step(n):
        sample, tripled = run(x=np.full((size, 1), n))
        assert (tripled == 3 * n).all()
        return sample.item()

    with ThreadPoolExecutor(8) as pool:
        drawn = list(pool.map(step, range(200)))
    serial = ops.UniformCandidateSampler(1, 1, False, 2**50, 1)
    assert sorted(drawn) == sorted(serial([[0]])[0].item() for _ in drawn)
    with pytest.raises(ow.InvalidArgumentError, match="by name; its inputs are: x"):
        run([[1]])
