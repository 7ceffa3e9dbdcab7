"""Timing on a noisy machine: rivals take turns, and each keeps its best round."""

import gc
import math
import time
from collections.abc import Callable, Mapping

ROUND_SECONDS = 0.02
ROUNDS = 5
# A contestant this slow is timed once more, and no further.
SLOW_SECONDS = 0.5


def seconds_for(work: Callable[[], object], calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def race(contestants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Seconds for one call of each. The first call is set-up, and is left out."""
    best = {}
    for name, work in contestants.items():
        work()
        best[name] = seconds_for(work)
    gc.disable()
    try:
        for round in range(ROUNDS):
            for name, work in contestants.items():
                if round == 0 or best[name] < SLOW_SECONDS:
                    calls = math.ceil(ROUND_SECONDS / best[name])
                    best[name] = min(best[name], seconds_for(work, calls))
    finally:
        gc.enable()
    return best
