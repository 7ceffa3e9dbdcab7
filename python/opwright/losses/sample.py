"""The classes that one step of a sampled loss looks at. This part is NumPy for every caller."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from .. import ops
from ..errors import InvalidArgumentError
from ..runtime import arrays
from ..runtime.dtypes import Array

# How TensorFlow turns an op's seed into a pair when no global seed is set.
_DEFAULT_GRAPH_SEED = 87654321
_SEED_MODULUS = 2**31 - 1


class Sample(NamedTuple):
    # The labels row by row, and then the sampled ids.
    ids: Array
    log_counts: Array
    num_true: int
    # The rows and the sample's positions at which a sampled id is also a label.
    hits: tuple[Array, Array] | None

    def hits_in(self, rows: slice) -> tuple[Array, Array] | None:
        """With rows counted from the first of these."""
        if self.hits is None:
            return None
        first, end = self.hits[0].searchsorted((rows.start, rows.stop))
        return self.hits[0][first:end] - rows.start, self.hits[1][first:end]


def _on_host(loss: str, name: str, value: Any, dtype: str) -> Array:
    try:
        given = arrays.read(value.detach().cpu() if hasattr(value, "detach") else value)
        # A count is only an estimate, so it may round.
        return arrays.convert(given._replace(typed=False), dtype)
    except ValueError as error:
        raise InvalidArgumentError(f"{loss}: {name} {error}") from None


def read_labels(loss: str, given: Any, num_true: int) -> Array:
    labels = _on_host(loss, "labels", given, "int64")
    if labels.ndim == 1 and num_true == 1:
        labels = labels[:, None]
    if labels.ndim != 2 or labels.shape[1] != num_true or num_true < 1:
        raise InvalidArgumentError(
            f"{loss}: labels has shape {list(labels.shape)}, but must be [batch, {num_true}]"
        )
    return labels


def draw(
    loss: str,
    labels: Array,
    num_sampled: int,
    num_classes: int,
    sampled_values: Any,
    remove_accidental_hits: bool,
    seed: int | None,
) -> Sample:
    num_true = labels.shape[1]
    is_given = sampled_values is not None
    if not is_given:
        seeds = (0, 0) if seed is None else (_DEFAULT_GRAPH_SEED, seed % _SEED_MODULUS)
        sampled_values = ops.log_uniform_candidate_sampler(
            labels, num_true, num_sampled, True, num_classes, *seeds
        )
    elif not isinstance(sampled_values, Collection) or len(sampled_values) != 3:
        raise InvalidArgumentError(f"{loss}: sampled_values must be the three outputs of a sampler")
    else:
        dtypes = ("int64", "float32", "float32")
        sampled_values = [
            _on_host(loss, "sampled_values", *pair)
            for pair in zip(sampled_values, dtypes, strict=True)
        ]
        shapes = [list(part.shape) for part in sampled_values]
        if shapes != (expected := [[num_sampled], list(labels.shape), [num_sampled]]):
            raise InvalidArgumentError(
                f"{loss}: sampled_values have the shapes {shapes}, but must be {expected}"
            )
    sampled, label_counts, sampled_counts = sampled_values
    ids = np.concatenate((labels.ravel(), sampled))
    counts = np.concatenate((label_counts.ravel(), sampled_counts))
    if is_given and not (valid := (ids >= 0) & (ids < num_classes) & (counts > 0)).all():
        at = int(valid.argmin())
        role = (
            f"label {ids[at]} in row {at // num_true}"
            if at < labels.size
            else f"sampled id {ids[at]}"
        )
        if not 0 <= ids[at] < num_classes:
            raise InvalidArgumentError(f"{loss}: {role} is outside [0, {num_classes})")
        raise InvalidArgumentError(
            f"{loss}: {role} has an expected count of {counts[at]}, so its loss is undefined; the "
            "sampler never draws a reserved id or one of weight 0"
        )
    hits = (
        ops.compute_accidental_hits(labels, sampled, num_true)[:2]
        if remove_accidental_hits
        else None
    )
    return Sample(ids, np.log(counts), num_true, hits)
