"""The results section of docs/performance.md, and its chart."""

import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import matplotlib.pyplot as plt
import tensorflow as tf

import opwright as ow

from .rows import Row, means_by_op, overall, show_ratio

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
MARKER = "<!-- The rest is written by `python -m benchmarks`. -->"
GRIDS = {
    "headline": "Headline",
    "avx2": "AVX2",
    "baseline": "SSE2",
    "held-out": "Held out",
    "corners": "Corners",
}
LISTED = {
    "inputs": ("Other inputs and interfaces", "TensorFlow"),
    "launches": ("Bare launches", "Op object"),
    "models": ("Graphs and losses", "TensorFlow"),
    "pytorch": ("Through PyTorch", "Beside"),
    "general": ("General ops", "TensorFlow"),
    "tooling": ("Tooling", "Beside"),
}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _listing(rows: Iterable[Row], rival: str) -> str:
    return _table(["What", "Case", "opwright", rival, "Ratio", "Goal", ""], map(Row.cells, rows))


def _by_op(rows: Sequence[Row]) -> str:
    """One column for each label. A miss is in bold."""
    goals: dict[str, set[str]] = {}
    cells: dict[str, list[str]] = {}
    for row in rows:
        goals.setdefault(row.label, set()).add(str(row.goal))
        bold = "**" * bool(row.verdict)
        cells.setdefault(row.group, [row.group]).append(f"{bold}{show_ratio(row.ratio)}{bold}")
    header = [f"{label} ({' or '.join(sorted(each))})" for label, each in goals.items()]
    return _table(["Op", *header], cells.values())


def _grids(results: Mapping[str, list[Row]]) -> str:
    means = [means_by_op(results[name]) for name in GRIDS]
    rows = [[op, *(show_ratio(column[op]) for column in means)] for op in means[0]]
    rows.append(["**Overall**", *(f"**{show_ratio(overall(results[name]))}**" for name in GRIDS)])
    rows.append(["Cases", *(str(len(results[name])) for name in GRIDS)])
    misses = (sum("missed" in row.verdict for row in results[name]) for name in GRIDS)
    rows.append(["Cases that miss the goal", *map(str, misses)])
    return _table(["Op", *GRIDS.values()], rows)


def _chart(rows: Sequence[Row], path: Path) -> None:
    means = means_by_op(rows)
    figure, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    axes.barh(list(means), list(means.values()), color="#b9d3ea", label="geometric mean")
    axes.plot(
        [row.ratio for row in rows],
        [row.group for row in rows],
        ".",
        color="#17466e",
        label="one case",
    )
    axes.axvline(overall(rows), color="#b3541e", linestyle="--", label="overall")
    axes.set(xscale="log", xlim=(1, None), xlabel="times faster than TensorFlow")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.legend(loc="upper right")
    figure.savefig(path, dpi=100)


def _machine() -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = next(iter(re.findall(r"model name\s*: (.*)", info)), platform.machine())
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of an {model}"
        f"{' with AVX-512' * ('avx512vl' in info)}, with {ow.get_num_threads()} threads, Python "
        f"{platform.python_version()}, TensorFlow {tf.__version__} and PyTorch {version('torch')}."
    )


def write(results: Mapping[str, list[Row]]) -> None:
    _chart(results["headline"], PAGE.with_suffix(".png"))
    low = [
        row for name in ("headline", "held-out", "corners") for row in results[name] if row.verdict
    ]
    parts = [
        "## Results",
        _machine(),
        "### The samplers and set ops",
        "![Each case of the headline grid](performance.png)",
        _grids(results),
        "These are all the cases under 4x on the headline, held-out and corner grids:",
        _listing(low, "TensorFlow"),
        "### Small calls",
        _by_op(results["calls"]),
        "### Peak memory, growth and threads",
        _by_op([*results["memory"], *results["growth"], *results["threads"]]),
    ]
    for name, (title, rival) in LISTED.items():
        parts += [f"### {title}", _listing(results[name], rival)]
    method = PAGE.read_text("utf-8").partition(MARKER)[0]
    PAGE.write_text(method + "\n\n".join([MARKER, *parts]) + "\n", "utf-8")
