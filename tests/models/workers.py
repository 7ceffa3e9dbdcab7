"""What runs in other processes. Spawned ones must be able to import it."""

import pickle
import sys

import numpy as np
import torch

import opwright as ow


class Negatives(torch.utils.data.Dataset):
    def __init__(self, sampler):
        self.sampler = sampler

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return self.sampler(torch.tensor([[7]]))


def check_data_loader(method):
    sampler = ow.ops.LearnedUnigramCandidateSampler(1, 40, False, 1000)
    sampler([[7]] * 1000)
    loader = torch.utils.data.DataLoader(
        Negatives(sampler), None, num_workers=2, multiprocessing_context=method
    )
    results = [*loader, *loader]
    assert len({tuple(result.sampled_candidates.tolist()) for result in results}) == 8
    assert all(abs(result.true_expected_count.item() - 20) < 0.1 for result in results)


def check_rank(rank, store):
    distributed = torch.distributed
    distributed.init_process_group("gloo", f"file://{store}", rank=rank, world_size=2)

    def gathered(value):
        values = [None, None]
        distributed.all_gather_object(values, value)
        return values

    first, second = gathered(
        ow.ops.log_uniform_candidate_sampler([[0]], 1, 50, True, 10**6, seed=1, seed2=rank)[
            0
        ].tolist()
    )
    assert first != second

    counts, size = np.arange(1.0, 9), 5 - rank
    local = ow.ops.fixed_unigram_candidate_sampler(
        [[0]], 1, 4, True, size, num_reserved_ids=1, num_shards=2, shard=rank, unigrams=counts
    )[0]
    assert sorted(np.concatenate(gathered(2 * local + rank))) == list(range(1, 9))

    learned = ow.ops.LearnedUnigramCandidateSampler(1, 9, False, 20, seed=1, seed2=rank)
    learned([[rank]] * 99)
    resumed = pickle.loads(gathered(pickle.dumps(learned))[1 - rank])
    theirs = gathered([part.tolist() for part in learned([[1]])])[1 - rank]
    assert [part.tolist() for part in resumed([[1]])] == theirs
    distributed.destroy_process_group()


if __name__ == "__main__":
    if sys.argv[1] == "ranks":
        torch.multiprocessing.spawn(check_rank, (sys.argv[2],), nprocs=2)
    else:
        check_data_loader(sys.argv[1])
    print("checked")
