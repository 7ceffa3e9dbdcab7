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
    return Outcome(loss, xp.exp(true - true_costs) - 1 / true.shape[1], sampled, 1)


class Evaluation:
    """One loss on one batch. `weights` and `biases` are those of the sample's ids, in order."""

    def __init__(
        self, xp: Any, objective: Objective, sample: Sample, weights: Any, biases: Any, inputs: Any
    ) -> None:
        self.xp, self.inputs = xp, inputs
        batch, width = inputs.shape
        labels = batch * sample.num_true
        self.true_weights = xp.reshape(weights[:labels], (batch, sample.num_true, width))
        self.sampled_weights = weights[labels:]
        offsets = biases - xp.asarray(sample.log_counts, device=inputs.device)
        true = xp.sum(self.true_weights * inputs[:, None, :], axis=2)
        true += xp.reshape(offsets[:labels], true.shape)

        height = max(BAND // max(len(self.sampled_weights), 1), 64)
        self.bands = [slice(first, first + height) for first in range(0, max(batch, 1), height)]
        self.outcomes = []
        for band in self.bands:
            sampled = inputs[band] @ self.sampled_weights.T
            sampled += offsets[labels:]
            if hits := sample.hits_in(band):
                rows, positions = (xp.asarray(part, device=inputs.device) for part in hits)
                # Finite, and far enough from the limit that subtracting a logit keeps it so.
                sampled[rows, positions] = xp.finfo(sampled.dtype).min / 4
            self.outcomes.append(objective(xp, true[band], sampled))
        self.loss = xp.concat([outcome.loss for outcome in self.outcomes])

    def gradients(self, upstream: Any) -> tuple[Any, Any, Any]:
        """By the weights, the biases and the inputs."""
        xp, inputs, upstream = self.xp, self.inputs, upstream[:, None]
        true = xp.concat([outcome.true for outcome in self.outcomes]) * upstream
        of_inputs = xp.sum(true[:, :, None] * self.true_weights, axis=1)
        of_weights = of_biases = 0
        for band, outcome in zip(self.bands, self.outcomes, strict=True):
            scale = outcome.scale * upstream[band]
            of_inputs[band] += (outcome.sampled @ self.sampled_weights) * scale
            of_weights += outcome.sampled.T @ (inputs[band] * scale)
            of_biases += scale[:, 0] @ outcome.sampled
        labels = true.shape[0] * true.shape[1]
        of_true = xp.reshape(true[:, :, None] * inputs[:, None, :], (labels, inputs.shape[1]))
        return (
            xp.concat((of_true, of_weights)),
            xp.concat((xp.reshape(true, (labels,)), of_biases)),
            of_inputs,
        )
