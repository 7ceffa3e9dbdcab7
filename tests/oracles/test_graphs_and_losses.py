"""Exported graphs in TensorFlow, and the losses against tf.nn."""

import numpy as np
import pytest

import opwright as ow
from helpers import assert_same

tf = pytest.importorskip("tensorflow")


def test_tensorflow_runs_an_exported_graph_as_we_do(tmp_path):
    (tmp_path / "words.csv").write_text(
        "word,count\n" + "".join(f"w{i},{i + 1}\n" for i in range(50))
    )
    g = ow.Graph()
    ids = g.input("ids", "int64", (None, 2))
    fixed = ow.ops.fixed_unigram_candidate_sampler(
        ids, 2, 5, True, 50, tmp_path / "words.csv", 0.75, seed=1
    )
    learned = ow.ops.learned_unigram_candidate_sampler(ids, 2, 4, False, 50, seed=1, name="rows")
    hits = ow.ops.compute_accidental_hits(ids, fixed[0], 2)
    union = ow.ops.dense_to_dense_set_operation(ids, ow.ops.add_n([ids, ids, ids]), "UNION")
    words = ow.ops.dense_to_dense_set_operation(g.constant([["b", "a"]]), [["a", "c"]], "a-b")
    scaled = ow.ops.squeeze(ow.ops.mul(ow.ops.cast(ids, "float32"), [[[0.5, 2.0]]]), [0])
    outputs = {
        "rows": hits.indices,
        "fixed": fixed[0],
        "counts": fixed[1],
        "learned": learned[0],
        "union": union[1],
        "words": words[1],
        "scaled": scaled,
    }
    g.export_graphdef(tmp_path / "model.pb", outputs)
    run = g.compile(outputs.values())
    (tmp_path / "words.csv").unlink()

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(
            tf.compat.v1.GraphDef.FromString((tmp_path / "model.pb").read_bytes()), name=""
        )
        for batch in (3, 40, 1, 40):
            labels = np.random.default_rng(batch).integers(0, 50, (batch, 2))
            theirs = session.run([f"{name}:0" for name in outputs], {"ids:0": labels})
            assert_same(run(ids=labels), theirs, rtol=1e-5)


@pytest.mark.parametrize("loss", ["sampled_softmax_loss", "nce_loss"])
@pytest.mark.parametrize("num_true", [1, 3])
@pytest.mark.parametrize("remove_hits", [False, True])
def test_values_and_gradients(loss, num_true, remove_hits):
    torch = pytest.importorskip("torch")
    rng = np.random.default_rng(num_true)
    weights, biases, inputs, upstream = (
        rng.standard_normal(shape, np.float32) for shape in ((40, 7), 40, (16, 7), 16)
    )
    labels = rng.integers(0, 40, (16, num_true))
    sample = ow.ops.log_uniform_candidate_sampler(labels, num_true, 12, True, 40, seed=5)
    settings = {
        "num_sampled": 12,
        "num_classes": 40,
        "num_true": num_true,
        "sampled_values": tuple(sample),
        "remove_accidental_hits": remove_hits,
    }

    variables = [tf.Variable(array) for array in (weights, biases, inputs)]
    with tf.GradientTape() as tape:
        theirs = getattr(tf.nn, loss)(*variables[:2], labels, variables[2], **settings)
    expected = [
        tf.convert_to_tensor(each)
        for each in tape.gradient(theirs, variables, tf.constant(upstream))
    ]

    assert_same(
        [getattr(ow.losses, loss)(weights, biases, labels, inputs, **settings)],
        [theirs],
        1e-5,
        1e-5,
    )
    for sparse in (False, True):
        tensors = [torch.tensor(array, requires_grad=True) for array in (weights, biases, inputs)]
        ours = getattr(ow.losses, loss)(
            *tensors[:2], torch.tensor(labels), tensors[2], **settings, sparse_grad=sparse
        )
        ours.backward(torch.tensor(upstream))
        assert [tensor.grad.is_sparse for tensor in tensors] == [sparse, sparse, False]
        assert_same(
            [ours.detach(), *(tensor.grad.to_dense() for tensor in tensors)],
            [theirs, *expected],
            1e-5,
            1e-5,
        )


def test_a_seed_selects_tensorflows_sample():
    tf.random.set_seed(None)
    rng = np.random.default_rng(0)
    weights, biases, inputs = (
        rng.standard_normal(shape, np.float32) for shape in ((90, 4), 90, (5, 4))
    )
    arguments = weights, biases, rng.integers(0, 90, (5, 1)), inputs, 20, 90
    for _ in range(3):
        assert_same(
            [ow.losses.sampled_softmax_loss(*arguments, seed=11)],
            [tf.nn.sampled_softmax_loss(*arguments, seed=11)],
            1e-5,
            1e-5,
        )
