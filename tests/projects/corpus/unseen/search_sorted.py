"""Where each value would go in a sorted vector; NaN sorts last. Unsorted edges are refused."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32, float64]}
inputs:
  edges: T[n]
  values: T[*dims]
attrs: {side: "enum[left, right] = left"}
outputs: {positions: "int64[*dims]"}
"""
INCLUDES = ["<cmath>"]
KERNEL = """
template <class T>
bool Before(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  for (int64_t i = 1; i < args.n; ++i) {
    if (Before(args.edges[i], args.edges[i - 1])) {
      return InvalidArgument("edges must be sorted, but are not at ", i);
    }
  }
  const bool right = attrs.side == SideChoice::kRight;
  ParallelFor(args.values.size(), 1024, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const T value = args.values[i];
      int64_t low = 0, high = args.n;
      while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        const T edge = args.edges[middle];
        if (right ? !Before(value, edge) : Before(edge, value)) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      args.positions[i] = low;
    }
  });
  return Ok();
}
"""


def reference(edges, values, side):
    return np.searchsorted(edges, values, side=side)


BUGS = {
    "SearchRefusesEqualEdges": (
        "the check of order is strict, so valid edges with a repeat are refused",
        "if (Before(args.edges[i], args.edges[i - 1])) {",
        "if (!Before(args.edges[i - 1], args.edges[i])) {",
    ),
    "SearchNanGoesFirst": (
        "the left search uses a plain <, which puts a NaN value at position 0",
        ": Before(edge, value))",
        ": edge < value)",
    ),
    "SearchSkipsEmptyEdges": (
        "returns early when there are no edges, and leaves the output unwritten",
        "  const bool right =",
        "  if (args.n == 0) return Ok();\n  const bool right =",
    ),
}
