"""The 11 ops against live TensorFlow."""

import inspect

import numpy as np
import pytest
from opwright.codegen.names import snake_case

import opwright as ow
from helpers import assert_same
from op_specs import sets
from oracles.configurations import SAMPLERS, as_we_define_it, sampler_configuration

tf = pytest.importorskip("tensorflow")

ELEVEN = (*SAMPLERS, "ComputeAccidentalHits", *sets.SET_OPS, "SetSize")


@pytest.fixture(autouse=True)
def fresh_streams():
    tf.random.set_seed(None)


@pytest.mark.parametrize("op", ELEVEN)
def test_signature(op):
    def described(function):
        parameters = inspect.signature(function).parameters.values()
        return [
            (p.name, tuple(p.default) if isinstance(p.default, list) else p.default)
            for p in parameters
        ]

    theirs = getattr(tf.raw_ops, op).__wrapped__
    assert described(getattr(ow.ops, theirs.__name__)) == described(theirs)
    assert described(getattr(ow.raw_ops, op)) == described(theirs)


@pytest.mark.parametrize("op", SAMPLERS)
def test_samplers_call_after_call(op):
    for seed in range(100, 200):
        attrs, batches = sampler_configuration(op, seed)
        own = getattr(ow.ops, op)(**attrs)
        for labels in batches:
            theirs = getattr(tf.raw_ops, op)(true_classes=labels, **attrs)
            ours = getattr(ow.ops, snake_case(op))(labels, **attrs)
            assert ours._fields == theirs._fields
            assert_same(ours, as_we_define_it(theirs, attrs["unique"]), rtol=1e-5)
            assert_same(own(labels), ours)


@pytest.mark.parametrize("op", SAMPLERS[1:])
@pytest.mark.parametrize("unique", [False, True])
def test_large_samples_have_the_same_ids(op, unique):
    classes = 3_000_001
    attrs = {
        "num_true": 1,
        "num_sampled": 150_000,
        "unique": unique,
        "range_max": classes,
        "seed": 3,
    }
    if "Fixed" in op:
        attrs |= {"unigrams": (1e7 / np.arange(1, classes + 1)).tolist(), "distortion": 0.75}
    labels = np.random.default_rng(0).zipf(1.2, (70_000, 1)) % classes
    ours = getattr(ow.ops, op)(**attrs)
    theirs = tf.function(
        lambda: getattr(tf.raw_ops, op)(true_classes=labels, **attrs), autograph=False
    )
    for _ in range(3):
        np.testing.assert_array_equal(ours(labels)[0], theirs()[0])


def test_log_uniform_ids_for_the_widest_ranges():
    for classes in (2**40, 2**53 + 1, 2**62, 2**63 - 1):
        attrs = {
            "true_classes": [[0]],
            "num_true": 1,
            "num_sampled": 50_000,
            "unique": False,
            "range_max": classes,
            "seed": 1,
        }
        np.testing.assert_array_equal(
            ow.raw_ops.LogUniformCandidateSampler(**attrs)[0],
            tf.raw_ops.LogUniformCandidateSampler(**attrs)[0],
        )


def test_accidental_hits_of_unique_samples():
    rng = np.random.default_rng(0)
    for _ in range(200):
        classes, num_true = int(2 ** rng.uniform(1, 16)), int(rng.integers(1, 4))
        arguments = {
            "true_classes": rng.integers(-2, classes, (rng.integers(0, 3000), num_true)),
            "sampled_candidates": rng.permutation(classes)[: rng.integers(0, classes)] - 2,
            "num_true": num_true,
        }
        ours, theirs = (
            ow.raw_ops.ComputeAccidentalHits(**arguments),
            tf.raw_ops.ComputeAccidentalHits(**arguments),
        )
        assert ours._fields == theirs._fields
        assert_same(ours, theirs)


@pytest.mark.parametrize("op", [*sets.SET_OPS, "SetSize"])
@pytest.mark.parametrize("dtype", sets.DTYPES)
def test_set_ops(op, dtype):
    rng = np.random.default_rng(0)
    for _ in range(40):
        leading = tuple(rng.integers(0, 7, rng.integers(1, 4)))
        arguments = sets.random_call(
            rng, op, dtype, leading, (2 ** rng.uniform(-1, 8, 2)).astype(int)
        )
        arguments["validate_indices"] = bool(rng.integers(2))
        tensors = {
            name: tf.constant(value, "string" if value.dtype == object else None)
            if isinstance(value, np.ndarray)
            else value
            for name, value in arguments.items()
        }
        ours, theirs = getattr(ow.raw_ops, op)(**arguments), getattr(tf.raw_ops, op)(**tensors)
        if op == "SetSize":
            ours, theirs = [ours], [theirs]
        else:
            assert ours._fields == theirs._fields
        assert [part.dtype for part in ours] == [part.numpy().dtype for part in theirs]
        assert_same(ours, theirs)
