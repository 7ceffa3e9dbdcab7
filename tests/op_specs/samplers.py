import collections
import math
from functools import partial

import numpy as np

from opwright.testing import OpSpec

from .philox import Words


class Uniform:
    def __init__(self, range_max):
        self.range = range_max

    def draw(self, words):
        return words.below(self.range, 64)

    def probability(self, id):
        return 1 / self.range

    def learn(self, labels):
        pass


class LogUniform(Uniform):
    def draw(self, words):
        return (int(math.exp(words.unit64() * math.log1p(self.range))) - 1) % self.range

    def probability(self, id):
        return math.log1p(1 / (id + 1)) / math.log1p(self.range)


class Learned:
    def __init__(self, range_max):
        self.seen, self.total = collections.Counter(), range_max

    def draw(self, words):
        position = words.below(self.total, 32 if self.total < 2**32 else 64)
        for id, times in sorted(self.seen.items()):
            if position <= id + times:
                return min(position, id)
            position -= times
        return position

    def probability(self, id):
        return (self.seen[id] + 1) / self.total

    def learn(self, labels):
        self.seen.update(labels)
        self.total += len(labels)


class Fixed(Uniform):
    def __init__(
        self,
        range_max,
        unigrams,
        vocab_file="",
        distortion=1.0,
        num_reserved_ids=0,
        num_shards=1,
        shard=0,
    ):
        # Through float64 and back, which rounds as powf does but for one weight in thousands.
        powered = (np.float32(unigrams).astype(float) ** float(np.float32(distortion))).astype(
            np.float32
        )
        weights = np.concatenate([np.zeros(num_reserved_ids, np.float32), powered])[
            shard::num_shards
        ]
        self.range, self.weights, self.sum = range_max, weights.tolist(), sum(weights.tolist())
        heights = [float(weight * np.float32(range_max)) / self.sum for weight in weights]
        small = [id for id, height in enumerate(heights) if height < 1]
        large = [id for id, height in enumerate(heights) if height >= 1]
        self.columns = {}
        while small and large:
            low, high = small.pop(), large.pop()
            self.columns[low] = float(np.float32(heights[low])), high
            heights[high] -= 1 - heights[low]
            (small if heights[high] < 1 else large).append(high)

    def draw(self, words):
        level, id = words.unit32(), words.below(self.range, 32)
        cut, alias = self.columns.get(id, (1, id))
        return id if level < cut else alias

    def probability(self, id):
        return self.weights[id] / self.sum


DISTRIBUTIONS = {
    "UniformCandidateSampler": Uniform,
    "LogUniformCandidateSampler": LogUniform,
    "LearnedUnigramCandidateSampler": Learned,
    "ThreadUnsafeUnigramCandidateSampler": Learned,
    "FixedUnigramCandidateSampler": Fixed,
}


class Sampler:
    """An op object, one draw at a time."""

    def __init__(self, op, num_true, num_sampled, unique, seed=0, seed2=0, **parameters):
        self.distribution = DISTRIBUTIONS[op](**parameters)
        self.count, self.unique = num_sampled, unique
        self.key, self.counter = seed % 2**64, seed2 % 2**64 << 64

    def __call__(self, true_classes):
        words, sample, seen, draws = Words(self.key, self.counter), [], set(), 0
        while len(sample) < self.count:
            id, draws = self.distribution.draw(words), draws + 1
            if not (self.unique and id in seen):
                sample.append(id)
                seen.add(id)
        self.counter = max(self.counter + 512 * self.count, words.counter)

        def expected(id):
            p = self.distribution.probability(id)
            if draws == self.count:
                return min(p * draws, 1) if self.unique else p * draws
            return -math.expm1(draws * math.log1p(-p)) if p < 1 else 1

        labels = np.ravel(true_classes).tolist()
        label_counts = np.reshape([expected(id) for id in labels], np.shape(true_classes))
        result = np.array(sample), label_counts, np.array([expected(id) for id in sample])
        self.distribution.learn(labels)
        return result


def first_call(op, true_classes, **attrs):
    return Sampler(op, **attrs)(true_classes)


def stateless_call(true_classes, seed, **attrs):
    seeds = dict(zip(("seed", "seed2"), seed.tolist(), strict=True))
    return first_call("LogUniformCandidateSampler", true_classes, **attrs, **seeds)


def all_candidates(true_classes, num_sampled, **_):
    return np.arange(num_sampled), np.ones(true_classes.shape), np.ones(num_sampled)


def accidental_hits(true_classes, sampled_candidates, **_):
    positions = collections.defaultdict(list)
    for position, id in enumerate(sampled_candidates.tolist()):
        positions[id].append(position)
    hits = [
        (row, at)
        for row, labels in enumerate(true_classes.tolist())
        for id in labels
        for at in positions[id]
    ]
    rows, ids = np.array(hits, int).reshape(-1, 2).T
    return rows, ids, np.full(len(hits), np.finfo(np.float32).min)


def samples(op, rng):
    sizes = [(10, 10, True), (1000, 700, True), (3001, 5000, False)]
    if "Fixed" not in op:
        # Many words are rejected at these ranges.
        sizes.append((2**31 - 5 if "Unigram" in op else 2**62 + 12345, 300, True))
    for range_max, num_sampled, unique in sizes:
        attrs = {
            "num_true": 2,
            "num_sampled": num_sampled,
            "unique": unique,
            "range_max": range_max,
        }
        attrs |= {"seed": int(rng.integers(1, 2**62)), "seed2": -7}
        labels = {"true_classes": rng.integers(0, range_max, (9, 2))}
        if "Fixed" not in op:
            yield labels | attrs
            continue
        yield labels | attrs | {"unigrams": rng.integers(1, 99, range_max), "distortion": 0.5}
        sharded = {"num_reserved_ids": 2, "num_shards": 3, "shard": 1, "unique": False}
        yield labels | attrs | sharded | {"unigrams": rng.integers(1, 99, 3 * range_max - 2)}


SPECS = {op: OpSpec(partial(samples, op), partial(first_call, op)) for op in DISTRIBUTIONS} | {
    "StatelessLogUniformCandidateSampler": OpSpec(
        [
            {
                "true_classes": [[3]],
                "seed": [0, 0],
                "num_true": 1,
                "num_sampled": 700,
                "unique": True,
                "range_max": 1000,
            }
        ],
        stateless_call,
    ),
    "AllCandidateSampler": OpSpec(reference=all_candidates),
    "ComputeAccidentalHits": OpSpec(reference=accidental_hits),
}
