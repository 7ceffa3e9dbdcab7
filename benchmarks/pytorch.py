"""What a call costs through `ow.torch`: beside a `custom_op` if it is small, or else `ow.ops`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

import opwright as ow

from .rows import Goal, Row
from .timing import race


@torch.library.custom_op("benchmarks::add", mutates_args=())
def _add(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(ow.ops.add(x.numpy(force=True), y.numpy(force=True)))


@torch.library.custom_op("benchmarks::bucketize", mutates_args=())
def _bucketize(x: torch.Tensor, boundaries: list[float]) -> torch.Tensor:
    return torch.from_numpy(ow.ops.bucketize(x.numpy(), boundaries))


@torch.library.custom_op("benchmarks::add_n", mutates_args=())
def _add_n(xs: list[torch.Tensor]) -> torch.Tensor:
    return torch.from_numpy(ow.ops.add_n([x.numpy() for x in xs]))


@torch.library.custom_op("benchmarks::fill", mutates_args=())
def _fill(dims: list[int], value: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(ow.ops.fill(dims, value.numpy()))


@torch.library.custom_op("benchmarks::sample", mutates_args=())
def _sample(
    labels: torch.Tensor, true: int, count: int, unique: bool, classes: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    sample = ow.ops.uniform_candidate_sampler(labels.numpy(), true, count, unique, classes)
    return tuple(map(torch.from_numpy, sample))


def _calls(size: int) -> Iterator[tuple[str, str, Callable[..., Any], tuple[Any, ...]]]:
    x, labels = torch.rand(size), torch.randint(size, (size, 1))
    yield "add", "", _add, (x, x)
    yield "bucketize", "", _bucketize, (x, [0.2, 0.5, 0.7])
    yield "add_n", "", _add_n, ([x, x, x],)
    yield "fill", "", _fill, ([size], x[0])
    yield "uniform_candidate_sampler", "", _sample, (labels, 1, size // 4, True, size)
    yield "add", ", recorded for autograd", _add, (x, x.clone().requires_grad_())


def _as_arrays(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_arrays, value))
    return value.numpy(force=True) if isinstance(value, torch.Tensor) else value


def rows(only: str) -> Iterator[Row]:
    for size in (16, 1 << 23):
        for name, how, custom_op, arguments in _calls(size):
            rival, goal = partial(custom_op, *arguments), Goal(at_most=1)
            label = f"{size} elements{how}, beside a custom_op"
            if size > 16:
                rival = partial(getattr(ow.ops, name), *_as_arrays(arguments))
                label, goal = f"{size} elements{how}, beside ow.ops", Goal(at_most=1.05)
            if re.search(only, f"{name} {label}"):
                times = race({"ours": partial(getattr(ow.torch, name), *arguments), "rival": rival})
                yield Row(f"ow.torch.{name}", label, times["ours"], times["rival"], goal)
