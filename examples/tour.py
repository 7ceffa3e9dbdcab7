"""The samplers and set ops on the host simulator."""

import timeit

import numpy as np

import opwright as ow

labels = np.array([[3], [14], [159]])
sampler = ow.ops.LogUniformCandidateSampler(1, 8, unique=True, range_max=50_000, seed=1, seed2=2)
sample = sampler(labels)
print("log-uniform sample:", sample.sampled_candidates)
print("expected counts of the labels:", sample.true_expected_count.ravel())

hits = ow.ops.compute_accidental_hits(labels, [159, 7, 3], num_true=1)
print("accidental hits, as rows and positions:", hits.indices, hits.ids)

print("union of ragged rows:", ow.sets.union([[1, 2], [3]], [[1], [4]]).to_list())
print("intersection of words:", ow.sets.intersection(["cat", "dog"], ["dog", "eel"]).to_list())

rows = np.random.default_rng(0).integers(0, 1000, (2, 100_000, 10))
seconds = min(timeit.repeat(lambda: ow.sets.union(*rows), number=1, repeat=5))
print(f"a union of 100,000 rows takes {seconds * 1e3:.1f} ms on {ow.get_num_threads()} thread(s)")
