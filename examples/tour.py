"""The samplers and set ops on the host simulator."""

import timeit

import numpy as np

import opwright as ow

labels = np.array([[3], [14], [159]])
sampler = ow.ops.LogUniformCandidateSampler(1, 8, unique=True, range_max=50_000, seed=1, seed2=2)
sample = sampler(labels)
print(f"8 of 50,000 classes, log-uniform: {sample.sampled_candidates}")
print(f"Expected counts of the labels {labels.ravel()}: {sample.true_expected_count.ravel()}")

negatives = [159, 7, 3]
hits = ow.ops.compute_accidental_hits(labels, negatives, num_true=1)
print(f"Among {negatives}, the labels of rows {hits.indices} are at positions {hits.ids}")

a, b = [[1, 2], [3]], [[1], [4]]
print(f"The union of {a} and {b}, row by row: {ow.sets.union(a, b).to_list()}")
a, b = ["cat", "dog"], ["dog", "eel"]
print(f"The intersection of {a} and {b}: {ow.sets.intersection(a, b).to_list()}")

rows = np.random.default_rng(0).integers(0, 1000, (2, 100_000, 10))
seconds = min(timeit.repeat(lambda: ow.sets.union(*rows), number=1, repeat=5))
print(f"A union of 100,000 rows takes {seconds * 1e3:.1f} ms on {ow.get_num_threads()} thread(s)")
