"""python -m benchmarks [SUITE ...] [--only PATTERN]

With no arguments it runs every suite, and rewrites the results in docs/performance.md.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from . import general, grids, interfaces, launches, models, pytorch, report, resources, tooling
from .rows import Row, overall, show_ratio

results: dict[str, list[Row]] = {}

SUITES: dict[str, Callable[[str], Iterator[Row]]] = {
    "headline": partial(grids.rows, grids.headline),
    "avx2": lambda only: resources.on_instruction_set("avx2", results["headline"], only),
    "baseline": lambda only: resources.on_instruction_set("baseline", results["headline"], only),
    "held-out": partial(grids.rows, grids.held_out),
    "corners": lambda only: chain(grids.rows(grids.corners, only), grids.trained(only)),
    "calls": interfaces.small_calls,
    "inputs": interfaces.other_inputs,
    "launches": launches.rows,
    "models": models.rows,
    "pytorch": pytorch.rows,
    "general": general.rows,
    "memory": resources.memory,
    "growth": resources.growth,
    "threads": resources.threads,
    "tooling": tooling.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--only", default="", help="a regular expression for the op and the case")
    arguments = parser.parse_args()
    chosen = set(arguments.suites or SUITES)
    if unknown := chosen - SUITES.keys():
        parser.error(f"no suite is named {', '.join(unknown)}; choose from {', '.join(SUITES)}")
    if chosen & {"avx2", "baseline"}:
        chosen.add("headline")
    for name in filter(chosen.__contains__, SUITES):
        print(f"\n== {name}")
        results[name] = []
        for row in SUITES[name](arguments.only):
            results[name].append(row)
            print("{:36} {:52} {:>9} {:>9} {:>6} {:6} {}".format(*row.cells()), flush=True)
        if name in report.GRIDS and results[name]:
            print(f"overall: {show_ratio(overall(results[name]))}x")
    if not arguments.suites and not arguments.only:
        report.write(results)


if __name__ == "__main__":
    main()
