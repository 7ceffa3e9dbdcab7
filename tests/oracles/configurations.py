"""Random sampler configurations in which TensorFlow is right, so that we must equal it."""

import numpy as np

from op_specs.samplers import DISTRIBUTIONS

SAMPLERS = ("AllCandidateSampler", *DISTRIBUTIONS)


def sampler_configuration(op, seed):
    """The attributes, and the labels of four successive calls."""
    rng = np.random.default_rng(seed)
    widest = {"Uniform": 62, "LogUnif": 28}.get(op[:7], 17)
    classes = int(2 ** (rng.random() * widest)) + 1
    unique = bool(rng.integers(2))
    sampled = min(int(2 ** (rng.random() * 14)), max(classes // 2, 1) if unique else 2**14)
    attrs = {"num_true": int(rng.integers(1, 4)), "num_sampled": sampled, "unique": unique}
    attrs |= {"seed": int(rng.integers(-(2**63), 2**63)), "seed2": int(rng.integers(-2, 3))}
    if op == "AllCandidateSampler":
        classes = sampled
    else:
        attrs["range_max"] = classes
    if op == "FixedUnigramCandidateSampler":
        # Few enough, and near enough to whole, that TensorFlow's float32 total stays accurate.
        classes = attrs["range_max"] = min(classes, 3000)
        attrs["num_sampled"] = min(sampled, max(classes // 4, 1)) if unique else sampled
        shards = int(rng.choice([1, 1, 3]))
        reserved = int(rng.integers(0, classes // 2)) if shards == 1 else 0
        attrs |= {
            "num_shards": shards,
            "shard": int(rng.integers(shards)),
            "num_reserved_ids": reserved,
        }
        attrs["unigrams"] = (
            rng.integers(1, 1000, classes * shards - reserved).astype(float).tolist()
        )
        attrs["distortion"] = float(rng.choice([1, 0.75, 0, -0.5]))
    shapes = [(rng.integers(0, 200), attrs["num_true"]) for _ in range(4)]
    return attrs, [(rng.random(shape) ** 3 * (classes - 1)).astype(np.int64) for shape in shapes]


def as_we_define_it(result, unique):
    """With `unique` a count is a probability, which we cap at 1."""
    ids, *counts = map(np.asarray, result)
    return ids, *(np.minimum(count, 1) if unique else count for count in counts)
