"""The losses and their gradients, written once over the array API.

The gradients are written out, because automatic differentiation would make several more passes over
the batch x num_sampled logits, and those passes are most of the cost.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from .sample import Sample


class Slopes(NamedTuple):
    """A loss's derivatives by the logits. Those of the sample are `sampled` times `scale`."""

    true: Any
    sampled: Any
    scale: Any


# From the true and the sampled logits, which it may overwrite, to each row's loss and its slopes.
Objective = Callable[[Any, Any, Any], tuple[Any, Callable[[], Slopes]]]


def softmax(xp: Any, true: Any, sampled: Any) -> tuple[Any, Callable[[], Slopes]]:
    peak = xp.maximum(xp.max(true, axis=1, keepdims=True), xp.max(sampled, axis=1, keepdims=True))
    true -= peak
    sampled -= peak
    true_odds, sampled_odds = xp.exp(true), xp.exp(sampled)
    total = xp.sum(true_odds, axis=1, keepdims=True) + xp.sum(sampled_odds, axis=1, keepdims=True)
    loss = xp.log(total[:, 0]) - xp.mean(true, axis=1)
    return loss, lambda: Slopes(true_odds / total - 1 / true.shape[1], sampled_odds, 1 / total)


def noise_contrastive(xp: Any, true: Any, sampled: Any) -> tuple[Any, Callable[[], Slopes]]:
    def softplus(logits: Any) -> Any:
        magnitude = xp.abs(logits)
        result = xp.log1p(xp.exp(-magnitude))
        # max(logits, 0), in place.
        magnitude += logits
        magnitude *= 0.5
        result += magnitude
        return result

    true_costs, sampled_costs = softplus(true), softplus(sampled)
    loss = xp.sum(true_costs, axis=1) - xp.mean(true, axis=1) + xp.sum(sampled_costs, axis=1)
    sampled -= sampled_costs
    return loss, lambda: Slopes(xp.exp(true - true_costs) - 1 / true.shape[1], xp.exp(sampled), 1)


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
        sampled = inputs @ self.sampled_weights.T
        sampled += offsets[labels:]
        if sample.hits is not None:
            rows, positions = (xp.asarray(part, device=inputs.device) for part in sample.hits)
            # Finite, and far enough from the limit that subtracting a logit keeps it so.
            sampled[rows, positions] = xp.finfo(sampled.dtype).min / 4
        self.loss, self._slopes = objective(xp, true, sampled)

    def gradients(self, upstream: Any) -> tuple[Any, Any, Any]:
        """By the weights, the biases and the inputs."""
        xp, inputs, slopes = self.xp, self.inputs, self._slopes()
        true, scale = slopes.true * upstream[:, None], slopes.scale * upstream[:, None]
        of_inputs = slopes.sampled @ self.sampled_weights
        of_inputs *= scale
        of_inputs += xp.sum(true[:, :, None] * self.true_weights, axis=1)
        of_true_weights = xp.reshape(
            true[:, :, None] * inputs[:, None, :], (true.shape[0] * true.shape[1], inputs.shape[1])
        )
        of_weights = xp.concat((of_true_weights, slopes.sampled.T @ (inputs * scale)))
        of_biases = xp.concat((xp.reshape(true, (-1,)), scale[:, 0] @ slopes.sampled))
        return of_weights, of_biases, of_inputs
