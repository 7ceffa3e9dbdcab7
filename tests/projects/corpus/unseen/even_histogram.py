"""Counts values in equal bins over [low, high]; values outside it, and NaN, are left out."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32]}
inputs: {x: "T[*dims]"}
attrs:
  bins: {type: int = 10, min: 1}
  low: float = 0.0
  high: float = 1.0
require:
  range_is_finite: isfinite(low) and isfinite(high)
  range_not_empty: low < high
outputs: {counts: "int64[bins]"}
"""
INCLUDES = ["<algorithm>"]
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const double low = attrs.low, high = attrs.high;
  std::fill(args.counts.begin(), args.counts.end(), 0);
  for (int64_t i = 0; i < args.x.size(); ++i) {
    const double value = args.x[i];
    if (!(value >= low && value <= high)) continue;
    int64_t bin = static_cast<int64_t>((value - low) * attrs.bins / (high - low));
    if (bin >= attrs.bins) bin = attrs.bins - 1;
    ++args.counts[bin];
  }
  return Ok();
}
"""


def reference(x, bins, low, high):
    low, high = float(np.float32(low)), float(np.float32(high))
    with np.errstate(all="ignore"):
        values = x.astype(np.float64).ravel()
    values = values[(values >= low) & (values <= high)]
    chosen = ((values - low) * bins / (high - low)).astype(np.int64)
    return np.bincount(np.minimum(chosen, bins - 1), minlength=bins).astype(np.int64)


BUGS = {
    "HistogramTopEdgePastEnd": (
        "a value equal to the upper limit lands one past the last bin",
        "    if (bin >= attrs.bins) bin = attrs.bins - 1;\n",
        "",
    ),
    "HistogramNanPassesRangeTest": (
        "NaN is neither below nor above the range, and so becomes a bin number",
        "!(value >= low && value <= high)",
        "value < low || value > high",
    ),
    "HistogramNotCleared": (
        "takes the output for zeroed",
        "  std::fill(args.counts.begin(), args.counts.end(), 0);\n",
        "",
    ),
}
