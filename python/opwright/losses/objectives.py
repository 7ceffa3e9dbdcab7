"""The losses and their gradients, written once over the array API.

The gradients are written out, because automatic differentiation would make several more passes over
the batch x num_sampled logits, and those passes are most of the cost. They work in place, with
the `out=` that NumPy and PyTorch add to the standard, since fresh pages cost as much again.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from .sample import Sample

# Rows are taken in bands of about this many logits, so that each pass finds them in the cache.
BAND = 1 << 19


class Outcome(NamedTuple):
    """Each row's loss, and its derivatives by the logits: `true`, and `sampled` times `scale`."""

    loss: Any
    true: Any
    sampled: Any
    scale: Any


# Takes the namespace, and the true and the sampled logits, which it may overwrite.
Objective = Callable[[Any, Any, Any], Outcome]


def softmax(xp: Any, true: Any, sampled: Any) -> Outcome:
    peak = xp.maximum(xp.max(true, axis=1, keepdims=True), xp.max(sampled, axis=1, keepdims=True))
    true -= peak
    sampled -= peak
    true_odds, sampled_odds = xp.exp(true), xp.exp(sampled, out=sampled)
    total = xp.sum(true_odds, axis=1, keepdims=True) + xp.sum(sampled_odds, axis=1, keepdims=True)
    loss = xp.log(total[:, 0]) - xp.sum(true, axis=1) / true.shape[1]
    return Outcome(loss, true_odds / total - 1 / true.shape[1], sampled_odds, 1 / total)


def noise_contrastive(xp: Any, true: Any, sampled: Any) -> Outcome:
    def softplus(logits: Any) -> Any:
        below = xp.abs(logits)
        below *= -1
        result = xp.exp(below)
        xp.log1p(result, out=result)
        # Adds max(logits, 0).
        below -= logits
        below *= 0.5
        result -= below
        return result

    true_costs, sampled_costs = softplus(true), softplus(sampled)
    loss = xp.sum(true_costs - true / true.shape[1], axis=1) + xp.sum(sampled_costs, axis=1)
    sampled -= sampled_costs
    xp.exp(sampled, out=sampled)
    true_slopes = xp.exp(true - true_costs) - 1 / true.shape[1]
    return Outcome(loss, true_slopes, sampled, xp.ones_like(loss[:, None]))


def evaluate(
    xp: Any, objective: Objective, sample: Sample, weights: Any, biases: Any, inputs: Any
) -> tuple[Any, tuple[Any, ...]]:
    """Each row's loss, and the arrays that `gradients` takes.

    `weights` and `biases` are those of the sample's ids, in order.
    """
    batch, width = inputs.shape
    labels = batch * sample.num_true
    true_weights = xp.reshape(weights[:labels], (batch, sample.num_true, width))
    sampled_weights = weights[labels:]
    offsets = biases - xp.asarray(sample.log_counts, device=inputs.device)
    true = xp.sum(true_weights * inputs[:, None, :], axis=2)
    true += xp.reshape(offsets[:labels], true.shape)

    height = max(BAND // max(len(sampled_weights), 1), 64)
    outcomes = []
    for first in range(0, max(batch, 1), height):
        band = slice(first, first + height)
        sampled = inputs[band] @ sampled_weights.T
        sampled += offsets[labels:]
        if hits := sample.hits_in(band):
            rows, positions = (xp.asarray(part, device=inputs.device) for part in hits)
            # Finite, and far enough from the limit that subtracting a logit keeps it so.
            sampled[rows, positions] = xp.finfo(sampled.dtype).min / 4
        outcomes.append(objective(xp, true[band], sampled))
    losses, true_slopes, bands, scales = zip(*outcomes, strict=True)
    loss, true, scale = (
        xp.concat(x) if len(x) > 1 else x[0] for x in (losses, true_slopes, scales)
    )
    return loss, (inputs, true_weights, sampled_weights, true, scale, *bands)


def gradients(xp: Any, kept: tuple[Any, ...], upstream: Any) -> tuple[Any, Any, Any]:
    """By the weights, the biases and the inputs."""
    inputs, true_weights, sampled_weights, true, scale, *bands = kept
    true, scale = true * upstream[:, None], scale * upstream[:, None]
    of_inputs = xp.sum(true[:, :, None] * true_weights, axis=1)
    of_weights = of_biases = end = 0
    for slopes in bands:
        band = slice(end, end := end + len(slopes))
        of_inputs[band] += (slopes @ sampled_weights) * scale[band]
        of_weights += slopes.T @ (inputs[band] * scale[band])
        of_biases += scale[band, 0] @ slopes
    labels = true.shape[0] * true.shape[1]
    of_true = xp.reshape(true[:, :, None] * inputs[:, None, :], (labels, inputs.shape[1]))
    return (
        xp.concat((of_true, of_weights)),
        xp.concat((xp.reshape(true, (labels,)), of_biases)),
        of_inputs,
    )
