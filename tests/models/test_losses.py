import numpy as np
import pytest
from scipy import special

import opwright as ow

LOSSES = [ow.losses.sampled_softmax_loss, ow.losses.nce_loss]


def model(dtype=np.float32, classes=4, batch=3):
    rng = np.random.default_rng(0)
    return [
        rng.standard_normal(shape).astype(dtype) for shape in ((classes, 5), classes, (batch, 5))
    ]


def test_with_every_class_sampled_they_are_the_full_losses():
    weights, biases, inputs = model(np.float64)
    labels = np.array([[0], [3], [1]])
    arguments = (
        weights,
        biases,
        labels,
        inputs,
        4,
        4,
        1,
        ow.ops.all_candidate_sampler(labels, 1, 4, True),
        True,
    )
    logits, is_label = inputs @ weights.T + biases, np.arange(4) == labels
    np.testing.assert_allclose(
        LOSSES[0](*arguments), -special.log_softmax(logits, axis=1)[is_label]
    )
    np.testing.assert_allclose(
        LOSSES[1](*arguments), -special.log_expit(np.where(is_label, logits, -logits)).sum(axis=1)
    )


def test_every_copy_of_a_label_in_the_sample_is_removed():
    weights, biases, inputs = model(batch=1)
    assert (
        LOSSES[0](
            weights, biases, [[0]], inputs, 2, 4, sampled_values=([0, 0], [[1.0]], [1.0, 1.0])
        )
        == 0
    )


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_finite_loss_in_every_float_type(loss, dtype):
    weights, biases, inputs = model(dtype)
    result = loss(weights * 50, biases, [0, 1, 2], inputs, 4, 4, remove_accidental_hits=True)
    assert result.dtype == dtype
    assert np.isfinite(result).all()


@pytest.mark.parametrize("loss", LOSSES)
def test_refusals(loss):
    weights, biases, inputs = model()
    labels = [[1], [0], [2]]
    sample = ow.ops.fixed_unigram_candidate_sampler(
        labels, 1, 2, True, 4, unigrams=[3, 2, 1], num_reserved_ids=1
    )
    assert sample.true_expected_count[1] == 0
    good = {
        "weights": weights,
        "biases": biases,
        "labels": labels,
        "inputs": inputs,
        "num_sampled": 2,
        "num_classes": 4,
    }
    for change, message in (
        ({"sampled_values": sample}, "label 0 in row 1 has an expected count of 0"),
        (
            {"sampled_values": sample, "labels": [[-1], [1], [1]]},
            r"label -1 in row 0 is outside \[0, 4\)",
        ),
        ({"sampled_values": sample, "num_sampled": 3}, "sampled_values have the shapes"),
        ({"labels": [[4], [1], [1]]}, "is 4, outside"),
        ({"labels": [[1, 1]] * 3}, r"labels has shape \[3, 2\]"),
        ({"weights": weights.T}, "have the shapes"),
        ({"inputs": inputs.astype(int)}, "float dtype"),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=message):
            loss(**good | change)
