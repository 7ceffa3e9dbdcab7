"""Trains skip-gram word vectors with PyTorch and sampled softmax, and prints nearest neighbours.

pip install ".[torch]"
python examples/skip_gram.py [TEXT_FILE] [--words WORD ...]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from tqdm import trange

import opwright as ow

WIDTH, WINDOW, BATCH, NEGATIVES, MAX_WORDS = 64, 2, 512, 64, 50_000


def read_text(path: Path | None) -> str:
    if path:
        return path.read_text("utf-8-sig")
    from pydoc_data.topics import topics

    return "\n".join(topics.values())


class SkipGram(torch.nn.Module):
    def __init__(self, counts: list[int]) -> None:
        super().__init__()
        size = len(counts)
        self.vectors = torch.nn.Embedding(size, WIDTH, sparse=True)
        torch.nn.init.normal_(self.vectors.weight, std=WIDTH**-0.5)
        self.weights = torch.nn.Parameter(torch.zeros(size, WIDTH))
        self.biases = torch.nn.Parameter(torch.tensor(counts).log())
        self.sampler = ow.ops.FixedUnigramCandidateSampler(
            1, NEGATIVES, False, size, distortion=0.75, unigrams=counts, seed=1
        )

    def forward(self, centres: torch.Tensor, contexts: torch.Tensor) -> torch.Tensor:
        labels = contexts[:, None]
        return ow.losses.sampled_softmax_loss(
            self.weights,
            self.biases,
            labels,
            self.vectors(centres),
            NEGATIVES,
            len(self.biases),
            sampled_values=self.sampler(labels),
            sparse_grad=True,
        ).mean()

    @torch.no_grad()
    def full_loss(self, centres: torch.Tensor, contexts: torch.Tensor) -> float:
        logits = self.vectors(centres) @ self.weights.T + self.biases
        return torch.nn.functional.cross_entropy(logits, contexts).item()

    @torch.no_grad()
    def neighbours(self, word: int) -> list[int]:
        unit = torch.nn.functional.normalize(self.vectors.weight)
        return (unit @ unit[word]).argsort(descending=True)[1:7].tolist()


def draw_pairs(rng: np.random.Generator, ids: torch.Tensor, count: int) -> tuple[torch.Tensor, ...]:
    centres = rng.integers(WINDOW, len(ids) - WINDOW, count)
    return ids[centres], ids[
        centres + rng.integers(1, WINDOW + 1, count) * rng.choice([-1, 1], count)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", nargs="?", type=Path, help="default: Python's language reference")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--words", nargs="+", help="default: some frequent ones")
    arguments = parser.parse_args()
    try:
        tokens = re.findall(r"\w+", read_text(arguments.text).lower())
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read {arguments.text} as UTF-8 text: {error}")
    vocabulary = {word: n for word, n in Counter(tokens).most_common(MAX_WORDS) if n >= 3}
    words, number = list(vocabulary), {word: id for id, word in enumerate(vocabulary)}
    ids = torch.tensor([number[token] for token in tokens if token in number])
    if len(ids) < 2000:
        parser.error(f"the text has only {len(ids)} usable words; it needs at least 2000")

    # Every tenth passage is held out.
    is_held_out = torch.arange(len(ids)) // 100 % 10 == 0
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    training, held_out = ids[~is_held_out], draw_pairs(rng, ids[is_held_out], 4096)
    model = SkipGram(list(vocabulary.values()))
    optimizer = torch.optim.SparseAdam(model.parameters(), lr=0.005)

    print(f"held-out loss before: {model.full_loss(*held_out):.3f}")
    for _ in trange(arguments.steps, desc="training"):
        optimizer.zero_grad()
        model(*draw_pairs(rng, training, BATCH)).backward()
        optimizer.step()
    print(f"held-out loss after: {model.full_loss(*held_out):.3f}")

    for word in map(str.lower, arguments.words or words[20:60:5]):
        found = (
            ", ".join(words[id] for id in model.neighbours(number[word]))
            if word in number
            else None
        )
        print(f"nearest to {word}: {found or '(too rare in this text)'}")


if __name__ == "__main__":
    main()
