"""The values that exceed a threshold, and their positions."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32]}
inputs: {x: "T[n]"}
attrs: {threshold: float = 0.0}
bounded: {found: n}
outputs: {values: "T[found]", positions: "int64[found]"}
"""
INCLUDES = ["<algorithm>"]
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const auto passes = [&](T value) { return double(value) > attrs.threshold; };
  const int64_t found = std::count_if(args.x.begin(), args.x.end(), passes);
  const Out<T> values = args.values.Allocate(found);
  const Out<int64_t> positions = args.positions.Allocate(found);
  for (int64_t i = 0, next = 0; i < args.n; ++i) {
    if (!passes(args.x[i])) continue;
    values[next] = args.x[i];
    positions[next++] = i;
  }
  return Ok();
}
"""


def reference(x, threshold):
    return x[x > threshold], np.flatnonzero(x > threshold)


BUGS = {
    "AboveIncludesEqual": ("is not strict", "> attrs.threshold", ">= attrs.threshold"),
    "AboveTruncatesThreshold": (
        "casts the threshold to the element type, which rounds a negative one up",
        "double(value) > attrs.threshold",
        "value > T(attrs.threshold)",
    ),
}
